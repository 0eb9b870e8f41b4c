"""The parts of a validation set in which a failure could hide from the overall score."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from voxeval.metrics.inputs import Array


class Parts(NamedTuple):
    """Parts of one kind: how well the model does on each, from 0 to 1, and on how many rows.

    ``measure`` says that in words, with ``{label}`` and ``{group}`` to be filled in. A part is of one of
    ``labels``, of one of ``groups``, or of both.
    """

    measure: str
    shares: Array
    sizes: Array
    labels: Array | None = None
    groups: Array | None = None


class LabelHits(NamedTuple):
    """An entry for each label that a row truly has: the row, the label's place among ``names``, and if it was found."""

    measure: str
    names: Sequence[str]
    rows: Array
    codes: Array
    is_found: Array

    def by_label(self) -> Parts:
        codes, shares, sizes = mean_by(self.codes, self.is_found)
        return Parts(self.measure, shares, sizes, np.array(self.names, object)[codes])

    def by_group_and_label(self, groups: Array) -> Parts:
        cells, shares, sizes = mean_by(groups[self.rows] * len(self.names) + self.codes, self.is_found)
        of_groups, codes = np.divmod(cells, len(self.names))
        labels = np.array(self.names, object)[codes]
        return Parts(self.measure + " for {group}", shares, sizes, labels, of_groups)


def mean_by(codes: Array, values: Array) -> tuple[Array, Array, Array]:
    """Return the codes that occur, and the mean and the number of each one's values."""
    present, places, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    return present, np.bincount(places, values) / sizes, sizes
