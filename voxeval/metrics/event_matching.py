"""Pair as many true events as can be with a detection each, within the collars."""

from collections import defaultdict, deque
from collections.abc import Mapping

import numpy as np

from voxeval.metrics.inputs import Array
from voxeval.metrics.timelines import SECOND, Timeline, expanded

COLLAR, OFFSET_SHARE = 0.2, 0.2  # as in DCASE


def matches(timeline: Timeline, collar: float = COLLAR, offset_share: float = OFFSET_SHARE) -> Array:
    """Return the position of each true event's detection, or -1."""
    true, found = _fitting_pairs(timeline, collar, offset_share)
    matched = np.full(len(timeline.true.onsets), -1)
    is_sure = (np.bincount(true)[true] == 1) & (np.bincount(found)[found] == 1)
    matched[true[is_sure]] = found[is_sure]
    choices = defaultdict(list)
    for event, detection in zip(true[~is_sure].tolist(), found[~is_sure].tolist(), strict=True):
        choices[event].append(detection)
    for event, detection in _largest_matching(choices).items():
        matched[event] = detection
    return matched


def _fitting_pairs(timeline: Timeline, collar: float, offset_share: float) -> tuple[Array, Array]:
    starts, found_starts = timeline.spans(timeline.true).starts, timeline.spans(timeline.found).starts
    reach = round(collar * SECOND) + 1
    pairs = expanded(
        found_starts.searchsorted(starts - reach), found_starts.searchsorted(starts + reach, "right")
    )
    true, found = timeline.true.take(pairs[0]), timeline.found.take(pairs[1])
    # In seconds, so that a time right on the collar falls to the same side as in published results.
    onsets, offsets = true.onsets / SECOND, true.offsets / SECOND
    fits = (true.recordings == found.recordings) & (true.labels == found.labels)
    fits &= np.abs(onsets - found.onsets / SECOND) <= collar
    fits &= np.abs(offsets - found.offsets / SECOND) <= np.maximum(collar, offset_share * (offsets - onsets))
    return pairs[0][fits], pairs[1][fits]


def _largest_matching(choices: Mapping[int, list[int]]) -> dict[int, int]:
    """Give each event a detection, and move earlier events to other ones where that frees one."""
    detection_of: dict[int, int] = {}
    event_of: dict[int, int] = {}
    hopeless: set[int] = set()  # a search that failed would fail again from any detection that it met
    for first in choices:
        wanted_by: dict[int, int] = {}
        waiting, free = deque([first]), None
        while waiting and free is None:
            event = waiting.popleft()
            fresh = [each for each in choices[event] if each not in wanted_by and each not in hopeless]
            wanted_by |= dict.fromkeys(fresh, event)
            free = next((each for each in fresh if each not in event_of), None)
            waiting.extend(event_of[each] for each in fresh if each in event_of)
        if free is None:
            hopeless.update(wanted_by)
        while free is not None:
            event = event_of[free] = wanted_by[free]
            given_up = detection_of.get(event)
            detection_of[event], free = free, given_up
    return detection_of
