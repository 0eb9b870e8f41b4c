"""The class that is to be detected, and its scores."""

import numpy as np
import pandas as pd

from voxeval.columns.reading import ScoreKind
from voxeval.columns.standard import SCORE_PREFIX, score_columns, scored_labels
from voxeval.errors import InputError, listing, option
from voxeval.metrics.scores import Scored
from voxeval.tasks.scales import class_log_odds, opposite_scores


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


def binary_scores(rows: pd.DataFrame, positive: str, kind: ScoreKind | None = None) -> Scored:
    """The other class's scores rank the positive class in reverse. Logits give their log-odds."""
    columns, own = score_columns(rows.columns), SCORE_PREFIX + positive
    table = rows[columns].to_numpy(np.float64)
    scores = (class_log_odds(table) if kind == "logit" else table)[
        :, columns.index(own) if own in rows else 0
    ]
    if own not in rows:
        scores = -scores if kind == "logit" else opposite_scores(scores)
    return Scored((rows["label"] == positive).to_numpy(bool), scores, None)
