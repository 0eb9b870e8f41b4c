"""The verdicts of a pytest run: for the terminal, as JSON, as a page, and as Markdown for a pull request."""

import warnings
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from voxeval.errors import InputError, printable
from voxeval.report.verdicts import ACCEPTED, accepted_in, by_cause, notes_in
from voxeval.storage import check_output, json_text, marked, write_text

REPORT_FORMAT = 1
_MARKER = "voxeval-gate"
_COLOURS = {"passed": "green", "failed": "red", "skipped": "yellow"}

_BOOKKEEPING = ("position", "file", "rule_counts")

Verdicts = list[dict[str, Any]]


class Run(NamedTuple):
    """``left_out`` says in words what did not run. A run is ``whole`` if it finished each gate that it began."""

    verdicts: Verdicts
    left_out: list[str]
    whole: bool

    @classmethod
    def of(cls, verdicts: Verdicts, files: list[str], *, ended: bool) -> "Run":
        """``files`` are the files of gates that the repository holds."""
        ran = Counter(verdict["gate"] for verdict in verdicts if "file" in verdict)
        expected = {
            gate: count for verdict in verdicts for gate, count in verdict.get("rule_counts", {}).items()
        }
        short = {gate: count for gate, count in expected.items() if ran[gate] < count}
        reached = {verdict.get("file", verdict["gate"]) for verdict in verdicts}
        left_out = [
            *(f"{file} was left out of this run." for file in files if file not in reached),
            *(
                f"{count - ran[gate]} of the {count} rules of {gate} were left out."
                for gate, count in short.items()
            ),
        ]
        told = [{key: value for key, value in each.items() if key not in _BOOKKEEPING} for each in verdicts]
        return cls(told, left_out, ended and not any(ran[gate] for gate in short))

    @property
    def judged_any(self) -> bool:
        return any(verdict["outcome"] != "skipped" for verdict in self.verdicts)

    @property
    def state(self) -> str:
        if not self.judged_any or any(verdict["outcome"] == "failed" for verdict in self.verdicts):
            return "failed"
        return "passed" if self.whole else "is incomplete"

    @property
    def tally(self) -> str:
        outcomes = Counter(verdict["outcome"] for verdict in self.verdicts)
        return ", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items())) or "no rule ran"


def terminal_lines(run: Run) -> Iterator[tuple[str, str]]:
    width = max((len(verdict["rule"]) for verdict in run.verdicts), default=0)
    for gate, own in groupby(run.verdicts, lambda verdict: verdict["gate"]):
        yield printable(gate), "bold"
        verdicts = list(own)
        for finding in (*accepted_in(verdicts), *notes_in(verdicts)):
            style = "yellow" if finding.severity == "warning" else "light"
            yield from ((printable(f"  {line}"), style) for line in finding.message.splitlines())
        causes, judged = by_cause(verdicts)
        for cause in causes:
            for line in cause.verdicts[0]["explanation"].splitlines():
                yield printable(f"  {line}"), "red"
            for verdict in cause.verdicts:  # each keeps its line, which a log may be searched for
                yield printable(f"  failed  {verdict['rule']:{width}}  for the reason above"), "red"
        for verdict in judged:
            outcome = verdict["outcome"]
            yield (
                printable(f"  {outcome:7} {verdict['rule']:{width}}  {verdict['summary']}"),
                _COLOURS[outcome],
            )
            for finding in verdict["findings"]:
                if finding["code"] == "read-as":
                    yield printable(f"  {'':7} {'':{width}}  {finding['message']}"), "light"
                if finding["severity"] == "warning" and finding["code"] not in ACCEPTED:
                    yield printable(f"  {'warning':7} {'':{width}}  {finding['message']}"), "yellow"
    yield from ((printable(line), "yellow") for line in run.left_out)


def check_report(file: Path) -> None:
    from voxeval.report.html import MARKER

    if file.suffix.lower() not in (".html", ".json", ".md"):
        raise InputError(f"{file} must be a file whose name ends in .html, .json or .md.")
    check_output(file, marked(MARKER if file.suffix.lower() == ".html" else _MARKER))


def write_report(file: Path, run: Run) -> None:
    if file.suffix.lower() == ".html":
        with warnings.catch_warnings(action="default"):  # a library may warn as it is imported
            from voxeval.report.html.gate import gate_page

        text = gate_page(run.verdicts, run.state, " ".join([f"Rules: {run.tally}.", *run.left_out]))
    elif file.suffix.lower() == ".md":
        from voxeval.report.markdown import gate_markdown

        text = f"<!-- {_MARKER} {REPORT_FORMAT} -->\n" + gate_markdown(
            run.verdicts, f"{run.state}: {run.tally}", run.left_out
        )
    else:
        report = {
            "format": {_MARKER: REPORT_FORMAT},
            "passed": run.state == "passed",
            "left_out": run.left_out,
            "rules": run.verdicts,
            "findings": [finding for verdict in run.verdicts for finding in verdict["findings"]],
        }
        text = json_text(report)
    write_text(file, text)
