"""The input gate for arrays: containers, lengths, weights and scores.

Containers from pandas, polars, Arrow and PyTorch are recognised by their methods, so none of
those libraries is imported. Rows in messages are positions, counted from 0.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from voxeval.errors import InputError

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Column: TypeAlias = Any
"""One value a row: a list, an array, a Series of pandas or polars, or a tensor."""


def as_array(values: Column, name: str) -> Array:
    """Return a flat or a wide array; a single column is flattened."""
    if type(values) is not np.ndarray:
        values = _convert(values, name)
    array: Array = values
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim not in (1, 2):
        raise InputError(f"{name} has shape {array.shape}. Pass a list or an array with one entry a row.")
    if not array.size:
        raise InputError(f"{name} is empty. Pass at least one row.")
    return array


def _convert(values: Column, name: str) -> Array:
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        raise missing_value(name, int(np.nonzero(values.mask)[0][0]))
    if hasattr(values, "detach"):
        values = values.detach().cpu()
    elif hasattr(values, "toarray"):
        values = values.toarray()
    try:
        return np.asarray(values)
    except ValueError:
        raise InputError(f"{name} is not a rectangular array. Give every row the same length.") from None


def missing_value(name: str, row: int) -> InputError:
    return InputError(f"{name} has a missing value in row {row} (counting from 0). Fill or drop that row.")


def check_rows(truth: Column, other: Column, name: str, first: str = "y_true") -> None:
    """Refuse a column that cannot be paired with ``y_true`` by position."""
    if len_of(truth) != len_of(other):
        raise InputError(
            f"{first} has {len_of(truth):,} rows but {name} has {len_of(other):,}. Pass one value a row in each."
        )
    if not (hasattr(truth, "iloc") and hasattr(other, "iloc")) or truth.index.equals(other.index):
        return
    if truth.index.isin(other.index).all() and other.index.isin(truth.index).all():
        raise InputError(
            f"{first} and {name} have the same index keys in another order. To pair them by key, pass "
            f"{name}.loc[{first}.index]; to pair them by position, pass {name}.to_numpy()."
        )


def len_of(values: Column) -> int:
    return int(values.shape[0]) if hasattr(values, "toarray") else len(values)


def read_numbers(values: Column, name: str) -> Array:
    """Return finite numbers. Their type is kept, since rounding would invent ties."""
    array = as_array(values, name)
    if array.dtype.kind == "O" and not any(isinstance(value, str) for value in array.flat):
        numbers = [value if hasattr(value, "__float__") else np.nan for value in array.flat]
        array = np.array(numbers, dtype=np.float64).reshape(array.shape)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold numbers, but starts with {array.item(0)!r}. Convert it first.")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        row = np.nonzero(~np.isfinite(array))[0][0]
        raise InputError(
            f"{name} is missing or infinite in row {row} (counting from 0). Fix or drop that row."
        )
    return array


def read_weights(sample_weight: Column | None, y_true: Column) -> Floats | None:
    """Return weights that are finite, never negative and not all zero."""
    if sample_weight is None:
        return None
    weights = read_numbers(sample_weight, "sample_weight").astype(np.float64, copy=False)
    check_rows(y_true, sample_weight, "sample_weight")
    if weights.ndim != 1:
        raise InputError(f"sample_weight has shape {weights.shape}. Pass one weight a row.")
    if weights.min() < 0:
        row = (weights < 0).argmax()
        raise InputError(
            f"sample_weight is negative in row {row} (counting from 0). Use weights of 0 or more."
        )
    if not weights.any():
        raise InputError("sample_weight is zero in every row. Give at least one row some weight.")
    return weights
