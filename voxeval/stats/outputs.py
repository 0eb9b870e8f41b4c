"""What a metric may ask of the truth and one model's outputs, whether they came as a table or as arrays."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Literal, TypeAlias

from voxeval.errors import InputError, listing, option
from voxeval.metrics import formulas
from voxeval.metrics.built_in import BUILT_IN
from voxeval.metrics.event_formulas import EVENT_BUILDERS
from voxeval.metrics.inputs import Array
from voxeval.metrics.labels import Label
from voxeval.metrics.metric import Metric
from voxeval.metrics.ratings import RATING_FORMULAS
from voxeval.metrics.scores import Scored
from voxeval.metrics.tags import TAG_FORMULAS
from voxeval.metrics.timelines import Timeline
from voxeval.stats.counts import GroupedCounts, count_by_group
from voxeval.stats.pairs import TrialSide, sides_of_trials
from voxeval.stats.tags import TagAreas

OutputKind: TypeAlias = Literal["classes", "tags", "ratings", "events"]
_CHOICES = {
    "tags": TAG_FORMULAS,
    "ratings": RATING_FORMULAS,
    "events": [*EVENT_BUILDERS, "false_alarms_per_hour"],
}


class ModelOutputs(ABC):
    """Each form is made only when a metric needs it. ``label`` is the class or tag to score, if it is one alone."""

    kind: OutputKind

    @property
    @abstractmethod
    def groups(self) -> Array:
        """Each row's group, numbered from 0."""

    @property
    def partners(self) -> Array | None:
        """The group of each row's second clip, if it is a trial."""
        return None

    def regrouped(self, groups: Array) -> "ModelOutputs":
        """Return the same outputs in these groups alone. Only outputs with partners are asked."""
        raise NotImplementedError

    @cached_property
    def trial_sides(self) -> list[tuple[TrialSide, "ModelOutputs"]]:
        if (partners := self.partners) is None:
            return []
        return [(side, self.regrouped(side.units)) for side in sides_of_trials(self.groups, partners)]

    @cached_property
    def tag_areas(self) -> TagAreas:
        """All our metrics that rank the clips of each tag take the same scores."""
        return TagAreas.of(*self.scores(BUILT_IN["mean_average_precision"], None)[:2], self.groups)

    @property
    def folds(self) -> Array | None:
        return None

    @abstractmethod
    def predictions(self, label: Label | None = None) -> tuple[Array, Array]:
        """Return the true and the predicted labels, ratings or rows of tags."""

    def scores(self, metric: Metric, label: Label | None) -> Scored:
        """For tags, the truth is as wide as the scores."""
        raise self.refusal(metric)

    def alarms(self, metric: Metric, label: Label | None) -> tuple[Array, Array]:
        """Return each row's false alarms, and the seconds of it in which one could be raised."""
        raise self.refusal(metric)

    def timeline(self, metric: Metric, label: Label | None) -> Timeline:
        """Return the true and the detected events, of which each row is a recording."""
        raise self.refusal(metric)

    @cached_property
    def counts(self) -> GroupedCounts:
        true, predicted = self.predictions()
        return count_by_group(true, [predicted], self.groups)[0]

    def positive_for(self, metric: Metric, label: Label | None) -> Label:
        """Settle the class that a ratio of counts is of."""
        return formulas.positive_class(self.counts.whole, label).labels[0]

    def refusal(self, metric: Metric) -> InputError:
        if self.kind == "classes":
            return InputError(
                f"{metric} is a metric of tags, ratings or events, not of classes. Check {option('task')}."
            )
        return InputError(
            f"{metric} is no metric of {self.kind}. Choose from: {listing(_CHOICES[self.kind], 12)}."
        )
