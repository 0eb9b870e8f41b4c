"""The events' section of a result: each label's counts, timelines of the worst recordings, and the PSD-ROC."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from voxeval.metrics.event_formulas import EVENT_BUILDERS
from voxeval.metrics.inputs import Array
from voxeval.metrics.kinds import PsdsFormula
from voxeval.metrics.psds import PsdRoc
from voxeval.metrics.timelines import SECOND, Events, Timeline
from voxeval.tasks.scorer import Breakdown, Grid

_SHOWN_LABELS, _MOST_LANES = 20, 8
_WINDOW = (
    10 * SECOND
)  # of a long recording, the stretch with the most errors is drawn, as much as a page plays


class EventScores(NamedTuple):
    n_hits: int
    n_true: int
    n_found: int

    @property
    def f1(self) -> float:
        return 2 * self.n_hits / (self.n_true + self.n_found)

    def to_dict(self) -> dict[str, float]:
        return {
            "f1": self.f1,
            "support": self.n_true,
            "found": self.n_hits,
            "false": self.n_found - self.n_hits,
        }


class Bar(NamedTuple):
    """An event, in seconds."""

    onset: float
    offset: float
    is_paired: bool


class Lane(NamedTuple):
    label: str
    true: list[Bar]
    found: list[Bar]


class Strip(NamedTuple):
    """A stretch of the recording in this ``row``, with a lane for each label."""

    row: int
    start: float
    end: float
    lanes: list[Lane]


@dataclass(frozen=True)
class EventBreakdown(Breakdown):
    """``per_label`` has the best first. ``matched`` is each true event's detection, and ``errors`` each recording's."""

    per_label: dict[str, EventScores]
    timeline: Timeline
    matched: Array
    errors: Array

    def to_dict(self) -> dict[str, Any]:
        return {"per_label": {name: each.to_dict() for name, each in self.per_label.items()}}

    def details(self) -> Iterator[str | Grid]:
        rows = [
            [
                name,
                f"{each.f1:.3f}",
                *(f"{count:,}" for count in (each.n_true, each.n_hits, each.n_found - each.n_hits)),
            ]
            for name, each in self.per_label.items()
        ]
        if len(rows) > _SHOWN_LABELS:
            rows[_SHOWN_LABELS // 2 : -_SHOWN_LABELS // 2] = [
                [f"... {len(rows) - _SHOWN_LABELS:,} more", *[""] * 4]
            ]
        yield Grid(["label", "event F1", "events", "found", "false"], rows)

    def worst_strips(self, limit: int) -> list[Strip]:
        worst = np.argsort(-self.errors, kind="stable")[:limit]
        return [self._strip(row) for row in worst.tolist() if self.errors[row]]

    def _strip(self, row: int) -> Strip:
        timeline, extent = self.timeline, int(self.timeline.extents[row])
        is_paired = self.matched >= 0, np.isin(np.arange(len(timeline.found.onsets)), self.matched)
        sides = [
            (events.take(events.recordings == row), paired[events.recordings == row])
            for events, paired in zip((timeline.true, timeline.found), is_paired, strict=True)
        ]
        wrong = np.sort(np.concatenate([events.onsets[~paired] for events, paired in sides]))
        densest = int(wrong[(wrong.searchsorted(wrong + _WINDOW - SECOND) - np.arange(len(wrong))).argmax()])
        start = max(min(densest - SECOND // 2, extent - _WINDOW), 0) if extent > _WINDOW + SECOND else 0
        end = start + _WINDOW if extent > _WINDOW + SECOND else extent
        lanes = [
            Lane(name, *(_bars(events, paired, label, start, end) for events, paired in sides))
            for label, name in enumerate(timeline.names)
        ]
        lanes.sort(key=lambda lane: -len(lane.true) - len(lane.found))
        return Strip(
            row,
            start / SECOND,
            end / SECOND,
            [lane for lane in lanes[:_MOST_LANES] if lane.true or lane.found],
        )

    def psd_roc(self, name: str) -> list[tuple[Array, Array]]:
        """Return the corners of the overall curve and then of each label's, in the unit square."""
        formula = EVENT_BUILDERS[name]()
        assert isinstance(formula, PsdsFormula)
        roc, rows = PsdRoc(self.timeline, formula), np.arange(len(self.timeline))
        return [
            (np.append(rates / formula.max_false_alarms, 1).repeat(2)[1:-1], np.nan_to_num(hits).repeat(2))
            for rates, hits in (roc.curve(rows), *roc.label_curves(rows).values())
        ]


def _bars(events: Events, is_paired: Array, label: int, start: int, end: int) -> list[Bar]:
    shown = (events.labels == label) & (events.offsets > start) & (events.onsets < end)
    times = (each[shown].clip(start, end) / SECOND for each in (events.onsets, events.offsets))
    return list(map(Bar, *(each.tolist() for each in times), is_paired[shown].tolist()))
