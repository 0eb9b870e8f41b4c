"""A predictions table, whoever made it, with the scorer of its task."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from voxeval.columns.group_names import GroupWords, group_words
from voxeval.data.table import Table
from voxeval.metrics.inputs import Array
from voxeval.metrics.registry import lookup
from voxeval.splits.grouping import groups_by_name, stated_links
from voxeval.tasks.scorer import Scorer


class ScoredTable(NamedTuple):
    table: Table
    scorer: Scorer

    @classmethod
    def of(cls, table: Table, groups: Array | None = None, positive: str | None = None) -> "ScoredTable":
        """Without ``groups``, they are those that the table's own columns state."""
        groups = groups_by_name(table, stated_links(table)) if groups is None else groups
        return cls(table, table.scorer(groups, positive))

    @property
    def group_words(self) -> GroupWords:
        return group_words(self.table, int(self.scorer.groups.max()) + 1)


def best_of(models: Mapping[str, ScoredTable]) -> ScoredTable:
    """Of equally good ones, it is the first."""
    metric = next(iter(models.values())).table.task.headline
    choose = max if lookup(metric).higher_is_better else min
    return choose(models.values(), key=lambda each: each.scorer.jackknife(metric).value)


def mean_losses(runs: Sequence[Scorer]) -> Array:
    losses: Array = np.mean([run.losses() for run in runs], axis=0)
    return losses
