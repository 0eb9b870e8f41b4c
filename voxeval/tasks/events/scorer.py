"""Any metric of detected events."""

from functools import cached_property

import numpy as np
import pandas as pd

from voxeval.columns.standard import FRAMES_COLUMN
from voxeval.errors import InputError, option
from voxeval.metrics import Metric
from voxeval.metrics.event_counts import false_alarms
from voxeval.metrics.event_matching import matches
from voxeval.metrics.inputs import Array
from voxeval.metrics.timelines import SECOND, Events, Timeline
from voxeval.stats import Comparison
from voxeval.tasks.events.breakdown import EventBreakdown, EventScores
from voxeval.tasks.events.cells import WrittenEvents
from voxeval.tasks.events.frame_cells import frame_labels, frames_in
from voxeval.tasks.parts import LabelHits, Parts
from voxeval.tasks.scorer import Scorer, weakest_few

_USUAL_METRICS = (
    "event_f1_macro",
    "event_f1_micro",
    "segment_f1_macro",
    "segment_f1_micro",
    "segment_error_rate",
    "intersection_f1_macro",
)


def timeline_of(rows: pd.DataFrame) -> Timeline:
    """Without a stated duration, a recording lasts as long as its frames, if it has any."""
    true, found = (WrittenEvents.of(rows[column]) for column in ("label", "prediction"))
    scored = frame_labels(rows[FRAMES_COLUMN]) if FRAMES_COLUMN in rows else []
    names = sorted({*true.names, *found.names, *scored})
    seconds = rows["duration"].to_numpy(np.float64) if "duration" in rows else np.full(len(rows), np.nan)
    frames = frames_in(rows[FRAMES_COLUMN], names) if scored else None
    if frames is not None:
        ends = frames.offsets[np.bincount(frames.recordings).cumsum() - 1] / SECOND
        seconds = np.where(np.isnan(seconds), ends, seconds)
    return Timeline(names, true.numbered(names), found.numbered(names), seconds, frames)


class EventScorer(Scorer):
    kind = "events"
    headline = "event_f1_macro"

    def __init__(self, rows: pd.DataFrame, groups: Array, positive: str | None, source: str) -> None:
        super().__init__(rows, groups, positive, source)
        self._whole = timeline_of(rows)
        self._names = list(self._whole.names)

    @cached_property
    def own(self) -> Timeline:
        is_whole = np.array_equal(self.positions, np.arange(len(self._whole)))
        return self._whole if is_whole else self._whole.take(self.positions)

    @cached_property
    def matched(self) -> Array:
        """The position of each true event's detection within the usual collars, or -1."""
        return matches(self.own)

    def timeline(self, metric: Metric, label: str | None) -> Timeline:
        return self.own.of_label(label)

    def alarms(self, metric: Metric, label: str | None) -> tuple[Array, Array]:
        if np.isnan(self.own.seconds).any():
            raise InputError(
                f"{self.source}: {metric} needs each recording's duration. Give a table of them with "
                f"{option('durations')}, or the folder of the audio with {option('audio_dir')}."
            )
        return false_alarms(self.own.of_label(label)), self.own.seconds

    def predictions(self, label: str | None = None) -> tuple[Array, Array]:
        """A team's own metric gets each recording's list of (onset, offset, label)."""
        timeline = self.own.of_label(label)
        return self._listed(timeline.true), self._listed(timeline.found)

    def _listed(self, events: Events) -> Array:
        lists = np.fromiter(([] for _ in range(len(self))), object)
        for row, label, onset, offset in zip(*(each.tolist() for each in events), strict=True):
            lists[row].append((onset / SECOND, offset / SECOND, self._names[label]))
        return lists

    def null_test(self) -> tuple[str, Comparison]:
        return self.headline, self.versus_null()

    def watched_metrics(self) -> list[str]:
        return ["event_f1_micro", "segment_f1_macro"]

    def usual_metrics(self) -> list[str]:
        return [*_USUAL_METRICS, *([] if np.isnan(self.own.seconds).any() else ["false_alarms_per_hour"])]

    def _counts(self, field: str, size: int) -> list[Array]:
        """Count the hits, the true events and the detections of each recording, or of each label."""
        sides = self.own.true.take(self.matched >= 0), self.own.true, self.own.found
        return [np.bincount(getattr(each, field), minlength=size) for each in sides]

    def hits(self) -> Array:
        """A recording's own F1. One without events or detections is right."""
        hits, true, found = self._counts("recordings", len(self))
        return np.asarray(1 - (true + found - 2 * hits) / (true + found).clip(1))

    def margins(self) -> Array:
        hits, true, found = self._counts("recordings", len(self))
        return np.asarray(true + found - 2 * hits, np.float64)

    def label_hits(self) -> LabelHits:
        true = self.own.true
        return LabelHits(
            "the recall of event {label}", self._names, true.recordings, true.labels, self.matched >= 0
        )

    def label_parts(self) -> list[Parts]:
        """A label may be missed, or be detected too often."""
        recalls = self.label_hits().by_label()
        f1 = np.array([each.f1 for each in self._per_label().values()])
        return [recalls._replace(measure="the F1 of event {label}", shares=f1), recalls]

    def support(self) -> dict[str, int]:
        return {name: each.n_true for name, each in self._per_label().items()}

    def _per_label(self) -> dict[str, EventScores]:
        counts = zip(
            self._names, *(each.tolist() for each in self._counts("labels", len(self._names))), strict=True
        )
        return {name: EventScores(hits, true, found) for name, hits, true, found in counts if true}

    def weaknesses(self, label: str | None = None) -> list[str]:
        weakest = [
            f"{name} ({each.n_hits:,} of {each.n_true:,} found, {each.n_found - each.n_hits:,} false)"
            for name, each in sorted(self._per_label().items(), key=lambda item: item[1].f1)
            if each.f1 < 1 and label in (None, name)
        ]
        return [f"Weakest events: {weakest_few(weakest, len(self.support()))}."] if weakest else []

    def breakdown(self) -> EventBreakdown:
        per_label = dict(sorted(self._per_label().items(), key=lambda item: -item[1].f1))
        return EventBreakdown(per_label, self.own, self.matched, self.margins())


class FrameScorer(EventScorer):
    headline = "psds1"

    def watched_metrics(self) -> list[str]:
        return ["event_f1_macro", *super().watched_metrics()]

    def usual_metrics(self) -> list[str]:
        return ["psds1", "psds2", *super().usual_metrics()]
