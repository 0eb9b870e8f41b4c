"""A team's own pandera schema, which a table must meet as well as ours."""

import io
import os
from copy import deepcopy
from pathlib import Path
from typing import Any

import pandas as pd
import pandera.pandas as pa
from pandera.dtypes import Category, is_bool
from pandera.errors import SchemaError

from voxeval.data.options import names_a_schema_file
from voxeval.data.table import Table
from voxeval.data.validation import failing_rows, schema_errors
from voxeval.errors import InputError, shortened, unknown
from voxeval.findings import Finding
from voxeval.importing import failing_as, find, own_modules

_REMEDY = "Correct the table, or the schema."


def read_schema(given: Any, folder: Path = Path()) -> pa.DataFrameSchema:
    """Take a schema or a model, its ``module:name``, or a YAML file. A module is looked for in ``folder``."""
    name, schema = str(given), given
    if names_a_schema_file(given):
        if not os.path.isfile(given):
            raise InputError(
                f"The schema {given} does not exist. Give a YAML file of pandera, or module:name."
            )
        with failing_as(name, "schema"):
            schema = pa.DataFrameSchema.from_yaml(Path(given))
    elif isinstance(given, str):
        with own_modules(folder), failing_as(name, "schema"):
            schema = find(given)
    if isinstance(schema, type) and issubclass(schema, pa.DataFrameModel):
        with failing_as(name, "schema"):
            schema = schema.to_schema()
    if not isinstance(schema, pa.DataFrameSchema):
        raise InputError(
            f"The schema {shortened(name)} is a {type(schema).__name__}. Give a DataFrameSchema or a DataFrameModel "
            "of pandera.pandas."
        )
    if not (schema.columns or schema.checks or schema.index or schema.unique or schema.dtype):
        raise InputError(
            f"The schema {shortened(name)} has no columns and no checks, so it would check nothing."
        )
    return schema


def own_schema_failures(
    schema: pa.DataFrameSchema, written: Table, table: Table, *, has_types: bool
) -> list[Finding]:
    """Check the rows of ``table`` as they were ``written``, with any column that the schema names and voxeval added.

    Unless the source ``has_types``, as a data frame has, its cells are given those that the schema expects.
    """
    schema = deepcopy(schema)
    for part in (schema, *schema.columns.values()):
        part.drop_invalid_rows = False  # no clip is dropped silently
    added = [name for name in schema.columns if name in table and name not in written]
    rows = pd.concat([written.rows.loc[table.rows.index], table.rows[added]], axis=1)
    if not has_types:
        rows = _with_types(rows, schema)
    with failing_as(schema.name or "that was given", "schema"):
        errors = schema_errors(
            schema, rows.reset_index(drop=True)
        )  # as pandas numbers them, should it say so
    # A cell that is not of its column's type fails every other check of that column too.
    untyped = {error.schema.name: error for error in errors if str(error.check).startswith("coerce_dtype")}
    causes = [error for error in errors if untyped.get(error.schema.name, error) is error]
    return [_finding(error, table, rows, rows.index[failing_rows(error)].tolist()) for error in causes]


def _with_types(rows: pd.DataFrame, schema: pa.DataFrameSchema) -> pd.DataFrame:
    """pandera gives a column its declared type, and so names any cell that cannot have it. pandas infers the rest."""
    text = [name for name in rows.columns if rows[name].dtype.kind == "O"]
    if not text or not len(rows):
        return rows
    declared = [name for name in text if name in schema.columns and _is_read_from_text(schema.columns[name])]
    for name in declared:
        schema.columns[name].coerce = True
    declared = [name for name in declared if not _has_other_categories(schema.columns[name])]
    stream = io.StringIO(rows[text].to_csv(index=False))
    read = pd.read_csv(stream, dtype=dict.fromkeys(declared, str), skip_blank_lines=False, low_memory=False)
    read = read.set_axis(text, axis=1).set_axis(rows.index)
    return pd.concat([read, rows.drop(columns=text)], axis=1)[rows.columns]


def _is_read_from_text(column: pa.Column) -> bool:
    """Any text at all would be coerced to True."""
    return column.dtype is not None and not is_bool(column.dtype)


def _has_other_categories(column: pa.Column) -> bool:
    """Categories may be numbers, which text would never equal."""
    if not isinstance(column.dtype, Category):
        return False
    return not any(isinstance(each, str) for each in column.dtype.categories or ())


def _finding(error: SchemaError, table: Table, cells: pd.DataFrame, rows: list[int]) -> Finding:
    column = error.schema.name if isinstance(error.schema, pa.Column) else None
    check = getattr(error.check, "error", None) or getattr(error.check, "name", error.check)
    if error.check == "column_in_dataframe":
        message = f"Your schema needs a column that the table lacks. {unknown('column', error.failure_cases, cells)}"
    elif rows:
        subject = "The row"
        if column is not None and column in cells:
            value = cells[column][rows[0]]
            subject = "The empty cell" if pd.isna(value) else repr(shortened(str(value)))
        message = f"{subject} fails your schema's check {check}."
        return table.finding_at("schema-failed", column, rows, message, _REMEDY)
    else:
        message = f"The table fails your schema: {shortened(str(error).splitlines()[0], 300).rstrip('.')}."
    return Finding("schema-failed", "error", message, _REMEDY, table.place(column=column))
