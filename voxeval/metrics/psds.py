"""The polyphonic sound detection score over all thresholds (Bilen and others, 2020; Ebbers and others, 2022)."""

from typing import NamedTuple

import numpy as np

from voxeval.errors import InputError
from voxeval.metrics.event_counts import least_overlap
from voxeval.metrics.frame_runs import FrameRuns, runs_in
from voxeval.metrics.inputs import Array, Floats
from voxeval.metrics.kinds import PsdsFormula
from voxeval.metrics.timelines import Spans, Timeline, expanded

_HOUR = 3600e6  # microseconds
_HEADROOM = 4  # thresholds with up to so many times the most false alarms are kept, as a part may have fewer


class _Changes(NamedTuple):
    """A count rises by ``steps`` as the threshold comes down to ``levels``, in these ``recordings``."""

    levels: Array
    steps: Array
    recordings: Array

    def counted(self, is_kept: Array, n_levels: int) -> Floats:
        """Return the count at each level, from above the highest down."""
        sums = np.bincount(self.levels, self.steps * is_kept[self.recordings], n_levels + 2)
        return sums[:0:-1].cumsum()


class _Label(NamedTuple):
    """``triggers`` marks the other labels whose events each false detection lies on."""

    n_levels: int
    hits: _Changes
    false: FrameRuns
    false_in: Array
    triggers: Array


