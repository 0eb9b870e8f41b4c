"""What a rule says. Verdicts travel between pytest's processes as plain JSON values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from voxeval.findings import Finding, errors_in

Outcome = Literal["passed", "failed", "skipped"]


@dataclass(frozen=True)
class Verdict:
    """``figures`` are the value, the limit and the interval. A rule that had nothing to look at is ``skipped``."""

    summary: str
    findings: tuple[Finding, ...] = ()
    figures: Mapping[str, float] = field(default_factory=dict)
    skipped: bool = False

    @classmethod
    def failing(
        cls,
        code: str,
        summary: str,
        details: list[str],
        remedy: str,
        figures: Mapping[str, float] | None = None,
    ) -> "Verdict":
        message = "\n".join([f"{summary}.", *(f"  {line}" for line in details)])
        return cls(summary, (Finding(code, "error", message, remedy, evidence=figures or {}),), figures or {})

    @property
    def outcome(self) -> Outcome:
        return "failed" if errors_in(self.findings) else "skipped" if self.skipped else "passed"

    @property
    def explanation(self) -> str:
        told = []
        for finding in errors_in(self.findings):
            told.append(f"{finding.place}: {finding.message}".removeprefix(": "))
            told += [f"Next: {finding.remedy}"] if finding.remedy else []
        return "\n".join(told)

    def to_dict(self) -> dict[str, Any]:
        return {
            "outcome": self.outcome,
            "summary": self.summary,
            "explanation": self.explanation,
            "figures": dict(self.figures),
            "findings": [finding.to_dict() for finding in self.findings],
        }
