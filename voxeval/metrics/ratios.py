"""Metrics that are a ratio of counts for each class.

All take scikit-learn's keywords, with its meanings.
"""

from typing import Any, TypeAlias

import numpy as np

from voxeval.errors import InputError
from voxeval.metrics import formulas
from voxeval.metrics.counts import Counts, count, count_indicators
from voxeval.metrics.formulas import Average, Ratio, ZeroDivision
from voxeval.metrics.inputs import Column, Floats, read_weights
from voxeval.metrics.labels import Label, read_chosen, read_pair

Score: TypeAlias = Any
"""A float, or with ``average=None`` an array of one float a class."""


def recall(
    y_true: Column,
    y_pred: Column,
    *,
    average: Average | None = "binary",
    labels: Column | None = None,
    pos_label: Label | None = None,
    sample_weight: Column | None = None,
    zero_division: ZeroDivision = "warn",
) -> Score:
    """The share of a class's rows that were found: TP / (TP + FN).

    Parameters
    ----------
    y_true : array-like
        True labels, or indicator rows.
    y_pred : array-like
        Predicted labels, in the same form.
    average : {"binary", "micro", "macro", "weighted", "samples"} or None, default="binary"
        Score ``pos_label`` alone, pool the counts, or take the mean over classes, over classes by
        support, or over indicator rows. None scores each class.
    labels : array-like, optional
        The classes to score, in order; by default all, sorted. Other rows still count as mistakes.
    pos_label : label, optional
        The class that "binary" scores; by default 1.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.
    zero_division : {"warn", 0, 1, nan}, default="warn"
        The value of 0/0. "warn" gives 0 and a warning; averages leave NaN out.

    Returns
    -------
    float or ndarray
        With ``average=None``, one value for each class.

    Examples
    --------
    >>> recall([1, 1, 1, 1, 0], [1, 1, 1, 0, 0])
    0.75
    >>> recall(["a", "a", "b", "b"], ["a", "b", "b", "b"], average=None)
    array([0.5, 1. ])
    """
    return _score(formulas.recall, y_true, y_pred, average, labels, pos_label, sample_weight, zero_division)


def precision(
    y_true: Column,
    y_pred: Column,
    *,
    average: Average | None = "binary",
    labels: Column | None = None,
    pos_label: Label | None = None,
    sample_weight: Column | None = None,
    zero_division: ZeroDivision = "warn",
) -> Score:
    """The share of predictions of a class that were right: TP / (TP + FP).

    Parameters
    ----------
    y_true : array-like
        True labels, or indicator rows.
    y_pred : array-like
        Predicted labels, in the same form.
    average : {"binary", "micro", "macro", "weighted", "samples"} or None, default="binary"
        Score ``pos_label`` alone, pool the counts, or take the mean over classes, over classes by
        support, or over indicator rows. None scores each class.
    labels : array-like, optional
        The classes to score, in order; by default all, sorted. Other rows still count as mistakes.
    pos_label : label, optional
        The class that "binary" scores; by default 1.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.
    zero_division : {"warn", 0, 1, nan}, default="warn"
        The value of 0/0. "warn" gives 0 and a warning; averages leave NaN out.

    Returns
    -------
    float or ndarray
        With ``average=None``, one value for each class.

    Examples
    --------
    >>> precision(["fake", "real", "real"], ["fake", "fake", "real"], pos_label="fake")
    0.5
    """
    return _score(
        formulas.precision, y_true, y_pred, average, labels, pos_label, sample_weight, zero_division
    )


def f1(
    y_true: Column,
    y_pred: Column,
    *,
    average: Average | None = "binary",
    labels: Column | None = None,
    pos_label: Label | None = None,
    sample_weight: Column | None = None,
    zero_division: ZeroDivision = "warn",
) -> Score:
    """The harmonic mean of precision and recall: 2 TP / (2 TP + FP + FN).

    Macro F1 is the mean of the classes' F1; :func:`fbeta_harmonic_macro` is the other definition.

    Parameters
    ----------
    y_true : array-like
        True labels, or indicator rows.
    y_pred : array-like
        Predicted labels, in the same form.
    average : {"binary", "micro", "macro", "weighted", "samples"} or None, default="binary"
        Score ``pos_label`` alone, pool the counts, or take the mean over classes, over classes by
        support, or over indicator rows. None scores each class.
    labels : array-like, optional
        The classes to score, in order; by default all, sorted. Other rows still count as mistakes.
    pos_label : label, optional
        The class that "binary" scores; by default 1.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.
    zero_division : {"warn", 0, 1, nan}, default="warn"
        The value of 0/0. "warn" gives 0 and a warning; averages leave NaN out.

    Returns
    -------
    float or ndarray
        With ``average=None``, one value for each class.

    Examples
    --------
    >>> f1([0, 0, 0, 1], [0, 1, 1, 1], average="macro")
    0.5
    """
    return _score(formulas.f1, y_true, y_pred, average, labels, pos_label, sample_weight, zero_division)


