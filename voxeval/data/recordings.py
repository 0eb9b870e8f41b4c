"""Gather lists of true and of detected events into one table, with a row for each recording."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers, as_text
from voxeval.columns.reading import Reading
from voxeval.columns.standard import FRAMES_COLUMN, SCORE_PREFIX
from voxeval.columns.usual_names import usual_column
from voxeval.data import event_lists
from voxeval.data.class_maps import read_classes
from voxeval.data.joining import missing_ids_finding
from voxeval.data.options import TableOptions, is_number, listed
from voxeval.data.recording_durations import with_durations
from voxeval.data.recording_names import places_among, recording_places, with_recordings
from voxeval.data.selection import filtered, parse_filter
from voxeval.data.table import Table
from voxeval.data.validation import meeting
from voxeval.errors import InputError, counted, listing, option
from voxeval.metrics.event_inputs import frames_of
from voxeval.tasks import TASKS
from voxeval.tasks.events.cells import written
from voxeval.tasks.events.frame_cells import frame_cells_of
from voxeval.tasks.events.target import holds_event_cells
from voxeval.tasks.label_names import with_class_names

_USED_UP = (
    "label",
    "prediction",
    "path",
    "start",
    "end",
    "times",
    "scores",
    "ignore",
    "classes",
    "durations",
)


def lists_events(source: Table, clips: Table | None, options: TableOptions) -> bool:
    """Unless the options say so, both tables must have times, and mostly different ones."""
    truth = source if clips is None else clips
    label = event_lists.label_column(truth, options.get("label"))
    if label is not None and holds_event_cells(truth.rows[label]):
        return False
    if "task" in options or "durations" in options:
        is_asked = "task" not in options or TASKS[options["task"] or ""].rows.is_recording
        return (
            is_asked
            and not source.task.rows.is_recording
            and (clips is not None or all(event_lists.time_columns(truth, options)))
        )
    if clips is None or label is None or not all(event_lists.time_columns(clips, options)):
        return False
    if not all(times := event_lists.time_columns(source, options)):
        return False
    ours, theirs = (
        pd.MultiIndex.from_arrays([as_numbers(table.rows[str(name)]).round(6) for name in columns])
        for table, columns in ((source, times), (clips, event_lists.time_columns(clips, options)))
    )
    return bool(ours.isin(theirs).mean() < 0.5 or not len(ours))


def gathered(source: Table, clips: Table | None, options: TableOptions) -> tuple[Table, TableOptions]:
    """Return the recordings, and the options that remain to be applied to them."""
    truth = source if clips is None else clips
    if (label := event_lists.label_column(truth, options.get("label"))) is None:
        raise InputError(f"{truth.name}: no column holds the events' labels. Name it with {option('label')}.")
    truth = event_lists.with_event_roles(truth, options, label)
    recordings = with_durations(_recordings_of(truth, options), options)
    later, of_events = _filters(options, recordings)
    left: dict[str, Any] = {name: value for name, value in options.items() if name not in _USED_UP}
    left |= {"where": later, "task": next(task.name for task in TASKS.values() if task.rows.is_recording)}
    true = _events(truth, recordings, of_events, options, {})
    table = recordings.with_columns({"label": _cells(true, recordings)})
    table = table.with_note(f"{counted(len(true), 'true event')} in {counted(len(table), 'recording')}")
    if table.rows["duration"].notna().all():
        table = table.with_note(f"they last {table.rows['duration'].sum() / 3600:,.2f} hours")
    if (is_repeated := true.rows.duplicated(["place", "start", "end", "label"])).any():
        message = "This true event is listed twice, so it must be detected twice."
        repeats = true.finding_at(
            "repeated-rows", None, true.rows.index[is_repeated].tolist(), message, "Keep one."
        )
        table = table.with_findings([replace(repeats, severity="warning")])
    if clips is None:
        return table, cast(TableOptions, left)

    labels = set(true.rows["label"].unique())
    label = event_lists.label_column(source, options.get("prediction", options.get("label")), labels)
    found = event_lists.with_event_roles(source, options, label)
    table = replace(
        table,
        name=found.name,
        read_from=(*found.read_from, *table.read_from),
        findings=(*table.findings, *found.findings),
    ).with_note(f"the truth is {truth.name}")
    if label is None:
        return _with_frames(table, found, labels), cast(TableOptions, left)
    confidence = options.get("scores") or usual_column(found.rows.columns, "score")
    cuts = confidence is not None and confidence in found and is_number(options.get("threshold"))
    if "scores" in options and not cuts:
        raise InputError(
            f"{option('scores')} names the column of confidences that {option('threshold')} cuts. Give both."
        )
    events = _events(
        found, table, of_events, options, {event_lists.CONFIDENCE: str(confidence)} if cuts else {}, labels
    )
    if cuts:
        events = events.take(
            np.flatnonzero(events.rows[event_lists.CONFIDENCE] >= float(left.pop("threshold")))
        )
    least = f" with a {confidence!r} of {float(options['threshold']):g} or more" if cuts else ""
    table = table.with_columns({"prediction": _cells(events, table)})
    table = table.with_note(f"{counted(len(events), 'detection')}{least}, labelled by {label!r}")
    return _with_unscored(table, found, found.annotated), cast(TableOptions, left)


def _recordings_of(truth: Table, options: TableOptions) -> Table:
    """Keep the columns that are the same throughout each recording."""
    of_events = {
        "start",
        "end",
        "label",
        "label_original",
        "duration",
        *truth.reading.roles.values(),
        *truth.non_features,
    }
    rows = truth.rows[[name for name in truth.rows.columns if name == "path" or name not in of_events]]
    if truth.annotated and "recording" in rows:
        rows = rows.drop(columns="recording")
    rows = rows[rows["path"] != ""]
    is_steady = rows.groupby("path").nunique().max() <= 1
    rows = rows.groupby("path", sort=False)[list(is_steady.index[is_steady])].first().reset_index()
    rows = with_recordings(rows, pd.Series(truth.annotated, dtype="string[pyarrow]"))
    if not len(rows):
        raise InputError(f"{truth.name} names no recording. Add a row for each event.")
    table = Table(rows, "clips", truth.name, truth.root, findings=truth.findings, read_from=truth.read_from)
    table = replace(table, non_features=tuple(rows.columns), reading=Reading(notes=truth.reading.notes))
    if varying := list(is_steady.index[~is_steady]):
        table = table.with_note(f"left out, as they differ within a recording: {listing(map(repr, varying))}")
    return replace(table, root=Path(options.get("audio_dir") or table.root))


def _filters(options: TableOptions, recordings: Table) -> tuple[list[str], list[str]]:
    """Tell the filters of whole recordings from those that may be of single events, such as a TextGrid's tier."""
    where = options.get("where")
    if isinstance(where, Mapping):
        where = [
            f"{name}={value}"
            for name, wanted in where.items()
            for value in (wanted if isinstance(wanted, list | tuple | set) else [wanted])
        ]
    of_events = [text for text in listed(where) if parse_filter(text)[0][0].column in ("tier", "label")]
    return [text for text in listed(where) if text not in of_events], of_events


