"""What a metric may ask of the truth and one model's outputs, whether they came as a table or as arrays."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Literal

from voxeval.errors import InputError, listing, option
from voxeval.metrics import formulas
from voxeval.metrics.inputs import Array
from voxeval.metrics.labels import Label
from voxeval.metrics.metric import Metric
from voxeval.metrics.ratings import RATING_FORMULAS
from voxeval.metrics.scores import Scored
from voxeval.metrics.tags import TAG_FORMULAS
from voxeval.stats.counts import GroupedCounts, count_by_group


class ModelOutputs(ABC):
    """Each form is made only when a metric needs it. ``label`` is the class or tag to score, if it is one alone."""

    kind: Literal["classes", "tags", "ratings"]

    @property
    @abstractmethod
    def groups(self) -> Array:
        """Each row's group, numbered from 0."""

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
        """Return whether each clip is a false alarm, and its seconds if it is a negative and else 0."""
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
                f"{metric} is a metric of tags or ratings, not of classes. Check {option('task')}."
            )
        choices = TAG_FORMULAS if self.kind == "tags" else RATING_FORMULAS
        return InputError(f"{metric} is no metric of {self.kind}. Choose from: {listing(choices, 12)}.")
