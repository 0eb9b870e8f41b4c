"""The verdicts of a pytest run: for the terminal, as JSON, as a page, and as Markdown for a pull request."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from voxeval.errors import InputError, printable
from voxeval.report.html import MARKER
from voxeval.storage import check_output, json_text, marked, write_text

REPORT_FORMAT = 1
_MARKER = "voxeval-gate"
_COLOURS = {"passed": "green", "failed": "red", "skipped": "yellow"}

Verdicts = list[dict[str, Any]]


def terminal_lines(verdicts: Verdicts) -> Iterator[tuple[str, str]]:
    width = max(len(verdict["rule"]) for verdict in verdicts)
    for gate, own in groupby(verdicts, lambda verdict: verdict["gate"]):
        yield printable(gate), "bold"
        for verdict in own:
            outcome = verdict["outcome"]
            yield (
                printable(f"  {outcome:7} {verdict['rule']:{width}}  {verdict['summary']}"),
                _COLOURS[outcome],
            )
            for finding in verdict["findings"]:
                if finding["severity"] == "warning":
                    yield printable(f"  {'warning':7} {'':{width}}  {finding['message']}"), "yellow"


def check_report(file: Path) -> None:
    if file.suffix.lower() not in (".html", ".json", ".md"):
        raise InputError(f"{file} must be a file whose name ends in .html, .json or .md.")
    check_output(file, marked(MARKER if file.suffix.lower() == ".html" else _MARKER))


def write_report(file: Path, verdicts: Verdicts, *, complete: bool) -> None:
    """A run that was cut short, or that judged nothing, has not passed."""
    outcomes = Counter(verdict["outcome"] for verdict in verdicts)
    passed = complete and outcomes["passed"] > 0 and not outcomes["failed"]
    tally = ", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items())) or "no rule ran"
    if file.suffix.lower() == ".html":
        from voxeval.report.html.gate import gate_page

        write_text(file, gate_page(verdicts, passed=passed, tally=tally))
        return
    if file.suffix.lower() == ".md":
        write_text(file, "\n".join(_markdown(verdicts, tally, passed)) + "\n")
        return
    rules = [{key: value for key, value in verdict.items() if key != "position"} for verdict in verdicts]
    findings = [finding for verdict in verdicts for finding in verdict["findings"]]
    write_text(
        file,
        json_text(
            {"format": {_MARKER: REPORT_FORMAT}, "passed": passed, "rules": rules, "findings": findings}
        ),
    )


def _markdown(verdicts: Verdicts, tally: str, passed: bool) -> Iterator[str]:
    yield f"<!-- {_MARKER} {REPORT_FORMAT} -->\n## Model gate {'passed' if passed else 'failed'}: {tally}\n"
    if verdicts:
        yield "| Gate | Rule | Verdict | Why |\n|---|---|---|---|"
    for verdict in sorted(verdicts, key=lambda verdict: verdict["outcome"] != "failed"):
        outcome = "**failed**" if verdict["outcome"] == "failed" else verdict["outcome"]
        gate, rule, why = (_literal(verdict[key]) for key in ("gate", "rule", "summary"))
        yield f"| {gate} | {rule} | {outcome} | {why} |"
    for verdict in verdicts:
        if verdict["explanation"]:
            yield f"\n### {_literal(verdict['gate'])}: {_literal(verdict['rule'])}\n"
            yield from (f"    {line}" for line in printable(verdict["explanation"]).splitlines())


def _literal(text: str) -> str:
    """Keep users' text from being read as markup, a link or a mention."""
    return re.sub(
        r"[\\`*_\[\]<>|$~&@#!]|:(?! )", lambda sign: f"\\{sign[0]}", " ".join(printable(text).split())
    )
