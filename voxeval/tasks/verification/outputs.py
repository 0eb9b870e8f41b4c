"""A score for each trial, and the ways in which a list of trials can flatter it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_text
from voxeval.columns.sheet import Sheet
from voxeval.columns.standard import TEST_COLUMN, TEST_PREFIX
from voxeval.columns.usual_names import plain_name, usual_column
from voxeval.errors import InputError, counted, option
from voxeval.findings import Finding
from voxeval.metrics.inputs import Array
from voxeval.tasks.detection.outputs import DetectionOutputs
from voxeval.tasks.detection.positive import positive_class

_FEW_OF_ONE_SEX = 0.05  # of the impostors


class VerificationOutputs(DetectionOutputs):
    def doubts(self, sheet: Sheet) -> Iterator[Finding]:
        yield from super().doubts(sheet)
        rows, columns = sheet.rows, list(sheet.rows.columns)
        is_target = (rows["label"] == positive_class(rows, sheet.positive, sheet.name)).to_numpy(bool)
        if "path" in sheet:
            yield from paired_with_itself(sheet, (rows["path"] == rows[TEST_COLUMN]).to_numpy(bool), "itself")
        if (is_same := _are_alike(sheet, usual_column(columns, "speaker"))) is not None:
            message = (
                "a label that the speakers contradict: a target with two speakers, or an impostor with one"
            )
            remedy = (
                f"Check the labels and the speakers, and that {option('positive')} names the target trials."
            )
            yield from _warning(sheet, "trial-speakers-differ", is_same != is_target, message, remedy)
        if (is_same := _are_alike(sheet, usual_column(columns, "recording"))) is not None:
            message = (
                "both clips of a target pair from one recording, so the room and the microphone alone can match "
                "them"
            )
            remedy = "Pair clips from different recordings."
            yield from _warning(sheet, "trial-one-recording", is_same & is_target, message, remedy)
        sex = next((name for name in columns if plain_name(name) in ("sex", "gender")), None)
        if (is_same := _are_alike(sheet, sex)) is not None and is_same[~is_target].mean() < _FEW_OF_ONE_SEX:
            message = "an impostor of the other sex. Nearly all do, so telling the sexes apart is enough"
            remedy = "Add impostors of the same sex."
            yield from _warning(sheet, "trial-other-sex", ~is_same & ~is_target, message, remedy)

    def vote(self, rows: pd.DataFrame, units: Array) -> dict[str, Array]:
        raise InputError(f"Trials cannot vote. Leave {option('vote')} out.")


def paired_with_itself(sheet: Sheet, is_so: Array, what: str) -> Iterator[Finding]:
    remedy = "Remove those trials, which any model gets right."
    return _warning(sheet, "trial-same-clip", is_so, f"a clip that is paired with {what}", remedy)


def _are_alike(sheet: Sheet, column: str | None) -> Array | None:
    """Mark the trials whose two clips have one value in this column, if both have it."""
    if column is None or TEST_PREFIX + column not in sheet:
        return None
    return (as_text(sheet.rows[column]) == as_text(sheet.rows[TEST_PREFIX + column])).to_numpy(bool)


def _warning(sheet: Sheet, code: str, is_so: Array, fault: str, remedy: str) -> Iterator[Finding]:
    if n_trials := int(np.count_nonzero(is_so)):
        message = f"{counted(n_trials, 'trial has', 'trials have')} {fault}."
        place = sheet.place(int(sheet.rows.index[is_so][0]))
        yield Finding(code, "warning", message, remedy, place, {"n_trials": n_trials})
