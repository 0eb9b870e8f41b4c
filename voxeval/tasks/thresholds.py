"""Where scores turn into decisions, and how far a wrong decision lay from there."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np

from voxeval.columns.cells import is_among
from voxeval.columns.sheet import AnySheet, Sheet
from voxeval.columns.standard import OPTIMISTIC_COLUMN
from voxeval.errors import InputError, option
from voxeval.findings import Finding, Severity
from voxeval.metrics.inputs import Array
from voxeval.tasks.scales import are_probabilities
from voxeval.tasks.task import Outputs


class Thresholded(Outputs):
    """Outputs whose decisions may follow from a threshold on the scores."""

    @abstractmethod
    def decisions(self, sheet: Sheet, threshold: float) -> tuple[Any, str]:
        """Return the ``prediction`` that follows from the scores, and how, in words."""

    @abstractmethod
    def best_threshold(self, sheet: Sheet) -> float:
        """Choose a threshold on these rows."""

    @abstractmethod
    def default_threshold(self, sheet: Sheet) -> float | Sheet:
        """Give the threshold that holds if none is asked for, or the rows to choose it on."""

    def decide(self, sheet: AnySheet, threshold: float | Sheet | None) -> AnySheet:
        if threshold is None and "prediction" in sheet:
            return sheet
        if not sheet.score_columns:
            raise InputError(
                f"{sheet.name} has no scores, so {option('threshold')} has no effect. Leave it out."
            )
        threshold = self.default_threshold(sheet) if threshold is None else threshold
        is_optimistic = isinstance(threshold, Sheet) and _share_rows(sheet, threshold)
        value = self.best_threshold(threshold) if isinstance(threshold, Sheet) else threshold
        decisions, how = self.decisions(sheet, value)
        rows = sheet.rows.drop(columns=OPTIMISTIC_COLUMN, errors="ignore").assign(prediction=decisions)
        if is_optimistic:
            rows, how = rows.assign(**{OPTIMISTIC_COLUMN: value}), f"{how}, which was chosen on these rows"
        sheet = replace(sheet, rows=rows, threshold=value).with_note(how)
        if rows["prediction"].nunique() > 1 or rows["label"].nunique() == 1:
            return sheet
        message = f"Every clip gets the same decision, as {how}."
        remedy = f"Give {option('threshold')} on the scale of these scores."
        return sheet.with_findings(
            [Finding("threshold-out-of-range", "warning", message, remedy, sheet.place())]
        )


def optimistic_finding(sheet: Sheet, severity: Severity) -> Finding:
    message = (
        "The threshold was chosen on the scored rows, so counts of right and wrong decisions are optimistic."
    )
    remedy = f"Give {option('threshold')} a number, or a table of other rows to choose it on."
    return Finding("optimistic-threshold", severity, message, remedy, sheet.place())


def _share_rows(a: Sheet, b: Sheet) -> bool:
    if a is b:
        return True
    if "path" in a and "path" in b:
        return bool(is_among(a.rows["path"], b.rows["path"]).any())
    return a.rows[a.score_columns].equals(b.rows[b.score_columns])


def usual_threshold(scores: Array) -> float:
    return 0.5 if are_probabilities(scores) else 0.0


def thresholds_behind(scores: Array, decided: Array, stated: float | None) -> Array:
    """Return the threshold of each column of scores.

    A model that made its own decisions states none. If the usual one does not explain them, it is the score that
    as many rows reach as were decided for.

    >>> thresholds_behind(np.array([[0.1], [0.3], [0.9]]), np.array([[False], [True], [True]]), None).tolist()
    [0.3]
    """
    if stated is None and np.array_equal(scores >= usual_threshold(scores), decided):
        stated = usual_threshold(scores)
    if stated is not None:
        return np.full(scores.shape[1], stated)
    ranked = np.vstack([np.sort(scores, axis=0), np.nextafter(scores.max(axis=0), np.inf)])
    return np.asarray(ranked[np.count_nonzero(~decided, axis=0), np.arange(scores.shape[1])])


def worst_distances(scores: Array, truth: Array, decided: Array, thresholds: Array) -> Array:
    """Return how far on the wrong side of its threshold each row's worst wrong decision lay."""
    past = np.where(truth, thresholds - scores, scores - thresholds)
    return np.asarray(past.max(axis=1, where=truth != decided, initial=0))
