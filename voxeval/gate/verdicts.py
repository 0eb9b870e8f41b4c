"""What a rule says. Verdicts travel between pytest's processes as plain JSON values."""

import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from voxeval.catalogue.entry import RuleName
from voxeval.errors import InputError
from voxeval.findings import UNCHECKED, Finding, FindingsError, accepting, errors_in

Outcome = Literal["passed", "failed", "skipped"]


@dataclass(frozen=True)
class Verdict:
    """``figures`` are the value, the limit and the interval. A rule that the user set aside is ``skipped``.

    ``attached`` gives whole results as JSON values, by the key that reports find them under. A drill never asks.
    """

    summary: str
    findings: tuple[Finding, ...] = ()
    figures: Mapping[str, float] = field(default_factory=dict)
    skipped: bool = False
    attached: Callable[[], Mapping[str, Any]] = dict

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

    @classmethod
    def of_findings(cls, findings: tuple[Finding, ...], if_sound: str, *, skipped: bool = False) -> "Verdict":
        """The summary is the first error's message, or else ``if_sound``."""
        errors = errors_in(findings)
        return cls(errors[0].message.rstrip(".") if errors else if_sound, findings, skipped=skipped)

    @classmethod
    def of_error(cls, error: BaseException) -> "Verdict":
        """Whatever stops a rule fails it."""
        if isinstance(error, FindingsError):
            return cls(UNCHECKED, error.findings)
        if isinstance(error, InputError | OSError):
            return cls(UNCHECKED, (Finding("unusable-input", "error", str(error)),))
        trace = "".join(traceback.format_exception(error, limit=-3)).strip()
        return cls(f"stopped by {type(error).__name__}", (Finding("crash", "error", trace),))

    def accepting(self, reasons: Mapping[str, str]) -> "Verdict":
        """Put each reason in the summary too, which every report shows."""
        findings = accepting(self.findings, reasons)
        codes = dict.fromkeys(each.name_among(reasons) for each in findings if "accepted" in each.evidence)
        told = "".join(f"; {code} is accepted: {reasons[code]}" for code in codes if code)
        return replace(self, summary=self.summary + told, findings=findings)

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
            **self.attached(),
        }


def enforced(findings: Iterable[Finding], rule: RuleName) -> tuple[Finding, ...]:
    """What a command only warns of or leaves unchecked, a gate may not pass. The catalogue says which codes."""

    def fails(finding: Finding) -> bool:
        is_doubt = finding.severity == "warning" or (finding.is_gap and "accepted" not in finding.evidence)
        return is_doubt and finding.rule == rule and finding.fails_gate

    return tuple(replace(each, severity="error") if fails(each) else each for each in findings)
