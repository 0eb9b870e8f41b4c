"""The names by which the command line, the gate and the intervals refer to metrics."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from types import MappingProxyType

from voxeval.errors import InputError, check_registration, refuse_unknown
from voxeval.metrics.built_in import BUILDERS, BUILT_IN
from voxeval.metrics.inputs import Array
from voxeval.metrics.metric import Metric, Takes
from voxeval.metrics.settings import ALIASES, base_name, read_settings

_registered = dict(BUILT_IN)
_files: dict[str, str] = {}
REGISTRY: Mapping[str, Metric] = MappingProxyType(_registered)


def register(
    name: str,
    function: Callable[[Array, Array], float],
    *,
    scores: bool = False,
    higher_is_better: bool = True,
    bounds: tuple[float, float] = (0.0, 1.0),
) -> None:
    """Add a metric, which intervals, comparisons and gates then take by name.

    Parameters
    ----------
    name : str
        Not that of a built-in metric. Registering it again replaces the function, unless that is another file's.
    function : callable
        Takes arrays of the true and the predicted labels, and returns a number. A table's labels come as
        integers if all of them are, and else as text.
    scores : bool
        The function instead takes whether each row is of one class, and that class's scores. With
        several classes, each is scored against the rest and the results are averaged.
    higher_is_better : bool
        Decides which way a regression lies.
    bounds : (float, float)
        The least and the greatest value, either of which may be infinite. A value outside is an error.

    Examples
    --------
    >>> import numpy as np
    >>> register("near", lambda true, predicted: np.mean(abs(true - predicted) <= 1))
    >>> from voxeval import stats
    >>> stats.interval([1, 2, 3, 4], [1, 3, 5, 4], metric="near").value
    0.75
    """
    if name in BUILT_IN:
        raise InputError(f"{name} is a built-in metric. Give yours another name.")
    check_registration(name, function, _files)
    takes: Takes = "scores" if scores else "predictions"
    _registered[name] = Metric(
        function, takes=takes, higher_is_better=higher_is_better, bounds=bounds, name=name
    )


def lookup(name: str) -> Metric:
    """Return a registered metric, with any settings in brackets, or suggest the name that was meant.

    >>> lookup("expected_calibration_error(bins=10)").formula
    CalibrationFormula(bins=10)
    """
    if name in REGISTRY:
        return REGISTRY[name]
    base = base_name(name)
    base = base if base in REGISTRY else ALIASES.get(base, base)
    refuse_unknown("metric", [base], REGISTRY)
    return _as_written(REGISTRY[base], name)


@lru_cache(maxsize=256)  # the same name gives the same object, whose results a scorer remembers
def _as_written(metric: Metric, name: str) -> Metric:
    settings = read_settings(name, settings_of(metric.name)) if "(" in name else {}
    try:
        formula = BUILDERS[metric.name](**settings) if settings else metric.formula
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return replace(metric, function=partial(metric.function, **settings), name=name, formula=formula)


def settings_of(name: str) -> list[str]:
    """Return the keys that a registered name takes in brackets."""
    return list(inspect.signature(BUILDERS[name]).parameters) if name in BUILDERS else []


def settings_in(name: str) -> dict[str, float]:
    """Return each setting of a registered name: as in its brackets, or else its default."""
    if (base := base_name(name)) not in BUILDERS:
        return {}
    defaults = {key: each.default for key, each in inspect.signature(BUILDERS[base]).parameters.items()}
    return defaults | (read_settings(name, defaults) if "(" in name else {})


def needs_scores(name: str) -> bool:
    return lookup(name).needs_scores
