"""One of two classes, of which the positive one is to be detected.

A model gives a score for the positive class, in which higher means more likely. Its ``prediction`` is a decision
of its own, or follows from a threshold: a score at or over it is positive. The null model's scores know nothing.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self, cast

import numpy as np
import pandas as pd
from scipy.special import ndtri

from voxeval.errors import InputError, listing, option, refuse_unknown
from voxeval.findings import Finding
from voxeval.metrics import areas
from voxeval.metrics.inputs import Array
from voxeval.metrics.scores import Scored, levels
from voxeval.stats import Comparison
from voxeval.stats.chance import against_constant, ranking_versus_chance, runs_backwards, versus_chance
from voxeval.tasks.base import (
    OPTIMISTIC_COLUMN,
    SCORE_PREFIX,
    Locate,
    are_probabilities,
    opposite_scores,
    score_columns,
    scored_labels,
)
from voxeval.tasks.class_breakdown import ClassBreakdown, thinned
from voxeval.tasks.class_scorer import ClassScorer, durations
from voxeval.tasks.classification import Classification
from voxeval.tasks.thresholds import thresholds_behind, worst_distances

_OF_RANKS = ("equal_error_rate", "roc_auc", "average_precision", "min_dcf", "min_cllr")
_OF_RATIOS = ("act_dcf", "cllr")
_OF_DECISIONS = ("accuracy", "recall", "precision", "false_positive_rate")
_REVERSED_AUC = 0.3
_BINS, _DET_EDGE = 60, 0.001


class DetectionScorer(ClassScorer):
    def __init__(self, rows: pd.DataFrame, groups: Array, positive: str | None, source: str) -> None:
        super().__init__(rows, groups, positive_class(rows, positive), source)

    def sliced(self, positions: Array) -> Self:
        """A slice of one class, such as an attack, is scored against all rows of the other."""
        true = self._true[self.positions]
        if len(classes := np.unique(true[positions])) != 1:
            return self.take(positions)
        is_scored = true != classes[0]
        is_scored[positions] = True
        part = self.take(np.flatnonzero(is_scored))
        part.n_borrowed_rows = len(part) - len(positions)
        return part

    def versus_null(self) -> Comparison:
        return against_constant(self.jackknife("equal_error_rate"), 0.5, (0, 1))

    def versus_chance(self) -> Comparison:
        return against_constant(self.jackknife("roc_auc"), 0.5, (0, 1))

    def null_test(self) -> tuple[str, Comparison]:
        """Either the ranking or the decisions can show that the model knows something.

        Decisions at a threshold that was chosen on these rows cannot: that flatters any score.
        """
        truth, scores, _ = _binary(self.rows, str(self.positive))
        # Each fold's scores have a scale of their own.
        folds = 0 if self._folds is None else self._folds[self.positions]
        parts = self.groups + (self.groups.max() + 1) * folds
        ranked = ranking_versus_chance(self.versus_chance(), truth, scores, parts)
        if (
            not ranked.low > 0
            and OPTIMISTIC_COLUMN not in self.rows
            and (decided := versus_chance(self.counts)).low > 0
        ):
            return "unweighted_average_recall", decided
        return "roc_auc", ranked

    def score_metrics(self) -> list[str]:
        return ["accuracy"] if OPTIMISTIC_COLUMN not in self.rows else []

    def usual_metrics(self) -> list[str]:
        may_be_ratios = (
            not are_probabilities(self.class_scores()[str(self.positive)]) and "fold" not in self.rows
        )
        names = [*_OF_RANKS, *(_OF_RATIOS if may_be_ratios else ())]
        if OPTIMISTIC_COLUMN in self.rows:
            return names
        return [*names, *_OF_DECISIONS, *([] if durations(self.rows) is None else ["false_alarms_per_hour"])]

    def trials(self) -> "Trials":
        positive = str(self.positive)
        truth, decided = ((self.rows[name] == positive).to_numpy(bool) for name in ("label", "prediction"))
        scores = self.class_scores()[positive]
        (threshold,) = thresholds_behind(scores[:, None], decided[:, None], self.stated_threshold).tolist()
        return Trials(scores, truth, decided, threshold)

    def margins(self) -> Array:
        """How far the score lay on the wrong side of the threshold."""
        scores, truth, decided, threshold = self.trials()
        return worst_distances(scores[:, None], truth[:, None], decided[:, None], np.array(threshold))

    def breakdown(self) -> "DetectionBreakdown":
        classes = super().breakdown()
        return DetectionBreakdown(classes.per_class, classes.confusion, self, OPTIMISTIC_COLUMN in self.rows)


class Trials(NamedTuple):
    """Each row's score, whether it is positive and whether it was called so; and the threshold behind that."""

    scores: Array
    truth: Array
    decided: Array
    threshold: float


