"""How classifiers are fitted and read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from voxeval.columns.standard import SCORE_PREFIX
from voxeval.errors import InputError, counted, listing, option
from voxeval.findings import Finding, Place
from voxeval.metrics.inputs import Array
from voxeval.tasks.classifier_scores import class_scores
from voxeval.tasks.task import Models


class ClassModels(Models):
    family = "classifiers"
    defaults: tuple[str, ...] = ("svc-linear", "svc-rbf", "knn")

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
            f"{counted(len(unseen), 'clip')} cannot be predicted correctly, as no training row of their fold has "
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
        return _outputs(fitted, features, ())  # its classes may be ids of the labels

    def fold_outputs(self, fitted: Any, features: Any, labels: Sequence[str]) -> dict[str, Array]:
        return _outputs(fitted, features, labels)

    def headline_outputs(self, fitted: Any, features: Any, labels: Sequence[str]) -> dict[str, Array]:
        return {"prediction": fitted.predict(features)}

    def credit(self, fitted: Any, features: Array, targets: Array) -> Array:
        """The probability of the true class, if there is one: a single feature seldom changes a label."""
        if hasattr(fitted, "predict_proba"):
            return np.asarray(np.vecdot(fitted.predict_proba(features), targets[:, None] == fitted.classes_))
        return np.asarray(fitted.predict(features) == targets, float)


def _outputs(fitted: Any, features: Any, labels: Sequence[str]) -> dict[str, Array]:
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
