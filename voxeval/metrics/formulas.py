"""Each count-based metric as arithmetic on :class:`Counts`, written once.

The public functions, ``ConfusionMatrix`` and the intervals all evaluate these. A value that is 0/0
becomes ``undefined``, which may be NaN; NaN classes are left out of averages, as in scikit-learn.
"""

import warnings
from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np

from voxeval.errors import InputError, UndefinedMetricWarning, listing, unknown
from voxeval.metrics.counts import Counts
from voxeval.metrics.inputs import Array
from voxeval.metrics.labels import Label

Ratio: TypeAlias = Callable[[Counts], tuple[Array, Array]]
"""Gives a numerator and a denominator for each class."""
ZeroDivision: TypeAlias = float | Literal["warn"]
Average: TypeAlias = Literal["binary", "micro", "macro", "weighted", "samples"]


def recall(counts: Counts) -> tuple[Array, Array]:
    return counts.tp, counts.true


def precision(counts: Counts) -> tuple[Array, Array]:
    return counts.tp, counts.predicted


def specificity(counts: Counts) -> tuple[Array, Array]:
    return counts.tn, counts.negatives


def false_positive_rate(counts: Counts) -> tuple[Array, Array]:
    return counts.fp, counts.negatives


def false_negative_rate(counts: Counts) -> tuple[Array, Array]:
    return counts.fn, counts.true


def fbeta(beta: float) -> Ratio:
    if not beta >= 0:
        raise InputError(f"beta is {beta}. Use 0 or more: 1 for F1, 2 to favour recall.")
    if beta == np.inf:
        return recall
    weight = float(beta) ** 2
    return lambda counts: ((1 + weight) * counts.tp, weight * counts.true + counts.predicted)


f1 = fbeta(1)


def divide(numerator: Array, denominator: Array, undefined: ZeroDivision) -> Array:
    if np.count_nonzero(denominator) == denominator.size:
        return numerator / denominator
    if undefined == "warn":
        warnings.warn(
            "The metric is 0/0 for a class without rows to count, and is set to 0. "
            "Choose the value with zero_division.",
            UndefinedMetricWarning,
            stacklevel=2,
        )
        undefined = 0.0
    quotient: Array = np.where(denominator == 0, undefined, numerator / np.where(denominator, denominator, 1))
    return quotient


def mean(values: Array, weights: Array | None = None) -> Array:
    """Average the last axis, leaving NaN out. Weights that are all zero count as equal."""
    if weights is None:
        plain: Array = np.add.reduce(values, axis=-1) / values.shape[-1]
        if plain.ndim == 0 and plain == plain:
            return plain
    known = ~np.isnan(values)
    shares = known if weights is None else known * weights
    shares = np.where(shares.any(axis=-1, keepdims=True), shares, known)
    return divide((np.where(known, values, 0) * shares).sum(axis=-1), shares.sum(axis=-1), np.nan)


def averaged(
    ratio: Ratio, counts: Counts, average: str | None, pos_label: Label, undefined: ZeroDivision
) -> Array:
    """Evaluate a ratio for the positive class, for each class, or averaged over the classes."""
    if average == "binary":
        return divide(*ratio(positive_class(counts, pos_label)), undefined)[..., 0]
    if average == "micro":
        return divide(*ratio(counts.pooled()), undefined)[..., 0]
    if average not in ("macro", "weighted", None):
        raise InputError(unknown("average", average, ["binary", "micro", "macro", "weighted", None]))
    by_class = divide(*ratio(counts), undefined)
    if average is None:
        return by_class
    return mean(by_class, counts.true if average == "weighted" else None)


def positive_class(counts: Counts, pos_label: Label | None) -> Counts:
    labels, pos_label = counts.labels, 1 if pos_label is None else pos_label
    if len(labels) > 2 or counts.multilabel:
        where = " in indicator rows" if counts.multilabel else ""
        raise InputError(
            f"There are {len(labels)} classes{where}, but a binary "
            "metric was asked for. Choose an average: 'macro', 'micro', 'weighted', or None for each class."
        )
    if pos_label in labels:
        at = labels.index(pos_label)
        own = np.s_[..., at : at + 1]
        return Counts((pos_label,), counts.tp[own], counts.true[own], counts.predicted[own], *counts[4:])
    if len(labels) == 2 or isinstance(pos_label, str) != isinstance(labels[0], str):
        raise InputError(
            f"The positive class {pos_label!r} is not among the labels ({listing(map(repr, labels))}). "
            "Name it with pos_label."
        )
    return counts.select([pos_label])


def accuracy(counts: Counts) -> Array:
    return divide(counts.correct, counts.total, np.nan)


def error_rate(counts: Counts) -> Array:
    return divide(counts.total - counts.correct, counts.total, np.nan)


def null_accuracy(counts: Counts) -> Array:
    return divide(counts.true.max(axis=-1), counts.total, np.nan)


def unweighted_average_recall(counts: Counts) -> Array:
    return mean(divide(*recall(counts), np.nan))


def fbeta_harmonic_macro(counts: Counts, beta: float, undefined: ZeroDivision) -> Array:
    macro_precision, macro_recall = (mean(divide(*ratio(counts), undefined)) for ratio in (precision, recall))
    # F of a precision P and a recall R is F of a class with P*R hits, P true and R predicted rows.
    hits = macro_precision * macro_recall
    as_class = counts._replace(tp=hits, true=macro_precision, predicted=macro_recall)
    return divide(*fbeta(beta)(as_class), 0.0)


def _shares(counts: Counts, metric: str) -> tuple[Array, Array, Array, Array]:
    if counts.multilabel:
        raise InputError(f"{metric} needs one label a row, not indicator rows. Score each column by itself.")
    true, predicted = counts.true.astype(np.float64), counts.predicted.astype(np.float64)
    return true, predicted, counts.correct * 1.0, counts.total * 1.0


def _spread(first: Array, second: Array) -> Array:
    """Return the weight of pairs, one row from each side, that differ in class."""
    different: Array = np.vecdot(first, second.sum(axis=-1, keepdims=True) - second)
    return different


def matthews_correlation(counts: Counts, undefined: ZeroDivision) -> Array:
    true, predicted, correct, total = _shares(counts, "Matthews correlation")
    covariance = correct * total - np.vecdot(true, predicted)
    return divide(covariance, np.sqrt(_spread(true, true) * _spread(predicted, predicted)), undefined)


def cohen_kappa(counts: Counts, undefined: ZeroDivision) -> Array:
    true, predicted, correct, total = _shares(counts, "Cohen's kappa")
    return 1 - divide((total - correct) * total, _spread(true, predicted), undefined)