class OperatingPoint(NamedTuple):
    """``along`` places the threshold in the histogram, from 0 to 1. Some decisions follow no threshold."""

    threshold: float | None
    along: float | None
    tp: int
    fn: int
    fp: int
    tn: int


class Histogram(NamedTuple):
    """The rows of each class in bins of the score. ``edges`` has one more value."""

    edges: list[float]
    positives: list[int]
    negatives: list[int]


@dataclass(frozen=True)
class DetectionBreakdown(ClassBreakdown):
    """The counts are ``optimistic`` if their threshold was chosen on the same rows."""

    optimistic: bool

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "positive": self.scorer.positive, "optimistic": self.optimistic}

    @cached_property
    def _trials(self) -> Trials:
        return cast(DetectionScorer, self.scorer).trials()

    def histogram(self) -> Histogram:
        scores, truth, *_ = self._trials
        edges = np.histogram_bin_edges(scores, _BINS)
        return Histogram(
            edges.tolist(), *(np.histogram(scores[side], edges)[0].tolist() for side in (truth, ~truth))
        )

    def operating_points(self) -> tuple[list[OperatingPoint], int]:
        """Count the decisions at round thresholds, and as they were scored. Say which of the points that is."""
        scores, truth, decided, scored_at = self._trials
        edges = np.histogram_bin_edges(scores, _BINS)

        def point(called: Array, threshold: float | None) -> OperatingPoint:
            along = None if threshold is None else float(np.interp(threshold, edges[[0, -1]], [0, 1]))
            cells = truth & called, truth & ~called, ~truth & called, ~truth & ~called
            return OperatingPoint(threshold, along, *(int(np.count_nonzero(cell)) for cell in cells))

        scale = 10.0 ** (1 - math.floor(math.log10(edges[1] - edges[0])))
        steps = set((np.floor(edges * scale) / scale).tolist())
        points = [point(scores >= each, each) for each in sorted(steps - {scored_at})]
        is_explained = np.array_equal(scores >= scored_at, decided)
        at = sum(each < scored_at for each in steps) if is_explained else 0
        points.insert(at, point(decided, scored_at if is_explained else None))
        return points, at

    def det_curve(self) -> tuple[Array, Array]:
        """Return false alarms and misses as positions along the axes."""
        false_alarms, hits = levels(Scored(self._trials.truth, self._trials.scores, None)).rates()
        return thinned(self.along_det_axis(false_alarms), self.along_det_axis(1 - hits))

    @staticmethod
    def along_det_axis(rates: Any) -> Any:
        """Place rates from 0 to 1 on the normal deviate scale, which runs from 0.1% to 60%."""
        low, high = ndtri([_DET_EDGE, 0.6])
        return (ndtri(np.clip(rates, _DET_EDGE, 0.6)) - low) / (high - low)


def positive_class(rows: pd.DataFrame, asked: str | None) -> str:
    """Unless it is asked for, it is the only class with scores, or else the class 1."""
    scored = scored_labels(rows.columns)
    if asked is not None or len(scored) == 1:
        return scored[0] if asked is None else str(asked)
    if "1" not in (labels := set(rows["label"].unique())):
        raise InputError(
            f"Which of {listing(map(repr, sorted(labels)))} is to be detected? Name it with {option('positive')}."
        )
    return "1"


def _binary(rows: pd.DataFrame, positive: str) -> Scored:
    """The other class's scores rank the positive class in reverse."""
    own = SCORE_PREFIX + positive
    scores = rows[own if own in rows else score_columns(rows.columns)[0]].to_numpy(np.float64)
    if own not in rows:
        scores = opposite_scores(scores)
    return Scored((rows["label"] == positive).to_numpy(bool), scores, None)


