"""Allowances for the metrics of tags, which rest on each tag's few positives.

Counts have a row a unit and a column a tag.
"""

from collections.abc import Callable

import numpy as np

from voxeval.metrics import tagwise
from voxeval.metrics.formulas import divide
from voxeval.metrics.inputs import Array, Floats
from voxeval.metrics.steps import Steps
from voxeval.metrics.tagwise import Tallies
from voxeval.stats.allowances import Allowance, degrees_of

_PLENTY = 30  # of positives: from about here on, the jackknife sees their spread for itself
_SLOW_BIAS = 1.5  # Quenouille's estimate finds only part of the bias of a ratio of very few rows


def held_out_precision(tag: Steps) -> float:
    """Average precision without its optimism. ``tag`` counts all rows, and then all but each unit's.

    A positive always counts itself, and often its group, among the hits. Here its precision is read from
    the other units. Where none of their rows scores as high, the first that they have stands in.
    """
    if not tag.gained.size:
        return np.nan
    own, tp = tag.gained[0] - tag.gained[1:], tag.gained[1:].cumsum(axis=1)
    reached = tp + tag.fp[1:]
    starts_with_hit = ((tp > 0) & (tp == reached)).any(axis=1, keepdims=True)
    precisions = np.where(reached > 0, tp / np.maximum(reached, 1), starts_with_hit)
    return float((own * precisions).sum() / own.sum())


def of_average_precision(optimism: float, positives: Array) -> Allowance:
    if not positives.any():
        return Allowance()
    return Allowance(below=max(float(optimism), 0), rows=_rows_of_mean(positives.sum(axis=0)))


def of_roc_auc(positives: Array, sizes: Array) -> Allowance:
    negatives = sizes[:, None] - positives
    scored = positives.any(axis=0) & negatives.any(axis=0)
    if not scored.any():
        return Allowance()
    sides = np.stack([positives[:, scored], negatives[:, scored]])
    scarce = 1 / (1 / sides.sum(axis=1)).sum(axis=0)
    # An area varies less than a share of the positives (Hanley and McNeil).
    return Allowance(rows=2 * _rows_of_mean(scarce), degrees=degrees_of(np.count_nonzero(sides, axis=1)))


def of_share(counted: Array) -> Allowance:
    """For a share of so many cells in each unit, which may be far fewer than the rows."""
    if not counted.any():
        return Allowance()
    return Allowance(rows=float(counted.sum()), degrees=degrees_of(_holders(counted[:, None])))


def of_pooled_ratio(ratio: Callable[[Tallies], Floats], each: Tallies) -> Allowance:
    return of_share(_denominators(ratio, each).sum(axis=1))


def of_mean_ratio(ratio: Callable[[Tallies], Floats], each: Tallies, values: Floats) -> Allowance:
    """``values`` are the score, then the score without each unit."""
    if not each.true.any():
        return Allowance()
    counted = _denominators(ratio, each)[:, each.true.any(axis=0)]
    bias = _SLOW_BIAS * float(np.nan_to_num((len(values) - 2) * (values[1:].mean() - values[0])))
    return Allowance(
        below=max(bias, 0),
        above=max(-bias, 0),
        rows=_rows_of_mean(np.maximum(counted.sum(axis=0), 1)),
        degrees=degrees_of(_holders(counted)),
    )


def _denominators(ratio: Callable[[Tallies], Floats], each: Tallies) -> Array:
    if ratio is tagwise.f1:
        return np.asarray(each.true + each.predicted - each.tp)
    return each.true if ratio is tagwise.recall else each.predicted


def _holders(counted: Array) -> Floats:
    """Kish's count of the equal units that would hold each column's cells; at least 1."""
    return np.maximum(divide(counted.sum(axis=0) ** 2, (counted**2).sum(axis=0), 0.0), 1)


def _rows_of_mean(counts: Array) -> float:
    """Count the independent rows whose share is as sure as the mean of shares of so many rows each."""
    counts = counts[counts > 0]
    return float(len(counts) ** 2 / np.sum(1 / (counts * (1 + counts / _PLENTY))))