def fbeta(
    y_true: Column,
    y_pred: Column,
    *,
    beta: float,
    average: Average | None = "binary",
    labels: Column | None = None,
    pos_label: Label | None = None,
    sample_weight: Column | None = None,
    zero_division: ZeroDivision = "warn",
) -> Score:
    """F with recall β times as important as precision: (1 + β²) TP / ((1 + β²) TP + β² FN + FP).

    Parameters
    ----------
    y_true : array-like
        True labels, or indicator rows.
    y_pred : array-like
        Predicted labels, in the same form.
    beta : float
        How many times as important recall is as precision; 0 or more.
    average : {"binary", "micro", "macro", "weighted", "samples"} or None, default="binary"
        Score ``pos_label`` alone, pool the counts, or take the mean over classes, over classes by
        support, or over indicator rows. None scores each class.
    labels : array-like, optional
        The classes to score, in order; by default all, sorted. Other rows still count as mistakes.
    pos_label : label, optional
        The class that "binary" scores; by default 1.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.
    zero_division : {"warn", 0, 1, nan}, default="warn"
        The value of 0/0. "warn" gives 0 and a warning; averages leave NaN out.

    Returns
    -------
    float or ndarray
        With ``average=None``, one value for each class.

    Examples
    --------
    >>> fbeta([1, 0, 0, 0, 0, 0], [1, 1, 1, 1, 1, 1], beta=2)
    0.5
    """
    ratio = formulas.fbeta(beta)
    return _score(ratio, y_true, y_pred, average, labels, pos_label, sample_weight, zero_division)


def specificity(
    y_true: Column,
    y_pred: Column,
    *,
    average: Average | None = "binary",
    labels: Column | None = None,
    pos_label: Label | None = None,
    sample_weight: Column | None = None,
    zero_division: ZeroDivision = "warn",
) -> Score:
    """The share of other classes' rows that were kept out of a class: TN / (TN + FP).

    Parameters
    ----------
    y_true : array-like
        True labels, or indicator rows.
    y_pred : array-like
        Predicted labels, in the same form.
    average : {"binary", "micro", "macro", "weighted", "samples"} or None, default="binary"
        Score ``pos_label`` alone, pool the counts, or take the mean over classes, over classes by
        support, or over indicator rows. None scores each class.
    labels : array-like, optional
        The classes to score, in order; by default all, sorted. Other rows still count as mistakes.
    pos_label : label, optional
        The class that "binary" scores; by default 1.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.
    zero_division : {"warn", 0, 1, nan}, default="warn"
        The value of 0/0. "warn" gives 0 and a warning; averages leave NaN out.

    Returns
    -------
    float or ndarray
        With ``average=None``, one value for each class.

    Examples
    --------
    >>> specificity([0, 0, 0, 0, 1], [0, 0, 0, 1, 1])
    0.75
    """
    return _score(
        formulas.specificity, y_true, y_pred, average, labels, pos_label, sample_weight, zero_division
    )


def false_positive_rate(
    y_true: Column,
    y_pred: Column,
    *,
    average: Average | None = "binary",
    labels: Column | None = None,
    pos_label: Label | None = None,
    sample_weight: Column | None = None,
    zero_division: ZeroDivision = "warn",
) -> Score:
    """The share of other classes' rows that were put into a class: FP / (FP + TN).

    Parameters
    ----------
    y_true : array-like
        True labels, or indicator rows.
    y_pred : array-like
        Predicted labels, in the same form.
    average : {"binary", "micro", "macro", "weighted", "samples"} or None, default="binary"
        Score ``pos_label`` alone, pool the counts, or take the mean over classes, over classes by
        support, or over indicator rows. None scores each class.
    labels : array-like, optional
        The classes to score, in order; by default all, sorted. Other rows still count as mistakes.
    pos_label : label, optional
        The class that "binary" scores; by default 1.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.
    zero_division : {"warn", 0, 1, nan}, default="warn"
        The value of 0/0. "warn" gives 0 and a warning; averages leave NaN out.

    Returns
    -------
    float or ndarray
        With ``average=None``, one value for each class.

    Examples
    --------
    >>> false_positive_rate([0, 0, 0, 0, 1], [0, 0, 0, 1, 1])
    0.25
    """
    return _score(
        formulas.false_positive_rate, y_true, y_pred, average, labels, pos_label, sample_weight, zero_division
    )


