"""Match the rows of two predictions tables, and say how they differ if they are not of the same clips."""

import os
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from voxeval.columns.cells import are_distinct, as_numbers, as_text
from voxeval.columns.usual_names import usual_columns
from voxeval.data.keys import describing_columns, key_of, refuse_disagreement, shared_columns, shared_key
from voxeval.data.table import Table
from voxeval.errors import InputError, counted, listing, option
from voxeval.metrics.inputs import Array


class Pairing(NamedTuple):
    """``rows`` gives, for each row of the first table, its row in the second. ``differences`` are in words."""

    rows: Array
    differences: list[str]
    is_by_order: bool


def row_keys(table: Table, *, resolved: bool = False) -> "pd.Index[str]":
    """Name each row by its key, such as its path and segment, or, if it has none, by its position."""
    if not table.key:
        return pd.Index([f"row {number:07}" for number in range(1, len(table) + 1)], dtype="string[pyarrow]")
    first, *others = (name for name in table.key if name not in ("start", "end"))
    is_resolved = resolved and first == "path"
    paths = pd.Series([os.path.abspath(file) for file in table.files]) if is_resolved else table.rows[first]
    keys = pd.Index(paths.str.removeprefix("./"), dtype="string[pyarrow]")
    for name in others:
        keys += " + " + pd.Index(as_text(table.rows[name]))
    if "start" in table or "end" in table:
        keys += [
            "" if (start, end) == (0, np.inf) else f" ({start!r} s to {end!r} s)"
            for start, end in table.segments.tolist()
        ]
    if are_distinct(keys):
        return keys
    if table.groups and are_distinct(in_groups := keys + " + " + key_of(table, table.groups)):
        return in_groups  # as in a list of trials, which tries one clip against several speakers
    row = int(keys.duplicated().argmax())
    raise InputError(
        f"{table.place(int(table.rows.index[row]))}: {keys[row]!r} has more than one row, so the rows cannot be "
        f"paired. Keep one row a clip, or name all the columns of its id, as in {option('path', 'video+utterance')}."
    )


def with_own_key(table: Table) -> Table:
    """Give a table without paths any columns of names or ids that together tell its rows apart."""
    if table.key:
        return table
    ids = {*table.groups, *usual_columns(table.rows.columns, "id")}
    names = (
        name for name in describing_columns(table) if name in ids or as_numbers(table.rows[name]).isna().any()
    )
    key = shared_key(table, table, {name: name for name in names})
    return _keyed_by(table, list(key)) if key else table


def _keyed_by(table: Table, columns: list[str]) -> Table:
    rows = table.rows.drop(columns=["start", "end"], errors="ignore").assign(
        path=key_of(table, columns).array
    )
    return replace(table, rows=rows)


def _with_like_keys(first: Table, second: Table) -> tuple[Table, Table]:
    """Unless both have paths, they are keyed by the columns that they share, or else by their order."""
    if first.key and second.key:
        return first, second
    shared = shared_columns(first, second)
    if key := shared_key(first, second, shared):
        return _keyed_by(first, list(key)), _keyed_by(second, list(key.values()))
    if len(first) == len(second):
        refuse_disagreement(first, second, shared)
    first, second = (replace(each, rows=each.rows.drop(columns=each.key[:1])) for each in (first, second))
    return first, second


def _positions(keys: "pd.Index[str]", among: "pd.Index[str]") -> Array:
    found: Array = pc.index_in(pa.array(keys.array), pa.array(among.array)).fill_null(-1).to_numpy()
    return found


def _without_shared_folder(keys: "pd.Index[str]") -> "pd.Index[str]":
    shared = os.path.commonprefix([keys.min(), keys.max()])  # noqa: RUF071  # cut at a slash below
    return keys.str.slice(shared.rfind("/") + 1)


def refuse_other_task(first: Table, second: Table) -> None:
    if first.task.name != second.task.name:
        tasks = f"{first.name} was read as {first.task.name}, and {second.name} as {second.task.name}"
        raise InputError(f"{tasks}. Name one with {option('task')}.")


def matching_rows(first: Table, second: Table) -> Array:
    """Return, for each row of the first table, its row in the second, or -1. Both must have like keys."""
    keys, others = row_keys(first), row_keys(second)
    rows = _positions(keys, others)
    if rows.max() < 0 and first.root != second.root:  # the same files, written relative to two folders
        rows = _positions(row_keys(first, resolved=True), row_keys(second, resolved=True))
    if rows.min() < 0 and "path" in first and "path" in second:  # the data folder may have moved
        moved = _positions(_without_shared_folder(keys), _without_shared_folder(others))
        if (moved >= 0).sum() > (rows >= 0).sum():
            rows = moved
    return rows


def pair_rows(first: Table, second: Table, names: tuple[str, str]) -> Pairing:
    first, second = _with_like_keys(first, second)
    keys, others, rows = row_keys(first), row_keys(second), matching_rows(first, second)
    unpaired = np.ones(len(others), bool)
    unpaired[rows[rows >= 0]] = False
    relabelled = (rows >= 0) & (first.rows["label"].array != second.rows["label"].array.take(rows))
    kinds = {
        f"only in {names[0]}": keys[rows < 0],
        f"only in {names[1]}": others[unpaired],
        "labelled differently": keys[np.asarray(relabelled, bool)],
    }
    told = [
        f"{counted(len(clips), 'clip is', 'clips are')} {kind} ({listing(clips, 3)})"
        for kind, clips in kinds.items()
        if len(clips)
    ]
    return Pairing(rows, told, not first.key)
