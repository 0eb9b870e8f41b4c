"""The parts of a long page that lead into it: its contents, and an audit's index of files."""

import re
from collections.abc import Iterable

from markupsafe import Markup

from voxeval.columns.ordering import natural_key
from voxeval.findings import Finding

# Users' text is escaped, so only the templates can have written this.
_HEADING = re.compile(r'<section id="([^"]+)"[^>]*>\s*(?:<details[^>]*><summary>)?<h2>([^<]+)')


def contents(body: Markup) -> list[tuple[str, Markup]]:
    """List the id and the title of each section that was drawn, so that no link leads to one that was left out."""
    return [(name, Markup(title.strip())) for name, title in _HEADING.findall(body)]


def by_file(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    """The files with the most errors come first, and each one's findings in the order of its lines."""
    files: dict[str, list[Finding]] = {}
    for finding in sorted(findings, key=lambda each: (each.place.cell or 0, each.place.line or 0)):
        files.setdefault(finding.place.file or "", []).append(finding)

    def order(file: str) -> tuple[int, int, object]:
        severities = [finding.severity for finding in files[file]]
        return -severities.count("error"), -severities.count("warning"), natural_key(file)

    return {file: files[file] for file in sorted(files, key=order)}
