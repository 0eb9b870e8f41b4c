"""Recompute each claim from a confusion matrix or predictions, and name what would explain a mismatch."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from voxeval.audit.scores.claims import Claim
from voxeval.audit.scores.coincidence import explanations
from voxeval.audit.scores.signs import auc_from_labels, unchecked
from voxeval.errors import InputError, listing
from voxeval.findings import Finding
from voxeval.metrics import ConfusionMatrix, formulas
from voxeval.metrics.built_in import BUILT_IN
from voxeval.metrics.count_formulas import COUNT_FORMULAS
from voxeval.metrics.kinds import TagFormula
from voxeval.metrics.labels import Label
from voxeval.metrics.registry import REGISTRY
from voxeval.metrics.resolving import as_metric
from voxeval.metrics.settings import base_name

if TYPE_CHECKING:
    from voxeval.tasks.classification.scorer import ClassScorer
    from voxeval.tasks.scorer import Scorer

_AVERAGES = ("macro", "weighted", "micro")


class Evidence(NamedTuple):
    matrix: ConfusionMatrix
    positive: Label | None
    scorer: "ClassScorer | None" = None


class Recomputed(NamedTuple):
    """One claim, against a matrix or predictions.

    Attributes
    ----------
    claim : Claim
        The reported figure.
    value : float or None
        None if it needs scores, or does not say which class or average it is of.
    verdict : {"agrees", "cut off", "differs", "not checked"}
        How the claim compares.
    explanations : list of str
        Other definitions that give the claimed figure.
    """

    claim: Claim
    value: float | None
    verdict: str
    explanations: list[str]

    def to_dict(self) -> dict[str, Any]:
        fields = self._asdict()
        del fields["claim"]
        return {"metric": self.claim.metric, "claimed": self.claim.text, **fields}


def recompute(claim: Claim, evidence: Evidence) -> tuple[Recomputed, list[Finding]]:
    metric, (matrix, positive, scorer) = as_metric(claim.metric), evidence
    counted, value, findings = COUNT_FORMULAS.get(claim.metric), None, []
    is_of_class_scores = metric.needs_scores and not isinstance(metric.formula, TagFormula)
    if counted is not None:
        value = None if counted.is_binary and positive is None else _score(matrix, claim.metric, positive)
    elif scorer is not None and not metric.needs_scores and claim.metric not in BUILT_IN:
        value = scorer.jackknife(metric).value
    elif scorer is not None and is_of_class_scores and not scorer.lacks_scores_for():
        by_fold, pooled = (each.jackknife(metric, positive).value for each in (scorer, scorer.pooled()))
        value = pooled if claim.fits(pooled) else by_fold  # both are in common use
    if value is not None and claim.fits(value):
        return Recomputed(claim, value, "agrees", []), []
    if claim.metric == "roc_auc" and claim.value < 1 and claim.fits(hard := _auc_of_labels(matrix), cut=True):
        findings.append(auc_from_labels(claim, hard, "warning" if value is None else "error"))
    if value is None and counted is None:
        findings.append(unchecked(claim, "it needs the scores"))
        return Recomputed(claim, None, "not checked", []), findings
    if value is not None and claim.fits(value, cut=True):
        return _cut_off(claim, value)

    readings = list(_readings(claim.metric, matrix)) if value is None else []
    if any(claim.fits(each, cut=True) for _, each in readings):
        return _unspecific(claim, readings, len(matrix.labels))
    why = explanations(claim, _other_definitions(claim.metric, evidence))
    if findings:
        why.append("the AUC of hard labels")
    return _mismatch(claim, value, why, findings)


def recompute_rows(claim: Claim, scorer: "Scorer") -> tuple[Recomputed, list[Finding]]:
    """For tags and ratings, which have no confusion matrix."""
    value = scorer.jackknife(claim.metric).value
    if claim.fits(value):
        return Recomputed(claim, value, "agrees", []), []
    if claim.fits(value, cut=True):
        return _cut_off(claim, value)
    others = [(name, scorer.jackknife(name).value) for name in scorer.usual_metrics()]
    others += _by_fold(claim.metric, scorer, None) if "fold" in scorer.rows else []
    return _mismatch(claim, value, explanations(claim, others), [])


def _unspecific(
    claim: Claim, readings: Sequence[tuple[str, float]], n_classes: int
) -> tuple[Recomputed, list[Finding]]:
    """The claim names no class or average, and fits some. One of many classes may fit by chance."""
    fitting = [name for name, each in readings if claim.fits(each, cut=True)]
    likely = fitting if n_classes == 2 else explanations(claim, readings, cut=True)
    if not (meant := [name for name in fitting if name in likely or " of class " not in name]):
        doubt = f"it fits no average, and only {listing(fitting, 3)}, which may be a coincidence"
        return Recomputed(claim, None, "not checked", []), [unchecked(claim, doubt)]
    message = f"{claim} does not say which class or average it is of. It agrees with {listing(meant, 3)}."
    return Recomputed(claim, None, "agrees", meant), [
        Finding("definition-not-stated", "info", message, "State it.")
    ]


def _cut_off(claim: Claim, value: float) -> tuple[Recomputed, list[Finding]]:
    message = f"{claim} is {value:.4f} cut off, not rounded."
    return Recomputed(claim, value, "cut off", []), [
        Finding("figure-cut-off", "warning", message, "Round it.")
    ]


def _mismatch(
    claim: Claim, value: float | None, why: list[str], findings: list[Finding]
) -> tuple[Recomputed, list[Finding]]:
    found = "fits no class and no average" if value is None else f"is really {value:.4f}"
    explained = (
        f" It would be {' or '.join(why[:3])}."
        if why
        else " No other definition was found that explains it better than chance."
    )
    remedy = (
        "Correct the figure, or name its definition." if why else "Check that it comes from this same run."
    )
    facts = {"value": value, "explanations": why}
    mismatch = Finding("claim-mismatch", "error", f"{claim} {found}.{explained}", remedy, evidence=facts)
    return Recomputed(claim, value, "differs", why), [mismatch, *findings]


def _score(matrix: ConfusionMatrix, name: str, label: Label | None) -> float:
    formula = COUNT_FORMULAS[name]
    if formula.is_binary and formula.ratio is not None:
        return float(formulas.divide(*formula.ratio(matrix.class_counts().select([label])), 0.0)[0])
    return matrix.score(name)


def _auc_of_labels(matrix: ConfusionMatrix) -> float:
    return (matrix.score("unweighted_average_recall") + matrix.score("specificity_macro")) / 2


def _readings(base: str, matrix: ConfusionMatrix) -> Iterator[tuple[str, float]]:
    """Yield a ratio under each average, and for each class. Of two classes, the other one is the likelier."""
    averages = [(f"{base}_{average}", matrix.score(f"{base}_{average}")) for average in _AVERAGES]
    classes = []
    if (ratio := COUNT_FORMULAS[base].ratio) is not None:
        by_class = formulas.divide(*ratio(matrix.class_counts()), 0.0).tolist()
        classes = [
            (f"{base} of class {label!r}", value)
            for label, value in zip(matrix.labels, by_class, strict=True)
        ]
    yield from classes + averages if len(classes) == 2 else averages + classes


def _other_definitions(name: str, evidence: Evidence) -> Iterator[tuple[str, float]]:
    """Yield what else the figure may be, the likeliest first."""
    matrix, positive, scorer = evidence
    stem, _, average = name.rpartition("_")
    base = (stem if stem and average in _AVERAGES else name).removesuffix("_harmonic")
    if f"{base}_macro" in REGISTRY:
        yield from _readings(base, matrix)
    if base == "f1":
        yield "f1_harmonic_macro (F1 of macro precision and macro recall)", matrix.score("f1_harmonic_macro")
    if name in COUNT_FORMULAS:
        counts = matrix.oriented(rows="true")
        swapped = ConfusionMatrix.from_array(counts, labels=matrix.labels, rows="predicted")
        variants = (
            _readings(base, swapped)
            if positive is None and name == base and f"{base}_macro" in REGISTRY
            else [(name, _score(swapped, name, positive))]
        )
        yield from ((f"{each} with truth and prediction swapped", value) for each, value in variants)
    if scorer is not None and base_name(name).endswith(("_dcf", "cllr")):
        yield from _other_costs(name, scorer, positive)
    if scorer is not None and "fold" in scorer.rows:
        yield from _by_fold(name, scorer, positive)
    for other in ("accuracy", "unweighted_average_recall", "error_rate"):
        yield other, matrix.score(other)


def _other_costs(name: str, scorer: "Scorer", positive: Label | None) -> Iterator[tuple[str, float]]:
    """Yield the costs of the usual challenges, and the minimum in place of the actual value."""
    base = base_name(name)
    others = ["cllr", "min_cllr"]
    if base.endswith("_dcf"):
        usual = ["p_target=0.01", "p_target=0.05", "p_target=0.01, c_miss=10", "p_target=0.95, c_fa=10"]
        others = [name.replace(base, "min_dcf"), *(f"{base}({each})" for each in usual)]
    yield from ((other, scorer.jackknife(other, positive).value) for other in others)


def _by_fold(name: str, scorer: "Scorer", positive: Label | None) -> Iterator[tuple[str, float]]:
    folds = (np.asarray(rows) for rows in scorer.rows.groupby("fold").indices.values())
    with suppress(InputError):
        values = [scorer.take(rows).jackknife(name, positive).value for rows in folds]
        yield f"the mean of {name} over the folds", float(np.mean(values))
        yield f"{name} of the best fold", float(np.max(values))
