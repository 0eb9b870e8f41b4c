"""One class a clip.

A label is a class's name. A model gives a class in ``prediction``, and may give ``score_<class>``
columns, in which higher means more likely. The null model always guesses the most frequent class.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from voxeval.errors import InputError, counted, listing, option
from voxeval.findings import Finding, Place
from voxeval.metrics.inputs import Array
from voxeval.tasks import class_doubts, class_names
from voxeval.tasks.base import SCORE_PREFIX, Locate, Task, score_columns
from voxeval.tasks.class_scorer import ClassScorer


class Classification(Task):
    name = "classification"
    headline = "accuracy"
    companion = "unweighted_average_recall"
    companion_title = "mean recall"
    null_model = "always guessing the most frequent class"
    is_better = "more accurate"
    scorer = ClassScorer

    def harmonised(self, rows: pd.DataFrame, *, predicted: bool) -> pd.DataFrame:
        return class_names.harmonised(rows, predicted)

    def failures(self, rows: pd.DataFrame, place: Locate, *, predicted: bool) -> Iterator[Finding]:
        return class_names.failures(rows, place, predicted)

    def doubts(self, rows: pd.DataFrame, place: Locate) -> Iterator[Finding]:
        yield from class_doubts.unknown_classes(rows, place)
        yield from class_doubts.unpredicted_classes(rows, place)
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
        return [Finding("class-not-in-training", "warning", message, remedy, place, {"classes": lacking})]

    def outputs(self, fitted: Any, features: Any, targets: Array | None = None) -> dict[str, Array]:
        """A class that the estimator never saw ranks under all the others."""
        columns = {"prediction": fitted.predict(features)}
        if hasattr(fitted, "decision_function"):  # an SVC's probabilities can invert its own ranking
            scores = fitted.decision_function(features)
            scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
            floor = scores.min() - 1
        elif hasattr(fitted, "predict_proba"):
            scores, floor = fitted.predict_proba(features), 0.0
        else:
            return columns
        by_class = dict(zip(list(fitted.classes_), scores.T, strict=True))
        for label in by_class if targets is None else np.unique(targets):
            columns[f"{SCORE_PREFIX}{label}"] = by_class.get(label, np.full(len(scores), floor))
        return columns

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
