"""The arguments of ``stats.interval`` and its like, as a model's outputs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from voxeval.errors import InputError
from voxeval.metrics.alarms import read_alarms
from voxeval.metrics.event_inputs import holds_events
from voxeval.metrics.inputs import Array, Column, as_array, check_rows, read_numbers
from voxeval.metrics.kinds import (
    AlarmFormula,
    CountFormula,
    EventFormula,
    PsdsFormula,
    RatingFormula,
    TagFormula,
)
from voxeval.metrics.labels import Label, read_pair
from voxeval.metrics.metric import Metric
from voxeval.metrics.multihot import is_wide, read_tagged
from voxeval.metrics.ratings import read_ratings
from voxeval.metrics.scores import Scored, read_scored
from voxeval.stats.counts import GroupedCounts, count_by_group
from voxeval.stats.event_arrays import EventArrays
from voxeval.stats.jackknife import read_groups
from voxeval.stats.outputs import ModelOutputs, OutputKind
from voxeval.stats.pairs import partner_groups


@dataclass
class Arguments:
    """One call's arguments, with a column of outputs for each model. What the models share is read once."""

    metric: Metric
    y_true: Column
    y_preds: Sequence[Column]
    groups: Column | None
    pos_label: Label | None
    labels: Column | None = None
    folds: Column | None = None
    seconds: Column | None = None
    test_groups: Column | None = None

    @property
    def label(self) -> Label | None:
        return self.pos_label if self.metric.pos_label is None else self.metric.pos_label

    def models(self) -> list[ModelOutputs]:
        self._refuse_unused()
        if self.kind == "events":
            return [
                EventArrays(self.metric, self.y_true, each, self.groups, self.seconds)
                for each in self.y_preds
            ]
        return [_ArrayOutputs(self, position) for position in range(len(self.y_preds))]

    @cached_property
    def kind(self) -> OutputKind:
        """Arrays name no task, so the metric and their shape tell it."""
        metric = self.metric
        may_be_of_events = isinstance(metric.formula, AlarmFormula) and holds_events(self.y_true)
        if may_be_of_events or isinstance(metric.formula, EventFormula | PsdsFormula):
            return "events"
        if isinstance(metric.formula, RatingFormula):
            return "ratings"
        if isinstance(metric.formula, TagFormula) or (is_wide(self.y_true) and self._may_be_of_tags()):
            return "tags"
        return "ratings" if metric.formula is None and self._are_numbers() else "classes"

    def _may_be_of_tags(self) -> bool:
        """Wide truth may also be one-hot classes, whose probabilities must not be read tag by tag."""
        metric = self.metric
        if metric.tag_formula is not None or metric.formula is None or metric.takes == "scores":
            return True
        is_counted = isinstance(metric.formula, CountFormula)
        return is_counted and not any(_holds_fractions(as_array(each, "y_pred")) for each in self.y_preds)

    def _are_numbers(self) -> bool:
        """Tell whether a team's function is to get the columns as numbers, rather than as labels and scores."""
        metric = self.metric
        if metric.needs_scores:  # ratings are often called scores
            return metric.is_input_assumed and not any(map(is_wide, self.y_preds)) and self._is_a_scale()
        has_numbers = any(map(_holds_numbers, (self.y_true, *self.y_preds)))
        return has_numbers and (metric.is_input_assumed or self._is_a_scale())

    def _is_a_scale(self) -> bool:
        true = as_array(self.y_true, "y_true")
        return true.dtype.kind in "iuf" and (_holds_fractions(true) or len(np.unique(true)) > 2)

    @cached_property
    def group_codes(self) -> Array:
        return read_groups(self.groups, self.y_true)

    @cached_property
    def counts(self) -> list[GroupedCounts]:
        return count_by_group(self.y_true, self.y_preds, self.groups)

    def _refuse_unused(self) -> None:
        metric, formula = self.metric, self.metric.formula
        if self.test_groups is not None and (self.groups is None or self.kind != "classes"):
            raise InputError(
                "test_groups is for trials, whose enrolled speakers are in groups. Pass both or neither."
            )
        if isinstance(formula, AlarmFormula) != (self.seconds is not None) and (
            self.seconds is None or self.kind != "events"
        ):
            raise InputError(
                "false_alarms_per_hour needs seconds=, and no other metric of clips takes it. Pass both or neither."
            )
        if metric.needs_scores and self.kind == "classes":
            return
        if self.labels is not None:
            raise InputError(
                f"labels names the columns of scores, which {metric} does not take. Leave it out."
            )
        if self.folds is not None and (self.kind != "classes" or formula is None):
            raise InputError(f"{metric} is not computed fold by fold. Leave folds out.")
        if formula is None:
            has_positive = (
                self.kind == "ratings" and metric.is_input_assumed
            )  # it may have been handed scores
        else:
            is_binary = isinstance(formula, CountFormula) and formula.is_binary
            has_positive = self.kind == "classes" and (is_binary or isinstance(formula, AlarmFormula))
        if self.pos_label is not None and not has_positive and self.kind != "events":
            remedy = "Leave pos_label out" if formula else "Bind pos_label with functools.partial"
            raise InputError(f"{metric} has no positive class. {remedy}.")


