"""A predictions table, whoever made it, with the scorer of its task."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from voxeval.data.table import Table
from voxeval.errors import counted
from voxeval.findings import Finding
from voxeval.leakage.links import recorded_links
from voxeval.metrics.inputs import Array
from voxeval.splits.grouping import require_groups
from voxeval.tasks.base import Scorer


class ScoredTable(NamedTuple):
    table: Table
    scorer: Scorer

    @classmethod
    def of(cls, table: Table, groups: Array | None = None, positive: str | None = None) -> "ScoredTable":
        """Without ``groups``, they are those that the table's own columns state."""
        if groups is None:
            require_groups(table)
            links = recorded_links(table)
            if (
                "path" in table and not table.groups
            ):  # rows of one file are not independent, whatever was declared
                links = replace(links, ids={"path": pd.factorize(table.rows["path"])[0]})
            groups = links.groups()
        return cls(table, table.task.scorer(table.rows, groups, positive, table.name))


def repeat_findings(table: Table) -> Iterator[Finding]:
    keys = [name for name in ("path", "start", "end", *table.groups) if name in table]
    if (
        "path" in table
        and table.rows["path"].nunique() < len(table)
        and (repeated := table.rows.duplicated(keys)).any()
    ):
        row = int(table.rows.index[repeated][0])
        subject = counted(int(repeated.sum()), "row repeats", "rows repeat")
        message = f"{subject} a clip, such as {table.rows.loc[row, 'path']!r}."
        yield Finding(
            "repeated-rows",
            "error",
            message,
            "Keep one row a clip, or tell them apart with start and end.",
            table.place(row),
        )
