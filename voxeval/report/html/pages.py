"""Choose the template for a result, and gather what it shows."""

from functools import partial
from typing import Any

from voxeval.findings import Result, worst_first
from voxeval.leakage.results import Leakage
from voxeval.probes.corpus.copies import COPY_CODES
from voxeval.probes.corpus.results import CorpusCheck
from voxeval.probes.drill.results import Drill
from voxeval.probes.stress.results import StressTest
from voxeval.report.html import drawing, headlines, marks
from voxeval.report.html.environment import render
from voxeval.scoring.comparison import ModelComparison
from voxeval.scoring.ranking import ModelRanking
from voxeval.scoring.results import Evaluation


def page(result: Result, *, audio: bool) -> str:
    template, values = _view(result)
    draw = partial(
        render,
        template,
        layout="page.html",
        pairs=_pairs(result),
        drawing=drawing,
        marks=marks,
        copy_codes=COPY_CODES,
        **values,
    )
    if not audio:
        return draw()
    from voxeval.report.html.sound import EmbeddedAudio, Stretch, flipped_sounds, sounds_of

    if template == "stress.html":
        return draw(sound_of=flipped_sounds(values["result"]).get)

    # A first rendering only learns which stretches the page holds, so that each file is decoded once.
    wanted: dict[Stretch, EmbeddedAudio] = {}
    draw(sound_of=lambda *stretch: wanted.setdefault(stretch, EmbeddedAudio("", "")))
    sounds = sounds_of(wanted)
    return draw(sound_of=lambda *stretch: sounds[stretch])


def fragment(result: Result) -> str:
    template, values = _view(result)
    return render(template, layout="fragment.html", **values)


def _view(result: Result) -> tuple[str, dict[str, Any]]:
    if isinstance(result, Evaluation):
        template, subject, headline = "evaluation.html", result.source, headlines.of_evaluation(result)
    elif isinstance(result, Leakage):
        template, subject, headline = "leakage.html", "leakage check", headlines.of_leakage(result)
    elif isinstance(result, ModelComparison):
        template, subject, headline = "comparison.html", "two models", headlines.of_comparison(result)
    elif isinstance(result, CorpusCheck):
        template, subject, headline = (
            "corpus.html",
            f"check of {result.table.name}",
            headlines.of_corpus(result),
        )
    elif isinstance(result, ModelRanking):
        template, subject, headline = "ranking.html", "ranking", headlines.of_ranking(result)
    elif isinstance(result, Drill):
        template, subject, headline = "drill.html", "drill of the gate", headlines.of_drill(result)
    elif isinstance(result, StressTest):
        template, subject, headline = (
            "stress.html",
            f"stress test of {result.source}",
            headlines.of_stress(result),
        )
    else:
        from voxeval.audit.code import CodeAudit
        from voxeval.audit.metric import MetricAudit  # it loads Hypothesis, which the pages above do not need

        subject = getattr(result, "subject", Result.subject)
        own = {MetricAudit: "metric_audit.html", CodeAudit: "code_audit.html"}
        template = next((name for kind, name in own.items() if isinstance(result, kind)), "findings.html")
        headline = headlines.of_findings(result, subject)
    findings = worst_first(result.findings)
    return template, {"result": result, "subject": subject, "headline": headline, "findings": findings}


def _pairs(result: Result) -> list[dict[str, Any]]:
    if isinstance(result, Leakage):
        return result.pairs
    if not isinstance(result, Evaluation | CorpusCheck):
        return []
    listed = (pair for finding in result.findings for pair in finding.evidence.get("pairs", ()))
    return list({(pair["a"], pair["b"]): pair for pair in listed}.values())
