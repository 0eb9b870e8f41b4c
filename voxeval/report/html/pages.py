"""Choose the template for a result, and gather what it shows."""

import re
from functools import cache
from typing import Any

from voxeval.findings import worst_first
from voxeval.leakage.check import Leakage
from voxeval.models.predictions import ModelComparison
from voxeval.models.results import Evaluation
from voxeval.report.html import Reportable, headlines
from voxeval.report.html.environment import render


def page(result: Reportable, *, audio: bool) -> str:
    template, values = _view(result)
    if isinstance(result, Evaluation):
        from voxeval.report.html.details import details_of

        values |= details_of(result)
    if audio:
        from voxeval.report.html.sound import sound_of

        values["sound_of"] = cache(sound_of)
    return render(template, layout="page.html", pairs=_pairs(result), **values)


def fragment(result: Reportable) -> str:
    template, values = _view(result)
    return render(template, layout="fragment.html", **values)


def _view(result: Reportable) -> tuple[str, dict[str, Any]]:
    if isinstance(result, Evaluation):
        template, subject, headline = "evaluation.html", result.source, headlines.of_evaluation(result)
    elif isinstance(result, Leakage):
        template, subject, headline = "leakage.html", "leakage check", headlines.of_leakage(result)
    elif isinstance(result, ModelComparison):
        template, subject, headline = "comparison.html", "two models", headlines.of_comparison(result)
    else:
        subject = " ".join(re.findall("[A-Z][^A-Z]*", type(result).__name__)).lower()
        template, headline = "audit.html", headlines.of_audit(result)
    findings = worst_first(result.findings)
    return template, {"result": result, "subject": subject, "headline": headline, "findings": findings}


def _pairs(result: Reportable) -> list[dict[str, Any]]:
    if isinstance(result, Leakage):
        return result.pairs
    if not isinstance(result, Evaluation):
        return []
    listed = (pair for finding in result.findings for pair in finding.evidence.get("pairs", ()))
    return list({(pair["a"], pair["b"]): pair for pair in listed}.values())
