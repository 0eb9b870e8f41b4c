"""The rules for tables of events, which have a row for each recording, or else for each event or frame."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pandera.pandas as pa
from pandera.api.extensions import register_check_method

from voxeval.columns.cells import as_numbers
from voxeval.columns.standard import FRAMES_COLUMN
from voxeval.errors import listing, option
from voxeval.metrics.event_inputs import are_out_of_step
from voxeval.metrics.timelines import END_SLACK, LATEST_TIME
from voxeval.tasks.checks import FINITE_SCORES, TEXT, BadCells, Fault, filled_column, no_outputs, table_check
from voxeval.tasks.events.cells import SEPARATOR, WrittenEvents
from voxeval.tasks.events.frame_cells import ScoredFrames

_PAST_THE_END = f"ends more than {END_SLACK:g} s after its recording"
_CHECK_THE_UNIT = "Correct the time or the duration, and check that both are seconds."


def voxeval_events(cells: "pd.Series[str]") -> "pd.Series[bool]":
    return pd.Series(~np.isin(np.arange(len(cells)), WrittenEvents.of(cells).unread), cells.index)


register_check_method(voxeval_events, supported_types=pd.Series)


def _events_column(description: str, *, required: bool) -> pa.Column:
    check = pa.Check.voxeval_events(error="is not a list of events")
    remedy = {"remedy": "Write it as in 1.2-2.7 dog|3-4 bell, with no offset before its onset."}
    return pa.Column(TEXT, check, nullable=True, required=required, description=description, metadata=remedy)


def _seconds_column(description: str, *, may_be_zero: bool = True, nullable: bool = False) -> pa.Column:
    check = pa.Check.in_range(0, LATEST_TIME, include_min=may_be_zero, error="is not a time in a recording")
    remedy = {"remedy": f"Give seconds from 0 to {LATEST_TIME:,}."}
    return pa.Column(
        float, check, nullable=nullable, required=not nullable, description=description, metadata=remedy
    )


@table_check
def events_within_recordings(rows: pd.DataFrame) -> Iterator[BadCells]:
    """No event ends well after its recording does."""
    seconds = as_numbers(rows["duration"]).to_numpy() if "duration" in rows else np.full(len(rows), np.nan)
    for column in rows.columns.intersection(["label", "prediction"]):
        events = WrittenEvents.of(rows[column])
        late = events.rows[(seconds[events.rows] > 0) & (events.offsets > seconds[events.rows] + END_SLACK)]
        if len(late) and (column == "label" or FRAMES_COLUMN not in rows):  # frames may run on into padding
            yield BadCells(
                column,
                np.isin(np.arange(len(rows)), late),
                f"has an event that {_PAST_THE_END}, by the column 'duration'",
                _CHECK_THE_UNIT,
            )


@table_check
def detections_or_frames(rows: pd.DataFrame) -> Iterator[BadCells | Fault]:
    """There are detections, or else frames with a score for each label."""
    if FRAMES_COLUMN not in rows:
        yield from () if "prediction" in rows else [no_outputs(rows)]
        return
    names = [_labels_of(cell) for cell in rows[FRAMES_COLUMN]]
    if (is_bad := np.array([each is None or each != names[0] for each in names])).any():
        yield BadCells(FRAMES_COLUMN, is_bad, "is damaged", "Save the table again.")
    elif "label" in rows and (
        lacking := sorted({*WrittenEvents.of(rows["label"]).names} - {*(names[0] or ())})
    ):
        message = f"The frames have no scores for {listing(map(repr, lacking))}."
        yield Fault(
            "missing-column", message, f"Add a column for each label, or rename one with {option('map')}."
        )


def _labels_of(cell: str) -> list[str] | None:
    try:
        frames = ScoredFrames.of(cell)
    except (AttributeError, TypeError, ValueError):
        return None
    return frames.names if frames.scores.size and np.isfinite(frames.scores).all() else None


@table_check
def offsets_in_order(rows: pd.DataFrame) -> Iterator[BadCells]:
    """An event does not end before it starts, or well after its recording."""
    onsets, offsets = rows["start"].to_numpy(), rows["end"].to_numpy()
    if (is_backwards := (offsets < onsets) & np.isfinite(onsets)).any():
        yield BadCells(
            "end", is_backwards, "is before the onset", "Give the time at which it ends, and not its length."
        )
    if (is_late := (offsets > rows["duration"].to_numpy() + END_SLACK) & np.isfinite(offsets)).any():
        yield BadCells("end", is_late, _PAST_THE_END, _CHECK_THE_UNIT)


@table_check
def frames_in_step(rows: pd.DataFrame) -> Iterator[BadCells]:
    """Each frame starts where the one before it ends. The rows are sorted."""
    onsets, offsets = rows["start"].to_numpy(), rows["end"].to_numpy()
    if (is_off := are_out_of_step(pd.factorize(rows["path"])[0], onsets, offsets) | (offsets < onsets)).any():
        remedy = (
            "Give every frame of a recording once. Where windows overlap, end each at the next one's onset."
        )
        yield BadCells("start", is_off, "is not where the frame before it ends", remedy)


_DURATION = _seconds_column("The recording's seconds, if they are known.", may_be_zero=False, nullable=True)
_LABEL = {
    "label": _events_column("The true events. Empty if there is none.", required=True),
    "duration": _DURATION,
}
LABELS = pa.DataFrameSchema(_LABEL, [events_within_recordings()])
PREDICTIONS = pa.DataFrameSchema(
    {**_LABEL, "prediction": _events_column("The detected events.", required=False)},
    [events_within_recordings(), detections_or_frames()],
)

_PATH = {"path": filled_column("The recording.", required=True)}
_TIMES = {**_PATH, "start": _seconds_column("The onset."), "end": _seconds_column("The offset.")}
_NAME = pa.Column(
    TEXT,
    pa.Check.str_matches(f"^[^{SEPARATOR}]+$", error=f"holds a {SEPARATOR}, which no event's label may"),
    metadata={"remedy": "Give each event one label, in a row of its own."},
)
EVENT_LIST = pa.DataFrameSchema({**_TIMES, "label": _NAME}, [offsets_in_order(), FINITE_SCORES])
FRAME_LIST = pa.DataFrameSchema(_TIMES, [frames_in_step(), FINITE_SCORES])
DURATION_LIST = pa.DataFrameSchema({**_PATH, "duration": _seconds_column("Its seconds.", may_be_zero=False)})
