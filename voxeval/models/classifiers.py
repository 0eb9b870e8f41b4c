"""Small additions to scikit-learn's classifiers: every model can weigh its classes, and none heeds their names."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.class_weight import compute_sample_weight

from voxeval.metrics.inputs import Array
from voxeval.metrics.tags import average_precisions
from voxeval.tasks.classifier_scores import class_scores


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


class EachTag(BaseEstimator):  # type: ignore[misc]
    """A classifier for each tag. A tag that all training rows have, or none, needs none."""

    def __init__(self, inner: Any) -> None:
        self.inner = inner

    def fit(self, features: Array, marks: Array) -> Self:
        self.constant_ = marks[0] > 0
        varying = np.flatnonzero(marks.min(axis=0) < marks.max(axis=0))
        self.fitted_ = {at: clone(self.inner).fit(features, marks[:, at]) for at in varying}
        return self

    def predict(self, features: Array) -> Array:
        marks = np.tile(self.constant_, (len(features), 1))
        for at, fitted in self.fitted_.items():
            marks[:, at] = fitted.predict(features) > 0
        return marks

    def decision_function(self, features: Array) -> Array:
        """Probabilities where the classifiers have them."""
        scores, lowest = np.zeros((len(features), len(self.constant_))), 0.0
        for at, fitted in self.fitted_.items():
            if (scored := class_scores(fitted, features)) is not None:
                scores[:, at], lowest = scored[0][:, list(fitted.classes_).index(1)], min(lowest, scored[1])
        constant = np.setdiff1d(np.arange(scores.shape[1]), list(self.fitted_))
        scores[:, constant] = np.where(self.constant_[constant], 1, lowest)
        return scores

    def score(self, features: Array, marks: Array) -> float:
        return float(np.nanmean(average_precisions(marks > 0, self.decision_function(features))))
