"""How often the regression rule fails, with 24 simulated speakers of 60 clips: python benchmarks/regression_rates.py"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri
from timing import header, row

from voxeval import Table
from voxeval.gate.config import Baseline
from voxeval.gate.regression import judge_regression
from voxeval.scoring.scored import ScoredTable

SPEAKERS = np.repeat(np.arange(24), 60)
CLIPS = pd.DataFrame({"path": [f"{number}.wav" for number in range(len(SPEAKERS))], "label": "right"})
BETWEEN_SPEAKERS = 0.2  # of the variance in how hard a clip is


def failure_rate(accuracy, drop, shared, runs):
    """``shared`` is how much of a clip's own difficulty both models meet; 0 makes their errors independent."""
    rng, failures = np.random.default_rng(0), 0
    for _ in range(runs):
        common = np.sqrt(BETWEEN_SPEAKERS) * rng.normal(size=24)[SPEAKERS]
        common += np.sqrt((1 - BETWEEN_SPEAKERS) * shared) * rng.normal(size=len(CLIPS))
        own = np.sqrt((1 - BETWEEN_SPEAKERS) * (1 - shared)) * rng.normal(size=(2, len(CLIPS)))
        old, new = (
            Table(
                CLIPS.assign(prediction=np.where(common + luck < ndtri(level), "right", "wrong")),
                "predictions",
                "",
                Path(),
            )
            for luck, level in zip(own, (accuracy, accuracy - drop), strict=True)
        )
        failures += (
            judge_regression("accuracy", Baseline(file=""), ScoredTable.of(new, SPEAKERS), old).outcome
            == "failed"
        )
    return failures / runs


if __name__ == "__main__":
    header("Accuracy", "Errors of the two models", "Equally good: fails", "5 points worse: fails")
    for accuracy in (0.6, 0.75, 0.9):
        for name, shared in (("independent, given the speaker", 0), ("half shared", 0.5)):
            row(accuracy, name, *(f"{failure_rate(accuracy, drop, shared, 4000):.1%}" for drop in (0, 0.05)))
