"""Parts of a predictions table by some column: sex, age band, device or speaker."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_text
from voxeval.data.columns import column_named, numbers_in
from voxeval.errors import InputError
from voxeval.leakage.links import codes_of
from voxeval.scoring.scored import ScoredTable
from voxeval.stats import Interval
from voxeval.tasks.scorer import Scorer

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
    asked : dict
        The same for each metric that was asked for.
    """

    n_clips: int
    metric: str
    score: Interval
    asked: Mapping[str, Interval] = {}

    @property
    def scores(self) -> dict[str, Interval]:
        return {self.metric: self.score, **self.asked}

    def to_dict(self) -> dict[str, Any]:
        scores = {name: score.to_dict() for name, score in self.scores.items()}
        return {"n_clips": self.n_clips, "n_groups": self.score.n_groups, **scores}


class Gap(NamedTuple):
    """How far the best slice is from the worst."""

    best: str
    worst: str
    size: Interval

    def to_dict(self) -> dict[str, Any]:
        return {"best": self.best, "worst": self.worst, **self.size.to_dict()}


def gap_between(scores: Mapping[str, Interval], higher_is_better: bool) -> Gap | None:
    """The interval joins those of the two slices by Newcombe's method, which takes them to be independent."""
    ranked = sorted(
        (name for name in scores if not math.isnan(scores[name].value)), key=lambda name: scores[name].value
    )
    if len(ranked) < 2:
        return None
    low, high = scores[ranked[0]], scores[ranked[-1]]
    size = high.value - low.value
    below, above = (
        math.hypot(high.value - high.low, low.high - low.value),
        math.hypot(high.high - high.value, low.value - low.low),
    )
    best, worst = (ranked[-1], ranked[0]) if higher_is_better else (ranked[0], ranked[-1])
    return Gap(best, worst, Interval(size, size - below, size + above, min(low.n_groups, high.n_groups)))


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
    return {names[code] if code >= 0 else _MISSING: scorer.sliced(rows) for code, rows in members.items()}
