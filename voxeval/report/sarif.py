"""A code audit as SARIF 2.1.0, which code-scanning services and editors read."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

from voxeval.audit.code import RULES, CodeAudit
from voxeval.findings import Finding
from voxeval.version import __version__

_LEVELS = {"error": "error", "warning": "warning", "info": "note"}


def sarif_log(result: CodeAudit) -> dict[str, Any]:
    rules = [
        {
            "id": code,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.description},
            "help": {"text": rule.remedy},
            "defaultConfiguration": {"level": _LEVELS[rule.severity]},
        }
        for code, rule in RULES.items()
    ]
    # GitHub ignores SARIF's suppressions, and would open an alert for each.
    results = [_result(finding) for finding in result.findings]
    driver = {"name": "voxeval", "version": __version__, "rules": rules}
    run = {"tool": {"driver": driver}, "results": results}
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _result(finding: Finding) -> dict[str, Any]:
    place = finding.place
    where = "" if place.cell is None else f"Cell {place.cell}, line {place.line}: "
    result: dict[str, Any] = {
        "ruleId": finding.code,
        "level": _LEVELS[finding.severity],
        "message": {"text": f"{where}{finding.message} {finding.remedy}"},
        "locations": [_location(finding.to_dict())],
    }
    if trail := finding.evidence.get("trail"):
        steps = [{"location": _location(step) | {"message": {"text": step["note"]}}} for step in trail]
        result["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
    return result


def _location(place: dict[str, Any]) -> dict[str, Any]:
    """A line of a cell is not a line of the notebook's file, so it is given as a logical location."""
    file = Path(place["file"])
    uri = file.as_uri() if file.is_absolute() else quote(os.fsencode(file.as_posix()))
    line = 1 if "cell" in place else place.get("line", 1)
    physical = {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}
    location: dict[str, Any] = {"physicalLocation": physical}
    if "cell" in place:
        location["logicalLocations"] = [{"name": f"cell {place['cell']}, line {place['line']}"}]
    return location
