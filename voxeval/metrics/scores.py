"""The input gate for scores: which class each column speaks for.

One score a row is for the positive class, and higher means more likely. Several columns follow
``labels``, or else the sorted classes of ``y_true``.
"""

from typing import NamedTuple

import numpy as np

from voxeval.errors import InputError, listing
from voxeval.metrics.inputs import Array, Column, Floats, check_rows, read_numbers, read_weights
from voxeval.metrics.labels import (
    Label,
    Labels,
    check_same_kind,
    compact,
    positions,
    read_chosen,
    read_flat_labels,
)


class Scored(NamedTuple):
    """Rows with scores. ``truth`` says "is positive" for flat scores, and else gives the true column."""

    truth: Array
    scores: Array
    weights: Floats | None

    def one_versus_rest(self) -> list["Scored"]:
        """Return a binary problem for each column of scores."""
        if self.scores.ndim == 1:
            return [self]
        return [Scored(self.truth == code, column, self.weights) for code, column in enumerate(self.scores.T)]


def read_scored(
    y_true: Column,
    y_score: Column,
    pos_label: Label | None = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
) -> Scored:
    """Validate truth and scores. With ``pos_label``, wide scores are cut down to that class's column."""
    true, scores = read_flat_labels(y_true, "y_true"), read_numbers(y_score, "y_score")
    check_rows(y_true, y_score, "y_score")
    weights = read_weights(sample_weight, y_true)
    if scores.ndim == 1 and labels is None and _is_zeros_and_ones(true):  # common, and needs no encoding
        zero, one = np.array([0, 1], true.values.dtype).tolist()
        return Scored(true.values == (zero, one)[positive_code([zero, one], pos_label)], scores, weights)
    codes, names = compact(true)
    if labels is not None:
        chosen = read_chosen(labels, names[0])
        if unlisted := set(names) - set(chosen):
            raise InputError(
                f"y_true holds {listing(map(repr, sorted(unlisted)))}, which labels lacks. Add them."
            )
        codes, names = positions(names, chosen).take(codes), chosen
    if scores.ndim == 1:
        return Scored(codes == positive_code(names, pos_label), scores, weights)
    if scores.shape[1] != len(names):
        raise InputError(
            f"y_score has {scores.shape[1]} columns for {len(names)} classes ({listing(map(repr, names))}). "
            "Pass labels= with the class of each column."
        )
    if pos_label is None:
        return Scored(codes, scores, weights)
    if pos_label not in names:
        raise _absent(pos_label, names)
    return Scored(codes == names.index(pos_label), scores[:, names.index(pos_label)], weights)


def _is_zeros_and_ones(column: Labels) -> bool:
    return column.names is None and column.values.min() == 0 and column.values.max() == 1


def positive_code(names: list[Label], pos_label: Label | None) -> int:
    if len(names) > 2:
        raise InputError(
            f"y_true has {len(names)} classes but y_score has one column. Pass one column a class, "
            "or make y_true binary."
        )
    if pos_label is None:
        # Where 1 is the lesser label, scikit-learn's own metrics disagree on which class is positive.
        if isinstance(names[0], str | bytes) or (len(names) == 2 and min(names) == 1):
            raise InputError(
                f"It is not clear which of {listing(map(repr, names))} the scores are for. Name it with pos_label."
            )
        pos_label = max(names) if len(names) == 2 else 1
    check_same_kind(names[0], pos_label, "pos_label")
    if pos_label not in names and len(names) == 2:
        raise _absent(pos_label, names)
    return names.index(pos_label) if pos_label in names else -1


def _absent(pos_label: Label, names: list[Label]) -> InputError:
    return InputError(
        f"pos_label {pos_label!r} is not among the labels. Use one of {listing(map(repr, names))}."
    )


def check_probabilities(scores: Array, name: str) -> None:
    wrong = (scores < 0) | (scores > 1)
    if scores.ndim == 2:
        # The slack lets probabilities through that were rounded to three places.
        wrong = wrong.any(axis=1) | (np.abs(scores.sum(axis=1) - 1) > 1e-3 * scores.shape[1])
    if wrong.any():
        raise InputError(
            f"Row {wrong.argmax()} of {name} (counting from 0) is not a probability, or its probabilities do "
            "not add up to 1. If these are logits, apply a sigmoid or a softmax first."
        )


def sorted_sides(binary: Scored) -> tuple[Array, Array]:
    """Return the scores of the positives and of the negatives, each ascending."""
    positives, negatives = binary.scores.compress(binary.truth), binary.scores.compress(~binary.truth)
    positives.sort()
    negatives.sort()
    return positives, negatives


class Levels(NamedTuple):
    """Positive and negative rows, or their weights, at or above each distinct score, highest first."""

    thresholds: Array
    tp: Floats
    fp: Floats

    def rates(self) -> tuple[Floats, Floats]:
        """Return the false and the true positive rates, starting from a threshold that no row reaches."""
        return np.append(0, self.fp / self.fp[-1]), np.append(0, self.tp / self.tp[-1])


def levels(binary: Scored) -> Levels:
    """The counting core of the curves. Tied rows share a level, so row order never matters."""
    truth, scores, weights = binary
    if weights is None:
        ranked = np.sort(scores)
        starts = run_starts(ranked)
        thresholds, positives = ranked[starts], np.sort(scores[truth])
        tp = len(positives) - positives.searchsorted(thresholds).astype(np.float64)
        return Levels(thresholds[::-1], tp[::-1], (len(ranked) - starts - tp)[::-1])
    order = np.flatnonzero(weights)
    order = order[scores[order].argsort()[::-1]]
    ranked, truth, weights = scores[order], truth[order], weights[order]
    ends = np.append(run_starts(ranked)[1:], len(ranked)) - 1
    return Levels(ranked[ends], (weights * truth).cumsum()[ends], (weights * ~truth).cumsum()[ends])


def run_starts(ranked: Array) -> Array:
    return np.concatenate(([True], ranked[1:] != ranked[:-1])).nonzero()[0]
