"""From rows to intervals and comparisons, for any registered metric."""

from collections.abc import Sequence

import numpy as np

from voxeval.errors import InputError
from voxeval.metrics.inputs import Column
from voxeval.metrics.labels import Label, compact, read_flat_labels, read_pair
from voxeval.metrics.registry import CountMetric, LabelMetric, count_metric, lookup
from voxeval.metrics.scores import read_scored
from voxeval.stats.comparisons import Comparison, comparison_of
from voxeval.stats.counted import GroupedCounts, count_by_group
from voxeval.stats.intervals import Interval, interval_of
from voxeval.stats.jackknife import Jackknife, read_groups, recomputed
from voxeval.stats.scored import jackknife_scores


def interval(
    y_true: Column,
    y_pred: Column,
    *,
    metric: str = "accuracy",
    groups: Column | None = None,
    confidence: float = 0.95,
    pos_label: Label | None = None,
    labels: Column | None = None,
    folds: Column | None = None,
) -> Interval:
    """Return a score with its confidence interval over groups, such as speakers.

    Parameters
    ----------
    y_true, y_pred : array-like
        The true labels, and the predicted ones or, for a metric of scores, the scores.
    metric : str
        A registered name.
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

    Returns
    -------
    Interval

    Examples
    --------
    >>> speakers = ["a"] * 50 + ["b"] * 50
    >>> print(interval([1] * 100, [1] * 50 + [0] * 50, groups=speakers))
    0.500 [0.000, 1.000]
    """
    (only,) = _jackknives(y_true, [y_pred], metric, groups, pos_label, labels, folds)
    return interval_of(only, lookup(metric).bounds, confidence)


def compare(
    y_true: Column,
    y_pred_a: Column,
    y_pred_b: Column,
    *,
    metric: str = "accuracy",
    groups: Column | None = None,
    confidence: float = 0.95,
    pos_label: Label | None = None,
    labels: Column | None = None,
    folds: Column | None = None,
) -> Comparison:
    """Compare two models on the same rows, group by group.

    Parameters
    ----------
    y_true, y_pred_a, y_pred_b : array-like
        The true labels, and each model's predicted ones or, for a metric of scores, its scores.
    metric : str
        A registered name.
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
    a, b = _jackknives(y_true, [y_pred_a, y_pred_b], metric, groups, pos_label, labels, folds)
    return comparison_of(a, b, lookup(metric).bounds, confidence)


def compare_to_null(
    y_true: Column,
    y_pred: Column,
    *,
    metric: str = "accuracy",
    groups: Column | None = None,
    confidence: float = 0.95,
    pos_label: Label | None = None,
) -> Comparison:
    """Compare a model (``a``) with always predicting the most frequent class (``b``).

    Parameters
    ----------
    y_true, y_pred : array-like
        The true and the predicted labels.
    metric : str
        A registered name.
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
    if isinstance(lookup(metric), LabelMetric):
        codes, names = compact(read_flat_labels(y_true, "y_true"))
        null = [names[np.bincount(codes).argmax()]] * len(codes)
        return compare(y_true, y_pred, null, metric=metric, groups=groups, confidence=confidence)
    (counts,) = count_by_group(y_true, [y_pred], groups)
    return versus_null(counts, count_metric(metric), confidence, pos_label)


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


def _jackknives(
    y_true: Column,
    outputs: Sequence[Column],
    name: str,
    groups: Column | None,
    pos_label: Label | None,
    labels: Column | None,
    folds: Column | None,
) -> list[Jackknife]:
    metric = lookup(name)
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
        return [_of_labels(metric, y_true, y_pred, groups) for y_pred in outputs]
    scored = [read_scored(y_true, y_score, pos_label, labels) for y_score in outputs]
    units = read_groups(groups, y_true)
    fold_codes = None if folds is None else read_groups(folds, y_true, "folds")
    return [jackknife_scores(metric, each, units, fold_codes) for each in scored]


def _of_labels(metric: LabelMetric, y_true: Column, y_pred: Column, groups: Column | None) -> Jackknife:
    true, predicted = (
        column.values if column.names is None else np.array(column.names)[column.values]
        for column in read_pair(y_true, y_pred)
    )
    return recomputed(lambda rows: metric.function(true[rows], predicted[rows]), read_groups(groups, y_true))
