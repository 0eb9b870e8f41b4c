"""The jackknife of trials, in which each row depends on two speakers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from voxeval.metrics.inputs import Array, Column
from voxeval.metrics.labels import Labels, compact
from voxeval.stats.jackknife import MAX_RECOMPUTED, Jackknife, in_blocks, read_groups

_OWN_TRIALS = MAX_RECOMPUTED - 1  # the unit of the trials whose two sides are in one block


def partner_groups(groups: Array, enrolled: Column, tested: Column) -> Array:
    """Return the group of each row's test speaker. One who is never enrolled gets a further number."""
    names = np.concatenate([np.asarray(enrolled), np.asarray(tested)])
    own, other = np.split(read_groups(names, names, "test_groups"), [len(groups)])
    return renumbered_partners(groups, own, other)


def renumbered_partners(groups: Array, enrolled: Array, tested: Array) -> Array:
    """The same for speakers who are numbered in the order of their names."""
    numbers = np.arange(max(enrolled.max(), tested.max()) + 1) + groups.max() + 1
    np.minimum.at(numbers, enrolled, groups)
    is_used = np.bincount(np.append(groups, numbers[tested])) > 0
    return np.asarray((is_used.cumsum() - 1)[numbers[tested]])


class TrialSide(NamedTuple):
    """The ``units`` of one side's speakers, numbered from 0, and which of all the speakers' blocks those are."""

    units: Array
    blocks: Array


def sides_of_trials(groups: Array, partners: Array) -> list[TrialSide]:
    """On the test side, the trials of a speaker with themselves stand apart, so that they are left out only once."""
    blocks = in_blocks(np.arange(max(groups.max(), partners.max()) + 1), _OWN_TRIALS)
    enrolled, tested = blocks[groups], blocks[partners]
    sides = (enrolled, np.where(tested == enrolled, _OWN_TRIALS, tested))
    return [TrialSide(compact(Labels(each))[0], np.flatnonzero(np.bincount(each))) for each in sides]


def on_both_sides(sides: Sequence[TrialSide], jackknives: Sequence[Jackknife], n_groups: int) -> Jackknife:
    """Leave each speaker out on both sides, as the sum of what leaving them out on either side does."""
    first, moves, sizes = jackknives[0], np.zeros(MAX_RECOMPUTED), np.zeros(MAX_RECOMPUTED)
    for side, each in zip(sides, jackknives, strict=True):
        moves[side.blocks] += each.left_out - each.value
    sizes[sides[0].blocks] = first.sizes
    units = np.setdiff1d(np.union1d(*(side.blocks for side in sides)), [_OWN_TRIALS])
    return first._replace(
        left_out=first.value + moves[units],
        sizes=sizes[units],
        repeats=np.ones_like(units),
        n_groups=n_groups,
    )
