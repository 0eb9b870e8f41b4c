"""Any metric of predicted classes and their scores."""

import re
from functools import cached_property
from itertools import islice
from typing import Self, cast

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers
from voxeval.columns.reading import ScoreKind
from voxeval.columns.standard import SCORE_PREFIX, score_columns
from voxeval.errors import InputError, listing, option
from voxeval.metrics import ConfusionMatrix, Metric, areas, confusion_matrix
from voxeval.metrics.built_in import BUILT_IN
from voxeval.metrics.inputs import Array
from voxeval.metrics.kinds import RankFormula
from voxeval.metrics.labels import encode, positions, read_pair
from voxeval.metrics.scores import Scored
from voxeval.stats import Comparison
from voxeval.stats.chance import versus_chance
from voxeval.stats.comparisons import within_bounds
from voxeval.stats.counts import GroupedCounts, count_by_group
from voxeval.tasks.classification.breakdown import ClassBreakdown, ClassScores
from voxeval.tasks.classification.windows import alarms_of_windows
from voxeval.tasks.parts import LabelHits
from voxeval.tasks.scales import class_log_odds, class_probabilities, opposite_scores
from voxeval.tasks.scorer import Scorer, weakest_few

_USUAL_METRICS = ("accuracy", "unweighted_average_recall", "precision_macro", "recall_macro", "f1_macro")
_SYMMETRIC_AREAS = (areas.roc_auc, areas.equal_error_rate)  # either of two classes gives the same value


