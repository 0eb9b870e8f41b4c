"""Simulated ratings and raters."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from voxeval.metrics import Metric
from voxeval.tasks.simulator import BadValue, Simulator, StatsInput, noisy, uneven_codes

_STEPS = 4


class RatingSimulator(Simulator):
    forms = ("predictions",)

    def labels(self, n_rows: int, names: Sequence[str], rng: np.random.Generator) -> pd.DataFrame:
        """Half of all tables hold the steps of a scale, and so look like classes."""
        steps = 1 + uneven_codes(n_rows, _STEPS, rng)
        return pd.DataFrame({"label": steps if rng.random() < 0.5 else (steps + rng.random(n_rows)).round(3)})

    def outputs(self, rows: pd.DataFrame, skill: float, rng: np.random.Generator) -> pd.DataFrame:
        """The predictions have about the mean and the spread of the true ratings, whatever the skill."""
        true = rows["label"].to_numpy(np.float64)
        mean, spread = true.mean(), true.std() or 1.0
        standard = noisy(skill * (true - mean) / spread, rng) / np.hypot(skill, 1)
        return pd.DataFrame({"prediction": (mean + spread * standard).round(8)}, rows.index)

    def renamed(self, rows: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
        return rows

    def bad_values(self, rows: pd.DataFrame) -> list[BadValue]:
        return [
            BadValue(column, value) for column in ("label", "prediction") for value in (None, np.inf, "good")
        ]

    def arrays(self, rows: pd.DataFrame, metric: Metric) -> StatsInput:
        return StatsInput(rows["label"].to_numpy(), rows["prediction"].to_numpy())
