"""Metrics of scores: areas, the equal error rate and losses.

One score a row is for ``pos_label``. That defaults to the greater of two numeric labels; text labels,
and the labels 1 and 2, need it named. Scores with a column a class follow ``labels`` (by default, the
sorted classes of ``y_true``), and each class is scored against the rest. An undefined value, as with
only one class, is NaN and comes with a warning.

``roc_auc`` and ``average_precision`` also take multi-hot rows, with a column a tag. There, a tag whose
value is undefined is left out of the average.
"""

import warnings
from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np

from voxeval.errors import InputError, UndefinedMetricWarning
from voxeval.metrics import areas, steps, tagwise
from voxeval.metrics.inputs import Column, read_weights
from voxeval.metrics.labels import Label
from voxeval.metrics.multihot import is_wide, read_tagged
from voxeval.metrics.ratios import Score
from voxeval.metrics.scores import Scored, read_scored
from voxeval.metrics.tags import warn_if_undefined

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
        True labels, one a row, or multi-hot rows with a column a tag.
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
    if is_wide(y_true) and is_wide(y_score):
        _refuse_classes(pos_label, labels)
        return _of_tags(areas.roc_auc, y_true, y_score, average, sample_weight)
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
        True labels, one a row, or multi-hot rows with a column a tag.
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
    >>> average_precision([[1, 0, 0], [0, 1, 0]], [[0.9, 0.8, 0.1], [0.2, 0.7, 0.3]])  # the third tag is left out
    0.75
    """
    if is_wide(y_true) and is_wide(y_score):
        _refuse_classes(pos_label, labels)
        return _of_tags(areas.average_precision, y_true, y_score, average, sample_weight)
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


def _refuse_classes(pos_label: Label | None, labels: Column | None) -> None:
    if pos_label is not None or labels is not None:
        raise InputError(
            "y_true has a column a tag, so pos_label and labels do not apply. Pass only the columns to score."
        )


def _of_tags(
    area: Callable[[Scored], float],
    y_true: Column,
    y_score: Column,
    average: Average,
    sample_weight: Column | None,
) -> Score:
    truth, scores = read_tagged(y_true, y_score)
    weights = read_weights(sample_weight, y_true)
    if average == "micro":
        repeated = None if weights is None else weights.repeat(truth.shape[1])
        return warn_if_undefined(
            np.array(area(Scored(truth.ravel(), scores.ravel(), repeated))), stacklevel=4
        )
    if weights is None:
        by_steps = steps.roc_auc if area is areas.roc_auc else steps.average_precision
        values = steps.of_each_tag(by_steps, truth, scores)
    else:
        values = np.array(
            [area(Scored(truth[:, tag], column, weights)) for tag, column in enumerate(scores.T)]
        )
    value = tagwise.averaged(
        values, lambda: truth.sum(axis=0) if weights is None else weights @ truth, average
    )
    return warn_if_undefined(value, stacklevel=4)
