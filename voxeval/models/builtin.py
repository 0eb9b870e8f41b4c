"""The built-in models. Each scales its features itself, so that scaling is fitted inside the fold."""

import warnings
from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from voxeval.errors import InputError, SlowModelWarning, listing, option, require, unknown
from voxeval.models.classifiers import EachTag, NearestNeighbours, Numbered
from voxeval.models.specs import Estimator, configured, parse_model
from voxeval.models.svc import SLOW_ROWS, ExponentialSVC, MarginSVC
from voxeval.tasks import DEFAULT_TASK
from voxeval.tasks.task import Task


class _Kind(NamedTuple):
    """``grid`` is what ``tune`` searches."""

    make: Callable[[], Estimator]
    grid: Mapping[str, list[Any]]


def _late(path: str, **settings: Any) -> Callable[[], Estimator]:
    """Import scikit-learn's larger modules only for a model that needs them."""
    module, _, name = path.rpartition(".")
    return lambda: getattr(import_module(f"sklearn.{module}"), name)(**settings)


def _xgboost() -> Estimator:
    return require("xgboost", "xgboost", "That model").XGBClassifier(
        learning_rate=0.2, max_depth=4, max_bin=64, n_jobs=1
    )


def _logistic() -> Estimator:
    model = _late("linear_model.LogisticRegression", max_iter=300)()
    return model.set_params(**_penalty({"C": 0.1}, model.get_params()))


def _penalty(settings: dict[str, Any], known: Mapping[str, Any]) -> dict[str, Any]:
    """From scikit-learn 1.10, logistic regression takes ``alpha``, which is 1 / C. We take C in every version."""
    if "alpha" not in known or "C" not in settings:
        return settings
    values = settings["C"] if isinstance(settings["C"], list) else [settings["C"]]
    if not all(isinstance(value, int | float) and value > 0 for value in values):
        raise InputError(f"logistic: C is {settings['C']!r}. Give a number above 0.")
    alphas = [1 / value for value in values]
    others = {name: value for name, value in settings.items() if name != "C"}
    return {"alpha": alphas if isinstance(settings["C"], list) else alphas[0], **others}


_C_GRID = [1, 10, 100]
_TREES: dict[str, list[Any]] = {"max_features": ["sqrt", 0.2], "min_samples_leaf": [1, 3]}
KINDS = {
    "svc-linear": _Kind(partial(MarginSVC, "linear", C=0.1), {"C": [0.003, 0.02, 0.1]}),
    "svc-rbf": _Kind(partial(MarginSVC, "rbf", C=10), {"C": _C_GRID, "gamma": ["scale", 0.001]}),
    "logistic": _Kind(_logistic, {"C": [0.01, 0.1, 1.0]}),
    "svc-erbf": _Kind(ExponentialSVC, {"C": _C_GRID}),
    "knn": _Kind(NearestNeighbours, {"n_neighbors": [1, 5, 15]}),
    "random-forest": _Kind(_late("ensemble.RandomForestClassifier", n_estimators=200), _TREES),
    "extra-trees": _Kind(_late("ensemble.ExtraTreesClassifier", n_estimators=300), _TREES),
    "adaboost": _Kind(_late("ensemble.AdaBoostClassifier", n_estimators=100), {"learning_rate": [0.3, 1.0]}),
    # Early stopping would hold rows out at random, with no regard for their speakers.
    "gradient-boosting": _Kind(
        _late("ensemble.HistGradientBoostingClassifier", max_depth=4, max_bins=63, early_stopping=False),
        {"max_depth": [2, 4]},
    ),
    "xgboost": _Kind(_xgboost, {"max_depth": [2, 4]}),
    "dense": _Kind(
        _late("neural_network.MLPClassifier", hidden_layer_sizes=(128,), alpha=0.1),
        {"alpha": [0.01, 0.1, 1.0]},
    ),
    "most-frequent": _Kind(_late("dummy.DummyClassifier", strategy="prior"), {}),
}
REGRESSORS = {
    "ridge": _Kind(_late("linear_model.Ridge", alpha=100.0), {"alpha": [1.0, 100.0, 1000.0]}),
    "svr-rbf": _Kind(_late("svm.SVR"), {"C": [0.3, 1, 10]}),
    "knn": _Kind(_late("neighbors.KNeighborsRegressor"), {"n_neighbors": [1, 5, 15]}),
    "random-forest": _Kind(
        _late("ensemble.RandomForestRegressor", n_estimators=200, max_features="sqrt"), _TREES
    ),
    "extra-trees": _Kind(
        _late("ensemble.ExtraTreesRegressor", n_estimators=300, max_features="sqrt"), _TREES
    ),
    "gradient-boosting": _Kind(
        _late("ensemble.HistGradientBoostingRegressor", max_depth=4, max_bins=63, early_stopping=False),
        {"max_depth": [2, 4]},
    ),
    "dense": _Kind(
        _late("neural_network.MLPRegressor", hidden_layer_sizes=(128,), alpha=1.0),
        {"alpha": [0.1, 1.0, 10.0]},
    ),
    "mean": _Kind(_late("dummy.DummyRegressor"), {}),
}


