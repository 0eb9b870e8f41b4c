"""The right answers: voxeval's own formulas, by the names that people use for them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias, cast

import numpy as np

from voxeval.audit.metric.cases import Case, Tagged, cost_probes, probes, rated_probes, tagged_probes
from voxeval.errors import InputError, option, unknown
from voxeval.metrics import areas, formulas
from voxeval.metrics.built_in import OF_CLASSIFIERS
from voxeval.metrics.costs import OfCosts
from voxeval.metrics.inputs import Array
from voxeval.metrics.kinds import CountFormula, LossFormula, RankFormula, RatingFormula, TagFormula
from voxeval.metrics.metric import Metric
from voxeval.metrics.ratings import RATING_FORMULAS
from voxeval.metrics.registry import REGISTRY, lookup, settings_in
from voxeval.metrics.scores import Scored
from voxeval.metrics.settings import base_name

Kind: TypeAlias = Literal["labels", "scores", "tags", "ratings"]
Formula: TypeAlias = Callable[[Case, float], Array]
"""Takes a case and the value of 0/0."""

AVERAGES = ("macro", "weighted", "micro", "per_class")
_ALIASES = {
    "accuracy": "acc wa war weighted_accuracy overall_accuracy top1",
    "error_rate": "error err misclassification_rate",
    "unweighted_average_recall": "uar ua uwa unweighted_accuracy balanced_accuracy balanced_acc bacc",
    "recall": "sensitivity tpr true_positive_rate rec sens hit_rate",
    "precision": "ppv prec positive_predictive_value",
    "specificity": "tnr spec true_negative_rate",
    "false_positive_rate": "fpr far",
    "false_negative_rate": "fnr frr miss_rate",
    "f1": "f f_1 f_measure fmeasure fscore f1score dice",
    "fbeta": "f_beta",
    "f0_5": "f05",
    "matthews_correlation": "mcc matthews matthews_corrcoef",
    "cohen_kappa": "kappa cohens_kappa",
    "roc_auc": "auc auroc auc_roc roc",
    "average_precision": "ap auprc pr_auc",
    "equal_error_rate": "eer",
    "log_loss": "logloss cross_entropy bce nll",
    "hinge_loss": "hinge",
    "min_dcf": "mindcf dcf",
    "act_dcf": "actdcf actual_dcf",
    "cllr": "",
    "min_cllr": "mincllr",
    "mean_average_precision": "m_ap mean_ap",
    "lwlrap": "",
    "concordance": "ccc concordance_cc concordance_correlation",
    "pearson": "pcc pearsonr lcc",
    "spearman": "srcc spearmanr",
    "mean_absolute_error": "mae",
    "mean_squared_error": "mse",
    "root_mean_squared_error": "rmse",
    "confusion_matrix": "confusion cm confmat conf_mat conf_matrix",
    "null_accuracy": "baseline_accuracy majority_accuracy majority_baseline",
}
_FAMILIES = {alias: name for name, aliases in _ALIASES.items() for alias in (name, *aliases.split())}
_FAMILIES["f2"] = "f2"
_BETAS = {"f1": 1.0, "f2": 2.0, "f0_5": 0.5}
_OF_CLASSIFIERS = tuple(metric.name for metric in OF_CLASSIFIERS)
_OF_DETECTION = ("min_dcf", "act_dcf", "cllr", "min_cllr")
_OF_OTHER_TASKS = (
    "mean_average_precision",
    "lwlrap",
    *(name for name in RATING_FORMULAS if "kappa" not in name),
)
_UNREGISTERED: dict[str, Formula] = {
    "confusion_matrix": lambda case, _: case.matrix,
    "null_accuracy": lambda case, _: formulas.null_accuracy(case.counts),
}


@dataclass(frozen=True)
class Reference:
    """``average`` is "binary" or one of ``AVERAGES`` if the metric has a ``ratio`` for each class.

    ``settings`` are those in the brackets of its name, with the defaults of the others.
    """

    family: str
    formula: Formula
    kind: Kind = "labels"
    ratio: formulas.Ratio | None = None
    average: str = ""
    beta: float | None = None
    settings: tuple[tuple[str, float], ...] = ()
    is_binary: bool = False
    is_own: bool = False

    @property
    def scored(self) -> bool:
        """Whether the model gives numbers, and not labels."""
        return self.kind != "labels"

    @property
    def name(self) -> str:
        return self.family if self.average in ("", "binary") else f"{self.family}_{self.average}"

    @property
    def is_interpolated(self) -> bool:
        """There are several accepted ways to find the equal error rate, which agree only on many rows."""
        return self.family == "equal_error_rate"

    @property
    def has_costs(self) -> bool:
        return "p_target" in dict(self.settings)

    @property
    def has_two_classes(self) -> bool:
        return self.average == "binary" or self.is_interpolated or self.is_binary

    def __call__(self, case: Case, undefined: float = 0.0) -> Array:
        with np.errstate(all="ignore"):
            return np.asarray(self.formula(case, undefined), float)

    def probe_cases(self, classes: int) -> tuple[Case, ...]:
        if self.has_costs:
            return cost_probes()
        if self.kind == "tags":
            return tagged_probes(classes)
        if self.kind == "ratings":
            return rated_probes()
        return probes(classes, self.scored, 60 if self.is_interpolated else 1)

    def averaged(self, average: str) -> "Reference":
        return self if self.ratio is None else of_ratio(self.family, self.ratio, average, self.beta)

    def equivalents(self) -> Iterator["Reference"]:
        """Yield this metric, then the other shapes in which a right function may return it."""
        yield self
        if self.family == "unweighted_average_recall":
            yield of_ratio("recall", formulas.recall, "per_class")
        elif self.average in ("binary", "macro"):
            yield self.averaged("per_class")
        elif self.family == "confusion_matrix":
            shapes: dict[str, Formula] = {
                "with rows that sum to 1": lambda case, undefined: formulas.divide(
                    case.matrix, case.counts.true[:, None], undefined
                ),
                "as shares of all rows": lambda case, _: case.matrix / len(case),
                "with the last class first": lambda case, _: case.flipped().matrix,
            }
            for shape, formula in shapes.items():
                yield replace(self, family=f"confusion_matrix {shape}", formula=formula)


def of_ratio(family: str, ratio: formulas.Ratio, average: str, beta: float | None = None) -> Reference:
    def formula(case: Case, undefined: float) -> Array:
        return formulas.averaged(
            ratio, case.counts, None if average == "per_class" else average, 1, undefined
        )

    return Reference(family, formula, ratio=ratio, average=average, beta=beta)


def of_beta(beta: float, average: str) -> Reference:
    return of_ratio(f"f{beta:g}".replace(".", "_"), formulas.fbeta(beta), average, beta)


def margins(probabilities: Array) -> Array:
    """Return the logits, which the hinge loss and the costs of likelihood ratios are functions of."""
    logits: Array = np.log(probabilities / (1 - probabilities) if probabilities.ndim == 1 else probabilities)
    return logits


def _registered(name: str) -> Reference:
    match formula := lookup(name).formula:
        case TagFormula(of_rows=of_tags):
            return Reference(
                name, lambda case, _: np.asarray(of_tags(cast(Tagged, case).tags > 0, case.output)), "tags"
            )
        case RatingFormula(of_rows=of_ratings):
            return Reference(
                name,
                lambda case, _: np.asarray(of_ratings(case.truth, case.output)),
                "ratings",
                is_binary=True,
            )
        case CountFormula(of_counts, ratio=None):
            beta = 1.0 if name == "f1_harmonic_macro" else None
            return Reference(name, lambda case, undefined: of_counts(case.counts, 1, undefined), beta=beta)
        case CountFormula(ratio=ratio, average=str(average)) if ratio is not None:
            family = name.removesuffix(f"_{average}")
            return of_ratio(family, ratio, average, _BETAS.get(family))
        case RankFormula() | LossFormula():
            return _of_scores(name, formula)
    raise InputError(
        f"{name} cannot be audited. Give a function that computes it, "
        f"as in {option('as_metric', f'right.py:{base_name(name)}')}."
    )


def _of_scores(name: str, right: RankFormula | LossFormula) -> Reference:
    takes_ratios = name == "hinge_loss" or (
        isinstance(right, RankFormula) and isinstance(right.area, OfCosts)
    )

    def formula(case: Case, _: float) -> Array:
        truth = case.truth == 1 if case.output.ndim == 1 else case.truth
        scored = Scored(truth, margins(case.output) if takes_ratios else case.output, None)
        if isinstance(right, RankFormula):
            return areas.over_classes(right.area, scored, right.average)
        return np.asarray(right.losses(scored).mean())

    is_binary = isinstance(right, RankFormula) and name not in _OF_CLASSIFIERS
    return Reference(name, formula, "scores", settings=tuple(settings_in(name).items()), is_binary=is_binary)


def of_own(name: str, metric: Metric, takes_ratings: bool) -> Reference:
    """Make a reference of a team's own metric. Where that fails, as it may on 0/0, it has no value."""
    if metric.takes == "scores":
        return _of_scores(name, RankFormula(metric.value_of_class))
    if metric.takes == "all_scores":  # its value stands for every row's loss
        return _of_scores(name, LossFormula(lambda scored: np.array([metric.value_of(*scored[:2])])))

    def formula(case: Case, _: float) -> Array:
        try:
            return np.asarray(metric.value_of(case.truth.copy(), case.output.copy()))
        except InputError:
            if case.is_ordinary and case.classes == 2:
                raise
            return np.asarray(np.nan)

    reference = Reference(name, formula, "ratings" if takes_ratings else "labels", is_own=True)
    return replace(
        reference, is_binary=takes_ratings or bool(np.isnan(reference(reference.probe_cases(3)[0])))
    )


