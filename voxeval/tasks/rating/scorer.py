"""Any registered metric of ratings."""

import numpy as np
import pandas as pd

from voxeval.errors import InputError, listing
from voxeval.metrics.inputs import Array
from voxeval.metrics.ratings import RATING_METRICS, RatingMetric
from voxeval.metrics.registry import LabelMetric, lookup
from voxeval.stats import Comparison
from voxeval.stats.chance import against_constant
from voxeval.stats.jackknife import Jackknife, recomputed
from voxeval.stats.rated import jackknife_ratings
from voxeval.tasks.rating.breakdown import RatingBreakdown
from voxeval.tasks.scorer import Scorer

_USUAL_METRICS = ("concordance", "pearson", "spearman", "mean_absolute_error", "root_mean_squared_error")


class RatingScorer(Scorer):
    def __init__(self, rows: pd.DataFrame, groups: Array, positive: str | None, source: str) -> None:
        super().__init__(rows, groups, None, source)
        self._true, self._predicted = rows["label"].to_numpy(), rows["prediction"].to_numpy()

    @property
    def pairs(self) -> tuple[Array, Array]:
        """The true and the predicted ratings."""
        return self._true[self.positions], self._predicted[self.positions]

    def _jackknife(self, metric: str, label: str | None) -> Jackknife:
        entry, (true, predicted) = lookup(metric), self.pairs
        if isinstance(entry, LabelMetric):
            return recomputed(lambda rows: entry.function(true[rows], predicted[rows]), self.groups)
        if not isinstance(entry, RatingMetric):
            raise InputError(f"{metric} is no metric of ratings. Choose from: {listing(RATING_METRICS)}.")
        return jackknife_ratings(entry, true, predicted, self.groups)

    def versus_null(self) -> Comparison:
        return against_constant(self.jackknife("concordance"), 0.0, (-1, 1))

    def null_test(self) -> tuple[str, Comparison]:
        return "concordance", self.versus_null()

    def usual_metrics(self) -> list[str]:
        return [*_USUAL_METRICS, *([] if (self._true % 1).any() else ["quadratic_kappa"])]

    def losses(self) -> Array:
        errors: Array = np.abs(np.subtract(*self.pairs))
        return errors

    def _hits_between(self, truth: Array, outputs: Array) -> Array:
        """A rating is right enough within half a standard deviation of all the true ones."""
        return np.where(
            np.abs(self._true[truth] - self._predicted[outputs]) <= self._true.std() / 2, 1.0, 0.0
        )

    def margins(self) -> Array:
        return self.losses()

    def weaknesses(self, label: str | None = None) -> list[str]:
        return [self.breakdown().calibration]

    def breakdown(self) -> RatingBreakdown:
        return RatingBreakdown(*self.pairs)
