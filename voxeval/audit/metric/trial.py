"""What the checks share: a function, how it is read, and how a failure becomes a finding."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from voxeval.audit.metric.cases import Case
from voxeval.audit.metric.discovery import Discovery, Interpretation
from voxeval.audit.metric.examples import evidence, shown
from voxeval.audit.metric.judging import CaseVerdict, judge
from voxeval.audit.metric.search import shrink
from voxeval.audit.metric.subject import AuditedFunction
from voxeval.catalogue.audit_metric import REMEDIES
from voxeval.errors import counted
from voxeval.findings import Finding, Severity

_BATCHING = re.compile(r"batch|chunk|fold|split|window|range\(0,[^\n]*,", re.IGNORECASE)


@dataclass(frozen=True)
class MetricTrial:
    discovery: Discovery
    reading: Interpretation

    @property
    def subject(self) -> AuditedFunction:
        return self.discovery.subject

    @property
    def cases(self) -> tuple[Case, ...]:
        return self.reading.metric.probe_cases(self.reading.classes)

    @property
    def may_take_lists(self) -> bool:
        """Arrays were assumed, and the user did not ask for them."""
        return self.reading.convention.container == "numpy" and not self.discovery.request.container

    def read_as(self, **changes: Any) -> "MetricTrial":
        return MetricTrial(self.discovery, replace(self.reading, **changes))

    def called_with(self, **changes: Any) -> "MetricTrial":
        return self.read_as(convention=replace(self.reading.convention, **changes))

    def judge(self, case: Case) -> CaseVerdict:
        return judge(self.subject, self.reading, case)

    def first_failure(self, cases: Iterable[Case] | None = None) -> CaseVerdict | None:
        verdicts = map(self.judge, self.cases if cases is None else cases)
        return next((verdict for verdict in verdicts if verdict.is_wrong), None)

    def smallest(self, verdict: CaseVerdict) -> CaseVerdict:
        """Shrink without turning the failure into another, such as 0/0."""
        kind, best = _kind(verdict), [verdict]

        def fails(case: Case) -> bool:
            if case.has_every_class and (again := self.judge(case)).is_wrong and _kind(again) == kind:
                best.append(again)
                return True
            return False

        if not self.reading.metric.is_interpolated:
            shrink(verdict.case, fails)
        return best[-1]

    def note(self, code: str, message: str, severity: Severity = "info") -> Finding:
        return Finding(code, severity, message, REMEDIES[code], self.subject.place)

    def finding(self, code: str, what: str, verdict: CaseVerdict, severity: Severity = "error") -> Finding:
        expected = shown(verdict.expected * self.reading.agreement.scale)
        got = verdict.got
        did = f"gives {shown(got)}" if got is not None else f"fails ({verdict.answer.problem})"
        message = (
            f"{what} On {counted(len(verdict.case), 'row')} {self.subject.name} {did}, "
            f"where {self.reading.metric.name} is {expected}."
        )
        example = evidence(self.subject, self.reading, verdict)
        return replace(self.note(code, message, severity), evidence=example)

    def diagnosis(self, verdict: CaseVerdict, code: str = "wrong-value", what: str = "") -> Finding:
        """Name a failure by a known mistake, else by how the function behaves, else as the caller suggests."""
        if mistake := self.reading.mistake:
            code, what = mistake.code, f"This is not {self.reading.metric.name}: {mistake.what}."
        elif behaviour := self._behaviour(verdict):
            code, what = behaviour
        elif verdict.answer.error is not None and not what:
            code, what = "crash", "It fails on valid input."
        what = what or f"This is not {self.reading.metric.name}, and no known mistake explains it."
        return self.finding(code, what, self.smallest(verdict))

    def _behaviour(self, verdict: CaseVerdict) -> tuple[str, str] | None:
        case = verdict.case
        if not self._gives_same(verdict, case):
            return "keeps-state", "The same input gives another value the second time."
        random = np.random.default_rng(0)
        orders = [case.truth.argsort(kind="stable"), *(random.permutation(len(case)) for _ in range(6))]
        if all(self._gives_same(verdict, case.rows(order)) for order in orders):
            return None
        if self.reading.convention.takes == "batches" or _BATCHING.search(self.subject.source):
            return "batch-averaged-metric", "The value depends on which rows share a batch."
        return "row-order", "The value depends on the order of the rows."

    def _gives_same(self, verdict: CaseVerdict, case: Case) -> bool:
        got = self.judge(case).got
        if got is None or verdict.got is None:
            return got is verdict.got
        return self.reading.agreement.holds(got, verdict.got / self.reading.agreement.scale)


def _kind(verdict: CaseVerdict) -> tuple[type, bool]:
    return type(verdict.answer.error), verdict.got is not None and bool(np.isfinite(verdict.got).all())