def _all_references() -> Iterator[Reference]:
    yield from map(_registered, (*_OF_CLASSIFIERS, *_OF_DETECTION, *_OF_OTHER_TASKS))
    yield from (Reference(name, formula) for name, formula in _UNREGISTERED.items())
    yield from (
        each.averaged("per_class") for each in map(_registered, _OF_CLASSIFIERS) if each.average == "binary"
    )


REFERENCES = {reference.name: reference for reference in _all_references()}


def words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())


def families_in(name: str) -> list[str]:
    """Return the metrics that a name mentions; the longest reading of each word wins.

    >>> families_in("calcBalancedAccuracy"), families_in("precision_recall_f1")
    (['unweighted_average_recall'], ['precision', 'recall', 'f1'])
    """
    rest, found = words(name), []
    while rest:
        size = next((size for size in (4, 3, 2, 1) if "_".join(rest[:size]) in _FAMILIES), 0)
        if size:
            found.append(_FAMILIES["_".join(rest[:size])])
        rest = rest[size or 1 :]
    return found


def average_in(name: str) -> str | None:
    return next((average for average in AVERAGES if average in "_".join(words(name))), None)


def resolve(name: str, beta: float | None = None) -> Reference:
    """Look a metric up by its registered name or an alias. F-beta without a beta is F2.

    >>> resolve("AUC").name, resolve("macro-F1").name, resolve("fbeta_macro", 3).name
    ('roc_auc', 'f1_macro', 'f3_macro')
    """
    plain, bracket, settings = name.partition("(")
    key = "_".join(word for word in words(plain) if word not in ("score", "binary"))
    key, average = "mean_average_precision" if key == "map" else _FAMILIES.get(key, key), None
    if bracket or (key := plain if plain in REGISTRY else key) in REGISTRY.keys() - REFERENCES.keys():
        return _registered(key + bracket + settings)
    if key not in REFERENCES and (average := average_in(key)):
        key = key.replace(average, "").strip("_")
        key = _FAMILIES.get(key, key)
    if key == "fbeta":
        return of_beta(beta or 2.0, average or "binary")
    if average and (average, key) not in (("macro", "roc_auc"), ("macro", "average_precision")):
        key = f"{key}_{average}"
    if key not in REFERENCES:
        raise InputError(unknown("metric", name, [*REFERENCES, "fbeta", *_FAMILIES]))
    if beta is not None and beta != REFERENCES[key].beta:
        raise InputError(
            f"{option('beta')} {beta:g} does not go with {key}. Use {option('as_metric', 'fbeta')}, "
            f"or leave {option('beta')} out."
        )
    return REFERENCES[key]


Wrong: TypeAlias = Callable[[Case], Array]


class KnownMistake(NamedTuple):
    """A known mistake, as the formula that it amounts to."""

    code: str
    what: str
    formula: Wrong
