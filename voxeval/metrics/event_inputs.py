"""The input gate for events and frame scores."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from voxeval.errors import InputError, listing
from voxeval.metrics.inputs import Array, Column, Floats
from voxeval.metrics.timelines import END_SLACK, LATEST_TIME, Events, FrameTracks, Timeline, microseconds

EventLists: TypeAlias = Any
"""Each recording's list of (onset, offset, label), by its name or in order; or a data frame with DCASE's columns."""
FrameScores: TypeAlias = Any
"""Each recording's data frame or dict of ``onset``, ``offset`` and a column a label, by its name or in order."""

_COLUMNS = ("filename", "onset", "offset", "event_label")
_FRAME_SLACK = 0.002  # seconds between a frame's offset and the next onset, as rounding leaves them


class _Listed(NamedTuple):
    """``places`` are the positions of the events' recordings among ``recordings``."""

    recordings: list[Any]
    places: Array
    labels: list[Any]
    times: Floats


def recordings_in(y_true: EventLists) -> list[Any]:
    return list(
        dict.fromkeys(y_true["filename"].tolist()) if hasattr(y_true, "columns") else _by_name(y_true)
    )


def in_order_of(recordings: Sequence[Any], values: Column, name: str) -> list[Any]:
    """Take a value for each recording, from a mapping or a series by its name, or else in order."""
    if isinstance(values, Mapping) or (hasattr(values, "keys") and isinstance(recordings[0], str)):
        by_name = dict(values.items())
        if absent := [each for each in recordings if each not in by_name]:
            raise InputError(f"{name} lacks the recordings {listing(map(repr, absent), 3)}. Add them.")
        return [by_name[each] for each in recordings]
    if np.isscalar(values) or len(values) != len(recordings):
        raise InputError(
            f"{name} must hold one entry for each of the {len(recordings):,} recordings of y_true."
        )
    return list(values)


def holds_events(y_true: Any) -> bool:
    if hasattr(y_true, "columns"):
        return "onset" in y_true.columns
    return isinstance(y_true, Mapping) or isinstance(next(iter(y_true), None), list)


def read_events(y_true: EventLists, y_pred: EventLists, seconds: Column | None = None) -> Timeline:
    true, found = _listed(y_true, "y_true"), _listed(y_pred, "y_pred")
    if not (isinstance(y_pred, Mapping) or hasattr(y_pred, "columns")):
        in_order_of(true.recordings, found.recordings, "y_pred")
        found = found._replace(recordings=true.recordings)
    places = _places(true.recordings, found.recordings, "y_pred")[found.places]
    names = _names(true.labels, found.labels)
    events = _events(true, names), _events(found._replace(places=places), names)
    return Timeline(list(map(str, names)), *events, _durations(true.recordings, seconds, events))


def read_frames(y_true: EventLists, y_score: FrameScores, seconds: Column | None = None) -> Timeline:
    true = _listed(y_true, "y_true")
    if isinstance(y_score, Mapping):
        _places(true.recordings, list(y_score), "y_score")
    columns, table, sizes = _stacked(in_order_of(true.recordings, y_score, "y_score"))
    scored = [name for name in columns if name not in ("onset", "offset")]
    if lacking := set(true.labels) - set(scored):
        raise InputError(
            f"y_score has no column for {listing(sorted(map(repr, lacking)))}. Add one for each label."
        )
    onsets, offsets = (table[:, columns.index(name)] for name in ("onset", "offset"))
    recordings, names = np.arange(len(sizes)).repeat(sizes), _names(true.labels, scored)
    for is_bad, problem in (
        (~np.isfinite(table).all(axis=1), "has a value that is not a finite number"),
        (
            are_bad_times(onsets, offsets) | are_out_of_step(recordings, onsets, offsets),
            "does not follow the one before",
        ),
    ):
        if is_bad.any():
            raise InputError(
                f"y_score: the frame at {onsets[is_bad][0]:g} s of {true.recordings[recordings[is_bad][0]]!r} "
                f"{problem}. Give frames that follow one another in time, with a score for each label."
            )
    scores = {names[name]: table[:, columns.index(name)] for name in scored}
    frames, events = frames_of(recordings, onsets, offsets, scores), _events(true, names)
    ends = offsets[sizes.cumsum() - 1]
    durations = _durations(true.recordings, ends if seconds is None else seconds, [events])
    return Timeline(list(map(str, names)), events, events.take(np.arange(0)), durations, frames)


def are_bad_times(onsets: Array, offsets: Array) -> Array:
    return np.asarray(~((onsets >= 0) & (offsets >= onsets) & (offsets <= LATEST_TIME)))


def are_out_of_step(recordings: Array, onsets: Array, offsets: Array) -> Array:
    """Mark the frames that do not start where the one before them ends."""
    is_first = np.diff(recordings, prepend=-1) != 0
    return np.asarray(~is_first & ~(np.abs(onsets - np.roll(offsets, 1)) <= _FRAME_SLACK))


