"""Uncertainty over groups. Clips of one speaker are not independent, so the speaker is the unit."""

from voxeval.stats.comparisons import Comparison
from voxeval.stats.estimates import compare, compare_to_null, interval
from voxeval.stats.intervals import Interval

__all__ = ["Comparison", "Interval", "compare", "compare_to_null", "interval"]
