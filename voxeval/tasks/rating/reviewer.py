"""The mean of several raters' numbers, and the doubt in a rating."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from voxeval.columns.sheet import Sheet
from voxeval.metrics.inputs import Array
from voxeval.stats.label_noise import Doubts, doubts_of_numbers
from voxeval.tasks.reviewer import Consensus, Reviewer


class RatingReviewer(Reviewer):
    metric = "concordance"
    rule = "mean"

    def consensus(self, means: pd.DataFrame) -> Consensus:
        return Consensus(means.to_numpy(np.float64)[:, 0], np.zeros(len(means), bool))

    def evidence_in(self, outputs: Sheet, names: Sequence[str]) -> Array | None:
        return outputs.rows[["prediction"]].to_numpy(np.float64)

    def doubts(self, indicators: Array, evidence: Sequence[Array]) -> Doubts:
        return doubts_of_numbers(indicators[:, 0], np.hstack(evidence))
