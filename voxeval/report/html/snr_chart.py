"""Lay out a stress test's score against SNR, from its JSON values. ``y`` runs downwards, as in SVG."""

import math
from typing import Any, NamedTuple

from voxeval.report.html.marks import CategoryMark, mark

WIDTH, HEIGHT = 440, 220
_MARGIN, _DODGE, _CLEAN_GAP = 25, 5, 70


class Point(NamedTuple):
    x: float
    y: float
    y_low: float
    y_high: float


class SnrCurve(NamedTuple):
    name: str
    mark: CategoryMark
    points: list[Point]


class Chart(NamedTuple):
    """The ticks are pairs of a position and a text."""

    curves: list[SnrCurve]
    clean: Point
    y_null: float
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    width: int = WIDTH
    height: int = HEIGHT


def snr_chart(stress: dict[str, Any]) -> Chart | None:
    """There is none without noise, or with a score that is undefined."""
    noisy = {
        noise: [stress["conditions"][name] for name in names] for noise, names in stress["by_snr"].items()
    }
    everything = [each for conditions in noisy.values() for each in conditions]
    lows = [stress["clean"]["low"], stress["null"], *(each["score"]["low"] for each in everything)]
    if not everything or None in lows:
        return None
    levels = sorted({each["settings"]["snr"] for each in everything})
    bottom = math.floor(4 * min(0, *lows)) / 4

    def across(snr: float) -> float:
        along = (snr - levels[0]) / (levels[-1] - levels[0]) if len(levels) > 1 else 0.5
        return float(round(_MARGIN + along * (WIDTH - 2 * _MARGIN - _CLEAN_GAP), 1))

    def down(value: float) -> float:
        return round(HEIGHT * (1 - value) / (1 - bottom), 1)

    def point(x: float, score: dict[str, float]) -> Point:
        return Point(x, down(score["value"]), down(score["low"]), down(score["high"]))

    curves = []
    for at, (noise, conditions) in enumerate(noisy.items()):
        aside = _DODGE * (at - (len(noisy) - 1) / 2)  # so that the intervals do not hide each other
        points = [point(across(each["settings"]["snr"]) + aside, each["score"]) for each in conditions]
        curves.append(SnrCurve(noise, mark(at), points))
    return Chart(
        curves,
        point(WIDTH - _MARGIN, stress["clean"]),
        down(stress["null"]),
        [*((across(snr), f"{snr:g}") for snr in levels), (WIDTH - _MARGIN, "clean")],
        [(down(quarter / 4), f"{quarter / 4:g}") for quarter in range(round(4 * bottom), 5)],
    )
