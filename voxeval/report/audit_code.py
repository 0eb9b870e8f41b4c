"""The terminal view of a code audit."""

from collections import Counter
from collections.abc import Iterator

from rich.text import Text

from voxeval.audit.code import CodeAudit
from voxeval.errors import counted
from voxeval.findings import Finding, Place
from voxeval.report.text import finding_lines, plain


def code_audit(result: CodeAudit) -> Iterator[Text]:
    for finding in result.findings:
        heading, message, *remedy = finding_lines([finding])
        yield from (heading, message, *_trail(finding), *remedy, plain(""))
    yield plain(summary_of(result), "bold")


def _trail(finding: Finding) -> Iterator[Text]:
    for step in finding.evidence.get("trail", ()):
        file = None if step["file"] == finding.place.file else step["file"]
        place = Place(file=file, cell=step.get("cell"), line=step["line"])
        code, note = plain(step["code"]), plain(f"  <- {step['note']}", "dim")
        yield Text.assemble(plain(f"    {place}: ", "dim"), code, note)


def summary_of(result: CodeAudit) -> str:
    faults = sum(finding.severity == "error" for finding in result.findings)
    codes = Counter(finding.code for finding in result.findings)
    parts = [f"{counted(faults, 'fault')} found in {counted(len(result.files), 'file')}"]
    if questions := sum(each.severity == "warning" and not each.is_gap for each in result.findings):
        parts.append(f"{counted(questions, 'question')} for the reviewer")
    if codes["not-analysed"]:
        parts.append(f"{counted(codes['not-analysed'], 'part')} not analysed")
    if codes["split-not-judged"]:
        parts.append(f"{counted(codes['split-not-judged'], 'split')} not judged")
    if result.suppressed:
        parts.append(f"{len(result.suppressed):,} suppressed")
    if result.known:
        parts.append(f"{len(result.known):,} known from the baseline")
    return "; ".join(parts) + "."
