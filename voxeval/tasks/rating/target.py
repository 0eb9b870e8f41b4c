"""Labels that are numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers, distinct_text, number_text
from voxeval.columns.sheet import AnySheet, Sheet
from voxeval.columns.usual_names import usual_column
from voxeval.metrics.inputs import Array
from voxeval.tasks.task import Hints, Target

_MOST_FRACTIONS, _STRATA = 8, 5
_MOST_CELLS = 5000  # that are looked at to tell the task


class RatingTarget(Target):
    def fits(self, sheet: Sheet, hints: Hints) -> bool:
        """Many labels have fractions; or the labels are a scale, and the predictions lie between its steps."""
        if "label" not in sheet:
            return False
        rows = self.read(sheet).rows
        labels = distinct_text(rows["label"], _MOST_CELLS)
        true = as_numbers(labels[labels != ""]).to_numpy()
        if not len(true) or np.isnan(true).mean() > 0.1:
            return False
        guessed = (
            as_numbers(rows["prediction"].iloc[:_MOST_CELLS]).to_numpy() if "prediction" in rows else true
        )
        is_between = (
            len(true) > 2
            and _are_fractions(guessed[~np.isin(guessed, true)]).any()
            and np.nanmax(guessed) > 1
        )
        return bool(np.count_nonzero(_are_fractions(true)) > _MOST_FRACTIONS or is_between)

    def read(self, sheet: AnySheet) -> AnySheet:
        """A column of fractions was not taken for predicted classes, but it holds predicted ratings."""
        if "prediction" in sheet or "label" not in sheet:
            return sheet
        return sheet.with_role("prediction", usual_column(sheet.rows.columns, "prediction"))

    def typed(self, rows: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
        return rows.assign(**{name: _as_written(rows[name]) for name in columns})

    def strata(self, rows: pd.DataFrame) -> "pd.Series[str]":
        """Bands of the rating that hold about as many clips each."""
        true = rows["label"].to_numpy()
        edges = np.unique(np.nanquantile(true, np.arange(_STRATA) / _STRATA, method="lower"))
        names = pd.array([f"from {edge:.4g}" for edge in edges], "string[pyarrow]")
        return pd.Series(names[np.searchsorted(edges, true, "right") - 1], rows.index)

    def in_words(self, cell: str) -> str:
        return f"{float(cell):z.3f}"


def _as_written(column: "pd.Series[Any]") -> "pd.Series[float]":
    """Single precision is read by its digits, so that 0.1 is the same rating in a data frame and in its CSV."""
    return as_numbers(number_text(column) if column.dtype == np.float32 else column)


def _are_fractions(numbers: Array) -> Array:
    return np.asarray(np.isfinite(numbers) & (numbers != np.floor(numbers)))
