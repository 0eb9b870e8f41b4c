"""Each metric of ratings as arithmetic on validated columns, written once. Undefined values are NaN.

The rows come in blocks. A formula returns its value for all of them and then, if there are several, without each.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from voxeval.metrics.formulas import divide
from voxeval.metrics.inputs import Array, Floats

Blocks: TypeAlias = Sequence[Array | slice]
"""The positions of each block's rows."""


def concordance(true: Floats, predicted: Floats, blocks: Blocks) -> Floats:
    each = _pooled(true, predicted, blocks)
    spread = each.xx + each.yy + each.size * (each.mean_x - each.mean_y) ** 2
    return _correlation(2 * each.xy, spread)


def quadratic_kappa(true: Floats, predicted: Floats, blocks: Blocks) -> Floats:
    """Kappa with squared distances for weights is the concordance of the same whole numbers."""
    return concordance(np.rint(true), np.rint(predicted), blocks)


def pearson(true: Floats, predicted: Floats, blocks: Blocks) -> Floats:
    each = _pooled(true, predicted, blocks)
    return _correlation(each.xy, np.sqrt(each.xx * each.yy))


def mean_absolute_error(true: Floats, predicted: Floats, blocks: Blocks) -> Floats:
    return _means(np.abs(true - predicted), blocks)


def bias(true: Floats, predicted: Floats, blocks: Blocks) -> Floats:
    return _means(predicted - true, blocks)


def mean_squared_error(true: Floats, predicted: Floats, blocks: Blocks) -> Floats:
    return _means(np.square(true - predicted), blocks)


def root_mean_squared_error(true: Floats, predicted: Floats, blocks: Blocks) -> Floats:
    return np.sqrt(mean_squared_error(true, predicted, blocks))


def spearman(true: Floats, predicted: Floats, blocks: Blocks) -> Floats:
    """The rows are ranked once. Leaving some out then only lowers the ranks of those above them."""
    order = predicted.argsort()
    positions = np.empty_like(order)
    positions[order] = np.arange(len(order))
    sides, values = (_Ranks(true[order]), _Ranks(predicted[order])), []
    for rows in [order[:0], *(positions[block] for block in blocks if len(blocks) > 1)]:
        (x, x_spread), (y, y_spread) = (side.without(rows) for side in sides)
        values.append((np.einsum("i,i", x, y) - x[rows] @ y[rows], math.sqrt(x_spread * y_spread)))
    return _correlation(*np.transpose(values))


class _Moments(NamedTuple):
    """The means of some rows, and the sums of the products of their deviations from those."""

    size: Floats
    mean_x: Floats
    mean_y: Floats
    xx: Floats
    yy: Floats
    xy: Floats


def _pooled(true: Floats, predicted: Floats, blocks: Blocks) -> _Moments:
    """Join the blocks' own moments, which loses no precision however far from 0 the ratings lie."""
    own = []
    for rows in blocks:
        (mean_x, x), (mean_y, y) = _centred(true[rows]), _centred(predicted[rows])
        own.append((len(x), mean_x, mean_y, np.sum(x * x), np.sum(y * y), np.sum(x * y)))
    each, joined = _Moments(*np.transpose(own)), []
    for is_kept in _kept(blocks):
        size, xx, yy, xy = (values[is_kept] for values in (each.size, each.xx, each.yy, each.xy))
        (mean_x, x), (mean_y, y) = _centred(each.mean_x[is_kept], size), _centred(each.mean_y[is_kept], size)
        within_and_between = xx + size * x * x, yy + size * y * y, xy + size * x * y
        joined.append((size.sum(), mean_x, mean_y, *(values.sum() for values in within_and_between)))
    return _Moments(*np.transpose(joined))


def _centred(values: Floats, weights: Floats | None = None) -> tuple[float, Floats]:
    """Return the mean, and the deviations from it."""
    shifted = values - values[0]  # a constant column becomes exactly 0, which its mean may miss
    mean = float(shifted.mean() if weights is None else shifted @ weights / weights.sum())
    return values[0] + mean, shifted - mean


def _means(values: Floats, blocks: Blocks) -> Floats:
    sums, sizes = np.transpose([(part.sum(), len(part)) for part in (values[rows] for rows in blocks)])
    kept = _kept(blocks)
    return np.asarray((kept * sums).sum(axis=1) / (kept @ sizes))


def _kept(blocks: Blocks) -> Array:
    """Mark the blocks that each value is of."""
    whole = np.ones((1, len(blocks)), bool)
    return whole if len(blocks) == 1 else np.vstack([whole, ~np.eye(len(blocks), dtype=bool)])


def _correlation(shared: Floats, spread: Floats) -> Floats:
    return np.clip(divide(shared, spread, math.nan), -1, 1)


class _Ranks:
    """A column's ranks, in which tied ratings share their mean."""

    def __init__(self, ratings: Floats) -> None:
        _, self._levels, ties = np.unique(ratings, return_inverse=True, return_counts=True)
        self._ties = ties.astype(np.float64)
        self._ranks, self._cubes = self._ties.cumsum() - self._ties / 2, np.sum(self._ties**3)
        self._is_sorted = np.array_equal(self._levels, np.arange(len(ratings)))

    def without(self, rows: Array) -> tuple[Floats, float]:
        """Return each row's rank among the other rows, less their mean rank; and the sum of the squares of those."""
        levels, lost = np.unique(self._levels[rows], return_counts=True)
        size, ties = float(len(self._levels) - len(rows)), self._ties[levels]
        # A level loses half of its own lost rows, and all of those beneath it.
        losses = np.append(0, (lost / 2).repeat(2).cumsum()) + size / 2
        edges = np.column_stack([levels, levels + 1]).ravel()
        ranks = losses.repeat(np.diff(edges, prepend=0, append=len(self._ranks)))
        np.subtract(self._ranks, ranks, out=ranks)
        untied = size**3 - self._cubes + np.sum(ties**3 - (ties - lost) ** 3)
        spread = untied / 12 if untied > size * (size - 1) else 0.0  # any less is the rounding of a constant
        return ranks if self._is_sorted else ranks.take(self._levels), spread
