"""A predicted number."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from voxeval.columns.sheet import AnySheet, Sheet
from voxeval.errors import InputError, option
from voxeval.findings import Finding
from voxeval.metrics.inputs import Array
from voxeval.metrics.ratings import RATING_FORMULAS
from voxeval.stats.chance import is_reversed
from voxeval.tasks.rating.breakdown import RatingBreakdown
from voxeval.tasks.task import Outputs

_REVERSED = -0.3  # a correlation
_SMALL_MOVE = 0.05  # as in audEERING's ser-tests, whose ratings run from 0 to 1


class RatingOutputs(Outputs):
    unchanged_if = f"it moves by less than {_SMALL_MOVE:.0%} of the range of the true ratings"

    def decode(self, sheet: AnySheet, scores: str | None) -> AnySheet:
        if scores is not None:
            raise InputError(
                f"{sheet.name}: a rating takes no scores. Name the predicted number with {option('prediction')}."
            )
        return sheet

    def doubts(self, sheet: Sheet) -> Iterator[Finding]:
        rows = sheet.rows
        true, guessed = rows["label"].to_numpy(), rows["prediction"].to_numpy()
        r = RATING_FORMULAS["pearson"].of_rows(true, guessed)
        if r < _REVERSED and is_reversed(true, guessed, rows.get("speaker")):
            message = f"The predictions fall as the true ratings rise (correlation {r:.3f})."
            remedy = "Check that both scales run the same way."
            yield Finding("scores-reversed", "error", message, remedy, sheet.place(None, "prediction"))
        if abs(guessed.mean() - true.mean()) > 2 * true.std() or guessed.std() > 4 * true.std():
            message = (
                f"The predictions seem to be on another scale. {RatingBreakdown(true, guessed).calibration}"
            )
            yield Finding(
                "scales-differ", "warning", message, "Undo any normalising.", sheet.place(None, "prediction")
            )

    def vote(self, rows: pd.DataFrame, units: Array) -> dict[str, Array]:
        """Both sides are averaged, which gives a listening test's score by system."""
        means = rows[["label", "prediction"]].groupby(units).mean()
        return {name: means[name].to_numpy() for name in means.columns}

    def unchanged(self, before: pd.DataFrame, after: pd.DataFrame) -> Array:
        moves = np.abs(after["prediction"].to_numpy() - before["prediction"].to_numpy())
        return np.asarray((moves == 0) | (moves < _SMALL_MOVE * np.ptp(before["label"].to_numpy())))
