"""Metrics of the trade between hits and false alarms, as arithmetic on the counts along a ROC curve.

Counts are all that they take, so a jackknife can subtract a group's rows instead of ranking anew.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from voxeval.metrics.inputs import Array, Floats
from voxeval.metrics.scores import Scored, levels, run_starts, sorted_sides

_STRETCH = 64
_SLACK = 1 + 1e-12  # 0.29 * 100 is just short of 29 in floating point


class RocCounts(NamedTuple):
    """Positives and negatives accepted as the threshold falls, from none to all. Points may repeat."""

    tp: Floats
    fp: Floats

    def corners(self) -> "RocCounts":
        """Leave out the points within upright and level stretches. No point may repeat."""
        tp, fp = self
        turns = np.ones(len(tp), bool)
        turns[1:-1] = (tp[:-2] != tp[2:]) & (fp[:-2] != fp[2:])
        return RocCounts(tp.compress(turns), fp.compress(turns))


@dataclass(frozen=True)
class OfCurve:
    """A formula of a curve with both classes, as a function of rows.

    ``sketch`` takes the sorted scores of both sides, and spares time by giving only the points that matter.
    """

    formula: Callable[[RocCounts], float]
    sketch: Callable[[Array, Array], RocCounts] | None = None

    def __call__(self, binary: Scored) -> float:
        if binary.weights is not None:
            _, tp, fp = levels(binary)
            return self.of(RocCounts(np.append(0, tp), np.append(0, fp)))
        positives, negatives = sorted_sides(binary)
        if not (len(positives) and len(negatives)):
            return np.nan
        return self.formula((self.sketch or curve_of_sorted)(positives, negatives))

    def of(self, curve: RocCounts) -> float:
        return self.formula(curve) if curve.tp[-1] and curve.fp[-1] else np.nan


def curve_of_sorted(positives: Array, negatives: Array) -> RocCounts:
    """Take a point just above and a point at each positive score: between those, the curve is level."""
    if not (len(positives) and len(negatives)):
        return RocCounts(np.array([0.0, len(positives)]), np.array([0.0, len(negatives)]))
    starts = run_starts(positives)
    thresholds = positives[starts]
    below = negatives.searchsorted(thresholds)
    tied = (negatives.take(below, mode="clip") == thresholds).nonzero()[0]
    misses, rejections = np.zeros((2, 2 * len(starts) + 2))
    misses[1:-1:2], misses[2:-2:2], misses[-2:] = starts, starts[1:], len(positives)
    rejections[1:-1:2], rejections[2::2], rejections[-1] = below, below, len(negatives)
    rejections[2 * tied + 2] = negatives.searchsorted(thresholds[tied], "right")
    return RocCounts(len(positives) - misses[::-1], len(negatives) - rejections[::-1])


def near_equal_errors(positives: Array, negatives: Array) -> RocCounts:
    """Sketch the curve between the two positive scores where misses overtake false alarms."""

    def misses_lead(rank: int) -> bool:
        threshold = positives[rank]
        missed, rejected = int(positives.searchsorted(threshold)), int(negatives.searchsorted(threshold))
        return missed * len(negatives) > (len(negatives) - rejected) * len(positives)

    first = bisect_left(range(len(positives)), True, key=misses_lead)
    # One score further down guards against rounding, where the rates are exactly equal at a point.
    lower = positives.searchsorted(positives[first - 1])
    thresholds = np.unique(positives[np.clip([lower - 1, lower, first], 0, len(positives) - 1)])[::-1]

    def accepted(side: Array) -> Floats:
        rejected = np.column_stack([side.searchsorted(thresholds, "right"), side.searchsorted(thresholds)])
        return np.concatenate(([0.0], len(side) - rejected.ravel(), [len(side)]))

    return RocCounts(accepted(positives), accepted(negatives))


def near_least_cost(
    positives: Array, negatives: Array, miss_weight: float, false_alarm_weight: float
) -> RocCounts:
    """Sketch the curve at those stretches of the positive scores that may hold the best threshold."""
    edges = np.append(positives[::_STRETCH], positives[-1])
    misses = positives.searchsorted(edges) * (miss_weight / len(positives))
    false_alarms = (1 - negatives.searchsorted(edges) / len(negatives)) * false_alarm_weight
    # No threshold in a stretch misses less than its lower edge, or raises fewer alarms than its upper one.
    hopeful = np.flatnonzero(misses[:-1] + false_alarms[1:] <= (misses + false_alarms).min())
    thresholds = positives[hopeful[0] * _STRETCH : (hopeful[-1] + 1) * _STRETCH + 1]
    tp, fp = (
        np.concatenate(([0.0], len(side) - side.searchsorted(thresholds)[::-1], [len(side)]))
        for side in (positives, negatives)
    )
    return RocCounts(tp, fp)


def equal_error_rate(curve: RocCounts) -> float:
    tp, fp = curve
    end = bisect_left(range(len(tp)), 1, key=lambda point: fp[point] / fp[-1] + tp[point] / tp[-1])
    false_alarms, hits = fp[end - 1 : end + 1] / fp[-1], tp[end - 1 : end + 1] / tp[-1]
    return float(np.interp(1, false_alarms + hits, false_alarms))  # where false alarms = 1 - hits


def min_dcf(curve: RocCounts, miss_weight: float, false_alarm_weight: float) -> float:
    tp, fp = curve
    best = (fp * (false_alarm_weight / miss_weight * tp[-1] / fp[-1]) - tp).argmin()
    return float(miss_weight * (1 - tp[best] / tp[-1]) + false_alarm_weight * (fp[best] / fp[-1]))


def miss_rate_at(curve: RocCounts, false_alarm_rate: float) -> float:
    tp, fp = curve
    last = fp.searchsorted(false_alarm_rate * fp[-1] * _SLACK, "right") - 1
    return float(1 - tp[last] / tp[-1])


def false_alarm_rate_at(curve: RocCounts, miss_rate: float) -> float:
    tp, fp = curve
    return float(fp[tp.searchsorted(tp[-1] - miss_rate * tp[-1] * _SLACK)] / fp[-1])


def partial_auc(curve: RocCounts, max_false_alarm_rate: float) -> float:
    tp, fp = curve
    limit = max_false_alarm_rate * fp[-1]
    end = fp.searchsorted(limit)
    last = np.interp(limit, fp[end - 1 : end + 1], tp[end - 1 : end + 1])
    height = np.trapezoid(np.append(tp[:end], last), np.append(fp[:end], limit)) / (limit * tp[-1])
    by_chance = max_false_alarm_rate / 2
    return float(1 + (height - by_chance) / (1 - by_chance)) / 2  # McClish's scale


def min_cllr(curve: RocCounts) -> float:
    """The best rising map of scores gives each edge of the convex hull its slope as a likelihood ratio."""
    tp, fp = convex_hull(curve)
    positives, negatives = np.diff(tp) / tp[-1], np.diff(fp) / fp[-1]
    mixed = (positives > 0) & (negatives > 0)
    positives, negatives = positives[mixed], negatives[mixed]
    both = positives + negatives
    return min(float(positives @ np.log2(both / positives) + negatives @ np.log2(both / negatives)) / 2, 1.0)


def convex_hull(curve: RocCounts) -> RocCounts:
    """Pool adjacent violators: in sweeps over all points while that pays, and then point by point."""
    tp, fp = curve
    # A vertex is reached by a hit and left by a false alarm. This also drops repeats of a point.
    kept = np.append(True, tp[1:] > tp[:-1])
    kept[-1] = True
    while True:
        tp, fp = tp.compress(kept), fp.compress(kept)
        rise, run = tp[1:] - tp[:-1], fp[1:] - fp[:-1]
        kept = np.ones(len(tp), bool)
        kept[1:-1] = rise[:-1] * run[1:] > rise[1:] * run[:-1]
        if np.count_nonzero(kept) > 0.9 * len(kept) - 10:
            return _hull_by_point(RocCounts(tp, fp))


def _hull_by_point(curve: RocCounts) -> RocCounts:
    hull: list[tuple[float, float]] = []
    for tp, fp in zip(curve.tp.tolist(), curve.fp.tolist(), strict=True):
        while len(hull) > 1:
            (tp_before, fp_before), (tp_last, fp_last) = hull[-2:]
            if (tp_last - tp_before) * (fp - fp_last) > (tp - tp_last) * (fp_last - fp_before):
                break
            hull.pop()
        hull.append((tp, fp))
    return RocCounts(*np.array(hull).T)
