"""Metrics of detectors: costs, likelihood ratios and operating points.

The positive class is the target. A row is accepted when its score is at or above the threshold, so tied
rows are accepted together. A miss is a rejected positive, and a false alarm an accepted negative. With a
column a class and no ``pos_label``, each class is scored against the rest and the results are averaged.
An undefined value, as with only one class, is NaN and comes with a warning.
"""

import warnings

import numpy as np

from voxeval.errors import UndefinedMetricWarning
from voxeval.metrics import areas, score_formulas
from voxeval.metrics.alarms import read_alarms
from voxeval.metrics.event_counts import false_alarms
from voxeval.metrics.event_inputs import holds_events, read_events
from voxeval.metrics.inputs import Column
from voxeval.metrics.kinds import RankFormula
from voxeval.metrics.labels import Label
from voxeval.metrics.scores import Scored, read_scored


def min_dcf(
    y_true: Column,
    y_score: Column,
    *,
    p_target: float = 0.05,
    c_miss: float = 1,
    c_fa: float = 1,
    pos_label: Label | None = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
) -> float:
    """The normalised detection cost at the best threshold for these very rows.

    The cost is c_miss * p_target * miss rate + c_fa * (1 - p_target) * false alarm rate, over that of
    accepting all rows or none, whichever is less.

    Parameters
    ----------
    y_true : array-like
        True labels, one a row.
    y_score : array-like
        One score a row, higher for the positive class, or one column a class.
    p_target : float, default=0.05
        The prior of the positive class where the detector will be used. ASVspoof 5 has 0.95, of bona fide.
    c_miss, c_fa : float, default=1
        The costs of a miss and of a false alarm. ASVspoof 5 has 1 and 10.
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
        From 0 to 1; lower is better.

    Examples
    --------
    >>> min_dcf([1, 0, 1, 0], [0.9, 0.8, 0.7, 0.1], p_target=0.95, c_miss=1, c_fa=10)
    0.5
    """
    return _value(
        score_formulas.min_dcf(p_target, c_miss, c_fa),
        read_scored(y_true, y_score, pos_label, labels, sample_weight),
    )


def act_dcf(
    y_true: Column,
    y_score: Column,
    *,
    p_target: float = 0.05,
    c_miss: float = 1,
    c_fa: float = 1,
    pos_label: Label | None = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
) -> float:
    """The normalised detection cost at Bayes's threshold, ln(c_fa * (1 - p_target) / (c_miss * p_target)).

    Its excess over ``min_dcf`` is the price of poor calibration.

    Parameters
    ----------
    y_true : array-like
        True labels, one a row.
    y_score : array-like
        The natural log-likelihood ratio for the positive class, or one column a class.
    p_target : float, default=0.05
        The prior of the positive class where the detector will be used. ASVspoof 5 has 0.95, of bona fide.
    c_miss, c_fa : float, default=1
        The costs of a miss and of a false alarm. ASVspoof 5 has 1 and 10.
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
        0 or more; above 1, a constant decision would be better.

    Examples
    --------
    >>> act_dcf([1, 0, 1, 0], [2.0, -1.0, -0.5, -3.0], p_target=0.5)
    0.5
    """
    return _value(
        score_formulas.act_dcf(p_target, c_miss, c_fa),
        read_scored(y_true, y_score, pos_label, labels, sample_weight),
    )


def cllr(
    y_true: Column,
    y_score: Column,
    *,
    pos_label: Label | None = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
) -> float:
    """The cost of log-likelihood ratios, in bits.

    It is half the sum of the positives' mean of log2(1 + exp(-score)) and the negatives' mean of
    log2(1 + exp(score)).

    Parameters
    ----------
    y_true : array-like
        True labels, one a row.
    y_score : array-like
        The natural log-likelihood ratio for the positive class, or one column a class.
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
        0 or more; scores of 0 give 1.

    Examples
    --------
    >>> cllr([1, 0], [0.0, 0.0])
    1.0
    """
    return _value(score_formulas.cllr(), read_scored(y_true, y_score, pos_label, labels, sample_weight))


def min_cllr(
    y_true: Column,
    y_score: Column,
    *,
    pos_label: Label | None = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
) -> float:
    """The least ``cllr`` that a rising map of the scores can reach on these very rows, in bits.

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
    float
        From 0 to 1; lower is better.

    Examples
    --------
    >>> min_cllr([1, 0, 1, 0], [0.9, 0.8, 0.7, 0.1])
    0.5
    """
    return _value(score_formulas.min_cllr(), read_scored(y_true, y_score, pos_label, labels, sample_weight))


