"""Each metric of scores as arithmetic on validated rows, written once. Undefined values are NaN."""

from collections.abc import Callable

import numpy as np

from voxeval.errors import InputError, unknown
from voxeval.metrics import tradeoffs
from voxeval.metrics.inputs import Floats
from voxeval.metrics.scores import Scored, check_probabilities, levels


def roc_auc(binary: Scored) -> float:
    truth, scores, weights = binary
    if weights is not None:
        _, tp, fp = levels(binary)
        area = np.diff(fp, prepend=0) @ (tp - np.diff(tp, prepend=0) / 2)
        return float(area / (tp[-1] * fp[-1])) if tp[-1] and fp[-1] else np.nan
    positives, negatives = np.sort(scores.compress(truth)), np.sort(scores.compress(~truth))
    if not (len(positives) and len(negatives)):
        return np.nan
    below = negatives.searchsorted(positives)
    tied = (negatives.take(below, mode="clip") == positives).nonzero()[0]
    ties = (negatives.searchsorted(positives[tied], "right") - below[tied]).sum()
    return (2 * int(below.sum()) + int(ties)) / (2 * len(positives) * len(negatives))


def average_precision(binary: Scored) -> float:
    _, tp, fp = levels(binary)
    return float(np.diff(tp, prepend=0) @ (tp / (tp + fp)) / tp[-1]) if tp[-1] else np.nan


equal_error_rate = tradeoffs.OfCurve(tradeoffs.equal_error_rate, tradeoffs.near_equal_errors)


def over_classes(area: Callable[[Scored], float], scored: Scored, average: str | None) -> Floats:
    """Score each class against the rest, and average. One undefined class makes the mean undefined."""
    if average not in ("macro", "weighted", "micro", None):
        raise InputError(unknown("average", average, ["macro", "weighted", "micro", None]))
    truth, scores, weights = scored
    if scores.ndim == 1:
        return np.array(area(scored))
    width = scores.shape[1]
    if average == "micro":
        is_true = truth[:, None] == np.arange(width)
        repeated = None if weights is None else weights.repeat(width)
        return np.array(area(Scored(is_true.ravel(), scores.ravel(), repeated)))
    values = np.array([area(binary) for binary in scored.one_versus_rest()])
    if average is None:
        return values
    shares = np.ones(width) if average == "macro" else np.bincount(truth, weights, width)
    return np.array(np.average(values[shares > 0], weights=shares[shares > 0]))


def log_losses(scored: Scored) -> Floats:
    """Return each row's loss."""
    truth, scores, _ = scored
    precision = np.finfo(scores.dtype if scores.dtype.kind == "f" else np.float64).eps
    check_probabilities(scores, "y_score")
    given = scores if scores.ndim == 1 else scores[np.arange(len(truth)), truth]
    given = given.astype(np.float64)
    if scores.ndim == 1:
        given = np.where(truth, given, 1 - given)
    losses: Floats = -np.log(given.clip(float(precision), 1 - float(precision)))
    return losses


def hinge_losses(scored: Scored) -> Floats:
    """Return each row's loss."""
    truth, scores = scored.truth, scored.scores.astype(np.float64)
    if scores.ndim == 1:
        margin = np.where(truth, scores, -scores)
    else:
        is_true = truth[:, None] == np.arange(scores.shape[1])
        margin = scores[is_true] - np.where(is_true, -np.inf, scores).max(axis=1)
    losses: Floats = np.maximum(0, 1 - margin)
    return losses
