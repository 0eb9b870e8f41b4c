"""Every detection that any threshold makes of one label's frame scores."""

from typing import NamedTuple

import numpy as np

from voxeval.metrics.inputs import Array


class FrameRuns(NamedTuple):
    """Each run goes from its ``first`` to its ``last`` frame. The distinct scores are levels, numbered from 1 up.

    A run is a detection at the levels from ``highest`` down to just above ``joins_at``, where it becomes part of a
    longer one.
    """

    first: Array
    last: Array
    highest: Array
    joins_at: Array

    def take(self, chosen: Array) -> "FrameRuns":
        return FrameRuns(*(each[chosen] for each in self))


def runs_in(scores: Array, recordings: Array) -> FrameRuns:
    """A run is known by its lowest frame, and reaches as far to each side as no frame is lower.

    >>> runs = runs_in(np.array([0.2, 0.9, 0.2, 0.5]), np.array([0, 0, 0, 0]))
    >>> runs.first.tolist(), runs.last.tolist(), runs.highest.tolist(), runs.joins_at.tolist()
    ([0, 1, 3], [3, 1, 3], [1, 3, 2], [0, 1, 1])
    """
    levels = np.unique(scores, return_inverse=True)[1].astype(np.int32) + 1
    shifts = recordings + 1
    places = np.arange(len(scores)) + shifts
    line = np.zeros(places[-1] + 2, np.int32)  # level 0 stands between the recordings
    line[places] = levels
    minima = _minima(line, int(np.bincount(recordings).max()))
    starts = _reached(minima, places, levels, leftwards=True)
    before = line.take(starts - 1)
    own = np.flatnonzero(before < levels)  # of equally low frames, the first stands for the run
    levels = levels[own]
    stops = _reached(minima, places[own] + 1, levels - 1, leftwards=False)
    joins_at = np.maximum(before[own], line.take(stops))
    return FrameRuns(starts[own] - shifts[own], stops - 1 - shifts[own], levels, joins_at)


def _reached(minima: list[tuple[int, Array]], places: Array, floors: Array, *, leftwards: bool) -> Array:
    """Move each place past the frames above its floor, in steps that double while they can, and then halve."""
    places, moving, steps = places.copy(), np.arange(len(places)), []

    def step(width: int, least: Array, chosen: Array) -> Array:
        moved: Array = chosen.compress(
            least.take(places.take(chosen) - width * leftwards) > floors.take(chosen)
        )
        places[moved] += -width if leftwards else width
        return moved

    for width, least in minima:
        moving = step(width, least, moving)
        steps.append((width, least, moving))
    for each in reversed(steps):
        step(*each)
    return places


def _minima(line: Array, longest: int) -> list[tuple[int, Array]]:
    """For ever greater powers of two, give the least level of so many frames from each place on."""
    minima = [(1, line)]
    while 2 * minima[-1][0] < longest:
        width, least = minima[-1]
        wider = np.zeros_like(line)
        np.minimum(least[:-width], least[width:], out=wider[:-width])
        minima.append((2 * width, wider))
    return minima