def miss_rate_at(
    y_true: Column,
    y_score: Column,
    *,
    false_alarm_rate: float = 0.01,
    pos_label: Label | None = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
) -> float:
    """The least miss rate of any threshold that keeps within a false alarm rate. Nothing is interpolated.

    Parameters
    ----------
    y_true : array-like
        True labels, one a row.
    y_score : array-like
        One score a row, higher for the positive class, or one column a class.
    false_alarm_rate : float, default=0.01
        The greatest share of the negatives that may be accepted.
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
        From 0 to 1; lower is better.

    Examples
    --------
    >>> miss_rate_at([1, 0, 1, 0], [0.9, 0.8, 0.7, 0.1], false_alarm_rate=0.25)
    0.5
    """
    return _value(
        score_formulas.miss_rate_at(false_alarm_rate),
        read_scored(y_true, y_score, pos_label, labels, sample_weight),
    )


def false_alarm_rate_at(
    y_true: Column,
    y_score: Column,
    *,
    miss_rate: float = 0.01,
    pos_label: Label | None = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
) -> float:
    """The least false alarm rate of any threshold that keeps within a miss rate. Nothing is interpolated.

    Parameters
    ----------
    y_true : array-like
        True labels, one a row.
    y_score : array-like
        One score a row, higher for the positive class, or one column a class.
    miss_rate : float, default=0.01
        The greatest share of the positives that may be rejected.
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
        From 0 to 1; lower is better.

    Examples
    --------
    >>> false_alarm_rate_at([1, 0, 1, 0], [0.9, 0.8, 0.7, 0.1], miss_rate=0.25)
    0.5
    """
    return _value(
        score_formulas.false_alarm_rate_at(miss_rate),
        read_scored(y_true, y_score, pos_label, labels, sample_weight),
    )


def partial_auc(
    y_true: Column,
    y_score: Column,
    *,
    max_false_alarm_rate: float = 0.1,
    pos_label: Label | None = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
) -> float:
    """The area under the ROC curve up to a false alarm rate, scaled so that chance is 0.5 (McClish).

    Parameters
    ----------
    y_true : array-like
        True labels, one a row.
    y_score : array-like
        One score a row, higher for the positive class, or one column a class.
    max_false_alarm_rate : float, default=0.1
        Where the area ends; scikit-learn's ``max_fpr``. At 1 this is ``roc_auc``.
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
        Up to 1; higher is better.

    Examples
    --------
    >>> round(partial_auc([1, 0, 1, 0], [0.9, 0.8, 0.7, 0.1], max_false_alarm_rate=0.5), 4)
    0.6667
    """
    return _value(
        score_formulas.partial_auc(max_false_alarm_rate),
        read_scored(y_true, y_score, pos_label, labels, sample_weight),
    )


def false_alarms_per_hour(
    y_true: Column, y_pred: Column, seconds: Column, *, pos_label: Label | None = None
) -> float:
    """The negative clips that are predicted positive, over the hours of all negative clips.

    Parameters
    ----------
    y_true, y_pred : array-like
        The true and the predicted labels, of two classes. They may also be events, as for :func:`event_f1`. A run
        of detections that overlaps no true event of its label is then an alarm, and all hours count.
    seconds : array-like
        Each clip's duration.
    pos_label : label, optional
        The positive class; by default the greater of two numbers. Text labels, and 1 and 2, need it.

    Returns
    -------
    float
        0 or more; lower is better. A clip raises one alarm at most.

    Examples
    --------
    >>> false_alarms_per_hour([0, 0, 1], [1, 0, 1], [600, 1200, 2])
    2.0
    """
    if holds_events(y_true):
        timeline = read_events(y_true, y_pred, seconds)
        alarms, exposure = false_alarms(timeline.of_label(pos_label)), timeline.seconds
    else:
        alarms, exposure = read_alarms(y_true, y_pred, seconds, pos_label)
    if not exposure.any():
        message = "The negative clips last no time, so the result is undefined (NaN)."
        warnings.warn(message, UndefinedMetricWarning, stacklevel=2)
        return np.nan
    return float(3600 * alarms.sum() / exposure.sum())


def _value(formula: RankFormula, scored: Scored) -> float:
    value = float(areas.over_classes(formula.area, scored, formula.average))
    if np.isnan(value):
        message = "A class has no positive or no negative rows, so the result is undefined (NaN)."
        warnings.warn(message, UndefinedMetricWarning, stacklevel=3)
    return value
