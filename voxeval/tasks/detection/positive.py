"""The class that is to be detected, and its scores."""

import numpy as np
import pandas as pd

from voxeval.columns.standard import SCORE_PREFIX, score_columns, scored_labels
from voxeval.errors import InputError, listing, option
from voxeval.metrics.scores import Scored
from voxeval.tasks.scales import opposite_scores


def positive_class(rows: pd.DataFrame, asked: str | None, source: str) -> str:
    """Unless it is asked for, it is the only class with scores, or else the class 1."""
    scored = scored_labels(rows.columns)
    if asked is not None or len(scored) == 1:
        return scored[0] if asked is None else str(asked)
    if "1" not in (labels := set(rows["label"].unique())):
        raise InputError(
            f"{source}: which of {listing(map(repr, sorted(labels)))} is to be detected? "
            f"Name it with {option('positive')}."
        )
    return "1"


def binary_scores(rows: pd.DataFrame, positive: str) -> Scored:
    """The other class's scores rank the positive class in reverse."""
    own = SCORE_PREFIX + positive
    scores = rows[own if own in rows else score_columns(rows.columns)[0]].to_numpy(np.float64)
    if own not in rows:
        scores = opposite_scores(scores)
    return Scored((rows["label"] == positive).to_numpy(bool), scores, None)
