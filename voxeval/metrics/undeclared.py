"""A team's bare function gets the manual's defaults. Where there is reason to doubt one, they are asked."""

import inspect
import re
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from types import CodeType
from typing import Any

import numpy as np

from voxeval.errors import InputError
from voxeval.importing import parameters_of
from voxeval.metrics.inputs import Array
from voxeval.metrics.known_functions import score_functions
from voxeval.metrics.metric import Metric

_LIKE_SCORES = re.compile(r"prob(?!lem|e)|logit|llr|likelihood|posterior|confidence|softmax", re.IGNORECASE)
_LOSSES_ELSEWHERE = {"cross_entropy", "binary_cross_entropy", "nll_loss", "softmax", "log_softmax"}
_HELPER_DEPTH = 3


def with_defaults(function: Callable[..., Any]) -> Metric:
    """It takes scores if its second parameter's name says so. Higher is better, unless an attribute says not."""
    stated = getattr(function, "higher_is_better", getattr(_unwrapped(function), "higher_is_better", None))
    return Metric(
        function,
        takes="scores" if "score" in _second_parameter(function) else "predictions",
        higher_is_better=True if stated is None else bool(stated),
        is_input_assumed=True,
        is_direction_assumed=stated is None,
    )


def check_input(metric: Metric) -> None:
    """Ask, rather than hand predicted labels to a function that seems to be written for scores."""
    if metric.needs_scores or not metric.is_input_assumed:
        return
    if _LIKE_SCORES.search(parameter := _second_parameter(metric.function)):
        sign = f"its second parameter is named {parameter}"
    elif used := sorted(set(_names_used(metric.function)) & (score_functions() | _LOSSES_ELSEWHERE)):
        sign = f"it uses {used[0]}"
    else:
        return
    raise InputError(
        f"It is not clear whether {metric} takes predicted labels or scores, as {sign}. "
        + _advice(metric, "all_scores", "True or False")
        + ' That gives it a column of scores for each class; takes="scores" gives it one class at a time, '
        'and takes="predictions" the labels.'
    )


def check_direction(metric: Metric, truth: Array | None) -> None:
    """Ask which way is better, if perfect outputs get a lower value than shuffled ones. Scores need no ``truth``."""
    if truth is None:
        takes = "scores"
        truth = np.arange(100) % 2 == 0
        perfect = np.where(truth, 0.9, 0.1)  # right as probabilities, and in the right order as logits
    else:
        takes, perfect = "predictions", truth
    shuffled = np.random.default_rng(0).permutation(perfect)
    # A function that cannot take these outputs gives no evidence, and keeps the default.
    try:
        with warnings.catch_warnings(action="ignore"):
            best, guessed = (metric.value_of(truth.copy(), each.copy()) for each in (perfect, shuffled))
    except InputError:
        return
    if best < guessed:
        raise InputError(
            f"{metric} does not say which way is better, and it gives {best:.3g} for perfect outputs but "
            f"{guessed:.3g} for shuffled ones. {_advice(metric, takes, 'False')}"
        )


def _advice(metric: Metric, takes: str, higher_is_better: str) -> str:
    function = getattr(metric.function, "__name__", "")
    function = function if function.isidentifier() else "your_function"
    module, colon, _ = metric.name.partition("(")[0].partition(":")
    use = f"Put that in your module, and name {module}:metric" if colon else "Pass that"
    return (
        f'Declare it: metric = voxeval.metrics.Metric({function}, takes="{takes}", '
        f"higher_is_better={higher_is_better}). {use} in its place."
    )


def _unwrapped(function: Callable[..., Any]) -> Any:
    return function.func if isinstance(function, partial) else function


def _second_parameter(function: Callable[..., Any]) -> str:
    names = list(parameters_of(function))
    return names[1] if len(names) > 1 else ""


def _names_used(function: Any, depth: int = _HELPER_DEPTH) -> Iterator[str]:
    """Yield the names in a function's code, and in that of the helpers in its module, whatever they are imported as."""
    function = _unwrapped(function)
    function = function if inspect.isroutine(function) else type(function).__call__
    if not hasattr(function, "__code__"):
        return
    names = list(_names_in(function.__code__))
    yield from names
    enclosed = inspect.getclosurevars(function).nonlocals.values()
    for helper in map(_unwrapped, [*map(function.__globals__.get, names), *enclosed]):
        if inspect.isfunction(helper):
            yield helper.__name__
            if depth and helper.__module__ == function.__module__:
                yield from _names_used(helper, depth - 1)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)
