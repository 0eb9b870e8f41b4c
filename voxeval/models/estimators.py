"""The built-in models. Each scales its features itself, so scaling is fitted inside the fold."""

from collections.abc import Callable
from typing import Any, Self, TypeAlias

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from voxeval.errors import InputError, unknown
from voxeval.metrics.inputs import Array

Estimator: TypeAlias = Any
"""An unfitted scikit-learn classifier."""

DEFAULT_MODELS = ("svc-linear", "svc-rbf", "knn")


class NearestNeighbours(KNeighborsClassifier):  # type: ignore[misc]
    """A vote of the nearest rows. With balanced weights, a vote counts for more the rarer its class."""

    def __init__(self, n_neighbors: int = 5, class_weight: str | None = None) -> None:
        super().__init__(n_neighbors=n_neighbors)
        self.class_weight = class_weight

    def fit(self, features: Array, labels: Array) -> Self:
        super().fit(features, labels)
        self.support_ = np.unique(labels, return_counts=True)[1]
        return self

    def predict_proba(self, features: Array) -> Array:
        votes = super().predict_proba(features) / (self.support_ if self.class_weight else 1)
        shares: Array = votes / votes.sum(axis=1, keepdims=True)
        return shares

    def predict(self, features: Array) -> Array:
        labels: Array = self.classes_[self.predict_proba(features).argmax(axis=1)]
        return labels


_CLASSIFIERS: dict[str, Callable[[str | None], Estimator]] = {
    "svc-linear": lambda weight: SVC(kernel="linear", C=0.1, class_weight=weight),
    "svc-rbf": lambda weight: SVC(C=10, class_weight=weight),
    "knn": lambda weight: NearestNeighbours(5, weight),
}


def built_in(name: str, *, balanced: bool = False) -> Estimator:
    if name not in _CLASSIFIERS:
        raise InputError(f"{unknown('model', name, _CLASSIFIERS)} Name your own as module:name.")
    return make_pipeline(StandardScaler(), _CLASSIFIERS[name]("balanced" if balanced else None))
