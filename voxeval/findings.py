"""What every check yields. The terminal, JSON and pytest only display these."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from importlib import import_module
from typing import Any, Literal

from voxeval.errors import InputError

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")


@dataclass(frozen=True)
class Place:
    """Where a finding applies. Rows are numbered as a spreadsheet shows them; cells and lines from 1."""

    file: str | None = None
    row: int | None = None
    column: str | None = None
    cell: int | None = None
    line: int | None = None

    def __str__(self) -> str:
        parts = (
            self.file,
            self.cell is not None and f"cell {self.cell}",
            self.line is not None and f"line {self.line}",
            self.row is not None and f"row {self.row}",
            self.column is not None and f"column {self.column!r}",
        )
        return ", ".join(part for part in parts if part)


@dataclass(frozen=True)
class Finding:
    """One thing that a check found. ``code`` is stable, so programs may rely on it."""

    code: str
    severity: Severity
    message: str
    remedy: str = ""
    place: Place = Place()
    evidence: Mapping[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        where = f"{self.place}: " if str(self.place) else ""
        return f"{where}{self.message} {self.remedy}".strip()

    def to_dict(self) -> dict[str, Any]:
        """Return the finding as JSON values, with the place's fields at the top level."""
        place = {key: value for key, value in asdict(self.place).items() if value is not None}
        return {
            "code": self.code,
            "severity": self.severity,
            "message": self.message,
            **place,
            "evidence": dict(self.evidence),
            "remedy": self.remedy,
        }


class FindingsError(InputError):
    """Input that is unusable for several reasons, all reported at once."""

    SHOWN = 20

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = tuple(findings)
        super().__init__(self.findings)

    def __str__(self) -> str:
        lines = [str(finding) for finding in self.findings[: self.SHOWN]]
        if len(self.findings) > self.SHOWN:
            lines.append(f"... and {len(self.findings) - self.SHOWN:,} more.")
        return "\n".join(lines)


class Shown:
    """Lets a result show itself in a notebook. The view is named, not imported, since it lies in a higher layer."""

    def _repr_html_(self) -> str:
        return str(import_module("voxeval.report.notebook").notebook_html(self))


def errors_in(findings: Iterable[Finding]) -> list[Finding]:
    """Return the findings that fail a run."""
    return [finding for finding in findings if finding.severity == "error"]


def worst_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Order findings by severity, keeping their order within each."""
    return tuple(sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity)))
