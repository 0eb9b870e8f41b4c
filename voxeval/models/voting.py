"""One prediction for each recording or speaker, by a vote of its clips."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from voxeval.data.cells import as_text
from voxeval.data.columns import column_named
from voxeval.data.schemas import SCORE_PREFIX
from voxeval.data.table import Table
from voxeval.errors import InputError
from voxeval.leakage.links import Links, codes_of
from voxeval.metrics.inputs import Array
from voxeval.models.scoring import Scorer


def by_vote(clips: Scorer, column: str | None) -> Scorer:
    return clips if column is None else Scorer(*_voted(clips.table, clips.groups, column), clips.positive)


def _voted(table: Table, groups: Array, column: str) -> tuple[Table, Array]:
    """Return a row for each value of the column, and its group. Its ``path`` is that value.

    The most votes win, and then the highest mean score. A tie that remains counts as a mistake.
    """
    column = column_named(table, column)
    names = as_text(table.rows[column])
    units = codes_of(names)
    if units.min() < 0:
        raise InputError(
            f"{table.place(int(names.index[units < 0][0]), column)}: the cell is empty. Fill it in."
        )
    first = np.unique(units, return_index=True)[1]
    labels = table.rows["label"].to_numpy()
    if (mixed := labels != labels[first][units]).any():
        raise InputError(
            f"{table.place(int(names.index[mixed][0]))}: {column} {names[mixed].iloc[0]!r} has clips of several "
            "labels, so a vote has no right answer. Vote by a column whose clips share one label."
        )
    scores = table.rows[[SCORE_PREFIX + label for label in table.scored_classes]].groupby(units).mean()
    ballots = (
        pd.DataFrame({"unit": units, "choice": table.rows["prediction"].to_numpy()})
        .value_counts()
        .reset_index()
    )
    unit, choice = ballots["unit"].to_numpy(), ballots["choice"].to_numpy()
    at = scores.columns.get_indexer(pd.Index(SCORE_PREFIX + choice))
    ballots["score"] = -scores.to_numpy()[unit, at] if at.min() >= 0 else 0
    ballots = ballots.assign(count=-ballots["count"], right=choice == labels[first][unit])
    winners = ballots.sort_values(["unit", "count", "score", "right", "choice"]).drop_duplicates("unit")[
        "choice"
    ]

    rows = table.rows.iloc[first].drop(columns=["start", "end"], errors="ignore")
    uniform = [
        name for name in rows.columns if table.rows[name].groupby(units).nunique(dropna=False).max() == 1
    ]
    mixed_columns = rows.columns.difference([*uniform, "fold", *scores.columns])
    rows = rows[uniform].assign(**dict.fromkeys(mixed_columns, "(mixed)"))
    rows = rows.assign(path=names.iloc[first], prediction=winners.to_numpy())
    rows = rows.assign(**{name: scores[name].to_numpy() for name in scores.columns})
    joined = Links(len(table), {"group": groups, "unit": units}, ()).groups()
    return replace(table, rows=rows, root=Path(), from_folder=False), joined[first]
