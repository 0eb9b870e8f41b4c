"""Join clips into groups that sound like one source.

The first pass makes tight clusters. With one label a speaker, those are about the speakers already. With
many, a speaker may fall into a cluster for each word, and holding out one of them would be a test of another
kind. So the second pass joins clusters that are broadly alike, but never two that each hold all the labels.
With one clip a speaker, the groups are small sets of similar clips, and keeping those apart costs little.
"""

import numpy as np
import pandas as pd

from voxeval.leakage.links import components
from voxeval.leakage.voices.space import Space, neighbours, sums_by
from voxeval.metrics.inputs import Array
from voxeval.runtime import Runtime

_TIGHT, _BROAD = 0.3, 0.35  # the least cosine between two clusters' centres
_WHOLE = 0.75  # overlap between a cluster's mix of labels and that of all clips
_MOST_ROUNDS = 40


def tight_clusters(space: Space, known: Array, runtime: Runtime) -> Array:
    """``known`` numbers the groups that known links make. It and the result are in the space's order."""
    return _joined(space.fine, pd.factorize(known)[0], _TIGHT, None, runtime)


def infer_groups(space: Space, known: Array, runtime: Runtime) -> Array:
    """Number each row's group. ``known`` groups stay whole. Both are in the table's order."""
    tight = tight_clusters(space, known[space.rows], runtime)
    groups: Array = _joined(space.broad, tight, _BROAD, space.strata, runtime)[space.rows.argsort()]
    return groups


def _joined(vectors: Array, clusters: Array, least: float, strata: Array | None, runtime: Runtime) -> Array:
    """Join clusters that are each other's nearest, round by round, so that no chain of near clips can form."""
    directions = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
    least = max(least, _nearest_by_chance(*vectors.shape))
    for _ in range(_MOST_ROUNDS):
        sizes = np.bincount(clusters)
        each = np.arange(len(sizes))
        owners = each if strata is None else np.where(_holds_all_labels(clusters, strata), -1, each)
        near = neighbours(sums_by(clusters, directions), owners, 1, runtime)
        is_close = near.similarity > least
        partners = each.copy()
        partners[near.query[is_close]] = near.found[is_close]
        is_paired = (partners[partners] == each) & (partners != each)
        if not is_paired.any():
            break
        # Smaller clusters come along, or a large one would take a round for each clip.
        joins = is_paired | (is_paired[partners] & (sizes < sizes[partners]))
        clusters = components(len(sizes), [np.column_stack([each, partners])[joins]])[clusters]
    return clusters


def _nearest_by_chance(n_vectors: int, n_dimensions: int) -> float:
    """Return about the largest cosine of one random vector with the others. It matters for short embeddings."""
    return float(np.sqrt(1 - n_vectors ** (-2 / n_dimensions)))


def _holds_all_labels(clusters: Array, strata: Array) -> Array:
    cells, counts = np.unique(np.column_stack([clusters, strata]), axis=0, return_counts=True)
    cluster, stratum = cells.T
    shared = np.minimum(counts / np.bincount(clusters)[cluster], np.bincount(strata)[stratum] / len(strata))
    return np.bincount(cluster, shared) >= _WHOLE
