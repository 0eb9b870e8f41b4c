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
    false_positive_rate: Floats
    true_positive_rate: Floats
    thresholds: Floats


class PrecisionRecallCurve(NamedTuple):
    precision: Floats
    recall: Floats
    thresholds: Array


class DetCurve(NamedTuple):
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

    ``drop_intermediate`` leaves out points that lie midway on a straight stretch.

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

    >>> precision_recall_curve([0, 1, 1], [0.5, 0.5, 0.9]).recall
    array([1. , 0.5, 0. ])
    """
    scored = read_scored(y_true, y_score, pos_label, labels, sample_weight)
    thresholds, tp, fp = _levels(scored, needs_negatives=False)
    return PrecisionRecallCurve(
        np.append(1, tp / (tp + fp))[::-1], np.append(0, tp / tp[-1])[::-1], thresholds[::-1]
    )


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

    >>> det_curve([0, 1, 1], [0.5, 0.5, 0.9]).false_negative_rate
    array([0. , 0.5])
    """
    counted = _levels(read_scored(y_true, y_score, pos_label, labels, sample_weight))
    false_alarms, hits = counted.rates()
    stretch = slice(np.count_nonzero(false_alarms == 0) - 1, np.count_nonzero(hits < 1) + 1)
    return DetCurve(
        *(column[stretch][::-1] for column in (false_alarms, 1 - hits, np.append(np.inf, counted.thresholds)))
    )


def _levels(scored: Scored, *, needs_negatives: bool = True) -> Levels:
    if scored.scores.ndim == 2:
        raise InputError(
            "y_score has a column for each class, but a curve is of one class. Name it with pos_label."
        )
    counted = levels(scored)
    if not counted.tp[-1] or (needs_negatives and not counted.fp[-1]):
        raise InputError("y_true holds only one class, so the curve is undefined. Pass rows of both.")
    return counted
