"""Curves over all thresholds. A row counts as positive when its score is at or above the threshold.

Points, their order and the keywords are scikit-learn's. For several classes, name one with
``pos_label`` and pass a column of scores for each class.
"""

from typing import NamedTuple

import numpy as np

from voxeval.errors import InputError
from voxeval.metrics.inputs import Array, Column, Floats
from voxeval.metrics.labels import Label
from voxeval.metrics.scores import Levels, Scored, levels, read_scored


class RocCurve(NamedTuple):
    """The points of a ROC curve.

    Attributes
    ----------
    false_positive_rate, true_positive_rate : ndarray
        The rates at each threshold.
    thresholds : ndarray
        Decreasing, from infinity.
    """

    false_positive_rate: Floats
    true_positive_rate: Floats
    thresholds: Floats


class PrecisionRecallCurve(NamedTuple):
    """The points of a precision-recall curve.

    Attributes
    ----------
    precision, recall : ndarray
        The values at each threshold, then 1 and 0.
    thresholds : ndarray
        Increasing; one shorter than the others.
    """

    precision: Floats
    recall: Floats
    thresholds: Array


class DetCurve(NamedTuple):
    """The points of a detection error tradeoff curve.

    Attributes
    ----------
    false_positive_rate, false_negative_rate : ndarray
        The rates at each threshold.
    thresholds : ndarray
        Increasing.
    """

    false_positive_rate: Floats
    false_negative_rate: Floats
    thresholds: Floats


def roc_curve(
    y_true: Column,
    y_score: Column,
    *,
    pos_label: Label | None = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
    drop_intermediate: bool = True,
) -> RocCurve:
    """FP / (FP + TN) against TP / (TP + FN), from an infinite threshold down.

    Parameters
    ----------
    y_true : array-like
        True labels, one a row.
    y_score : array-like
        One score a row, higher for the positive class, or one column a class.
    pos_label : label, optional
        The positive class; by default the greater of two numbers. Text labels, and 1 and 2, need it.
        With one column a class, it picks that column.
    labels : array-like, optional
        The class of each column; by default the sorted classes of ``y_true``.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.
    drop_intermediate : bool, default=True
        Leave out points that lie midway on a straight stretch.

    Returns
    -------
    RocCurve
        ``(false_positive_rate, true_positive_rate, thresholds)``.

    Examples
    --------
    >>> roc_curve([0, 1, 1], [0.5, 0.5, 0.9]).true_positive_rate
    array([0. , 0.5, 1. ])
    """
    counted = _levels(read_scored(y_true, y_score, pos_label, labels, sample_weight))
    if drop_intermediate:
        bends = np.ones(len(counted.tp), bool)
        bends[1:-1] = (np.diff(counted.tp, 2) != 0) | (np.diff(counted.fp, 2) != 0)
        counted = Levels(*(column[bends] for column in counted))
    return RocCurve(*counted.rates(), np.append(np.inf, counted.thresholds))


def precision_recall_curve(
    y_true: Column,
    y_score: Column,
    *,
    pos_label: Label | None = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
) -> PrecisionRecallCurve:
    """TP / (TP + FP) against TP / (TP + FN), from the lowest threshold up.

    A last point, of precision 1 and recall 0, has no threshold.

    Parameters
    ----------
    y_true : array-like
        True labels, one a row.
    y_score : array-like
        One score a row, higher for the positive class, or one column a class.
    pos_label : label, optional
        The positive class; by default the greater of two numbers. Text labels, and 1 and 2, need it.
        With one column a class, it picks that column.
    labels : array-like, optional
        The class of each column; by default the sorted classes of ``y_true``.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.

    Returns
    -------
    PrecisionRecallCurve
        ``(precision, recall, thresholds)``.

    Examples
    --------
    >>> precision_recall_curve([0, 1, 1], [0.5, 0.5, 0.9]).recall
    array([1. , 0.5, 0. ])
    """
    scored = read_scored(y_true, y_score, pos_label, labels, sample_weight)
    thresholds, tp, fp = _levels(scored, needs_negatives=False)
    precision, recall = np.append(1, tp / (tp + fp)), np.append(0, tp / tp[-1])
    return PrecisionRecallCurve(precision[::-1], recall[::-1], thresholds[::-1])


def det_curve(
    y_true: Column,
    y_score: Column,
    *,
    pos_label: Label | None = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
) -> DetCurve:
    """FP / (FP + TN) against FN / (FN + TP), from the last threshold that misses nothing up to the
    first that raises no false alarm.

    Parameters
    ----------
    y_true : array-like
        True labels, one a row.
    y_score : array-like
        One score a row, higher for the positive class, or one column a class.
    pos_label : label, optional
        The positive class; by default the greater of two numbers. Text labels, and 1 and 2, need it.
        With one column a class, it picks that column.
    labels : array-like, optional
        The class of each column; by default the sorted classes of ``y_true``.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.

    Returns
    -------
    DetCurve
        ``(false_positive_rate, false_negative_rate, thresholds)``.

    Examples
    --------
    >>> det_curve([0, 1, 1], [0.5, 0.5, 0.9]).false_negative_rate
    array([0. , 0.5])
    """
    counted = _levels(read_scored(y_true, y_score, pos_label, labels, sample_weight))
    false_alarms, hits = counted.rates()
    stretch = slice(np.count_nonzero(false_alarms == 0) - 1, np.count_nonzero(hits < 1) + 1)
    thresholds = np.append(np.inf, counted.thresholds)
    return DetCurve(*(column[stretch][::-1] for column in (false_alarms, 1 - hits, thresholds)))


def _levels(scored: Scored, *, needs_negatives: bool = True) -> Levels:
    if scored.scores.ndim == 2:
        raise InputError(
            "y_score has a column for each class, but a curve is of one class. Name it with pos_label."
        )
    counted = levels(scored)
    if not counted.tp[-1] or (needs_negatives and not counted.fp[-1]):
        raise InputError("y_true holds only one class, so the curve is undefined. Pass rows of both.")
    return counted
