"""Metrics of probabilities: whether they mean what they say, and whether the truth is among the likeliest.

One probability a row is for ``pos_label``. Several columns follow ``labels``, or else the sorted classes.
"""

import numpy as np

from voxeval.metrics import calibration, score_formulas
from voxeval.metrics.inputs import Column
from voxeval.metrics.labels import Label
from voxeval.metrics.scores import read_scored


def expected_calibration_error(
    y_true: Column,
    y_probability: Column,
    *,
    bins: int = 15,
    pos_label: Label | None = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
) -> float:
    """The gap between the mean probability and the share that came true, averaged over bins by their rows.

    One probability a row is judged as that of the positive class. With a column a class, each row's
    greatest probability is judged, and classes that tie for it share the credit.

    Parameters
    ----------
    y_true : array-like
        True labels, one a row.
    y_probability : array-like
        The probability of the positive class, or one column a class.
    bins : int, default=15
        The number of bins of equal width. Each holds its upper edge, and the first holds 0 too.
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
        From 0 to 1; lower is better. Chance keeps it above 0 on few rows.

    Examples
    --------
    >>> expected_calibration_error([1, 0, 1, 0], [0.75, 0.75, 0.75, 0.75])
    0.25
    """
    formula = score_formulas.expected_calibration_error(bins)
    scored = read_scored(y_true, y_probability, pos_label, labels, sample_weight)
    return calibration.calibration_error(scored, formula.bins)


def brier_score(
    y_true: Column,
    y_probability: Column,
    *,
    pos_label: Label | None = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
) -> float:
    """The mean squared error of the probabilities, summed over the classes if there are more than two.

    Parameters
    ----------
    y_true : array-like
        True labels, one a row.
    y_probability : array-like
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
        From 0 to 1 for two classes, and to 2 for more; lower is better.

    Examples
    --------
    >>> brier_score([1, 0], [0.5, 0.0])
    0.125
    """
    scored = read_scored(y_true, y_probability, pos_label, labels, sample_weight)
    return float(np.average(calibration.brier_losses(scored), weights=scored.weights))


def top_k_accuracy(
    y_true: Column,
    y_score: Column,
    *,
    k: int = 2,
    pos_label: Label | None = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
) -> float:
    """The share of rows whose class is among the k with the highest scores.

    A class that ties for the last places counts by its chance of getting one, so column order never matters.

    Parameters
    ----------
    y_true : array-like
        True labels, one a row.
    y_score : array-like
        One column of scores a class, or the probability of the positive class.
    k : int, default=2
        The number of guesses.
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
        From 0 to 1; higher is better.

    Examples
    --------
    >>> top_k_accuracy([0, 1, 2], [[5, 3, 2], [5, 3, 2], [5, 3, 3]], k=2)
    0.833...
    """
    scored = read_scored(y_true, y_score, pos_label, labels, sample_weight)
    return float(np.average(score_formulas.top_k_accuracy(k).losses(scored), weights=scored.weights))
