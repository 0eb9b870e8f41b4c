"""Simulated trials."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from voxeval.columns.standard import TEST_COLUMN, TEST_PREFIX
from voxeval.metrics.metric import Metric
from voxeval.tasks.detection.simulator import DetectionSimulator
from voxeval.tasks.simulator import BadValue, StatsInput

_TEST_SPEAKERS = 7


class VerificationSimulator(DetectionSimulator):
    def labels(self, n_rows: int, names: Sequence[str], rng: np.random.Generator) -> pd.DataFrame:
        """The test clips' speakers are drawn without regard to the labels."""
        rows, takes = super().labels(n_rows, names, rng), rng.integers(n_rows, size=n_rows).tolist()
        speakers = [f"guest{take % _TEST_SPEAKERS}" for take in takes]
        return rows.assign(
            **{TEST_COLUMN: [f"tests/take{take}.wav" for take in takes], f"{TEST_PREFIX}speaker": speakers}
        )

    def bad_values(self, rows: pd.DataFrame) -> list[BadValue]:
        return [
            *super().bad_values(rows),
            BadValue(TEST_COLUMN, None),
            BadValue(f"{TEST_PREFIX}speaker", " "),
        ]

    def arrays(self, rows: pd.DataFrame, metric: Metric) -> StatsInput:
        truth, outputs, options = super().arrays(rows, metric)
        return StatsInput(truth, outputs, {**options, "test_groups": rows[f"{TEST_PREFIX}speaker"]})
