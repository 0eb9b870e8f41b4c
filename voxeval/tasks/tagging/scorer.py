"""Any metric of tags. A tag that no clip has is left out of every average, and counted."""

from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from voxeval.columns.standard import score_columns, scored_labels
from voxeval.errors import InputError, listing, refuse_unknown
from voxeval.metrics.entries import RateMetric
from voxeval.metrics.inputs import Array
from voxeval.metrics.ratings import RatingMetric
from voxeval.metrics.registry import CountMetric, LabelMetric, lookup, needs_scores
from voxeval.metrics.scores import Scored
from voxeval.metrics.tags import TAG_METRICS, TagMetric, average_precisions
from voxeval.stats import Comparison, tagged
from voxeval.stats.jackknife import Jackknife, recomputed
from voxeval.stats.other_tasks import tag_metric
from voxeval.stats.runs import mean_of
from voxeval.stats.scored import jackknife_scores
from voxeval.tasks.reliability import Bin, reliability
from voxeval.tasks.scorer import LabelShare, Scorer, weakest_few
from voxeval.tasks.tagging.breakdown import TagBreakdown, TagScores
from voxeval.tasks.tagging.cells import multi_hot, tags_in
from voxeval.tasks.thresholds import thresholds_behind, worst_distances

_OF_SCORES = ("mean_average_precision", "roc_auc", "d_prime", "lwlrap")
_OF_DECISIONS = ("f1_macro", "f1_micro")


class TagScorer(Scorer):
    def __init__(self, rows: pd.DataFrame, groups: Array, positive: str | None, source: str) -> None:
        super().__init__(rows, groups, positive, source)
        scored = scored_labels(rows.columns)
        self.tags = scored or sorted({*tags_in(rows["label"]), *tags_in(rows["prediction"])})
        self._truth, self._decided = (
            multi_hot(rows[column], self.tags) for column in ("label", "prediction")
        )
        # Without scores, the decisions rank the clips, in two steps.
        self._scores = (
            rows[score_columns(rows.columns)].to_numpy() if scored else self._decided.astype(np.float32)
        )
        self.has_scores = bool(scored)

    def take(self, positions: Array) -> Self:
        part = super().take(positions)
        for remembered in ("precisions", "_versus_chance"):
            vars(part).pop(remembered, None)
        return part

    def _own(self, matrix: Array) -> Array:
        return matrix if len(self) == len(matrix) else matrix[self.positions]

    @cached_property
    def precisions(self) -> Array:
        """Each tag's average precision."""
        return average_precisions(self._own(self._truth), self._own(self._scores))

    def _jackknife(self, metric: str, label: str | None) -> Jackknife:
        label = self.positive if label is None else label
        refuse_unknown("tag", [] if label is None else [label], self.tags, self.source)
        columns = slice(None) if label is None else [self.tags.index(label)]
        truth, entry = (
            self._own(self._truth)[:, columns],
            tag_metric(metric) or lookup(metric),
        )
        outputs = self._own(self._scores if needs_scores(metric) else self._decided)[:, columns]
        if isinstance(entry, TagMetric):
            return tagged.jackknife_tags(entry, truth, outputs, self.groups)
        if isinstance(entry, LabelMetric):
            return recomputed(lambda rows: entry.function(truth[rows], outputs[rows]), self.groups)
        if isinstance(entry, CountMetric | RatingMetric | RateMetric):
            raise InputError(f"{metric} is no metric of tags. Choose from: {listing(TAG_METRICS, 12)}.")
        problems = [Scored(truth[:, at], outputs[:, at], None) for at in np.flatnonzero(truth.any(axis=0))]
        return mean_of(
            [
                jackknife_scores(entry, each, self.groups)
                for each in problems or [Scored(truth[:, 0], outputs[:, 0], None)]
            ]
        )

    def versus_null(self) -> Comparison:
        return self._versus_chance

    @cached_property
    def _versus_chance(self) -> Comparison:
        return tagged.versus_chance(self._own(self._truth), self._own(self._scores), self.groups)

    def null_test(self) -> tuple[str, Comparison]:
        return "mean_average_precision", self.versus_null()

    def watched_metrics(self) -> list[str]:
        return ["f1_micro", "f1_macro"]

    def usual_metrics(self) -> list[str]:
        return [*(_OF_SCORES if self.has_scores else _OF_SCORES[:1]), *_OF_DECISIONS]

    def _hits_between(self, truth: Array, outputs: Array) -> Array:
        """A clip loses the share of its true and predicted tags that are not both."""
        true, decided = self._truth[truth], self._decided[outputs]
        wrong, named = (np.count_nonzero(tags, axis=1) for tags in (true ^ decided, true | decided))
        shares: Array = 1 - wrong / named.clip(1)
        return shares

    def label_shares(self) -> tuple[str, dict[str, LabelShare]]:
        truth = self._own(self._truth)
        sizes, n_groups = truth.sum(axis=0), pd.DataFrame(truth).groupby(self.groups).any().sum().to_numpy()
        cells = zip(self.tags, self.precisions.tolist(), sizes.tolist(), n_groups.tolist(), strict=True)
        return "the average precision of tag", {tag: LabelShare(*rest) for tag, *rest in cells if rest[1]}

    def margins(self) -> Array:
        """How far the worst of a clip's false and missed tags lay from the threshold."""
        if not self.has_scores:
            return np.full(len(self), np.nan)
        thresholds = thresholds_behind(self._scores, self._decided, self.stated_threshold)
        scores, truth, decided = map(self._own, (self._scores, self._truth, self._decided))
        return worst_distances(scores, truth, decided, thresholds)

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
            reliability(self._own(self._truth).ravel(), self._own(self._scores).ravel())
            if self.has_scores
            else []
        )
