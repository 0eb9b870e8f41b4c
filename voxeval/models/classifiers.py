"""Small additions to scikit-learn's classifiers: every model can weigh its classes, and none heeds their names."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.class_weight import compute_sample_weight

from voxeval.metrics.inputs import Array


class NearestNeighbours(KNeighborsClassifier):  # type: ignore[misc]
    """A vote of the nearest rows, in which a tie goes to the class of the nearer row.

    With balanced weights, a vote counts for more the rarer its class.
    """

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
        _, self.codes_, self.support_ = np.unique(labels, return_inverse=True, return_counts=True)
        return self

    def predict_proba(self, features: Array) -> Array:
        votes = self._votes(features)[0]
        shares: Array = votes / votes.sum(axis=1, keepdims=True)
        return shares

    def predict(self, features: Array) -> Array:
        votes, nearest = self._votes(features)
        winner = np.take_along_axis(votes, nearest, axis=1).argmax(axis=1)
        labels: Array = self.classes_[nearest[np.arange(len(votes)), winner]]
        return labels

    def _votes(self, features: Array) -> tuple[Array, Array]:
        """Return each class's votes, and the classes of the neighbours from the nearest on."""
        distances, rows = self.kneighbors(features)
        weights = 1 / distances.clip(1e-12) if self.weights == "distance" else 1.0
        votes = np.zeros((len(rows), len(self.classes_)))
        np.add.at(votes, (np.arange(len(rows))[:, None], self.codes_[rows]), weights)
        return votes / self.support_ if self.class_weight else votes, self.codes_[rows]


class Numbered(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Number the classes in order of appearance, so that neither a tie nor a random start follows their names."""

    def __init__(self, inner: Any, class_weight: str | None = None) -> None:
        self.inner, self.class_weight = inner, class_weight

    def fit(self, features: Array, labels: Array) -> Self:
        codes, self.classes_ = pd.factorize(labels)
        model = clone(self.inner)
        if "class_weight" not in model.get_params():
            self.fitted_ = model.fit(
                features, codes, sample_weight=compute_sample_weight(self.class_weight, codes)
            )
            return self
        weights = model.class_weight or self.class_weight
        if isinstance(weights, dict):
            by_name = {str(name): weight for name, weight in weights.items()}
            weights = {code: by_name.get(name, 1) for code, name in enumerate(self.classes_)}
        self.fitted_ = model.set_params(class_weight=weights).fit(features, codes)
        return self

    @property
    def feature_importances_(self) -> Any:
        return self.fitted_.feature_importances_

    def predict_proba(self, features: Array) -> Any:
        return self.fitted_.predict_proba(features)

    def predict(self, features: Array) -> Any:
        return self.classes_[self.fitted_.predict(features)]
