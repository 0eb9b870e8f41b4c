"""Simulated trials and detectors."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

from voxeval.metrics import Metric
from voxeval.metrics.kinds import AlarmFormula
from voxeval.tasks.classification.scorer import durations
from voxeval.tasks.classification.simulator import ClassSimulator
from voxeval.tasks.classification.target import classes_in
from voxeval.tasks.detection.positive import binary_scores, positive_class
from voxeval.tasks.simulator import BadValue, StatsInput, noisy, score_frame


class DetectionSimulator(ClassSimulator):
    forms = ("scores", "both")

    def labels(self, n_rows: int, names: Sequence[str], rng: np.random.Generator) -> pd.DataFrame:
        return super().labels(n_rows, names[:2], rng)

    def outputs(self, rows: pd.DataFrame, skill: float, rng: np.random.Generator) -> pd.DataFrame:
        """The class that sorts last is detected, by probabilities or by scores of any size."""
        negative, positive = classes_in(rows["label"])
        logits = noisy(skill * ((rows["label"] == positive).to_numpy(bool) - 0.5), rng)
        scores = score_frame(expit(logits) if rng.random() < 0.5 else 2 * logits, [positive], rows)
        return scores.assign(prediction=np.where(logits >= 0, positive, negative))

    def bad_values(self, rows: pd.DataFrame) -> list[BadValue]:
        return [*super().bad_values(rows), BadValue("label", "a third class")]

    def arrays(self, rows: pd.DataFrame, metric: Metric) -> StatsInput:
        positive = positive_class(rows, None, "the table")
        truth, scores, _ = binary_scores(rows, positive)
        if metric.needs_scores:
            return StatsInput(truth, scores)
        options = {"seconds": durations(rows)} if isinstance(metric.formula, AlarmFormula) else {}
        return StatsInput(truth, (rows["prediction"] == positive).to_numpy(bool), options)
