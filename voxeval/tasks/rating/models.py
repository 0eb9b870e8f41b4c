"""How regressors are fitted and read, and how a rating is guessed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from voxeval.errors import InputError
from voxeval.findings import Finding, Place
from voxeval.metrics.inputs import Array
from voxeval.tasks.task import Guesser, Models


class RatingModels(Models):
    family = "regressors"
    defaults = ("ridge", "svr-rbf", "knn")

    def targets(self, rows: pd.DataFrame) -> Array:
        return rows["label"].to_numpy()

    def unlearnable(
        self, targets: Array, folds: Sequence[tuple[Array, Array]], place: Place
    ) -> list[Finding]:
        if targets.min() == targets.max():
            raise InputError(
                f"{place}: every clip has the rating {targets[0]:g}, so there is nothing to learn."
            )
        return []

    def outputs(self, fitted: Any, features: Any, labels: Sequence[str]) -> dict[str, Array]:
        return {"prediction": np.ravel(fitted.predict(features))}

    def credit(self, fitted: Any, features: Array, targets: Array) -> Array:
        """The squared error, as a share of the ratings' variance."""
        return np.asarray(-((np.ravel(fitted.predict(features)) - targets) ** 2) / (targets.var() or 1))


class RatingGuesser(Guesser):
    def indicators(self, rows: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({"rating": rows["label"].to_numpy()})

    def outputs(self, means: pd.DataFrame, usual: Array) -> dict[str, Any]:
        return {"prediction": means["rating"].to_numpy()}
