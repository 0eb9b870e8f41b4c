"""Leave blocks of groups out of a ranking by their counts, so that the rows are sorted only once."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from voxeval.metrics.inputs import Array, Floats
from voxeval.metrics.scores import Scored
from voxeval.metrics.tradeoffs import Curve, OfCurve, curve_of_sorted


class Ranking:
    """A binary problem's curve, and the rows of each side from the highest score down."""

    def __init__(self, binary: Scored) -> None:
        self._truth, self._scores = binary.truth.copy(), binary.scores.copy()
        positives, negatives = (self._ascending(side.nonzero()[0]) for side in (binary.truth, ~binary.truth))
        self.curve = curve_of_sorted(self._scores[positives], self._scores[negatives])
        self.positives, self.negatives = positives[::-1], negatives[::-1]

    def _ascending(self, rows: Array) -> Array:
        return rows.take(self._scores[rows].argsort())

    def is_of(self, binary: Scored) -> bool:
        return (
            binary.scores.dtype == self._scores.dtype
            and np.array_equal(binary.scores, self._scores)
            and np.array_equal(binary.truth, self._truth)
        )

    @cached_property
    def corners(self) -> Curve:
        tp, fp = self.curve
        moves = np.append(True, (tp[1:] != tp[:-1]) | (fp[1:] != fp[:-1]))
        return Curve(tp.compress(moves), fp.compress(moves)).corners()


_latest: list[Ranking] = []


def ranking_of(binary: Scored) -> Ranking:
    """Metrics are asked for one by one, so keep the latest ranking. Checking it is far quicker than sorting."""
    for ranking in _latest[:]:
        if ranking.is_of(binary):
            return ranking
    ranking = Ranking(binary)
    _latest[:] = [ranking]
    return ranking


def of_curves(area: OfCurve, binary: Scored, units: Array, n_units: int) -> Floats:
    """Return the metric of all rows, and then without each unit."""
    ranking = ranking_of(binary)
    return _each(area.of, ranking.corners, ranking, units, n_units)


def average_precisions(binary: Scored, units: Array, n_units: int) -> Floats:
    """Precision matters at each positive score, and nowhere else."""
    ranking = ranking_of(binary)
    rises = np.append(True, np.diff(ranking.curve.tp) > 0)
    steps = Curve(*(counts.compress(rises) for counts in ranking.curve))
    return _each(_average_precision, steps, ranking, units, n_units)


def _average_precision(steps: Curve) -> float:
    tp, fp = steps
    if not tp[-1]:
        return np.nan
    first = tp.searchsorted(0, "right")
    gains, precisions = np.diff(tp[first - 1 :]), tp[first:] / (tp[first:] + fp[first:])
    return float((gains * precisions).sum() / tp[-1])


def _each(
    formula: Callable[[Curve], float], curve: Curve, ranking: Ranking, units: Array, n_units: int
) -> Floats:
    small = units.astype(np.min_scalar_type(n_units))  # numpy sorts small integers by counting
    tps = _without_each(curve.tp, small[ranking.positives], n_units)
    fps = _without_each(curve.fp, small[ranking.negatives], n_units)
    return np.array([formula(curve), *map(formula, map(Curve, tps, fps))])


def _without_each(counts: Floats, ranked_units: Array, n_units: int) -> Iterator[Floats]:
    """Yield one side's counts along the curve, less those of each unit in turn."""
    gains = np.diff(counts, prepend=0, append=len(ranked_units)).astype(np.intp)
    entry = np.arange(len(gains)).repeat(gains)  # the point at which each ranked row is first counted
    ends = np.bincount(ranked_units, minlength=n_units).cumsum()
    for own in np.split(entry[ranked_units.argsort(kind="stable")], ends[:-1]):
        stretches = np.diff(np.concatenate(([0], own, [len(counts)])))
        yield counts - np.arange(len(own) + 1.0).repeat(stretches)
