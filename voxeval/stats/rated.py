"""Jackknives of the metrics of ratings."""

import math

from voxeval.metrics.inputs import Array
from voxeval.metrics.ratings import RatingMetric
from voxeval.stats.floored import floored
from voxeval.stats.jackknife import Jackknife, recomputed

_SKEW = 2.0  # found by simulation: 26% more width with 12 groups, and 3% with a thousand


def jackknife_ratings(metric: RatingMetric, true: Array, predicted: Array, groups: Array) -> Jackknife:
    """``groups`` are numbered from 0. The units depend on them alone, so any two results can be paired."""
    true, predicted = metric.prepare(true), metric.prepare(predicted)
    jackknife = recomputed(lambda rows: metric.of_prepared(true[rows], predicted[rows]), groups)
    if math.isfinite(metric.bounds[1]):
        return jackknife
    # Errors are skewed: a sample without the worst speakers has a low error and a narrow spread at once.
    return floored(jackknife, jackknife.variance * (1 + _SKEW / math.sqrt(jackknife.n_groups)))
