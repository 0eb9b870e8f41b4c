"""A team's own metric, given as a function or as ``module:function`` where a metric is named."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from voxeval.importing import failing_as, find, own_modules
from voxeval.metrics.registry import Metric, lookup, register
from voxeval.models.own import parameters_of
from voxeval.models.specs import is_own

Function: TypeAlias = Callable[[Any, Any], float]
Metrics: TypeAlias = str | Function | Sequence[str | Function]


def metric_names(metrics: Metrics) -> list[str]:
    """Register those that are the team's own, and return the names of all."""
    names = []
    for metric in [metrics] if isinstance(metrics, str) or callable(metrics) else metrics:
        names.append(metric if isinstance(metric, str) else getattr(metric, "__name__", "own_metric"))
        if callable(metric) or is_own(metric):
            register_own(names[-1], metric if callable(metric) else imported_metric(metric, Path()))
        lookup(names[-1])  # an unknown name is refused before any work is done
    return names


def imported_metric(spec: str, folder: Path) -> Function:
    with own_modules(folder), failing_as(spec, "metric"):
        function: Function = find(spec)
    return function


def own_metric(name: str, function: Function) -> Metric:
    register_own(name, function)
    return lookup(name)


def register_own(name: str, function: Function) -> None:
    """Higher counts as better, unless the function has ``higher_is_better = False``. It takes scores if it says so."""
    output = [*parameters_of(function), "", ""][1]

    def called(true: Any, outputs: Any) -> float:
        with failing_as(name, "metric"):
            return function(true, outputs)

    higher_is_better = getattr(function, "higher_is_better", True)
    register(
        name,
        called,
        scores="score" in output,
        higher_is_better=higher_is_better,
        bounds=(-math.inf, math.inf),
    )
