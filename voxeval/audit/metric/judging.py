"""Judge one answer: right, right by another convention, or wrong."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from voxeval.audit.metric.cases import Case
from voxeval.audit.metric.discovery import Interpretation
from voxeval.audit.metric.references import REFERENCES, Reference
from voxeval.audit.metric.subject import Answer, AuditedFunction
from voxeval.metrics.inputs import Array


class CaseVerdict(NamedTuple):
    """``excuse`` is the code of a convention that explains a figure which is not the expected one."""

    case: Case
    answer: Answer
    got: Array | None
    expected: Array
    is_right: bool
    excuse: str | None = None

    @property
    def is_wrong(self) -> bool:
        return not (self.is_right or self.excuse)

    @property
    def is_silently_wrong(self) -> bool:
        return self.is_wrong and self.got is not None


def judge(subject: AuditedFunction, reading: Interpretation, case: Case) -> CaseVerdict:
    answer = subject.ask(reading.convention, case)
    figure = answer.figures.get(reading.path)
    got = None if figure is None else figure.value
    metric, holds = reading.metric, reading.agreement.holds
    if case.is_ordinary:
        expected = metric(case)
        return CaseVerdict(case, answer, got, expected, got is not None and holds(got, expected))
    keeps_classes = case.scored or metric.is_own or metric.average == "binary"
    views = [case] if keeps_classes else [case.without_unused(), case]
    if not (keeps_classes or reading.convention.takes_classes or metric.family == "confusion_matrix"):
        views.pop()
    expected = metric(views[0])
    if got is not None and any(holds(got, metric(view)) for view in views):
        return CaseVerdict(case, answer, got, expected, True)
    return CaseVerdict(case, answer, got, expected, False, _excuse(reading, case, answer, got, views[0]))


def _excuse(reading: Interpretation, case: Case, answer: Answer, got: Array | None, view: Case) -> str | None:
    metric, undefined = reading.metric, "convention-zero-division"
    has_no_value = bool(np.isnan(metric(view)).all())
    if case.scored:
        return None if case.has_every_class else undefined
    is_one_class = case.without_unused().classes == 1
    if answer.error is not None:
        is_division = isinstance(answer.error, ArithmeticError)
        return undefined if answer.refused or has_no_value or (is_one_class and not is_division) else None
    if got is None:  # a table by class has no entry for a class that is absent
        return "absent-classes" if not case.has_every_class else None
    if has_no_value or _is_free(metric, case, view):
        return undefined if not (np.abs(got) > reading.agreement.scale).any() or np.isinf(got).all() else None
    if metric.family == "unweighted_average_recall":
        metric = REFERENCES["recall_macro"]
    views = [view] if metric.average == "binary" else [view, case, case.up_to_highest()]
    for each in views:
        if any(reading.agreement.holds(got, value) for value in _with_other_zeros(metric, each)):
            is_finite_mean = metric.average == "macro" and np.isfinite(got).all()
            return "absent-classes" if each.classes != view.classes or is_finite_mean else undefined
    return None


def _is_free(metric: Reference, case: Case, view: Case) -> bool:
    """Whether the whole figure is 0/0, so that any stated value will do."""
    if metric.family == "matthews_correlation":
        return len(np.unique(case.truth)) == 1 or len(np.unique(case.output)) == 1
    return metric.average == "binary" and bool(np.isnan(metric(view, np.nan)))


def _with_other_zeros(metric: Reference, case: Case) -> Iterator[Array]:
    yield from (metric(case, undefined) for undefined in (0.0, 1.0, 0.5, np.nan))
    each = metric.averaged("per_class")(case, np.nan)
    if metric.beta is not None:  # computed from precision and recall, F is 0/0 for a class without a hit
        each = np.where(case.counts.tp == 0, np.nan, each if metric.ratio else 0)
    if metric.average == "per_class":
        counts = case.counts
        yield each
        yield from (metric(case)[present > 0] for present in (counts.true, counts.predicted))
    elif np.isnan(each).any() and metric.average != "micro":
        if metric.average != "binary" or np.isnan(each[1]):
            yield np.array(np.nan)
    elif metric.beta is not None and not case.counts.tp.any():
        yield np.array(np.nan)
