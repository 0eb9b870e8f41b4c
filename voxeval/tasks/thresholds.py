"""Where scores turn into decisions, and how far a wrong decision lay from there."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit, logit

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
    def decisions(self, sheet: Sheet, cut: float) -> tuple[Any, str]:
        """Return the ``prediction`` of scores that are cut there, and what a score over the cut does, in words."""

    @abstractmethod
    def best_cut(self, sheet: Sheet) -> float:
        """Choose where to cut the scores of these rows."""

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
        is_of_logits = sheet.reading.score_kind == "logit"
        if isinstance(threshold, Sheet):
            _refuse_other_kind(sheet, threshold)
            cut = self.best_cut(threshold)
            value = float(expit(cut)) if is_of_logits else cut
        else:
            cut, value = _as_logit(sheet, threshold) if is_of_logits else threshold, threshold
        decisions, effect = self.decisions(sheet, cut)
        how = f"a {'score' if sheet.reading.score_kind == 'other' else 'probability'} of {value:.6g} or more {effect}"
        rows = sheet.rows.drop(columns=OPTIMISTIC_COLUMN, errors="ignore").assign(prediction=decisions)
        if is_optimistic:
            rows, how = rows.assign(**{OPTIMISTIC_COLUMN: value}), f"{how}, which was chosen on these rows"
        sheet = replace(sheet, rows=rows, threshold=value).read_with(is_decided=True).with_note(how)
        if rows["prediction"].nunique() > 1 or rows["label"].nunique() == 1:
            return sheet
        message = f"Every clip gets the same decision, as {how}."
        remedy = f"Give {option('threshold')} on the scale of these scores."
        return sheet.with_findings(
            [Finding("threshold-out-of-range", "warning", message, remedy, sheet.place())]
        )


def _as_logit(sheet: Sheet, probability: float) -> float:
    if not 0 < probability < 1:
        raise InputError(
            f"{sheet.name}: the scores are logits, and their threshold is a probability, which {probability:g} is not. "
            f"If it is a logit, give {option('threshold', f'{expit(probability):.9g}')}."
        )
    return float(logit(probability))


def _refuse_other_kind(sheet: Sheet, other: Sheet) -> None:
    """A cut of logits is no cut of probabilities."""
    if (sheet.reading.score_kind == "logit") != (other.reading.score_kind == "logit"):
        raise InputError(
            f"Only one of {sheet.name} and {other.name} holds logits, so they cannot share a threshold. "
            "Save both tables' scores alike."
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
