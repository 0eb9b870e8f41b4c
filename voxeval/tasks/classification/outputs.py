"""A predicted class, scores for each class, or both."""

from collections.abc import Iterator

import pandas as pd

from voxeval.columns.sheet import AnySheet, Sheet
from voxeval.columns.standard import SCORE_PREFIX, score_columns, scored_labels
from voxeval.findings import Finding
from voxeval.metrics.inputs import Array
from voxeval.tasks.classification import doubts
from voxeval.tasks.classification.decoding import with_class_scores
from voxeval.tasks.scales import class_probabilities
from voxeval.tasks.task import Outputs


class ClassOutputs(Outputs):
    unchanged_if = "it is the same class"

    def decode(self, sheet: AnySheet, scores: str | None) -> AnySheet:
        return with_class_scores(sheet, scores)

    def decide(self, sheet: AnySheet, threshold: float | Sheet | None) -> AnySheet:
        if "prediction" not in sheet:
            # A tie goes to the class that is first by name, so that the order of columns decides nothing.
            columns = sorted(sheet.score_columns)
            highest = sheet.rows[columns].to_numpy().argmax(axis=1)
            classes = pd.array(scored_labels(columns), "string[pyarrow]")
            sheet = sheet.with_columns({"prediction": classes[highest]}).read_with(is_decided=True)
            sheet = sheet.with_note("the highest score predicts")
        return super().decide(sheet, threshold)

    def probabilities(self, logits: Array) -> Array:
        return class_probabilities(logits)

    def doubts(self, sheet: Sheet) -> Iterator[Finding]:
        yield from doubts.unknown_classes(sheet)
        yield from doubts.unpredicted_classes(sheet)
        yield from doubts.permuted_classes(sheet)
        yield from doubts.contradicting_scores(sheet)

    def vote(self, rows: pd.DataFrame, units: Array) -> dict[str, Array]:
        """The most votes win, and then the highest mean score. A tie that remains counts as a mistake."""
        scores = rows[score_columns(rows.columns)].groupby(units).mean()
        is_right = rows["prediction"] == rows["label"]
        votes = pd.DataFrame({"unit": units, "choice": rows["prediction"], "right": is_right})
        ballots = votes.value_counts().reset_index()
        column = scores.columns.get_indexer(pd.Index(SCORE_PREFIX + ballots["choice"]))
        ballots["score"] = scores.to_numpy()[ballots["unit"], column] if column.min() >= 0 else 0
        order = {"unit": True, "count": False, "score": False, "right": True, "choice": True}
        winners = ballots.sort_values(list(order), ascending=list(order.values())).drop_duplicates("unit")
        return {
            "prediction": winners["choice"].to_numpy(),
            **{name: scores[name].to_numpy() for name in scores.columns},
        }
