"""Metrics of tags, where a clip may have any number of them.

Truth and outputs have a row a clip and a column a tag. A tag without positives has no value: it is left
out of averages, never scored 0. A result that no tag supports is NaN and comes with a warning.
``average_precision`` and ``roc_auc`` take the same rows.
"""

import math
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from numbers import Real
from types import MappingProxyType
from typing import Literal

import numpy as np

from voxeval.errors import InputError, UndefinedMetricWarning
from voxeval.metrics import steps, tagwise
from voxeval.metrics.inputs import Array, Column, Floats
from voxeval.metrics.kinds import TagFormula
from voxeval.metrics.multihot import read_tagged


def average_precisions(y_true: Column, y_score: Column) -> Floats:
    """The average precision of each tag.

    Parameters
    ----------
    y_true : array-like of shape (clips, tags)
        1 where a clip has a tag, and 0 elsewhere.
    y_score : array-like of shape (clips, tags)
        Higher where a tag is more likely.

    Returns
    -------
    ndarray
        One value a tag; NaN, without a warning, for a tag without positives.

    Examples
    --------
    >>> average_precisions([[1, 0, 0], [0, 1, 0]], [[0.9, 0.8, 0.1], [0.2, 0.7, 0.3]]).tolist()
    [1.0, 0.5, nan]
    """
    return steps.of_each_tag(steps.average_precision, *read_tagged(y_true, y_score))


def lwlrap(y_true: Column, y_score: Column) -> float:
    """Label-weighted label-ranking average precision, which ranks the tags within each clip.

    It is the mean, over every true tag of every clip, of the share of true tags among those that score at
    least as high in that clip.

    Parameters
    ----------
    y_true : array-like of shape (clips, tags)
        1 where a clip has a tag, and 0 elsewhere.
    y_score : array-like of shape (clips, tags)
        Higher where a tag is more likely.

    Returns
    -------
    float
        Above 0 and at most 1. NaN, with a warning, if no clip has a tag.

    Examples
    --------
    >>> lwlrap([[1, 0, 0], [0, 1, 0]], [[0.9, 0.8, 0.1], [0.2, 0.3, 0.7]])
    0.75
    """
    return float(warn_if_undefined(np.array(_lwlrap(*read_tagged(y_true, y_score)))))


def d_prime(y_true: Column, y_score: Column) -> float:
    """The macro ROC AUC as a distance between two unit normal distributions: √2 * Φ⁻¹(AUC).

    Parameters
    ----------
    y_true : array-like of shape (clips, tags)
        1 where a clip has a tag, and 0 elsewhere.
    y_score : array-like of shape (clips, tags)
        Higher where a tag is more likely.

    Returns
    -------
    float
        0 at chance, and infinite for a perfect ranking. NaN, with a warning, if no tag has both
        positives and negatives.

    Examples
    --------
    >>> round(d_prime([[1, 0], [0, 1]], [[0.9, 0.5], [0.2, 0.5]]), 3)
    0.954
    """
    return float(warn_if_undefined(np.array(_d_prime(*read_tagged(y_true, y_score)))))


def tag_f1(
    y_true: Column,
    y_pred: Column,
    *,
    threshold: float = 0.5,
    average: Literal["macro", "weighted", "micro"] | None = "macro",
) -> float | Floats:
    """2 TP / (2 TP + FP + FN) of the tags whose output reaches a threshold.

    Parameters
    ----------
    y_true : array-like of shape (clips, tags)
        1 where a clip has a tag, and 0 elsewhere.
    y_pred : array-like of shape (clips, tags)
        Scores, or decisions as booleans or as 0 and 1.
    threshold : float, default=0.5
        A score at or above it predicts the tag. Booleans are taken as they are.
    average : {"macro", "weighted", "micro"} or None, default="macro"
        How to combine the tags. "micro" adds up the counts of all, so a false alarm on a tag without
        positives counts there. None scores each tag.

    Returns
    -------
    float or ndarray
        With ``average=None``, one value for each tag. NaN, with a warning, without positives.

    Examples
    --------
    >>> tag_f1([[1, 0, 0], [0, 1, 0]], [[0.9, 0.1, 0.6], [0.2, 0.4, 0.1]])
    0.5
    >>> tag_f1([[1, 0, 0], [0, 1, 0]], [[0.9, 0.1, 0.6], [0.2, 0.4, 0.1]], threshold=0.4, average="micro")
    0.8
    """
    if not isinstance(threshold, Real) or math.isnan(threshold):
        raise InputError(f"threshold is {threshold!r}. Pass one number, such as 0.5.")
    truth, outputs = read_tagged(y_true, y_pred, "y_pred")
    decisions = outputs if outputs.dtype.kind == "b" else outputs >= threshold
    return warn_if_undefined(_counted(tagwise.f1, tagwise.tallies(truth, decisions), average))


def warn_if_undefined(value: Floats, stacklevel: int = 3) -> float | Floats:
    """Return a result as users get it, with a warning at their line if any of it is undefined."""
    if np.isnan(value).any():
        message = "A tag has no positive or no negative rows, so the result is undefined (NaN)."
        warnings.warn(message, UndefinedMetricWarning, stacklevel=stacklevel)
    return value if value.ndim else float(value)


def _lwlrap(truth: Array, scores: Array) -> float:
    _, precisions = tagwise.label_precisions(truth, scores)
    return float(precisions.mean()) if len(precisions) else math.nan


def _d_prime(truth: Array, scores: Array) -> float:
    return tagwise.d_prime(_mean_area(steps.roc_auc, truth, scores))


def _counted(
    ratio: Callable[[tagwise.Tallies], Floats], counts: tagwise.Tallies, average: str | None
) -> Floats:
    if average == "micro":
        return tagwise.pooled(ratio, counts)
    return tagwise.averaged(tagwise.ratios(ratio, counts), lambda: counts.true, average)


def _mean_area(area: Callable[[steps.Steps], Floats], truth: Array, scores: Array) -> float:
    return float(tagwise.mean_of_defined(steps.of_each_tag(area, truth, scores)))


def _of_decisions(
    ratio: Callable[[tagwise.Tallies], Floats], average: str, truth: Array, decisions: Array
) -> float:
    return float(_counted(ratio, tagwise.tallies(truth, decisions), average))


TAG_FORMULAS: Mapping[str, TagFormula] = MappingProxyType(
    {
        "mean_average_precision": TagFormula(
            partial(_mean_area, steps.average_precision), area=steps.average_precision
        ),
        "roc_auc": TagFormula(partial(_mean_area, steps.roc_auc), area=steps.roc_auc),
        "d_prime": TagFormula(_d_prime, area=steps.roc_auc, is_distance=True),
        "lwlrap": TagFormula(_lwlrap),
        **{
            f"{name}_{average}": TagFormula(
                partial(_of_decisions, ratio, average),
                ratio=ratio,
                is_pooled=average == "micro",
            )
            for name, ratio in {
                "f1": tagwise.f1,
                "precision": tagwise.precision,
                "recall": tagwise.recall,
            }.items()
            for average in ("macro", "micro")
        },
    }
)
