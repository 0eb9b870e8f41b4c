"""Metrics of ratings, such as arousal or speech quality: one number a row.

Variances divide by the number of rows. An undefined value is NaN and comes with a warning.
"""

import math
import warnings
from collections.abc import Mapping
from types import MappingProxyType

from voxeval.errors import InputError, UndefinedMetricWarning
from voxeval.metrics import moments
from voxeval.metrics.inputs import Array, Column, check_rows, read_numbers
from voxeval.metrics.kinds import RatingFormula

RATING_FORMULAS: Mapping[str, RatingFormula] = MappingProxyType(
    {
        "concordance": RatingFormula(moments.concordance),
        "pearson": RatingFormula(moments.pearson),
        "spearman": RatingFormula(moments.spearman),
        "mean_absolute_error": RatingFormula(moments.mean_absolute_error, is_error=True),
        "mean_squared_error": RatingFormula(moments.mean_squared_error, is_error=True),
        "root_mean_squared_error": RatingFormula(moments.root_mean_squared_error, is_error=True),
        "bias": RatingFormula(moments.bias, is_signed=True),
        "quadratic_kappa": RatingFormula(moments.quadratic_kappa),
    }
)


def concordance(y_true: Column, y_pred: Column) -> float:
    """Lin's concordance correlation: 2 cov / (var(true) + var(predicted) + (difference of means)²).

    Parameters
    ----------
    y_true, y_pred : array-like
        The true and the predicted ratings, one number a row.

    Returns
    -------
    float
        From -1 to 1, and 0 for a constant prediction. NaN, with a warning, if all ratings are one number.

    Examples
    --------
    >>> concordance([1, 3], [3, 5])
    0.333...
    """
    return _scored("concordance", y_true, y_pred)


def pearson(y_true: Column, y_pred: Column) -> float:
    """The linear correlation: cov / (sd(true) * sd(predicted)). It is blind to offset and scale.

    Parameters
    ----------
    y_true, y_pred : array-like
        The true and the predicted ratings, one number a row.

    Returns
    -------
    float
        From -1 to 1. NaN, with a warning, if either column is constant.

    Examples
    --------
    >>> pearson([1, 3], [3, 5])
    1.0
    """
    return _scored("pearson", y_true, y_pred)


def spearman(y_true: Column, y_pred: Column) -> float:
    """Pearson's correlation of the ranks. Tied ratings share the mean of their ranks.

    Parameters
    ----------
    y_true, y_pred : array-like
        The true and the predicted ratings, one number a row.

    Returns
    -------
    float
        From -1 to 1. NaN, with a warning, if either column is constant.

    Examples
    --------
    >>> spearman([1, 2, 3], [0.1, 9.0, 0.2])
    0.5
    """
    return _scored("spearman", y_true, y_pred)


def mean_absolute_error(y_true: Column, y_pred: Column) -> float:
    """The mean of |true - predicted|.

    Parameters
    ----------
    y_true, y_pred : array-like
        The true and the predicted ratings, one number a row.

    Returns
    -------
    float
        0 or more, in the ratings' units; lower is better.

    Examples
    --------
    >>> mean_absolute_error([1, 3], [2, 1])
    1.5
    """
    return _scored("mean_absolute_error", y_true, y_pred)


def bias(y_true: Column, y_pred: Column) -> float:
    """The mean of predicted - true, which is the signed mean error.

    Parameters
    ----------
    y_true, y_pred : array-like
        The true and the predicted ratings, one number a row.

    Returns
    -------
    float
        In the ratings' units. It is best at 0, and below 0 where the predictions are too low.

    Examples
    --------
    >>> bias([1, 3], [2, 1])
    -0.5
    """
    return _scored("bias", y_true, y_pred)


def mean_squared_error(y_true: Column, y_pred: Column) -> float:
    """The mean of (true - predicted)².

    Parameters
    ----------
    y_true, y_pred : array-like
        The true and the predicted ratings, one number a row.

    Returns
    -------
    float
        0 or more, in the square of the ratings' units; lower is better.

    Examples
    --------
    >>> mean_squared_error([0, 0], [1, 7])
    25.0
    """
    return _scored("mean_squared_error", y_true, y_pred)


def root_mean_squared_error(y_true: Column, y_pred: Column) -> float:
    """The root of the mean of (true - predicted)².

    Parameters
    ----------
    y_true, y_pred : array-like
        The true and the predicted ratings, one number a row.

    Returns
    -------
    float
        0 or more, in the ratings' units; lower is better.

    Examples
    --------
    >>> root_mean_squared_error([0, 0], [1, 7])
    5.0
    """
    return _scored("root_mean_squared_error", y_true, y_pred)


def quadratic_kappa(y_true: Column, y_pred: Column) -> float:
    """Cohen's kappa of ratings rounded to whole numbers, where a disagreement costs its distance squared.

    Halves round to the even number. Distances are on the scale, whether or not every grade occurs.

    Parameters
    ----------
    y_true, y_pred : array-like
        The true and the predicted ratings, one number a row.

    Returns
    -------
    float
        From -1 to 1. NaN, with a warning, if all ratings round to one number.

    Examples
    --------
    >>> quadratic_kappa([1, 2, 3], [1.2, 2.9, 2.1])
    0.5
    """
    return _scored("quadratic_kappa", y_true, y_pred)


def read_ratings(y_true: Column, y_pred: Column) -> tuple[Array, Array]:
    """Return two flat columns of finite numbers."""
    true, predicted = _read_column(y_true, "y_true"), _read_column(y_pred, "y_pred")
    check_rows(y_true, y_pred, "y_pred")
    return true, predicted


def _read_column(values: Column, name: str) -> Array:
    column = read_numbers(values, name)
    if column.ndim != 1:
        raise InputError(f"{name} has {column.shape[1]} columns. Score one scale at a time.")
    return column


def _scored(name: str, y_true: Column, y_pred: Column) -> float:
    value = RATING_FORMULAS[name].of_rows(*read_ratings(y_true, y_pred))
    if math.isnan(value):
        message = f"The ratings do not vary, so {name} is undefined (NaN)."
        warnings.warn(message, UndefinedMetricWarning, stacklevel=3)
    return value
