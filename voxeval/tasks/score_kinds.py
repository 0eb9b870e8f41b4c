"""Settle the kind of a table's scores: as it is stated, or else by the columns' names, or else by nearly all values."""

from collections.abc import Sequence

import numpy as np

from voxeval.columns.reading import ScoreKind, are_few
from voxeval.columns.sheet import Sheet
from voxeval.errors import InputError, option
from voxeval.metrics.inputs import Array

_RANGES: dict[ScoreKind, tuple[float, float, str]] = {
    "probability": (0, 1, "from 0 to 1"),
    "percent": (0, 100, "from 0 to 100"),
    "log-probability": (-np.inf, 0, "of 0 or less"),
}
_ROUNDING, _NEAR, _MANY_ROWS = 1e-3, 0.5, 20


def settled_scores(sheet: Sheet, word: str, columns: Sequence[str], values: Array) -> tuple[Array, ScoreKind]:
    """Return probabilities, logits or other scores, and which. ``word`` is what the names of the columns share."""
    stated = sheet.reading.score_kind
    kind = stated or _kind_of(word, values)
    if (
        stated is None
        and kind == "logit"
        and len(values) >= _MANY_ROWS
        and _nearly_all_are("probability", values)
    ):
        raise InputError(
            f"{sheet.place(column=columns[0])}: the name says logits, but the values lie from 0 to 1. Say which they "
            f"are, with {option('score_kind', 'logit')} or {option('score_kind', 'probability')}."
        )
    if kind not in _RANGES:
        return values, kind
    least, most, span = _RANGES[kind]
    if (is_outside := _outside(kind, values)).any():
        at = int(is_outside.any(axis=0).argmax())
        remedy = f"Correct it or, if the scores are on another scale, give {option('score_kind', 'other')}."
        raise sheet.refusal(columns[at], is_outside[:, at], f"is not a {kind} {span}", remedy)
    if ((values < least) | (values > most)).any():
        values = np.where(np.isfinite(values), values.clip(least, most), values)
    if kind == "log-probability":
        return np.exp(values), "probability"
    return values / 100 if kind == "percent" else values, "probability"


def may_be_misread(scores: Array) -> bool:
    """Tell other scores that look like probabilities with a few faults."""
    return bool(_outside("probability", scores).any()) and _nearly_all_are("probability", scores)


def _kind_of(word: str, values: Array) -> ScoreKind:
    if "logit" in word:
        return "logit"
    if "log" in word and "prob" in word:
        return "log-probability"
    is_lone = values.shape[1] == 1
    if _nearly_all_are("probability", values):
        strays = values[_outside("probability", values)]
        # A similarity may dip just under 0. Alone, its kind moves neither its ranks nor its threshold.
        is_similarity = (
            is_lone and "prob" not in word and len(strays) and (abs(strays - 0.5) < 0.5 + _NEAR).all()
        )
        return "other" if is_similarity else "probability"
    if _nearly_all_are("percent", values):
        n_uneven = np.count_nonzero(abs(values.sum(axis=1) - 100) > 1)
        if "prob" in word or (not is_lone and (not n_uneven or are_few(n_uneven, len(values)))):
            return "percent"
    return "other" if is_lone or "score" in word else "logit"


def _outside(kind: ScoreKind, values: Array) -> Array:
    """A cell that is no finite number is for the schema to report."""
    least, most, _ = _RANGES[kind]
    return np.asarray(((values < least - _ROUNDING) | (values > most + _ROUNDING)) & np.isfinite(values))


def _nearly_all_are(kind: ScoreKind, values: Array) -> bool:
    """However often a mark such as -1 stands among fractions, it is a mark for a missing score."""
    strays = values[_outside(kind, values)]
    if not len(strays) or are_few(len(strays), values.size):
        return True
    return bool(strays.min() == strays.max() <= -1 and (values % 1 > 0).mean() > 0.5)
