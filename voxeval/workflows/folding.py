"""The folds that ``evaluate`` and ``stress`` train in, and what is wrong with them."""

from typing import NamedTuple

import numpy as np

from voxeval.data.table import Table
from voxeval.findings import Finding
from voxeval.leakage.gaps import ungrouped_findings
from voxeval.leakage.sides import shared_speakers
from voxeval.metrics.inputs import Array
from voxeval.splits.folds import Plan, plan_folds
from voxeval.splits.grouping import stable_groups
from voxeval.workflows.preparation import Prepared


class Folding(NamedTuple):
    """``groups`` number the sets of linked rows, which ``plan`` keeps whole."""

    table: Table
    groups: Array
    plan: Plan

    @classmethod
    def of(cls, prepared: Prepared, n_folds: int | None, seed: int) -> "Folding":
        table, order = prepared.table, prepared.table.canonical_order()
        groups = stable_groups(prepared.links, order)
        return cls(table, groups, plan_folds(table, prepared.links, groups, order, n_folds, seed))

    @property
    def held_out(self) -> Array:
        """The positions of the rows that any fold scores."""
        return np.sort(np.concatenate([fold.test for fold in self.plan.folds]))

    def unlearnable(self) -> list[Finding]:
        """Find what a fold's training rows lack. If nothing can be learnt from them, that is an ``InputError``."""
        table, sides = self.table, [(fold.train, fold.test) for fold in self.plan.folds]
        return list(
            table.task.required_models().unlearnable(
                table.task.required_models().targets(table.rows), sides, table.place()
            )
        )

    def ungrouped(self) -> list[Finding]:
        """Find sources that the folds do not keep apart."""
        sides = self.plan.sides(len(self.table))
        return [*ungrouped_findings(self.table, "error"), *shared_speakers(self.table, sides)]
