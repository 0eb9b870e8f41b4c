"""Paired comparisons: both models lose the same group at once, so a hard speaker cancels out."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtr

from voxeval.stats.intervals import t_quantile
from voxeval.stats.jackknife import Jackknife, check_confidence


@dataclass(frozen=True)
class Comparison:
    """One score against another on the same rows.

    Attributes
    ----------
    a, b, difference : float
        The two scores, and ``a - b``.
    low, high, p_value : float
        The interval and the two-sided p-value of the difference.
    n_groups : int
        The number of groups behind it.
    confidence : float
        The interval's level.
    within_groups : bool
        Whether the groups were too few to test over, so that the result holds for these groups alone.
    """

    a: float
    b: float
    difference: float
    low: float
    high: float
    p_value: float
    n_groups: int
    confidence: float = 0.95
    within_groups: bool = False

    def __str__(self) -> str:
        return f"{self.difference:+.3f} [{self.low:+.3f}, {self.high:+.3f}], p = {self.p_value:.2g}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Comparison) and astuple(self) == astuple(other)

    def __hash__(self) -> int:
        return hash(astuple(self))

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("a", "b", "difference", "low", "high", "p_value")}


class VersusNull(Comparison):
    """A model's score against that of a model which knows nothing.

    Attributes
    ----------
    model, null : float
        The two scores, which are the comparison's ``a`` and ``b``.
    """

    @classmethod
    def of(cls, test: Comparison) -> "VersusNull":
        return cls(**vars(test))

    @property
    def model(self) -> float:
        return self.a

    @property
    def null(self) -> float:
        return self.b


class NullTest(NamedTuple):
    """The test that decides whether a model beats guessing.

    Attributes
    ----------
    metric : str
    comparison : VersusNull
    """

    metric: str
    comparison: VersusNull


def holm_adjusted(p_values: Sequence[float]) -> list[float]:
    """Correct for making all these tests at once. An undefined test shows nothing.

    >>> holm_adjusted([0.25, 0.01, 0.125])
    [0.25, 0.03, 0.25]
    """
    known = np.nan_to_num(np.array(p_values, float), nan=1)
    order = known.argsort()
    adjusted = np.maximum.accumulate(known[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return list(map(float, adjusted[order.argsort()]))


def comparison_of(
    a: Jackknife, b: Jackknife, bounds: tuple[float, float] = (0.0, 1.0), confidence: float = 0.95
) -> Comparison:
    """Compare two jackknives over the same units. One group supports no difference."""
    check_confidence(confidence)
    paired, span = a.minus(b), bounds[1] - bounds[0]
    difference, variance = paired.value, paired.variance
    if math.isnan(difference):
        low = high = p_value = math.nan
    elif math.isnan(variance):
        low, high, p_value = -span, span, 1.0
    else:
        # Scores move a row at a time: that step is the continuity correction, and keeps groups that
        # happen to agree exactly from looking certain.
        step = 1 / paired.n_rows
        variance *= paired.n_units / (paired.n_units - 1)  # headroom for skewed scores, as with a rare class
        error = math.sqrt(max(variance, step * max(abs(difference), step)))
        degrees = max(paired.effective_units - 1, 1)
        margin = t_quantile(degrees, confidence) * error + step
        low, high = max(difference - margin, -span), min(difference + margin, span)
        p_value = float(2 * stdtr(degrees, -max(abs(difference) - step, 0) / error))
    return Comparison(a.value, b.value, difference, low, high, p_value, a.n_groups, confidence)


def within_bounds(test: Comparison, bounds: tuple[float, float] = (0.0, 1.0)) -> Comparison:
    """Where ``b`` is a fixed level, the difference cannot take ``a`` past its bounds."""
    return replace(test, low=max(test.low, bounds[0] - test.b), high=min(test.high, bounds[1] - test.b))
