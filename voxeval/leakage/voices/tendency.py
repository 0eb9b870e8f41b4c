"""Tell clips that fall into separate clusters from clips that vary smoothly, as unrelated sources do.

In a cluster, a clip and its neighbour have the same neighbours. In a smooth cloud each has others on its far side.
"""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, eye_array
from threadpoolctl import threadpool_limits

from voxeval.leakage.matching.neighbours import ranks_within
from voxeval.leakage.voices.space import Space, learn_space, neighbours, sums_by
from voxeval.metrics.inputs import Array
from voxeval.runtime import Runtime

_SIZES = (4, 8, 16, 32, 64)  # of a neighbourhood; the overlap peaks near a cluster's size
_SAMPLE = 2000  # clips
_FEW_COPIES = 0.9  # the share of the clips that are then distinct


def clustering_tendency(space: Space, runtime: Runtime) -> float:
    """Return 0 for a Gaussian cloud of the same shape, and 1 for clusters that are wholly apart."""
    rng = np.random.default_rng(0)
    owners = pd.factorize(space.copies)[0]
    distinct = np.arange(owners.max() + 1)
    if not (sizes := [size for size in _SIZES if 8 * size <= len(distinct)]):
        return 0.0
    if len(distinct) < _FEW_COPIES * len(owners):  # each clip's neighbours would be the copies of one other
        means = sums_by(owners, space.centred) / np.bincount(owners)[:, None]
        space = learn_space(means, np.zeros(len(distinct)), distinct, runtime)
    else:  # copies would be clusters of their own
        distinct = np.unique(owners, return_index=True)[1]
    sample = distinct[:_SAMPLE]  # the space's order is as good as random
    with threadpool_limits(1):
        noise = np.linalg.qr(rng.standard_normal(space.centred[sample].shape))[0]
        _, spreads, axes = np.linalg.svd(space.centred[sample], full_matrices=False)
        cloud = noise * spreads @ axes
    # Learning a space makes even noise lumpy, so the cloud goes through the same.
    null = learn_space(cloud, np.zeros(len(sample)), np.arange(len(sample)), runtime)
    by_chance, seen = _overlaps(null.fine, sizes, runtime), _overlaps(space.fine[sample], sizes, runtime)
    if len(distinct) > len(sample):  # a sample shows the large clusters, and breaks up the small ones
        seen[:3] = np.maximum(seen[:3], _overlaps(space.fine[distinct], sizes[:3], runtime))
    return max(0.0, float(np.max((seen - by_chance) / (1 - by_chance).clip(0.25))))


def _overlaps(vectors: Array, sizes: list[int], runtime: Runtime) -> Array:
    """Return, for each size of neighbourhood, the share of it that a clip has in common with a neighbour."""
    n_clips = len(vectors)
    near = neighbours(vectors, np.arange(n_clips), max(sizes), runtime)
    ranks, shares = ranks_within(near.query), []
    for size in sizes:
        edges = near.query[ranks < size], near.found[ranks < size]
        graph = coo_array((np.ones(len(edges[0]), np.float32), edges), (n_clips, n_clips)).tocsr()
        around = graph + eye_array(n_clips, dtype=np.float32)
        shares.append(((around @ around.T * graph).sum() / graph.nnz - 1) / size)
    return np.array(shares)
