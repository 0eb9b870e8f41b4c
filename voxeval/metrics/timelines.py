"""Events and frames in recordings. Times are whole microseconds, so that sums of them are exact."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from voxeval.errors import InputError, refuse_unknown
from voxeval.metrics.inputs import Array, Floats

SECOND = 1_000_000
LATEST_TIME = 10_000_000  # seconds
END_SLACK = 1.0  # seconds by which an event may outlast its recording, as a model's last window does


def microseconds(seconds: Array) -> Array:
    return np.asarray(np.rint(seconds * SECOND), np.int64)


class Events(NamedTuple):
    """An entry for each event. Recordings and labels are numbers. ``Events.of`` puts them in the order of a line."""

    recordings: Array
    labels: Array
    onsets: Array
    offsets: Array

    @classmethod
    def of(cls, recordings: Array, labels: Array, onsets: Array, offsets: Array) -> "Events":
        """An event of no length lasts a microsecond, so that it can lie within another."""
        events = cls(recordings, labels, onsets, np.maximum(offsets, onsets + 1))
        return events.take(np.lexsort((events.offsets, onsets, recordings, labels)))

    @property
    def lengths(self) -> Array:
        return np.asarray(self.offsets - self.onsets)

    def take(self, chosen: Array) -> "Events":
        return Events(*(each[chosen] for each in self))


class FrameTracks(NamedTuple):
    """The frames of all recordings, in order, with the ``scores`` of each label by its number."""

    recordings: Array
    onsets: Array
    offsets: Array
    scores: Mapping[int, Array]

    def take(self, chosen: Array) -> "FrameTracks":
        scores = {label: each[chosen] for label, each in self.scores.items()}
        return FrameTracks(self.recordings[chosen], self.onsets[chosen], self.offsets[chosen], scores)

    def events_at(self, threshold: float) -> Events:
        """Frames in a row that score the threshold or more are one event."""
        is_first = np.diff(self.recordings, prepend=-1) != 0
        found = []
        for label, scores in self.scores.items():
            is_on = scores >= np.float32(threshold)
            goes_on = is_on & np.roll(is_on, 1) & ~is_first
            first, last = np.flatnonzero(is_on & ~goes_on), np.flatnonzero(is_on & ~np.roll(goes_on, -1))
            found.append(
                (self.recordings[first], np.full(len(first), label), self.onsets[first], self.offsets[last])
            )
        return Events.of(*map(np.concatenate, zip(*found, strict=True)))


class Spans(NamedTuple):
    """Stretches of one line, sorted by their starts."""

    starts: Array
    ends: Array

    def runs(self) -> tuple[Array, "Spans"]:
        """Join those that overlap or touch. Also return the position of each run's first span."""
        reached = np.maximum.accumulate(self.ends)
        first = np.flatnonzero(self.starts > np.append(-1, reached[:-1]))
        last = np.append(first, len(reached))[1:] - 1
        return first, Spans(self.starts[first], reached[last])

    def length_before(self, points: Array) -> Array:
        """Return how much of the line these spans cover up to each point. They must not overlap."""
        n_begun = self.starts.searchsorted(points)
        totals, ends = np.append(0, (self.ends - self.starts).cumsum()), np.append(0, self.ends)
        return np.asarray(totals[n_begun] - np.maximum(ends[n_begun] - points, 0))

    def overlap_with(self, others: "Spans") -> Array:
        """Return how much of each of these spans the others cover."""
        runs = others.runs()[1]
        return np.asarray(runs.length_before(self.ends) - runs.length_before(self.starts))


@dataclass(frozen=True)
class Timeline:
    """The ``true`` and the ``found`` events of some recordings, which last ``seconds``, or NaN where that is unknown.

    All recordings lie end to end on one line, once for each label, so that one search serves them all.
    """

    names: Sequence[str]
    true: Events
    found: Events
    seconds: Floats
    frames: FrameTracks | None = None

    def __len__(self) -> int:
        return len(self.seconds)

    @cached_property
    def extents(self) -> Array:
        """How far each recording is known to reach."""
        extents = microseconds(np.nan_to_num(self.seconds))
        for each in (self.true, self.found, self.frames):
            if each is not None:
                np.maximum.at(extents, each.recordings, each.offsets)
        return extents

    @cached_property
    def origins(self) -> Array:
        """Where each recording starts on the line, and then where the next label's first does."""
        if (self.extents + 1.0).sum() * len(self.names) > 2**62:
            raise InputError(
                "The recordings are too long for so many labels. Check that the times are in seconds."
            )
        return np.append(0, (self.extents + 1).cumsum())

    def spans(self, events: Events) -> Spans:
        origins = events.labels * self.origins[-1] + self.origins[events.recordings]
        return Spans(origins + events.onsets, origins + events.offsets)

    def joined(self, events: Events) -> Events:
        """Make one event of those of one label that overlap or touch."""
        first, runs = self.spans(events).runs()
        return events.take(first)._replace(offsets=events.onsets[first] + runs.ends - runs.starts)

    def tally(self, units: Array, events: Events, weights: Array | None = None) -> Array:
        """Count the events, with a row for each of the recordings' ``units`` and a column a label."""
        height, width = int(units.max()) + 1, max(len(self.names), 1)
        cells = units[events.recordings] * width + events.labels
        return np.bincount(cells, weights, height * width).reshape(height, width)

    def take(self, positions: Array) -> "Timeline":
        """Keep these recordings, in this order."""
        numbers = np.full(len(self), -1)
        numbers[positions] = np.arange(len(positions))
        true, found = (each._replace(recordings=numbers[each.recordings]) for each in (self.true, self.found))
        true, found = (Events.of(*each.take(each.recordings >= 0)) for each in (true, found))
        if (frames := self.frames) is not None:
            frames = frames._replace(recordings=numbers[frames.recordings])
            frames = frames.take(
                frames.recordings.argsort(kind="stable")[np.count_nonzero(frames.recordings < 0) :]
            )
        return Timeline(self.names, true, found, self.seconds[positions], frames)

    def of_label(self, name: object | None) -> "Timeline":
        """Keep the events of one label, if one is named."""
        if name is None:
            return self
        refuse_unknown("label", [str(name)], self.names)
        code = self.names.index(str(name))
        true, found = (each.take(each.labels == code) for each in (self.true, self.found))
        return Timeline(self.names, true, found, self.seconds, self.frames)


def expanded(firsts: Array, stops: Array) -> tuple[Array, Array]:
    """List every member of some ranges, after the position of its range.

    >>> [each.tolist() for each in expanded(np.array([5, 9, 2]), np.array([7, 9, 3]))]
    [[0, 0, 2], [5, 6, 2]]
    """
    sizes = stops - firsts
    owners = np.arange(len(sizes)).repeat(sizes)
    return owners, np.arange(len(owners)) + (stops - sizes.cumsum())[owners]
