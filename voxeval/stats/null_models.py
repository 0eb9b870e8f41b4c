"""Compare a model with one that knows nothing. ``stats.compare_to_null`` and every task's scorer go through here."""

from functools import cached_property

import numpy as np

from voxeval.metrics.built_in import BUILT_IN
from voxeval.metrics.inputs import Array
from voxeval.metrics.kinds import EventFormula, PsdsFormula
from voxeval.metrics.labels import Label
from voxeval.metrics.metric import Metric
from voxeval.metrics.scores import Scored
from voxeval.stats.chance import against_constant
from voxeval.stats.comparisons import Comparison, comparison_of
from voxeval.stats.counts import GroupedCounts, count_by_group
from voxeval.stats.dispatch import jackknife_of
from voxeval.stats.jackknife import Jackknife
from voxeval.stats.outputs import ModelOutputs
from voxeval.stats.permutation import permutation_test
from voxeval.stats.random_events import versus_random_events

# What any model that knows nothing gets, on any rows.
_CHANCE_LEVELS = {"equal_error_rate": 0.5, "concordance": 0.0}


def versus_null(
    metric: Metric,
    model: Jackknife,
    outputs: ModelOutputs,
    label: Label | None = None,
    confidence: float = 0.95,
) -> Comparison:
    """``model`` is the metric's jackknife on these outputs."""
    for name, level in _CHANCE_LEVELS.items():
        if metric.formula is BUILT_IN[name].formula:
            return against_constant(model, level, metric.bounds, confidence)
    if isinstance(formula := metric.formula, EventFormula | PsdsFormula):
        return versus_random_events(
            model, formula, outputs.timeline(metric, label), outputs.groups, metric.bounds, confidence
        )
    if outputs.kind == "tags" and metric.tag_formula is BUILT_IN["mean_average_precision"].tag_formula:
        truth, scores, _ = outputs.scores(metric, label)
        return permutation_test(model, truth, scores, outputs.groups, confidence)
    return comparison_of(model, jackknife_of(metric, _NullOutputs(outputs), label), metric.bounds, confidence)


def _majority(counts: GroupedCounts) -> int:
    """Of equally frequent classes, take the one over which the model's lead is least sure, whatever their names."""
    tied = np.flatnonzero(counts.whole.true == counts.whole.true.max())
    rest = counts.without
    leads = (rest.tp.sum(axis=1, keepdims=True) - rest.true[:, tied]) / rest.total.clip(1)[:, None]
    centres = np.average(leads, axis=0, weights=counts.repeats)
    spreads = counts.repeats @ (leads - centres) ** 2
    return int(tied[np.isclose(spreads, spreads.max(), rtol=1e-9, atol=1e-24).argmax()])


class _NullOutputs(ModelOutputs):
    """The same rows, for each of which the output is the most frequent class, the classes' shares, or the mean."""

    def __init__(self, model: ModelOutputs) -> None:
        self._model, self.kind = model, model.kind

    @property
    def groups(self) -> Array:
        return self._model.groups

    @property
    def partners(self) -> Array | None:
        return self._model.partners

    def regrouped(self, groups: Array) -> ModelOutputs:
        return _NullOutputs(self._model.regrouped(groups))

    @property
    def folds(self) -> Array | None:
        return self._model.folds

    def predictions(self, label: Label | None = None) -> tuple[Array, Array]:
        true, predicted = self._model.predictions(label)
        if self.kind == "tags":
            shares = true.mean(axis=0)
            return true, np.full(true.shape, shares >= 0.5 if predicted.dtype.kind == "b" else shares)
        if self.kind == "ratings" and predicted.ndim == 1 and true.dtype.kind in "biuf":
            return true, np.full(len(true), true.mean(dtype=np.float64))
        if self.kind == "classes":
            (counts,) = count_by_group(true, [predicted], self.groups)
            return true, np.full(len(true), counts.whole.labels[_majority(counts)], true.dtype)
        shares = np.unique(true, return_counts=True)[1] / len(true)  # a bare function was handed scores
        return true, np.full(predicted.shape, shares if predicted.ndim == 2 else shares[-1])

    def scores(self, metric: Metric, label: Label | None) -> Scored:
        truth, scores, _ = self._model.scores(metric, label)
        if metric.takes == "scores" and not metric.is_input_assumed:
            return Scored(truth, np.zeros(scores.shape), None)
        if truth.ndim == scores.ndim:
            shares = truth.mean(axis=0)
        else:
            shares = np.bincount(truth, minlength=scores.shape[1]) / len(truth)
        return Scored(truth, np.full(scores.shape, shares), None)

    @cached_property
    def counts(self) -> GroupedCounts:
        model = self._model.counts
        is_majority = np.arange(len(model.whole.labels)) == _majority(model)
        true = model.each.true
        constant = (true * is_majority, true, model.each.total[:, None] * is_majority)
        return GroupedCounts.of(model.whole.labels, constant, model.repeats, model.n_groups)

    def positive_for(self, metric: Metric, label: Label | None) -> Label:
        return self._model.positive_for(metric, label)
