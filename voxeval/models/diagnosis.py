"""Where a model goes wrong: class by class, slice by slice and clip by clip."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from voxeval import metrics
from voxeval.data.schemas import SCORE_PREFIX
from voxeval.errors import InputError, unknown
from voxeval.metrics.inputs import Array
from voxeval.models.importance import Importance
from voxeval.models.results import Evaluation
from voxeval.models.scoring import Scorecard
from voxeval.models.slices import Slice, slices_of
from voxeval.stats import Interval

_CURVE_STEPS = 150


class Ratio(NamedTuple):
    above: int
    below: int
    interval: Interval | None = None

    @property
    def value(self) -> float:
        return self.above / self.below if self.below else np.nan


class OneAgainstRest(NamedTuple):
    tp: int
    fp: int
    tn: int
    fn: int
    recall: Ratio
    precision: Ratio
    accuracy: Ratio


class Curve(NamedTuple):
    x: Array
    y: Array
    area: float


class Curves(NamedTuple):
    """One class against the rest, over all folds together. ``share`` is the precision of a blind guess."""

    roc: Curve
    precision_recall: Curve
    share: float


class Mistake(NamedTuple):
    """``margin`` is how far the predicted class outscored the true one; NaN without scores."""

    clip: str
    label: str
    prediction: str
    margin: float


class WeakestSlices(NamedTuple):
    parts: dict[str, Slice]
    n_parts: int


def model_named(result: Evaluation, model: str | None) -> str:
    """Without a name, that is the best model."""
    if model is not None and model not in result.models:
        raise InputError(unknown("model", model, result.models))
    return result.leaderboard[0].model if model is None else model


def weakest_classes(result: Evaluation, limit: int) -> list[str]:
    """Return the classes in their usual order; of too many, those that the best model recalls least."""
    labels = sorted({label for card in result.models.values() for label in card.per_class})
    best = result.models[model_named(result, None)].per_class
    recall = {label: scores.recall.value for label, scores in best.items() if scores.support}
    kept = sorted(labels, key=lambda label: (label != result.settings.get("positive"), recall.get(label, 2)))
    return sorted(kept[:limit])


def one_against_rest(card: Scorecard, labels: Sequence[str]) -> list[OneAgainstRest]:
    counts = card.confusion.class_counts().select(labels)
    cells = np.column_stack([counts.tp, counts.fp, counts.tn, counts.fn]).tolist()
    return [
        OneAgainstRest(
            *(tp, fp, tn, fn),
            Ratio(tp, tp + fn, scores and scores.recall),
            Ratio(tp, tp + fp, scores and scores.precision),
            Ratio(tp + tn, tp + fp + tn + fn),
        )
        for (tp, fp, tn, fn), scores in zip(cells, map(card.per_class.get, labels), strict=True)
    ]


def _class_scores(card: Scorecard) -> dict[str, Array]:
    """Of two classes, one's scores rank the other in reverse."""
    table, classes = card.predictions, list(card.per_class)
    scores = {label: table.rows[SCORE_PREFIX + label].to_numpy(np.float64) for label in table.scored_classes}
    if len(classes) == 2:
        for own, other in (classes, classes[::-1]):
            if own not in scores and other in scores:
                is_probability = ((scores[other] >= 0) & (scores[other] <= 1)).all()
                scores[own] = is_probability - scores[other]
    return scores


def class_curves(card: Scorecard, labels: Sequence[str]) -> dict[str, Curves]:
    """A class has curves if it has scores, and rows both in and outside it."""
    scores, true, curves = _class_scores(card), card.predictions.rows["label"], {}
    for label in labels:
        if label not in scores or not 0 < (positive := (true == label).to_numpy(bool)).mean() < 1:
            continue
        ranked = positive.astype(int), scores[label]
        false_alarms, hits, _ = metrics.roc_curve(*ranked)
        precision, recall, _ = metrics.precision_recall_curve(*ranked)
        steps = (
            np.repeat(recall, 2)[1:-1],
            np.repeat(precision, 2)[:-2],
        )  # whose area is the average precision
        curves[label] = Curves(
            Curve(*_thinned(false_alarms, hits), float(metrics.roc_auc(*ranked))),
            Curve(*_thinned(*steps), float(metrics.average_precision(*ranked))),
            float(positive.mean()),
        )
    return curves


def _thinned(x: Array, y: Array) -> tuple[Array, Array]:
    """Drop the points that lie too close along the curve to be seen."""
    travelled = np.append(0, np.hypot(np.diff(x), np.diff(y)).cumsum())
    moved = np.diff(np.floor(travelled * _CURVE_STEPS / (travelled[-1] or 1))) > 0
    kept = np.append(True, moved) | np.append(moved, True)
    return x[kept], y[kept]


def worst_mistakes(card: Scorecard, limit: int) -> list[Mistake]:
    """Return the mistakes of which the model was surest; without scores, some of each common confusion."""
    wrong = np.flatnonzero(~card.scorer.right)
    table, margins = card.predictions.take(wrong), np.zeros(len(wrong))
    scores = _class_scores(card)
    for column, sign in (("prediction", 1), ("label", -1)):
        for label, rows in table.rows.groupby(column, observed=True).indices.items():
            margins[rows] += sign * scores[str(label)][wrong[rows]] if label in scores else np.nan
    confusions = table.rows.groupby(["label", "prediction"], observed=True)["label"]
    order = np.lexsort((-confusions.transform("size").to_numpy(int), confusions.cumcount(), -margins))[:limit]
    worst = table.take(order)
    columns = worst.clip_names, worst.rows["label"], worst.rows["prediction"], margins[order].tolist()
    return [Mistake(*cells) for cells in zip(*columns, strict=True)]


def common_confusions(card: Scorecard, limit: int) -> list[tuple[str, str, int]]:
    """Return the true class, the predicted class and the count of the most frequent mistakes."""
    wrong = card.predictions.rows.loc[~card.scorer.right, ["label", "prediction"]].astype(str)
    sizes = wrong.groupby(["label", "prediction"]).size().sort_values(ascending=False, kind="stable")[:limit]
    return list(sizes.reset_index().itertuples(index=False, name=None))


def slice_columns(result: Evaluation) -> list[str]:
    """Name the columns that were asked for as slices, and then the group columns."""
    table = result.models[model_named(result, None)].predictions
    return list(dict.fromkeys([*result.slices, *(name for name in table.groups if name in table)]))


def weakest_slices(card: Scorecard, column: str, limit: int) -> WeakestSlices:
    parts = slices_of(card.scorer, column)
    accuracy = pd.Series({name: part.right.mean() for name, part in parts.items()})
    weakest = accuracy.sort_values(kind="stable").index[:limit]
    return WeakestSlices(
        {name: Slice(len(parts[name]), parts[name].interval("accuracy")) for name in weakest}, len(parts)
    )


def by_family(importance: Importance, values: Mapping[str, float]) -> dict[str, list[float]]:
    """Sort a value for each feature into the families, keeping the features' order."""
    families: dict[str, list[float]] = {name: [] for name in importance.families}
    for feature, family in importance.family_of.items():
        families[family].append(values[feature])
    return families
