"""The tags that most raters gave, and the doubt in a clip's tags."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import logit

from voxeval.columns.sheet import Sheet
from voxeval.columns.standard import SCORE_PREFIX
from voxeval.metrics.inputs import Array
from voxeval.stats.label_noise import Doubts, doubts_of_choices
from voxeval.tasks.reviewer import Consensus, Reviewer
from voxeval.tasks.tagging.cells import cells_of

_LEAST_PROBABILITY = 1e-4


class TagReviewer(Reviewer):
    metric = "f1_micro"
    rule = "majority on each tag"

    def consensus(self, means: pd.DataFrame) -> Consensus:
        shares = means.to_numpy()
        return Consensus(cells_of(shares > 0.5, means.columns.tolist()), (shares == 0.5).any(axis=1))

    def evidence_in(self, outputs: Sheet, names: Sequence[str]) -> Array | None:
        columns = [SCORE_PREFIX + name for name in names]
        if not set(columns) <= set(outputs.score_columns):
            return None
        scores = outputs.rows[columns].to_numpy(np.float32)
        if outputs.reading.score_kind == "probability":
            scores = logit(scores.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY))
        return scores

    def doubts(self, indicators: Array, evidence: Sequence[Array]) -> Doubts:
        """Each tag of each clip is a choice between no and yes."""
        shares = (indicators.sum(axis=0) + 0.5) / (len(indicators) + 1)
        sources = [logit(shares), *(_log_ratio(each, indicators, shares) for each in evidence), 1, -1]
        for_yes = np.zeros((*indicators.shape, 2, len(sources)), np.float32)
        for at, source in enumerate(sources):
            for_yes[:, :, 1, at] = source
        each = doubts_of_choices(
            indicators.ravel().astype(np.intp),
            np.tile(np.column_stack([1 - shares, shares]), (len(indicators), 1)),
            for_yes.reshape(indicators.size, 2, -1),
        )
        by_tag = each.doubt.reshape(indicators.shape)
        is_changed = by_tag >= np.minimum(0.5, by_tag.max(axis=1, keepdims=True))
        expected = each.expected[:, 1].reshape(indicators.shape)
        return Doubts(by_tag.max(axis=1), expected, np.abs(indicators - is_changed))


def _log_ratio(scores: Array, indicators: Array, shares: Array) -> Array:
    """Put all tags' scores on one scale: how much likelier each is with its tag than without, were both normal."""
    with_tag, without = (
        (scores * side).sum(axis=0) / side.sum(axis=0).clip(1) for side in (indicators, 1 - indicators)
    )
    off = (scores - np.where(indicators, with_tag, without)) ** 2
    # Both sides weigh the same, or the narrow spread of a rare tag's absences would decide alone.
    variance = (off * np.where(indicators, 0.5 / shares, 0.5 / (1 - shares))).mean(axis=0) + 1e-12
    return np.asarray((with_tag - without).clip(0) / variance * (scores - (with_tag + without) / 2))
