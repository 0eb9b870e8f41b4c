"""How far an equally good model may fall under a baseline. The baseline alone decides: docs/regressions.md.

Every figure is taken as a share of right rows, on the arcsine scale, where its noise is the same at any level.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from voxeval.metrics.inputs import Array
from voxeval.stats.runs import Runs

GROSS_DROP = 0.1
_NO_DOUBT = 0.0005  # how seldom independent rows must give a gross fall, for it to count as one
_EACH_RUN = 0.002  # how often the runs' own tests may fail an equally good recipe, at most
_FEWEST_ROWS = 4  # of a part that could show a fall
_ROUNDING = 1e-12

# Variances on the arcsine scale, from real retrainings: of one group's score, and of a part's.
LEAST_GROUP_DRIFT = 0.003
_LEAST_PART_DRIFT, _MOST_PART_DRIFT = 0.01, 0.1


@dataclass(frozen=True)
class BaselineNoise:
    """What a baseline says of the luck in some figures: one metric, or each class's recall, for example.

    ``shares`` have a row for each of the baseline's runs, and a column for each figure. Each figure is as steady as
    so many independent ``rows``, and has a further variance of ``drift`` from training. ``span`` turns a share
    into the figure's own units.
    """

    shares: Array
    rows: Array
    drift: float
    span: float = 1.0

    @classmethod
    def of_parts(cls, shares: Array, sizes: Array) -> "BaselineNoise":
        drift = _drift(_correlation_within(shares.mean(axis=0), sizes))
        return cls(shares, sizes, min(max(drift, _LEAST_PART_DRIFT), _MOST_PART_DRIFT))

    @classmethod
    def of_metric(
        cls, by_group: Runs, by_row: Runs, sizes: Array, ends: tuple[float, float]
    ) -> "BaselineNoise":
        """``sizes`` are those of the groups. ``ends`` are the metric's worst and best values."""
        values, variance = np.array([run.value for run in by_row]), _mean_variance(by_row)
        n_rows, most_rows = float(sizes.sum()), by_row[0].allowance.rows
        n_groups = n_rows**2 / float(sizes @ sizes)  # Kish's count of equal groups
        errors, span = _errors_and_span(values, n_rows * variance, ends)
        if not span:  # a perfect score shows no scale, unless the metric says what one mistake costs
            span = n_rows / most_rows if math.isfinite(most_rows) else 1.0
        spread = float(errors.mean() * (span - errors.mean()))
        rows = spread / variance if spread > 0 and variance > 0 else n_rows
        if math.isfinite(sum(ends)):
            rows = min(rows, most_rows)
        excess = _mean_variance(by_group) / variance - 1 if variance > 0 else 0.0
        correlation = float(np.clip(excess / max(rows / n_groups - 1, 1), 0, 1))
        # A metric that is steadier than a share of the rows, as it weighs each more finely, feels drift more.
        of_a_group = max(_drift(correlation), LEAST_GROUP_DRIFT * math.sqrt(max(rows / n_rows, 1)))
        # How hard each group is counts among the rows' variance, but both models meet the same groups.
        drift = max(of_a_group / n_groups - correlation / rows, 0)
        return cls(1 - errors[:, None] / span, np.array([rows]), drift, span)

    @property
    def errors(self) -> Array:
        return np.asarray(self.span * (1 - self.shares.mean(axis=0)))

    def with_more_groups(self, factor: float) -> "BaselineNoise":
        return replace(self, rows=self.rows * factor, drift=self.drift / factor)

    def by_chance(self, level: float, n_runs: int = 1) -> Array:
        """Return the drops that the mean of so many equally good runs exceeds anywhere with probability ``level``."""
        n_before, n_figures = self.shares.shape
        level /= max(1, int(np.sum(self.rows >= _FEWEST_ROWS)))  # Bonferroni's correction
        variances, quantile = 1 / (self.rows + 0.5) + self.drift, -ndtri(level)
        if n_before > 1:  # the baseline's own runs may show more noise than that
            seen = np.mean(self._angles(self.shares).var(axis=0, ddof=1) / variances)
            excess = stdtrit((n_before - 1) * n_figures, level) * math.sqrt(max(seen - 1, 0))
            quantile = math.hypot(quantile, excess)
        before = self.shares.mean(axis=0)
        lowest = self._angles(before) - quantile * np.sqrt(variances * (1 / n_before + 1 / n_runs))
        return np.asarray(self.span * (before - self._shares(lowest.clip(0))))

    def gross(self) -> Array:
        """Return the least drops that reach 0.10 or double the error, and that the rows leave no doubt about."""
        by_rows_alone = replace(self, shares=self.shares.mean(axis=0, keepdims=True), drift=0.0)
        return np.maximum(np.minimum(GROSS_DROP, self.errors), by_rows_alone.by_chance(_NO_DOUBT))

    def _angles(self, shares: Array) -> Array:
        """With Anscombe's correction for few rows."""
        return np.asarray(
            2 * np.arcsin(np.sqrt((shares.clip(0, 1) * self.rows + 3 / 8) / (self.rows + 3 / 4)))
        )

    def _shares(self, angles: Array) -> Array:
        return np.asarray((np.sin(angles / 2) ** 2 * (self.rows + 3 / 4) - 3 / 8) / self.rows)