class PsdRoc:
    """The counts behind the curve, from which it is drawn for any part of the recordings."""

    def __init__(self, timeline: Timeline, formula: PsdsFormula) -> None:
        if (frames := timeline.frames) is None:
            raise InputError(
                "PSDS tries every threshold, so it needs scores for each frame, and not a list of events."
            )
        self._formula, self._frames, self._hours = formula, frames, timeline.seconds / 3600
        self._true = true = timeline.joined(timeline.true)
        origins = timeline.origins[frames.recordings]
        self._frame_spans = Spans(origins + frames.onsets, origins + frames.offsets)
        self._n_labels = len(timeline.names)
        by_label = {int(label): true.take(true.labels == label) for label in np.unique(true.labels)}
        self._recordings = {label: each.recordings for label, each in by_label.items()}
        self._spans = {
            label: timeline.spans(each._replace(labels=0 * each.labels)) for label, each in by_label.items()
        }
        self._labels = {label: self._of_label(label) for label in by_label if label in frames.scores}

    def area(self, rows: Array) -> float:
        """Return the score of these recordings, or NaN if they have no event."""
        rates, hits = self.curve(rows)
        most = self._formula.max_false_alarms
        return float(np.diff(rates, append=most) @ hits / most)

    def curve(self, rows: Array) -> tuple[Floats, Floats]:
        """Return the effective false alarms an hour at each step, and the effective share of events found there."""
        if not (by_label := list(self.label_curves(rows).values())):
            return np.zeros(1), np.full(1, np.nan)
        rates = np.unique(np.concatenate([own for own, _ in by_label]))
        hits = np.array([found[own.searchsorted(rates, "right") - 1] for own, found in by_label])
        return rates, np.maximum(hits.mean(axis=0) - self._formula.alpha_st * hits.std(axis=0), 0)

    def label_curves(self, rows: Array) -> dict[int, tuple[Floats, Floats]]:
        """Give the same for each label that has events in these recordings."""
        is_kept = np.zeros(len(self._hours), bool)
        is_kept[rows] = True
        true = self._true.take(is_kept[self._true.recordings])
        sizes, hours = (
            np.bincount(true.labels, each, self._n_labels) for each in (None, true.lengths / _HOUR)
        )
        present = np.flatnonzero(sizes)
        trigger_costs = np.zeros(self._n_labels)
        trigger_costs[present] = self._formula.alpha_ct / hours[present] / max(len(present) - 1, 1)
        false_cost = 1 / self._hours[rows].sum()
        return {
            label: self._label_curve(label, is_kept, sizes[label], false_cost, trigger_costs)
            for label in present.tolist()
        }

    def _label_curve(
        self, label: int, is_kept: Array, n_true: int, false_cost: float, trigger_costs: Floats
    ) -> tuple[Floats, Floats]:
        if label not in self._labels:
            return np.zeros(1), np.zeros(1)
        own = self._labels[label]
        costs = false_cost + (own.triggers @ trigger_costs if self._formula.alpha_ct else 0)
        rates = _alive(own.false, costs * is_kept[own.false_in], own.n_levels).round(9).clip(0)
        order = rates.argsort(kind="stable")
        hits = np.maximum.accumulate(own.hits.counted(is_kept, own.n_levels)[order])
        is_step = (np.diff(hits, prepend=-1) > 0) & (rates[order] <= self._formula.max_false_alarms)
        return rates[order[is_step]], hits[is_step] / n_true

    def _of_label(self, label: int) -> _Label:
        runs, formula = runs_in(self._frames.scores[label], self._frames.recordings), self._formula
        starts, ends = self._frame_spans
        before, after = map(self._spans[label].length_before, self._frame_spans)
        is_false = after[runs.last] - before[runs.first] < least_overlap(
            ends[runs.last] - starts[runs.first], formula.dtc
        )
        n_false = _alive(runs, is_false, int(runs.highest.max()))[::-1]
        numbers = np.append(
            0, np.cumsum(n_false[:-1] <= _HEADROOM * formula.max_false_alarms * self._hours.sum())
        )
        runs = runs._replace(highest=numbers[runs.highest], joins_at=numbers[runs.joins_at])
        is_met = runs.highest > runs.joins_at
        false = runs.take(np.flatnonzero(is_met & is_false))
        hits = self._hits(label, runs.take(np.flatnonzero(is_met & ~is_false)))
        return _Label(
            int(numbers[-1]), hits, false, self._frames.recordings[false.first], self._triggers(label, false)
        )

    def _spans_of(self, runs: FrameRuns) -> Spans:
        return Spans(self._frame_spans.starts[runs.first], self._frame_spans.ends[runs.last])

    def _hits(self, label: int, relevant: FrameRuns) -> _Changes:
        """Follow how much of each event is covered, as the threshold comes down."""
        true, (starts, ends) = self._spans[label], self._spans_of(relevant)
        runs, events = expanded(true.ends.searchsorted(starts, "right"), true.starts.searchsorted(ends))
        overlaps = np.minimum(ends[runs], true.ends[events]) - np.maximum(starts[runs], true.starts[events])
        levels, events = np.append(relevant.highest[runs], relevant.joins_at[runs]), np.tile(events, 2)
        order = (events * (levels.max(initial=0) + 1) - levels).argsort()
        covered, events = np.append(overlaps, -overlaps)[order].cumsum(), events[order]
        is_found = covered >= least_overlap(true.ends - true.starts, self._formula.gtc)[events]
        steps = np.diff(is_found.astype(np.int8), prepend=0)
        changed = np.flatnonzero(steps)
        return _Changes(levels[order[changed]], steps[changed], self._recordings[label][events[changed]])

    def _triggers(self, label: int, false: FrameRuns) -> Array:
        if not self._formula.alpha_ct:
            return np.zeros(0)
        spans, triggers = self._spans_of(false), np.zeros((len(false.first), self._n_labels))
        least = least_overlap(spans.ends - spans.starts, self._formula.cttc)
        for other in self._spans.keys() - {label}:
            triggers[:, other] = spans.overlap_with(self._spans[other]) >= least
        return triggers


def _alive(runs: FrameRuns, weights: Array, n_levels: int) -> Floats:
    """Add up the weights of the runs that are detections at each level, from above the highest down."""
    changes = np.bincount(runs.highest, weights, n_levels + 2) - np.bincount(
        runs.joins_at, weights, n_levels + 2
    )
    return np.asarray(changes[:0:-1].cumsum())
