"""Jackknives of count-based metrics. After one pass over the rows, only per-group counts are used."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from voxeval.metrics import formulas
from voxeval.metrics.counts import Counts, from_sides, tally
from voxeval.metrics.inputs import Array, Column
from voxeval.metrics.kinds import CountFormula
from voxeval.metrics.labels import Label, encode, one_hot_error, read_pair
from voxeval.stats.average_allowances import allowance_of_average
from voxeval.stats.jackknife import Jackknife, in_blocks, read_groups

_MAX_CELLS = 1 << 22  # of the units-by-classes tables
_MOST_UNITS, _FEWEST_UNITS = 4096, 128


class GroupedCounts(NamedTuple):
    """One model's counts: of all rows, of each unit, and of all rows but each unit."""

    whole: Counts
    each: Counts
    without: Counts
    repeats: Array
    n_groups: int

    @classmethod
    def of(
        cls, names: Sequence[Label], sides: Sequence[Array], repeats: Array, n_groups: int
    ) -> "GroupedCounts":
        """Start from each unit's hits, true rows and predicted rows by class."""
        sides = [side.reshape(len(repeats), -1) for side in sides]
        present = np.flatnonzero(sides[1].any(axis=0) | sides[2].any(axis=0))
        labels = [names[code] for code in present.tolist()]
        each = [side[:, present] for side in sides]
        whole = [repeats @ side for side in each]
        without = [total - side for total, side in zip(whole, each, strict=True)]
        return cls(
            from_sides(labels, *whole),
            from_sides(labels, *each),
            from_sides(labels, *without),
            repeats,
            n_groups,
        )

    def named(self, labels: Sequence[Label]) -> "GroupedCounts":
        whole, each, without = (
            counts._replace(labels=labels) for counts in (self.whole, self.each, self.without)
        )
        return self._replace(whole=whole, each=each, without=without)

    def jackknife(self, formula: CountFormula) -> Jackknife:
        """Jackknife a formula of all classes."""
        left_out = formula.of_counts(self.without, None, 0.0).astype(np.float64)
        seen = self.without.true + self.without.predicted > 0
        for unit in np.flatnonzero(seen.any(axis=1) & ~seen.all(axis=1)):  # a class left with its only unit
            labels = [label for label, kept in zip(self.whole.labels, seen[unit], strict=True) if kept]
            rest = from_sides(labels, *(side[unit, seen[unit]] for side in self.without[1:4]))
            left_out[unit] = formula.of_counts(rest, None, 0.0)
        value = float(formula.of_counts(self.whole, None, 0.0))
        allowance = allowance_of_average(formula, value, self.whole, self.each, self.repeats)
        return Jackknife(value, left_out, self.each.total, self.repeats, self.n_groups, allowance)

    def of_class(self, ratio: formulas.Ratio, label: Label) -> Jackknife:
        """Jackknife one class against the rest. Its 0/0 is NaN."""
        index = np.array([self.whole.labels.index(label) if label in self.whole.labels else -1])
        whole, each, without = (counts.at(index, [label]) for counts in (self.whole, self.each, self.without))
        value, left_out = (formulas.divide(*ratio(counts), np.nan)[..., 0] for counts in (whole, without))
        sizes = ratio(each)[1][:, 0]
        return Jackknife(float(value), left_out, sizes, self.repeats, self.n_groups)


def count_by_group(
    y_true: Column, predictions: Sequence[Column], groups: Column | None
) -> list[GroupedCounts]:
    """Count each model's predictions over the same units, so that the results pair up."""
    pairs = [read_pair(y_true, y_pred) for y_pred in predictions]
    if pairs[0][0].values.ndim != 1:
        raise one_hot_error("y_true")
    encoded = encode(pairs[0][0], *(pred for _, pred in pairs))
    columns = [np.subtract(codes, encoded.offset, dtype=np.intp) for codes in encoded.codes]
    size = len(encoded.names)
    if groups is None and size ** (len(columns) + 1) <= 8 * _MAX_CELLS:
        shape = (size,) * len(columns)
        frequency = np.bincount(np.ravel_multi_index(columns, shape))
        patterns = frequency.nonzero()[0]
        units, repeats, n_groups = np.arange(len(patterns)), frequency[patterns], len(columns[0])
        columns = list(np.unravel_index(patterns, shape))
    else:
        codes = read_groups(groups, y_true)
        units = in_blocks(codes, _MOST_UNITS if size * _MOST_UNITS <= _MAX_CELLS else _FEWEST_UNITS)
        repeats, n_groups = np.ones(units.max() + 1, np.intp), int(codes.max()) + 1
    start = units * size
    true = start + columns[0]
    return [
        GroupedCounts.of(
            encoded.names, tally(true, start + pred, None, len(repeats) * size), repeats, n_groups
        )
        for pred in columns[1:]
    ]
