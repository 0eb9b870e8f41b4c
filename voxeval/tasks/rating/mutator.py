"""A rater that is trained anew, or that loses a band of ratings."""

from functools import cached_property

import numpy as np
import pandas as pd

from voxeval.tasks.faults import Donors, ModelFault, Mutator
from voxeval.tasks.rating.bands import RatingBands


class RatingMutator(Mutator):
    @cached_property
    def _donors(self) -> Donors:
        return Donors(self.scorer.groups, self.scorer.label_hits().codes, -self.scorer.losses())

    def retrained(self, rng: np.random.Generator) -> pd.DataFrame:
        """A row takes its donor's distance from the line that fits the predictions to the ratings."""
        true, predicted = self.scorer.predictions()
        slope = np.mean((true - true.mean()) * predicted) / true.var() if true.var() else 0.0
        donors = self._donors.draw(rng)
        return pd.DataFrame({"prediction": predicted[donors] + slope * (true - true[donors])})

    def faults(self) -> list[ModelFault]:
        bands, found = RatingBands.of(self.scorer.predictions()[0]), self.found_labels()
        outer = [code for code in found if code in (0, len(bands.edges))]

        def band_lost(outputs: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
            if rng.choice(outer) == 0:
                return outputs.clip(lower=bands.edges[0])
            return outputs.clip(upper=np.nextafter(bands.edges[-1], -np.inf))

        meaning = "the lowest or the highest third of the ratings is never predicted"
        return [ModelFault("band-lost", meaning, band_lost)] if len(found) > 1 else []
