"""A classifier that is trained anew, or that loses a class."""

from functools import cached_property

import numpy as np
import pandas as pd

from voxeval.metrics.inputs import Array
from voxeval.tasks.faults import Donors, ModelFault, Mutator, replaced, taken_from


class ClassMutator(Mutator):
    def merits(self) -> Array:
        return self.scorer.hits()

    @cached_property
    def _donors(self) -> Donors:
        return Donors(self.scorer.groups, self.scorer.label_hits().codes.astype(np.intp), self.merits())

    def retrained(self, rng: np.random.Generator) -> pd.DataFrame:
        return taken_from(self.outputs, self._donors.draw(rng))

    def faults(self) -> list[ModelFault]:
        names = self.scorer.label_hits().names
        found = [names[code] for code in self.found_labels()]

        def class_lost(outputs: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
            is_given = (outputs["prediction"] == found[rng.integers(len(found))]).to_numpy(bool)
            return replaced(outputs, is_given, np.flatnonzero(~is_given), rng)

        return (
            [ModelFault("class-lost", "one class is never predicted", class_lost)] if len(found) > 1 else []
        )
