"""Any metric of a detector's scores and decisions."""

import math
from typing import Self

import numpy as np
import pandas as pd

from voxeval.columns.standard import OPTIMISTIC_COLUMN
from voxeval.metrics.inputs import Array
from voxeval.stats import Comparison
from voxeval.stats.chance import against_constant, ranking_versus_chance, versus_chance
from voxeval.tasks.classification.scorer import ClassScorer, durations
from voxeval.tasks.detection.breakdown import DetectionBreakdown, Trials
from voxeval.tasks.detection.positive import binary_scores, positive_class
from voxeval.tasks.scales import are_probabilities
from voxeval.tasks.thresholds import thresholds_behind, worst_distances

_OF_RANKS = ("equal_error_rate", "roc_auc", "average_precision", "min_dcf", "min_cllr")
_OF_RATIOS = ("act_dcf", "cllr")
_OF_DECISIONS = ("accuracy", "recall", "precision", "false_positive_rate")


class DetectionScorer(ClassScorer):
    headline = "equal_error_rate"

    def __init__(self, rows: pd.DataFrame, groups: Array, positive: str | None, source: str) -> None:
        super().__init__(rows, groups, positive_class(rows, positive, source), source)

    def sliced(self, positions: Array) -> Self:
        """A slice of one class, such as an attack, is scored against all rows of the other."""
        true = self._true[self.positions]
        if len(classes := np.unique(true[positions])) != 1:
            return self.take(positions)
        is_scored = true != classes[0]
        is_scored[positions] = True
        part = self.take(np.flatnonzero(is_scored))
        part.n_borrowed_rows = len(part) - len(positions)
        part.only_class = self._names[classes[0]]
        return part

    def versus_chance(self) -> Comparison:
        return against_constant(self.jackknife("roc_auc"), 0.5, (0, 1))

    def null_test(self) -> tuple[str, Comparison]:
        """Either the ranking or the decisions can show that the model knows something.

        Decisions at a threshold that was chosen on these rows cannot: that flatters any score.
        """
        truth, scores, _ = binary_scores(self.rows, str(self.positive), self.score_kind)
        # Each fold's scores have a scale of their own.
        folds = 0 if self._folds is None else self._folds[self.positions]
        parts = self.groups + (self.groups.max() + 1) * folds
        n_pairs = max(int(truth.sum()) * int((~truth).sum()), 1)
        null_error = math.sqrt((len(truth) + 1) / (12 * n_pairs))  # Mann and Whitney's
        ranked = ranking_versus_chance(self.versus_chance(), truth, scores, parts, null_error)
        if (
            not ranked.low > 0
            and OPTIMISTIC_COLUMN not in self.rows
            and (decided := versus_chance(self.counts)).low > 0
        ):
            return "unweighted_average_recall", decided
        return "roc_auc", ranked

    def watched_metrics(self) -> list[str]:
        return ["accuracy", "unweighted_average_recall"] if OPTIMISTIC_COLUMN not in self.rows else []

    def usual_metrics(self) -> list[str]:
        may_be_ratios = (
            not are_probabilities(self.class_scores()[str(self.positive)]) and "fold" not in self.rows
        )
        names = [*_OF_RANKS, *(_OF_RATIOS if may_be_ratios else ())]
        if OPTIMISTIC_COLUMN in self.rows:
            return names
        return [*names, *_OF_DECISIONS, *([] if durations(self.rows) is None else ["false_alarms_per_hour"])]

    def trials(self) -> Trials:
        positive = str(self.positive)
        truth, decided = ((self.rows[name] == positive).to_numpy(bool) for name in ("label", "prediction"))
        scores = self.class_scores()[positive]
        (threshold,) = thresholds_behind(scores[:, None], decided[:, None], self.stated_threshold).tolist()
        return Trials(scores, truth, decided, threshold)

    def margins(self) -> Array:
        """How far the score lay on the wrong side of the threshold."""
        scores, truth, decided, threshold = self.trials()
        return worst_distances(scores[:, None], truth[:, None], decided[:, None], np.array(threshold))

    def breakdown(self) -> DetectionBreakdown:
        classes = super().breakdown()
        return DetectionBreakdown(
            classes.per_class, classes.confusion, self, OPTIMISTIC_COLUMN in self.rows, self.trials
        )
