"""Parts of a predictions table by some column: sex, age band, device or speaker."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from voxeval.data.cells import as_text
from voxeval.data.columns import column_named, numbers_in
from voxeval.errors import InputError
from voxeval.leakage.links import codes_of
from voxeval.scoring.scored import ScoredTable
from voxeval.stats import Interval
from voxeval.tasks.base import Scorer

_MISSING = "(missing)"


class Slice(NamedTuple):
    """The clips that have one value in a column.

    Attributes
    ----------
    n_clips : int
    metric : str
        The name of the headline metric.
    score : Interval
        Its value on these clips.
    """

    n_clips: int
    metric: str
    score: Interval

    def to_dict(self) -> dict[str, Any]:
        return {"n_clips": self.n_clips, "n_groups": self.score.n_groups, self.metric: self.score.to_dict()}


def slices_of(
    scored: ScoredTable, column: str, bands: Sequence[float] = (), *, empty: bool = False
) -> dict[str, Scorer]:
    """``bands`` are the edges that cut a numeric column; ``empty`` keeps those without rows.

    Rows without a value form a slice too.
    """
    table, scorer = scored
    cells = as_text(table.rows[column_named(table, column)])
    if bands:
        numbers = numbers_in(table, column, cells, "Correct it, or remove the bands.")
        names = [
            f"under {bands[0]:g}",
            *(f"{a:g} to under {b:g}" for a, b in pairwise(bands)),
            f"{bands[-1]:g} and over",
        ]
        codes = np.where(np.isnan(numbers), -1, np.searchsorted(bands, numbers, "right"))
    else:
        codes = codes_of(cells)
        names = cells[codes >= 0].groupby(codes[codes >= 0]).first().tolist()
    if codes.max() < 0:
        raise InputError(
            f"{table.place(column=column)}: every cell is empty, so there are no slices. Fill it in."
        )
    members = {
        int(codes[rows[0]]): np.asarray(rows) for rows in pd.Series(codes).groupby(codes).indices.values()
    }
    members = (dict.fromkeys(range(len(names)), np.arange(0)) if empty else {}) | members
    return {names[code] if code >= 0 else _MISSING: scorer.take(rows) for code, rows in members.items()}
