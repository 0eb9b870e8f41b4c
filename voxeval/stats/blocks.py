"""Leave blocks of groups out of a ranking by their counts, so that the rows are sorted only once."""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache

import numpy as np

from voxeval.metrics import formulas
from voxeval.metrics.inputs import Array, Floats
from voxeval.metrics.scores import Scored
from voxeval.metrics.tradeoffs import OfCurve, RocCounts, curve_of_sorted
from voxeval.stats.jackknife import MAX_RECOMPUTED, in_blocks


class Ranking:
    """A binary problem's curve, and the rows of each side from the highest score down."""

    def __init__(self, binary: Scored) -> None:
        self._truth, self._scores = binary.truth.copy(), binary.scores.copy()
        positives, negatives = (self._ascending(side.nonzero()[0]) for side in (binary.truth, ~binary.truth))
        self.curve = curve_of_sorted(self._scores[positives], self._scores[negatives])
        self.positives, self.negatives = positives[::-1], negatives[::-1]
        self._dealt: tuple[Array, list[Array], list[Array]] | None = None

    def _ascending(self, rows: Array) -> Array:
        return rows.take(self._scores[rows].argsort())

    def is_of(self, binary: Scored) -> bool:
        return (
            binary.scores.dtype == self._scores.dtype
            and np.array_equal(binary.scores, self._scores)
            and np.array_equal(binary.truth, self._truth)
        )

    def ranks_by_unit(self, units: Array, n_units: int) -> tuple[list[Array], list[Array]]:
        """Return the ranks that each unit holds among the positives, and among the negatives."""
        small = units.astype(np.min_scalar_type(n_units))  # numpy sorts small integers by counting
        dealt = self._dealt
        if dealt is None or len(dealt[1]) != n_units or not np.array_equal(dealt[0], small):
            sides = (_ranks_by_unit(small[rows], n_units) for rows in (self.positives, self.negatives))
            self._dealt = dealt = (small, next(sides), next(sides))
        return dealt[1:]

    @cached_property
    def centred_ranks(self) -> Floats:
        """Each row's rank within its side, from -0.5 to 0.5."""
        ranks = np.empty(len(self._scores))
        for side in (self.positives[::-1], self.negatives[::-1]):
            _, ties = np.unique(self._scores[side], return_counts=True)
            ranks[side] = ((ties.cumsum() - ties / 2) / max(len(side), 1) - 0.5).repeat(ties)
        return ranks

    @cached_property
    def corners(self) -> RocCounts:
        tp, fp = self.curve
        moves = np.append(True, (tp[1:] != tp[:-1]) | (fp[1:] != fp[:-1]))
        return RocCounts(tp.compress(moves), fp.compress(moves)).corners()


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
    steps = RocCounts(*(counts.compress(rises) for counts in ranking.curve))
    return _each(_average_precision, steps, ranking, units, n_units)


def _average_precision(steps: RocCounts) -> float:
    tp, fp = steps
    if not tp[-1]:
        return np.nan
    first = tp.searchsorted(0, "right")
    hits = tp[first:]
    return float(np.einsum("i,i", hits - tp[first - 1 : -1], hits / (hits + fp[first:])) / tp[-1])


def roc_aucs(binary: Scored, units: Array, n_units: int) -> Array:
    """Take out the pairs that a unit's rows are part of."""
    ranking = ranking_of(binary)
    tp, fp = ranking.corners
    rises, runs = np.diff(tp).astype(np.intp), np.diff(fp).astype(np.intp)
    of_positives, of_negatives = units[ranking.positives], units[ranking.negatives]
    as_positive = np.bincount(of_positives, (fp[-1] - fp[1:] + runs / 2).repeat(rises), n_units)
    as_negative = np.bincount(of_negatives, (tp[1:] - rises / 2).repeat(runs), n_units)
    n_positive, n_negative = (np.bincount(side, minlength=n_units) for side in (of_positives, of_negatives))
    involved = as_positive + as_negative
    if (n_positive * n_negative).any():  # pairs within a unit were counted from both ends
        edges = np.arange(len(rises))
        own = np.sort(of_positives * len(edges) + edges.repeat(rises))
        others = np.sort(of_negatives * len(edges) + edges.repeat(runs))
        above = (others.searchsorted(own) + others.searchsorted(own, "right")) / 2
        involved = involved - (
            n_positive * n_negative.cumsum() - np.bincount(own // len(edges), above, n_units)
        )
    pairs = (tp[-1] - np.append(0, n_positive)) * (fp[-1] - np.append(0, n_negative))
    return formulas.divide(as_positive.sum() - np.append(0, involved), pairs, np.nan)


def _each(
    formula: Callable[[RocCounts], float], curve: RocCounts, ranking: Ranking, units: Array, n_units: int
) -> Floats:
    positives, negatives = ranking.ranks_by_unit(units, n_units)
    rests = map(RocCounts, _without_each(curve.tp, positives), _without_each(curve.fp, negatives))
    return np.array([formula(curve), *map(formula, rests)])


def _without_each(counts: Floats, ranks_by_unit: list[Array]) -> Iterator[Floats]:
    """Yield one side's counts along the curve, less those of each unit in turn."""
    gains = np.diff(counts, prepend=0, append=sum(map(len, ranks_by_unit))).astype(np.intp)
    entry = np.arange(len(gains)).repeat(gains)  # the point at which each rank is first counted
    for ranks in ranks_by_unit:
        bounds = np.concatenate(([0], entry.take(ranks), [len(counts)]))
        taken = np.arange(len(ranks) + 1.0).repeat(bounds[1:] - bounds[:-1])
        yield np.subtract(counts, taken, out=taken)


def _ranks_by_unit(ranked_units: Array, n_units: int) -> list[Array]:
    ends = np.bincount(ranked_units, minlength=n_units).cumsum()
    return np.split(ranked_units.argsort(kind="stable"), ends[:-1])


@lru_cache(maxsize=1)
def block_of_each(n_groups: int) -> Array:
    """Dealing a million groups takes as long as ranking them, so that is shared too."""
    return in_blocks(np.arange(n_groups), MAX_RECOMPUTED)
