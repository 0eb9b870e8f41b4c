"""Rank each clip by how likely its label is to be wrong."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from voxeval.metrics.inputs import Array
from voxeval.probes.corpus.kernel import HeldOut, standardised, without_group_means
from voxeval.tasks.reviewer import Reviewer

FEWEST_CLIPS = 30
_ROUNDS = 3
_LEAST_EXPLAINED = 0.15
_BY_CHANCE = 12  # over the number of clips, that is the most that random labels seem to be explained


class LabelDoubts(NamedTuple):
    """``explained`` is the share of the labels' variance that the evidence accounts for."""

    doubt: Array
    suggested: Any
    explained: float

    @property
    def is_informative(self) -> bool:
        return self.explained >= _LEAST_EXPLAINED + _BY_CHANCE / len(self.doubt)


def label_doubts(
    reviewer: Reviewer,
    indicators: pd.DataFrame,
    *,
    features: Array | None,
    scores: Array | None,
    groups: Array,
    twins: Array,
) -> LabelDoubts:
    """Each round learns from labels that are mended as far as the last round doubted them."""
    given, views = indicators.to_numpy(), []
    if features is not None:
        views.append(standardised(features))
        if 1 < groups.max() + 1 < len(groups):
            views.append(without_group_means(views[0], groups))
    predictors, mended = [HeldOut(view, given, twins) for view in views], given
    for _ in range(_ROUNDS if predictors else 1):
        evidence = [predict(mended) for predict in predictors] + ([] if scores is None else [scores])
        doubt, expected, otherwise = reviewer.doubts(given, evidence)
        mended = given + doubt[:, None] * (otherwise - given)
    explained = 1 - np.square(given - expected).sum() / np.square(given - given.mean(axis=0)).sum()
    suggested = reviewer.consensus(pd.DataFrame(otherwise, columns=indicators.columns)).labels
    return LabelDoubts(doubt, suggested, float(explained))
