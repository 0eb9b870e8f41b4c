"""Simulated classes and classifiers."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import softmax

from voxeval.columns.standard import score_columns, scored_labels
from voxeval.metrics import Metric
from voxeval.tasks.classification.target import classes_in
from voxeval.tasks.simulator import (
    BadValue,
    OutputForm,
    Simulator,
    StatsInput,
    lookalike,
    noisy,
    score_frame,
    uneven_codes,
    with_scores_renamed,
)


class ClassSimulator(Simulator):
    forms: tuple[OutputForm, ...] = ("predictions", "scores", "both")

    def labels(self, n_rows: int, names: Sequence[str], rng: np.random.Generator) -> pd.DataFrame:
        return pd.DataFrame({"label": np.array(names)[uneven_codes(n_rows, len(names), rng)]})

    def outputs(self, rows: pd.DataFrame, skill: float, rng: np.random.Generator) -> pd.DataFrame:
        names = classes_in(rows["label"])
        truth = rows["label"].to_numpy(str)[:, None] == np.array(names)
        # Rows may tie with each other, but within a row one class is the highest.
        logits = noisy(skill * truth, rng) + rng.random(len(names)) / 100
        scores = score_frame(softmax(logits, axis=1), names, rows)
        return scores.assign(prediction=np.array(names)[logits.argmax(axis=1)])

    def renamed(self, rows: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
        cells = {column: rows[column].map(names) for column in ("label", "prediction") if column in rows}
        return with_scores_renamed(rows.assign(**cells), names)

    def bad_values(self, rows: pd.DataFrame) -> list[BadValue]:
        misspelt = lookalike(rows["label"].iloc[0])
        return [
            *(
                BadValue(column, value)
                for column in ("label", "prediction")
                for value in (None, " ", misspelt)
            ),
            BadValue("prediction", "0.93"),
        ]

    def arrays(self, rows: pd.DataFrame, metric: Metric) -> StatsInput:
        true = rows["label"].to_numpy(str)
        if not metric.needs_scores:
            return StatsInput(true, rows["prediction"].to_numpy(str))
        scores = rows[score_columns(rows.columns)].to_numpy()
        return StatsInput(true, scores, {"labels": scored_labels(rows.columns)})
