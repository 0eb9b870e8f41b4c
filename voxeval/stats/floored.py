"""Room for the scores without an upper bound, whose intervals take no ``Allowance``."""

from voxeval.stats.jackknife import Jackknife


class _Floored(Jackknife):
    least_variance = 0.0

    @property
    def variance(self) -> float:
        return max(super().variance, self.least_variance)  # in this order, NaN stays NaN

    def minus(self, other: Jackknife) -> Jackknife:
        return Jackknife(*self).minus(other)


def floored(jackknife: Jackknife, least_variance: float) -> Jackknife:
    """Widen the score's own interval. Like an allowance, this has no part in comparisons."""
    widened = _Floored(*jackknife)
    widened.least_variance = least_variance
    return widened
