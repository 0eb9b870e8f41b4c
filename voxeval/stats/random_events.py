"""What a detector scores that knows nothing: the same detections, placed at random.

Events have no true negatives, so a detector that never fires says nothing of chance. The draws depend only on what
the recordings hold, and not on their order or on the labels' names.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from voxeval.metrics.event_values import value_on
from voxeval.metrics.inputs import Array
from voxeval.metrics.kinds import EventFormula, PsdsFormula
from voxeval.metrics.timelines import Events, FrameTracks, Timeline
from voxeval.stats.chance import against_draws
from voxeval.stats.comparisons import Comparison
from voxeval.stats.jackknife import Jackknife

_MOST_DRAWS, _MOST_PLACED = 20, 100_000  # the more there is to place, the less the draws differ


def versus_random_events(
    model: Jackknife,
    formula: EventFormula | PsdsFormula,
    timeline: Timeline,
    groups: Array,
    bounds: tuple[float, float],
    confidence: float,
) -> Comparison:
    keys = _content_keys(timeline, len(timeline), "recordings")
    timeline = timeline.take(np.lexsort((groups, timeline.extents, keys)))
    frames = timeline.frames if isinstance(formula, PsdsFormula) else None
    size = len(timeline.found.onsets) if frames is None else len(frames.onsets) * len(frames.scores)
    drawn = _with_detections_moved(timeline) if frames is None else _with_frames_moved(timeline, frames)
    n_draws = min(math.ceil(_MOST_PLACED / max(size, 1)), _MOST_DRAWS)
    return against_draws(
        model, np.array([value_on(next(drawn), formula) for _ in range(n_draws)]), bounds, confidence
    )


def _with_detections_moved(timeline: Timeline) -> Iterator[Timeline]:
    """Each keeps its label and its length, and may land in any recording."""
    random, found, extents = np.random.default_rng(0), timeline.found, timeline.extents
    label_keys = _content_keys(timeline, len(timeline.names), "labels")
    found = found.take(np.lexsort((label_keys[found.labels], found.offsets, found.onsets, found.recordings)))
    while True:
        places, shares = random.random((2, len(found.onsets)))
        recordings = extents.cumsum().searchsorted(places * extents.sum())
        onsets = (shares * (extents[recordings] - found.lengths).clip(0)).astype(np.int64)
        yield replace(
            timeline, found=Events.of(recordings, found.labels, onsets, onsets + found.lengths), frames=None
        )


def _with_frames_moved(timeline: Timeline, frames: FrameTracks) -> Iterator[Timeline]:
    """The scores slide along all recordings, and come round at the end."""
    random = np.random.default_rng(0)
    while True:
        shift = int(random.uniform(0.1, 0.9) * len(frames.onsets))
        scores = {label: np.roll(each, shift) for label, each in frames.scores.items()}
        yield replace(timeline, frames=frames._replace(scores=scores))


def _content_keys(timeline: Timeline, size: int, field: str) -> Array:
    """Sum a hash of the times of each recording's events, or of each label's."""
    keys = np.zeros(size, np.int64)
    for salt, events in enumerate((timeline.true, timeline.found)):
        np.add.at(
            keys,
            getattr(events, field),
            (events.onsets + 7919 + salt) * (events.offsets + 104729) % 2147483647,
        )
    return keys
