"""Support vector classifiers that scikit-learn lacks: a hard margin, and the exponential RBF kernel."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted, validate_data

from voxeval.errors import InputError
from voxeval.metrics.inputs import Array

_HARD_MARGIN = {"C": 1e6, "max_iter": 2_000_000}
SLOW_ROWS = 20_000  # past this, training takes minutes a fold


class MarginSVC(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """An SVC with a ``soft`` margin, or a ``hard`` one, which no training row may cross."""

    def __init__(
        self,
        kernel: str = "rbf",
        C: float = 1.0,
        gamma: float | str = "scale",
        margin: str = "soft",
        class_weight: str | None = None,
    ) -> None:
        self.kernel, self.C, self.gamma = kernel, C, gamma
        self.margin, self.class_weight = margin, class_weight

    def fit(self, X: Array, y: Array) -> Self:
        self.svc_ = _fitted(SVC(C=self.C, kernel=self.kernel, gamma=self.gamma), self, X, y)
        self.classes_ = self.svc_.classes_
        return self

    def decision_function(self, X: Array) -> Any:
        return self.svc_.decision_function(X)

    def predict(self, X: Array) -> Any:
        return self.svc_.predict(X)


class ExponentialSVC(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """An SVC with the kernel of Guo and Li: exp(-‖x - y‖ / (2 sigma²)).

    Parameters
    ----------
    C : float
        The regularisation parameter of a soft margin, as in scikit-learn's SVC.
    sigma : float, optional
        By default, 2 sigma² is the usual distance between training rows.
    margin : {"soft", "hard"}
        Fitting a hard margin fails unless it separates the classes.
    class_weight : dict or "balanced", optional
        As in scikit-learn's SVC.

    Examples
    --------
    >>> ExponentialSVC().fit([[0], [1], [8], [9]], list("aabb")).predict([[7]]).tolist()
    ['b']
    """

    def __init__(
        self, C: float = 10.0, sigma: float | None = None, margin: str = "soft", class_weight: Any = None
    ) -> None:
        self.C, self.sigma, self.margin, self.class_weight = C, sigma, margin, class_weight

    def fit(self, X: Array, y: Array) -> Self:
        rows, y = validate_data(self, X, y, dtype=np.float64, copy=True)
        if len(rows) > SLOW_ROWS:
            raise InputError(
                f"This kernel holds a number for each pair of rows, so it takes at most {SLOW_ROWS:,}."
            )
        usual_distance = float(np.sqrt(2 * rows.var(axis=0).sum())) or 1.0
        self.rows_, self.width_ = rows, 2 * self.sigma**2 if self.sigma else usual_distance
        self.svc_ = _fitted(SVC(C=self.C, kernel="precomputed"), self, self._kernel(X), y)
        self.classes_ = self.svc_.classes_
        return self

    def decision_function(self, X: Array) -> Any:
        similarities = self._kernel(X)
        return self.svc_.decision_function(similarities)

    def predict(self, X: Array) -> Any:
        similarities = self._kernel(X)
        return self.svc_.predict(similarities)

    def _kernel(self, X: Array) -> Any:
        check_is_fitted(self)
        return np.exp(-euclidean_distances(validate_data(self, X, reset=False), self.rows_) / self.width_)


def _fitted(svc: SVC, settings: MarginSVC | ExponentialSVC, X: Array, y: Array) -> SVC:
    if settings.margin not in ("soft", "hard"):
        raise InputError(f"margin is {settings.margin!r}, but must be 'soft' or 'hard'.")
    svc.set_params(class_weight=settings.class_weight, break_ties=True)  # else the first name would win a tie
    if settings.margin == "soft":
        return svc.fit(X, y)
    if (svc.set_params(**_HARD_MARGIN).fit(X, y).predict(X) != y).any():
        raise InputError("No hard margin separates the classes; margin=soft allows for that.")
    return svc
