"""Metrics of all classes at once. For indicator rows, a row is right only if all its labels are."""

from typing import Literal

import numpy as np

from voxeval.errors import InputError, unknown
from voxeval.metrics import formulas
from voxeval.metrics.confusion import confusion_matrix
from voxeval.metrics.counts import count
from voxeval.metrics.inputs import Array, Column, read_weights
from voxeval.metrics.labels import Label, encode, read_labels, read_pair
from voxeval.metrics.ratios import chosen
from voxeval.metrics.text import equal_rows


def _right_rows(y_true: Column, y_pred: Column) -> Array:
    right = equal_rows(y_true, y_pred)
    if right is None:
        true, pred = read_pair(y_true, y_pred)
        are_numbers = true.names is None and pred.names is None
        right = true.values == pred.values if are_numbers else np.equal(*encode(true, pred).codes)
    return right if right.ndim == 1 else np.asarray(right.all(axis=1))


def _right_and_total(y_true: Column, y_pred: Column, sample_weight: Column | None) -> tuple[float, float]:
    right = _right_rows(y_true, y_pred)
    weights = read_weights(sample_weight, y_true)
    if weights is None:
        return int(np.count_nonzero(right)), len(right)
    return float((weights * right).sum()), float(weights.sum())


def accuracy(y_true: Column, y_pred: Column, *, sample_weight: Column | None = None) -> float:
    """The share of rows predicted rightly: right / all.

    Parameters
    ----------
    y_true : array-like
        True labels, or indicator rows.
    y_pred : array-like
        Predicted labels, in the same form.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> accuracy(["a", "a", "b", "b"], ["a", "b", "b", "b"])
    0.75
    """
    right, total = _right_and_total(y_true, y_pred, sample_weight)
    return right / total


def error_rate(y_true: Column, y_pred: Column, *, sample_weight: Column | None = None) -> float:
    """The share of rows predicted wrongly: wrong / all.

    Parameters
    ----------
    y_true : array-like
        True labels, or indicator rows.
    y_pred : array-like
        Predicted labels, in the same form.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> error_rate(["a", "a", "b", "b"], ["a", "b", "b", "b"])
    0.25
    """
    right, total = _right_and_total(y_true, y_pred, sample_weight)
    return (total - right) / total


def null_accuracy(y_true: Column, *, sample_weight: Column | None = None) -> float:
    """The accuracy of always predicting the most frequent class: largest support / all.

    Parameters
    ----------
    y_true : array-like
        True labels, or indicator rows.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> null_accuracy(["a", "a", "a", "b"])
    0.75
    """
    true = read_labels(y_true, "y_true").values
    if true.ndim == 2:
        sample_weight = read_weights(sample_weight, y_true)
        y_true = np.unique(true, axis=0, return_inverse=True)[1]
    return float(formulas.null_accuracy(count(y_true, y_true, sample_weight)))


def support(
    y_true: Column, *, labels: Column | None = None, sample_weight: Column | None = None
) -> dict[Label, float]:
    """The number of rows of each class, or their weight: TP + FN.

    Parameters
    ----------
    y_true : array-like
        True labels, or indicator rows.
    labels : array-like, optional
        The classes to count, in order; by default all, sorted.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.

    Returns
    -------
    dict
        The count for each label.

    Examples
    --------
    >>> support(["b", "a", "b"])
    {'a': 1, 'b': 2}
    """
    counts = chosen(count(y_true, y_true, sample_weight), labels)
    return dict(zip(counts.labels, counts.true.tolist(), strict=True))


def unweighted_average_recall(
    y_true: Column, y_pred: Column, *, sample_weight: Column | None = None
) -> float:
    """The mean of TP / (TP + FN) over the classes that occur in ``y_true``: balanced accuracy.

    Macro recall also counts, as 0, a class that was only ever predicted.

    Parameters
    ----------
    y_true : array-like
        True labels, or indicator rows.
    y_pred : array-like
        Predicted labels, in the same form.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> unweighted_average_recall(["a", "a", "b", "b"], ["a", "c", "b", "b"])
    0.75
    """
    return float(formulas.unweighted_average_recall(count(y_true, y_pred, sample_weight)))


def matthews_correlation(y_true: Column, y_pred: Column, *, sample_weight: Column | None = None) -> float:
    """The correlation of truth and prediction: (c n - Σ t p) / √((n² - Σ t²) (n² - Σ p²)).

    Of n rows c are right, and a class has t true and p predicted rows. A constant column gives 0.

    Parameters
    ----------
    y_true : array-like
        True labels, one a row.
    y_pred : array-like
        Predicted labels, one a row.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.

    Returns
    -------
    float
        From -1 to 1.

    Examples
    --------
    >>> matthews_correlation([1, 1, 1, 0, 0, 0], [1, 1, 0, 0, 0, 1])
    0.333...
    """
    return float(formulas.matthews_correlation(count(y_true, y_pred, sample_weight), 0.0))


def cohen_kappa(
    y_true: Column,
    y_pred: Column,
    *,
    labels: Column | None = None,
    weights: Literal["linear", "quadratic"] | None = None,
    sample_weight: Column | None = None,
) -> float:
    """Agreement beyond chance: 1 - observed disagreement / disagreement expected from the margins.

    Parameters
    ----------
    y_true : array-like
        True labels, one a row.
    y_pred : array-like
        Predicted labels, one a row.
    labels : array-like, optional
        The classes, in order. Rows of other classes are left out.
    weights : {"linear", "quadratic"}, optional
        A mistake costs the distance between the two classes' positions in ``labels``, or its square.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.

    Returns
    -------
    float
        From -1 to 1; NaN for a single class.

    Examples
    --------
    >>> cohen_kappa([0, 0, 1, 1], [0, 1, 1, 1])
    0.5
    """
    if weights not in (None, "linear", "quadratic"):
        raise InputError(unknown("kappa weighting", weights, ["linear", "quadratic", None]))
    if labels is None and weights is None:
        return float(formulas.cohen_kappa(count(y_true, y_pred, sample_weight), np.nan))
    table = np.asarray(confusion_matrix(y_true, y_pred, labels=labels, sample_weight=sample_weight), float)
    positions = np.arange(len(table))
    distance = np.abs(positions[:, None] - positions)
    cost = distance > 0 if weights is None else distance if weights == "linear" else distance**2
    expected = table.sum(axis=1) @ cost @ table.sum(axis=0)
    return float(1 - formulas.divide((cost * table).sum() * table.sum(), expected, np.nan))
