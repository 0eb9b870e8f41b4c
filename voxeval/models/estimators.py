"""Models by name, with settings: ``svc-rbf``, ``svc-rbf(C=3)``, ``knn(n_neighbors=[3, 9])`` or ``module:name``.

A built-in model scales its features itself, so scaling is fitted inside the fold. A list is tuned.
"""

import ast
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from voxeval.errors import InputError, SlowModelWarning, listing, require, unknown
from voxeval.models.classifiers import NearestNeighbours, Weighted
from voxeval.models.importing import find_model, running
from voxeval.models.kernels import SLOW_ROWS, ExponentialSVC, MarginSVC

Estimator: TypeAlias = Any
"""An unfitted scikit-learn classifier."""
Models: TypeAlias = str | Sequence[str] | Mapping[str, Estimator]

DEFAULT_MODELS = ("svc-linear", "svc-rbf", "knn")
_INNER_FOLDS = 3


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


_PRICES = [1, 10, 100]
_TREES: dict[str, list[Any]] = {"max_features": ["sqrt", 0.2], "min_samples_leaf": [1, 3]}
KINDS = {
    "svc-linear": _Kind(partial(MarginSVC, "linear", C=0.1), {"C": [0.003, 0.02, 0.1]}),
    "svc-rbf": _Kind(partial(MarginSVC, "rbf", C=10), {"C": _PRICES, "gamma": ["scale", 0.001]}),
    "svc-erbf": _Kind(ExponentialSVC, {"C": _PRICES}),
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


def estimators_for(models: Models, *, balanced: bool, tune: bool, seed: int) -> dict[str, Estimator]:
    if not models:
        raise InputError("No model was named. Give one or more, or leave the option out.")
    specs = [] if isinstance(models, Mapping) else [models] if isinstance(models, str) else list(models)
    if (balanced or tune) and (not specs or any(":" in spec.partition("(")[0] for spec in specs)):
        raise InputError(
            "--balanced and --tune apply to the built-in models. Set up your own estimator to do that."
        )
    return (
        dict(models)
        if isinstance(models, Mapping)
        else {spec: _named(spec, balanced, tune, seed) for spec in specs}
    )


def warn_of_a_long_wait(estimators: Mapping[str, Estimator], n_rows: int) -> None:
    def has_kernel(model: Estimator) -> bool:
        return any(isinstance(part, MarginSVC | SVC) for part in (model, *model.get_params().values()))

    if n_rows > SLOW_ROWS and (slow := [name for name, model in estimators.items() if has_kernel(model)]):
        warnings.warn(
            f"The time of {listing(slow)} grows with the square of the rows or faster, so {n_rows:,} rows may take "
            "hours. Models that scale are gradient-boosting, extra-trees and dense; or draw a part with --sample.",
            SlowModelWarning,
            stacklevel=3,
        )


def _named(spec: str, balanced: bool, tune: bool, seed: int) -> Estimator:
    name, settings = parse_model(spec)
    if ":" in name:
        with running(name, Path()):
            model = find_model(name)
        if not hasattr(model, "get_params"):
            raise InputError(
                f"{name} is not a scikit-learn estimator, so it cannot be trained here. Name one that is."
            )
        return _configured(model, name, settings, "")
    if name not in KINDS:
        raise InputError(f"{unknown('model', name, KINDS)} Name your own as module:name.")
    model = KINDS[name].make()
    known = model.get_params()
    if settings.get("early_stopping"):
        raise InputError(
            f"{name}: early_stopping would hold rows out without regard for their groups. Tune max_iter instead."
        )
    settings = {
        **(KINDS[name].grid if tune else {}),
        **({"random_state": seed} if "random_state" in known else {}),
        **settings,
    }
    weight = "balanced" if balanced and name != "most-frequent" else None
    if "class_weight" in known:
        model, prefix = model.set_params(class_weight=weight), "model__"
    else:
        model, prefix = Weighted(model, weight), "model__inner__"
    return _configured(Pipeline([("scale", StandardScaler()), ("model", model)]), name, settings, prefix)


def _configured(model: Estimator, name: str, settings: dict[str, Any], prefix: str) -> Estimator:
    known = [key.removeprefix(prefix) for key in model.get_params() if key.startswith(prefix)]
    for key in settings.keys() - known:
        raise InputError(f"{name}: {unknown('setting', key, known)}")
    grid = {prefix + key: value for key, value in settings.items() if isinstance(value, list)}
    model.set_params(
        **{prefix + key: value for key, value in settings.items() if not isinstance(value, list)}
    )
    if not grid:
        return model
    from sklearn.model_selection import GridSearchCV

    return GridSearchCV(
        model, grid, cv=_INNER_FOLDS, error_score="raise"
    )  # cross-validation makes these folds grouped


def parse_model(spec: str) -> tuple[str, dict[str, Any]]:
    """Split a model's name from its settings. Nothing in them is run.

    >>> parse_model("svc-rbf(C=[1, 10], margin=hard)")
    ('svc-rbf', {'C': [1, 10], 'margin': 'hard'})
    """
    name, bracket, rest = spec.strip().partition("(")

    def value(node: ast.expr) -> Any:
        if isinstance(node, ast.List):
            return [value(each) for each in node.elts]
        words = {"true": True, "false": False, "none": None}
        return words.get(node.id, node.id) if isinstance(node, ast.Name) else ast.literal_eval(node)

    try:
        call = ast.parse(f"model({rest if bracket else ')'}", mode="eval").body
        if (
            isinstance(call, ast.Call)
            and isinstance(call.func, ast.Name)
            and not call.args
            and all(each.arg for each in call.keywords)
        ):
            return name.strip(), {str(each.arg): value(each.value) for each in call.keywords}
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        pass
    raise InputError(f"The model {spec!r} cannot be read. Write it as in 'svc-rbf(C=3, gamma=0.01)'.")
