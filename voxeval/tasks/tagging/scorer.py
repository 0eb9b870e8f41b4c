"""Any metric of tags. A tag that no clip has is left out of every average, and counted."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit

from voxeval.columns.standard import score_columns, scored_labels
from voxeval.metrics import Metric
from voxeval.metrics.inputs import Array
from voxeval.metrics.resolving import MetricLike
from voxeval.metrics.scores import Scored
from voxeval.metrics.tags import average_precisions
from voxeval.stats import Comparison
from voxeval.tasks.parts import LabelHits, Parts
from voxeval.tasks.reliability import Bin, reliability
from voxeval.tasks.scorer import Scorer, WrongRows, weakest_few
from voxeval.tasks.tagging.breakdown import TagBreakdown, TagScores
from voxeval.tasks.tagging.cells import multi_hot, tags_in
from voxeval.tasks.thresholds import thresholds_behind, worst_distances

_OF_SCORES = ("mean_average_precision", "roc_auc", "d_prime", "lwlrap")
_OF_DECISIONS = ("f1_macro", "f1_micro")


class TagScorer(Scorer):
    kind = "tags"
    headline = "mean_average_precision"

    def __init__(self, rows: pd.DataFrame, groups: Array, positive: str | None, source: str) -> None:
        super().__init__(rows, groups, positive, source)
        scored = scored_labels(rows.columns)
        self.tags = self._names = scored or sorted({*tags_in(rows["label"]), *tags_in(rows["prediction"])})
        self._truth, self._decided = (
            multi_hot(rows[column], self.tags) for column in ("label", "prediction")
        )
        # Without scores, the decisions rank the clips, in two steps.
        self._scores = (
            rows[score_columns(rows.columns)].to_numpy() if scored else self._decided.astype(np.float32)
        )
        self.has_scores = bool(scored)

    def _own(self, matrix: Array) -> Array:
        return matrix if len(self) == len(matrix) else matrix[self.positions]

    @property
    def precisions(self) -> Array:
        """Each tag's average precision."""
        return np.asarray(self.tag_areas.precisions[0])

    def value(self, metric: MetricLike) -> float:
        """A small slice has few of the tags, and only those need ranking."""
        truth = self._own(self._truth)
        if metric != self.headline or not len(present := np.flatnonzero(truth.any(axis=0))):
            return super().value(metric)
        return float(average_precisions(truth[:, present], self._own(self._scores)[:, present]).mean())

    def predictions(self, label: str | None = None) -> tuple[Array, Array]:
        return self._column(self._truth, label), self._column(self._decided, label)

    def scores(self, metric: Metric, label: str | None) -> Scored:
        scores = self._column(self._scores, label)
        scores = scores if self.takes_log_odds(metric) else self._as_shown(scores)
        return Scored(self._column(self._truth, label), scores, None)

    def _as_shown(self, scores: Array) -> Array:
        return np.asarray(expit(scores)) if self.score_kind == "logit" and self.has_scores else scores

    def _column(self, matrix: Array, label: str | None) -> Array:
        """One tag's column, or else all."""
        return self._own(matrix) if label is None else self._own(matrix)[:, [self.tags.index(label)]]

    def null_test(self) -> tuple[str, Comparison]:
        return self.headline, self.versus_null()

    def watched_metrics(self) -> list[str]:
        return ["f1_micro", "f1_macro"]

    def usual_metrics(self) -> list[str]:
        return [*(_OF_SCORES if self.has_scores else _OF_SCORES[:1]), *_OF_DECISIONS]

    def hits(self) -> Array:
        """A clip loses the share of its true and predicted tags that are not both."""
        true, decided = self.predictions()
        wrong, named = (np.count_nonzero(tags, axis=1) for tags in (true ^ decided, true | decided))
        shares: Array = 1 - wrong / named.clip(1)
        return shares

    def _by_name(self) -> list[int]:
        """Order the tags, so that two models' parts line up whatever the order of their columns."""
        return sorted(range(len(self.tags)), key=self.tags.__getitem__)

    def label_hits(self) -> LabelHits:
        true, decided = (each[:, self._by_name()] for each in self.predictions())
        rows, codes = np.nonzero(true)
        return LabelHits("the recall of tag {label}", sorted(self.tags), rows, codes, decided[rows, codes])

    def kept_labels(self, other: Scorer, is_unchanged: Array) -> Array:
        """A tag is kept whatever becomes of the clip's other tags."""
        return np.asarray(self.label_hits().is_found == other.label_hits().is_found)

    def label_parts(self) -> list[Parts]:
        """A tag may lose its ranking, be given too seldom, or be given too often."""
        (true, decided), recalls = self.predictions(), self.label_hits().by_label()
        present = [column for column in self._by_name() if true[:, column].any()]
        ranked = recalls._replace(
            measure="the average precision of tag {label}", shares=self.precisions[present]
        )
        n_without = len(self) - recalls.sizes
        n_false = np.count_nonzero(decided & ~true, axis=0)[present]
        withheld = Parts(
            "the specificity of tag {label}",
            1 - n_false / n_without.clip(1),
            n_without.clip(1),
            recalls.labels,
        )
        return [ranked, recalls, withheld]

    def margins(self) -> Array:
        """How far the worst of a clip's false and missed tags lay from the threshold."""
        if not self.has_scores:
            return np.full(len(self), np.nan)
        scores, truth, decided = map(self._own, (self._scores, self._truth, self._decided))
        return worst_distances(self._as_shown(scores), truth, decided, self._thresholds)

    @cached_property
    def _thresholds(self) -> Array:
        return thresholds_behind(self._as_shown(self._scores), self._decided, self.stated_threshold)

    def wrong_rows(self, label: str | None = None) -> WrongRows:
        self._check_label(label)
        (truth, decided), tags = self.predictions(label), self.tags if label is None else [label]
        rows = np.flatnonzero((truth != decided).any(axis=1))
        truth, decided = truth[rows], decided[rows]
        scores = self._as_shown(self._column(self._scores, label)[rows])
        cuts = self._thresholds if label is None else self._thresholds[self.tags.index(label)]
        past = np.where(truth, cuts - scores, scores - cuts)
        worst = np.where(truth != decided, past, -np.inf).argmax(axis=1)
        faults = [
            f"{'missed' if is_true else 'false'}: {tags[at]}"
            for at, is_true in zip(worst.tolist(), truth[np.arange(len(rows)), worst].tolist(), strict=True)
        ]
        margins = worst_distances(scores, truth, decided, cuts)
        return WrongRows(rows, margins if self.has_scores else np.full(len(rows), np.nan), faults)

    def labels_with_mistakes(self) -> list[str]:
        is_wrong = np.count_nonzero(np.not_equal(*self.predictions()), axis=0) > 0
        return [self.tags[at] for at in np.argsort(self.precisions, kind="stable") if is_wrong[at]]

    def support(self) -> dict[str, int]:
        sizes = self._own(self._truth).sum(axis=0).tolist()
        return {tag: size for tag, size in zip(self.tags, sizes, strict=True) if size}

    def weaknesses(self, label: str | None = None) -> list[str]:
        weakest = [
            f"{tag} ({each.average_precision:.3f})"
            for tag, each in reversed(self.breakdown().per_tag.items())
        ]
        return [] if label else [f"Weakest tags, by average precision: {weakest_few(weakest, len(weakest))}."]

    def breakdown(self) -> TagBreakdown:
        support = self.support()
        scores = {
            tag: TagScores(value, support[tag])
            for tag, value in zip(self.tags, self.precisions.tolist(), strict=True)
            if tag in support
        }
        ranked = dict(sorted(scores.items(), key=lambda item: -item[1].average_precision))
        return TagBreakdown(ranked, [tag for tag in self.tags if tag not in support], self.reliability)

    def reliability(self) -> list[Bin]:
        return (
            reliability(self._own(self._truth).ravel(), self._as_shown(self._own(self._scores)).ravel())
            if self.has_scores
            else []
        )