def _events(
    table: Table,
    recordings: Table,
    where: list[str],
    options: TableOptions,
    scores: Mapping[str, str],
    true_labels: set[str] | None = None,
) -> Table:
    """Return the valid events, with the position of each one's recording."""
    from voxeval.tasks.events.schema import EVENT_LIST

    with event_lists.placed_in_files(table):
        places = recording_places(table, recordings)
        table = table.with_columns(
            {"duration": recordings.rows["duration"].to_numpy()[places], "place": places}
        )
        table = table.take(np.flatnonzero(event_lists.are_events(table, true_labels or ())))
        if len(table):
            table = filtered(table, [text for text in where if parse_filter(text)[0][0].column in table])
        if "classes" in options:
            table = with_class_names(replace(table, classes=read_classes(options["classes"])))
        cells = table.rows.assign(**{name: as_text(table.rows[name]) for name in ("start", "end")})
        valid = meeting(EVENT_LIST, event_lists.typed_list(table, scores), cells)
    return valid.with_columns({"place": table.rows["place"]})


def _cells(events: Table, recordings: Table) -> Any:
    places, onsets, offsets = (events.rows[name].to_numpy() for name in ("place", "start", "end"))
    return written(places, onsets, offsets, events.rows["label"].tolist(), len(recordings))


def _with_frames(recordings: Table, found: Table, true_labels: set[str]) -> Table:
    from voxeval.tasks.events.schema import FRAME_LIST

    if not (columns := event_lists.frame_columns(found, true_labels)):
        raise InputError(
            f"{found.name} has neither the labels of detections, nor a column of scores for each of "
            f"{listing(sorted(true_labels))}. Name the labels' column with {option('prediction')}."
        )
    with event_lists.placed_in_files(found):
        places = recording_places(found, recordings)
        frames = event_lists.typed_list(
            found, {SCORE_PREFIX + label: name for label, name in columns.items()}
        )
        order = np.lexsort((frames.rows["start"].to_numpy(), places))
        cells = found.rows.rename(columns={name: SCORE_PREFIX + label for label, name in columns.items()})
        rows = meeting(FRAME_LIST, frames.take(order), cells).rows
    scored, places = np.unique(places[order], return_inverse=True)
    scores = {at: rows[SCORE_PREFIX + label].to_numpy() for at, label in enumerate(columns)}
    packed = frame_cells_of(
        frames_of(places, rows["start"].to_numpy(), rows["end"].to_numpy(), scores), list(columns)
    )
    recordings = _with_unscored(recordings, found, tuple(recordings.rows["path"].iloc[scored]))
    note = f"{counted(len(rows), 'frame')}, with scores for {listing(columns, 4)}"
    return recordings.take(scored).with_columns({FRAMES_COLUMN: packed}).with_note(note)


def _with_unscored(recordings: Table, found: Table, scored: tuple[str, ...]) -> Table:
    """One list of all detections cannot show which recordings the model was run on. A file for each can."""
    if not scored:
        return recordings
    paths = recordings.rows["path"]
    places = places_among(pd.Series(scored, dtype="string[pyarrow]"), paths)
    missing = paths[~np.isin(np.arange(len(paths)), places)].tolist()
    return recordings.with_findings([missing_ids_finding(found, "the truth", missing)] if missing else [])
