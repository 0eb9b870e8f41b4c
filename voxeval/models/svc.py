"""Support vector classifiers that scikit-learn lacks: a hard margin, and the exponential RBF kernel."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics.pairwise import euclidean_distances, pairwise_kernels
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted, validate_data

from voxeval.errors import InputError
from voxeval.metrics.inputs import Array

_HARD_MARGIN = {"C": 1e6, "max_iter": 2_000_000}
_PRECOMPUTED_ROWS = 4000  # their kernel then takes less memory than the cache that libsvm has anyway
SLOW_ROWS = 20_000  # past this, training takes minutes a fold


class _KernelSVC(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """An SVC that is given ``_kernel`` of the rows in place of the rows."""

    C: float
    margin: str
    class_weight: Any

    def _kernel(self, X: Array) -> Any:
        raise NotImplementedError

    def _fit(self, X: Array, y: Array, **settings: Any) -> Self:
        if self.margin not in ("soft", "hard"):
            raise InputError(f"margin is {self.margin!r}, but must be 'soft' or 'hard'.")
        margin = _HARD_MARGIN if self.margin == "hard" else {"C": self.C}
        # Without break_ties, the first name would win a tie.
        self.svc_ = SVC(class_weight=self.class_weight, break_ties=True, **margin, **settings)
        self.classes_ = self.svc_.fit(self._kernel(X), y).classes_
        if self.margin == "hard" and (self.predict(X) != y).any():
            raise InputError("No hard margin separates the classes; margin=soft allows for that.")
        return self

    def decision_function(self, X: Array) -> Any:
        check_is_fitted(self)
        return self.svc_.decision_function(self._kernel(X))

    def predict(self, X: Array) -> Any:
        check_is_fitted(self)
        return self.svc_.predict(self._kernel(X))


class MarginSVC(_KernelSVC):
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
        """One matrix product gives the whole kernel several times as fast as libsvm finds it pair by pair."""
        rows, y = validate_data(self, X, y, dtype=np.float64)
        if len(rows) > _PRECOMPUTED_ROWS or self.kernel not in ("linear", "rbf") or self.gamma == "auto":
            self.rows_ = None
            return self._fit(rows, y, kernel=self.kernel, gamma=self.gamma)
        self.rows_ = rows.copy()
        self.gamma_ = 1 / (rows.shape[1] * rows.var() or 1) if self.gamma == "scale" else self.gamma
        return self._fit(self.rows_, y, kernel="precomputed", gamma=self.gamma)

    def _kernel(self, X: Array) -> Any:
        if self.rows_ is None:
            return X
        return pairwise_kernels(X, self.rows_, self.kernel, filter_params=True, gamma=self.gamma_)


class ExponentialSVC(_KernelSVC):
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
        return self._fit(X, y, kernel="precomputed")

    def _kernel(self, X: Array) -> Any:
        return np.exp(-euclidean_distances(validate_data(self, X, reset=False), self.rows_) / self.width_)
