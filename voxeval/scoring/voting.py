"""One prediction for each recording or speaker, by a vote of its clips."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from voxeval.columns.cells import as_text
from voxeval.data.columns import column_named
from voxeval.errors import InputError
from voxeval.leakage.links import Links, codes_of
from voxeval.scoring.scored import ScoredTable


def by_vote(clips: ScoredTable, column: str | None) -> ScoredTable:
    """Return a row for each value of the column, if one is named. Its ``path`` is that value."""
    if column is None:
        return clips
    table, column = clips.table.with_probabilities(), column_named(clips.table, column)
    names = as_text(table.rows[column])
    units = codes_of(names)
    if units.min() < 0:
        raise InputError(
            f"{table.place(int(names.index[units < 0][0]), column)}: the cell is empty. Fill it in."
        )
    first = np.unique(units, return_index=True)[1]
    labels, outputs = table.rows["label"].to_numpy(), table.task.outputs.vote(table.rows, units)
    if "label" not in outputs and (mixed := labels != labels[first][units]).any():
        raise InputError(
            f"{table.place(int(names.index[mixed][0]))}: {column} {names[mixed].iloc[0]!r} has clips of several "
            "labels, so a vote has no right answer. Vote by a column whose clips share one label."
        )
    rows = table.rows.iloc[first].drop(columns=["start", "end"], errors="ignore")
    varying = [
        name
        for name in rows.columns.difference(list(outputs))
        if table.rows[name].groupby(units).nunique(dropna=False).max() > 1
    ]
    rows = rows.assign(**dict.fromkeys(varying, "(mixed)")).assign(path=names.iloc[first], **outputs)
    if "fold" in varying:
        rows = rows.drop(columns="fold")
    groups = Links(len(table), {"group": clips.scorer.groups, "unit": units}, ()).groups()[first]
    return ScoredTable.of(
        replace(table, rows=rows, root=Path(), from_folder=False), groups, clips.scorer.positive
    )
