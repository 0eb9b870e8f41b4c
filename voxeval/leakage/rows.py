"""Equal and nearly equal rows of a feature table: the same clip, as far as any model can tell."""

import numpy as np
import pandas as pd

from voxeval.leakage.links import edges_of_equal
from voxeval.leakage.pairs import Pair
from voxeval.metrics.inputs import Array

_FEATURES_FOR_EQUAL = 3  # measured ones; in fewer, or in counts, different clips coincide by chance
_FEATURES_FOR_NEAR = 8
_NEAR = 0.05  # of a standard deviation, and of the usual distance between neighbours


def can_tell_rows_apart(features: Array) -> bool:
    return _are_enough(*_varying(features))


def _are_enough(varying: Array, measured: int) -> bool:
    return measured >= _FEATURES_FOR_EQUAL or varying.shape[1] >= 8 * _FEATURES_FOR_EQUAL


def _varying(features: Array) -> tuple[Array, int]:
    """Return the columns that vary, and how many of them are measured rather than counted."""
    varying = features[:, features.min(axis=0) < features.max(axis=0)]
    sample = varying[:: max(1, len(varying) // 200)]
    return varying, int(np.count_nonzero((sample != sample.round()).any(axis=0)))


def repeated_rows(features: Array) -> list[Pair]:
    varying, measured = _varying(features)
    if not _are_enough(varying, measured):
        return []
    codes = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(varying + 0.0), index=False))[0]
    codes[varying.min(axis=1) == varying.max(axis=1)] = -1  # a row of zeros stands for a failure, not a clip
    pairs = [Pair(a, b, "equal-features") for a, b in edges_of_equal(codes).tolist()]
    distinct = np.unique(codes, return_index=True)[1][int(codes.min() < 0) :]
    if measured >= _FEATURES_FOR_NEAR and len(distinct) > 2:
        pairs += _nearly_equal(varying[distinct], distinct)
    return pairs


def _nearly_equal(rows: Array, positions: Array) -> list[Pair]:
    from scipy.spatial import KDTree

    # Scaled so that a distance is the root mean square of the differences, in standard deviations.
    rows = (rows - rows.mean(axis=0)) / (rows.std(axis=0) * np.sqrt(rows.shape[1]) + 1e-300)
    ordered = np.lexsort(rows.T[:2])
    probes, others = (rows[ordered[:: max(1, len(rows) // size)]] for size in (100, 10_000))
    squares = np.vecdot(probes, probes)[:, None] + np.vecdot(others, others) - 2 * probes @ others.T
    usual = np.sqrt(np.median(np.sort(squares, axis=1)[:, min(5, len(others) - 1)]).clip(0))
    radius = _NEAR * min(1.0, usual)
    shadows = rows @ np.random.default_rng(0).normal(size=(rows.shape[1], 8)) / np.sqrt(8)
    tree, found = KDTree(shadows, balanced_tree=False), np.empty((len(rows), 4), np.intp)
    # In the tree's own order, each query finds its part of the tree in the processor's cache.
    found[tree.indices] = tree.query(shadows[tree.indices], 4, distance_upper_bound=2 * radius)[1]
    a, rank = np.nonzero((found < len(rows)) & (found != np.arange(len(rows))[:, None]))
    b = found[a, rank]
    distances = np.linalg.norm(rows[a] - rows[b], axis=1)
    near = distances < radius
    first, second = positions[a[near]].tolist(), positions[b[near]].tolist()
    links = zip(first, second, distances[near].tolist(), strict=True)
    pairs = {Pair(min(a, b), max(a, b), "near-equal-features", round(1 - far, 3)) for a, b, far in links}
    return sorted(pairs)