class ClassScorer(Scorer):
    kind = "classes"
    headline = "accuracy"

    def __init__(self, rows: pd.DataFrame, groups: Array, positive: str | None, source: str) -> None:
        super().__init__(rows, groups, positive, source)
        (self._true, self._predicted), names, _ = encode(*read_pair(rows["label"], rows["prediction"]))
        self._names = list(names)
        self._scores = {
            name.removeprefix(SCORE_PREFIX): rows[name].to_numpy() for name in score_columns(rows.columns)
        }
        self._log_odds: dict[str, Array] = {}
        self._check_label(self.positive)

    def as_read(self, threshold: float | None, score_kind: ScoreKind | None) -> Self:
        told = super().as_read(threshold, score_kind)
        if score_kind == "logit" and self._scores:
            logits = np.column_stack(list(self._scores.values())).astype(np.float64)
            told._scores, told._log_odds = (
                dict(zip(self._scores, scale(logits).T, strict=True))
                for scale in (class_probabilities, class_log_odds)
            )
        return told

    @cached_property
    def counts(self) -> GroupedCounts:
        rows = self.positions
        (coded,) = count_by_group(self._true[rows], [self._predicted[rows]], self._all_groups[rows])
        return coded.named([self._names[code] for code in coded.whole.labels])

    def predictions(self, label: str | None = None) -> tuple[Array, Array]:
        names = np.array(self._names).astype(_type_of(self._names))
        return names[self._true[self.positions]], names[self._predicted[self.positions]]

    def positive_for(self, metric: Metric, label: str | None) -> str:
        if label is None and self._names != ["0", "1"]:
            average = f"{metric}_macro" if metric.name in BUILT_IN else "its macro average"
            raise InputError(
                f"{metric} is a metric of one class. Name that class with {option('positive')}, or use {average}."
            )
        return label or "1"

    def versus_chance(self) -> Comparison:
        return versus_chance(self.counts)

    def null_test(self) -> tuple[str, Comparison]:
        """A model that ignores the label can win on neither metric, so either is proof enough."""
        balanced = self.versus_chance()
        if not balanced.low > 0 and (plain := self.versus_null()).low > 0:
            return "accuracy", within_bounds(plain)
        return "unweighted_average_recall", balanced

    def watched_metrics(self) -> list[str]:
        has_both = np.count_nonzero(self.counts.whole.true) == len(self._names) == 2
        is_defined = (
            has_both and not self.lacks_scores_for() and not np.isnan(self.jackknife("roc_auc").value)
        )
        return ["equal_error_rate"] if is_defined else []

    def usual_metrics(self) -> list[str]:
        return list(_USUAL_METRICS) if self.lacks_scores_for() else [*_USUAL_METRICS, "roc_auc"]

    def hits(self) -> Array:
        return np.equal(self._true[self.positions], self._predicted[self.positions]).astype(float)

    def label_hits(self) -> LabelHits:
        true = self._true[self.positions]
        return LabelHits("the recall of class {label}", self._names, np.arange(len(self)), true, self.hits())

    def margins(self) -> Array:
        """How far the predicted class outscored the true one."""
        scores, margins = self.class_scores(), np.zeros(len(self))
        for codes, sign in ((self._predicted, 1), (self._true, -1)):
            for code, rows in pd.Series(margins).groupby(codes[self.positions]).indices.items():
                label = self._names[cast(int, code)]
                margins[rows] += sign * scores[label][rows] if label in scores else np.nan
        return margins

    def support(self) -> dict[str, int]:
        return dict(zip(self.counts.whole.labels, self.counts.whole.true.tolist(), strict=True))

    def weaknesses(self, label: str | None = None) -> list[str]:
        confusions = [each for each in self.confusions() if label in (None, *each[:2])]
        if not confusions:
            return []
        told = (f"{true} mistaken for {guess} ({size:,})" for true, guess, size in confusions)
        mistakes = f"Commonest mistakes: {listing(islice(told, 3))}."
        if label is not None:
            return [mistakes]
        counts = self.counts.whole
        missed = [
            each for each in zip(counts.labels, counts.tp, counts.true, strict=True) if each[1] < each[2]
        ]
        missed.sort(key=lambda each: each[1] / each[2])
        weakest = [f"{name} ({found:,} of {size:,} correct)" for name, found, size in missed]
        return [f"Weakest classes: {weakest_few(weakest, int(np.count_nonzero(counts.true)))}.", mistakes]

    def breakdown(self) -> ClassBreakdown:
        per_class = {}
        for label, size in self.support().items():
            recall, precision, f1 = (self.interval(name, label) for name in ("recall", "precision", "f1"))
            per_class[label] = ClassScores(recall, precision, f1, size)
        return ClassBreakdown(per_class, self.confusion_matrix(), self)

    def confusion_matrix(self) -> ConfusionMatrix:
        return confusion_matrix(self.rows["label"], self.rows["prediction"])

    def confusions(self) -> list[tuple[str, str, int]]:
        """Return the true class, the predicted class and the count of each kind of mistake, commonest first."""
        wrong = self.positions[self.losses() > 0]
        kinds, sizes = np.unique([self._true[wrong], self._predicted[wrong]], axis=1, return_counts=True)
        order = np.argsort(-sizes, kind="stable")
        return [(self._names[kinds[0, at]], self._names[kinds[1, at]], int(sizes[at])) for at in order]

    def class_scores(self) -> dict[str, Array]:
        """Of two classes, one's scores rank the other in reverse."""
        scores = {label: values[self.positions].astype(np.float64) for label, values in self._scores.items()}
        if len(self._names) == 2:
            for own, other in (self._names, self._names[::-1]):
                if own not in scores and other in scores:
                    scores[own] = opposite_scores(scores[other])
        return scores

    def lacks_scores_for(self) -> list[str]:
        """Name the true classes without a score column. Of two classes, one column is enough."""
        if len(self._names) == 2 and self._scores.keys() & self._names:
            return []
        return [label for label, size in self.support().items() if size and label not in self._scores]

    def alarms(self, metric: Metric, label: str | None) -> tuple[Array, Array]:
        if label is None or (seconds := durations(self.rows)) is None:
            raise InputError(
                f"{self.source}: {metric} needs {option('positive')}, and each clip's duration, or start and end."
            )
        code = self._names.index(label)
        is_negative = self._true[self.positions] != code
        fires = is_negative & (self._predicted[self.positions] == code)
        if "path" in self.rows and "start" in self.rows and "end" in self.rows:
            return alarms_of_windows(self.rows, is_negative, fires)
        return fires, seconds * is_negative

    def scores(self, metric: Metric, label: str | None) -> Scored:
        true, is_binary, scored = self._true[self.positions], len(self._names) == 2, list(self._scores)
        is_own = metric.formula is None
        columns = self._log_odds if self.takes_log_odds(metric) else self._scores
        if is_own:
            scored.sort(key=_type_of(scored))
        if metric.takes == "scores":
            scored = [each for each in scored if each in self._names]
            label = "1" if label is None and self._names == ["0", "1"] else label
            is_symmetric = isinstance(metric.formula, RankFormula) and metric.formula.area in _SYMMETRIC_AREAS
            if label is None and is_binary and len(scored) == 2 and not is_symmetric:
                raise InputError(
                    f"{metric} is a metric of one of the two classes. Name that class with {option('positive')}."
                )
        elif not (is_own and is_binary):
            label = None  # a loss is of all classes at once
        if lacking := self.lacks_scores_for() if label is None or is_binary else {label} - set(scored):
            wanted = listing(repr(SCORE_PREFIX + each) for each in lacking)
            raise InputError(
                f"{self.source}: {metric} needs scores. Add the columns {wanted}. If the table has them as numbered "
                f"columns or as a vector, name the classes in that order with {option('classes')}."
            )
        if label is None and len(scored) > 1:
            scores = np.column_stack([columns[each][self.positions] for each in scored])
            return Scored(positions(self._names, scored)[true], scores, None)
        label = label or scored[0]
        if label in scored:
            column = columns[label]
        else:  # a team's function may take the scores at face value
            column = opposite_scores(columns[scored[0]]) if is_own else -columns[scored[0]]
        return Scored(true == self._names.index(label), column[self.positions], None)


def _type_of(names: list[str]) -> type[int] | type[str]:
    """Classes that are whole numbers reach a team's function as numbers, and in their order."""
    return int if all(re.fullmatch(r"0|-?[1-9]\d{0,17}", name) for name in names) else str


def durations(rows: pd.DataFrame) -> Array | None:
    """Return each clip's seconds, if all are known."""
    if "start" in rows and "end" in rows:
        seconds = (rows["end"] - rows["start"].fillna(0)).to_numpy(np.float64)
    elif "duration" in rows:
        seconds = as_numbers(rows["duration"]).to_numpy(np.float64)
    else:
        return None
    return seconds if (seconds > 0).all() else None
