"""One class a clip.

A label is a class's name. A model gives a class in ``prediction``, and may give ``score_<class>``
columns, in which higher means more likely. The null model always guesses the most frequent class.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from voxeval.errors import InputError, counted, listing, option
from voxeval.findings import Finding, Place
from voxeval.metrics.inputs import Array
from voxeval.tasks import class_doubts, class_names
from voxeval.tasks.base import SCORE_PREFIX, Locate, Scorer, Task, score_columns, scored_labels
from voxeval.tasks.class_scorer import ClassScorer
from voxeval.tasks.estimates import class_scores


class Classification(Task):
    name = "classification"
    headline = "accuracy"
    companion = balanced_metric = "unweighted_average_recall"
    companion_title = "mean recall"
    null_model = "always guessing the most frequent class"
    is_better = "more accurate"
    is_unchanged = "it is the same class"
    margin_title = "Margin"
    margin_meaning = "The margin is how far the predicted class outscored the true one."
    has_labels = is_exclusive = True
    estimator = "classifier"
    default_models: tuple[str, ...] = ("svc-linear", "svc-rbf", "knn")
    scorer: Callable[[pd.DataFrame, Array, str | None, str], Scorer] = ClassScorer

    def fits(self, rows: pd.DataFrame) -> bool:
        return False  # it is what remains

    def labels_in(self, rows: pd.DataFrame) -> list[str]:
        return sorted(set(rows["label"].unique()) - {""})

    def decided(self, rows: pd.DataFrame, positive: str | None, threshold: float | None) -> tuple[Any, str]:
        scored = scored_labels(rows.columns)
        if threshold is not None:
            raise InputError(f"A threshold is for two classes or for tags. Leave {option('threshold')} out.")
        if (lacking := set(self.labels_in(rows)) - set(scored)) or len(scored) < 2:
            raise InputError(
                f"There is no prediction column, and no scores for {listing(map(repr, sorted(lacking)))}. Check the "
                f"names of the score columns, or give the classes in the model's order with {option('classes')}."
            )
        highest = rows[score_columns(rows.columns)].to_numpy().argmax(axis=1)
        return pd.array(scored, "string[pyarrow]")[highest], "the highest score predicts"

    def best_threshold(self, rows: pd.DataFrame, positive: str | None) -> float:
        return math.nan  # no threshold applies

    def harmonised(self, rows: pd.DataFrame, *, predicted: bool) -> pd.DataFrame:
        return class_names.harmonised(rows, predicted)

    def failures(self, rows: pd.DataFrame, place: Locate, *, predicted: bool) -> Iterator[Finding]:
        return class_names.failures(rows, place, predicted)

    def doubts(self, rows: pd.DataFrame, place: Locate) -> Iterator[Finding]:
        yield from class_doubts.unknown_classes(rows, place)
        yield from class_doubts.unpredicted_classes(rows, place)
        yield from class_doubts.permuted_classes(rows, place)
        yield from class_doubts.contradicting_scores(rows, place)

    def strata(self, rows: pd.DataFrame) -> "pd.Series[str]":
        return rows["label"]

    def targets(self, rows: pd.DataFrame) -> Array:
        return rows["label"].to_numpy(str)

    def unlearnable(
        self, targets: Array, folds: Sequence[tuple[Array, Array]], place: Place
    ) -> list[Finding]:
        classes, codes = np.unique(targets, return_inverse=True)
        if len(classes) < 2:
            raise InputError(
                f"{place}: every clip has the label {str(classes[0])!r}. Two classes are needed."
            )
        unseen = np.concatenate([test[~np.isin(codes[test], codes[train])] for train, test in folds])
        has_one_class = any(len(np.unique(codes[train])) < 2 for train, _ in folds)
        if has_one_class or len(unseen) == sum(len(test) for _, test in folds):
            raise InputError(
                f"{place}: with groups kept apart, a model would never see the classes that it is tested on. "
                "Each class needs two groups or more. If the label names the speaker, group by recording or "
                f"session with {option('group')}."
            )
        if not len(unseen):
            return []
        lacking = np.unique(targets[unseen]).tolist()
        message = (
            f"{counted(len(unseen), 'clip')} cannot be predicted rightly, as no training row of their fold has "
            f"their class: {listing(lacking)}."
        )
        remedy = "Add those classes from more groups."
        remedy += (
            f" If they are ratings, use {option('task', 'rating')}."
            if all(map(str.isdecimal, lacking))
            else ""
        )
        return [Finding("class-not-in-training", "warning", message, remedy, place, {"classes": lacking})]

    def outputs(self, fitted: Any, features: Any, labels: Sequence[str]) -> dict[str, Array]:
        """A class that the estimator never saw ranks under all the others."""
        columns = {"prediction": fitted.predict(features)}
        if not hasattr(fitted, "classes_") and np.asarray(columns["prediction"]).dtype.kind == "f":
            raise InputError(
                f"The model predicts numbers, but the labels were read as classes. Use {option('task', 'rating')}."
            )
        if (scored := class_scores(fitted, features)) is None:
            return columns
        scores, floor = scored
        by_class = dict(zip(map(str, fitted.classes_), scores.T, strict=True))
        for label in labels or by_class:
            columns[f"{SCORE_PREFIX}{label}"] = by_class.get(label, np.full(len(scores), floor))
        return columns

    def indicators(self, rows: pd.DataFrame) -> pd.DataFrame:
        codes, classes = pd.factorize(rows["label"])  # in the rows' order, so that names decide no tie
        return pd.DataFrame(codes[:, None] == np.arange(len(classes)), columns=classes, dtype=np.float32)

    def guessed(self, means: pd.DataFrame, usual: Array) -> dict[str, Any]:
        """The class that is likeliest for its size, so that a rare one can be guessed."""
        lifts = _lifts(means.to_numpy(), usual)
        scores = (
            {SCORE_PREFIX + name: lifts[:, at] - lifts[:, 1 - at] for at, name in enumerate(means.columns)}
            if len(means.columns) == 2
            else {}
        )
        return {"prediction": means.columns[lifts.argmax(axis=1)], **scores}

    def opposes(self, means: Array, usual: Array, indicators: Array) -> Array:
        return np.asarray(_lifts(means, usual).argmax(axis=1) != indicators.argmax(axis=1))

    def credit(self, fitted: Any, features: Array, targets: Array) -> Array:
        """The probability of the true class, if there is one: a single feature seldom changes a label."""
        if hasattr(fitted, "predict_proba"):
            return np.asarray(np.vecdot(fitted.predict_proba(features), targets[:, None] == fitted.classes_))
        return np.asarray(fitted.predict(features) == targets, float)

    def voted(self, rows: pd.DataFrame, units: Array) -> dict[str, Array]:
        """The most votes win, and then the highest mean score. A tie that remains counts as a mistake."""
        scores = rows[score_columns(rows.columns)].groupby(units).mean()
        is_right = rows["prediction"] == rows["label"]
        votes = pd.DataFrame({"unit": units, "choice": rows["prediction"], "right": is_right})
        ballots = votes.value_counts().reset_index()
        column = scores.columns.get_indexer(pd.Index(SCORE_PREFIX + ballots["choice"]))
        ballots["score"] = scores.to_numpy()[ballots["unit"], column] if column.min() >= 0 else 0
        order = {"unit": True, "count": False, "score": False, "right": True, "choice": True}
        winners = ballots.sort_values(list(order), ascending=list(order.values())).drop_duplicates("unit")
        return {
            "prediction": winners["choice"].to_numpy(),
            **{name: scores[name].to_numpy() for name in scores.columns},
        }


def _lifts(means: Array, usual: Array) -> Array:
    return np.asarray(np.divide(means, usual, out=np.zeros_like(means), where=usual > 0))
