"""Find the figures in whatever a function returns: a number, text, a tuple, a dict, an array or a record."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any, NamedTuple

import numpy as np

from voxeval.audit.metric.parameters import COUNTS, role_among
from voxeval.metrics.inputs import Array

_NUMBER = re.compile(r"\s*(?:[^:=]*[:=])?\s*(-?\d+(?:\.\d+)?|nan)\s*%?\s*")
_MOST_PARTS, _DEEPEST = 40, 3


class Figure(NamedTuple):
    value: Array
    name: str
    is_converted: bool = False


def figures(result: Any, names: Sequence[str] = ()) -> dict[str, Figure]:
    """Key each figure by the code that picks it out of the result. ``names`` are those of a tuple's items."""
    found = dict(_walk(result, "", "", names, 0))
    cells = {role_among(COUNTS, each.name): path for path, each in found.items() if each.value.ndim == 0}
    if cells.keys() >= COUNTS.keys():
        matrix = np.array([found[cells[role]].value for role in ("tn", "fp", "fn", "tp")]).reshape(2, 2)
        found[" as [[tn, fp], [fn, tp]]"] = Figure(matrix, "confusion_matrix", True)
    return found


def _walk(value: Any, path: str, name: str, names: Sequence[str], depth: int) -> Iterator[tuple[str, Figure]]:
    if (numbers := _numbers(value)) is not None:
        yield path, Figure(numbers, name, isinstance(value, str | Mapping | None))
    for key, column in _columns(value).items():
        yield f"{path} as {key!r} of each class", Figure(column, f"{name} {key}".strip(), True)
    if depth < _DEEPEST and len(parts := _parts(value, names)) <= _MOST_PARTS:
        for step, label, part in parts:
            yield from _walk(part, path + step, f"{name} {label}".strip(), (), depth + 1)


def _columns(value: Any) -> dict[str, Array]:
    """Turn a record for each class into an array for each field."""
    if isinstance(value, Mapping) and _is_by_class(value):
        value = _in_order(value)
    if not (isinstance(value, list) and value and all(isinstance(each, Mapping) for each in value)):
        return {}
    columns = {key: _numbers([each.get(key) for each in value]) for key in value[0] if isinstance(key, str)}
    return {key: column for key, column in columns.items() if column is not None}


def _is_by_class(table: Mapping[Any, Any]) -> bool:
    names = (key for key in table if isinstance(key, str))
    return bool(table) and all(re.fullmatch(r"(class.?)?\d+", name, re.IGNORECASE) for name in names)


def _in_order(table: Mapping[Any, Any]) -> list[Any]:
    """Return the values by class, with "10" after "9"."""
    keys = sorted(table, key=lambda key: (len(key), key) if isinstance(key, str) else (0, key))
    return [table[key] for key in keys]


def _parts(value: Any, names: Sequence[str]) -> list[tuple[str, str, Any]]:
    if is_dataclass(value) or hasattr(value, "_fields"):
        keys = [each.name for each in fields(value)] if is_dataclass(value) else value._fields
        return [(f".{key}", key, getattr(value, key)) for key in keys]
    if hasattr(value, "items"):
        items = ((key.item() if isinstance(key, np.generic) else key, part) for key, part in value.items())
        return [(f"[{key!r}]", str(key), part) for key, part in items]
    if isinstance(value, tuple | list) or (isinstance(value, np.ndarray) and value.ndim == 1):
        labels = names if len(names) == len(value) else [""] * len(value)
        return [(f"[{index}]", labels[index], part) for index, part in enumerate(value)]
    return []


def _numbers(value: Any) -> Array | None:
    if isinstance(value, str):
        number = _NUMBER.fullmatch(value)
        return np.array(float(number[1])) if number else None
    try:
        if isinstance(value, Mapping):
            return _by_class(value)
        array = np.array(value.detach().tolist() if hasattr(value, "detach") else value, float)
    except (TypeError, ValueError, OverflowError):
        return None
    return array.reshape(()) if array.size == 1 else array


def _by_class(table: Mapping[Any, Any]) -> Array | None:
    if not _is_by_class(table):
        return None
    if all(isinstance(row, Mapping) and _is_by_class(row) for row in table.values()):
        table = {(true, predicted): n for true, row in table.items() for predicted, n in row.items()}
    if all(isinstance(key, tuple) for key in table):
        classes = sorted({each for key in table for each in key})
        return np.array([[table.get((row, column), 0) for column in classes] for row in classes], float)
    rows = [_numbers(row) for row in _in_order(table)]
    return None if any(row is None for row in rows) else _numbers(rows)
