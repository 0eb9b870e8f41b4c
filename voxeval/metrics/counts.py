"""The counting core: every count-based metric is a formula over what is counted here."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from voxeval.errors import InputError
from voxeval.metrics.inputs import Array, Column, Floats, read_weights
from voxeval.metrics.labels import CHUNK, Encoded, Label, encode, positions, read_pair

_TABLE_CLASSES = 256  # up to here a whole table of pairs is the quickest way to count


class Counts(NamedTuple):
    """Rows, or their weights, by class. Classes lie on the last axis.

    Any leading axes, such as one entry for each speaker, pass through every formula.
    ``total`` and ``correct`` have those axes alone, and cover all rows whichever classes are chosen.
    """

    labels: Sequence[Label]
    tp: Array
    true: Array
    predicted: Array
    total: Array
    correct: Array
    multilabel: bool = False

    @property
    def fp(self) -> Array:
        return self.predicted - self.tp

    @property
    def fn(self) -> Array:
        return self.true - self.tp

    @property
    def negatives(self) -> Array:
        return self.total[..., None] - self.true

    @property
    def tn(self) -> Array:
        return self.negatives - self.fp

    def select(self, labels: Sequence[Label]) -> "Counts":
        """Keep these classes, in this order. A class that no row has counts zero."""
        index = positions(labels, self.labels)
        if self.multilabel and index.min() < 0:
            raise InputError(
                f"For indicator rows, labels are column numbers from 0 to {len(self.labels) - 1}."
            )
        return self.at(index, labels)

    def at(self, index: Array, labels: Sequence[Label]) -> "Counts":
        """Keep the classes at these positions, where -1 is one that no row has."""
        tp, true, predicted = (side[..., index] * (index >= 0) for side in self[1:4])
        return Counts(labels, tp, true, predicted, self.total, self.correct, self.multilabel)

    def pooled(self) -> "Counts":
        """Add all classes up into one, as micro averaging does."""
        tp, true, predicted = (side.sum(axis=-1, keepdims=True) for side in self[1:4])
        return Counts(("micro",), tp, true, predicted, self.total * len(self.labels), self.correct)


def from_sides(labels: Sequence[Label], tp: Array, true: Array, predicted: Array) -> Counts:
    """Complete the counts of rows that have one label each."""
    return Counts(labels, tp, true, predicted, np.add.reduce(true, axis=-1), np.add.reduce(tp, axis=-1))


def count(y_true: Column, y_pred: Column, sample_weight: Column | None = None) -> Counts:
    """Validate the input and count each class that occurs in either column."""
    true, pred = read_pair(y_true, y_pred)
    weights = read_weights(sample_weight, y_true)
    if true.values.ndim == 2:
        return count_indicators(true.values, pred.values, weights)
    return count_encoded(encode(true, pred), weights)


def count_encoded(pair: Encoded, weights: Floats | None = None) -> Counts:
    sides = _sides(pair, None)
    present = (sides[1] + sides[2]).nonzero()[0]  # a class whose rows weigh nothing is still a class
    if weights is not None:
        sides = _sides(pair, weights)
    if len(present) == len(pair.names):
        return from_sides(pair.names, *sides)
    return from_sides([pair.names[code] for code in present.tolist()], *(side[present] for side in sides))


def _sides(pair: Encoded, weights: Floats | None) -> tuple[Array, Array, Array]:
    size = len(pair.names)
    if fits_table(pair):
        table = pair_table(pair, weights)
        return table.diagonal(), np.add.reduce(table, axis=1), np.add.reduce(table, axis=0)
    tp, true, predicted = sum(
        (np.array(tally(true, pred, weight, size)) for true, pred, weight in chunks(pair, weights)),
        start=np.zeros((3, size), np.intp),
    )
    return tp, true, predicted


def tally(true: Array, pred: Array, weights: Array | None, size: int) -> tuple[Array, Array, Array]:
    """Count hits, true rows and predicted rows for codes below ``size``."""
    by_outcome = np.bincount(2 * true + (true == pred), weights, 2 * size)
    hits = by_outcome[1::2]
    return hits, hits + by_outcome[::2], np.bincount(pred, weights, size)


def fits_table(pair: Encoded) -> bool:
    return len(pair.names) <= _TABLE_CLASSES and len(pair.names) ** 2 <= 4096 + len(pair.codes[0])


def pair_table(pair: Encoded, weights: Floats | None) -> Array:
    """Count each pair of codes; rows are true."""
    size, (true, pred) = len(pair.names), pair.codes
    if size == 2 and weights is None and not pair.offset:
        return _binary_table(true, pred)
    table: Array = np.zeros(size * size, np.intp)
    for true, pred, weight in chunks(pair, weights):
        table = table + np.bincount(true * size + pred, weight, size * size)
    return table.reshape(size, size)


def _binary_table(true: Array, pred: Array) -> Array:
    positives = predicted = tp = 0
    for start in range(0, len(true), 4 * CHUNK):
        rows = slice(start, start + 4 * CHUNK)
        is_true, is_predicted = true[rows].astype(bool, copy=False), pred[rows].astype(bool, copy=False)
        positives += int(np.count_nonzero(is_true))
        predicted += int(np.count_nonzero(is_predicted))
        tp += int(np.count_nonzero(is_true & is_predicted))
    return np.array([[len(true) - positives - predicted + tp, predicted - tp], [positives - tp, tp]])


def chunks(pair: Encoded, weights: Floats | None) -> Iterator[tuple[Array, Array, Floats | None]]:
    """Yield codes that start at 0, a cacheful at a time, in a type that cannot overflow."""
    for start in range(0, len(pair.codes[0]), CHUNK):
        rows = slice(start, start + CHUNK)
        true = pair.codes[0][rows].astype(np.intp, copy=False)
        pred = pair.codes[1][rows].astype(np.intp, copy=False)
        if pair.offset:
            true, pred = true - pair.offset, pred - pair.offset
        yield true, pred, None if weights is None else weights[rows]


def count_indicators(true: Array, pred: Array, weights: Floats | None) -> Counts:
    """Count multilabel rows. A row is correct when all of its labels are."""
    each: Array = np.ones(len(true), np.intp) if weights is None else weights
    tp, in_true, in_pred = (np.einsum("r,rc->c", each, side) for side in (true & pred, true, pred))
    correct = each[(true == pred).all(axis=1)].sum()
    return Counts(range(true.shape[1]), tp, in_true, in_pred, each.sum(), correct, multilabel=True)
