"""Small additions to scikit-learn's classifiers, so that every model can weigh its classes."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.class_weight import compute_sample_weight

from voxeval.metrics.inputs import Array


class NearestNeighbours(KNeighborsClassifier):  # type: ignore[misc]
    """A vote of the nearest rows. With balanced weights, a vote counts for more the rarer its class."""

    def __init__(
        self,
        n_neighbors: int = 5,
        class_weight: str | None = None,
        weights: str = "uniform",
        metric: str = "minkowski",
    ) -> None:
        super().__init__(n_neighbors=n_neighbors, weights=weights, metric=metric)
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


class Weighted(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Give class weights, and text labels, to a classifier that takes neither."""

    def __init__(self, inner: Any, class_weight: str | None = None) -> None:
        self.inner, self.class_weight = inner, class_weight

    def fit(self, features: Array, labels: Array) -> Self:
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self.fitted_ = clone(self.inner).fit(
            features, codes, sample_weight=compute_sample_weight(self.class_weight, codes)
        )
        return self

    @property
    def feature_importances_(self) -> Any:
        return self.fitted_.feature_importances_

    def predict_proba(self, features: Array) -> Any:
        return self.fitted_.predict_proba(features)

    def predict(self, features: Array) -> Any:
        return self.classes_[self.fitted_.predict(features)]
