"""Classification's section of a result: each class's scores, counts and curves, and the confusion matrix."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd

from voxeval import metrics
from voxeval.columns.ordering import natural_key
from voxeval.metrics import ConfusionMatrix
from voxeval.metrics.inputs import Array
from voxeval.stats import Interval
from voxeval.tasks.reliability import Bin, reliability
from voxeval.tasks.scales import are_probabilities
from voxeval.tasks.scorer import Breakdown, Grid

_CURVE_STEPS = 150
_FULL_MATRIX = 16  # classes
_SHOWN_CONFUSIONS = 20


class ScoredClasses(Protocol):
    """What the section needs of the scorer that made it."""

    positive: str | None

    @property
    def rows(self) -> pd.DataFrame: ...

    def class_scores(self) -> dict[str, Array]: ...

    def lacks_scores_for(self) -> list[str]: ...

    def confusions(self) -> list[tuple[str, str, int]]: ...


class ClassScores(NamedTuple):
    recall: Interval
    precision: Interval
    f1: Interval
    support: int

    def to_dict(self) -> dict[str, Any]:
        return {**{name: getattr(self, name).to_dict() for name in self._fields[:3]}, "support": self.support}


class Fraction(NamedTuple):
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
    recall: Fraction
    precision: Fraction
    accuracy: Fraction


class Line(NamedTuple):
    x: Array
    y: Array
    area: float


class Curves(NamedTuple):
    """One class against the rest, over all folds together. ``share`` is the precision of a blind guess."""

    roc: Line
    precision_recall: Line
    share: float


@dataclass(frozen=True)
class ClassBreakdown(Breakdown):
    per_class: dict[str, ClassScores]
    confusion: ConfusionMatrix
    scorer: ScoredClasses

    def to_dict(self) -> dict[str, Any]:
        return {
            "per_class": {label: scores.to_dict() for label, scores in self.per_class.items()},
            "confusion_matrix": self.confusion.to_dict(),
        }

    def remarks(self) -> list[str]:
        if (label := self.scorer.positive) is None or not (scores := self.per_class.get(label)):
            return []
        return [f"For {label}, recall is {scores.recall} and precision is {scores.precision}."]

    @cached_property
    def labels(self) -> list[str]:
        """The classes in the order in which they are shown, where 2 comes before 10."""
        return sorted(map(str, self.confusion.labels), key=natural_key)

    def counts(self) -> Array:
        """Return the confusion matrix in that order."""
        order = pd.Index(self.confusion.labels).get_indexer(pd.Index(self.labels))
        return np.asarray(self.confusion)[np.ix_(order, order)]

    def details(self) -> Iterator[str | Grid]:
        rows = [
            [label, *(each.text(2) for each in scores[:3]), scores.support]
            for label, scores in sorted(self.per_class.items(), key=lambda item: natural_key(item[0]))
        ]
        yield Grid(["class", "recall", "precision", "F1", "clips"], rows)
        yield self.confusion_grid()

    def confusion_grid(self) -> Grid:
        labels = self.labels
        if len(labels) > _FULL_MATRIX:
            commonest = self.scorer.confusions()[:_SHOWN_CONFUSIONS]
            return Grid(["true class", "most often mistaken for", "clips"], commonest, n_names=2)
        is_too_wide = sum(len(label) + 2 for label in labels) + max(16, *map(len, labels)) > 76
        names = [f"{number} {label}" for number, label in enumerate(labels, 1)] if is_too_wide else labels
        header = ["true \\ predicted", *(range(1, len(labels) + 1) if is_too_wide else labels)]
        rows = [[name, *counts] for name, counts in zip(names, self.counts().tolist(), strict=True)]
        return Grid(header, rows, is_matrix=True)

    def weakest(self, limit: int, others: Iterable["ClassBreakdown"] = ()) -> list[str]:
        """Return the classes of this model and of others; of too many, those that this one recalls least."""
        labels = sorted({label for each in (self, *others) for label in each.per_class})
        recall = {label: scores.recall.value for label, scores in self.per_class.items() if scores.support}
        labels.sort(key=lambda label: (label != self.scorer.positive, recall.get(label, 2)))
        return sorted(labels[:limit], key=natural_key)

    def one_against_rest(self, labels: Sequence[str]) -> list[OneAgainstRest]:
        counts = self.confusion.class_counts().select(labels)
        cells = np.column_stack([counts.tp, counts.fp, counts.tn, counts.fn]).tolist()
        return [
            OneAgainstRest(
                *(tp, fp, tn, fn),
                Fraction(tp, tp + fn, scores and scores.recall),
                Fraction(tp, tp + fp, scores and scores.precision),
                Fraction(tp + tn, tp + fp + tn + fn),
            )
            for (tp, fp, tn, fn), scores in zip(cells, map(self.per_class.get, labels), strict=True)
        ]

    def reliability(self) -> list[Bin]:
        """Of the positive class or, without one, of the class that scored highest."""
        scores, true = self.scorer.class_scores(), self.scorer.rows["label"].to_numpy()
        if (positive := self.scorer.positive) in scores:
            return reliability(true == positive, scores[str(positive)])
        if not scores or self.scorer.lacks_scores_for():
            return []
        table = np.column_stack(list(scores.values()))
        return (
            reliability(true == np.array(list(scores))[table.argmax(axis=1)], table.max(axis=1))
            if are_probabilities(table)
            else []
        )

    def curves(self, labels: Sequence[str]) -> dict[str, Curves]:
        """A class has curves if it has scores, and rows both in and outside it."""
        scores, true, curves = self.scorer.class_scores(), self.scorer.rows["label"], {}
        for label in labels:
            if label not in scores or not 0 < (positive := (true == label).to_numpy(bool)).mean() < 1:
                continue
            ranked = positive.astype(int), scores[label]
            false_alarms, hits, _ = metrics.roc_curve(*ranked)
            precision, recall, _ = metrics.precision_recall_curve(*ranked)
            # The area under these steps is the average precision.
            steps = np.repeat(recall, 2)[1:-1], np.repeat(precision, 2)[:-2]
            curves[label] = Curves(
                Line(*thinned(false_alarms, hits), float(metrics.roc_auc(*ranked))),
                Line(*thinned(*steps), float(metrics.average_precision(*ranked))),
                float(positive.mean()),
            )
        return curves


def thinned(x: Array, y: Array) -> tuple[Array, Array]:
    """Drop the points that lie too close along the curve to be seen."""
    travelled = np.append(0, np.hypot(np.diff(x), np.diff(y)).cumsum())
    moved = np.diff(np.floor(travelled * _CURVE_STEPS / (travelled[-1] or 1))) > 0
    kept = np.append(True, moved) | np.append(moved, True)
    return x[kept], y[kept]
