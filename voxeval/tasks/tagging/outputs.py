"""Scores for each tag, predicted tags, or both."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from voxeval.columns.sheet import AnySheet, Sheet
from voxeval.columns.standard import score_columns, scored_labels
from voxeval.errors import InputError, counted, listing, option
from voxeval.findings import Finding
from voxeval.metrics.inputs import Array
from voxeval.metrics.scores import Scored, levels
from voxeval.tasks.label_names import misspelt_name
from voxeval.tasks.score_columns import scores_by_class, with_scores, with_vector_spread
from voxeval.tasks.tagging.cells import cells_of, multi_hot, tags_in
from voxeval.tasks.thresholds import Thresholded

_MANY_CLIPS = 10


class TagOutputs(Thresholded):
    unchanged_if = "it is the same set of tags"

    def decode(self, sheet: AnySheet, scores: str | None) -> AnySheet:
        if scores is not None and "*" not in scores:
            raise InputError(
                f"{sheet.name}: each tag has a score of its own. Give a pattern in which * is the tag, as in "
                f"{option('scores', 'p_*')}."
            )
        sheet = with_vector_spread(sheet)
        found = scores_by_class(sheet, tags_in(sheet.rows["label"]), scores)
        return sheet if found is None else with_scores(sheet, found, lambda scores, _: scores.max(axis=1))

    def decisions(self, sheet: Sheet, cut: float) -> tuple[Any, str]:
        is_given = sheet.rows[sheet.score_columns].to_numpy() >= cut
        return cells_of(is_given, scored_labels(sheet.rows.columns)), "gives a tag"

    def best_cut(self, sheet: Sheet) -> float:
        """The one with the best micro F1."""
        truth = multi_hot(sheet.rows["label"], scored_labels(sheet.rows.columns))
        scores = sheet.rows[sheet.score_columns].to_numpy()
        thresholds, tp, fp = levels(Scored(truth.ravel(), scores.ravel(), None))
        return float(thresholds[(tp / (tp + fp + tp[-1])).argmax()])

    def default_threshold(self, sheet: Sheet) -> float:
        return 0.0 if sheet.reading.score_kind == "other" else 0.5

    def doubts(self, sheet: Sheet) -> Iterator[Finding]:
        rows = sheet.rows
        true, given = set(tags_in(rows["label"])), set(tags_in(rows["prediction"]))
        if (misspelt := misspelt_name(sheet, true, given)) is not None:
            yield misspelt
        unused = sorted(true - given)
        sizes = multi_hot(rows["label"], unused).sum(axis=0) if unused else []
        if never := [tag for tag, size in zip(unused, sizes, strict=True) if size >= _MANY_CLIPS]:
            message, remedy = f"The model never gives {listing(map(repr, never))}.", "Check its threshold."
            yield Finding(
                "class-never-predicted", "warning", message, remedy, sheet.place(), {"classes": never}
            )
        if absent := sorted({*scored_labels(rows.columns), *given} - true):
            message = f"No clip has {counted(len(absent), 'tag')} ({listing(absent, 3)}), so no average counts them."
            yield Finding(
                "tags-without-positives", "info", message, "", sheet.place(None, "label"), {"tags": absent}
            )

    def vote(self, rows: pd.DataFrame, units: Array) -> dict[str, Array]:
        """The scores are averaged, and a tag is given if half of the clips or more have it."""
        tags, scores = tags_in(rows["prediction"]), rows[score_columns(rows.columns)].groupby(units).mean()
        shares = pd.DataFrame(multi_hot(rows["prediction"], tags)).groupby(units).mean().to_numpy()
        return {
            "prediction": cells_of(shares >= 0.5, tags),
            **{name: scores[name].to_numpy() for name in scores.columns},
        }