class _ArrayOutputs(ModelOutputs):
    def __init__(self, arguments: Arguments, position: int) -> None:
        self._arguments, self._position, self.kind = arguments, position, arguments.kind
        self._y_true, self._y_pred = arguments.y_true, arguments.y_preds[position]

    @property
    def groups(self) -> Array:
        return self._arguments.group_codes

    @property
    def partners(self) -> Array | None:
        if (tested := self._arguments.test_groups) is None:
            return None
        check_rows(self._y_true, tested, "test_groups")
        return partner_groups(self.groups, self._arguments.groups, tested)

    def regrouped(self, groups: Array) -> ModelOutputs:
        return _ArrayOutputs(replace(self._arguments, groups=groups, test_groups=None), self._position)

    @property
    def folds(self) -> Array | None:
        folds = self._arguments.folds
        return None if folds is None else read_groups(folds, self._y_true, "folds")

    @cached_property
    def counts(self) -> GroupedCounts:
        return self._arguments.counts[self._position]

    def predictions(self, label: Label | None = None) -> tuple[Array, Array]:
        y_true, y_pred, metric = self._y_true, self._y_pred, self._arguments.metric
        if self.kind == "tags":
            truth, outputs = read_tagged(y_true, y_pred, "y_pred")
            is_bare = metric.is_input_assumed and _holds_fractions(outputs)
            return truth, outputs if is_bare else outputs >= 0.5
        if self.kind == "classes":
            true, predicted = (
                column.values if column.names is None else np.array(column.names)[column.values]
                for column in read_pair(y_true, y_pred)
            )
            return true, predicted
        if not metric.is_input_assumed:
            return read_ratings(y_true, y_pred)
        # The caller chose the column, so a bare function gets its numbers, be they ratings or scores.
        if label is not None:
            return read_scored(y_true, y_pred, label)[:2]
        true, outputs = as_array(y_true, "y_true"), read_numbers(y_pred, "y_pred")
        check_rows(y_true, y_pred, "y_pred")
        return read_numbers(true, "y_true") if true.dtype.kind == "f" else true, outputs

    def scores(self, metric: Metric, label: Label | None) -> Scored:
        if self.kind == "tags":
            return Scored(*read_tagged(self._y_true, self._y_pred, "y_pred"), None)
        return read_scored(self._y_true, self._y_pred, label, self._arguments.labels)

    def alarms(self, metric: Metric, label: Label | None) -> tuple[Array, Array]:
        return read_alarms(self._y_true, self._y_pred, self._arguments.seconds, label)


def _holds_numbers(column: Column) -> bool:
    """Tell scores and ratings from labels, which are flat, and text or whole numbers."""
    array = as_array(column, "y_pred")
    return array.ndim == 2 or _holds_fractions(array)


def _holds_fractions(array: Array) -> bool:
    return array.dtype.kind == "f" and bool((array != array.round()).any())
