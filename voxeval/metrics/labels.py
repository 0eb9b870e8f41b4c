"""The input gate for labels: read them from any container and encode them as integers.

Labels are all text or all whole numbers. Booleans and whole floats count as the numbers they equal.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from voxeval.errors import InputError, listing
from voxeval.metrics.inputs import Array, Column, as_array, check_rows, missing_value
from voxeval.metrics.text import factorize_fixed_width, factorize_objects

Label: TypeAlias = Any
"""A class's name: text, a whole number or a boolean."""

CHUNK = 1 << 16  # rows whose temporaries stay in the processor's cache
_DENSE_SPAN = 1 << 16


class Labels(NamedTuple):
    """One column. Without ``names`` the values are the labels; with them, positions in ``names``."""

    values: Array
    names: list[Label] | None = None

    def first(self) -> Label:
        value = self.values.item(0)
        return value if self.names is None else self.names[value]


class Encoded(NamedTuple):
    """Columns that share one sorted vocabulary: a row's label is ``names[code - offset]``.

    The vocabulary may hold labels that no row has.
    """

    codes: Sequence[Array]
    names: Sequence[Label]
    offset: int = 0


def read_labels(values: Column, name: str) -> Labels:
    """Validate one column of labels. Wide input must be indicator rows, and comes back boolean."""
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind in "bi" and values.size:
        return Labels(values)
    if isinstance(values, list | tuple) and values:
        if isinstance(values[0], str | bytes | int):
            return _from_objects(values, name)
        if isinstance(values[0], list | tuple):  # numpy would turn [["a"], [nan]] into text
            values = np.array(values, dtype=object)
    elif (coded := _factorized_by_owner(values, name)) is not None:
        return coded
    array = as_array(values, name)
    if array.ndim == 2:
        return Labels(_indicator_rows(array, name))
    if array.dtype.kind in "US":
        return Labels(*factorize_fixed_width(array))
    if array.dtype.kind in "biuf":
        return _from_numbers(array, name)
    return _from_objects(array.tolist(), name)


def _factorized_by_owner(values: Column, name: str) -> Labels | None:
    """Let pandas or Arrow encode their own text, which is far quicker than copying it out."""
    if hasattr(values, "factorize") and values.dtype.kind not in "biuf":
        owner: Any = getattr(values, "array", values)
        codes, distinct = owner.factorize()
        if (codes < 0).any():
            raise missing_value(name, int((codes < 0).argmax()))
        return _checked(codes, list(distinct.tolist()), name) if len(codes) else None
    return None


def _from_objects(values: Sequence[Any], name: str) -> Labels:
    try:
        return _checked(*factorize_objects(values), name)
    except TypeError:
        raise InputError(f"{name} holds lists or other containers. Pass one label a row.") from None


def _checked(codes: Array, names: list[Any], name: str) -> Labels:
    """Check the distinct values, which is as good as checking every row."""
    kinds = set(map(type, names))
    if kinds == {str} or kinds == {int}:
        return Labels(codes, names)
    names = [value.item() if hasattr(value, "item") else value for value in names]
    for code, value in enumerate(names):
        if isinstance(value, str | bytes | int) or (isinstance(value, float) and value.is_integer()):
            continue
        raise _not_a_label(name, int((codes == code).argmax()), value)
    names = [int(value) if isinstance(value, float) else value for value in names]
    for code, value in enumerate(names):
        if _kind(value) != _kind(names[0]):
            raise InputError(
                f"{name} mixes {_described(names[0])} with {_described(value)} in row "
                f"{(codes == code).argmax()} (counting from 0). Convert all labels to one type."
            )
    return Labels(codes, names)


def _from_numbers(array: Array, name: str) -> Labels:
    if np.can_cast(array.dtype, np.int64):
        return Labels(array)
    with np.errstate(invalid="ignore"):
        whole = array.astype(np.int64)
    return Labels(whole) if np.array_equal(whole, array) else _from_objects(array.tolist(), name)


def _indicator_rows(array: Array, name: str) -> Array:
    ones: Array = array == 1
    if not (ones | (array == 0)).all():
        raise InputError(
            f"{name} has {array.shape[1]} columns and looks like probabilities or scores, not labels. "
            f"Pass the predicted labels, such as classes[{name}.argmax(axis=1)]."
        )
    return ones


def _not_a_label(name: str, row: int, value: object) -> InputError:
    if value is None or str(value) in ("nan", "<NA>", "NaT"):
        return missing_value(name, row)
    if isinstance(value, float):
        return InputError(
            f"{name} holds {value!r} in row {row} (counting from 0), and looks like probabilities or "
            "scores, not labels. Apply a threshold first, or use a metric of scores such as roc_auc."
        )
    return InputError(f"{name} holds {value!r} in row {row} (counting from 0). Use text or whole numbers.")


