"""Find the binary confusion matrices that fit some claims.

With TP fixed, every count-based metric moves one way as FP grows. So the FP that fit form a run, whose
ends are found by bisection, for all TP at once.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from voxeval.audit.scores.claims import Claim
from voxeval.metrics.count_formulas import count_formula
from voxeval.metrics.counts import from_sides
from voxeval.metrics.inputs import Array
from voxeval.metrics.registry import lookup


class Runs(NamedTuple):
    """For each ``tp``, the FP from ``first`` up to but without ``stop``."""

    tp: Array
    first: Array
    stop: Array

    @property
    def size(self) -> int:
        return int((self.stop - self.first).sum())

    def cells(self) -> Iterator[tuple[int, int]]:
        for tp, first, stop in zip(*self, strict=True):
            yield from ((int(tp), fp) for fp in range(first, stop))


class Binary(NamedTuple):
    positives: int
    negatives: int

    def values(self, metric: str, tp: Array, fp: Array) -> Array:
        tn, fn = self.negatives - fp, self.positives - tp
        sides = (np.stack(pair, axis=-1) for pair in ((tn, tp), (tn + fp, tp + fn), (tn + fn, tp + fp)))
        return count_formula(metric).of_counts(from_sides((0, 1), *sides), 1, 0.0)

    def fitting(self, claims: Sequence[Claim], *, cut: bool) -> Runs:
        tp = np.arange(self.positives + 1)
        runs = Runs(tp, np.zeros_like(tp), np.full_like(tp, self.negatives + 1))
        # Recall goes first, since it leaves the fewest TP.
        for claim in sorted(claims, key=lambda claim: claim.metric != "recall"):
            runs = self._narrowed(runs, claim, cut)
        return runs

    def _narrowed(self, runs: Runs, claim: Claim, cut: bool) -> Runs:
        sign = 1 if lookup(claim.metric).higher_is_better else -1
        worst, best = sorted(sign * end for end in claim.window(cut=cut))
        first = _first_where(lambda fp: sign * self.values(claim.metric, runs.tp, fp) <= best, runs)
        stop = _first_where(lambda fp: sign * self.values(claim.metric, runs.tp, fp) < worst, runs)
        return Runs(*(column[first < stop] for column in (runs.tp, first, stop)))


def _first_where(holds: Callable[[Array], Array], runs: Runs) -> Array:
    low, high = runs.first, runs.stop
    while (open_ := low < high).any():
        middle = np.minimum((low + high) // 2, runs.stop - 1)
        reached = holds(middle)
        low, high = np.where(open_ & ~reached, middle + 1, low), np.where(open_ & reached, middle, high)
    return low
