"""Guess a class from the classes of similar clips."""

from typing import Any

import numpy as np
import pandas as pd

from voxeval.columns.standard import SCORE_PREFIX
from voxeval.metrics.inputs import Array
from voxeval.tasks.task import Guesser


class ClassGuesser(Guesser):
    def indicators(self, rows: pd.DataFrame) -> pd.DataFrame:
        codes, classes = pd.factorize(rows["label"])  # in the rows' order, so that names decide no tie
        return pd.DataFrame(codes[:, None] == np.arange(len(classes)), columns=classes, dtype=np.float32)

    def outputs(self, means: pd.DataFrame, usual: Array) -> dict[str, Any]:
        """The class that is likeliest for its size, so that a rare one can be guessed."""
        lifts = _lifts(means.to_numpy(), usual)
        scores = (
            {SCORE_PREFIX + name: lifts[:, at] - lifts[:, 1 - at] for at, name in enumerate(means.columns)}
            if len(means.columns) == 2
            else {}
        )
        return {"prediction": means.columns[lifts.argmax(axis=1)], **scores}

    def positive(self, rows: pd.DataFrame, stated: str | None) -> str | None:
        """Either of two classes gives the same balanced score."""
        return stated or str(rows["label"].iloc[0])

    def opposes(self, means: Array, usual: Array, indicators: Array) -> Array:
        return np.asarray(_lifts(means, usual).argmax(axis=1) != indicators.argmax(axis=1))


def _lifts(means: Array, usual: Array) -> Array:
    return np.asarray(np.divide(means, usual, out=np.zeros_like(means), where=usual > 0))
