"""Learn, without ids, a space in which the clips of one source lie close together.

A clip's nearest neighbours are mostly of its own source, so their differences show how one source varies.
Whitening by those differences finds better neighbours, and a few rounds of that come near to what linear
discriminant analysis would do with the true ids.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import eigh
from scipy.sparse import coo_array
from threadpoolctl import threadpool_limits

from voxeval.leakage.matching.neighbours import Neighbours, nearest
from voxeval.metrics.inputs import Array
from voxeval.runtime import Runtime

_ROUNDS, _NEIGHBOURS = 5, 4
_MOST_DIMENSIONS = 256
_MOST_RATIO = 6  # of a direction's variance over all clips to that within a source
_FIRST_SHRINKAGE, _SHRINKAGE = 0.5, 0.1


class Space(NamedTuple):
    """The clips, in an order that depends on their vectors alone: ``rows`` has each one's place in the table.

    Attributes
    ----------
    centred : array
        The vectors, standardised and without their stratum's mean.
    broad : array
        Scaled so that a source varies alike in every direction. The plainest differences, such as sex, dominate.
    fine : array
        The same with no direction allowed to dominate, which tells similar voices apart.
    strata, copies : array
        Each clip's stratum, and a number that it shares with its copies.
    """

    rows: Array
    centred: Array
    broad: Array
    fine: Array
    strata: Array
    copies: Array


def learn_space(vectors: Array, strata: Array, copies: Array, runtime: Runtime) -> Space:
    """``vectors`` has a row for each clip: its descriptors, or any embedding."""
    rows = pd.util.hash_pandas_object(pd.DataFrame(vectors), index=False).to_numpy().argsort(kind="stable")
    strata, copies = pd.factorize(strata[rows])[0], copies[rows]
    with threadpool_limits(1):  # so that sums round alike on any number of cores
        centred = _centred(vectors[rows].astype(np.float64), strata)
        total = _covariance(centred)
        broad = fine = centred @ eigh(total, _shrunk(total, _FIRST_SHRINKAGE))[1].astype(np.float32)
        for _ in range(_ROUNDS):
            near = neighbours(fine, copies, _NEIGHBOURS, runtime)
            within = _covariance(centred[near.query] - centred[near.found]) / 2
            ratios, axes = eigh(total, _shrunk(within, _SHRINKAGE))
            ratios = ratios.clip(1e-9)
            broad = centred @ axes.astype(np.float32)
            # A direction in which neighbours differ as much as any two clips is mostly noise.
            weights = np.minimum(ratios / 2, 1) * np.sqrt(np.minimum(_MOST_RATIO / ratios, 1))
            fine = broad * weights.astype(np.float32)
    return Space(rows, centred, broad, fine, strata, copies)


def neighbours(vectors: Array, owners: Array, count: int, runtime: Runtime) -> Neighbours:
    """Return each vector's nearest of other owners, however far they are."""
    return nearest(vectors, owners, count, -0.999, runtime.local)


def sums_by(codes: Array, values: Array) -> Array:
    """Add up the rows that share a code."""
    members = coo_array((np.ones(len(codes), values.dtype), (codes, np.arange(len(codes)))))
    sums: Array = members.tocsr() @ values
    return sums


def _centred(vectors: Array, strata: Array) -> Array:
    """Without its mean, a class does not pass for a source. A rare class keeps part of it, as that is its clips'."""
    vectors -= vectors.mean(axis=0)
    vectors -= (sums_by(strata, vectors) / (np.bincount(strata)[:, None] + 1))[strata]
    vectors /= vectors.std(axis=0) + 1e-9
    if vectors.shape[1] > _MOST_DIMENSIONS:
        vectors = vectors @ eigh(_covariance(vectors))[1][:, -_MOST_DIMENSIONS:]
    return vectors.astype(np.float32)


def _covariance(centred: Array) -> Array:
    covariance: Array = (centred.T @ centred).astype(np.float64) / max(1, len(centred))
    return covariance


def _shrunk(covariance: Array, shrinkage: float) -> Array:
    sphere = np.eye(len(covariance)) * (covariance.diagonal().mean() + 1e-6)
    shrunk: Array = (1 - shrinkage) * covariance + shrinkage * sphere
    return shrunk
