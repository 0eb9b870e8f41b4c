"""Results as the rows of tidy tables: one figure a row."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from voxeval.findings import Finding
from voxeval.scoring.scorecard import Scorecard
from voxeval.scoring.slices import Slice
from voxeval.stats import Interval

_FIGURES = ["metric", "value", "low", "high"]
PAIR_COLUMNS = ["kind", "a", "b", "strength"]


def metric_rows(models: Mapping[str, Mapping[str, Interval]]) -> pd.DataFrame:
    rows = [
        (model, metric, each.value, each.low, each.high, each.n_groups)
        for model, metrics in models.items()
        for metric, each in metrics.items()
    ]
    return pd.DataFrame(rows, columns=["model", *_FIGURES, "n_groups"])


def slice_rows(models: Mapping[str, Mapping[str, Mapping[str, Slice]]], noun: str = "slice") -> pd.DataFrame:
    rows = [
        (model, column, name, metric, each.value, each.low, each.high, part.n_clips, each.n_groups)
        for model, columns in models.items()
        for column, parts in columns.items()
        for name, part in parts.items()
        for metric, each in part.scores.items()
    ]
    return pd.DataFrame(rows, columns=["model", "column", noun, *_FIGURES, "n_clips", "n_groups"])


def group_rows(cards: Mapping[str, Scorecard]) -> pd.DataFrame:
    by_model = {
        model: {column: card.slices(column)[0] for column in card.predictions.groups}
        for model, card in cards.items()
    }
    return slice_rows(by_model, "group")


def class_rows(cards: Mapping[str, Scorecard]) -> pd.DataFrame:
    """Ratings have no classes, and so no rows. Only some figures of a class have an interval."""
    rows = [
        {"model": model, "class": label, "metric": metric, **_with_ends(value), "support": figures["support"]}
        for model, card in cards.items()
        for key, labels in card.breakdown.to_dict().items()
        if key.startswith("per_")
        for label, figures in labels.items()
        for metric, value in figures.items()
        if metric != "support"
    ]
    return pd.DataFrame(rows, columns=["model", "class", *_FIGURES, "support"])


def _with_ends(figure: Any) -> dict[str, float]:
    return figure if isinstance(figure, dict) else {"value": figure, "low": np.nan, "high": np.nan}


def pair_rows(findings: Iterable[Finding]) -> pd.DataFrame:
    pairs = [pair for finding in findings for pair in finding.evidence.get("pairs", ())]
    return pd.DataFrame(pairs, columns=PAIR_COLUMNS).drop_duplicates(ignore_index=True)
