"""Simulated tags and taggers."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

from voxeval.columns.standard import score_columns, scored_labels
from voxeval.metrics import Metric
from voxeval.tasks.simulator import (
    BadValue,
    Simulator,
    StatsInput,
    lookalike,
    noisy,
    score_frame,
    uneven_codes,
    with_scores_renamed,
)
from voxeval.tasks.tagging.cells import cells_of, multi_hot, tags_in


class TagSimulator(Simulator):
    forms = ("predictions", "scores", "both")

    def labels(self, n_rows: int, names: Sequence[str], rng: np.random.Generator) -> pd.DataFrame:
        """Half of all tables have one tag a clip, and so look like classes. In the others, some clips have none."""
        codes = uneven_codes(n_rows, len(names), rng)
        truth = codes[:, None] == np.arange(len(names))
        if rng.random() < 0.5:
            truth |= rng.random(truth.shape) < 0.3
            truth[(pd.Series(codes).groupby(codes).cumcount() % 4 == 3).to_numpy()] = False
        return pd.DataFrame({"label": cells_of(truth, names)})

    def outputs(self, rows: pd.DataFrame, skill: float, rng: np.random.Generator) -> pd.DataFrame:
        tags = tags_in(rows["label"])
        logits = noisy(skill * (multi_hot(rows["label"], tags) - 0.5), rng)
        return score_frame(expit(logits), tags, rows).assign(prediction=cells_of(logits >= 0, tags))

    def renamed(self, rows: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
        cells = {
            column: cells_of(multi_hot(rows[column], list(names)), list(names.values()))
            for column in ("label", "prediction")
            if column in rows
        }
        return with_scores_renamed(rows.assign(**cells), names)

    def bad_values(self, rows: pd.DataFrame) -> list[BadValue]:
        misspelt = lookalike(tags_in(rows["label"])[0])
        unscored = [BadValue("label", "unscored")] if score_columns(rows.columns) else []
        return [BadValue("label", misspelt), BadValue("prediction", misspelt), *unscored]

    def arrays(self, rows: pd.DataFrame, metric: Metric) -> StatsInput:
        scored = scored_labels(rows.columns)
        tags = scored or tags_in(rows["label"])
        truth = multi_hot(rows["label"], tags)
        if metric.needs_scores and scored:
            return StatsInput(truth, rows[score_columns(rows.columns)].to_numpy())
        return StatsInput(truth, multi_hot(rows["prediction"], tags))