class Fall(NamedTuple):
    """A figure, by its column, that dropped by more than is allowed. Without a ``run``, the runs' mean did."""

    figure: int
    run: int | None
    drop: float
    allowed: float


@dataclass(frozen=True)
class DropTest:
    """An equally good model fails it with probability ``level``.

    A drop up to ``margin`` always passes. Beyond that, none passes that reaches ``ceiling``.
    """

    noise: BaselineNoise
    level: float
    margin: float = 0.0
    ceiling: float = math.inf

    def allowed(self, n_runs: int = 1, level: float | None = None) -> Array:
        by_chance = self.noise.by_chance(level or self.level, n_runs)
        return np.maximum(np.minimum(by_chance, self.ceiling - 2 * _ROUNDING), self.margin)

    def falls(self, drops: Array) -> list[Fall]:
        """``drops`` have a row for each new run. Their mean is judged, and so is each. The steepest come first."""
        worst: dict[int, Fall] = {}
        for fall in sorted(self._all_falls(drops), key=lambda fall: -fall.drop):
            worst.setdefault(fall.figure, fall)
        return list(worst.values())

    def _all_falls(self, drops: Array) -> Iterator[Fall]:
        judged: list[tuple[int | None, Array, Array]] = [(None, drops.mean(axis=0), self.allowed(len(drops)))]
        if len(drops) > 1:
            allowed = self.allowed(level=min(self.level, _EACH_RUN) / len(drops))
            judged += [(run, each, allowed) for run, each in enumerate(drops)]
        for run, each, allowed in judged:
            for figure in np.flatnonzero(each > allowed + _ROUNDING).tolist():
                yield Fall(figure, run, float(each[figure]), float(allowed[figure]))


def _drift(correlation: float) -> float:
    """The more alike the rows of a unit fare, the more of the unit's luck a retraining draws anew."""
    return correlation**3


def _correlation_within(shares: Array, sizes: Array) -> float:
    """Estimate the parts' share in the variance of the rows, by the method of moments."""
    total, mean = sizes.sum(), np.average(shares, weights=sizes)
    pairs = total - sizes @ sizes / total - (len(sizes) - 1)
    if not (0 < mean < 1 and pairs > 0):
        return 0.0
    excess = sizes @ (shares - mean) ** 2 / (mean * (1 - mean)) - (len(sizes) - 1)
    return float(np.clip(excess / pairs, 0, 1))


def _mean_variance(runs: Runs) -> float:
    """A score that rests on one unit shows none."""
    return float(np.nan_to_num([run.variance for run in runs]).mean())


def _errors_and_span(values: Array, of_a_row: float, ends: tuple[float, float]) -> tuple[Array, float]:
    """A metric that lacks an end gets the one with which right and wrong rows have the variance ``of_a_row``."""
    worst, best = ends
    if math.isinf(best):
        best = values.mean() + math.copysign(math.sqrt(of_a_row) + np.ptp(values), best)
    errors = np.abs(best - values)
    if math.isfinite(worst):
        return errors, abs(best - worst)
    return errors, float(errors.max() + of_a_row / errors.mean()) if errors.any() else 0.0
