"""Detection's section of a result: the scores of each class, the operating points and the DET curve."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from voxeval.metrics.inputs import Array
from voxeval.metrics.scores import Scored, levels
from voxeval.tasks.classification.breakdown import ClassBreakdown, Fraction, thinned
from voxeval.tasks.scorer import Grid

_BINS, _STOPS = 60, 60
_TICKS = (0.5, 0, 1, 0.1, 0.9, 0.01, 0.99, 0.001, 0.999, 0.0001, 0.9999)  # those that matter most come first
_TICK_ROOM = 0.085  # of an axis
_OPTIMISTIC = "These counts are optimistic: their threshold was chosen on the same rows."


class Trials(NamedTuple):
    """Each row's score, whether it is positive and whether it was called so; and the threshold behind that."""

    scores: Array
    truth: Array
    decided: Array
    threshold: float


class OperatingPoint(NamedTuple):
    """``along`` places the threshold in the histogram, from 0 to 1. Some decisions follow no threshold."""

    threshold: float | None
    along: float | None
    tp: int
    fn: int
    fp: int
    tn: int

    @property
    def miss_rate(self) -> float:
        return Fraction(self.fn, self.tp + self.fn).value

    @property
    def false_alarm_rate(self) -> float:
        return Fraction(self.fp, self.fp + self.tn).value


class Histogram(NamedTuple):
    """The rows of each class in bins of the score. ``edges`` has one more value.

    If it ``is_cut``, the bins at its ends also hold the scores beyond them.
    """

    edges: list[float]
    positives: list[int]
    negatives: list[int]
    is_cut: bool


@dataclass(frozen=True)
class DetectionBreakdown(ClassBreakdown):
    """The counts are ``optimistic`` if their threshold was chosen on the same rows."""

    optimistic: bool
    trials: Callable[[], Trials]

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "positive": self.scorer.positive, "optimistic": self.optimistic}

    def remarks(self) -> list[str]:
        return [*super().remarks(), *([_OPTIMISTIC] if self.optimistic else [])]

    def details(self) -> Iterator[str | Grid]:
        if self.optimistic:
            yield _OPTIMISTIC
        yield self.confusion_grid()

    @cached_property
    def _trials(self) -> Trials:
        return self.trials()

    @cached_property
    def _edges(self) -> Array:
        """A few far-off scores must not squeeze all the others into one bin."""
        scores, truth, *_ = self._trials
        ends = np.array([np.quantile(scores[side], [0.01, 0.99]) for side in (truth, ~truth) if side.any()])
        reach = np.ptp(ends) / 2
        low, high = ends.min() - reach, ends.max() + reach
        return np.histogram_bin_edges(scores.clip(low, high) if reach else scores, _BINS)

    def histogram(self) -> Histogram:
        (scores, truth, *_), edges = self._trials, self._edges
        inside = scores.clip(edges[0], edges[-1])
        positives, negatives = (np.histogram(inside[side], edges)[0].tolist() for side in (truth, ~truth))
        return Histogram(edges.tolist(), positives, negatives, bool((inside != scores).any()))

    def operating_points(self) -> tuple[list[OperatingPoint], int]:
        """Count the decisions at some thresholds, and as they were scored. Say which of the points that is."""
        scores, truth, decided, scored_at = self._trials

        def point(called: Array, threshold: float | None) -> OperatingPoint:
            along = None if threshold is None else float(np.interp(threshold, self._edges[[0, -1]], [0, 1]))
            cells = truth & called, truth & ~called, ~truth & called, ~truth & ~called
            return OperatingPoint(threshold, along, *(int(np.count_nonzero(cell)) for cell in cells))

        steps = [each for each in self._thresholds() if not np.array_equal(scores >= each, decided)]
        points = [point(scores >= each, each) for each in steps]
        is_explained = np.array_equal(scores >= scored_at, decided)
        at = sum(each < scored_at for each in steps) if is_explained else 0
        points.insert(at, point(decided, scored_at if is_explained else None))
        return points, at

    def _thresholds(self) -> list[float]:
        """Choose thresholds by their rates, lowest first: evenly along the DET curve, and at equal errors."""
        counted = levels(Scored(self._trials.truth, self._trials.scores, None))
        false_alarms, hits = (rates[1:] for rates in counted.rates())
        x, y = self.along_det_axis(false_alarms), self.along_det_axis(1 - hits)
        # Along the frame one rate is 0 or 100%, and little is left to trade, so those steps count for less.
        is_on_frame = np.isin(false_alarms, (0, 1)) | np.isin(hits, (0, 1))
        steps = np.hypot(np.diff(x), np.diff(y)) * np.where(is_on_frame[1:] & is_on_frame[:-1], 0.1, 1)
        travelled = np.append(0, steps.cumsum())
        chosen = travelled.searchsorted(np.linspace(0, travelled[-1], _STOPS))
        equal_errors = np.abs(false_alarms - (1 - hits)).argmin()
        # Any threshold above the next lower score gives the same decisions.
        highs = counted.thresholds
        lows = np.append(highs[1:], highs[-1] - np.ptp(self._edges) / _BINS)
        return [_roundest(lows[at], highs[at]) for at in np.unique([*chosen, equal_errors])[::-1]]

    def det_curve(self) -> tuple[Array, Array]:
        """Return false alarms and misses as positions along the axes."""
        false_alarms, hits = levels(Scored(self._trials.truth, self._trials.scores, None)).rates()
        return thinned(self.along_det_axis(false_alarms), self.along_det_axis(1 - hits))

    def along_det_axis(self, rates: Any) -> Any:
        """Place rates from 0 to 1 on the normal deviate scale. Only 0 and 100% lie at its ends."""
        edge = 0.5 / len(self._trials.truth)
        return 0.5 - ndtri(np.clip(rates, edge, 1 - edge)) / ndtri(edge) / 2

    def det_ticks(self) -> list[tuple[float, str]]:
        """Give the position and the percentage of as many round rates as have room."""
        ticks: list[tuple[float, str]] = []
        for rate in _TICKS:
            along = float(self.along_det_axis(rate))
            if all(abs(along - other) > _TICK_ROOM for other, _ in ticks):
                ticks.append((along, f"{100 * rate:g}"))
        return ticks


def _roundest(low: float, high: float) -> float:
    """Find a number of few digits that is above ``low`` and at most ``high``.

    >>> _roundest(0.4871, 0.5203), _roundest(0.99999981, 0.99999993)
    (0.5, 0.9999999)
    """
    candidates = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 17))
    return next((each for each in candidates if low < each <= high), float(high))
