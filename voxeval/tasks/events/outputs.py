"""Detected events, or scores for each frame."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from voxeval.columns.sheet import AnySheet, Sheet
from voxeval.columns.standard import FRAMES_COLUMN
from voxeval.errors import InputError, listing, option
from voxeval.findings import Finding
from voxeval.metrics.inputs import Array
from voxeval.tasks.events.cells import WrittenEvents, cells_of
from voxeval.tasks.events.frame_cells import ScoredFrames, frame_labels, frames_in
from voxeval.tasks.label_names import misspelt_name
from voxeval.tasks.task import Outputs
from voxeval.tasks.thresholds import usual_threshold

_UNSCORED, _PADDED = 0.1, 30  # a share of all the time; and the seconds that a model may pad a recording to


class EventOutputs(Outputs):
    unchanged_if = "it has the same events, at the same times"

    def decode(self, sheet: AnySheet, scores: str | None) -> AnySheet:
        if scores is not None:
            raise InputError(
                f"{sheet.name}: each row holds all of a recording's events. Leave {option('scores')} out."
            )
        return sheet

    def decide(self, sheet: AnySheet, threshold: float | Sheet | None) -> AnySheet:
        if threshold is None and "prediction" in sheet:
            return sheet
        if FRAMES_COLUMN not in sheet or isinstance(threshold, Sheet):
            raise InputError(
                f"{sheet.name}: for events, {option('threshold')} is a number, and takes scores for each frame or a "
                "confidence for each detection. Give those, or leave it out."
            )
        names = frame_labels(sheet.rows[FRAMES_COLUMN])
        frames = frames_in(sheet.rows[FRAMES_COLUMN], names)
        scores = np.array(list(frames.scores.values()))
        are_logarithms = scores.max() <= 0 and scores.min() < 0  # of probabilities
        usual = float(np.log(0.5)) if are_logarithms else usual_threshold(scores)
        cut = usual if threshold is None else threshold
        sheet = sheet.with_columns({"prediction": cells_of(frames.events_at(cut), names, len(sheet))})
        note = f"frames in a row that score {cut:g} or more are one detection"
        return replace(sheet, threshold=cut).read_with(is_decided=True).with_note(note)

    def doubts(self, sheet: Sheet) -> Iterator[Finding]:
        if FRAMES_COLUMN in sheet and "duration" in sheet:
            yield from _misfit_frames(sheet)
        true, found = (set(WrittenEvents.of(sheet.rows[name]).names) for name in ("label", "prediction"))
        if misspelt := misspelt_name(sheet, true, found):
            yield misspelt
        elif found and true and not found & true:
            message = (
                f"No detected label, such as {min(found)!r}, is among the true ones: {listing(sorted(true))}."
            )
            remedy = f"Spell the labels alike, or rename them with {option('map')} or {option('classes')}."
            yield Finding(
                "unknown-class", "error", message, remedy, sheet.place(), {"classes": sorted(found)}
            )

    def vote(self, rows: pd.DataFrame, units: Array) -> dict[str, Array]:
        raise InputError(f"The events of different recordings cannot vote. Leave {option('vote')} out.")


def _misfit_frames(sheet: Sheet) -> Iterator[Finding]:
    """Time that was never scored would count as time without a false alarm."""
    times, seconds = (
        [ScoredFrames.of(cell).times / 1e6 for cell in sheet.rows[FRAMES_COLUMN]],
        sheet.rows["duration"],
    )
    spans, longest = np.array([(each[-1, 1] - each[0, 0], np.diff(each).max()) for each in times]).T
    unscored = (seconds - spans - longest).clip(lower=0)  # a last frame that does not fit is often dropped
    too_long = spans > np.maximum(2 * seconds, seconds + _PADDED)
    if unscored.sum() > _UNSCORED * seconds.sum() or too_long.mean() > 0.5:
        at = int((seconds - spans).abs().argmax())
        message = (
            f"The frames do not fit the recordings: those of {sheet.rows['path'].iloc[at]} cover {spans[at]:,.1f} s, "
            f"and it lasts {seconds.iloc[at]:,.1f} s."
        )
        remedy = (
            "Score each recording to its end, and check that the frames' times and the durations are seconds."
        )
        yield Finding("frames-misfit", "error", message, remedy, sheet.place())