def _reversed_scores(rows: pd.DataFrame, place: Locate) -> Iterator[Finding]:
    """A useless detector ranks at random. One that ranks backwards knows the label, and was misread."""
    for label in scored_labels(rows.columns)[:1]:
        binary = _binary(rows, label)
        area = areas.roc_auc(binary) if 0 < binary.truth.sum() < len(rows) else np.nan
        if area < _REVERSED_AUC and runs_backwards(binary.truth, binary.scores, rows.get("speaker")):
            message = (
                f"The scores of {label!r} are lower for its own clips than for the others (AUC {area:.3f})."
            )
            remedy = (
                f"The scores or {option('positive')} may be reversed. A higher score must mean that the positive "
                "class is more likely, so negate a distance or a cost."
            )
            yield Finding("scores-reversed", "error", message, remedy, place(None, None), {"auc": area})


class Detection(Classification):
    name = "detection"
    headline = "equal_error_rate"
    companion = balanced_metric = "roc_auc"
    companion_title = "AUC"
    null_model = "a score that knows nothing"
    is_better = "better at detecting"
    is_unchanged = "it is the same decision, at the same threshold"
    margin_title = "Past the threshold"
    margin_meaning = "Clips are ranked by how far their score lay on the wrong side of the threshold."
    default_models = ("logistic", "svc-rbf")
    scorer = DetectionScorer

    def fits(self, rows: pd.DataFrame) -> bool:
        return (
            "prediction" not in rows
            and len(score_columns(rows.columns)) == 1
            and rows["label"].nunique() == 2
        )

    def decided(self, rows: pd.DataFrame, positive: str | None, threshold: float | None) -> tuple[Any, str]:
        labels, positive = self.labels_in(rows), positive_class(rows, positive)
        if len(labels) != 2:
            raise InputError(
                f"Detection takes clips of two classes, and these are of {listing(map(repr, labels))}."
            )
        refuse_unknown("class", [positive], labels)
        if threshold is None:
            return None, ""
        names = pd.array([*set(labels) - {positive}, positive], "string[pyarrow]")
        scores = _binary(rows, positive).scores
        is_positive, scale = scores >= threshold, "probability" if are_probabilities(scores) else "score"
        return names[
            is_positive.astype(np.intp)
        ], f"a {scale} of {threshold:.6g} or more predicts {positive!r}"

    def best_threshold(self, rows: pd.DataFrame, positive: str | None) -> float:
        """The one at which misses and false alarms are nearest to equal."""
        counted = levels(_binary(rows, positive_class(rows, positive)))
        with np.errstate(invalid="ignore"):
            false_alarms, hits = counted.rates()
        return float(counted.thresholds[np.abs(false_alarms + hits - 1)[1:].argmin()])

    def failures(self, rows: pd.DataFrame, place: Locate, *, predicted: bool) -> Iterator[Finding]:
        yield from super().failures(rows, place, predicted=predicted)
        if "label" in rows and len(labels := self.labels_in(rows)) > 2:
            message = (
                f"Detection takes two classes, and there are {len(labels):,}: {listing(map(repr, labels))}."
            )
            yield Finding(
                "invalid-value",
                "error",
                message,
                "Join them into two, or classify them.",
                place(None, "label"),
            )
        if predicted and not score_columns(rows.columns):
            remedy = f"Name the column with {option('scores')}."
            yield Finding(
                "missing-column", "error", "Detection needs a score for each clip.", remedy, place(None, None)
            )

    def doubts(self, rows: pd.DataFrame, place: Locate) -> Iterator[Finding]:
        yield from _reversed_scores(rows, place)
        if OPTIMISTIC_COLUMN not in rows:
            yield from super().doubts(rows, place)
            return
        message = "The threshold was chosen on the scored rows, so counts of right and wrong decisions are optimistic."
        remedy = f"Give {option('threshold')} a number, or a table of other rows to choose it on."
        yield Finding("optimistic-threshold", "info", message, remedy, place(None, None))
