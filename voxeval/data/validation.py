"""Check a table against its contract, and report every failure at once by row and column."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from voxeval.data.cells import as_numbers
from voxeval.data.options import OPTIONS
from voxeval.data.schemas import CONTRACTS, Rule
from voxeval.data.table import Table
from voxeval.errors import counted, listing, option, shortened, unknown
from voxeval.findings import Finding, FindingsError

_LISTED_ROWS = 1000


def checked(table: Table, *, optional: Sequence[str] = (), cells: pd.DataFrame | None = None) -> Table:
    """Return the table if it meets its contract. ``cells`` are its values as they stood in the file."""
    if failures := list(_failures(table, optional, table.rows if cells is None else cells)):
        raise FindingsError(failures)
    return table


def _failures(table: Table, optional: Sequence[str], cells: pd.DataFrame) -> Iterator[Finding]:
    if not len(table):
        remedy = "Add a row for each clip."
        yield Finding("empty-table", "error", "The table has no rows.", remedy, table.place())
        return
    yield from _schema_failures(table, optional, cells)
    for column in ("start", "end"):
        if column in table and column in cells:
            is_filled = cells[column].notna() & (cells[column].astype(str).str.strip() != "")
            unread = table.rows.index[table.rows[column].isna() & is_filled]
            yield from _at_rows(table, column, unread, cells, "is not a number", "Give seconds.")
    if "start" in table and "end" in table:
        backwards = table.rows.index[np.diff(table.segments)[:, 0] <= 0]
        remedy = "Give seconds into the file."
        yield from _at_rows(table, "end", backwards, cells, "is not after the start", remedy)
    yield from table.task.failures(table.rows, table.place, predicted=table.kind == "predictions")


def _schema_failures(table: Table, optional: Sequence[str], cells: pd.DataFrame) -> Iterator[Finding]:
    columns = CONTRACTS[table.kind].columns
    of_task = CONTRACTS.get(table.task.name, CONTRACTS["predictions"]).columns
    named = {
        name: of_task.get(name, rule) if name != "path" else rule
        for name, rule in columns.items()
        if not rule.is_pattern
    }
    if table.kind == "predictions" and "prediction" not in table:  # none followed from the scores either
        named["prediction"] = columns["prediction"]
    rules = {name: rule for name, rule in named.items() if name in table or name not in optional}
    if "label" in optional:
        rules.pop("label", None)  # the task at hand does not read it
    rules |= dict.fromkeys(table.groups, Rule("filled", required=True))
    # One pass over the block finds the few numeric columns that pandera needs to look into.
    numeric = [*table.features, *table.score_columns]
    if absent := [name for name in numeric if name not in table]:
        remedy = (
            f"Restore them or, if that is on purpose, name the features with {option('feature_columns')}."
        )
        message = f"The numbered feature columns lack {listing(map(repr, absent))}."
        yield Finding("missing-column", "error", message, remedy, table.place(column=absent[0]))
        numeric = [name for name in numeric if name in table]
    with np.errstate(all="ignore"):  # a sum is finite only if all its terms are, and is the quickest pass
        ones = np.ones(len(table), np.float32)
        finite = np.isfinite(ones @ table.rows[numeric].to_numpy()) if numeric else []
    for name in (name for name, is_finite in zip(numeric, finite, strict=True) if not is_finite):
        rules[name] = Rule("number", required=True)
    doubtful = _worth_a_look(table, rules)
    if doubtful.empty and all(name in table for name, rule in rules.items() if rule.required):
        return
    from voxeval.data.pandera_schemas import failure_cases

    if (cases := failure_cases(doubtful, rules)) is None:
        return
    is_absent = cases["check"] == "column_in_dataframe"
    for name in cases.loc[is_absent, "failure_case"]:
        remedy = f"Name the column that holds it with {option(name if name in OPTIONS else 'group')}."
        remedy += f" If it is in another table, use {option('clips')}." if name == "label" else ""
        yield Finding("missing-column", "error", unknown("column", name, cells), remedy, table.place())
    for column, failed in cases[~is_absent].groupby("column", sort=False):
        name = str(column)
        rows = sorted(set(failed["index"].dropna()))
        if rules[name].kind == "number":
            fault, remedy = "is not a finite number", "Correct it, or drop the row."
        elif name in ("start", "end"):
            fault, remedy = "is not a time in the file", "Give seconds from 0."
        elif table.from_folder:
            fault, remedy = "is empty", "Move it into its class's folder."
        else:
            fault, remedy = "is empty", "Fill it in, or drop the row."
        yield from _at_rows(table, name, rows, cells, fault, remedy)


def _worth_a_look(table: Table, rules: dict[str, Rule]) -> pd.DataFrame:
    """Return the rows that may break a rule, as pandera is slow over many."""
    rows = table.rows.filter(list(rules))
    numbers = {name: as_numbers(rows[name]) for name in rows.columns if rules[name].is_numeric}
    is_doubtful = np.zeros(len(rows), bool)
    for name in rows.columns:
        if (kind := rules[name].kind) == "filled":
            is_doubtful |= (rows[name].isna() | (rows[name] == "")).to_numpy(bool)
        elif kind != "text":
            values = numbers[name].to_numpy(np.float64)
            is_doubtful |= {"number": np.isnan(values), "start": values < 0, "end": values <= 0}[
                kind
            ] | np.isinf(values)
    doubtful: pd.DataFrame = rows.assign(**numbers).iloc[np.flatnonzero(is_doubtful)].copy()
    return doubtful


def _at_rows(
    table: Table, column: str, rows: Any, cells: pd.DataFrame, fault: str, remedy: str
) -> Iterator[Finding]:
    rows = [int(row) for row in rows]
    if not rows:
        return
    value = str((cells if column in cells else table.rows).loc[rows[0], column])
    message = (
        "The cell is empty." if fault == "is empty" or not value.strip() else f"{shortened(value)!r} {fault}."
    )
    if len(rows) > 1:
        others = table.rows.loc[rows[1:], "path"] if table.from_folder else rows[1:]
        message += f" The same holds for {counted(len(rows) - 1, 'more row')}: {listing(others, 10)}."
    if column in table.played_by and column not in ("start", "end"):
        remedy += f" If {table.played_by[column]!r} is not the {column}, name that with {option(column)}."
    evidence = {"rows": rows[:_LISTED_ROWS], "n_rows": len(rows)}
    yield Finding("invalid-value", "error", message, remedy, table.place(rows[0], column), evidence)
