"""Each metric of tags as arithmetic on validated rows, written once. Undefined values are NaN."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from voxeval.errors import refuse_unknown
from voxeval.metrics.formulas import divide
from voxeval.metrics.inputs import Array, Floats

_CELLS = 1 << 16  # scores that are compared at once, and stay in the processor's cache


class Tallies(NamedTuple):
    """Each tag's hits, true rows and predicted rows, along the last axis."""

    tp: Array
    true: Array
    predicted: Array


def tallies(truth: Array, decisions: Array) -> Tallies:
    return Tallies((truth & decisions).sum(axis=0), truth.sum(axis=0), decisions.sum(axis=0))


def precision(counts: Tallies) -> Floats:
    return divide(counts.tp, counts.predicted, np.nan)


def recall(counts: Tallies) -> Floats:
    return divide(counts.tp, counts.true, np.nan)


def f1(counts: Tallies) -> Floats:
    return divide(2 * counts.tp, counts.true + counts.predicted, np.nan)


def ratios(ratio: Callable[[Tallies], Floats], counts: Tallies) -> Floats:
    """Return a value for each tag with positives. One that is never predicted has a precision of 0."""
    return np.where(counts.true > 0, np.nan_to_num(ratio(counts)), np.nan)


def pooled(ratio: Callable[[Tallies], Floats], counts: Tallies) -> Floats:
    """Add up the tags first, so that a false alarm counts even on a tag without positives."""
    total = Tallies(*(each.sum(axis=-1) for each in counts))
    return np.where(total.true > 0, ratio(total), np.nan)


def mean_of_defined(values: Floats, weights: Array | int = 1) -> Floats:
    """Average along the last axis, over the tags that have a value."""
    shares = ~np.isnan(values) * weights
    return divide(np.nansum(values * shares, axis=-1), shares.sum(axis=-1), np.nan)


def overall(ratio: Callable[[Tallies], Floats], is_pooled: bool, counts: Tallies) -> Floats:
    """Return the micro average or else the macro one."""
    return pooled(ratio, counts) if is_pooled else mean_of_defined(ratios(ratio, counts))


def averaged(values: Floats, support: Callable[[], Array], average: str | None) -> Floats:
    """Combine one value a tag. Only a weighted mean pays for counting the ``support``."""
    refuse_unknown("average", [average], ["macro", "weighted", "micro", None])
    if average is None:
        return values
    return mean_of_defined(values, support() if average == "weighted" else 1)


def d_prime(auc: float) -> float:
    """Return the distance between two unit normal distributions that have this area under their ROC curve."""
    if auc in (0, 1):
        return math.inf if auc else -math.inf
    return math.nan if math.isnan(auc) else math.sqrt(2) * NormalDist().inv_cdf(auc)


def label_precisions(truth: Array, scores: Array) -> tuple[Array, Floats]:
    """For each true tag of each clip: its row, and the share of true tags among those ranked as high there."""
    rows, tags = np.divmod(np.flatnonzero(truth), truth.shape[1])
    precisions, step = np.empty(len(rows)), math.ceil(_CELLS / truth.shape[1])
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        as_high = scores[rows[part]] >= scores[rows[part], tags[part], None]
        precisions[part] = (as_high & truth[rows[part]]).sum(axis=1) / as_high.sum(axis=1)
    return rows, precisions
