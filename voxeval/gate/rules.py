"""The rules of a gate. Each gives a verdict; one that cannot be checked fails."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from voxeval.errors import InputError, counted, listing
from voxeval.findings import Finding, FindingsError, errors_in
from voxeval.gate.config import Gate
from voxeval.gate.subject import Subject
from voxeval.models.results import null_findings


@dataclass(frozen=True)
class Verdict:
    summary: str
    findings: tuple[Finding, ...] = ()

    @property
    def passed(self) -> bool:
        return not errors_in(self.findings)


class Rule(NamedTuple):
    name: str
    check: Callable[[Subject], Verdict]

    def judge(self, subject: Subject) -> Verdict:
        try:
            return self.check(subject)
        except FindingsError as error:
            findings = error.findings
        except (InputError, OSError) as error:
            findings = (Finding("unusable-input", "error", str(error)),)
        return Verdict("could not be checked", tuple(map(_in_gate_terms, findings)))


def rules_of(gate: Gate) -> Iterator[Rule]:
    yield Rule("schema", _schema)
    if gate.leakage:
        yield Rule("leakage", _leakage)
    yield Rule("better-than-null", _better_than_null)
    for metric, limit in gate.min.items():
        yield Rule(f"min-{metric}", partial(_minimum, metric, limit))


def _in_gate_terms(finding: Finding) -> Finding:
    """Name keys of the file where a message names options of the command line."""

    def reworded(text: str) -> str:
        return re.sub(
            r"(?<= )--([a-z][a-z-]+)", lambda option: f"the key '{option[1].replace('-', '_')}'", text
        )

    return replace(finding, message=reworded(finding.message), remedy=reworded(finding.remedy))


def _schema(subject: Subject) -> Verdict:
    tables = [table for table in (subject.table(), subject.train()) if table is not None]
    return Verdict(listing(f"{counted(len(table), 'valid row')} in {table.name}" for table in tables))


def _leakage(subject: Subject) -> Verdict:
    if subject.gate.data is not None:
        result = subject.evaluation()
        findings = [each for each in result.findings if each.code != "no-better-than-null"]
        return Verdict(
            f"{counted(result.n_groups, 'group')} kept apart in {result.settings['split']}", tuple(findings)
        )
    leakage = subject.leakage()
    findings = [
        replace(each, severity="error") if each.code == "groups-not-checked" else each
        for each in leakage.findings
    ]
    return Verdict(f"compared {listing(leakage.checked) or 'nothing'}", tuple(map(_in_gate_terms, findings)))


def _better_than_null(subject: Subject) -> Verdict:
    test = subject.scorer().versus_null()
    findings = tuple(replace(each, severity="error") for each in null_findings({"The model": test}))
    return Verdict(f"accuracy {test.a:.3f} against {test.b:.3f}: {test}", findings)


def _minimum(metric: str, limit: float, subject: Subject) -> Verdict:
    score = subject.scorer().interval(metric)
    summary = f"{metric} is {score}, and must be at least {limit:g}"
    if score.value >= limit:
        return Verdict(summary)
    return Verdict(
        summary,
        (Finding("limit-missed", "error", f"{summary}.", "Improve the model.", evidence=score.to_dict()),),
    )
