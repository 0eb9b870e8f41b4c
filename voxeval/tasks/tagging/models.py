"""How a classifier for each tag is fitted and read, and how tags are guessed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from voxeval.columns.standard import SCORE_PREFIX
from voxeval.errors import InputError, counted
from voxeval.findings import Finding, Place
from voxeval.metrics.inputs import Array
from voxeval.tasks.classifier_scores import class_scores
from voxeval.tasks.tagging.cells import cells_of, multi_hot, tags_in
from voxeval.tasks.task import Guesser, Models


class TagModels(Models):
    family = "taggers"
    defaults = ("logistic", "knn")

    def targets(self, rows: pd.DataFrame) -> Array:
        return multi_hot(rows["label"], tags_in(rows["label"])).astype(np.int8)

    def unlearnable(
        self, targets: Array, folds: Sequence[tuple[Array, Array]], place: Place
    ) -> list[Finding]:
        unseen = sum(int(targets[test][:, ~targets[train].any(axis=0)].sum()) for train, test in folds)
        message = (
            f"{counted(unseen, 'true tag')} cannot be found, as no training row of their fold has that tag."
        )
        return (
            [Finding("class-not-in-training", "warning", message, "Add those tags from more groups.", place)]
            if unseen
            else []
        )

    def outputs(self, fitted: Any, features: Any, labels: Sequence[str]) -> dict[str, Array]:
        decided = np.asarray(fitted.predict(features)) > 0
        if decided.shape[1:] != (len(labels),):
            raise InputError(
                f"The model gives the shape {decided.shape} for {counted(len(labels), 'tag')}. "
                "Return a data frame with a score_<tag> column for each."
            )
        columns = {"prediction": cells_of(decided, labels)}
        if (scores := _tag_scores(fitted, features)) is not None:
            columns |= {SCORE_PREFIX + tag: column for tag, column in zip(labels, scores.T, strict=True)}
        return columns

    def credit(self, fitted: Any, features: Array, targets: Array) -> Array:
        """The share of the tags that are decided rightly."""
        return np.asarray((np.asarray(fitted.predict(features)) == targets).mean(axis=1))


class TagGuesser(Guesser):
    def indicators(self, rows: pd.DataFrame) -> pd.DataFrame:
        tags = tags_in(rows["label"])
        return pd.DataFrame(multi_hot(rows["label"], tags), columns=tags, dtype=np.float32)

    def outputs(self, means: pd.DataFrame, usual: Array) -> dict[str, Any]:
        scores = {SCORE_PREFIX + tag: means[tag].to_numpy() for tag in means.columns}
        return {"prediction": cells_of(means.to_numpy() >= 0.5, means.columns.tolist()), **scores}


def _tag_scores(fitted: Any, features: Any) -> Array | None:
    """Scikit-learn's forests and neighbours give a list, with a pair of columns for each tag that they have seen."""
    if (scored := class_scores(fitted, features)) is None:
        return None
    if isinstance(scored[0], list):
        return np.column_stack([each[:, -1] * (each.shape[1] > 1) for each in scored[0]])
    return scored[0]
