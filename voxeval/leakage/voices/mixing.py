"""Say whether the sides of a split share sources, from where each clip's nearest neighbour stands."""

import numpy as np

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
        if is_low and _cluster_crossings(space, sides, runtime) <= _CLUSTERS_APART * by_clip.mean():
            return Mixing("apart", ratio, tendency)
    return Mixing("cannot tell", ratio, tendency)


def _cluster_crossings(space: Space, sides: Array, runtime: Runtime) -> float:
    """Return how often two clips of a cluster are on different sides.

    In a split by sentence, each clip's nearest is on its own side, though its speaker is on both.
    """
    clusters = tight_clusters(space, space.copies, runtime)
    cells = clusters * (sides.max() + 1) + sides
    fellows, on_own_side = np.bincount(clusters)[clusters] - 1, np.bincount(cells)[cells] - 1
    return float(np.mean(1 - on_own_side[fellows > 0] / fellows[fellows > 0])) if fellows.any() else 0.0
