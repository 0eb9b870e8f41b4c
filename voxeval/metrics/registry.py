"""The names by which the command line, the gate and the intervals refer to metrics."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

import numpy as np

from voxeval.errors import InputError, check_registration, refuse_unknown
from voxeval.metrics import areas, entries, formulas
from voxeval.metrics.counts import Counts
from voxeval.metrics.entries import CalibrationMetric as CalibrationMetric
from voxeval.metrics.entries import LossMetric as LossMetric
from voxeval.metrics.entries import RankMetric as RankMetric
from voxeval.metrics.entries import RateMetric as RateMetric
from voxeval.metrics.inputs import Array
from voxeval.metrics.labels import Label
from voxeval.metrics.ratings import RATING_METRICS, RatingMetric
from voxeval.metrics.scores import Scored
from voxeval.metrics.settings import base_name, read_settings
from voxeval.metrics.tags import TAG_METRICS, TagMetric

Formula: TypeAlias = Callable[[Counts, Label, float], Array]
"""Takes the counts, the positive class and the value of 0/0."""


class CountMetric(NamedTuple):
    """A metric of predicted labels. ``ratio`` is set if it has a value for each class."""

    formula: Formula
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0.0, 1.0)
    ratio: formulas.Ratio | None = None
    averages_classes: bool = False

    @property
    def is_binary(self) -> bool:
        return self.ratio is not None and not self.averages_classes


class LabelMetric(NamedTuple):
    """A user's function of the true and the predicted labels."""

    function: Callable[[Array, Array], float]
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0.0, 1.0)


ScoreMetric: TypeAlias = RankMetric | LossMetric | CalibrationMetric
Metric: TypeAlias = CountMetric | ScoreMetric | RateMetric | LabelMetric | TagMetric | RatingMetric

_RATIOS = {
    "recall": formulas.recall,
    "precision": formulas.precision,
    "f1": formulas.f1,
    "f2": formulas.fbeta(2),
    "f0_5": formulas.fbeta(0.5),
    "specificity": formulas.specificity,
    "false_positive_rate": formulas.false_positive_rate,
    "false_negative_rate": formulas.false_negative_rate,
}


def _averaged(ratio: formulas.Ratio, average: str) -> Formula:
    return lambda counts, pos_label, undefined: formulas.averaged(
        ratio, counts, average, pos_label, undefined
    )


def _ratio_metrics() -> Iterator[tuple[str, CountMetric]]:
    for name, ratio in _RATIOS.items():
        plain = CountMetric(
            _averaged(ratio, "binary"), higher_is_better=not name.endswith("_rate"), ratio=ratio
        )
        yield name, plain
        for average in ("macro", "micro", "weighted"):
            yield (
                f"{name}_{average}",
                plain._replace(formula=_averaged(ratio, average), averages_classes=True),
            )


BUILT_IN: Mapping[str, CountMetric | RankMetric | LossMetric] = MappingProxyType(
    {
        "accuracy": CountMetric(lambda counts, *_: formulas.accuracy(counts)),
        "error_rate": CountMetric(lambda counts, *_: formulas.error_rate(counts), higher_is_better=False),
        "unweighted_average_recall": CountMetric(
            lambda counts, *_: formulas.unweighted_average_recall(counts)
        ),
        **dict(_ratio_metrics()),
        "f1_harmonic_macro": CountMetric(
            lambda counts, _, undefined: formulas.fbeta_harmonic_macro(counts, 1, undefined),
            averages_classes=True,
        ),
        "matthews_correlation": CountMetric(
            lambda counts, *_: formulas.matthews_correlation(counts, 0.0), bounds=(-1.0, 1.0)
        ),
        "cohen_kappa": CountMetric(
            lambda counts, *_: formulas.cohen_kappa(counts, np.nan), bounds=(-1.0, 1.0)
        ),
        "roc_auc": RankMetric(areas.roc_auc),
        "roc_auc_weighted": RankMetric(areas.roc_auc, "weighted"),
        "average_precision": RankMetric(areas.average_precision),
        "equal_error_rate": RankMetric(areas.equal_error_rate, higher_is_better=False),
        "log_loss": LossMetric(areas.log_losses),
        "hinge_loss": LossMetric(areas.hinge_losses),
    }
)
"""The metrics of classifiers, which the audits also know."""

