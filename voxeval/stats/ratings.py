"""Jackknives of the metrics of ratings."""

import math

from voxeval.metrics.inputs import Array
from voxeval.metrics.kinds import RatingFormula
from voxeval.stats.jackknife import Jackknife, recomputed

_SKEW = 2.0  # found by simulation: 26% more width with 12 groups, and 3% with a thousand


def jackknife_ratings(formula: RatingFormula, true: Array, predicted: Array, groups: Array) -> Jackknife:
    """``groups`` are numbered from 0. The units depend on them alone, so any two results can be paired."""
    true, predicted = formula.prepare(true), formula.prepare(predicted)
    jackknife = recomputed(lambda rows: formula.of_prepared(true[rows], predicted[rows]), groups)
    if not formula.is_error:
        return jackknife
    # Errors are skewed: a sample without the worst speakers has a low error and a narrow spread at once.
    return jackknife._replace(least_variance=jackknife.variance * (1 + _SKEW / math.sqrt(jackknife.n_groups)))