def frames_of(recordings: Array, onsets: Array, offsets: Array, scores: Mapping[int, Array]) -> FrameTracks:
    """Scores are held in single precision, as models compute them."""
    narrow = {label: np.ascontiguousarray(each, np.float32) for label, each in scores.items()}
    return FrameTracks(recordings, microseconds(onsets), microseconds(offsets), narrow)


def _by_name(given: Any) -> Mapping[Any, Any]:
    return given if isinstance(given, Mapping) else dict(enumerate(given))


def _listed(given: EventLists, name: str) -> _Listed:
    try:
        listed = _of_frame(given) if hasattr(given, "columns") else _of_lists(_by_name(given))
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"{name} must give each recording a list of (onset, offset, label), or be a data frame with the columns "
            f"{listing(_COLUMNS)}."
        ) from None
    is_unnamed = np.array([not isinstance(each, str | int | np.integer) for each in listed.labels], bool)
    if (is_bad := are_bad_times(*listed.times.T) | is_unnamed).any():
        at = int(is_bad.argmax())
        event = (*listed.times[at].tolist(), listed.labels[at])
        raise InputError(
            f"{name}: {listed.recordings[listed.places[at]]!r} has the event {event}. "
            "Give seconds from 0, an offset that is not before the onset, and a label."
        )
    return listed


def _of_frame(frame: Any) -> _Listed:
    """A row without times or a label stands for a recording with no event."""
    numbers = {name: at for at, name in enumerate(recordings_in(frame))}
    times = np.column_stack([np.asarray(frame[name], np.float64) for name in ("onset", "offset")])
    labels = np.array(frame["event_label"].tolist(), object)
    is_event = ~np.isnan(times).all(axis=1) | np.array(
        [isinstance(each, str) and each != "" for each in labels], bool
    )
    places = np.array([numbers[name] for name in frame["filename"].tolist()], np.intp)
    return _Listed(list(numbers), places[is_event], labels[is_event].tolist(), times[is_event])


def _of_lists(lists: Mapping[Any, Any]) -> _Listed:
    events = [event for each in lists.values() for event in each]
    times = np.array([(onset, offset) for onset, offset, _ in events], np.float64).reshape(-1, 2)
    places = np.arange(len(lists)).repeat([len(each) for each in lists.values()])
    return _Listed(list(lists), places, [label for _, _, label in events], times)


def _places(known: Sequence[Any], given: Sequence[Any], name: str) -> Array:
    numbers = {each: at for at, each in enumerate(known)}
    if not numbers:
        raise InputError("y_true has no recordings. Give it at least one.")
    if strange := [each for each in given if each not in numbers]:
        raise InputError(
            f"{name} has recordings that y_true lacks: {listing(map(repr, strange), 3)}. "
            "Add them to y_true, with an empty list if they have no event."
        )
    return np.array([numbers[each] for each in given], np.intp)


def _names(true: Sequence[Any], found: Sequence[Any]) -> dict[Any, int]:
    names = {*true, *found}
    if len({isinstance(name, str) for name in names}) > 1:
        raise InputError("Some labels are text, and others are numbers. Write them all alike.")
    return {name: at for at, name in enumerate(sorted(names, key=str))}


def _events(listed: _Listed, names: Mapping[Any, int]) -> Events:
    labels = np.array([names[label] for label in listed.labels], np.intp)
    return Events.of(listed.places, labels, *microseconds(listed.times).T)


def _durations(recordings: Sequence[Any], seconds: Column | None, sides: Sequence[Events]) -> Floats:
    if seconds is None:
        return np.full(len(recordings), np.nan)
    durations = np.array(in_order_of(recordings, seconds, "seconds"), np.float64)
    if not ((durations > 0) & (durations <= LATEST_TIME)).all():
        raise InputError("seconds must hold a duration above 0 for each recording. Fix the others.")
    for events in sides:
        if len(
            late := events.recordings[events.offsets > microseconds(durations + END_SLACK)[events.recordings]]
        ):
            raise InputError(
                f"An event of {recordings[late[0]]!r} ends after the recording, which lasts {durations[late[0]]:g} s. "
                "Correct the event or the duration."
            )
    return durations


def _stacked(tables: Sequence[Any]) -> tuple[list[Any], Floats, Array]:
    """Return the columns' names, all rows, and each table's number of them."""
    try:
        columns = list(tables[0].keys())
        parts = [
            each.to_numpy(np.float64)
            if hasattr(each, "columns") and each.columns.tolist() == columns
            else np.column_stack([np.asarray(each[name], np.float64) for name in columns])
            for each in tables
        ]
    except (AttributeError, IndexError, KeyError, TypeError, ValueError):
        columns, parts = [], []
    if not ({"onset", "offset"} < set(columns) and all(map(len, parts))):
        raise InputError(
            "y_score must give each recording frames with the columns onset, offset and one for each label."
        )
    return columns, np.concatenate(parts), np.array([len(part) for part in parts])
