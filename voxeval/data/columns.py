"""Find the column that a user means."""

from voxeval.data.folders import layout_hint
from voxeval.data.table import Table
from voxeval.errors import unknown
from voxeval.findings import Finding, FindingsError


def column_named(table: Table, name: str) -> str:
    """Find a column, whatever its case."""
    for candidate in (
        name,
        *(each for each in table.rows.columns if each.casefold() == name.strip().casefold()),
    ):
        if candidate in table:
            return candidate
    message = unknown("column", name, table.rows.columns)
    hint = layout_hint(table.rows["path"].tolist()) if table.from_folder and table.rows.shape[1] < 3 else ""
    raise FindingsError([Finding("missing-column", "error", message, hint, table.place(), {"column": name})])
