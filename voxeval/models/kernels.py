"""Support vector classifiers that scikit-learn lacks: a hard margin, and the exponential RBF kernel."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVC

from voxeval.errors import InputError
from voxeval.metrics.inputs import Array

_HARD_C, _HARD_STEPS = 1e6, 2_000_000


class MarginSVC(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """An SVC with a ``soft`` margin, whose price is ``C``, or a ``hard`` one, which no training row may cross."""

    def __init__(
        self,
        kernel: str = "rbf",
        C: float = 1.0,
        gamma: float | str = "scale",
        margin: str = "soft",
        class_weight: str | None = None,
    ) -> None:
        self.kernel, self.C, self.gamma, self.margin, self.class_weight = (
            kernel,
            C,
            gamma,
            margin,
            class_weight,
        )

    def _inputs(self, features: Array) -> Array:
        return features

    def fit(self, features: Array, labels: Array) -> Self:
        if self.margin not in ("soft", "hard"):
            raise InputError(f"margin is {self.margin!r}, but must be 'soft' or 'hard'.")
        price = {"C": _HARD_C, "max_iter": _HARD_STEPS} if self.margin == "hard" else {"C": self.C}
        inputs = self._inputs(features)
        self.svc_ = SVC(kernel=self.kernel, gamma=self.gamma, class_weight=self.class_weight, **price).fit(
            inputs, labels
        )
        self.classes_ = self.svc_.classes_
        if self.margin == "hard" and (self.svc_.predict(inputs) != labels).any():
            raise InputError("No hard margin separates the classes; margin=soft allows for that.")
        return self

    def decision_function(self, features: Array) -> Any:
        return self.svc_.decision_function(self._inputs(features))

    def predict(self, features: Array) -> Any:
        return self.svc_.predict(self._inputs(features))


class ExponentialSVC(MarginSVC):
    """The kernel of Guo and Li: exp(-‖x - y‖ / (2 sigma²)). By default 2 sigma² is the usual distance between rows."""

    kernel, gamma = "precomputed", "scale"

    def __init__(
        self,
        C: float = 10.0,
        sigma: float | None = None,
        margin: str = "soft",
        class_weight: str | None = None,
    ) -> None:
        self.C, self.sigma, self.margin, self.class_weight = C, sigma, margin, class_weight

    def _inputs(self, features: Array) -> Array:
        similarities: Array = np.exp(-euclidean_distances(features, self.rows_) / self.width_)
        return similarities

    def fit(self, features: Array, labels: Array) -> Self:
        self.rows_ = np.array(features, np.float64)
        self.width_ = (
            2 * self.sigma**2 if self.sigma else float(np.sqrt(2 * self.rows_.var(axis=0).sum())) or 1.0
        )
        return super().fit(features, labels)
