"""What every check yields. The terminal, JSON and pytest only display these."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from voxeval.catalogue import CODES, RuleName
from voxeval.catalogue.entry import Severity as Severity
from voxeval.errors import InputError, refuse_unknown

if TYPE_CHECKING:
    import pandas as pd

SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")

UNCHECKED = "could not be checked"  # the summary of a gate's rule that its input stopped

# A code that the catalogue lacks is a user's own, and is a gap if it ends like one of ours.
_GAP_ENDINGS = ("not-checked", "nothing-checked", "not-analysed", "not-judged")


@dataclass(frozen=True)
class Place:
    """Where a finding applies.

    Parameters
    ----------
    file, column : str, optional
        The file, and a table's column.
    row, cell, line : int, optional
        Rows are numbered as a spreadsheet shows them, and a notebook's cells and lines from 1.
    """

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
    """One thing that a check found.

    Parameters
    ----------
    code : str
        Stable, so programs may rely on it.
    severity : {"error", "warning", "info"}
        An error fails a run.
    message, remedy : str
        What was found, and what to do next.
    place : Place
        The file, row, column, cell or line.
    evidence : mapping
        The facts behind the message, as JSON values.
    """

    code: str
    severity: Severity
    message: str
    remedy: str = ""
    place: Place = Place()
    evidence: Mapping[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        where = f"{self.place}: " if str(self.place) else ""
        return f"{where}{self.message} {self.remedy}".strip()

    @property
    def is_gap(self) -> bool:
        """Whether it tells of something that was not checked, rather than of a fault."""
        return CODES[self.code].is_gap if self.code in CODES else self.code.endswith(_GAP_ENDINGS)

    @property
    def rule(self) -> RuleName | None:
        """The gate rule that reports its code, or None if no one rule does."""
        return CODES[self.code].rule if self.code in CODES else None

    @property
    def fails_gate(self) -> bool:
        """Whether a gate fails on its code even when the finding is only a warning."""
        return self.code in CODES and CODES[self.code].fails_gate

    def name_among(self, accepted: Collection[str]) -> str | None:
        """Find the name by which it is accepted: its code, or for one cue or fault such as ``shortcut:level``."""
        names = [f"{self.code}:{self.evidence[key]}" for key in ("cue", "fault") if key in self.evidence]
        return next((name for name in (*names, self.code) if name in accepted), None)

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
    """Input that is unusable for several reasons, all reported at once.

    Parameters
    ----------
    findings : iterable of Finding
        The reasons, which stay at hand as ``findings``.
    """

    SHOWN = 20

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = tuple(findings)
        super().__init__(self.findings)

    def __str__(self) -> str:
        lines = [str(finding) for finding in self.findings[: self.SHOWN]]
        if len(self.findings) > self.SHOWN:
            lines.append(f"... and {len(self.findings) - self.SHOWN:,} more.")
        return "\n".join(lines)


class Result:
    """What a job returns: a dataclass with ``findings``, which shows itself in a notebook."""

    subject: ClassVar[str] = "check"  # what a page calls it
    findings: tuple[Finding, ...]
    read_as: tuple[str, ...] = ()  # a sentence on how each table was read
    _repr_html_: ClassVar[Callable[["Result"], str]]

    def to_dict(self) -> dict[str, Any]:
        """Return what ``--json`` prints."""
        return {**vars(self), "findings": [finding.to_dict() for finding in self.findings]}

    def to_frame(self, table: str | None = None) -> "pd.DataFrame":
        """Return one of the result's tables as a data frame.

        Parameters
        ----------
        table : str, optional
            By default it is the main one, such as a row for each model and metric with ``value``, ``low`` and
            ``high``. Every result has ``"findings"``, and an evaluation has ``"slices"``, ``"classes"``, ``"groups"``
            and ``"pairs"`` of copies.

        Returns
        -------
        pandas.DataFrame
        """
        import pandas as pd

        def findings() -> pd.DataFrame:
            columns = ["code", "severity", "message", *asdict(Place()), "remedy", "evidence"]
            return pd.DataFrame([each.to_dict() for each in self.findings], columns=columns)

        tables = {**self._tables(), "findings": findings}
        refuse_unknown("table", [table] if table else [], tables)
        return pd.DataFrame(tables[table or next(iter(tables))]()).copy()

    def _tables(self) -> dict[str, Callable[[], Any]]:
        """Each gives a data frame, or a list of its rows. The first is the main one."""
        return {}


def errors_in(findings: Iterable[Finding]) -> list[Finding]:
    """Return the findings that fail a run."""
    return [finding for finding in findings if finding.severity == "error"]


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    """Keep one of the findings that say the same, as those of several runs or stages do."""
    first: dict[tuple[str, str], Finding] = {}
    for finding in findings:
        first.setdefault((finding.code, finding.message), finding)
    return list(first.values())


def worst_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Order findings by severity, keeping their order within each."""
    return tuple(sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity)))


def accepting(findings: Iterable[Finding], reasons: Mapping[str, str]) -> tuple[Finding, ...]:
    """Turn the findings whose codes the user has accepted into notes that give the reason. Worst first."""

    def accepted(finding: Finding) -> Finding:
        if (name := finding.name_among(reasons)) is None or "accepted" in finding.evidence:
            return finding
        reason = reasons[name]
        message, evidence = f"{finding.message} Accepted: {reason}", {**finding.evidence, "accepted": reason}
        return Finding(finding.code, "info", message, "", finding.place, evidence)

    return worst_first(map(accepted, findings))
