"""The findings that a team already knows, so that a code audit fails only on new ones.

A finding is known by its code, its file and the text of its line, and so stays known when other lines move.
"""

import json
import os
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from voxeval.audit.source import read
from voxeval.errors import InputError
from voxeval.findings import Finding
from voxeval.storage import check_output, json_text, marked, relative_path, write_text

BASELINE_FORMAT = 1
_MARKER = "voxeval-audit-baseline"


class Entry(NamedTuple):
    """``file`` is relative to the baseline."""

    file: str
    code: str
    line: str


def write_baseline(
    file: Path, findings: Sequence[Finding], audited: Sequence[str], codes: Collection[str]
) -> None:
    """What is known of other files and ``codes`` than were ``audited`` is kept, as long as its file exists."""
    check_output(file, marked(_MARKER))
    seen = {_relative(each, file) for each in audited}
    earlier = _read_baseline(file) if file.exists() and file.stat().st_size else []
    unseen = (each for each in earlier if each.file not in seen or each.code not in codes)
    kept = [each for each in unseen if (file.parent / each.file).exists()]
    entries = [each._asdict() for each in sorted([*kept, *_entries(findings, file)])]
    write_text(file, json_text({"format": {_MARKER: BASELINE_FORMAT}, "findings": entries}))


def new_and_known(findings: Sequence[Finding], file: Path) -> tuple[list[Finding], list[Finding]]:
    """Each entry excuses one finding, so a second copy of a faulty line is new."""
    unused = Counter(_read_baseline(file))
    new: list[Finding] = []
    known: list[Finding] = []
    for finding, entry in zip(findings, _entries(findings, file), strict=True):
        is_unread = finding.is_gap and finding.severity == "error"  # an audit of nothing never passes
        (known if unused[entry] > 0 and not is_unread else new).append(finding)
        unused[entry] -= 1
    return new, known


def _read_baseline(file: Path) -> list[Entry]:
    try:
        stored = json.loads(file.read_bytes())
        if (version := stored["format"][_MARKER]) == BASELINE_FORMAT:
            return [Entry(**each) for each in stored["findings"]]
    except FileNotFoundError:
        raise InputError(
            f"There is no baseline {file}. Write it with 'voxeval audit code' and --baseline FILE --update-baseline."
        ) from None
    except (ValueError, KeyError, TypeError):
        raise InputError(
            f"{file} is not a baseline of a code audit. Restore it, or name another file."
        ) from None
    raise InputError(f"{file} has the format {version}, which this release cannot read. Upgrade voxeval.")


def _entries(findings: Sequence[Finding], baseline: Path) -> list[Entry]:
    files = {str(finding.place.file) for finding in findings}
    blocks = {(file, block.cell): block for file in files for block in read(Path(file), python2=True).blocks}
    entries = []
    for finding in findings:
        file, place = str(finding.place.file), finding.place
        text = block.text_of(place.line or 1) if (block := blocks.get((file, place.cell))) else ""
        entries.append(Entry(_relative(file, baseline), finding.code, " ".join(text.split())))
    return entries


def _relative(file: str, baseline: Path) -> str:
    return relative_path(Path(os.path.abspath(file)), Path(os.path.abspath(baseline.parent)))
