"""Leave one group out at a time: the spread of the results is the score's uncertainty."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from voxeval.errors import InputError
from voxeval.metrics.inputs import Array, Column, Floats, check_rows, len_of
from voxeval.metrics.labels import compact, read_flat_labels
from voxeval.stats.allowances import Allowance

MAX_RECOMPUTED = 64  # blocks, for metrics that have no shortcut and are computed anew without each


class Jackknife(NamedTuple):
    """A score, and what it becomes without each unit: a group, or a block of many small groups.

    ``sizes`` are the rows of each unit that bear on the score. ``repeats`` says how many equal
    units an entry stands for, so that a million independent rows need only a few entries.
    ``allowance`` and ``least_variance`` widen the score's own interval, and have no part in comparisons.
    The second is for scores without an upper bound, whose intervals take no allowance. Such a score may still have a
    ``ceiling`` on the scale of its data.
    """

    value: float
    left_out: Floats
    sizes: Array
    repeats: Array
    n_groups: int
    allowance: Allowance = Allowance()
    least_variance: float = 0.0
    ceiling: float = np.inf

    @property
    def n_rows(self) -> float:
        return float(self.sizes @ self.repeats)

    @property
    def n_units(self) -> int:
        return int(self.repeats[self.sizes > 0].sum())

    @property
    def effective_units(self) -> float:
        """Kish's count: the number of equal units that would be as informative as these."""
        return self.n_rows**2 / float(self.sizes.astype(np.float64) ** 2 @ self.repeats)

    @property
    def variance(self) -> float:
        """NaN if the score rests on one unit."""
        if self.n_units < 2:
            return np.nan
        units = self.repeats.sum()
        centre = self.left_out @ self.repeats / units
        spread = float((self.left_out - centre) ** 2 @ self.repeats * (units - 1) / units)
        return max(spread, self.least_variance)  # in this order, NaN stays NaN

    def constant(self, value: float) -> "Jackknife":
        """Return a score that is the same without any unit, to compare this one with."""
        return self._replace(value=value, left_out=np.full(len(self.left_out), value), least_variance=0.0)

    def minus(self, other: "Jackknife") -> "Jackknife":
        if len(self.sizes) != len(other.sizes):
            raise InputError(
                "The two models predict too different a number of classes to be paired. Check the labels."
            )
        sizes = np.maximum(self.sizes, other.sizes)
        return self._replace(
            value=self.value - other.value,
            left_out=self.left_out - other.left_out,
            sizes=sizes,
            least_variance=0.0,
        )


def whole_then_without(by_unit: Array) -> Array:
    """Return the sum over all units, and then the sum without each."""
    whole = by_unit.sum(axis=0, keepdims=True)
    return np.concatenate([whole, whole - by_unit])


def recomputed(score: Callable[[Array], float], groups: Array) -> Jackknife:
    """Jackknife any function of some rows' positions, by calling it anew without each block of groups."""
    units = in_blocks(groups, MAX_RECOMPUTED)
    sizes = np.bincount(units)
    rests = (np.flatnonzero(units != unit) for unit in range(len(sizes)))
    left_out = np.array([score(rest) if len(rest) else np.nan for rest in rests])
    return Jackknife(
        score(np.arange(len(units))), left_out, sizes, np.ones_like(sizes), int(groups.max()) + 1
    )


def read_groups(groups: Column | None, y_true: Column, name: str = "groups") -> Array:
    """Number the groups from 0 by their names, so that the rows' order decides nothing, and 9 comes before 10.

    Without groups, each row is its own.
    """
    if groups is None:
        return np.arange(len_of(y_true))
    if len(getattr(groups, "shape", ())) == 2 and groups.shape[1] > 1:
        raise InputError(f"{name} has several columns. Pass one: the coarsest, such as the speaker.")
    codes, names = compact(read_flat_labels(groups, name))
    check_rows(y_true, groups, name)
    if not isinstance(names[0], str):
        return codes
    ranks: Array = np.fromiter(map(len, names), np.intp).argsort(kind="stable").argsort()
    return ranks.take(codes)


def in_blocks(codes: Array, most: int) -> Array:
    """Deal the groups into at most so many blocks. Blocks of independent groups are independent."""
    n_groups = int(codes.max()) + 1
    if n_groups <= most:
        return codes
    blocks: Array = (np.random.default_rng(0).permutation(n_groups) % most)[codes]
    return blocks


def check_confidence(confidence: float) -> None:
    if not 0 < confidence < 1:
        raise InputError(f"confidence is {confidence}. Use a share between 0 and 1, such as 0.95.")
