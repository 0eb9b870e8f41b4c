"""Lay out a baseline's history, from its JSON values. ``y`` runs downwards, as in SVG."""

import math
from typing import Any, NamedTuple

from matplotlib.ticker import MaxNLocator

from voxeval.catalogue.gate import FALLS
from voxeval.report.html.snr_chart import HEIGHT, WIDTH, Point

_MARGIN, _MOST_DATES = 30, 5


class Update(NamedTuple):
    point: Point
    entry: dict[str, Any]
    has_fallen: bool


class HistoryChart(NamedTuple):
    """The ticks are pairs of a position and a text."""

    metric: str
    updates: list[Update]
    y_reference: float | None
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    width: int = WIDTH
    height: int = HEIGHT


def history_chart(history: list[dict[str, Any]]) -> HistoryChart:
    """It has the updates that were scored by the latest one's metric."""
    entries = [entry for entry in history if entry["metric"] == history[-1]["metric"]]
    spans = [
        [entry["value"] if entry[end] is None else entry[end] for end in ("value", "low", "high")]
        for entry in entries
    ]
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(
        min(map(min, spans)) - 1e-3, max(map(max, spans)) + 1e-3
    )

    def across(position: int) -> float:
        along = position / (len(entries) - 1) if len(entries) > 1 else 0.5
        return round(_MARGIN + along * (WIDTH - 2 * _MARGIN), 1)

    def down(value: float) -> float:
        return round(float(HEIGHT * (ticks[-1] - value) / (ticks[-1] - ticks[0])), 1)

    updates = [
        Update(Point(across(position), *map(down, span)), entry, not FALLS.isdisjoint(entry["accepted"]))
        for position, (entry, span) in enumerate(zip(entries, spans, strict=True))
    ]
    dated = updates[:: -math.ceil(len(updates) / _MOST_DATES)]
    return HistoryChart(
        entries[-1]["metric"],
        updates,
        next((each.point.y for each in reversed(updates) if each.entry["reference"]), None),
        [(each.point.x, each.entry["date"] or "undated") for each in dated],
        [(down(tick), f"{round(tick, 9):zg}") for tick in ticks],
    )
