"""Parts of a predictions table by some column: sex, age band, device or speaker."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise, product
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy.special import ndtri

from voxeval.columns.cells import as_text
from voxeval.data.columns import column_named, numbers_in
from voxeval.data.options import Names, is_number, listed
from voxeval.data.table import Table
from voxeval.errors import InputError, option
from voxeval.leakage.links import codes_of
from voxeval.metrics.inputs import Array
from voxeval.scoring.scored import ScoredTable
from voxeval.stats import Interval
from voxeval.tasks.scorer import Scorer

Bands: TypeAlias = Mapping[str, Sequence[float]]
"""For some columns of numbers, the edges at which they are cut."""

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
    only_class : str or None
        The one class of a detector's slice, which is then scored against all rows of the other class.
    is_reference : bool
        Whether it is the whole of that class. Its score is then the overall one, and it is not ranked.
    """

    n_clips: int
    metric: str
    score: Interval
    asked: Mapping[str, Interval] = {}
    only_class: str | None = None
    is_reference: bool = False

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
    """The interval joins those of the two slices by Newcombe's method, which takes them to be independent.

    The two were picked from many, so it is widened to hold for all pairs at once.
    """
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
    n_pairs = math.comb(len(ranked), 2)
    below, above = (float(ndtri(0.025 / n_pairs) / ndtri(0.025)) * margin for margin in (below, above))
    best, worst = (ranked[-1], ranked[0]) if higher_is_better else (ranked[0], ranked[-1])
    return Gap(best, worst, Interval(size, size - below, size + above, min(low.n_groups, high.n_groups)))


def bands_in(given: Bands | Names | None) -> dict[str, list[float]]:
    """Read the edges at which columns are cut.

    >>> bands_in("age=55,35")
    {'age': [35.0, 55.0]}
    """
    edges: dict[str, Any] = dict(given) if isinstance(given, Mapping) else {}
    for each in [] if isinstance(given, Mapping) else listed(given):
        column, _, numbers = each.partition("=")
        edges.setdefault(column, []).extend(numbers.split(","))
    if not all(np.ndim(each) == 1 and len(each) and all(map(is_number, each)) for each in edges.values()):
        raise InputError(f"Give the numbers at which a column is cut, as in {option('bands', 'age=35,55')}.")
    return {column: sorted(set(map(float, each))) for column, each in edges.items()}


def crossed_columns(table: Table, name: str) -> list[str]:
    """``sex+age`` names two columns, unless one is called so."""
    return [column_named(table, part.strip()) for part in ([name] if name in table else name.split("+"))]


def slice_names(table: Table, slices: Sequence[str], bands: Bands) -> list[str]:
    """A column that is cut into bands is a slice, unless it is part of one already."""
    used = {column for name in slices for column in crossed_columns(table, name)}
    return [*slices, *(name for name in bands if column_named(table, name) not in used)]


def slices_of(scored: ScoredTable, name: str, bands: Bands, *, empty: bool = False) -> dict[str, Scorer]:
    """``empty`` keeps the bands and combinations without rows. Rows without a value form a slice too."""
    table, scorer = scored
    edges = {column_named(table, column): each for column, each in bands.items()}
    coded = [_coded(table, column, edges.get(column, ())) for column in crossed_columns(table, name)]
    codes = np.column_stack([each for each, _ in coded])
    found = pd.DataFrame(codes).groupby(list(range(len(coded)))).indices
    members = {tuple(np.atleast_1d(np.array(key)).tolist()): np.asarray(rows) for key, rows in found.items()}
    if empty:
        members = dict.fromkeys(product(*(range(len(names)) for _, names in coded)), np.arange(0)) | members
    return {
        ", ".join(
            names[code] if code >= 0 else _MISSING for code, (_, names) in zip(key, coded, strict=True)
        ): _sliced(scorer, codes, rows)
        for key, rows in members.items()
    }


def _sliced(scorer: Scorer, codes: Array, rows: Array) -> Scorer:
    """A slice that must borrow rows of another class takes them from the narrowest slice around it that has some."""
    part = scorer.sliced(rows)
    for depth in range(codes.shape[1] - 1, 0, -1) if part.n_borrowed_rows and len(rows) else ():
        around = np.flatnonzero((codes[:, :depth] == codes[rows[0], :depth]).all(axis=1))
        if (narrower := scorer.take(around).sliced(np.searchsorted(around, rows))).n_borrowed_rows:
            return narrower
    return part


def _coded(table: Table, column: str, edges: Sequence[float]) -> tuple[Array, list[str]]:
    """Number each row's value or band, and name those. An empty cell is -1."""
    cells = as_text(table.rows[column])
    if edges:
        numbers = numbers_in(table, column, cells, "Correct it, or remove the bands.")
        names = [
            f"under {edges[0]:g}",
            *(f"{a:g} to under {b:g}" for a, b in pairwise(edges)),
            f"{edges[-1]:g} and over",
        ]
        codes = np.where(np.isnan(numbers), -1, np.searchsorted(edges, numbers, "right"))
    else:
        codes = codes_of(cells)
        names = cells[codes >= 0].groupby(codes[codes >= 0]).first().tolist()
    if codes.max() < 0:
        raise InputError(
            f"{table.place(column=column)}: every cell is empty, so there are no slices. Fill it in."
        )
    return codes, names
