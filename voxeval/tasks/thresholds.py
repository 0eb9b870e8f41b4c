"""Where scores turn into decisions, and how far a wrong decision lay from there."""

import numpy as np

from voxeval.metrics.inputs import Array
from voxeval.tasks.base import are_probabilities


def usual_threshold(scores: Array) -> float:
    return 0.5 if are_probabilities(scores) else 0.0


def thresholds_behind(scores: Array, decided: Array, stated: float | None) -> Array:
    """Return the threshold of each column of scores.

    A model that made its own decisions states none. If the usual one does not explain them, it is the score that
    as many rows reach as were decided for.

    >>> thresholds_behind(np.array([[0.1], [0.3], [0.9]]), np.array([[False], [True], [True]]), None).tolist()
    [0.3]
    """
    if stated is None and np.array_equal(scores >= usual_threshold(scores), decided):
        stated = usual_threshold(scores)
    if stated is not None:
        return np.full(scores.shape[1], stated)
    ranked = np.vstack([np.sort(scores, axis=0), np.nextafter(scores.max(axis=0), np.inf)])
    return np.asarray(ranked[np.count_nonzero(~decided, axis=0), np.arange(scores.shape[1])])


def worst_distances(scores: Array, truth: Array, decided: Array, thresholds: Array) -> Array:
    """Return how far on the wrong side of its threshold each row's worst wrong decision lay."""
    past = np.where(truth, thresholds - scores, scores - thresholds)
    return np.asarray(past.max(axis=1, where=truth != decided, initial=0))
