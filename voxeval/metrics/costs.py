"""Metrics that read scores as natural log-likelihood ratios, and charge each row by itself."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from voxeval.metrics.inputs import Array, Floats
from voxeval.metrics.labels import CHUNK
from voxeval.metrics.scores import Scored


@dataclass(frozen=True)
class OfCosts:
    """The mean cost of the positives plus that of the negatives, as a function of rows."""

    of_positives: Callable[[Array], Floats]
    of_negatives: Callable[[Array], Floats]

    def __call__(self, binary: Scored) -> float:
        truth, scores, weights = binary
        total = 0.0
        for side, cost in ((truth, self.of_positives), (~truth, self.of_negatives)):
            size = np.count_nonzero(side) if weights is None else weights.compress(side).sum()
            if not size:
                return np.nan
            for start in range(0, len(side), CHUNK):
                rows = slice(start, start + CHUNK)
                costs = cost(scores[rows].compress(side[rows]))
                total += (
                    costs.sum() if weights is None else costs @ weights[rows].compress(side[rows])
                ) / size
        return float(total)


def error_weights(p_target: float, c_miss: float, c_fa: float) -> tuple[float, float]:
    """Weigh the miss and the false alarm rate so that the better constant decision costs 1."""
    miss, false_alarm = p_target * c_miss, (1 - p_target) * c_fa
    return miss / min(miss, false_alarm), false_alarm / min(miss, false_alarm)


def act_dcf(miss_weight: float, false_alarm_weight: float) -> OfCosts:
    threshold = np.float64(math.log(false_alarm_weight / miss_weight))  # a bare float would round to float32
    return OfCosts(
        lambda scores: (scores < threshold).astype(np.float64) * miss_weight,
        lambda scores: (scores >= threshold).astype(np.float64) * false_alarm_weight,
    )


def _half_bits(against: Floats) -> Floats:
    """Return log2(1 + exp(x)) / 2 without overflow. This is several times quicker than ``logaddexp``."""
    bits: Floats = np.exp(-np.abs(against))
    np.log1p(bits, out=bits)
    bits += np.maximum(against, 0)
    bits *= 1 / math.log(4)
    return bits


cllr = OfCosts(
    lambda scores: _half_bits(-scores.astype(np.float64, copy=False)),
    lambda scores: _half_bits(scores.astype(np.float64, copy=False)),
)
