"""What the views of a gate say once, though many rules found it. Verdicts come as JSON values."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

from voxeval.errors import counted
from voxeval.findings import UNCHECKED, Finding, Place, errors_in

Verdicts = Sequence[dict[str, Any]]

ACCEPTED = ("fall-accepted", "change-accepted")  # the warnings that open a summary
_NOTES = ("compared-on-shared-clips", "baseline-updated")


class Cause(NamedTuple):
    """The errors that stopped some rules of one gate, and those rules' verdicts."""

    gate: str
    verdicts: Verdicts

    @property
    def errors(self) -> Sequence[Finding]:
        return errors_in([_finding(stored, _place(stored)) for stored in self.verdicts[0]["findings"]])

    @property
    def effect(self) -> str:
        rules = [verdict["rule"] for verdict in self.verdicts]
        return f"{counted(len(rules), 'rule')} failed ({self.verdicts[0]['summary']}): {', '.join(rules)}"


def by_cause(verdicts: Verdicts) -> tuple[list[Cause], Verdicts]:
    """Part the rules that could not be checked, or that failed in the very same way, from the others."""
    alike: dict[tuple[str, str, str], list[dict[str, Any]]] = {}
    for verdict in verdicts:
        if verdict["outcome"] == "failed":
            alike.setdefault((verdict["gate"], verdict["summary"], verdict["explanation"]), []).append(
                verdict
            )
    causes = [
        Cause(gate, same)
        for (gate, summary, _), same in alike.items()
        if len(same) > 1 or summary == UNCHECKED
    ]
    return causes, [each for each in verdicts if not any(each in cause.verdicts for cause in causes)]


def distinct_findings(verdicts: Verdicts) -> Iterator[Finding]:
    """Give once what several rules found. A finding without a place of its own is placed at those rules."""
    repeats: dict[tuple[object, ...], list[tuple[str, dict[str, Any]]]] = {}
    for verdict in verdicts:
        for stored in verdict["findings"]:
            key = _place(stored), verdict["gate"], stored["code"], stored["severity"], stored["message"]
            repeats.setdefault(key, []).append((verdict["rule"], stored))
    for (_, gate, *_), same in repeats.items():
        stored, rules = same[0][1], ", ".join(dict.fromkeys(rule for rule, _ in same))
        yield _finding(stored, _place(stored) if str(_place(stored)) else Place(f"{gate}::{rules}"))


def warnings_in(verdicts: Verdicts) -> list[Finding]:
    return [finding for finding in distinct_findings(verdicts) if finding.severity == "warning"]


def accepted_in(verdicts: Verdicts) -> list[Finding]:
    return [finding for code in ACCEPTED for finding in warnings_in(verdicts) if finding.code == code]


def notes_in(verdicts: Verdicts) -> list[Finding]:
    return [finding for finding in distinct_findings(verdicts) if finding.code in _NOTES]


def with_warnings(opening: str, verdicts: Verdicts) -> str:
    warnings = warnings_in(verdicts)
    return f"{opening}, with {counted(len(warnings), 'warning')}" if warnings else opening


def _finding(stored: dict[str, Any], place: Place) -> Finding:
    return Finding(
        stored["code"], stored["severity"], stored["message"], stored["remedy"], place, stored["evidence"]
    )


def _place(stored: dict[str, Any]) -> Place:
    return Place(**{field.name: stored.get(field.name) for field in fields(Place)})
