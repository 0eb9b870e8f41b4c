"""Propose pairs and confirm them, in rounds, with as little listening as links every set of copies."""

from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import csr_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from voxeval.leakage.links import components, edges_of
from voxeval.leakage.matching.backgrounds import BACKGROUND, PAUSE
from voxeval.leakage.matching.confirming import Fingerprinted
from voxeval.leakage.matching.fingerprints import Fingerprint
from voxeval.leakage.matching.takes import set_aside
from voxeval.leakage.pairs import Pair
from voxeval.metrics.inputs import Array
from voxeval.runtime import Runtime

_ROUNDS = 4
_WAVES = 3
_SMALL_SET = 8  # clips; in a larger set of copies, only enough pairs to link it are confirmed

_Propose = Callable[[Sequence[Fingerprint], Array, Runtime], list[tuple[int, int]]]
_Confirm = Callable[[Sequence[tuple[Fingerprinted, Fingerprinted]]], list[Pair]]


class Search:
    """``clips`` are in the order of their numbers. ``folder`` takes the samples that are slow to reach.

    ``proposed`` has the pairs that the latest search tried, the likeliest first. ``faint`` has those of all
    searches that share no more than a background or a pause, which are not returned.
    """

    def __init__(self, clips: list[Fingerprinted], folder: str, runtime: Runtime) -> None:
        self.clips, self.runtime, self._folder = clips, runtime, folder
        self.proposed: dict[tuple[int, int], None] = {}
        self.faint: dict[tuple[int, int], Pair] = {}

    def pairs(self, propose: _Propose, confirm: _Confirm, known: Sequence[Pair] = ()) -> list[Pair]:
        """Return the known pairs and the new ones."""
        pairs, prints = list(known), [clip.fingerprint for clip in self.clips]
        tried = self.proposed = {}
        # Many copies of one clip are each other's nearest neighbours, and hide a more distant copy.
        # So while large sets form, look again beyond each set.
        for _ in range(_ROUNDS):
            before = len(pairs)
            left = [
                each for each in propose(prints, self.sets(pairs), self.runtime.local) if each not in tried
            ]
            tried.update(dict.fromkeys(left))
            self.reach({number for each in left for number in each})
            for wave in range(1, _WAVES + 1):
                now, left = _needed_first(left, pairs, hopeful=wave < _WAVES)
                jobs = [(self.clips[a], self.clips[b]) for a, b in _neighbours_together(now)]
                where = self.runtime_for(clip for job in jobs for clip in job)
                for pair in sorted(where.map_items(confirm, jobs, "Listening", weight=3)):
                    if pair.kind in (BACKGROUND, PAUSE):
                        self.faint[pair[:2]] = pair
                    else:
                        pairs.append(pair)
            sets = self.sets(pairs)
            if not (np.bincount(sets)[sets[edges_of(pairs[before:])]] >= 3).any():
                break
        return pairs

    @property
    def backgrounds(self) -> list[Pair]:
        return [pair for pair in self.faint.values() if pair.kind == BACKGROUND]

    def sets(self, pairs: Iterable[Pair]) -> Array:
        return components(len(self.clips), [edges_of(pairs)])

    def reach(self, numbers: Collection[int]) -> None:
        """Make these clips quick to read."""
        for take in set_aside(
            [self.clips[number].take for number in sorted(numbers)], self._folder, self.runtime
        ):
            self.clips[take.number] = self.clips[take.number]._replace(take=take)

    def runtime_for(self, clips: Iterable[Fingerprinted]) -> Runtime:
        """A cluster does not see this machine's temporary folder."""
        return self.runtime.local if any(clip.take.stored for clip in clips) else self.runtime


def _neighbours_together(proposed: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Order pairs so that those with a clip in common follow each other, and find it analysed already."""
    if not proposed:
        return []
    edges = np.array(proposed)
    graph = csr_array((np.ones(len(edges)), tuple(edges.T)), shape=(edges.max() + 1,) * 2)
    ranks = np.sort(reverse_cuthill_mckee(graph).argsort()[edges])
    return [proposed[position] for position in np.lexsort(ranks.T)]


def _needed_first(
    proposed: list[tuple[int, int]], pairs: Sequence[Pair], *, hopeful: bool
) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """Set apart the proposals within a large set: one that is linked, or ``hopeful``ly will be by those before."""
    sets = DisjointSet(number for each in (*proposed, *pairs) for number in each[:2])
    for pair in pairs:
        sets.merge(pair.a, pair.b)
    now, later = [], []
    for a, b in proposed:
        if sets.connected(a, b) and sets.subset_size(a) > _SMALL_SET:
            later.append((a, b))
        else:
            now.append((a, b))
            if hopeful:
                sets.merge(a, b)
    return now, later
