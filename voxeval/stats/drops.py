"""Has a model got worse? One-sided tests, for a gate that runs many of them and may seldom cry wolf."""

import math

import numpy as np
from scipy.special import ndtri, xlogy

from voxeval.metrics.inputs import Array
from voxeval.stats.intervals import t_quantile
from voxeval.stats.jackknife import Jackknife
from voxeval.stats.runs import Runs, mean_of, with_training_noise

# How far the score of one speaker, and of one class, moves between equally good models: variances on the
# arcsine scale, where a step is in proportion to the root of the error that is left.
GROUP_NOISE, CLASS_NOISE = 0.07, 0.02
_LEAST_SHARE = 0.6  # of the variance that independent rows would have
_LEAST_ROWS = 4  # of a part that could show a fall
_NO_DOUBT = 3.5  # standard errors
_MANY_PARTS, _STEADIEST = 10, 0.6
_MEDIAN_DEVIATION = 0.6745  # of a standard normal variable


def drop_margin(before: Runs, now: Runs, by_row: Jackknife, grave: float, level: float) -> float:
    """Return how large a drop chance gives with probability ``level``, by the paired t-test over groups.

    A few groups can mislead either way, so ``by_row``, the difference with the rows taken as independent,
    bounds the test. Groups that happen to agree prove no more than their rows do; and where the rows leave
    no doubt of a drop that is as large as ``grave``, the groups need not agree on it.
    """
    paired, confidence = mean_of(before).minus(mean_of(now)), 1 - 2 * level
    margin = math.inf
    if not math.isnan(paired.variance):
        error = math.sqrt(np.nanmax([paired.variance, _LEAST_SHARE * by_row.variance]))
        margin = t_quantile(paired.effective_units - 1, confidence) * error
    if not math.isnan(by_row.variance):
        margin = min(margin, max(grave, _NO_DOUBT * math.sqrt(by_row.variance)))
    return with_training_noise(margin, confidence, before, now)


def collapsed(before: Array, now: Array, sizes: Array, noise: Array | float, level: float) -> Array:
    """Mark the parts, such as classes, whose share of right rows fell by more than chance and ``noise`` allow.

    ``before`` and ``now`` have a row of shares for each run. This is the likelihood-ratio test of two
    proportions, with a continuity correction, and with Bonferroni's over the parts that are large enough to tell.
    """
    moves = _moves(before, now, sizes, noise)
    fell: Array = moves > _needed(sizes, level) * _unsteadiness(np.abs(moves[_can_move(before, sizes)]))
    return fell


def fell_clearly(before: Array, now: Array, sizes: Array, level: float) -> Array:
    """As ``collapsed``, but allow only for the drift that the runs show, or the parts if they are many."""
    moves = _moves(before, now, sizes, 0)
    usual, drift = moves[_can_move(before, sizes)], 1.0
    if len(usual) >= _MANY_PARTS:
        drift = max(drift, float(np.median(np.abs(usual - np.median(usual)))) / _MEDIAN_DEVIATION)
    fell: Array = moves > _needed(sizes, level) * drift
    return fell


def _moves(before: Array, now: Array, sizes: Array, noise: Array | float) -> Array:
    """Return each part's fall in standard errors. A rise is negative."""
    if len(before) > 1:  # runs that have broken since must not widen the test that is to catch them
        spread = _arcsine(before).var(axis=0, ddof=1)
        noise = np.maximum(noise, spread * (1 / len(before) + 1 / len(now)))
    old, new = (before.mean(axis=0) - 0.25 / sizes).clip(0), (now.mean(axis=0) + 0.25 / sizes).clip(max=1)
    deviance = 2 * sizes * (2 * _entropy((old + new) / 2) - _entropy(old) - _entropy(new))
    moves: Array = np.sign(old - new) * np.sqrt(deviance.clip(0) / (1 + noise * sizes / 2))
    return moves


def _needed(sizes: Array, level: float) -> float:
    return float(-ndtri(level / max(1, int((sizes >= _LEAST_ROWS).sum()))))


def _can_move(before: Array, sizes: Array) -> Array:
    can: Array = (sizes >= _LEAST_ROWS) & (before.mean(axis=0) < 1) & (before.mean(axis=0) > 0)
    return can


def _unsteadiness(moves: Array) -> float:
    """Where many parts hardly moved, the two models are close, and a smaller fall of one part stands out."""
    if len(moves) < _MANY_PARTS:
        return 1.0
    typical = np.sort(moves)[: len(moves) - len(moves) // 10]
    return float(np.clip(2 * np.sqrt(np.mean(typical**2)), _STEADIEST, 1))


def floor_under(share: float, size: int, noise: float, level: float) -> float:
    """Return the share under which an equally good model falls with probability ``level``."""
    centre = _arcsine(np.asarray((share * size + 3 / 8) / (size + 3 / 4)))  # Anscombe's correction
    return math.sin(max(0, float(centre + ndtri(level) * math.sqrt(2 / size + noise))) / 2) ** 2


def _arcsine(shares: Array) -> Array:
    angles: Array = 2 * np.arcsin(np.sqrt(shares.clip(0, 1)))
    return angles


def _entropy(shares: Array) -> Array:
    nats: Array = -xlogy(shares, shares) - xlogy(1 - shares, 1 - shares)
    return nats
