"""Confidence intervals over groups. docs/statistics.md gives the method and its measured coverage."""

import math
from dataclasses import dataclass
from typing import Any

from scipy.special import expit, gammaincinv, logit, ndtri, stdtrit

from voxeval.stats.jackknife import Jackknife, check_confidence

_MAX_WIDENING = 1.28
_HARMLESS_BIAS = 0.2  # standard errors; this much costs a 95% interval half a point of coverage


@dataclass(frozen=True)
class Interval:
    """A score, and the range that it would likely take on new groups like these.

    Attributes
    ----------
    value, low, high : float
        The score and the ends of its interval. All are NaN where the score is undefined.
    n_groups : int
        The number of groups behind it.
    confidence : float
        The interval's level.
    """

    value: float
    low: float
    high: float
    n_groups: int
    confidence: float = 0.95

    def __str__(self) -> str:
        return self.text()

    def __float__(self) -> float:
        return float(self.value)

    def text(self, limit_digits: int = 3) -> str:
        if self.n_groups == 1 and not math.isnan(self.value):
            return f"{self.value:.3f} (one group)"
        return (
            "undefined"
            if math.isnan(self.value)
            else f"{self.value:.3f} [{self.low:.{limit_digits}f}, {self.high:.{limit_digits}f}]"
        )

    def to_dict(self) -> dict[str, Any]:
        return {"value": self.value, "low": self.low, "high": self.high}


def interval_of(
    jackknife: Jackknife, bounds: tuple[float, float] = (0.0, 1.0), confidence: float = 0.95
) -> Interval:
    """Turn a jackknife into an interval. A score that rests on one group gets its whole range."""
    check_confidence(confidence)
    value, variance, (least, most) = jackknife.value, jackknife.variance, bounds
    if math.isnan(value):
        low = high = math.nan
    elif math.isnan(variance):
        low, high = bounds
    elif bounds == (0, math.inf) and math.isfinite(jackknife.allowance.rows):
        low, high = _event_limits(jackknife, variance, confidence)
    elif bounds == (0, math.inf):
        low, high = _loss_limits(jackknife, variance, confidence)
    elif math.isinf(most - least):
        margin = t_quantile(jackknife.effective_units - 1, confidence) * math.sqrt(variance)
        low, high = max(value - margin, least), min(value + margin, most)
    else:
        span = most - least
        limits = _allowed_limits(jackknife, (value - least) / span, variance / span**2, confidence)
        low, high = (least + span * limit for limit in limits)
    return Interval(
        value, min(low, value), max(min(high, jackknife.ceiling), value), jackknife.n_groups, confidence
    )


def t_quantile(degrees: float, confidence: float) -> float:
    return float(stdtrit(max(degrees, 1), (1 + confidence) / 2))


def _allowed_limits(
    jackknife: Jackknife, share: float, variance: float, confidence: float
) -> tuple[float, float]:
    """Widen a share's limits by the allowance for scarce classes."""
    below, above, rows, degrees = jackknife.allowance
    low, high = _share_limits(jackknife, share, variance, confidence)
    if degrees < jackknife.n_units - 1:
        scarce_low, scarce_high = _scarce_group_limits(
            share, variance, degrees, jackknife.n_units, confidence
        )
        low, high = min(low, scarce_low), max(high, scarce_high)
    if rows < jackknife.n_rows:
        wilson_low, wilson_high = _wilson_limits(share, rows, confidence)
        low, high = min(low, wilson_low), max(high, wilson_high)
    harmless = _HARMLESS_BIAS * math.sqrt(variance)
    return max(low - max(below - harmless, 0), 0), min(high + max(above - harmless, 0), 1)


def _scarce_group_limits(
    share: float, variance: float, degrees: float, units: int, confidence: float
) -> tuple[float, float]:
    """Few groups of one class give fewer degrees of freedom, and more often miss its hard group."""
    pull = _pull(share, degrees + 1) - _pull(share, units)
    if _is_perfect(share):
        return _pulled(share, (share, share), pull)
    error = math.sqrt(variance) / (share * (1 - share))
    return _pulled(share, _logit_limits(share, t_quantile(degrees, confidence) * error), pull)


