"""Load a user's own model, for ``evaluate`` and the gate alike. ``adapter`` calls it."""

import inspect
from collections.abc import Mapping
from functools import partial
from inspect import Parameter
from typing import Any

from voxeval.errors import InputError, refuse_unknown
from voxeval.importing import failing_as, find, parameters_of
from voxeval.models.specs import configured, parse_model


def load_model(spec: str) -> Any:
    """Import ``module:name(settings)``."""
    name, settings = parse_model(spec)
    with failing_as(name):
        return made(find(name), name, settings)


def made(model: Any, name: str, settings: Mapping[str, Any]) -> Any:
    """Call a class, or a function that needs no argument, to make the model. Apply the settings to it."""
    if inspect.isclass(model) or (inspect.isfunction(model) and _is_factory(model, settings)):
        own = {} if is_estimator(model) else _taken_by(model, settings)
        with failing_as(name):
            model, settings = model(**own), {key: settings[key] for key in settings if key not in own}
    if is_estimator(model):
        from sklearn.base import clone

        return configured(clone(model), name, settings) if settings else model
    if not callable(predict := getattr(model, "predict", model)):
        raise InputError(
            f"{name} is a {type(model).__name__}. Name a scikit-learn estimator or a predict function."
        )
    if strange := settings.keys() - _taken_by(predict, settings):
        refuse_unknown("setting", sorted(strange), list(parameters_of(predict))[1:], name)
    return partial(predict, **settings) if settings else model


def is_estimator(model: Any) -> bool:
    return hasattr(model, "get_params") and hasattr(model, "fit")


def can_be_retrained(model: Any) -> bool:
    """A frozen estimator keeps what it has learnt, whatever it is fitted to."""
    from sklearn.frozen import FrozenEstimator

    last_step = model.steps[-1][1] if hasattr(model, "steps") else model
    return is_estimator(model) and not isinstance(last_step, FrozenEstimator)


def needs_training(model: Any) -> bool:
    if not is_estimator(model):
        return False
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    try:
        check_is_fitted(model)
    except NotFittedError:
        return True
    return False


def _taken_by(function: Any, settings: Mapping[str, Any]) -> dict[str, Any]:
    parameters = parameters_of(function)
    takes_any = any(each.kind is Parameter.VAR_KEYWORD for each in parameters.values())
    return {key: value for key, value in settings.items() if takes_any or key in parameters}


def _is_factory(function: Any, settings: Mapping[str, Any]) -> bool:
    return all(
        each.default is not Parameter.empty or name in settings or each.kind is Parameter.VAR_KEYWORD
        for name, each in parameters_of(function).items()
    )
