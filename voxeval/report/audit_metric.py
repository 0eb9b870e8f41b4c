"""The terminal view of a metric function's audit."""

from collections.abc import Iterator
from textwrap import indent, shorten
from typing import TYPE_CHECKING

from rich.console import RenderableType

from voxeval.errors import counted
from voxeval.findings import Finding, errors_in
from voxeval.report.text import finding_lines, grid, plain

if TYPE_CHECKING:
    from voxeval.audit.metric import MetricAudit


def metric_audit(audit: "MetricAudit") -> Iterator[RenderableType]:
    yield plain(audit.target + (f" as {audit.metric}" if audit.metric else ""), "bold")
    if audit.computes:
        yield plain(f"  On ordinary input it computes {', '.join(audit.computes)}.")
    for name, meaning in audit.convention.items():
        yield plain(f"  {name}: {meaning}", "dim")
    yield ""
    rows = ((name, outcome.status, outcome.untested) for name, outcome in audit.checks.items())
    yield grid(("check", "result", "left out because"), rows, left=3)
    for finding in audit.findings:
        yield from finding_lines([finding])
        yield from _example(finding)
        yield ""
    yield plain(_summary(audit), "bold")


def _example(finding: Finding) -> Iterator[RenderableType]:
    if finding.severity == "error" and "test" in finding.evidence:
        yield plain("\n" + indent(finding.evidence["test"].rstrip(), "    "))
    else:
        for name, code in finding.evidence.get("arguments", {}).items():
            yield plain(f"    {name} = {shorten(code, 200)}", "dim")


def _summary(audit: "MetricAudit") -> str:
    if any(finding.code == "unidentified" for finding in audit.findings):
        return "Nothing was checked."
    warnings = sum(finding.severity == "warning" for finding in audit.findings)
    summary = f"{counted(len(errors_in(audit.findings)), 'error')}, {counted(warnings, 'warning')}"
    if audit.untested:
        summary += f"; {counted(len(audit.untested), 'check')} left out in whole or part"
    return f"{summary}."
