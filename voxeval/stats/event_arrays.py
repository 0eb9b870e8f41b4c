"""The arguments of ``stats.interval`` and its like, where they are events."""

from functools import cached_property

import numpy as np

from voxeval.metrics.event_counts import false_alarms
from voxeval.metrics.event_inputs import EventLists, in_order_of, read_events, read_frames, recordings_in
from voxeval.metrics.inputs import Array, Column
from voxeval.metrics.labels import Label
from voxeval.metrics.metric import Metric
from voxeval.metrics.timelines import Timeline
from voxeval.stats.jackknife import read_groups
from voxeval.stats.outputs import ModelOutputs


class EventArrays(ModelOutputs):
    kind = "events"

    def __init__(
        self,
        metric: Metric,
        y_true: EventLists,
        y_pred: EventLists,
        groups: Column | None,
        seconds: Column | None,
    ) -> None:
        self._metric, self._y_true, self._groups = metric, y_true, groups
        self._timeline = (read_frames if metric.needs_scores else read_events)(y_true, y_pred, seconds)

    @cached_property
    def groups(self) -> Array:
        rows = np.arange(len(self._timeline))
        if self._groups is None:
            return rows
        return read_groups(in_order_of(recordings_in(self._y_true), self._groups, "groups"), rows)

    def predictions(self, label: Label | None = None) -> tuple[Array, Array]:
        raise self.refusal(self._metric)

    def timeline(self, metric: Metric, label: Label | None) -> Timeline:
        return self._timeline.of_label(label)

    def alarms(self, metric: Metric, label: Label | None) -> tuple[Array, Array]:
        return false_alarms(self.timeline(metric, label)), self._timeline.seconds
