"""From rows to intervals and comparisons, for any metric."""

from voxeval.errors import InputError
from voxeval.metrics.inputs import Column
from voxeval.metrics.kinds import AlarmFormula
from voxeval.metrics.labels import Label
from voxeval.metrics.resolving import MetricLike, as_metric
from voxeval.stats.arrays import Arguments
from voxeval.stats.comparisons import Comparison, comparison_of
from voxeval.stats.dispatch import jackknife_of
from voxeval.stats.intervals import Interval, interval_of
from voxeval.stats.jackknife import Jackknife
from voxeval.stats.null_models import versus_null


def interval(
    y_true: Column,
    y_pred: Column,
    *,
    metric: MetricLike = "accuracy",
    groups: Column | None = None,
    confidence: float = 0.95,
    pos_label: Label | None = None,
    labels: Column | None = None,
    folds: Column | None = None,
    seconds: Column | None = None,
    test_groups: Column | None = None,
) -> Interval:
    """Return a score with its confidence interval over groups, such as speakers.

    Parameters
    ----------
    y_true, y_pred : array-like
        The true labels, and the predicted ones or, for a metric of scores, the scores.
    metric : str, callable or Metric
        A registered name with any settings in brackets, ``"module:function"``, a function or a ``Metric``.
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
        Each row's duration, for ``false_alarms_per_hour`` and the metrics of events, whose rows are recordings.
    test_groups : array-like, optional
        For trials, the speaker of each test clip. ``groups`` are then the enrolled speakers.

    Returns
    -------
    Interval

    Examples
    --------
    >>> speakers = ["a"] * 50 + ["b"] * 50
    >>> print(interval([1] * 100, [1] * 50 + [0] * 50, groups=speakers))
    0.500 [0.000, 1.000]
    """
    arguments = Arguments(
        as_metric(metric), y_true, [y_pred], groups, pos_label, labels, folds, seconds, test_groups
    )
    (only,) = jackknives_of(arguments)
    return interval_of(only, arguments.metric.bounds, confidence)


def compare(
    y_true: Column,
    y_pred_a: Column,
    y_pred_b: Column,
    *,
    metric: MetricLike = "accuracy",
    groups: Column | None = None,
    confidence: float = 0.95,
    pos_label: Label | None = None,
    labels: Column | None = None,
    folds: Column | None = None,
    seconds: Column | None = None,
    test_groups: Column | None = None,
) -> Comparison:
    """Compare two models on the same rows, group by group.

    Parameters
    ----------
    y_true, y_pred_a, y_pred_b : array-like
        The true labels, and each model's predicted ones or, for a metric of scores, its scores.
    metric : str, callable or Metric
        A registered name with any settings in brackets, ``"module:function"``, a function or a ``Metric``.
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
        Each row's duration, for ``false_alarms_per_hour`` and the metrics of events, whose rows are recordings.
    test_groups : array-like, optional
        For trials, the speaker of each test clip. ``groups`` are then the enrolled speakers.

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
    y_preds = [y_pred_a, y_pred_b]
    arguments = Arguments(
        as_metric(metric), y_true, y_preds, groups, pos_label, labels, folds, seconds, test_groups
    )
    a, b = jackknives_of(arguments)
    return comparison_of(a, b, arguments.metric.bounds, confidence)


def compare_to_null(
    y_true: Column,
    y_pred: Column,
    *,
    metric: MetricLike = "accuracy",
    groups: Column | None = None,
    confidence: float = 0.95,
    pos_label: Label | None = None,
    seconds: Column | None = None,
    test_groups: Column | None = None,
) -> Comparison:
    """Compare a model (``a``) with always predicting the most frequent class (``b``).

    For a metric of scores, ``b`` gives every row the classes' shares as probabilities, or else a score of 0.
    For ratings it gives the mean, and for events the same detections at random places.
    On a task's headline metric, this is the test that ``score`` shows.

    Parameters
    ----------
    y_true, y_pred : array-like
        The true labels, and the predicted ones or, for a metric of scores, the scores.
    metric : str, callable or Metric
        A registered name with any settings in brackets, ``"module:function"``, a function or a ``Metric``.
    groups : array-like, optional
        Each row's speaker or recording. Without it, rows are taken to be independent.
    confidence : float
        The share of such intervals that should hold the truth.
    pos_label : label, optional
        The class that a one-class metric is of.
    seconds : array-like, optional
        Each recording's duration, for the metrics of events.
    test_groups : array-like, optional
        For trials, the speaker of each test clip. ``groups`` are then the enrolled speakers.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> compare_to_null([0, 0, 0, 1] * 10, [0] * 40).p_value
    1.0
    """
    metric = as_metric(metric)
    if isinstance(metric.formula, AlarmFormula):
        raise InputError(
            f"A model that never fires has the best {metric}. Compare a metric that counts misses."
        )
    arguments = Arguments(
        metric, y_true, [y_pred], groups, pos_label, seconds=seconds, test_groups=test_groups
    )
    (outputs,), label = arguments.models(), arguments.label
    return versus_null(metric, jackknife_of(metric, outputs, label), outputs, label, confidence)


def jackknives_of(arguments: Arguments) -> list[Jackknife]:
    return [jackknife_of(arguments.metric, outputs, arguments.label) for outputs in arguments.models()]
