"""Metrics of scores: areas, the equal error rate and losses.

One score a row is for ``pos_label``. That defaults to the greater of two numeric labels; text labels,
and the labels 1 and 2, need it named. Scores with a column a class follow ``labels`` (by default, the
sorted classes of ``y_true``), and each class is scored against the rest. An undefined value, as with
only one class, is NaN and comes with a warning.
"""

import warnings
from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np

from voxeval.errors import InputError, UndefinedMetricWarning
from voxeval.metrics import areas
from voxeval.metrics.inputs import Column
from voxeval.metrics.labels import Label
from voxeval.metrics.ratios import Score
from voxeval.metrics.scores import Scored, read_scored

Average: TypeAlias = Literal["macro", "weighted", "micro"] | None


def roc_auc(
    y_true: Column,
    y_score: Column,
    *,
    pos_label: Label | None = None,
    average: Average = "macro",
    labels: Column | None = None,
    sample_weight: Column | None = None,
    multi_class: Literal["ovr"] = "ovr",
) -> Score:
    """The chance that a positive outscores a negative: (pairs won + pairs tied / 2) / all pairs.

    Parameters
    ----------
    y_true : array-like
        True labels, one a row.
    y_score : array-like
        One score a row, higher for the positive class, or one column a class.
    pos_label : label, optional
        The positive class; by default the greater of two numbers. Text labels, and 1 and 2, need it.
        With one column a class, it picks that column.
    average : {"macro", "weighted", "micro"} or None, default="macro"
        How to combine the classes, each scored against the rest. None scores each class.
    labels : array-like, optional
        The class of each column; by default the sorted classes of ``y_true``.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.
    multi_class : {"ovr"}, default="ovr"
        Only one-versus-rest is offered; the keyword is scikit-learn's.

    Returns
    -------
    float or ndarray
        With ``average=None``, one value for each class. NaN, with a warning, where undefined.

    Examples
    --------
    >>> roc_auc([1, 0, 1, 0], [0.4, 0.4, 0.9, 0.1])
    0.875
    >>> roc_auc(["fake", "real"], [0.9, 0.1], pos_label="fake")
    1.0
    """
    if multi_class != "ovr":
        raise InputError(
            f"multi_class is {multi_class!r}, but only one against the rest is offered. Use 'ovr'."
        )
    return _averaged(areas.roc_auc, read_scored(y_true, y_score, pos_label, labels, sample_weight), average)


def average_precision(
    y_true: Column,
    y_score: Column,
    *,
    pos_label: Label | None = None,
    average: Average = "macro",
    labels: Column | None = None,
    sample_weight: Column | None = None,
) -> Score:
    """The area under the precision-recall steps: Σ (recall gained at a threshold) * (precision there).

    Parameters
    ----------
    y_true : array-like
        True labels, one a row.
    y_score : array-like
        One score a row, higher for the positive class, or one column a class.
    pos_label : label, optional
        The positive class; by default the greater of two numbers. Text labels, and 1 and 2, need it.
        With one column a class, it picks that column.
    average : {"macro", "weighted", "micro"} or None, default="macro"
        How to combine the classes, each scored against the rest. None scores each class.
    labels : array-like, optional
        The class of each column; by default the sorted classes of ``y_true``.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.

    Returns
    -------
    float or ndarray
        With ``average=None``, one value for each class. NaN, with a warning, where undefined.

    Examples
    --------
    >>> average_precision([1, 0, 0, 1], [0.9, 0.8, 0.7, 0.1])
    0.75
    """
    scored = read_scored(y_true, y_score, pos_label, labels, sample_weight)
    return _averaged(areas.average_precision, scored, average)


def equal_error_rate(
    y_true: Column,
    y_score: Column,
    *,
    pos_label: Label | None = None,
    average: Average = "macro",
    labels: Column | None = None,
    sample_weight: Column | None = None,
) -> Score:
    """The rate where FP / (FP + TN) = FN / (FN + TP), on the ROC curve with its points joined by lines.

    Parameters
    ----------
    y_true : array-like
        True labels, one a row.
    y_score : array-like
        One score a row, higher for the positive class, or one column a class.
    pos_label : label, optional
        The positive class; by default the greater of two numbers. Text labels, and 1 and 2, need it.
        With one column a class, it picks that column.
    average : {"macro", "weighted", "micro"} or None, default="macro"
        How to combine the classes, each scored against the rest. None scores each class.
    labels : array-like, optional
        The class of each column; by default the sorted classes of ``y_true``.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.

    Returns
    -------
    float or ndarray
        With ``average=None``, one value for each class. NaN, with a warning, where undefined.

    Examples
    --------
    >>> equal_error_rate([1, 0, 1, 0], [0.9, 0.8, 0.7, 0.1])
    0.5
    """
    scored = read_scored(y_true, y_score, pos_label, labels, sample_weight)
    return _averaged(areas.equal_error_rate, scored, average)


def log_loss(
    y_true: Column,
    y_score: Column,
    *,
    pos_label: Label | None = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
) -> float:
    """The mean of -ln(probability given to the true class), kept one machine epsilon from 0 and 1.

    Parameters
    ----------
    y_true : array-like
        True labels, one a row.
    y_score : array-like
        The probability of the positive class, or one column a class.
    pos_label : label, optional
        The positive class; by default the greater of two numbers. Text labels, and 1 and 2, need it.
        With one column a class, it picks that column.
    labels : array-like, optional
        The class of each column; by default the sorted classes of ``y_true``.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.

    Returns
    -------
    float
        0 or more; lower is better.

    Examples
    --------
    >>> round(log_loss(["a", "b"], [[0.5, 0.5], [0.5, 0.5]]), 4)
    0.6931
    """
    scored = read_scored(y_true, y_score, pos_label, labels, sample_weight)
    return float(np.average(areas.log_losses(scored), weights=scored.weights))


def hinge_loss(
    y_true: Column,
    y_score: Column,
    *,
    pos_label: Label | None = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
) -> float:
    """The mean of max(0, 1 - margin).

    The margin is the decision value signed by the truth or, with a column a class, the true class's
    lead over the best other.

    Parameters
    ----------
    y_true : array-like
        True labels, one a row.
    y_score : array-like
        The decision value for the positive class, or one column a class.
    pos_label : label, optional
        The positive class; by default the greater of two numbers. Text labels, and 1 and 2, need it.
        With one column a class, it picks that column.
    labels : array-like, optional
        The class of each column; by default the sorted classes of ``y_true``.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.

    Returns
    -------
    float
        0 or more; lower is better.

    Examples
    --------
    >>> hinge_loss([0, 1], [-2.0, 0.5])
    0.25
    """
    scored = read_scored(y_true, y_score, pos_label, labels, sample_weight)
    return float(np.average(areas.hinge_losses(scored), weights=scored.weights))


def _averaged(area: Callable[[Scored], float], scored: Scored, average: Average) -> Score:
    value = areas.over_classes(area, scored, average)
    if np.isnan(value).any():
        message = "A class has no positive or no negative rows, so the result is undefined (NaN)."
        warnings.warn(message, UndefinedMetricWarning, stacklevel=3)
    return value if value.ndim else float(value)
