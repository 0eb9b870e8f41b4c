"""From any metric to its jackknife. ``voxeval.stats`` and the scorers of all tasks go through here."""

import numpy as np

from voxeval.metrics.inputs import Array
from voxeval.metrics.kinds import (
    AlarmFormula,
    CalibrationFormula,
    CountFormula,
    EventFormula,
    LossFormula,
    PsdsFormula,
    RankFormula,
    RatingFormula,
    ScoreFormula,
    TagFormula,
)
from voxeval.metrics.labels import Label
from voxeval.metrics.metric import Metric
from voxeval.metrics.scores import Scored
from voxeval.stats.events import jackknife_events
from voxeval.stats.false_alarms import jackknife_false_alarms
from voxeval.stats.jackknife import Jackknife, recomputed
from voxeval.stats.outputs import ModelOutputs
from voxeval.stats.pairs import on_both_sides
from voxeval.stats.ratings import jackknife_ratings
from voxeval.stats.runs import mean_of
from voxeval.stats.scores import jackknife_scores
from voxeval.stats.tags import jackknife_tags


def jackknife_of(metric: Metric, outputs: ModelOutputs, label: Label | None = None) -> Jackknife:
    """Score all labels or, with ``label``, that one against the rest."""
    if sides := outputs.trial_sides:
        jackknives = [jackknife_of(metric, regrouped, label) for _, regrouped in sides]
        return on_both_sides([side for side, _ in sides], jackknives, int(outputs.groups.max()) + 1)
    are_tags = outputs.kind == "tags"
    formula = (metric.tag_formula if are_tags else None) or metric.formula
    match formula:
        case None:
            return _of_own_function(metric, outputs, label)
        case EventFormula() | PsdsFormula():
            return jackknife_events(formula, outputs.timeline(metric, label), outputs.groups)
        case AlarmFormula():
            return jackknife_false_alarms(*outputs.alarms(metric, label), outputs.groups)
        case _ if outputs.kind == "events":
            pass
        case TagFormula() if are_tags:
            pair = outputs.scores(metric, label)[:2] if metric.needs_scores else outputs.predictions(label)
            areas = outputs.tag_areas if formula.area and label is None else None
            return jackknife_tags(formula, *pair, outputs.groups, areas)
        case CountFormula(is_binary=False) if are_tags and label is None:
            return _by_calling(metric, *outputs.predictions(label), outputs.groups)
        case CountFormula() if outputs.kind == "classes" or (not are_tags and _are_whole_numbers(outputs)):
            if formula.ratio is not None and formula.is_binary:
                return outputs.counts.of_class(formula.ratio, outputs.positive_for(metric, label))
            return outputs.counts.jackknife(formula)
        case RatingFormula() if outputs.kind == "ratings" or (not are_tags and _are_whole_numbers(outputs)):
            return jackknife_ratings(formula, *outputs.predictions(), outputs.groups)
        case RankFormula() | LossFormula() | CalibrationFormula():
            return _of_scores(formula, outputs.scores(metric, label), outputs)
    raise outputs.refusal(metric)


def _are_whole_numbers(outputs: ModelOutputs) -> bool:
    """The steps of a scale are classes and ratings alike."""
    return all(each.dtype.kind in "iuf" and not (each % 1).any() for each in outputs.predictions())


def _of_scores(formula: ScoreFormula, scored: Scored, outputs: ModelOutputs) -> Jackknife:
    if outputs.kind != "tags":
        return jackknife_scores(formula, scored, outputs.groups, outputs.folds)
    truth, scores, _ = scored
    tags = np.flatnonzero(truth.any(axis=0)).tolist() or [0]
    groups = outputs.groups
    return mean_of(
        [jackknife_scores(formula, Scored(truth[:, at], scores[:, at], None), groups) for at in tags]
    )


def _of_own_function(metric: Metric, outputs: ModelOutputs, label: Label | None) -> Jackknife:
    # Ratings are often called scores, so the name of a parameter says nothing there.
    if not metric.needs_scores or (outputs.kind == "ratings" and metric.is_input_assumed):
        truth, predicted = outputs.predictions(label)
        if outputs.kind == "classes" and label is not None:
            metric = metric.of_class(int(label) if truth.dtype.kind == "i" else label)
        return _by_calling(metric, truth, predicted, outputs.groups)
    scored = outputs.scores(metric, label)
    if metric.takes == "scores":
        return _of_scores(RankFormula(metric.value_of_class), scored, outputs)
    if outputs.kind == "classes" and scored.scores.shape[1:] == (2,):  # as scikit-learn's scorers do
        scored = scored.one_versus_rest()[1]
    return _by_calling(metric, scored.truth, scored.scores, outputs.groups)


def _by_calling(metric: Metric, truth: Array, outputs: Array, groups: Array) -> Jackknife:
    return recomputed(lambda rows: metric.value_of(truth[rows], outputs[rows]), groups)
