"""Count hits among events. Tallies have a column a label, and a row for each of the recordings' ``units``."""

import numpy as np

from voxeval.metrics.event_matching import matches
from voxeval.metrics.formulas import divide
from voxeval.metrics.inputs import Array, Floats
from voxeval.metrics.tagwise import Tallies
from voxeval.metrics.timelines import SECOND, Events, Timeline


def within_collars(timeline: Timeline, units: Array, collar: float, offset_share: float) -> Tallies:
    true, is_found = timeline.true, matches(timeline, collar, offset_share) >= 0
    return Tallies(*(timeline.tally(units, each) for each in (true.take(is_found), true, timeline.found)))


def by_intersection(timeline: Timeline, units: Array, dtc: float, gtc: float) -> Tallies:
    """Any number of detections may together find one event, so those count as one."""
    true, found = timeline.joined(timeline.true), timeline.found
    true_spans = timeline.spans(true)
    is_relevant = timeline.spans(found).overlap_with(true_spans) >= least_overlap(found.lengths, dtc)
    covered = true_spans.overlap_with(timeline.spans(found.take(is_relevant)))
    hits = timeline.tally(units, true.take(covered >= least_overlap(true.lengths, gtc)))
    return Tallies(hits, timeline.tally(units, true), hits + timeline.tally(units, found.take(~is_relevant)))


def least_overlap(lengths: Array, share: float) -> Array:
    return np.asarray(np.maximum(np.rint(share * lengths), 1))


def in_segments(timeline: Timeline, units: Array, segment: float) -> Tallies:
    true, found = _segments(timeline, segment)
    both = timeline.spans(true).overlap_with(timeline.spans(found))
    sums = (true, both), (true, true.lengths), (found, found.lengths)
    return Tallies(*(timeline.tally(units, *each) for each in sums))


def in_segments_across_labels(timeline: Timeline, units: Array, segment: float) -> Tallies:
    """A miss and a false label in one segment are one substitution, so ``predicted`` counts the larger side of each."""
    true, found = _segments(timeline, segment)
    edges = [(each.recordings, times) for each in (true, found) for times in (each.onsets, each.offsets)]
    recordings, times = map(np.concatenate, zip(*edges, strict=True))
    steps = np.repeat([-1, 1, 1, -1], [len(each) for each, _ in edges])
    order = (timeline.origins[recordings] + times).argsort()
    surplus = steps[order].cumsum()[:-1].clip(0) * np.diff(times[order])
    insertions = np.bincount(units[recordings[order[:-1]]], surplus, units.max() + 1)
    hits, n_true, _ = (each.sum(axis=1, keepdims=True) for each in in_segments(timeline, units, segment))
    return Tallies(hits, n_true, n_true + insertions[:, None])


def error_rate(counts: Tallies) -> Floats:
    return divide(counts.predicted - counts.tp, counts.true, np.nan)


def false_alarms(timeline: Timeline) -> Array:
    """Count each recording's runs of detections that overlap no true event of their label."""
    found = timeline.joined(timeline.found)
    is_false = timeline.spans(found).overlap_with(timeline.spans(timeline.true)) == 0
    return np.bincount(found.recordings[is_false], minlength=len(timeline))


def _segments(timeline: Timeline, segment: float) -> tuple[Events, Events]:
    """Return the true and the found runs of segments, with the segments' numbers for times."""
    step = round(segment * SECOND)
    true, found = (
        timeline.joined(each._replace(onsets=each.onsets // step, offsets=-(-each.offsets // step)))
        for each in (timeline.true, timeline.found)
    )
    return true, found
