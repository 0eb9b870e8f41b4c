"""The input gate for tags: a row a clip and a column a tag, in the truth and in the outputs alike."""

import numpy as np

from voxeval.errors import InputError
from voxeval.metrics.inputs import Array, Column, check_rows, read_numbers


def is_wide(values: Column) -> bool:
    """Say whether there are several columns, without converting anything."""
    if isinstance(values, list | tuple):
        return bool(values) and isinstance(values[0], list | tuple | np.ndarray) and np.size(values[0]) > 1
    shape: tuple[int, ...] = getattr(values, "shape", ())
    return len(shape) == 2 and shape[1] > 1


def read_tagged(y_true: Column, y_score: Column, name: str = "y_score") -> tuple[Array, Array]:
    """Return the truth as booleans and the outputs as finite numbers. Flat input is one tag."""
    truth, outputs = read_numbers(y_true, "y_true"), read_numbers(y_score, name)
    check_rows(y_true, y_score, name)
    truth, outputs = truth.reshape(len(truth), -1), outputs.reshape(len(outputs), -1)
    if truth.shape != outputs.shape:
        raise InputError(
            f"y_true has {truth.shape[1]} columns but {name} has {outputs.shape[1]}. "
            "Pass one column a tag in each."
        )
    _check_columns(y_true, y_score, name)
    return _as_booleans(truth), outputs


def _check_columns(y_true: Column, y_score: Column, name: str) -> None:
    first, second = (list(getattr(table, "columns", ())) for table in (y_true, y_score))
    if first != second and set(map(str, first)) == set(map(str, second)):
        raise InputError(
            f"y_true and {name} have the same columns in another order. Pass {name}[y_true.columns]."
        )


def _as_booleans(truth: Array) -> Array:
    if truth.dtype.kind == "b":
        return truth
    ones: Array = truth == 1
    if np.count_nonzero(ones) + np.count_nonzero(truth == 0) < truth.size:
        row, column = np.argwhere(~ones & (truth != 0))[0]
        raise InputError(
            f"y_true holds {truth[row, column]} in row {row} (counting from 0). "
            "Pass 1 where a clip has a tag and 0 elsewhere, and the truth before the scores."
        )
    return ones