def _wilson_limits(share: float, rows: float, confidence: float) -> tuple[float, float]:
    """Wilson's limits take the variance at each end, so a lucky sample does not narrow them."""
    added = float(ndtri((1 + confidence) / 2)) ** 2
    centre = (share * rows + added / 2) / (rows + added)
    margin = math.sqrt(added * (max(share * (1 - share), 0) * rows + added / 4)) / (rows + added)
    return centre - margin, centre + margin


def _share_limits(
    jackknife: Jackknife, share: float, variance: float, confidence: float
) -> tuple[float, float]:
    rows, units = jackknife.n_rows, jackknife.n_units
    # A score within a row of perfect shows next to no spread: reckon as if the next row went wrong.
    variance = 0.0 if _is_perfect(share) else variance
    share = min(max(share, 1 / (rows + 1)), rows / (rows + 1))
    spread = share * (1 - share)
    error = math.sqrt(max(variance, spread / rows)) / spread  # never surer than independent rows would be

    def limits(degrees: float) -> tuple[float, float]:
        return _logit_limits(share, t_quantile(degrees, confidence) * error)

    # The plain interval covers too little when a few groups hold most rows, or when the sample
    # missed the rare group on which the model fails. Allow for both, within a bounded widening.
    plain_low, plain_high = limits(units - 1)
    low, high = limits(math.sqrt((units - 1) * max(jackknife.effective_units - 1, 1)))
    groups = units * jackknife.n_groups / int(jackknife.repeats.sum())  # a unit may be a block of many
    low, high = _pulled(share, (low, high), _pull(share, groups))
    extra = (high - low) - (plain_high - plain_low)
    kept = min(1, (_MAX_WIDENING - 1) * (plain_high - plain_low) / extra) if extra > 0 else 0
    return max(0, plain_low + kept * (low - plain_low)), min(1, plain_high + kept * (high - plain_high))


def _is_perfect(share: float) -> bool:
    return not 1e-12 < share < 1 - 1e-12


def _logit_limits(share: float, margin: float) -> tuple[float, float]:
    return float(expit(logit(share) - margin)), float(expit(logit(share) + margin))


def _pull(share: float, groups: float) -> float:
    """How far toward the middle of the range a hard group would move a score of so many groups."""
    return (share - 0.5) * 1.5 / (groups + 3)


def _pulled(share: float, limits: tuple[float, float], pull: float) -> tuple[float, float]:
    low, high = limits
    return share - math.hypot(share - low, max(pull, 0)), share + math.hypot(high - share, min(pull, 0))


def _event_limits(jackknife: Jackknife, variance: float, confidence: float) -> tuple[float, float]:
    """Gamma limits for a sum of rare costs (Fay and Feuer): the upper one reckons with one more of them.

    For independent events of equal cost, these are the exact limits of a Poisson count.
    """
    value, tail = jackknife.value, (1 - confidence) / 2
    degrees = min(jackknife.effective_units - 1, jackknife.allowance.degrees)
    variance *= (t_quantile(degrees, confidence) / float(ndtri(1 - tail))) ** 2
    variance = max(variance, value / jackknife.n_rows)  # never surer than independent events would be
    # Events come in bursts. The next may be as large as the spread implies, or as the worst unit's.
    burst = max(variance / value, value - float(jackknife.left_out.min())) if value else 0.0
    step = max(1 / jackknife.allowance.rows, burst)
    low = _gamma_quantile(value, variance, tail) if value else 0.0
    return low, _gamma_quantile(value + step, variance + step**2, 1 - tail)


def _gamma_quantile(mean: float, variance: float, share: float) -> float:
    scale = variance / mean
    return scale * float(gammaincinv(mean / scale, share))


def _loss_limits(jackknife: Jackknife, variance: float, confidence: float) -> tuple[float, float]:
    loss = jackknife.value or 1 / jackknife.n_rows  # no loss at all: as if the next row cost 1
    error = math.sqrt(max(variance / loss**2, 1 / jackknife.n_rows)) if jackknife.value else 1.0
    factor = math.exp(t_quantile(jackknife.effective_units - 1, confidence) * error)
    return loss / factor, loss * factor
