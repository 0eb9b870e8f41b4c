"""A detector of events that is trained anew, that loses a label, or that fires late."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from voxeval.columns.sheet import Sheet
from voxeval.columns.standard import FRAMES_COLUMN
from voxeval.metrics.event_matching import matches
from voxeval.metrics.inputs import Array
from voxeval.metrics.timelines import SECOND, Events, FrameTracks, Timeline, expanded
from voxeval.tasks.events.cells import cells_of
from voxeval.tasks.events.frame_cells import frame_cells_of
from voxeval.tasks.events.scorer import timeline_of
from voxeval.tasks.faults import Donors, ModelFault, Mutator
from voxeval.tasks.scales import are_probabilities
from voxeval.tasks.scorer import Scorer
from voxeval.tasks.thresholds import usual_threshold

_DELAY = SECOND // 2
_LOST = ("label-lost", "one label is never detected")
_LATE = ("events-late", "every detection comes half a second late")
_LOGIT_DRIFT = 0.25  # of one label's scores in one recording, from one training to the next


class EventMutator(Mutator):
    def __init__(self, sheet: Sheet, scorer: Scorer) -> None:
        super().__init__(sheet, scorer)
        self._timeline = timeline_of(sheet.rows)

    def _frame(self, found: Events) -> pd.DataFrame:
        return pd.DataFrame({"prediction": cells_of(found, self._timeline.names, len(self._timeline))})

    def _with(self, outputs: pd.DataFrame) -> Timeline:
        return timeline_of(outputs.assign(label=self.sheet.rows["label"].array))

    @cached_property
    def _owners(self) -> Array:
        """For each detection, the true event that it is paired with or else overlaps; or -1."""
        timeline, matched = self._timeline, matches(self._timeline)
        true, found = timeline.spans(timeline.true), timeline.spans(timeline.found)
        latest = true.starts.searchsorted(found.ends) - 1
        owners: Array = np.where(np.append(true.ends, 0)[latest] > found.starts, latest, -1)
        owners[matched[matched >= 0]] = np.flatnonzero(matched >= 0)
        return owners

    @cached_property
    def _donors(self) -> Donors:
        """Events draw on those of their label that are about as long."""
        true = self._timeline.true
        kinds = pd.factorize(true.labels * 64 + np.log2(true.lengths).astype(int))[0]
        return Donors(self.scorer.groups[true.recordings], kinds, matches(self._timeline) >= 0)

    def retrained(self, rng: np.random.Generator) -> pd.DataFrame:
        """Each true event gets the detections of another, as far from its own edges. Stray detections stay."""
        true, found, order = self._timeline.true, self._timeline.found, self._owners.argsort(kind="stable")
        donors, owners = self._donors.draw(rng), self._owners[order]
        events, taken = expanded(owners.searchsorted(donors), owners.searchsorted(donors, "right"))
        ours, theirs, detections = true.take(events), true.take(donors[events]), found.take(order[taken])
        onsets, offsets = (
            _carried_over(each, theirs, ours).clip(0) for each in (detections.onsets, detections.offsets)
        )
        stray = found.take(self._owners < 0)
        return self._frame(Events.of(*map(np.append, stray, (ours.recordings, ours.labels, onsets, offsets))))

    def faults(self) -> list[ModelFault]:
        if not (found := [self._timeline.names[code] for code in self.found_labels()]):
            return []

        def label_lost(outputs: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
            return self._without(self._with(outputs), str(rng.choice(found)))

        return [
            ModelFault(*_LOST, label_lost),
            ModelFault(*_LATE, lambda outputs, _: self._late(self._with(outputs))),
        ]

    def _without(self, timeline: Timeline, name: str) -> pd.DataFrame:
        found = timeline.found.take(timeline.found.labels != timeline.names.index(name))
        return pd.DataFrame({"prediction": cells_of(found, timeline.names, len(timeline))})

    def _late(self, timeline: Timeline) -> pd.DataFrame:
        found = timeline.found._replace(
            onsets=timeline.found.onsets + _DELAY, offsets=timeline.found.offsets + _DELAY
        )
        return pd.DataFrame({"prediction": cells_of(found, timeline.names, len(timeline))})


def _carried_over(times: Array, theirs: Events, ours: Events) -> Array:
    """Keep each time's distance from the nearer edge of its event."""
    is_early = 2 * times < theirs.onsets + theirs.offsets
    return np.asarray(times + np.where(is_early, ours.onsets - theirs.onsets, ours.offsets - theirs.offsets))


class FrameMutator(EventMutator):
    def _of_frames(self, frames: FrameTracks) -> pd.DataFrame:
        cut = (
            usual_threshold(np.array([*frames.scores.values()]))
            if self.sheet.threshold is None
            else self.sheet.threshold
        )
        return self._frame(frames.events_at(cut)).assign(
            **{FRAMES_COLUMN: frame_cells_of(frames, self._timeline.names)}
        )

    def retrained(self, rng: np.random.Generator) -> pd.DataFrame:
        """The scores of each label drift up or down in each recording."""
        frames = _frames(self._timeline)
        scores = np.array([*frames.scores.values()])
        drifts = rng.normal(0, _LOGIT_DRIFT, (len(scores), len(self._timeline)))[:, frames.recordings]
        drifted = (
            expit(logit(scores) + drifts) if are_probabilities(scores) else scores + drifts * scores.std() / 2
        )
        return self._of_frames(
            frames._replace(scores=dict(zip(frames.scores, drifted.astype(np.float32), strict=True)))
        )

    def _without(self, timeline: Timeline, name: str) -> pd.DataFrame:
        frames, label = _frames(timeline), timeline.names.index(name)
        silent = np.full_like(frames.scores[label], frames.scores[label].min())
        return self._of_frames(frames._replace(scores={**frames.scores, label: silent}))

    def _late(self, timeline: Timeline) -> pd.DataFrame:
        frames = _frames(timeline)
        return self._of_frames(
            frames._replace(onsets=frames.onsets + _DELAY, offsets=frames.offsets + _DELAY)
        )


def _frames(timeline: Timeline) -> FrameTracks:
    assert timeline.frames is not None
    return timeline.frames
