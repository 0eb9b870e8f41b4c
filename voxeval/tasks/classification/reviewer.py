"""The class that most raters chose, and the doubt in a class."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from voxeval.columns.sheet import Sheet
from voxeval.columns.standard import SCORE_PREFIX
from voxeval.metrics.inputs import Array
from voxeval.stats.label_noise import Doubts, doubts_of_choices
from voxeval.tasks.classification.target import classes_in
from voxeval.tasks.reviewer import Consensus, Reviewer

_TIE = ":"  # as CREMA-D writes one
_LEAST_PROBABILITY = 1e-4


class ClassReviewer(Reviewer):
    metric = "accuracy"
    rule = "majority"

    def consensus(self, means: pd.DataFrame) -> Consensus:
        shares = means.to_numpy()
        n_level = np.count_nonzero(shares == shares.max(axis=1, keepdims=True), axis=1)
        return Consensus(means.columns[shares.argmax(axis=1)], n_level > 1)

    def evidence_in(self, outputs: Sheet, names: Sequence[str]) -> Array | None:
        columns, rows = [SCORE_PREFIX + name for name in names], outputs.rows
        scored = [name for name in columns if name in outputs.score_columns]
        if len(scored) < len(names) and (len(scored), len(names)) != (1, 2):
            return None
        scores = rows.reindex(columns=columns).to_numpy(np.float64)
        if outputs.reading.score_kind == "probability":
            scores = np.where(np.isnan(scores), 1 - np.nansum(scores, axis=1, keepdims=True), scores)
            scores = np.log(scores.clip(_LEAST_PROBABILITY))
        return np.asarray(np.nan_to_num(scores))

    def doubts(self, indicators: Array, evidence: Sequence[Array]) -> Doubts:
        shares = indicators.mean(axis=0)
        # The shares move the line between a common and a rare class, and the means undo a score's bias.
        sources = [np.broadcast_to(np.log(shares), indicators.shape), *map(standard_units, evidence)]
        return doubts_of_choices(
            indicators.argmax(axis=1), shares, np.stack(sources, axis=2, dtype=np.float32)
        )

    def written_ties(self, rows: pd.DataFrame) -> Array:
        """A tie is several of the classes, with colons between them."""
        labels = set(classes_in(rows["label"]))
        ties = [name for name in labels if _TIE in name and labels.issuperset(name.split(_TIE))]
        return rows["label"].isin(ties).to_numpy(bool) if ties else np.zeros(len(rows), bool)


def standard_units(scores: Array) -> Array:
    centred = scores - scores.mean(axis=0)
    return np.asarray(centred / (centred.std() or 1))
