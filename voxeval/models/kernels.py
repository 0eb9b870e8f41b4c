"""Support vector classifiers that scikit-learn lacks: a hard margin, and the exponential RBF kernel."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVC

from voxeval.errors import InputError
from voxeval.metrics.inputs import Array

_HARD_C, _HARD_STEPS = 1e6, 2_000_000
_GRAM_ROWS = 4000
SLOW_ROWS = 20_000  # past this, training takes minutes a fold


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
        if self.rows_ is None:
            return features
        if self.kernel == "linear":
            return np.asarray(features @ self.rows_.T)
        similarities: Array = euclidean_distances(features, self.rows_, squared=True)
        similarities /= -(self.rows_.var() or 1) * self.rows_.shape[1]
        np.exp(similarities, out=similarities)
        return similarities

    def fit(self, features: Array, labels: Array) -> Self:
        if self.margin not in ("soft", "hard"):
            raise InputError(f"margin is {self.margin!r}, but must be 'soft' or 'hard'.")
        price = {"C": _HARD_C, "max_iter": _HARD_STEPS} if self.margin == "hard" else {"C": self.C}
        svc = SVC(kernel=self.kernel, gamma=self.gamma, class_weight=self.class_weight, **price)
        # One matrix product gives the kernel several times faster than libsvm does, where it fits in memory.
        is_small = self.kernel in ("linear", "rbf") and len(features) <= _GRAM_ROWS and self.gamma == "scale"
        self.rows_ = np.array(features, np.float64) if is_small or self.kernel == "precomputed" else None
        inputs = self._inputs(features)
        self.svc_ = (svc if self.rows_ is None else svc.set_params(kernel="precomputed")).fit(inputs, labels)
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
        if len(features) > SLOW_ROWS:
            raise InputError(
                f"This kernel holds a number for each pair of rows, so it takes at most {SLOW_ROWS:,}."
            )
        usual_distance = float(np.sqrt(2 * np.var(features, axis=0).sum())) or 1.0
        self.width_ = 2 * self.sigma**2 if self.sigma else usual_distance
        return super().fit(features, labels)
