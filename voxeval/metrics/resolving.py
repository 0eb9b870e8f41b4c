"""Turn whatever a user gives for a metric into a ``Metric``. Every route goes through here."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from voxeval.errors import InputError
from voxeval.importing import failing_as, find, own_modules
from voxeval.metrics.built_in import BUILT_IN
from voxeval.metrics.known_functions import known_metric
from voxeval.metrics.metric import Metric
from voxeval.metrics.registry import lookup
from voxeval.metrics.settings import base_name
from voxeval.metrics.undeclared import with_defaults

MetricLike: TypeAlias = str | Metric | Callable[..., Any]
Metrics: TypeAlias = MetricLike | Iterable[MetricLike]


def as_metric(given: MetricLike, folder: Path = Path()) -> Metric:
    """Take a registered name, ``module:function``, a function, a partial, a scorer of scikit-learn or a Metric.

    A module is looked for in ``folder`` first. A metric that is given as text keeps that text as its name.
    """
    if isinstance(given, Metric):
        return given
    if isinstance(given, str):
        if not names_a_module(given):
            return lookup(given)
        with own_modules(folder), failing_as(given, "metric"):
            return replace(as_metric(find(given)), name=given)
    if not callable(given):
        raise InputError(f"The metric is {given!r}. Pass a registered name or a function.")
    if hasattr(given, "_score_func"):
        return _of_sklearn_scorer(given)
    return known_metric(given) or with_defaults(given)


def as_metrics(given: Metrics) -> list[Metric]:
    """Resolve one metric or several, and give each a name that no other has, and no other built-in one."""
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    by_name: dict[str, Metric] = {}
    resolved = []
    for metric in map(as_metric, several):
        name, number = metric.name, 1
        if name in BUILT_IN and not _are_same(metric, BUILT_IN[name]):
            name = f"own_{name}"
        stem = name
        while name in by_name and not _are_same(metric, by_name[name]):
            number += 1
            name = f"{stem}_{number}"
        by_name[name] = metric if name == metric.name else replace(metric, name=name)
        resolved.append(by_name[name])
    return resolved


def names_a_module(name: str) -> bool:
    return ":" in base_name(name)


def _are_same(one: Metric, other: Metric) -> bool:
    if one.formula is not None:
        return one.formula is other.formula and one.pos_label == other.pos_label
    is_same_function = one.function is other.function or (names_a_module(one.name) and one.name == other.name)
    return is_same_function and all(
        getattr(one, each) == getattr(other, each) for each in ("takes", "higher_is_better", "bounds")
    )


def _of_sklearn_scorer(scorer: Any) -> Metric:
    """A scorer states its input and its direction. It also negates a loss, which voxeval leaves as it is."""
    function = partial(scorer._score_func, **scorer._kwargs)
    takes_labels = scorer._response_method in ("predict", ["predict"], ("predict",))
    return known_metric(function) or Metric(
        function, takes="predictions" if takes_labels else "all_scores", higher_is_better=scorer._sign > 0
    )
