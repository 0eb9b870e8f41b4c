"""The page of a gate, from its verdicts as they travel between pytest's processes."""

from voxeval.findings import worst_first
from voxeval.report.html.environment import render
from voxeval.report.html.headlines import Headline, Tone
from voxeval.report.verdicts import Verdicts, by_cause, distinct_findings, warnings_in, with_warnings


def gate_page(verdicts: Verdicts, state: str, detail: str) -> str:
    if state != "passed" and all(verdict["outcome"] != "failed" for verdict in verdicts):
        detail += " A run that was cut short, or that judged nothing, does not pass."
    (causes, judged), warnings = by_cause(verdicts), warnings_in(verdicts)
    tone: Tone = "error" if state != "passed" else "warning" if warnings else "good"
    # The causes and the warnings open the page, and are not given again.
    shown_errors = {(error.code, error.message) for cause in causes for error in cause.errors}
    rest = (
        each
        for each in distinct_findings(verdicts)
        if each.severity != "warning" and (each.code, each.message) not in shown_errors
    )
    return render(
        "gate.html",
        layout="page.html",
        subject="model gate",
        headline=Headline(tone, with_warnings(f"The gate {state}", verdicts), detail),
        causes=causes,
        warnings=warnings,
        findings=worst_first(rest),
        verdicts=judged,
        pairs=[],
    )