def false_negative_rate(
    y_true: Column,
    y_pred: Column,
    *,
    average: Average | None = "binary",
    labels: Column | None = None,
    pos_label: Label | None = None,
    sample_weight: Column | None = None,
    zero_division: ZeroDivision = "warn",
) -> Score:
    """The share of a class's rows that were missed: FN / (FN + TP).

    Parameters
    ----------
    y_true : array-like
        True labels, or indicator rows.
    y_pred : array-like
        Predicted labels, in the same form.
    average : {"binary", "micro", "macro", "weighted", "samples"} or None, default="binary"
        Score ``pos_label`` alone, pool the counts, or take the mean over classes, over classes by
        support, or over indicator rows. None scores each class.
    labels : array-like, optional
        The classes to score, in order; by default all, sorted. Other rows still count as mistakes.
    pos_label : label, optional
        The class that "binary" scores; by default 1.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.
    zero_division : {"warn", 0, 1, nan}, default="warn"
        The value of 0/0. "warn" gives 0 and a warning; averages leave NaN out.

    Returns
    -------
    float or ndarray
        With ``average=None``, one value for each class.

    Examples
    --------
    >>> false_negative_rate([1, 1, 1, 1, 0], [1, 1, 1, 0, 0])
    0.25
    """
    return _score(
        formulas.false_negative_rate, y_true, y_pred, average, labels, pos_label, sample_weight, zero_division
    )


def fbeta_harmonic_macro(
    y_true: Column,
    y_pred: Column,
    *,
    beta: float = 1.0,
    labels: Column | None = None,
    sample_weight: Column | None = None,
    zero_division: ZeroDivision = "warn",
) -> float:
    """F of the macro precision P and the macro recall R: (1 + β²) P R / (β² P + R).

    Some textbooks call this macro F. It is never below ``fbeta(average="macro")``.

    Parameters
    ----------
    y_true : array-like
        True labels, or indicator rows.
    y_pred : array-like
        Predicted labels, in the same form.
    beta : float, default=1.0
        How many times as important recall is as precision; 0 or more.
    labels : array-like, optional
        The classes to score, in order; by default all, sorted. Other rows still count as mistakes.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.
    zero_division : {"warn", 0, 1, nan}, default="warn"
        The value of 0/0. "warn" gives 0 and a warning; averages leave NaN out.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> round(fbeta_harmonic_macro([0, 0, 0, 1], [0, 1, 1, 1]), 4)
    0.6667
    """
    check_zero_division(zero_division)
    counts = chosen(count(y_true, y_pred, sample_weight), labels)
    return float(formulas.fbeta_harmonic_macro(counts, beta, zero_division))


def check_zero_division(value: object) -> None:
    if value not in ("warn", 0, 1) and value == value:
        raise InputError(f"zero_division is {value!r}. Use 'warn', 0, 1 or nan.")


def chosen(counts: Counts, labels: Column | None) -> Counts:
    """Apply the ``labels`` option."""
    return counts if labels is None else counts.select(read_chosen(labels, counts.labels[0]))


def _score(
    ratio: Ratio,
    y_true: Column,
    y_pred: Column,
    average: Average | None,
    labels: Column | None,
    pos_label: Label | None,
    sample_weight: Column | None,
    zero_division: ZeroDivision,
) -> float | Floats:
    check_zero_division(zero_division)
    if average != "binary" and pos_label not in (1, None):
        raise InputError(
            f"pos_label={pos_label!r} has no effect with average={average!r}. "
            f"To score that one class, pass labels=[{pos_label!r}]."
        )
    if average == "samples":
        by_row = formulas.divide(*ratio(_count_by_row(y_true, y_pred, labels)), zero_division)
        return float(formulas.mean(by_row, read_weights(sample_weight, y_true)))
    counts = count(y_true, y_pred, sample_weight)
    if average != "binary":
        counts = chosen(counts, labels)
    value = formulas.averaged(ratio, counts, average, pos_label, zero_division)
    return value if average is None else float(value)


def _count_by_row(y_true: Column, y_pred: Column, labels: Column | None) -> Counts:
    """Count indicator rows as if each row were a class."""
    true, pred = (column.values for column in read_pair(y_true, y_pred))
    if true.ndim != 2:
        raise InputError("average='samples' needs indicator rows. For one label a row, use 'micro'.")
    if labels is not None:
        columns = np.array(chosen(count_indicators(true, pred, None), labels).labels, np.intp)
        true, pred = true[:, columns], pred[:, columns]
    return count_indicators(true.T, pred.T, None)
