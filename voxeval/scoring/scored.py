"""A predictions table, whoever made it, with the scorer of its task."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from voxeval.data.table import Table
from voxeval.leakage.links import recorded_links
from voxeval.metrics.inputs import Array
from voxeval.splits.grouping import require_groups
from voxeval.tasks.scorer import Scorer


class ScoredTable(NamedTuple):
    table: Table
    scorer: Scorer

    @classmethod
    def of(cls, table: Table, groups: Array | None = None, positive: str | None = None) -> "ScoredTable":
        """Without ``groups``, they are those that the table's own columns state."""
        if groups is None:
            require_groups(table)
            links = recorded_links(table)
            if "path" in table and not table.groups:  # rows of one file are never independent
                links = replace(links, ids={"path": pd.factorize(table.rows["path"])[0]})
            groups = links.groups()
        scorer = table.task.scoring.scorer(table.rows, groups, positive or table.positive, table.name)
        return cls(table, scorer.decided_at(table.threshold))


def mean_losses(runs: Sequence[Scorer]) -> Array:
    losses: Array = np.mean([run.losses() for run in runs], axis=0)
    return losses
