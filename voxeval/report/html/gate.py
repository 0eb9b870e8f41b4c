"""The page of a gate, from its verdicts as they travel between pytest's processes."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from voxeval.findings import Finding, Place, worst_first
from voxeval.report.html.environment import render
from voxeval.report.html.headlines import Headline


def gate_page(verdicts: Sequence[dict[str, Any]], state: str, detail: str) -> str:
    gates: dict[str, list[dict[str, Any]]] = {}
    for verdict in sorted(verdicts, key=lambda verdict: verdict["outcome"] != "failed"):
        gates.setdefault(verdict["gate"], []).append(verdict)
    if state != "passed" and all(verdict["outcome"] != "failed" for verdict in verdicts):
        detail += " A run that was cut short, or that judged nothing, does not pass."
    return render(
        "gate.html",
        layout="page.html",
        subject="model gate",
        headline=Headline("good" if state == "passed" else "error", f"The gate {state}", detail),
        findings=worst_first(_finding(each, verdict) for verdict in verdicts for each in verdict["findings"]),
        gates=gates,
        pairs=[],
    )


def _finding(told: dict[str, Any], verdict: dict[str, Any]) -> Finding:
    """A finding without a place of its own is placed at its rule."""
    place = Place(**{field.name: told.get(field.name) for field in fields(Place)})
    place = place if str(place) else Place(f"{verdict['gate']}::{verdict['rule']}")
    return Finding(told["code"], told["severity"], told["message"], told["remedy"], place, told["evidence"])
