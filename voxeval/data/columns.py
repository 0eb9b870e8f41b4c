"""Find the column that a user means, and read its numbers."""

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers
from voxeval.columns.usual_names import usual_column
from voxeval.data.folders import layout_hint
from voxeval.data.table import Table
from voxeval.errors import InputError, unknown
from voxeval.findings import Finding, FindingsError
from voxeval.metrics.inputs import Array


def column_named(table: Table, name: str) -> str:
    """Find a column, whatever its case. The name of a role, such as "speaker", finds its usual names too."""
    for candidate in (
        name,
        *(each for each in table.rows.columns if each.casefold() == name.strip().casefold()),
    ):
        if candidate in table:
            return candidate
    if name in ("speaker", "recording", "corpus") and (usual := usual_column(table.rows.columns, name)):
        return usual
    message = unknown("column", name, table.rows.columns)
    hint = layout_hint(table.rows["path"].tolist()) if table.from_folder and table.rows.shape[1] < 3 else ""
    raise FindingsError([Finding("missing-column", "error", message, hint, table.place(), {"column": name})])


def numbers_in(table: Table, column: str, cells: "pd.Series[str]", remedy: str) -> Array:
    """Read a column's cells as numbers. An empty cell becomes NaN, and any other text is refused."""
    numbers: Array = as_numbers(cells).to_numpy()
    if (unread := np.isnan(numbers) & (cells != "").to_numpy(bool)).any():
        place = table.place(int(cells.index[unread][0]), column)
        raise InputError(f"{place}: {cells[unread].iloc[0]!r} is not a number. {remedy}")
    return numbers
