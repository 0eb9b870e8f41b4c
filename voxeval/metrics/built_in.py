"""The declaration of each built-in metric."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from types import MappingProxyType
from typing import Any

from voxeval.metrics import (
    areas,
    detection,
    events,
    overall,
    probability,
    ranking,
    ratings,
    ratios,
    score_formulas,
    tags,
)
from voxeval.metrics.count_formulas import COUNT_FORMULAS
from voxeval.metrics.event_formulas import EVENT_BUILDERS
from voxeval.metrics.kinds import (
    AlarmFormula,
    CountFormula,
    EventFormula,
    Formula,
    LossFormula,
    RankFormula,
    RatingFormula,
)
from voxeval.metrics.metric import NOT_NEGATIVE, SHARE, SIGNED_SHARE, UNBOUNDED, Metric, Takes
from voxeval.metrics.ratings import RATING_FORMULAS
from voxeval.metrics.tags import TAG_FORMULAS

_HIGHER, _LOWER = True, False
_BETAS = {"f2": 2, "f0_5": 0.5}
_NAMES_FOR_TAGS = {
    "average_precision": "mean_average_precision",
    "f1": "f1_macro",
    "precision": "precision_macro",
    "recall": "recall_macro",
}

BUILDERS: dict[str, Callable[..., Formula]] = {
    "min_dcf": score_formulas.min_dcf,
    "act_dcf": score_formulas.act_dcf,
    "cllr": score_formulas.cllr,
    "min_cllr": score_formulas.min_cllr,
    "miss_rate_at": score_formulas.miss_rate_at,
    "false_alarm_rate_at": score_formulas.false_alarm_rate_at,
    "partial_auc": score_formulas.partial_auc,
    "expected_calibration_error": score_formulas.expected_calibration_error,
    "brier_score": score_formulas.brier_score,
    "top_k_accuracy": score_formulas.top_k_accuracy,
    **EVENT_BUILDERS,
}
"""A builder's parameters are the settings that its name takes in brackets."""

_FORMULAS: dict[str, Formula] = {
    **TAG_FORMULAS,  # first, as a name that is also of classes stands for those
    **COUNT_FORMULAS,
    **RATING_FORMULAS,
    **{name: build() for name, build in BUILDERS.items()},
    "roc_auc": RankFormula(areas.roc_auc),
    "roc_auc_weighted": RankFormula(areas.roc_auc, "weighted"),
    "average_precision": RankFormula(areas.average_precision),
    "equal_error_rate": RankFormula(areas.equal_error_rate),
    "log_loss": LossFormula(areas.log_losses),
    "hinge_loss": LossFormula(areas.hinge_losses),
    "false_alarms_per_hour": AlarmFormula(),
}


def _declared(
    function: Callable[..., Any], higher_is_better: bool, bounds: tuple[float, float] = SHARE, name: str = ""
) -> Metric:
    name = name or function.__name__
    formula = _FORMULAS[name]
    takes: Takes = "scores" if isinstance(formula, RankFormula) else "all_scores"
    if isinstance(formula, CountFormula | RatingFormula | AlarmFormula | EventFormula):
        takes = "predictions"
    return Metric(
        function,
        takes=takes,
        higher_is_better=higher_is_better,
        bounds=bounds,
        name=name,
        formula=formula,
        tag_formula=TAG_FORMULAS.get(_NAMES_FOR_TAGS.get(name, name)),
    )


def _ratio_metrics() -> Iterator[Metric]:
    for name, formula in COUNT_FORMULAS.items():
        if formula.ratio is not None:
            ratio = name.removesuffix(f"_{formula.average}")
            function = (
                partial(ratios.fbeta, beta=_BETAS[ratio]) if ratio in _BETAS else getattr(ratios, ratio)
            )
            direction = _LOWER if ratio.endswith("_rate") else _HIGHER
            yield _declared(partial(function, average=formula.average), direction, name=name)


OF_CLASSIFIERS = (
    _declared(overall.accuracy, _HIGHER),
    _declared(overall.error_rate, _LOWER),
    _declared(overall.unweighted_average_recall, _HIGHER),
    *_ratio_metrics(),
    _declared(ratios.fbeta_harmonic_macro, _HIGHER, name="f1_harmonic_macro"),
    _declared(overall.matthews_correlation, _HIGHER, SIGNED_SHARE),
    _declared(overall.cohen_kappa, _HIGHER, SIGNED_SHARE),
    _declared(ranking.roc_auc, _HIGHER),
    _declared(partial(ranking.roc_auc, average="weighted"), _HIGHER, name="roc_auc_weighted"),
    _declared(ranking.average_precision, _HIGHER),
    _declared(ranking.equal_error_rate, _LOWER),
    _declared(ranking.log_loss, _LOWER, NOT_NEGATIVE),
    _declared(ranking.hinge_loss, _LOWER, NOT_NEGATIVE),
)
_OTHERS = (
    _declared(detection.min_dcf, _LOWER),
    _declared(detection.act_dcf, _LOWER, NOT_NEGATIVE),
    _declared(detection.cllr, _LOWER, NOT_NEGATIVE),
    _declared(detection.min_cllr, _LOWER),
    _declared(detection.miss_rate_at, _LOWER),
    _declared(detection.false_alarm_rate_at, _LOWER),
    _declared(detection.partial_auc, _HIGHER),
    _declared(detection.false_alarms_per_hour, _LOWER, NOT_NEGATIVE),
    _declared(probability.expected_calibration_error, _LOWER),
    _declared(probability.brier_score, _LOWER, NOT_NEGATIVE),
    _declared(probability.top_k_accuracy, _HIGHER),
    _declared(ranking.average_precision, _HIGHER, name="mean_average_precision"),
    _declared(tags.d_prime, _HIGHER, UNBOUNDED),
    _declared(tags.lwlrap, _HIGHER),
    _declared(ratings.concordance, _HIGHER, SIGNED_SHARE),
    _declared(ratings.pearson, _HIGHER, SIGNED_SHARE),
    _declared(ratings.spearman, _HIGHER, SIGNED_SHARE),
    _declared(ratings.mean_absolute_error, _LOWER, NOT_NEGATIVE),
    _declared(ratings.mean_squared_error, _LOWER, NOT_NEGATIVE),
    _declared(ratings.root_mean_squared_error, _LOWER, NOT_NEGATIVE),
    _declared(ratings.bias, _LOWER, UNBOUNDED),
    _declared(ratings.quadratic_kappa, _HIGHER, SIGNED_SHARE),
    *(
        _declared(partial(function, average=average), _HIGHER, name=f"{function.__name__}_{average}")
        for function in (events.event_f1, events.segment_f1)
        for average in ("macro", "micro")
    ),
    _declared(events.segment_error_rate, _LOWER, NOT_NEGATIVE),
    _declared(events.intersection_f1, _HIGHER, name="intersection_f1_macro"),
    _declared(events.psds1, _HIGHER),
    _declared(events.psds2, _HIGHER),
)
BUILT_IN: Mapping[str, Metric] = MappingProxyType({each.name: each for each in (*OF_CLASSIFIERS, *_OTHERS)})
