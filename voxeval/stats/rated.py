"""Jackknives of the metrics of ratings."""

from voxeval.metrics.inputs import Array
from voxeval.metrics.ratings import RatingMetric
from voxeval.stats.jackknife import Jackknife, recomputed


def jackknife_ratings(metric: RatingMetric, true: Array, predicted: Array, groups: Array) -> Jackknife:
    """``groups`` are numbered from 0. The units depend on them alone, so any two results can be paired."""
    true, predicted = metric.prepare(true), metric.prepare(predicted)
    return recomputed(lambda rows: metric.of_prepared(true[rows], predicted[rows]), groups)
