"""The low, the middle and the high ratings, which stand in for classes where a failure is looked for."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from voxeval.metrics.inputs import Array

_N_BANDS = 3  # so that even a modest model's predictions reach each


class RatingBands(NamedTuple):
    edges: Array

    @classmethod
    def of(cls, true: Array) -> "RatingBands":
        """Each holds about as many rows. An edge lies halfway between two values, as on a scale of steps.

        >>> RatingBands.of(np.array([1, 1, 2, 2, 3, 5])).names
        ['under 1.5', 'from 1.5 to 2.5', 'from 2.5']
        """
        values, sizes = np.unique(true, return_counts=True)
        if len(values) == 1:
            return cls(values[:0])
        below = sizes.cumsum()[:-1, None] / len(true)
        nearest = np.unique(np.abs(below - np.arange(1, _N_BANDS) / _N_BANDS).argmin(axis=0))
        return cls((values[nearest] + values[nearest + 1]) / 2)

    @property
    def names(self) -> list[str]:
        edges = [f"{edge:.4g}" for edge in self.edges]
        if not edges:
            return ["of any size"]
        return [
            f"under {edges[0]}",
            *(f"from {low} to {high}" for low, high in pairwise(edges)),
            f"from {edges[-1]}",
        ]

    def codes_of(self, ratings: Array) -> Array:
        return self.edges.searchsorted(ratings, "right")
