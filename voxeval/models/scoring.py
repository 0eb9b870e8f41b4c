"""Scores of a predictions table, whoever made it."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from voxeval.data.schemas import SCORE_PREFIX
from voxeval.data.table import Table
from voxeval.errors import InputError, listing, unknown
from voxeval.metrics import ConfusionMatrix, confusion_matrix, formulas
from voxeval.metrics.inputs import Array
from voxeval.metrics.labels import Labels, compact, encode, positions, read_pair
from voxeval.metrics.registry import CountMetric, RankMetric, count_metric, lookup
from voxeval.metrics.scores import Scored
from voxeval.stats import Comparison, Interval
from voxeval.stats.counted import GroupedCounts, count_by_group
from voxeval.stats.estimates import versus_null
from voxeval.stats.intervals import interval_of
from voxeval.stats.jackknife import Jackknife
from voxeval.stats.scored import jackknife_scores

USUAL_METRICS = ("accuracy", "unweighted_average_recall", "precision_macro", "recall_macro", "f1_macro")


class Scorer:
    """Encodes a predictions table once, and then gives any registered metric with its interval.

    ``positive`` is the class that one-class metrics are of, unless a call names another.
    """

    def __init__(self, table: Table, groups: Array, positive: str | None = None) -> None:
        (self._true, self._predicted), names, _ = encode(
            *read_pair(table.rows["label"], table.rows["prediction"])
        )
        self._whole, self._names, self._groups, self._rows = table, list(names), groups, np.arange(len(table))
        self._folds = pd.factorize(table.rows["fold"])[0] if "fold" in table else None
        self.positive = None if positive is None else str(positive)
        if self.positive is not None:
            self._check_class(self.positive)

    def take(self, rows: Array) -> "Scorer":
        """Score these rows alone."""
        part = copy(self)
        part._rows = self._rows[rows]
        vars(part).pop("counts", None)
        return part

    def pooled(self) -> "Scorer":
        """Rank the scores of all folds together."""
        whole = copy(self)
        whole._folds = None
        return whole

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def table(self) -> Table:
        return self._whole if len(self) == len(self._whole) else self._whole.take(self._rows)

    @property
    def groups(self) -> Array:
        return compact(Labels(self._groups[self._rows]))[0]

    @property
    def right(self) -> Array:
        same: Array = self._true[self._rows] == self._predicted[self._rows]
        return same

    @cached_property
    def counts(self) -> GroupedCounts:
        (coded,) = count_by_group(
            self._true[self._rows], [self._predicted[self._rows]], self._groups[self._rows]
        )
        return coded.named([self._names[code] for code in coded.whole.labels])

    @property
    def classes(self) -> list[str]:
        return list(self.counts.whole.labels)

    @property
    def support(self) -> dict[str, int]:
        return dict(zip(self.classes, self.counts.whole.true.tolist(), strict=True))

    @property
    def null_accuracy(self) -> float:
        return float(formulas.null_accuracy(self.counts.whole))

    def versus_null(self) -> Comparison:
        return versus_null(self.counts, count_metric("accuracy"))

    def interval(self, metric: str, label: str | None = None) -> Interval:
        """Score all classes or, with ``label``, that class against the rest."""
        return interval_of(self.jackknife(metric, label), lookup(metric).bounds)

    def jackknife(self, name: str, label: str | None = None) -> Jackknife:
        metric, label = lookup(name), self.positive if label is None else label
        if label is not None:
            self._check_class(label)
        if not isinstance(metric, CountMetric):
            folds = None if self._folds is None else compact(Labels(self._folds[self._rows]))[0]
            return jackknife_scores(metric, self._scored(name, label), self.groups, folds)
        if metric.ratio is None or not metric.is_binary:
            return self.counts.jackknife(metric)
        if label is None and self._names != ["0", "1"]:
            raise InputError(f"{name} is of one class. Name that class with --positive, or use {name}_macro.")
        return self.counts.of_class(metric.ratio, label or "1")

    def _check_class(self, label: str) -> None:
        if label not in self._names:
            raise InputError(f"{self._whole.name}: {unknown('class', label, self._names)}")

    def lacks_scores_for(self) -> list[str]:
        """Name the true classes without a score column. Of two classes, one column is enough."""
        scored = self._whole.scored_classes
        if len(self._names) == 2 and set(self._names) & set(scored):
            return []
        return [label for label, size in self.support.items() if size and label not in scored]

    def _scored(self, name: str, label: str | None) -> Scored:
        table, true, is_binary = self._whole, self._true[self._rows], len(self._names) == 2
        scored = table.scored_classes
        if not isinstance(lookup(name), RankMetric):
            label = None  # a loss is of all classes at once
        else:
            scored = [each for each in scored if each in self._names]
            label = "1" if label is None and self._names == ["0", "1"] else label
            if label is None and is_binary and len(scored) == 2 and name == "average_precision":
                raise InputError(f"{name} is of one of the two classes. Name that class with --positive.")
        if lacking := self.lacks_scores_for() if label is None or is_binary else {label} - set(scored):
            columns = listing(repr(SCORE_PREFIX + each) for each in lacking)
            raise InputError(f"{table.name}: {name} needs scores. Add the columns {columns}.")
        if label is not None or len(scored) == 1:
            label = label or scored[0]
            column, sign = (
                (label, 1) if label in scored else (scored[0], -1)
            )  # the other class's, turned round
            return Scored(
                true == self._names.index(label),
                sign * table.rows[SCORE_PREFIX + column].to_numpy()[self._rows],
                None,
            )
        scores = np.column_stack([table.rows[SCORE_PREFIX + each].to_numpy()[self._rows] for each in scored])
        return Scored(positions(self._names, scored)[true], scores, None)

    def confusion(self) -> ConfusionMatrix:
        return confusion_matrix(self.table.rows["label"], self.table.rows["prediction"])


class ClassScores(NamedTuple):
    recall: Interval
    precision: Interval
    f1: Interval
    support: int

    @classmethod
    def of(cls, scorer: Scorer, label: str) -> "ClassScores":
        recall, precision, f1 = (scorer.interval(name, label) for name in cls._fields[:3])
        return cls(recall, precision, f1, scorer.support[label])

    def to_dict(self) -> dict[str, Any]:
        return {**{name: getattr(self, name).to_dict() for name in self._fields[:3]}, "support": self.support}


@dataclass(frozen=True)
class Scorecard:
    """One model's results. ``inflated`` is the accuracy that a leaky split would have claimed."""

    scorer: Scorer
    metrics: dict[str, Interval]
    per_class: dict[str, ClassScores]
    confusion: ConfusionMatrix
    versus_null: Comparison
    inflated: Interval | None = None

    @classmethod
    def of(cls, scorer: Scorer, inflated: Interval | None = None, more: Sequence[str] = ()) -> "Scorecard":
        names = [*USUAL_METRICS, *([] if scorer.lacks_scores_for() else ["roc_auc"]), *more]
        per_class = {label: ClassScores.of(scorer, label) for label in scorer.classes}
        metrics = {name: scorer.interval(name) for name in names}
        return cls(scorer, metrics, per_class, scorer.confusion(), scorer.versus_null(), inflated)

    @property
    def predictions(self) -> Table:
        return self.scorer.table

    def to_dict(self) -> dict[str, Any]:
        return {
            "metrics": {name: interval.to_dict() for name, interval in self.metrics.items()},
            "inflated_accuracy": self.inflated and self.inflated.to_dict(),
            "versus_null": self.versus_null.to_dict(),
            "per_class": {label: scores.to_dict() for label, scores in self.per_class.items()},
            "confusion_matrix": self.confusion.to_dict(),
        }
