"""From rows to intervals and comparisons, for any registered metric."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from voxeval.errors import InputError
from voxeval.metrics.alarms import read_alarms
from voxeval.metrics.entries import RankMetric, RateMetric
from voxeval.metrics.inputs import Column, as_array
from voxeval.metrics.labels import Label, compact, read_flat_labels
from voxeval.metrics.ratings import RatingMetric
from voxeval.metrics.registry import CountMetric, LabelMetric, ScoreMetric, lookup
from voxeval.metrics.scores import read_scored
from voxeval.metrics.tags import TagMetric
from voxeval.stats.comparisons import Comparison, comparison_of
from voxeval.stats.counted import GroupedCounts, count_by_group
from voxeval.stats.functions import (
    guessed_bounds,
    holds_numbers,
    jackknife_function,
    jackknife_labels,
    registered_name,
)
from voxeval.stats.intervals import Interval, interval_of
from voxeval.stats.jackknife import Jackknife, read_groups
from voxeval.stats.other_tasks import jackknives_of, metric_for
from voxeval.stats.rates import jackknife_rate
from voxeval.stats.scored import jackknife_scores


def interval(
    y_true: Column,
    y_pred: Column,
    *,
    metric: str | Callable[..., Any] = "accuracy",
    groups: Column | None = None,
    confidence: float = 0.95,
    pos_label: Label | None = None,
    labels: Column | None = None,
    folds: Column | None = None,
    seconds: Column | None = None,
) -> Interval:
    """Return a score with its confidence interval over groups, such as speakers.

    Parameters
    ----------
    y_true, y_pred : array-like
        The true labels, and the predicted ones or, for a metric of scores, the scores.
    metric : str or callable
        A registered name, with any settings in brackets, or a function of the two columns.
    groups : array-like, optional
        Each row's speaker or recording. Without it, rows are taken to be independent.
    confidence : float
        The share of such intervals that should hold the truth.
    pos_label : label, optional
        The class that a one-class metric is of.
    labels : array-like, optional
        The class of each column of scores.
    folds : array-like, optional
        Each row's fold. Scores are ranked within a fold; counts are always pooled.
    seconds : array-like, optional
        Each row's duration, for ``false_alarms_per_hour``.

    Returns
    -------
    Interval

    Examples
    --------
    >>> speakers = ["a"] * 50 + ["b"] * 50
    >>> print(interval([1] * 100, [1] * 50 + [0] * 50, groups=speakers))
    0.500 [0.000, 1.000]
    """
    (only,), bounds = _with_bounds(y_true, [y_pred], metric, groups, pos_label, labels, folds, seconds)
    return interval_of(only, bounds, confidence)


def compare(
    y_true: Column,
    y_pred_a: Column,
    y_pred_b: Column,
    *,
    metric: str | Callable[..., Any] = "accuracy",
    groups: Column | None = None,
    confidence: float = 0.95,
    pos_label: Label | None = None,
    labels: Column | None = None,
    folds: Column | None = None,
    seconds: Column | None = None,
) -> Comparison:
    """Compare two models on the same rows, group by group.

    Parameters
    ----------
    y_true, y_pred_a, y_pred_b : array-like
        The true labels, and each model's predicted ones or, for a metric of scores, its scores.
    metric : str or callable
        A registered name, with any settings in brackets, or a function of the two columns.
    groups : array-like, optional
        Each row's speaker or recording. Without it, rows are taken to be independent.
    confidence : float
        The share of such intervals that should hold the truth.
    pos_label : label, optional
        The class that a one-class metric is of.
    labels : array-like, optional
        The class of each column of scores.
    folds : array-like, optional
        Each row's fold. Scores are ranked within a fold; counts are always pooled.
    seconds : array-like, optional
        Each row's duration, for ``false_alarms_per_hour``.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> truth, speakers = [0, 1] * 40, sorted(list("abcdefgh") * 10)
    >>> result = compare(truth, truth, [0, 1, 1, 1] * 20, groups=speakers)
    >>> result.difference, result.p_value < 0.05
    (0.25, True)
    """
    (a, b), bounds = _with_bounds(
        y_true, [y_pred_a, y_pred_b], metric, groups, pos_label, labels, folds, seconds
    )
    return comparison_of(a, b, bounds, confidence)


def compare_to_null(
    y_true: Column,
    y_pred: Column,
    *,
    metric: str | Callable[..., Any] = "accuracy",
    groups: Column | None = None,
    confidence: float = 0.95,
    pos_label: Label | None = None,
) -> Comparison:
    """Compare a model (``a``) with always predicting the most frequent class (``b``).

    For a metric of scores, ``b`` gives every row the classes' shares as probabilities, or else a score of 0.

    Parameters
    ----------
    y_true, y_pred : array-like
        The true labels, and the predicted ones or, for a metric of scores, the scores.
    metric : str or callable
        A registered name, with any settings in brackets, or a function of the two columns.
    groups : array-like, optional
        Each row's speaker or recording. Without it, rows are taken to be independent.
    confidence : float
        The share of such intervals that should hold the truth.
    pos_label : label, optional
        The class that a one-class metric is of.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> compare_to_null([0, 0, 0, 1] * 10, [0] * 40).p_value
    1.0
    """
    metric = metric if isinstance(metric, str) else registered_name(metric) or metric
    entry = metric_for(metric, y_true) if isinstance(metric, str) else None
    if isinstance(entry, TagMetric | RatingMetric):  # the null model gives each row the mean
        true = np.asarray(y_true, np.float64)
        mean = np.broadcast_to(true.mean(axis=0), true.shape)
        return compare(y_true, y_pred, mean, metric=metric, groups=groups, confidence=confidence)
    if isinstance(entry, CountMetric):
        (counts,) = count_by_group(y_true, [y_pred], groups)
        return versus_null(counts, entry, confidence, pos_label)
    if isinstance(entry, RateMetric):
        raise InputError(
            f"A model that never fires has the best {metric}. Compare a metric that counts misses."
        )
    if isinstance(entry, ScoreMetric) or (entry is None and holds_numbers(y_pred, "y_pred")):
        truth, scores, _ = read_scored(y_true, y_pred, pos_label)
        shares = truth.mean() if scores.ndim == 1 else np.bincount(truth) / len(truth)
        null = np.full(np.shape(as_array(y_pred, "y_pred")), 0.0 if isinstance(entry, RankMetric) else shares)
    else:
        codes, names = compact(read_flat_labels(y_true, "y_true"))
        null = np.array([names[np.bincount(codes).argmax()]] * len(codes), object)
        pos_label = pos_label if entry is None else None
    return compare(
        y_true, y_pred, null, metric=metric, groups=groups, confidence=confidence, pos_label=pos_label
    )


def versus_null(
    counts: GroupedCounts, metric: CountMetric, confidence: float = 0.95, pos_label: Label | None = None
) -> Comparison:
    is_majority = np.arange(len(counts.whole.labels)) == counts.whole.true.argmax()
    true = counts.each.true
    constant = (true * is_majority, true, counts.each.total[:, None] * is_majority)
    null = GroupedCounts.of(counts.whole.labels, constant, counts.repeats, counts.n_groups)
    return comparison_of(
        counts.jackknife(metric, pos_label), null.jackknife(metric, pos_label), metric.bounds, confidence
    )


def _with_bounds(
    y_true: Column,
    outputs: Sequence[Column],
    metric: str | Callable[..., Any],
    groups: Column | None,
    pos_label: Label | None,
    labels: Column | None,
    folds: Column | None,
    seconds: Column | None,
) -> tuple[list[Jackknife], tuple[float, float]]:
    if not (isinstance(metric, str) or callable(metric)):
        raise InputError(f"metric is {metric!r}. Pass a registered name or a function.")
    metric = metric if isinstance(metric, str) else registered_name(metric) or metric
    is_rate = isinstance(metric, str) and isinstance(lookup(metric), RateMetric)
    if is_rate != (seconds is not None):
        raise InputError(
            "false_alarms_per_hour needs seconds=, and no other metric takes it. Pass both or neither."
        )
    if isinstance(metric, str):
        jackknives = _jackknives(y_true, outputs, metric, groups, pos_label, labels, folds, seconds)
        return jackknives, lookup(metric).bounds
    if labels is not None or folds is not None:
        raise InputError(
            "A function takes no labels or folds. Register it with scores=True, or leave them out."
        )
    if pos_label is not None:
        if not any(holds_numbers(each, "y_pred") for each in outputs):
            raise InputError("A function of labels takes no pos_label. Bind it with functools.partial.")
        scored = [read_scored(y_true, y_score, pos_label) for y_score in outputs]
        y_true, outputs = scored[0].truth, [each.scores for each in scored]
    jackknives = [jackknife_function(metric, y_true, y_pred, groups) for y_pred in outputs]
    return jackknives, guessed_bounds(jackknives, y_true, outputs)


def _jackknives(
    y_true: Column,
    outputs: Sequence[Column],
    name: str,
    groups: Column | None,
    pos_label: Label | None,
    labels: Column | None,
    folds: Column | None,
    seconds: Column | None = None,
) -> list[Jackknife]:
    metric = metric_for(name, y_true)
    if isinstance(metric, TagMetric | RatingMetric):
        if labels is not None or pos_label is not None or folds is not None:
            raise InputError(f"{name} takes the two columns alone. Leave labels, pos_label and folds out.")
        return jackknives_of(metric, y_true, outputs, groups)
    if isinstance(metric, CountMetric):
        if labels is not None:
            raise InputError(f"labels names the columns of scores, which {name} does not take. Leave it out.")
        if pos_label is not None and not metric.is_binary:
            raise InputError(f"{name} has no positive class. Leave pos_label out.")
        counted = count_by_group(y_true, outputs, groups)
        return [counts.jackknife(metric, pos_label) for counts in counted]
    if isinstance(metric, LabelMetric):
        if labels is not None or pos_label is not None:
            raise InputError(f"{name} takes the two columns of labels alone. Leave labels and pos_label out.")
        return [jackknife_labels(metric.function, y_true, y_pred, groups) for y_pred in outputs]
    if isinstance(metric, RateMetric):
        alarms = [read_alarms(y_true, y_pred, seconds, pos_label) for y_pred in outputs]
        return [jackknife_rate(*each, read_groups(groups, y_true)) for each in alarms]
    scored = [read_scored(y_true, y_score, pos_label, labels) for y_score in outputs]
    units = read_groups(groups, y_true)
    fold_codes = None if folds is None else read_groups(folds, y_true, "folds")
    return [jackknife_scores(metric, each, units, fold_codes) for each in scored]
