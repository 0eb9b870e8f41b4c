"""Each metric of ratings as arithmetic on validated columns, written once. Undefined values are NaN."""

import math

import numpy as np

from voxeval.metrics.inputs import Array, Floats


def as_floats(ratings: Array) -> Floats:
    return ratings.astype(np.float64)


def as_whole_numbers(ratings: Array) -> Floats:
    return np.rint(as_floats(ratings))


def as_levels(ratings: Array) -> Array:
    """Number the distinct ratings in order, so that any of the rows can be ranked without another sort."""
    return np.unique(ratings, return_inverse=True)[1]


def concordance(true: Floats, predicted: Floats) -> float:
    x, y = _centred(true), _centred(predicted)
    spread = np.mean(x * x) + np.mean(y * y) + np.mean(true - predicted) ** 2
    return _correlation(2 * np.mean(x * y), spread)


def pearson(true: Floats, predicted: Floats) -> float:
    x, y = _centred(true), _centred(predicted)
    return _correlation(np.sum(x * y), math.sqrt(np.sum(x * x) * np.sum(y * y)))


def spearman(true_levels: Array, predicted_levels: Array) -> float:
    return pearson(_ranks(true_levels), _ranks(predicted_levels))


def mean_absolute_error(true: Floats, predicted: Floats) -> float:
    return float(np.abs(true - predicted).mean())


def root_mean_squared_error(true: Floats, predicted: Floats) -> float:
    return math.sqrt(np.square(true - predicted).mean())


def _centred(values: Floats) -> Floats:
    shifted: Floats = values - values[0]  # a constant column becomes exactly 0, which its mean may miss
    return shifted - float(shifted.mean())


def _correlation(shared: float | np.floating, spread: float | np.floating) -> float:
    return float(np.clip(shared / spread, -1, 1)) if spread else math.nan


def _ranks(levels: Array) -> Floats:
    ties = np.bincount(levels)
    ranks: Floats = (ties.cumsum() - ties / 2)[levels]
    return ranks