def warn_of_a_long_wait(estimators: Mapping[str, Estimator], n_rows: int) -> None:
    def has_kernel(model: Estimator) -> bool:
        return any(isinstance(part, MarginSVC | SVC | SVR) for part in (model, *model.get_params().values()))

    if n_rows > SLOW_ROWS and (slow := [name for name, model in estimators.items() if has_kernel(model)]):
        warnings.warn(
            f"The time of {listing(slow)} grows with the square of the rows or faster, so {n_rows:,} rows may take "
            "hours. Models that scale are gradient-boosting, extra-trees and dense; "
            f"or draw a part with {option('sample')}.",
            SlowModelWarning,
            stacklevel=2,
        )


def _classifier(model: Estimator, balanced: bool) -> tuple[Estimator, str]:
    weight = "balanced" if balanced else None
    if isinstance(model, MarginSVC | ExponentialSVC | NearestNeighbours):
        return model.set_params(class_weight=weight), ""
    return Numbered(model, weight), "inner__"


def _tagger(model: Estimator, balanced: bool) -> tuple[Estimator, str]:
    classifier, prefix = _classifier(model, balanced)
    return EachTag(classifier), f"inner__{prefix}"


def _regressor(model: Estimator, balanced: bool) -> tuple[Estimator, str]:
    """The ratings are scaled too, so that no setting depends on their unit."""
    if balanced:
        raise InputError(f"Ratings have no classes to balance. Leave {option('balanced')} out.")
    from sklearn.compose import TransformedTargetRegressor

    return TransformedTargetRegressor(model, transformer=StandardScaler()), "regressor__"


# Each family's models, and what wraps one for its targets. That also gives the prefix of the model's settings.
_FAMILIES = {
    "classifiers": (KINDS, _classifier),
    "taggers": (KINDS, _tagger),
    "regressors": (REGRESSORS, _regressor),
}


def built_in(spec: str, task: Task = DEFAULT_TASK, *, balanced: bool, tune: bool, seed: int) -> Estimator:
    name, settings = parse_model(spec)
    kinds, wrapped = _FAMILIES[task.required_models().family]
    if name not in kinds and name in REGRESSORS:
        raise InputError(
            f"{name} is for ratings, but the task is {task.name}. Use {option('task', 'rating')}."
        )
    if name not in kinds:
        raise InputError(f"{unknown('model', name, kinds)} Name your own as module:name.")
    model = kinds[name].make()
    known = model.get_params()
    if settings.get("early_stopping"):
        raise InputError(
            f"{name}: early_stopping would hold rows out without regard for their groups. Tune max_iter instead."
        )
    settings = {
        **(kinds[name].grid if tune else {}),
        **({"random_state": seed} if "random_state" in known else {}),
        **settings,
    }
    settings = _penalty(settings, known) if name == "logistic" else settings
    model, prefix = wrapped(model, balanced and name != "most-frequent")
    return configured(
        Pipeline([("scale", StandardScaler()), ("model", model)]), name, settings, f"model__{prefix}"
    )
