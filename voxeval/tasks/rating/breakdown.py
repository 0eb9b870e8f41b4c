"""Rating's section of a result: the true ratings against the predicted ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from voxeval.metrics.inputs import Array
from voxeval.tasks.scorer import Breakdown, Grid

_MOST_POINTS = 2000


@dataclass(frozen=True)
class RatingBreakdown(Breakdown):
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

    def details(self) -> Iterator[str | Grid]:
        yield self.calibration

    @property
    def calibration(self) -> str:
        """Concordance falls short of the correlation by what these two differ."""
        return (
            f"The predictions have mean {self.predicted.mean():.3g} and standard deviation {self.predicted.std():.3g}; "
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
