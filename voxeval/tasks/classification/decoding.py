"""Find the scores of classes, as a model wrote them."""

import numpy as np
from scipy.special import logsumexp

from voxeval.columns.cells import as_numbers, as_text, canonical, is_measured
from voxeval.columns.reading import ScoreKind
from voxeval.columns.sheet import AnySheet, Sheet
from voxeval.columns.usual_names import plain_name, usual_columns
from voxeval.errors import InputError, option, refuse_unknown
from voxeval.metrics.inputs import Array
from voxeval.tasks.classification.doubts import possible_logits
from voxeval.tasks.classification.target import spelt_classes
from voxeval.tasks.score_columns import (
    ScoreColumns,
    columns_beside,
    scores_by_class,
    with_scores,
    with_vector_spread,
)


def with_class_scores(sheet: AnySheet, asked: str | None, *, needs_score: bool = False) -> AnySheet:
    """``asked`` is as in ``Hints``. Unless the task ``needs_score``, a lone one beside a prediction may go unused."""
    sheet = with_vector_spread(sheet)
    scores = scores_by_class(sheet, spelt_classes(sheet.rows["label"]), asked)
    if scores and not asked and "prediction" not in sheet and (beside := columns_beside(sheet, scores)):
        raise InputError(
            f"{sheet.name}: {beside[0]!r} stands beside the classes' scores, but no clip has that label. If it is a "
            f"class, name all with {option('classes')}; if not, use {option('ignore', beside[0])}."
        )
    scores = scores or _of_one_class(sheet, asked, needs_score)
    if scores is None:
        return sheet
    read = with_scores(sheet, scores, _merged)
    return read.with_findings([] if sheet.reading.score_kind else list(possible_logits(read)))


def lone_score_column(sheet: Sheet) -> str | None:
    fractions = [name for name in usual_columns(sheet.own_columns, "prediction") if name != "prediction"]
    usual = [
        *usual_columns(sheet.own_columns, "score"),
        *(name for name in fractions if is_measured(sheet.rows[name])),
    ]
    return next(iter(usual), None)


def _merged(scores: Array, kind: ScoreKind) -> Array:
    """A clip is of one class alone, so the probabilities of merged classes add up."""
    if kind == "probability":
        return np.asarray(scores.sum(axis=1).clip(max=1))
    return np.asarray(logsumexp(scores, axis=1) if kind == "logit" else scores.max(axis=1))


def _of_one_class(sheet: Sheet, asked: str | None, needs_score: bool) -> ScoreColumns | None:
    """A lone score is of one of two classes, unless it says how sure the model was of its own prediction."""
    if (column := asked or lone_score_column(sheet)) is None:
        return None
    labels = spelt_classes(sheet.rows["label"])
    if len(labels) != 2:
        if asked or "prediction" not in sheet:
            raise InputError(
                f"{sheet.name}: {column!r} is one score a clip, but there are {len(labels)} classes. Name the "
                f"one that it scores against the rest with {option('positive')}, or the predicted class with "
                f"{option('prediction')}."
            )
        return None
    favoured = _favoured(sheet, column) if "prediction" in sheet else None
    owner = sheet.positive or favoured
    if "prediction" in sheet and not asked and not needs_score:
        is_confidence = favoured is None and as_numbers(sheet.rows[column]).between(0.5, 1).all()
        return (
            None
            if is_confidence or owner not in labels
            else ScoreColumns(plain_name(column), {str(owner): column})
        )
    ones = [label for label in labels if canonical(label) in ("1", "true") or sheet.classes.get("1") == label]
    if owner is None and len(ones) != 1:
        raise InputError(
            f"{sheet.name}: nothing says whether a high {column!r} means {labels[0]!r} or {labels[1]!r}. "
            f"Name that class with {option('positive')}."
        )
    refuse_unknown("class", [owner or ones[0]], labels, sheet.name)
    return ScoreColumns(plain_name(column), {owner or ones[0]: column})


def _favoured(sheet: Sheet, column: str) -> str | None:
    """Return the class that is predicted exactly where the score is over some threshold."""
    scores = as_numbers(sheet.rows[column]).groupby(as_text(sheet.rows["prediction"]))
    spans = scores.agg(["min", "max"]).sort_values("max")
    return str(spans.index[1]) if len(spans) == 2 and spans["max"].iloc[0] <= spans["min"].iloc[1] else None
