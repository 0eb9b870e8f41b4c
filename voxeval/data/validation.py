"""Pass a table through its pandera schema, and report every failure at once by row and column."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import pandas as pd

from voxeval.columns.sheet import Kind
from voxeval.data.options import OPTIONS
from voxeval.data.table import Table
from voxeval.errors import option, shortened, unknown
from voxeval.findings import Finding, FindingsError
from voxeval.tasks.task import Task

if TYPE_CHECKING:
    from pandera.errors import SchemaError
    from pandera.pandas import DataFrameSchema


def validated(
    table: Table, *, labelled: bool = True, cells: pd.DataFrame | None = None, others: Sequence[Finding] = ()
) -> Table:
    """Return the table if it meets its schema. ``cells`` are its values as they stood in the file.

    ``others`` are failures that were found elsewhere, and are reported with these.
    """
    schema = _schema(table.kind, table.task, table.groups, table.features, labelled)
    return meeting(schema, table, table.rows if cells is None else cells, others)


def meeting(
    schema: "DataFrameSchema", table: Table, cells: pd.DataFrame, others: Sequence[Finding] = ()
) -> Table:
    """The same for any schema."""
    found = list(_findings(schema_errors(schema, table.rows), table, cells))
    if failures := [each for each in found if each.code == "empty-table"] or [*found, *others]:
        raise FindingsError(failures)
    return table


@lru_cache(32)
def _schema(
    kind: Kind, task: Task, groups: tuple[str, ...], features: tuple[str, ...], labelled: bool
) -> "DataFrameSchema":
    from voxeval.schemas import schema_for  # not before it is needed, as pandera is slow to load

    return schema_for(kind, task.name, groups=groups, features=features, labelled=labelled)


def schema_errors(schema: "DataFrameSchema", rows: pd.DataFrame) -> list["SchemaError"]:
    from pandera.config import ValidationDepth, config_context
    from pandera.errors import SchemaErrors

    try:
        # An environment variable can switch pandera off; a gate must not depend on it.
        with config_context(validation_enabled=True, validation_depth=ValidationDepth.SCHEMA_AND_DATA):
            schema.validate(rows.copy(deep=False), lazy=True, inplace=True)
    except SchemaErrors as errors:
        return list(errors.schema_errors)
    return []


def _findings(errors: list["SchemaError"], table: Table, cells: pd.DataFrame) -> Iterator[Finding]:
    """Put pandera's verdicts in words. A failure that has none of ours is still a failure."""
    from voxeval.tasks.checks import RULES, BadCells

    bad_cells: dict[tuple[str, str, str], set[int]] = defaultdict(set)
    for error in errors:
        rule = RULES.get(getattr(error.check, "name", ""))
        if error.check == "column_in_dataframe":
            yield _of_absent_column(table, cells, str(error.failure_cases))
        elif error.schema.metadata and (rows := failing_rows(error)):
            column = error.schema
            check = (
                column.checks[0] if isinstance(error.check, str) else error.check
            )  # a missing value has no check
            bad_cells[column.name, check.error, column.metadata["remedy"]].update(rows)
        elif rule is None or not (faults := list(rule(table.rows, **error.check.statistics))):
            yield Finding("invalid-value", "error", str(error), "Correct the table.", table.place())
        else:
            for fault in faults:
                if isinstance(fault, BadCells):
                    bad_cells[fault.column, fault.problem, fault.remedy].update(
                        table.rows.index[fault.rows].tolist()
                    )
                else:
                    row = None if fault.row is None else int(table.rows.index[fault.row])
                    yield Finding(
                        fault.code, "error", fault.message, fault.remedy, table.place(row, fault.column)
                    )
    for (name, problem, remedy), failing in bad_cells.items():
        yield _of_cells(table, cells, name, sorted(failing), problem, remedy)


def failing_rows(error: "SchemaError") -> list[int]:
    cases = error.failure_cases
    has_rows = isinstance(cases, pd.DataFrame) and "index" in cases
    return sorted({int(row) for row in cases["index"].dropna()}) if has_rows else []


def _of_absent_column(table: Table, cells: pd.DataFrame, name: str) -> Finding:
    remedy = f"Name the column that holds it with {option(name if name in OPTIONS else 'group')}."
    if name == "label":
        remedy += f" If it is in another table, use {option('clips')}."
    return Finding("missing-column", "error", unknown("column", name, cells), remedy, table.place())


def _of_cells(
    table: Table, cells: pd.DataFrame, column: str, rows: list[int], problem: str, remedy: str
) -> Finding:
    value = (cells if column in cells else table.rows).loc[rows[0], column]
    is_empty = value is pd.NA or not str(value).strip() or problem == "is empty"
    if is_empty and table.from_folder:
        remedy = "Move it into its class's folder."
    elif is_empty and column in table.target_columns:
        remedy = f"{remedy} {table.task.target.advice_if_empty()}".strip()
    if column in table.reading.roles and column not in ("start", "end"):
        remedy += f" If {table.reading.roles[column]!r} is not the {column}, name that with {option(column)}."
    message = "The cell is empty." if is_empty else f"{shortened(str(value))!r} {problem}."
    return table.finding_at("invalid-value", column, rows, message, remedy)
