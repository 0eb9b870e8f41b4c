"""The rule that a team's own evaluation code passes the audit."""

from voxeval.audit.code import audit_code
from voxeval.findings import errors_in
from voxeval.gate.subject import Subject
from voxeval.gate.verdicts import Verdict, enforced
from voxeval.report.audit_code import summary_of


def judge_code(subject: Subject) -> Verdict:
    """``--voxeval-update`` leaves this baseline alone, or a retrained model would excuse new faults."""
    settings = subject.gate.audit
    assert settings is not None
    result = audit_code(
        *settings.paths, select=settings.select, ignore=settings.ignore, baseline=settings.baseline
    )
    findings = enforced(result.findings, "audit-code")
    summary = summary_of(result).rstrip(".")
    if errors := errors_in(findings):
        summary += f"; the first is {errors[0].code} in {errors[0].place}"
    return Verdict(summary, findings)
