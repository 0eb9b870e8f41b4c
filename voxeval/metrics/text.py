"""Turn text labels into integer codes without sorting the rows."""

from collections.abc import Sequence
from contextlib import suppress
from operator import eq
from typing import Any

import numpy as np

from voxeval.metrics.inputs import Array

_SAMPLE = 512
_CHUNK = 8192


class _Vocabulary(dict[Any, int]):
    def __missing__(self, value: Any) -> int:
        self[value] = code = len(self)
        return code


def factorize_objects(values: Sequence[Any]) -> tuple[Array, list[Any]]:
    """Return each row's position among the distinct values, and those values."""
    vocabulary = _Vocabulary()
    try:
        codes = np.frombuffer(bytearray(map(vocabulary.__getitem__, values)), np.uint8)
    except ValueError:  # more distinct values than a byte can number
        codes = np.fromiter(map(vocabulary.__getitem__, values), np.intp)
    return codes, list(vocabulary)


def equal_rows(first: Any, second: Any) -> Array | None:
    """Compare two plain columns of text row by row, without encoding them. Other input gives None."""
    if type(first) is type(second) is np.ndarray:
        is_text = first.dtype.kind == second.dtype.kind == "U"
        return first == second if is_text and first.shape == second.shape == (first.size,) != (0,) else None
    if type(first) is type(second) is list and len(first) == len(second) > 0:
        with suppress(TypeError):
            "".join(first), "".join(second)  # the quickest proof that every row is text
            return np.frombuffer(bytearray(map(eq, first, second)), bool)
    return None


def factorize_fixed_width(values: Array) -> tuple[Array, list[Any]]:
    """Do the same for numpy's fixed-width strings, without making a Python object of each.

    A sample gives the common labels and the characters that tell them apart. Each row's label is
    guessed from those characters and then compared in full; wrong guesses take the slow path.
    """
    if len(values) <= _SAMPLE or not values.dtype.itemsize:
        return factorize_objects(values.tolist())
    known = np.array(list(dict.fromkeys(values[:: len(values) // _SAMPLE].tolist())), values.dtype)
    rows, known_rows = _characters(values), _characters(known)
    steps = _decision_steps(known_rows)
    codes = np.empty(len(values), np.intp)
    missed = []
    for start in range(0, len(values), _CHUNK):
        chunk = rows[start : start + _CHUNK]
        guess = np.zeros(len(chunk), np.intp)
        for column, table in steps:
            guess = table.take(guess << 8 | chunk[:, column] & 255)
        codes[start : start + _CHUNK] = guess
        differs = known_rows.take(guess, axis=0) != chunk
        if differs.any():
            missed.append(start + np.flatnonzero(differs.any(axis=1)))
    names = known.tolist()
    if missed:
        rest = np.concatenate(missed)
        recoded, names = factorize_objects(names + values[rest].tolist())
        codes[rest] = recoded[len(known) :]
    return codes, names


def _characters(values: Array) -> Array:
    unit = np.uint32 if values.dtype.kind == "U" else np.uint8
    return np.ascontiguousarray(values).view(unit).reshape(len(values), -1)


def _decision_steps(known_rows: Array) -> list[tuple[int, Array]]:
    """Return look-ups from (guess so far, a character's low byte) to a better guess."""
    steps: list[tuple[int, Array]] = []
    guess = np.zeros(len(known_rows), np.intp)
    while True:
        keys = guess[:, None] << 8 | known_rows & 255
        distinct = 1 + np.count_nonzero(np.diff(np.sort(keys, axis=0), axis=0), axis=0)
        column = int(distinct.argmax())
        if distinct[column] == len(set(guess.tolist())):
            return steps
        table = np.zeros(len(known_rows) << 8, np.intp)
        table[keys[:, column]] = np.arange(len(known_rows))
        guess = table[keys[:, column]]
        steps.append((column, table))
