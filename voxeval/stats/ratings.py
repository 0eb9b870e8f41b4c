"""Jackknives of the metrics of ratings."""

import math

import numpy as np

from voxeval.metrics.inputs import Array
from voxeval.metrics.kinds import RatingFormula
from voxeval.stats.jackknife import MAX_RECOMPUTED, Jackknife, in_blocks

_SKEW = 2.0  # found by simulation: 26% more width with 12 groups, and 3% with a thousand


def jackknife_ratings(formula: RatingFormula, true: Array, predicted: Array, groups: Array) -> Jackknife:
    """``groups`` are numbered from 0. The units depend on them alone, so any two results can be paired."""
    units = in_blocks(groups, MAX_RECOMPUTED)
    sizes = np.bincount(units)
    blocks = np.split(
        units.astype(np.uint8).argsort(kind="stable"), sizes.cumsum()[:-1]
    )  # bytes sort by counting
    value, *left_out = formula.of_blocks(
        np.asarray(true, float), np.asarray(predicted, float), blocks
    ).tolist()
    jackknife = Jackknife(
        value, np.array(left_out or [math.nan]), sizes, np.ones_like(sizes), int(groups.max()) + 1
    )
    if not formula.is_error:
        return jackknife
    # Errors are skewed: a sample without the worst speakers has a low error and a narrow spread at once.
    least_variance = jackknife.variance * (1 + _SKEW / math.sqrt(jackknife.n_groups))
    return jackknife._replace(least_variance=least_variance, ceiling=largest_error(formula, true, predicted))


def largest_error(formula: RatingFormula, true: Array, predicted: Array) -> float:
    """That of always answering one end of the scale where the other is true."""
    ends = np.array([min(true.min(), predicted.min()), max(true.max(), predicted.max())], float)
    return formula.of_rows(ends[:1], ends[1:])
