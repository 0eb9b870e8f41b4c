"""Recognise the functions of voxeval.metrics and sklearn.metrics, bare or in a partial, by their identity."""

import inspect
import math
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

from voxeval.errors import InputError
from voxeval.metrics.built_in import BUILT_IN
from voxeval.metrics.inputs import Array
from voxeval.metrics.metric import NOT_NEGATIVE, SHARE, UNBOUNDED, Metric, Takes, name_of
from voxeval.metrics.registry import lookup, settings_of

_BUILT_IN_NAMES = {
    "fbeta": "f1",
    "fbeta_harmonic_macro": "f1_harmonic_macro",
    "tag_f1": "f1",
    # scikit-learn's
    "accuracy_score": "accuracy",
    "average_precision_score": "average_precision",
    "balanced_accuracy_score": "unweighted_average_recall",
    "brier_score_loss": "brier_score",
    "cohen_kappa_score": "cohen_kappa",
    "f1_score": "f1",
    "fbeta_score": "f1",
    "matthews_corrcoef": "matthews_correlation",
    "precision_score": "precision",
    "recall_score": "recall",
    "roc_auc_score": "roc_auc",
    "top_k_accuracy_score": "top_k_accuracy",
    "zero_one_loss": "error_rate",
}
_UP_TO_ONE = (-math.inf, 1.0)
_ERROR: tuple[Takes, bool, tuple[float, float]] = ("predictions", False, NOT_NEGATIVE)
# scikit-learn's other metrics: what each takes, whether higher is better, and its bounds.
_DECLARATIONS: dict[str, tuple[Takes, bool, tuple[float, float]]] = {
    "hamming_loss": ("predictions", False, SHARE),
    "jaccard_score": ("predictions", True, SHARE),
    "d2_brier_score": ("all_scores", True, _UP_TO_ONE),
    "d2_log_loss_score": ("all_scores", True, _UP_TO_ONE),
    "coverage_error": ("all_scores", False, NOT_NEGATIVE),
    "dcg_score": ("all_scores", True, NOT_NEGATIVE),
    "label_ranking_average_precision_score": ("all_scores", True, SHARE),
    "label_ranking_loss": ("all_scores", False, SHARE),
    "ndcg_score": ("all_scores", True, SHARE),
    "d2_absolute_error_score": ("predictions", True, _UP_TO_ONE),
    "d2_pinball_score": ("predictions", True, _UP_TO_ONE),
    "d2_tweedie_score": ("predictions", True, _UP_TO_ONE),
    "explained_variance_score": ("predictions", True, _UP_TO_ONE),
    "r2_score": ("predictions", True, _UP_TO_ONE),
    "max_error": _ERROR,
    "mean_absolute_percentage_error": _ERROR,
    "mean_gamma_deviance": _ERROR,
    "mean_pinball_loss": _ERROR,
    "mean_poisson_deviance": _ERROR,
    "mean_squared_error": _ERROR,
    "mean_squared_log_error": _ERROR,
    "mean_tweedie_deviance": _ERROR,
    "median_absolute_error": _ERROR,
    "root_mean_squared_log_error": _ERROR,
}
_F_SCORES = {1: "f1", 2: "f2", 0.5: "f0_5"}
_AS_BUILT_IN = {"zero_division": 0, "multi_class": "ovr"}
_RESCALING = {"normalize", "adjusted"}


def known_metric(given: Callable[..., Any]) -> Metric | None:
    """Return the built-in metric that a function is, or else declare it. Return None for anyone else's."""
    function, keywords = given, {}
    if isinstance(given, partial) and not given.args:
        function, keywords = given.func, given.keywords
    name = getattr(function, "__name__", "")
    # A function of scikit-learn's has loaded it already, so nothing is imported.
    homes = (sys.modules.get(home) for home in ("voxeval.metrics", "sklearn.metrics"))
    if not any(getattr(home, name, None) is function for home in homes):
        return None
    if name in _DECLARATIONS:
        takes, higher_is_better, bounds = _DECLARATIONS[name]
        family = Metric(function, takes=takes, higher_is_better=higher_is_better, bounds=bounds)
    elif (family_name := _BUILT_IN_NAMES.get(name, name)) in BUILT_IN:
        family = BUILT_IN[family_name]
    else:
        return None

    settings = _settings(function, keywords)
    pos_label, shown = keywords.get("pos_label"), name_of(given)
    if family.needs_scores:
        if "labels" in settings:
            raise InputError(f"{shown}: voxeval names the columns of scores itself. Leave labels out.")
        # The function is told whether each row is of that class, so it no longer needs the name.
        given = partial(function, **{key: value for key, value in keywords.items() if key != "pos_label"})
    if family.formula is not None and (same := _built_in(family.name, settings)):
        is_ours = function.__module__.startswith("voxeval.")
        shown = same.name if is_ours and pos_label is None else shown
        return replace(same, function=given, name=shown, pos_label=pos_label)
    takes_all_scores = family.needs_scores or (name == "tag_f1" and "threshold" in settings)
    if takes_all_scores and "labels" in inspect.signature(function).parameters:
        given = partial(_naming_columns, given)
    return Metric(
        given,
        takes="all_scores" if takes_all_scores else "predictions",
        higher_is_better=family.higher_is_better,
        bounds=UNBOUNDED if settings.keys() & _RESCALING else family.bounds,
        name=shown,
        pos_label=pos_label if family.needs_scores else None,
    )


def _naming_columns(function: Callable[..., Any], truth: Array, scores: Array) -> Any:
    """A class may have no rows, as when its only speaker is left out."""
    if truth.ndim == scores.ndim:
        return function(truth, scores)
    return function(truth, scores, labels=list(range(scores.shape[1])))


def _settings(function: Callable[..., Any], keywords: dict[str, Any]) -> dict[str, Any]:
    """Return the keywords that make a difference, and the average even where it is the default."""
    defaults = {key: each.default for key, each in inspect.signature(function).parameters.items()}
    settings = {"average": defaults["average"]} if "average" in defaults else {}
    if defaults.get("beta") is inspect.Parameter.empty:
        settings["beta"] = None
    for key, value in keywords.items():
        is_plain = isinstance(value, str | Real | None)
        is_usual = is_plain and any(
            key in usual and usual[key] == value for usual in (defaults, _AS_BUILT_IN)
        )
        if not is_usual and key != "pos_label":
            settings[key] = value
    return settings


def _built_in(name: str, settings: dict[str, Any]) -> Metric | None:
    """Return the built-in metric that these settings make of the one named, if there is one."""
    rest = dict(settings)
    if name == "f1" and rest.get("beta") in _F_SCORES:
        name = _F_SCORES[rest.pop("beta")]
    if name == "roc_auc" and "max_fpr" in rest:
        name, rest["max_false_alarm_rate"] = "partial_auc", rest.pop("max_fpr")
    plain_average = "macro" if BUILT_IN[name].needs_scores else "binary"
    if (average := rest.pop("average", plain_average)) != plain_average:
        name = f"{name}_{average}"
    if name not in BUILT_IN or not rest.keys() <= set(settings_of(name)):
        return None
    return lookup(f"{name}({', '.join(f'{key}={value}' for key, value in rest.items())})" if rest else name)


def score_functions() -> set[str]:
    """Name the known functions that are of scores."""
    ours = {name for name, metric in BUILT_IN.items() if metric.needs_scores}
    return {
        *ours,
        *(name for name, same in _BUILT_IN_NAMES.items() if same in ours),
        *(name for name, (takes, _, _) in _DECLARATIONS.items() if takes != "predictions"),
        *("roc_curve", "det_curve", "precision_recall_curve"),
    }