def _kind(label: Label) -> type:
    return str if isinstance(label, str) else bytes if isinstance(label, bytes) else int


def _described(label: Label) -> str:
    return f"{type(label).__name__} labels such as {label!r}"


def read_flat_labels(values: Column, name: str) -> Labels:
    """Validate a column that must have one label a row."""
    labels = read_labels(values, name)
    if labels.values.ndim != 1:
        raise one_hot_error(name)
    return labels


def one_hot_error(name: str) -> InputError:
    return InputError(
        f"{name} looks like one-hot rows, but one label a row is needed here. "
        f"Pass labels, such as classes[{name}.argmax(axis=1)]."
    )


def read_pair(y_true: Column, y_pred: Column) -> tuple[Labels, Labels]:
    """Validate truth and prediction, each alone and against the other."""
    true, pred = read_labels(y_true, "y_true"), read_labels(y_pred, "y_pred")
    if true.values.shape != pred.values.shape or type(y_true) is not np.ndarray:
        check_rows(y_true, y_pred, "y_pred")
        if true.values.ndim != pred.values.ndim:
            raise one_hot_error("y_true" if true.values.ndim == 2 else "y_pred")
        if true.values.shape != pred.values.shape:
            raise InputError(
                f"y_true has {true.values.shape[1]} label columns but y_pred has {pred.values.shape[1]}. "
                "Pass one column a class in each."
            )
    if true.names is not None or pred.names is not None:
        check_same_kind(true.first(), pred.first(), "y_pred")
    return true, pred


def check_same_kind(true: Label, other: Label, name: str) -> None:
    """Refuse to compare text with numbers: no row could ever match."""
    if _kind(true) != _kind(other):
        raise InputError(
            f"y_true holds {_described(true)} but {name} holds {_described(other)}. Convert both to one type."
        )


def read_chosen(labels: Column, example: Label) -> list[Label]:
    """Validate the ``labels`` option against a label of the data."""
    column = read_flat_labels(labels, "labels")
    chosen = [value if column.names is None else column.names[value] for value in column.values.tolist()]
    check_same_kind(example, chosen[0], "labels")
    if len(set(chosen)) < len(chosen):
        raise InputError(f"labels names a class twice: {listing(chosen)}. List each class once.")
    return chosen


def encode(*columns: Labels) -> Encoded:
    """Give flat columns one vocabulary. Integers in a narrow range serve as their own codes."""
    arrays = [column.values for column in columns if column.names is None]
    if len(arrays) == len(columns):
        if all(array.dtype.kind == "b" for array in arrays):
            return Encoded(arrays, (False, True))
        low, high = _bounds(arrays)
        if high - low < min(_DENSE_SPAN, 16 * len(arrays[0]) + 256):
            return Encoded(arrays, range(low, high + 1), low)
    named = [_named(column) for column in columns]
    names = sorted({name for _, own in named for name in own})
    dtype = _smallest(len(names))
    return Encoded([positions(own, names).astype(dtype).take(codes) for codes, own in named], names)


def _bounds(arrays: Sequence[Array]) -> tuple[int, int]:
    """Return a range that holds every value. One pass of bitwise OR settles the usual case."""
    bits = 0
    for array in arrays:
        bits |= int(np.bitwise_or.reduce(array))
    if 0 <= bits < 256:
        return 0, bits
    return min(int(array.min()) for array in arrays), max(int(array.max()) for array in arrays)


def _named(column: Labels) -> tuple[Array, list[Label]]:
    if column.names is not None:
        return column.values, column.names
    chunks = [column.values[start : start + CHUNK] for start in range(0, len(column.values), CHUNK)]
    distinct = np.unique(np.concatenate([np.unique(chunk) for chunk in chunks]))
    dtype = _smallest(len(distinct))
    return np.concatenate([distinct.searchsorted(chunk).astype(dtype) for chunk in chunks]), distinct.tolist()


def _smallest(size: int) -> type:
    return np.uint8 if size <= 256 else np.int32


def compact(column: Labels) -> tuple[Array, list[Label]]:
    """Return codes into the sorted labels that do occur."""
    (codes,), names, offset = encode(column)
    codes = np.subtract(codes, offset, dtype=np.intp)
    present = np.bincount(codes).nonzero()[0]
    if present[-1] >= len(present):
        renumbered = np.zeros(present[-1] + 1, np.intp)
        renumbered[present] = np.arange(len(present))
        codes = renumbered[codes]
    return codes, [names[code] for code in present.tolist()]


def positions(labels: Sequence[Label], among: Sequence[Label]) -> Array:
    """Return where each label stands among others, or -1."""
    position = {label: index for index, label in enumerate(among)}
    return np.array([position.get(label, -1) for label in labels], np.intp)
