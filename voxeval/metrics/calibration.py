"""Metrics of probabilities, as arithmetic on validated rows."""

from typing import NamedTuple

import numpy as np

from voxeval.metrics.inputs import Array, Floats
from voxeval.metrics.scores import Scored, check_probabilities


class Binned(NamedTuple):
    """Each row's bin, the probability that it claims, and whether that came true (in part, with ties)."""

    bin: Array
    claimed: Floats
    happened: Floats


def binned(scored: Scored, bins: int) -> Binned:
    """Flat scores claim the positive class, and wide ones their likeliest. A bin holds its upper edge."""
    check_probabilities(scored.scores, "y_probability")
    if scored.scores.ndim == 1:
        claimed, happened = scored.scores, scored.truth.astype(np.float64)
    else:
        claimed, happened = scored.scores.max(axis=1), top_k_hits(scored, 1)
    # In the scores' own precision, so that 0.3 is on the edge as a float32 too.
    edges = (np.arange(1, bins) / bins).astype(claimed.dtype if claimed.dtype.kind == "f" else np.float64)
    return Binned(edges.searchsorted(claimed), claimed.astype(np.float64), happened)


def calibration_error(scored: Scored, bins: int) -> float:
    rows = binned(scored, bins)
    weights = np.ones(len(rows.bin)) if scored.weights is None else scored.weights
    return float(
        np.abs(np.bincount(rows.bin, (rows.happened - rows.claimed) * weights)).sum() / weights.sum()
    )


def brier_losses(scored: Scored) -> Floats:
    """Return each row's loss. That of two columns is halved, to equal that of one."""
    check_probabilities(scored.scores, "y_probability")
    truth, errors = scored.truth, scored.scores.astype(np.float64)
    if errors.ndim == 1:
        return np.square(errors - truth, dtype=np.float64)
    errors[np.arange(len(truth)), truth] -= 1
    losses: Floats = np.square(errors).sum(axis=1) / (2 if errors.shape[1] == 2 else 1)
    return losses


def top_k_hits(scored: Scored, k: int) -> Floats:
    """Return each row's chance that its class is among the first k, if ties are broken at random."""
    truth, scores, _ = scored
    if scores.ndim == 1:
        check_probabilities(scores, "y_score")
        truth, scores = truth.astype(np.intp), np.column_stack([1.0 - scores, scores])
    own = scores[np.arange(len(truth)), truth, None]
    hits: Floats = ((k - (scores > own).sum(axis=1)) / (scores == own).sum(axis=1)).clip(0, 1)
    return hits
