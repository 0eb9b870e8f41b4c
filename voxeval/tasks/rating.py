"""A number a clip, such as arousal or a mean opinion score.

A model gives a number in ``prediction``. The null model always guesses the mean, and its concordance is 0.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from voxeval.errors import InputError, listing, option
from voxeval.findings import Finding, Place
from voxeval.metrics.inputs import Array
from voxeval.metrics.ratings import RATING_METRICS, RatingMetric
from voxeval.metrics.registry import LabelMetric, lookup
from voxeval.stats import Comparison
from voxeval.stats.chance import against_constant, runs_backwards
from voxeval.stats.jackknife import Jackknife, recomputed
from voxeval.stats.rated import jackknife_ratings
from voxeval.tasks.base import LabelShare, Locate, Scorer, Task

_USUAL_METRICS = ("concordance", "pearson", "spearman", "mean_absolute_error", "root_mean_squared_error")
NUMBER = r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?"
_MOST_FRACTIONS, _STRATA, _MOST_POINTS = 8, 5, 2000
_REVERSED = -0.3  # a correlation
_SMALL_MOVE = 0.05  # as in audEERING's ser-tests, whose ratings run from 0 to 1


def _numbers(cells: "pd.Series[str]") -> Array:
    """A cell that is no number gives NaN."""
    text = cells.astype("string[pyarrow]").str.replace(",", ".", regex=False)
    numbers: Array = (
        pa.array(text.where(text.str.fullmatch(NUMBER))).cast(pa.float64()).to_numpy(zero_copy_only=False)
    )
    return numbers


class RatingScorer(Scorer):
    def __init__(self, rows: pd.DataFrame, groups: Array, positive: str | None, source: str) -> None:
        super().__init__(rows, groups, None, source)
        self._true, self._predicted = _numbers(rows["label"]), _numbers(rows["prediction"])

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

    def score_metrics(self) -> list[str]:
        return []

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

    def label_shares(self) -> tuple[str, dict[str, LabelShare]]:
        return "", {}

    def margins(self) -> Array:
        return self.losses()

    def support(self) -> dict[str, int]:
        return {}

    def weaknesses(self, label: str | None = None) -> list[str]:
        return [self.breakdown().calibration]

    def breakdown(self) -> "RatingBreakdown":
        return RatingBreakdown(*self.pairs)


@dataclass(frozen=True)
class RatingBreakdown:
    true: Array
    predicted: Array

    def to_dict(self) -> dict[str, Any]:
        sides = {"true": self.true, "predicted": self.predicted}
        return {
            "ratings": {
                name: {"mean": float(each.mean()), "deviation": float(each.std())}
                for name, each in sides.items()
            }
        }

    @property
    def calibration(self) -> str:
        """Concordance falls short of the correlation by what these two differ."""
        return (
            f"The predictions have mean {self.predicted.mean():.3g} and deviation {self.predicted.std():.3g}; "
            f"the true ratings, {self.true.mean():.3g} and {self.true.std():.3g}."
        )

    @property
    def span(self) -> tuple[float, float]:
        low, high = min(self.true.min(), self.predicted.min()), max(self.true.max(), self.predicted.max())
        return float(low), float(high if high > low else low + 1)

    def points(self) -> Array:
        """Some of the clips, in the unit square."""
        (low, high), step = self.span, -(-len(self.true) // _MOST_POINTS)
        points: Array = (np.column_stack([self.true, self.predicted])[::step] - low) / (high - low)
        return points


class Rating(Task):
    name = "rating"
    headline = balanced_metric = "concordance"
    companion = "mean_absolute_error"
    companion_title = "mean error"
    null_model = "always guessing the mean"
    is_better = "more concordant"
    is_unchanged = f"it moves by less than {_SMALL_MOVE:.0%} of the range of the true ratings"
    margin_title = "Error"
    margin_meaning = "The error is the distance between the predicted and the true rating."
    has_labels = is_exclusive = False
    estimator = "regressor"
    default_models = ("ridge", "svr-rbf", "knn")
    scorer = RatingScorer

    def fits(self, rows: pd.DataFrame) -> bool:
        """Many labels have fractions; or the labels are a scale, and the predictions lie between its steps."""
        labels = rows["label"].drop_duplicates()
        true = _numbers(labels[labels != ""].iloc[:5000])
        if np.isnan(true).mean() > 0.1 if len(true) else True:
            return False
        guessed = _numbers(rows["prediction"].iloc[:5000]) if "prediction" in rows else true
        is_between = (
            len(true) > 2 and (guessed[~np.isin(guessed, true)] % 1 > 0).any() and np.nanmax(guessed) > 1
        )
        return bool(np.count_nonzero(true % 1 > 0) > _MOST_FRACTIONS or is_between)

    def labels_in(self, rows: pd.DataFrame) -> list[str]:
        return []

    def in_words(self, cell: str) -> str:
        return f"{float(cell):z.3f}"

    def decided(self, rows: pd.DataFrame, positive: str | None, threshold: float | None) -> tuple[Any, str]:
        raise InputError(
            f"A rating takes no scores and no threshold. Name the predicted number with {option('prediction')}."
        )

    def best_threshold(self, rows: pd.DataFrame, positive: str | None) -> float:
        return math.nan  # no threshold applies

    def harmonised(self, rows: pd.DataFrame, *, predicted: bool) -> pd.DataFrame:
        """Write each number in one way, so that 3, 3.0 and 3,0 are equal. Other cells stay, to be reported."""
        columns = {}
        for name in (name for name in ("label", "prediction")[: 1 + predicted] if name in rows):
            numbers = _numbers(rows[name])
            written = pd.Series(pd.array(pa.array(numbers).cast(pa.string()), "string[pyarrow]"), rows.index)
            columns[name] = written.mask(np.isnan(numbers), rows[name])
        return rows.assign(**columns)

    def failures(self, rows: pd.DataFrame, place: Locate, *, predicted: bool) -> Iterator[Finding]:
        yield from ()  # the contract has all that is asked of a number

    def doubts(self, rows: pd.DataFrame, place: Locate) -> Iterator[Finding]:
        true, guessed = _numbers(rows["label"]), _numbers(rows["prediction"])
        if (
            runs_backwards(true, guessed, rows.get("speaker"))
            and (r := np.corrcoef(true, guessed)[0, 1]) < _REVERSED
        ):
            message = f"The predictions fall as the true ratings rise (correlation {r:.3f})."
            remedy = "Check that both scales run the same way."
            yield Finding("scores-reversed", "error", message, remedy, place(None, "prediction"))
        if abs(guessed.mean() - true.mean()) > 2 * true.std() or guessed.std() > 4 * true.std():
            message = (
                f"The predictions seem to be on another scale. {RatingBreakdown(true, guessed).calibration}"
            )
            yield Finding(
                "scales-differ", "warning", message, "Undo any normalising.", place(None, "prediction")
            )

    def strata(self, rows: pd.DataFrame) -> "pd.Series[str]":
        """Bands of the rating that hold about as many clips each."""
        true = _numbers(rows["label"])
        edges = np.unique(np.nanquantile(true, np.arange(_STRATA) / _STRATA, method="lower"))
        names = pd.array([f"from {edge:.4g}" for edge in edges], "string[pyarrow]")
        return pd.Series(names[np.searchsorted(edges, true, "right") - 1], rows.index)

    def targets(self, rows: pd.DataFrame) -> Array:
        return _numbers(rows["label"])

    def unlearnable(
        self, targets: Array, folds: Sequence[tuple[Array, Array]], place: Place
    ) -> list[Finding]:
        if targets.min() == targets.max():
            raise InputError(
                f"{place}: every clip has the rating {targets[0]:g}, so there is nothing to learn."
            )
        return []

    def outputs(self, fitted: Any, features: Any, labels: Sequence[str]) -> dict[str, Array]:
        return {"prediction": np.ravel(fitted.predict(features)).astype(str)}

    def indicators(self, rows: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({"rating": self.targets(rows)})

    def guessed(self, means: pd.DataFrame, usual: Array) -> dict[str, Any]:
        return {"prediction": means["rating"].to_numpy().astype(str)}

    def credit(self, fitted: Any, features: Array, targets: Array) -> Array:
        """The squared error, as a share of the ratings' variance."""
        return np.asarray(-((np.ravel(fitted.predict(features)) - targets) ** 2) / (targets.var() or 1))

    def voted(self, rows: pd.DataFrame, units: Array) -> dict[str, Array]:
        return {
            "prediction": (np.bincount(units, _numbers(rows["prediction"])) / np.bincount(units)).astype(str)
        }

    def unchanged(self, before: pd.DataFrame, after: pd.DataFrame) -> Array:
        moves = np.abs(_numbers(after["prediction"]) - _numbers(before["prediction"]))
        return np.asarray((moves == 0) | (moves < _SMALL_MOVE * np.ptp(_numbers(before["label"]))))
