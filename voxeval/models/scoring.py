"""Scores of a predictions table, whoever made it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from voxeval.data.schemas import SCORE_PREFIX
from voxeval.data.table import Table
from voxeval.errors import InputError, listing, unknown
from voxeval.metrics import ConfusionMatrix, confusion_matrix, formulas
from voxeval.metrics.inputs import Array
from voxeval.metrics.labels import positions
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
    """Counts a predictions table once, and then gives any registered metric with its interval."""

    def __init__(self, table: Table, groups: Array) -> None:
        self.table, self.groups = table, pd.factorize(groups, sort=True)[0]

    @cached_property
    def counts(self) -> GroupedCounts:
        return count_by_group(self.table.rows["label"], [self.table.rows["prediction"]], self.groups)[0]

    @property
    def classes(self) -> list[str]:
        return list(self.counts.whole.labels)

    @property
    def null_accuracy(self) -> float:
        return float(formulas.null_accuracy(self.counts.whole))

    def versus_null(self) -> Comparison:
        return versus_null(self.counts, count_metric("accuracy"))

    def interval(self, metric: str, label: str | None = None) -> Interval:
        """Score all classes or, with ``label``, that class against the rest."""
        return interval_of(self.jackknife(metric, label), lookup(metric).bounds)

    def jackknife(self, name: str, label: str | None = None) -> Jackknife:
        metric = lookup(name)
        if label is not None and label not in self.classes:
            raise InputError(f"{self.table.name}: {unknown('class', label, self.classes)}")
        if not isinstance(metric, CountMetric):
            folds = pd.factorize(self.table.rows["fold"])[0] if "fold" in self.table else None
            return jackknife_scores(metric, self._scored(name, label), self.groups, folds)
        if metric.ratio is None or not metric.is_binary:
            return self.counts.jackknife(metric)
        if label is None and self.classes != ["0", "1"]:
            raise InputError(f"{name} is of one class. Name the positive class, or use {name}_macro.")
        return self.counts.of_class(metric.ratio, label or "1")

    def lacks_scores_for(self) -> list[str]:
        """Name the true classes without a score column. Of two classes, one column is enough."""
        true = [label for label, size in zip(self.classes, self.counts.whole.true, strict=True) if size]
        lacking = [label for label in true if label not in self.table.scored_classes]
        return [] if len(self.classes) == 2 and len(lacking) < len(true) else lacking

    def _scored(self, name: str, label: str | None) -> Scored:
        rows, scored = self.table.rows, self.table.scored_classes
        if (
            lacking := self.lacks_scores_for()
            if label is None
            else [each for each in [label] if each not in scored]
        ):
            columns = listing(repr(SCORE_PREFIX + each) for each in lacking)
            raise InputError(f"{self.table.name}: {name} needs scores. Add the columns {columns}.")
        if label is not None or len(scored) == 1:
            label = label or scored[0]
            return Scored(
                (rows["label"] == label).to_numpy(bool), rows[SCORE_PREFIX + label].to_numpy(), None
            )
        if isinstance(lookup(name), RankMetric):
            scored = [each for each in scored if each in self.classes]
        codes, names = pd.factorize(rows["label"])
        columns_in_order = rows[[SCORE_PREFIX + each for each in scored]].to_numpy()
        return Scored(positions(names.tolist(), scored)[codes], columns_in_order, None)


class ClassScores(NamedTuple):
    recall: Interval
    precision: Interval
    f1: Interval
    support: int

    @classmethod
    def of(cls, scorer: Scorer, label: str) -> "ClassScores":
        recall, precision, f1 = (scorer.interval(name, label) for name in cls._fields[:3])
        return cls(recall, precision, f1, int(scorer.counts.whole.true[scorer.classes.index(label)]))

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
    def of(cls, scorer: Scorer, inflated: Interval | None = None) -> "Scorecard":
        names = [*USUAL_METRICS, *([] if scorer.lacks_scores_for() else ["roc_auc"])]
        per_class = {label: ClassScores.of(scorer, label) for label in scorer.classes}
        confusion = confusion_matrix(scorer.table.rows["label"], scorer.table.rows["prediction"])
        metrics = {name: scorer.interval(name) for name in names}
        return cls(scorer, metrics, per_class, confusion, scorer.versus_null(), inflated)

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
