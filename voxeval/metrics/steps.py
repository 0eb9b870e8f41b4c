"""The counting core of tags: where each tag's positives stand among its negatives.

Positives are few, so the curves are counted only at their scores. Tied rows share a step.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from voxeval.metrics.formulas import divide
from voxeval.metrics.inputs import Array, Floats

_BLOCK = 16  # columns that are copied together, so that each cache line is read once


class Steps(NamedTuple):
    """One tag's counts at each distinct score of a positive, highest first along the last axis.

    ``gained`` are the positives with that score and ``tied`` the negatives. ``fp`` are the negatives at
    or above it. Leading axes, which ``negatives`` shares, stand for several sets of rows.
    """

    gained: Array
    tied: Array
    fp: Array
    negatives: Array


def average_precision(steps: Steps) -> Floats:
    tp = steps.gained.cumsum(axis=-1)
    precisions = tp / np.maximum(tp + steps.fp, 1)
    return divide((steps.gained * precisions).sum(axis=-1), steps.gained.sum(axis=-1), np.nan)


def roc_auc(steps: Steps) -> Floats:
    pairs = steps.gained.sum(axis=-1) * steps.negatives
    lost = (steps.gained * (steps.fp - steps.tied / 2)).sum(axis=-1)
    return divide(pairs - lost, pairs, np.nan)


def columns(table: Array) -> Iterator[Array]:
    """Yield a contiguous copy of each column."""
    for start in range(0, table.shape[1], _BLOCK):
        yield from table[:, start : start + _BLOCK].copy().T.copy()


def positive_rows(truth: Array) -> list[Array]:
    """Return the rows that have each tag."""
    rows, tags = np.divmod(np.flatnonzero(truth), truth.shape[1])
    ends = np.bincount(tags, minlength=truth.shape[1]).cumsum()
    return np.split(rows[tags.argsort()], ends[:-1])


def of_each_tag(area: Callable[[Steps], Floats], truth: Array, scores: Array) -> Floats:
    """Return one area a tag, with one sort of its scores."""
    tags = zip(positive_rows(truth), columns(scores), strict=True)
    return np.array([area(_steps(rows, column)) for rows, column in tags])


def _steps(positives: Array, column: Array) -> Steps:
    thresholds, gained = (each[::-1] for each in np.unique(column[positives], return_counts=True))
    column.sort()
    below = column.searchsorted(thresholds)
    tied = column.searchsorted(thresholds, "right") - below - gained
    return Steps(gained, tied, len(column) - below - gained.cumsum(), np.array(len(column) - len(positives)))
