"""The outcome of an audit."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from voxeval.findings import Finding, Result, errors_in, worst_first


class Outcome(NamedTuple):
    """What one check found, and what it had to leave out.

    Attributes
    ----------
    findings : tuple of Finding
        Errors, warnings and notes.
    untested : str
        Why some or all of the check was left out; empty if none was.
    status : {"failed", "warned", "not tested", "passed"}
        The first that applies.
    """

    findings: tuple[Finding, ...] = ()
    untested: str = ""

    @property
    def status(self) -> str:
        if errors_in(self.findings):
            return "failed"
        if any(finding.severity == "warning" for finding in self.findings):
            return "warned"
        return "not tested" if self.untested else "passed"


@dataclass(frozen=True)
class MetricAudit(Result):
    """The result of :func:`audit_metric`.

    Attributes
    ----------
    target : str
        The function.
    metric : str or None
        What it was tested against; None if that is not known.
    computes : tuple of str
        The metrics that it matched on ordinary input.
    convention : mapping of str to str
        What each parameter was given, and which figure was read.
    checks : mapping of str to Outcome
        The outcome of each check.
    calls : int
        How often it was called.
    findings : tuple of Finding
        Of all checks, worst first.
    untested : dict of str to str
        The reason for each check that was left out in whole or part.
    """

    subject = "audit"

    target: str
    metric: str | None
    computes: tuple[str, ...]
    convention: Mapping[str, str]
    checks: Mapping[str, Outcome]
    calls: int = 0

    @property
    def findings(self) -> tuple[Finding, ...]:  # type: ignore[override]
        return worst_first(finding for outcome in self.checks.values() for finding in outcome.findings)

    @property
    def untested(self) -> dict[str, str]:
        return {name: outcome.untested for name, outcome in self.checks.items() if outcome.untested}

    def to_dict(self) -> dict[str, Any]:
        return {
            "target": self.target,
            "metric": self.metric,
            "computes": list(self.computes),
            "convention": dict(self.convention),
            "calls": self.calls,
            "checks": {name: outcome.status for name, outcome in self.checks.items()},
            "untested": self.untested,
            "findings": [finding.to_dict() for finding in self.findings],
        }
