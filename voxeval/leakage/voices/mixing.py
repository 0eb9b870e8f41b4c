"""Say whether the sides of a split share sources, from where each clip's nearest neighbour stands."""

import numpy as np

from voxeval.leakage.matching.neighbours import Neighbours
from voxeval.leakage.results import Mixing
from voxeval.leakage.voices.clusters import tight_clusters
from voxeval.leakage.voices.findings import CLEAR_TENDENCY
from voxeval.leakage.voices.space import Space, neighbours
from voxeval.leakage.voices.tendency import clustering_tendency
from voxeval.metrics.inputs import Array
from voxeval.runtime import Runtime

_MIXED, _APART = 0.7, 0.35  # neighbours across the sides, as a share of what a split by clip would give
_SHARP, _SHARPLY_APART = 0.5, 0.2  # at such a tendency, a neighbour is seldom of another source
_CLUSTERS_APART = 0.6  # the same for the members of a cluster, which may hold a second speaker
_MOST_PARTS = 3
_FEWEST_CROSSINGS = 15  # that a split by clip would give; with fewer, chance decides
_FEWEST_ON_SIDE, _LEAST_ON_SIDE = 3, 0.1  # clips, and their share of a cluster; fewer are strays
_INTERLEAVED = 0.5  # of the crossings that a split of a cluster by clip would give
_MOST_SHARED = 0.03  # of a side's clips


def mixing_of(space: Space, sides: Array, runtime: Runtime) -> Mixing:
    """``sides`` numbers each row's part, of two or more."""
    sides = sides[space.rows]
    near = neighbours(space.fine, space.copies, 1, runtime)
    by_clip = 1 - (np.bincount(sides)[sides] - 1) / (len(sides) - 1)  # each clip's chance of a crossing
    crossings = np.bincount(sides[near.query], sides[near.query] != sides[near.found], sides.max() + 1)
    expected = np.bincount(sides[near.query], by_clip[near.query], sides.max() + 1)
    ratio = float(crossings.sum() / max(expected.sum(), 1e-9))
    # A clean validation part must not hide a leaking test part. Among many folds, though, one may by
    # chance hold a voice that is like another's.
    if len(expected) <= _MOST_PARTS:
        ratio = float((crossings / expected.clip(1e-9))[expected >= _FEWEST_CROSSINGS].max(initial=ratio))
    tendency = clustering_tendency(space, runtime)
    if expected.sum() >= _FEWEST_CROSSINGS:
        # Clips that each have a source of their own cross just as often, so crossings alone show nothing.
        if ratio >= _MIXED and tendency >= CLEAR_TENDENCY:
            return Mixing("mixed", ratio, tendency)
        is_low = ratio <= (_SHARPLY_APART if tendency >= _SHARP else _APART)
        if is_low:
            clusters = tight_clusters(space, space.copies, runtime)
            are_one_sided = _cluster_crossings(clusters, sides) <= _CLUSTERS_APART * by_clip.mean()
            if are_one_sided and _in_shared_clusters(clusters, sides, near) < _MOST_SHARED:
                return Mixing("apart", ratio, tendency)
    return Mixing("cannot tell", ratio, tendency)


def _cluster_crossings(clusters: Array, sides: Array) -> float:
    """Return how often two clips of a cluster are on different sides.

    In a split by sentence, each clip's nearest is on its own side, though its speaker is on both.
    """
    cells = clusters * (sides.max() + 1) + sides
    fellows, on_own_side = np.bincount(clusters)[clusters] - 1, np.bincount(cells)[cells] - 1
    return float(np.mean(1 - on_own_side[fellows > 0] / fellows[fellows > 0])) if fellows.any() else 0.0


def _in_shared_clusters(clusters: Array, sides: Array, near: Neighbours) -> float:
    """Return the largest share of a side's clips that stand in clusters with one source on both sides.

    Two similar voices may also form one cluster, but then each clip's nearest is on its own side.
    """
    sizes, shares = np.bincount(clusters), []
    is_within = clusters[near.query] == clusters[near.found]
    for side in np.unique(sides):
        is_on = sides == side
        on = np.bincount(clusters, is_on)
        crosses = is_within & (is_on[near.query] != is_on[near.found])
        crossings = np.bincount(clusters[near.query], crosses, len(sizes))
        by_clip = 2 * on * (sizes - on) / (sizes - 1).clip(1)
        is_divided = np.minimum(on, sizes - on) >= np.maximum(_FEWEST_ON_SIDE, _LEAST_ON_SIDE * sizes)
        shares.append(on[is_divided & (crossings >= _INTERLEAVED * by_clip)].sum() / is_on.sum())
    return float(max(shares))
