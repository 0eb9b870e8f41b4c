"""The page of a gate, from its verdicts as they travel between pytest's processes."""

from voxeval.errors import listing
from voxeval.findings import worst_first
from voxeval.report.changes import detail_tables, score_table
from voxeval.report.html.environment import render
from voxeval.report.html.headlines import Headline, Tone
from voxeval.report.html.history_chart import history_chart
from voxeval.report.verdicts import (
    ACCEPTED,
    Verdicts,
    accepted_in,
    by_cause,
    distinct_findings,
    notes_in,
    warnings_in,
    with_warnings,
)


def gate_page(verdicts: Verdicts, state: str, detail: str) -> str:
    if state != "passed" and all(verdict["outcome"] != "failed" for verdict in verdicts):
        detail += " A run that was cut short, or that judged nothing, does not pass."
    (causes, judged), warnings = by_cause(verdicts), warnings_in(verdicts)
    tone: Tone = "error" if state != "passed" else "warning" if warnings else "good"
    failed = [f"{each['gate']}::{each['rule']}" for each in verdicts if each["outcome"] == "failed"]
    codes = dict.fromkeys(each.code for each in warnings)
    cause = f"Failed: {listing(failed, 3)}." if failed else f"Warnings: {listing(codes, 3)}." if codes else ""
    # The causes and the warnings open the page, and are not given again.
    shown_errors = {(error.code, error.message) for cause in causes for error in cause.errors}
    rest = (
        each
        for each in distinct_findings(verdicts)
        if each.severity != "warning"
        and each not in notes_in(verdicts)
        and (each.code, each.message) not in shown_errors
    )
    return render(
        "gate.html",
        layout="page.html",
        subject="model gate",
        headline=Headline(tone, with_warnings(f"The gate {state}", verdicts), detail, cause),
        causes=causes,
        accepted=accepted_in(verdicts),
        warnings=[each for each in warnings if each.code not in ACCEPTED],
        scores=score_table(verdicts),
        notes=notes_in(verdicts),
        changes=list(detail_tables(verdicts)),
        histories={each["gate"]: history_chart(each["history"]) for each in verdicts if "history" in each},
        findings=worst_first(rest),
        verdicts=judged,
        pairs=[],
    )
