"""Read the predictions of one model, or of several training runs of one recipe."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias, TypeGuard, Unpack

import numpy as np

from voxeval.columns.cells import as_text, is_among
from voxeval.columns.usual_names import run_columns
from voxeval.data.loading import Source, load
from voxeval.data.options import TableOptions
from voxeval.data.several import are_sources, concatenated, sources_in
from voxeval.data.table import Table
from voxeval.errors import InputError, counted, listing, option
from voxeval.findings import Finding
from voxeval.leakage.sides import held_out_rows
from voxeval.scoring.pairing import pair_rows, refuse_other_task, row_keys

RunSource: TypeAlias = Source | Sequence[Source] | Mapping[str, Source]
"""A predictions table, which may have a ``run`` column; a glob of such files; a list of them; or them by name."""


class Predictions(NamedTuple):
    """``runs`` have the held-out rows of each run, in one order. ``wholes`` have any training rows too."""

    name: str
    runs: dict[str, Table]
    wholes: list[Table]

    @property
    def whole(self) -> Table:
        return self.wholes[0]

    @classmethod
    def of(cls, name: str, wholes: list[Table]) -> "Predictions":
        first, *others = (held_out_rows(table) for table in wholes)
        runs = [first, *(_paired(first, run) for run in others)]
        names = [run.name for run in runs]
        if len(set(names)) < len(names):
            names = [f"run {number + 1}" for number in range(len(runs))]
        return cls(name, dict(zip(names, runs, strict=True)), wholes)


def are_named_sources(source: RunSource) -> TypeGuard[Mapping[str, Source]]:
    return isinstance(source, Mapping) and bool(source) and are_sources(source.values())


def load_predictions(source: RunSource, **options: Unpack[TableOptions]) -> Predictions:
    if are_named_sources(source):
        tables = [
            replace(load(each, "predictions", **options), name=str(name)) for name, each in source.items()
        ]
        return Predictions.of(listing(source), [run for table in tables for run in _runs_in(table)])
    tables = [load(each, "predictions", **options) for each in sources_in(source)]
    wholes = [run for table in tables for run in _runs_in(table)]
    if len(wholes) > 1 and _are_of_other_clips(wholes):
        wholes = [_as_one(wholes)]
    return Predictions.of(str(source) if isinstance(source, str | os.PathLike) else tables[0].name, wholes)


def _paired(first: Table, run: Table) -> Table:
    refuse_other_task(first, run)
    rows, differences, _ = pair_rows(first, run, (first.name, run.name))
    if differences:
        raise InputError(
            f"The runs are not of the same clips: {'; '.join(differences)}. Give all runs one validation set."
        )
    return run.take(rows)


def _runs_in(table: Table) -> list[Table]:
    """A column named run or seed tells runs apart if its parts repeat the clips. Else it describes the clips."""
    column = next(iter(run_columns(table.rows.columns)), None)
    if column is None or column in table.groups:
        return [table]
    parts = table.rows.groupby(as_text(table.rows[column]).to_numpy()).indices
    runs = [
        replace(table.take(np.asarray(rows)), name=f"{table.name} ({column} {value})")
        for value, rows in parts.items()
    ]
    if table.key:
        repeats = bool(table.rows.duplicated(table.key).any())
    else:
        described = ["label", *table.groups]
        first, *others = (run.rows[described].sort_values(described) for run in runs)
        repeats = all(np.array_equal(rows, first) for rows in others)
    return runs if repeats and len(runs) > 1 else [table]


def _are_of_other_clips(tables: list[Table]) -> bool:
    """Tell the folds, or the shards, of one run."""
    if not all(table.key for table in tables):
        return False
    keys = [row_keys(table) for table in tables]
    return not any(is_among(keys[0], other).any() for other in keys[1:])


def _as_one(tables: list[Table]) -> Table:
    if all("fold" in table.name.lower() for table in tables):
        tables = [table.with_columns({"fold": str(number)}) for number, table in enumerate(tables, 1)]
    return concatenated(tables)


def output_findings(held_out: Table) -> Iterator[Finding]:
    """Report predictions that were made elsewhere, and look as if they were written wrongly."""
    yield from _repeats(held_out)
    yield from held_out.task.outputs.doubts(held_out)


def _repeats(table: Table) -> Iterator[Finding]:
    if table.may_repeat and (repeated := table.rows.duplicated([*table.key, *table.groups])).any():
        row = int(table.rows.index[repeated][0])
        subject = counted(int(repeated.sum()), "row repeats", "rows repeat")
        named = " and ".join(
            repr(table.rows.loc[row, name]) for name in table.key if name not in ("start", "end")
        )
        message = f"{subject} a {table.task.rows.noun}, such as {named}."
        remedy = f"Keep one row for each {table.task.rows.noun}."
        if table.task.reviewer and table.task.guesser:  # only such a task can join raters' labels
            remedy += f" If each row is one rater's label, name the column of raters with {option('rater')}."
        remedy += f" If the rows are segments, name their times with {option('start')} and {option('end')}."
        yield Finding("repeated-rows", "error", message, remedy, table.place(row))
