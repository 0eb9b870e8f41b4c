"""Any metric of trials. A speaker is one unit, on whichever side of a trial."""

from typing import Self

import pandas as pd

from voxeval.columns.cells import as_text
from voxeval.columns.standard import TEST_PREFIX
from voxeval.metrics.inputs import Array
from voxeval.stats.jackknife import read_groups
from voxeval.stats.pairs import renumbered_partners
from voxeval.tasks.detection.scorer import DetectionScorer

_SIDES = ("speaker", f"{TEST_PREFIX}speaker")


class VerificationScorer(DetectionScorer):
    def __init__(self, rows: pd.DataFrame, groups: Array, positive: str | None, source: str) -> None:
        super().__init__(rows, groups, positive, source)
        self._speakers: Array | None = None
        if all(name in rows for name in _SIDES):
            codes, names = pd.factorize(pd.concat([as_text(rows[name]) for name in _SIDES]))
            self._speakers = read_groups(names.tolist(), names)[codes].reshape(2, -1)

    @property
    def partners(self) -> Array | None:
        return (
            None
            if self._speakers is None
            else renumbered_partners(self.groups, *self._speakers[:, self.positions])
        )

    def regrouped(self, groups: Array) -> Self:
        rows = self.ungrouped()
        rows._all_groups[self.positions] = groups
        return rows

    def ungrouped(self) -> Self:
        rows = super().ungrouped()
        rows._speakers = None
        return rows
