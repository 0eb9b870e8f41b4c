"""The page of a gate, from its verdicts as they travel between pytest's processes."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

from voxeval.findings import Finding, Place, worst_first
from voxeval.report.html.environment import render
from voxeval.report.html.headlines import Headline


def gate_page(verdicts: Sequence[dict[str, Any]], state: str, detail: str) -> str:
    if state != "passed" and all(verdict["outcome"] != "failed" for verdict in verdicts):
        detail += " A run that was cut short, or that judged nothing, does not pass."
    return render(
        "gate.html",
        layout="page.html",
        subject="model gate",
        headline=Headline("good" if state == "passed" else "error", f"The gate {state}", detail),
        findings=worst_first(_distinct_findings(verdicts)),
        verdicts=verdicts,
        pairs=[],
    )


def _distinct_findings(verdicts: Sequence[dict[str, Any]]) -> Iterator[Finding]:
    """Give once what several rules found. A finding without a place of its own is placed at those rules."""
    repeats: dict[tuple[object, ...], list[tuple[str, dict[str, Any]]]] = {}
    for verdict in verdicts:
        for told in verdict["findings"]:
            key = _place(told), verdict["gate"], told["code"], told["severity"], told["message"]
            repeats.setdefault(key, []).append((verdict["rule"], told))
    for (_, gate, *_), same in repeats.items():
        told, rules = same[0][1], ", ".join(dict.fromkeys(rule for rule, _ in same))
        place = _place(told) if str(_place(told)) else Place(f"{gate}::{rules}")
        yield Finding(
            told["code"], told["severity"], told["message"], told["remedy"], place, told["evidence"]
        )


def _place(told: dict[str, Any]) -> Place:
    return Place(**{field.name: told.get(field.name) for field in fields(Place)})
