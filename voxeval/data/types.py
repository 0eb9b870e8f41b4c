"""Give each column the type of its role."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers, as_text
from voxeval.columns.standard import (
    AUDIO_GROUP_COLUMN,
    AUDIO_ID_COLUMN,
    OPTIMISTIC_COLUMN,
    SETTINGS_COLUMN,
    SOURCE_TIMES,
    TEXT_COLUMNS,
)
from voxeval.data.table import Table

_MANY_COLUMNS = 20


def typed(table: Table) -> Table:
    """A cell that is not the number it should be becomes one that the schema refuses."""
    rows = table.rows
    text = [
        *(name for name in TEXT_COLUMNS if name != "path"),
        AUDIO_ID_COLUMN,
        AUDIO_GROUP_COLUMN,
        *table.groups,
    ]
    columns: dict[str, Any] = {name: as_text(rows[name]) for name in text if name in table}
    columns |= {name: as_times(rows[name]) for name in ("start", "end", *SOURCE_TIMES) if name in table}
    # Our own features are float32, so that their digits in a CSV read back exactly.
    narrow = set(table.features if SETTINGS_COLUMN in table else ())
    dtypes = dict(zip(rows.columns, rows.dtypes, strict=True))
    for name in (*table.features, *table.score_columns, OPTIMISTIC_COLUMN):
        wanted = np.float32 if name in narrow else np.float64
        if name in dtypes and dtypes[name] not in (np.float32, wanted):
            columns[name] = as_numbers(rows[name]).astype(wanted)
    if len(columns) < _MANY_COLUMNS:
        rows = rows.assign(**columns)
    else:  # assigning many columns one by one is slower than building the frame anew
        rows = pd.DataFrame({name: columns.get(name, rows[name]) for name in rows.columns})
    return replace(table, rows=table.task.target.typed(rows, table.target_columns))


def as_times(cells: "pd.Series[Any]") -> "pd.Series[float]":
    """An empty cell stands for the start or the end of the file, so other text must not become NaN too."""
    times = as_numbers(cells)
    return times if cells.dtype.kind in "biuf" else times.mask(times.isna() & (as_text(cells) != ""), np.inf)