_BUILDERS: dict[str, Callable[..., Metric]] = {
    "min_dcf": entries.min_dcf,
    "act_dcf": entries.act_dcf,
    "cllr": entries.cllr,
    "min_cllr": entries.min_cllr,
    "miss_rate_at": entries.miss_rate_at,
    "false_alarm_rate_at": entries.false_alarm_rate_at,
    "partial_auc": entries.partial_auc,
    "false_alarms_per_hour": entries.false_alarms_per_hour,
    "expected_calibration_error": entries.expected_calibration_error,
    "brier_score": entries.brier_score,
    "top_k_accuracy": entries.top_k_accuracy,
}

_registered: dict[str, Metric] = {**BUILT_IN, **{name: build() for name, build in _BUILDERS.items()}}
_OF_OTHER_TASKS: dict[str, Metric] = {
    name: each for name, each in TAG_METRICS.items() if name not in _registered
}
_OF_OTHER_TASKS |= RATING_METRICS
_registered |= _OF_OTHER_TASKS
_files: dict[str, str] = {}
_OTHER_NAMES = {
    "eer": "equal_error_rate",
    "uar": "unweighted_average_recall",
    "balanced_accuracy": "unweighted_average_recall",
}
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
    >>> register("near", lambda true, predicted: np.mean(abs(true - predicted) <= 1))
    >>> from voxeval import stats
    >>> stats.interval([1, 2, 3, 4], [1, 3, 5, 4], metric="near").value
    0.75
    """
    if is_built_in(name):
        raise InputError(f"{name} is a built-in metric. Give yours another name.")
    check_registration(name, function, _files)

    def checked(y_true: Array, output: Array) -> float:
        if (value := float(function(y_true, output))) < bounds[0] - 1e-9 or value > bounds[1] + 1e-9:
            raise InputError(f"{name} gave {value:g}, outside {bounds}. Register it with its own bounds.")
        return value

    def area(binary: Scored) -> float:
        return checked(binary.truth, binary.scores) if 0 < binary.truth.mean() < 1 else np.nan

    if scores:
        _registered[name] = RankMetric(area, "macro", higher_is_better, bounds)
    else:
        _registered[name] = LabelMetric(checked, higher_is_better, bounds)


def lookup(name: str) -> Metric:
    """Return a registered metric, with any settings in brackets, or suggest the name that was meant.

    >>> lookup("expected_calibration_error(bins=10)").bins
    10
    """
    if name in REGISTRY:
        return REGISTRY[name]
    base = base_name(name)
    base = base if base in REGISTRY else _OTHER_NAMES.get(base, base)
    refuse_unknown("metric", [base], REGISTRY)
    settings = read_settings(name, settings_of(base)) if "(" in name else {}
    try:
        return _BUILDERS[base](**settings) if settings else REGISTRY[base]
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def settings_of(name: str) -> list[str]:
    """Return the keys that a registered name takes in brackets."""
    return list(inspect.signature(_BUILDERS[name]).parameters) if name in _BUILDERS else []


def settings_in(name: str) -> dict[str, float]:
    """Return each setting of a registered name: as in its brackets, or else its default."""
    if (base := base_name(name)) not in _BUILDERS:
        return {}
    defaults = {key: each.default for key, each in inspect.signature(_BUILDERS[base]).parameters.items()}
    return defaults | (read_settings(name, defaults) if "(" in name else {})


def is_built_in(name: str) -> bool:
    return name in BUILT_IN or name in _BUILDERS or name in _OF_OTHER_TASKS


def count_metric(name: str) -> CountMetric:
    metric = lookup(name)
    if not isinstance(metric, CountMetric):
        raise InputError(f"{name} needs scores or labels row by row, which counts do not hold. Use the rows.")
    return metric


def needs_scores(name: str) -> bool:
    return isinstance(lookup(name), ScoreMetric | TagMetric)
