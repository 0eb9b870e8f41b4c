"""Labels that are numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers, as_text, may_be_thousands, number_text
from voxeval.columns.reading import are_few
from voxeval.columns.sheet import AnySheet, Sheet
from voxeval.columns.usual_names import usual_column
from voxeval.errors import InputError, option
from voxeval.metrics.inputs import Array
from voxeval.tasks.label_names import label_columns
from voxeval.tasks.task import Hints, Target

_MOST_FRACTIONS, _STRATA = 8, 5
_MOST_CELLS = 5000  # that are looked at to tell the task


class RatingTarget(Target):
    placeholders = frozenset({"", "?", "-100", "-999", "-9999"})
    markers = placeholders - {"", "?"}

    def fits(self, sheet: Sheet, hints: Hints) -> bool:
        """Predictions lie between the labels' values; or there are none, and many labels have fractions."""
        if "label" not in sheet:
            return False
        rows = _with_prediction(sheet).rows.iloc[:: 1 + len(sheet) // _MOST_CELLS]
        true = as_numbers(rows["label"][as_text(rows["label"]) != ""]).to_numpy()
        n_words = np.count_nonzero(np.isnan(true))
        if n_words == len(true) or (n_words > len(true) / 10 and not are_few(n_words, len(true))):
            return False
        values = np.unique(true[~np.isnan(true)])
        has_many_fractions = np.count_nonzero(_are_fractions(values)) > _MOST_FRACTIONS
        if "prediction" not in rows:
            return bool(has_many_fractions)
        guessed = as_numbers(rows["prediction"]).to_numpy()
        is_between = _are_fractions(guessed) & ~np.isin(guessed, values)
        if not _are_many(_are_fractions(true)):  # fractions up to 1 would be probabilities
            return bool(len(values) > 2 and _are_many(is_between) and _are_many(guessed > 1))
        if _are_many(is_between) or (has_many_fractions and len(values) > len(true) / 2):
            return True
        raise InputError(
            f"{sheet.name}: the labels are numbers such as {true[_are_fractions(true)][0]:g}, and the predictions keep "
            f"to the same {len(values):,} values. Say whether they are ratings or the codes of classes, with "
            f"{option('task', 'rating')} or {option('task', 'classification')}."
        )

    def read(self, sheet: AnySheet) -> AnySheet:
        sheet = _with_prediction(sheet)
        for column in label_columns(sheet):
            if (is_unclear := may_be_thousands(sheet.rows[column])).any():
                cell = as_text(sheet.rows[column][is_unclear]).iloc[0]
                whole, fraction = cell.replace(",", ""), cell.replace(",", ".")
                remedy = "Write the numbers without a separator of thousands, and with a decimal point."
                raise sheet.refusal(column, is_unclear, f"may mean {whole} or {fraction}", remedy)
        return sheet

    def typed(self, rows: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
        return rows.assign(**{name: _as_written(rows[name]) for name in columns})

    def strata(self, rows: pd.DataFrame) -> "pd.Series[str]":
        """RatingBands of the rating that hold about as many clips each."""
        true = rows["label"].to_numpy()
        edges = np.unique(np.nanquantile(true, np.arange(_STRATA) / _STRATA, method="lower"))
        names = pd.array([f"from {edge:.4g}" for edge in edges], "string[pyarrow]")
        return pd.Series(names[np.searchsorted(edges, true, "right") - 1], rows.index)

    def in_words(self, cell: str) -> str:
        return f"{float(cell):z.3f}"


def _with_prediction(sheet: AnySheet) -> AnySheet:
    """A column of fractions was not taken for predicted classes, but it holds predicted ratings."""
    if "prediction" in sheet or "label" not in sheet:
        return sheet
    return sheet.with_role("prediction", usual_column(sheet.own_columns, "prediction"))


def _are_many(is_so: Array) -> bool:
    return bool(is_so.any()) and not are_few(np.count_nonzero(is_so), len(is_so))


def _as_written(column: "pd.Series[Any]") -> "pd.Series[float]":
    """Single precision is read by its digits, so that 0.1 is the same rating in a data frame and in its CSV."""
    return as_numbers(number_text(column) if column.dtype == np.float32 else column)


def _are_fractions(numbers: Array) -> Array:
    return np.asarray(np.isfinite(numbers) & (numbers != np.floor(numbers)))
