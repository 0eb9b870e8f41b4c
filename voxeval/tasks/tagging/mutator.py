"""A tagger that is trained anew, that loses a tag, or whose scores shift."""

from functools import cached_property

import numpy as np
import pandas as pd

from voxeval.columns.sheet import Sheet
from voxeval.columns.standard import scored_labels
from voxeval.metrics.inputs import Array
from voxeval.tasks.faults import Donors, ModelFault, Mutator, just_over, lowered
from voxeval.tasks.scorer import Scorer
from voxeval.tasks.tagging.cells import cells_of, multi_hot
from voxeval.tasks.thresholds import thresholds_behind


class TagMutator(Mutator):
    def __init__(self, sheet: Sheet, scorer: Scorer) -> None:
        super().__init__(sheet, scorer)
        self._tags = scored_labels(sheet.score_columns) or list(scorer.label_hits().names)
        self._truth, self._given = scorer.predictions()
        self._scores = self._scores_in(self.outputs)

    def _scores_in(self, outputs: pd.DataFrame) -> Array:
        return outputs[self.sheet.score_columns].to_numpy(np.float64)

    def _frame(self, given: Array, scores: Array) -> pd.DataFrame:
        return pd.DataFrame(scores, columns=self.sheet.score_columns).assign(
            prediction=cells_of(given, self._tags)
        )

    @cached_property
    def _donors(self) -> Donors:
        """Each tag of each row is drawn by itself, as few rows have all their tags in common."""
        ranked = self._scores if self._scores.size else self._given.astype(np.float64)
        labels = 2 * np.arange(len(self._tags)) + self._truth
        groups = self.scorer.groups.repeat(len(self._tags))
        merits = np.where(self._truth, ranked, -ranked).ravel()
        return Donors(groups, labels.ravel(), merits, rivals=self._truth.ravel().astype(np.intp))

    def retrained(self, rng: np.random.Generator) -> pd.DataFrame:
        donors = self._donors.draw(rng).reshape(self._truth.shape)
        return self._frame(
            self._given.take(donors), self._scores.take(donors) if self._scores.size else self._scores
        )

    def faults(self) -> list[ModelFault]:
        if not len(found := np.flatnonzero((self._truth & self._given).any(axis=0))):
            return []

        def tag_lost(outputs: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
            given, scores, lost = (
                multi_hot(outputs["prediction"], self._tags),
                self._scores_in(outputs),
                rng.choice(found),
            )
            if not scores.size:
                return self._frame(given & (np.arange(len(self._tags)) != lost), scores)
            cuts = np.full(len(self._tags), -np.inf)
            cuts[lost] = just_over(scores[:, lost].max())
            return self._cut_at(cuts, given, scores)

        shift = ModelFault(
            "scores-shifted", "scores keep their order, but half the tags are missed", self._shifted
        )
        return [
            ModelFault("tag-lost", "one tag is never given", tag_lost),
            *([shift] if self._scores.size else []),
        ]

    def _shifted(self, outputs: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
        given, scores = multi_hot(outputs["prediction"], self._tags), self._scores_in(outputs)
        found = scores[given & self._truth]
        cut = just_over(float(np.median(found)) if len(found) else scores.max())
        return self._cut_at(np.full(len(self._tags), cut), given, scores)

    def _cut_at(self, cuts: Array, given: Array, scores: Array) -> pd.DataFrame:
        thresholds = thresholds_behind(scores, given, None)
        return self._frame(given & (scores >= cuts), lowered(scores, cuts, thresholds))
