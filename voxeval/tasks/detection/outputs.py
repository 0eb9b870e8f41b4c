"""A score for the positive class, and perhaps a decision."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from voxeval.columns.sheet import AnySheet, Sheet
from voxeval.columns.standard import OPTIMISTIC_COLUMN, SCORE_PREFIX, scored_labels
from voxeval.errors import InputError, listing, option, refuse_unknown
from voxeval.findings import Finding
from voxeval.metrics import areas
from voxeval.metrics.scores import levels
from voxeval.stats.chance import is_reversed
from voxeval.tasks.classification.decoding import with_class_scores
from voxeval.tasks.classification.outputs import ClassOutputs
from voxeval.tasks.classification.target import classes_in
from voxeval.tasks.detection.positive import binary_scores, positive_class
from voxeval.tasks.thresholds import Thresholded, optimistic_finding

_REVERSED_AUC = 0.3


class DetectionOutputs(Thresholded, ClassOutputs):
    unchanged_if = "it is the same decision, at the same threshold"

    def decode(self, sheet: AnySheet, scores: str | None) -> AnySheet:
        sheet = with_class_scores(sheet, scores, needs_score=True)
        is_against_rest = f"not {sheet.positive}" in sheet.reading.new_names.values()
        if is_against_rest and sheet.score_columns and f"{SCORE_PREFIX}{sheet.positive}" not in sheet:
            raise InputError(
                f"{sheet.name}: {listing(map(repr, sheet.reading.scores))} holds no scores of {sheet.positive!r}. "
                f"Name the class that was scored with {option('positive')}."
            )
        return sheet

    def decisions(self, sheet: Sheet, cut: float) -> tuple[Any, str]:
        negative, positive = _classes(sheet)
        scores = binary_scores(sheet.rows, positive, sheet.reading.score_kind).scores
        decisions = pd.array([negative, positive], "string[pyarrow]")[(scores >= cut).astype(np.intp)]
        return decisions, f"predicts {positive!r}"

    def best_cut(self, sheet: Sheet) -> float:
        """The one at which misses and false alarms are nearest to equal."""
        counted = levels(binary_scores(sheet.rows, _classes(sheet)[1], sheet.reading.score_kind))
        false_alarms, hits = counted.rates()
        return float(counted.thresholds[np.abs(false_alarms + hits - 1)[1:].argmin()])

    def default_threshold(self, sheet: Sheet) -> Sheet:
        return sheet

    def doubts(self, sheet: Sheet) -> Iterator[Finding]:
        yield from _reversed_scores(sheet)
        if OPTIMISTIC_COLUMN in sheet:
            yield optimistic_finding(sheet, "info")
        else:
            yield from super().doubts(sheet)


def _classes(sheet: Sheet) -> tuple[str, str]:
    """Return the negative and the positive class."""
    labels = classes_in(sheet.rows["label"])
    if len(labels) != 2:
        raise InputError(
            f"{sheet.name}: detection takes clips of two classes, and these are of {listing(map(repr, labels))}."
        )
    positive = positive_class(sheet.rows, sheet.positive, sheet.name)
    refuse_unknown("class", [positive], labels, sheet.name)
    return labels[1 - labels.index(positive)], positive


def _reversed_scores(sheet: Sheet) -> Iterator[Finding]:
    """A useless detector ranks at random. One that ranks backwards knows the label, and was misread."""
    rows = sheet.rows
    for label in scored_labels(rows.columns)[:1]:
        binary = binary_scores(rows, label, sheet.reading.score_kind)
        area = areas.roc_auc(binary) if 0 < binary.truth.sum() < len(rows) else np.nan
        if area < _REVERSED_AUC and is_reversed(binary.truth, binary.scores, rows.get("speaker")):
            message = (
                f"The scores of {label!r} are lower for its own clips than for the others (AUC {area:.3f})."
            )
            remedy = (
                f"The scores or {option('positive')} may be reversed. A higher score must mean that the positive "
                "class is more likely, so negate a distance or a cost."
            )
            yield Finding("scores-reversed", "error", message, remedy, sheet.place(), {"auc": area})
