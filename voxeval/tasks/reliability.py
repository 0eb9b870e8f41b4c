"""How often a model is right when it says so: the points of a reliability diagram."""

from typing import NamedTuple

import numpy as np

from voxeval.metrics.inputs import Array
from voxeval.tasks.scales import are_probabilities

_BINS = 10


class Bin(NamedTuple):
    stated: float
    observed: float
    n_rows: int


def reliability(happened: Array, probabilities: Array) -> list[Bin]:
    """Return nothing unless the scores are probabilities."""
    if not are_probabilities(probabilities):
        return []
    bins = np.minimum((probabilities * _BINS).astype(int), _BINS - 1)
    sizes, stated, observed = (np.bincount(bins, weights) for weights in (None, probabilities, happened))
    return [
        Bin(stated[at] / sizes[at], observed[at] / sizes[at], int(sizes[at])) for at in np.flatnonzero(sizes)
    ]
