"""Detection's section of a result: the scores of each class, the operating points and the DET curve."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from voxeval.metrics.inputs import Array
from voxeval.metrics.scores import Scored, levels
from voxeval.tasks.classification.breakdown import ClassBreakdown, thinned
from voxeval.tasks.scorer import Grid

_BINS, _DET_EDGE = 60, 0.001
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


class Histogram(NamedTuple):
    """The rows of each class in bins of the score. ``edges`` has one more value."""

    edges: list[float]
    positives: list[int]
    negatives: list[int]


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

    def histogram(self) -> Histogram:
        scores, truth, *_ = self._trials
        edges = np.histogram_bin_edges(scores, _BINS)
        return Histogram(
            edges.tolist(), *(np.histogram(scores[side], edges)[0].tolist() for side in (truth, ~truth))
        )

    def operating_points(self) -> tuple[list[OperatingPoint], int]:
        """Count the decisions at round thresholds, and as they were scored. Say which of the points that is."""
        scores, truth, decided, scored_at = self._trials
        edges = np.histogram_bin_edges(scores, _BINS)

        def point(called: Array, threshold: float | None) -> OperatingPoint:
            along = None if threshold is None else float(np.interp(threshold, edges[[0, -1]], [0, 1]))
            cells = truth & called, truth & ~called, ~truth & called, ~truth & ~called
            return OperatingPoint(threshold, along, *(int(np.count_nonzero(cell)) for cell in cells))

        scale = 10.0 ** (1 - math.floor(math.log10(edges[1] - edges[0])))
        steps = set((np.floor(edges * scale) / scale).tolist())
        points = [point(scores >= each, each) for each in sorted(steps - {scored_at})]
        is_explained = np.array_equal(scores >= scored_at, decided)
        at = sum(each < scored_at for each in steps) if is_explained else 0
        points.insert(at, point(decided, scored_at if is_explained else None))
        return points, at

    def det_curve(self) -> tuple[Array, Array]:
        """Return false alarms and misses as positions along the axes."""
        false_alarms, hits = levels(Scored(self._trials.truth, self._trials.scores, None)).rates()
        return thinned(self.along_det_axis(false_alarms), self.along_det_axis(1 - hits))

    @staticmethod
    def along_det_axis(rates: Any) -> Any:
        """Place rates from 0 to 1 on the normal deviate scale, which runs from 0.1% to 60%."""
        low, high = ndtri([_DET_EDGE, 0.6])
        return (ndtri(np.clip(rates, _DET_EDGE, 0.6)) - low) / (high - low)
