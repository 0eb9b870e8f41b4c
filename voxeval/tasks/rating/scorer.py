"""Any metric of ratings."""

import math

import numpy as np
import pandas as pd

from voxeval.metrics.inputs import Array
from voxeval.metrics.kinds import RatingFormula
from voxeval.metrics.resolving import MetricLike, as_metric
from voxeval.stats import Comparison
from voxeval.stats.chance import ranking_versus_chance
from voxeval.stats.jackknife import Jackknife
from voxeval.stats.ratings import largest_error
from voxeval.tasks.parts import LabelHits
from voxeval.tasks.rating.bands import RatingBands
from voxeval.tasks.rating.breakdown import RatingBreakdown
from voxeval.tasks.scorer import Scorer

_USUAL_METRICS = (
    "concordance",
    "pearson",
    "spearman",
    "mean_absolute_error",
    "root_mean_squared_error",
    "bias",
)


class RatingScorer(Scorer):
    kind = "ratings"
    headline = "concordance"

    def __init__(self, rows: pd.DataFrame, groups: Array, positive: str | None, source: str) -> None:
        super().__init__(rows, groups, None, source)
        self._true, self._predicted = rows["label"].to_numpy(), rows["prediction"].to_numpy()

    def predictions(self, label: str | None = None) -> tuple[Array, Array]:
        return self._true[self.positions], self._predicted[self.positions]

    def jackknife(self, metric: MetricLike, label: str | None = None) -> Jackknife:
        """A slice is on the scale of the whole table."""
        own, formula = super().jackknife(metric, label), as_metric(metric).formula
        if isinstance(formula, RatingFormula) and formula.is_error:
            return own._replace(ceiling=largest_error(formula, self._true, self._predicted))
        return own

    def null_test(self) -> tuple[str, Comparison]:
        # Predictions that know nothing have a correlation, and so a concordance, of at most this spread.
        null_error = 1 / math.sqrt(max(len(self) - 1, 1))
        return self.headline, ranking_versus_chance(
            self.versus_null(), *self.predictions(), self.groups, null_error
        )

    def usual_metrics(self) -> list[str]:
        return [*_USUAL_METRICS, *([] if (self._true % 1).any() else ["quadratic_kappa"])]

    def losses(self) -> Array:
        errors: Array = np.abs(np.subtract(*self.predictions()))
        return errors

    def hits(self) -> Array:
        """A rating is right enough within half a standard deviation of all the true ones."""
        return np.where(self.losses() <= self._true.std() / 2, 1.0, 0.0)

    def label_hits(self) -> LabelHits:
        bands = RatingBands.of(self._true)
        true, predicted = map(bands.codes_of, self.predictions())
        return LabelHits(
            "the recall of ratings {label}", bands.names, np.arange(len(self)), true, true == predicted
        )

    def margins(self) -> Array:
        return self.losses()

    def weaknesses(self, label: str | None = None) -> list[str]:
        return [self.breakdown().calibration]

    def breakdown(self) -> RatingBreakdown:
        return RatingBreakdown(*self.predictions())
