"""Jackknives of a function that is given in place of a metric's name."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from voxeval import metrics
from voxeval.errors import InputError
from voxeval.metrics.inputs import Array, Column, as_array, check_rows, read_numbers
from voxeval.metrics.labels import read_pair
from voxeval.metrics.registry import REGISTRY, settings_of
from voxeval.stats.jackknife import Jackknife, read_groups, recomputed


def registered_name(function: Callable[..., object]) -> str | None:
    """Name a function of ``voxeval.metrics``, bare or with settings, so that it gets its own allowances."""
    settings: dict[str, object] = {}
    if isinstance(function, partial) and not function.args:
        settings, function = function.keywords, function.func
    name = getattr(function, "__name__", "")
    if name not in REGISTRY or getattr(metrics, name, None) is not function:
        return None
    if not settings.keys() <= set(settings_of(name)):
        return None
    return f"{name}({', '.join(f'{key}={value}' for key, value in settings.items())})" if settings else name


def holds_numbers(column: Column, name: str) -> bool:
    """Tell scores and ratings from labels, which are flat, and text or whole numbers."""
    array = as_array(column, name)
    return array.ndim == 2 or (array.dtype.kind == "f" and bool((array != array.round()).any()))


def jackknife_function(
    function: Callable[[Array, Array], float], y_true: Column, y_pred: Column, groups: Column | None
) -> Jackknife:
    if holds_numbers(y_pred, "y_pred") or holds_numbers(y_true, "y_true"):
        true, output = as_array(y_true, "y_true"), read_numbers(y_pred, "y_pred")
        check_rows(y_true, y_pred, "y_pred")
        true = read_numbers(true, "y_true") if true.dtype.kind == "f" else true
        return recomputed(
            lambda rows: _number(function(true[rows], output[rows])), read_groups(groups, y_true)
        )
    return jackknife_labels(
        lambda true, predicted: _number(function(true, predicted)), y_true, y_pred, groups
    )


def jackknife_labels(
    function: Callable[[Array, Array], float], y_true: Column, y_pred: Column, groups: Column | None
) -> Jackknife:
    true, predicted = (
        column.values if column.names is None else np.array(column.names)[column.values]
        for column in read_pair(y_true, y_pred)
    )
    return recomputed(lambda rows: function(true[rows], predicted[rows]), read_groups(groups, y_true))


def guessed_bounds(
    jackknives: Sequence[Jackknife], y_true: Column, outputs: Sequence[Column]
) -> tuple[float, float]:
    """A function of labels that stays from 0 to 1 is taken for a share. Nothing is assumed of others."""
    values = np.concatenate([np.append(each.left_out, each.value) for each in jackknives])
    of_numbers = any(holds_numbers(column, "y_pred") for column in (y_true, *outputs))
    return (-math.inf, math.inf) if of_numbers or ((values < 0) | (values > 1)).any() else (0.0, 1.0)


def _number(value: float) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise InputError(f"The metric returned a {type(value).__name__}. Return one number.") from None
