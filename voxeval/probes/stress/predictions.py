"""Read a model's outputs for altered audio just as its outputs for the clean audio were read."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from voxeval.columns.standard import OPTIMISTIC_COLUMN
from voxeval.data.table import Table
from voxeval.metrics.inputs import Array
from voxeval.models.adapter import as_predictions


class OutputReader:
    """``outputs`` are those for the clean ``clips``, by position. ``folds`` name each row's, if there are any."""

    def __init__(self, clips: Table, outputs: pd.DataFrame, folds: Array | None, threshold: Any) -> None:
        self._clips, self._outputs, self._folds = clips, outputs, folds
        self.clean = self._in_folds(as_predictions(clips, outputs, threshold=threshold))
        # A threshold that was chosen anew under each condition would hide a shift of all the scores.
        self._threshold = self.clean if OPTIMISTIC_COLUMN in self.clean else threshold

    def altered(self, outputs: pd.DataFrame) -> Table:
        """They are read below the clean ones. Alone, a model that rejects all noisy clips would seem misspelt."""
        rows, size = self._clips.rows, len(self._clips)
        twice = replace(self._clips, rows=pd.concat([rows.set_axis(-1 - rows.index), rows]), parts=())
        both = as_predictions(
            twice, pd.concat([self._outputs, outputs]), task=self.clean.task.name, threshold=self._threshold
        )
        return self._in_folds(replace(self.clean, rows=both.rows.iloc[size:]))

    def unchanged(self, altered: Table) -> Array:
        return self.clean.task.outputs.unchanged(self.clean.rows, altered.rows)

    def unchanged_by(self, outputs: pd.DataFrame) -> Array:
        """Judge the outputs for some of the rows."""
        whole = pd.concat([self._outputs.drop(outputs.index), outputs]).sort_index()
        return np.asarray(self.unchanged(self.altered(whole))[outputs.index])

    def _in_folds(self, table: Table) -> Table:
        return table if self._folds is None else table.with_columns({"fold": self._folds})
