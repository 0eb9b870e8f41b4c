"""The verdict that a page leads with. What was not checked is never called clean."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from voxeval.columns.group_names import groups_in_words, own_name
from voxeval.errors import counted, listing
from voxeval.findings import SEVERITIES, Finding, Result, errors_in
from voxeval.report.corpus import checked_sentence
from voxeval.report.html.names import best_model
from voxeval.report.wording import comparison_verdict, headline_difference, leaky_split, ranking_verdict

if TYPE_CHECKING:
    from voxeval.leakage.results import Leakage
    from voxeval.probes.corpus.results import CorpusCheck
    from voxeval.probes.drill.results import Drill
    from voxeval.probes.stress.results import StressTest
    from voxeval.scoring.comparison import ModelComparison
    from voxeval.scoring.ranking import ModelRanking
    from voxeval.scoring.results import Evaluation

Tone = Literal["good", "warning", "error", "info"]

_SHARED = {
    "shared-file": ("is one file", "are each one file"),
    "shared-audio": ("holds the same audio", "hold the same audio"),
    "shared-features": ("has the same features", "have the same features"),
    "overlapping-segments": ("overlaps", "overlap"),
}
_MOST_CAUSES = 2


class Headline(NamedTuple):
    """``cause`` says what made it red or amber, where the title and the detail do not."""

    tone: Tone
    title: str
    detail: str
    cause: str = ""


def tally(findings: Sequence[Finding]) -> str:
    sizes = Counter(finding.severity for finding in findings)
    return ", ".join(counted(sizes[each], each.replace("info", "note")) for each in SEVERITIES if sizes[each])


def _tone(findings: Sequence[Finding], otherwise: Tone) -> Tone:
    found = {finding.severity for finding in findings}
    return "error" if "error" in found else "warning" if "warning" in found else otherwise


def _cause(finding: Finding) -> str:
    """Say in a sentence what was found. The messages of leaks and shortcuts are too long for a banner."""
    evidence = finding.evidence
    if finding.code == "shared-group" and "n_values" in evidence:
        values = counted(evidence["n_values"], "value")
        return f"The sides share {values} of {finding.place.column!r}, such as {evidence['values'][0]}."
    if finding.code in _SHARED and "n_pairs" in evidence:
        n_pairs = evidence["n_pairs"]
        return f"{counted(n_pairs, 'pair')} of clips across the split {_SHARED[finding.code][n_pairs > 1]}."
    if finding.code == "duplicate-audio" and "n_pairs" in evidence:
        return f"The same audio occurs twice, in {counted(evidence['n_pairs'], 'pair')} of clips."
    if finding.code == "shortcut" and "cue" in evidence:
        return (
            f"Shortcut: {evidence['cue']!r} alone predicts the label, with {evidence['score']['value']:.3f} "
            f"where chance is {evidence['chance']:.3f}."
        )
    return finding.message


def causes(findings: Sequence[Finding]) -> str:
    """Say why a banner is red or amber: by its errors, or else its warnings, or else what was not checked."""
    worst = (
        errors_in(findings)
        or [each for each in findings if each.severity == "warning"]
        or [each for each in findings if each.is_gap]
    )
    told = list(dict.fromkeys(map(_cause, worst)))
    rest = [f"See {len(told) - _MOST_CAUSES:,} more below."] if len(told) > _MOST_CAUSES else []
    return " ".join([*told[:_MOST_CAUSES], *rest])


def _with_cause(headline: Headline, findings: Sequence[Finding]) -> Headline:
    if headline.cause or headline.tone not in ("error", "warning"):
        return headline
    return headline._replace(cause=causes(findings))


def of_evaluation(result: "Evaluation") -> Headline:
    name, card = best_model(result), result.best
    if errors := errors_in(result.findings):
        score = f"{card.headline.value:.3f} in {result.task.headline.replace('_', ' ')}"
        detail = f"{name} scores {score}, but the checks found {counted(len(errors), 'error')}."
        return Headline("error", "This score cannot be trusted", detail, causes(errors))
    if bound := next((each for each in result.findings if each.code == "score-is-upper-bound"), None):
        return Headline("warning", f"{name} scores at most {card.headline.value:.3f}", bound.message)
    if not card.beats_null:
        (metric, test), null_model = card.null_test, result.task.scoring.null_model
        detail = f"Its {metric.replace('_', ' ')} is {test.a:.3f}; {null_model} gives {test.b:.3f}."
        return Headline("warning", f"{name} is not significantly better than guessing", detail)
    return _with_cause(_of_fair_score(result), result.findings)


def _of_fair_score(result: "Evaluation") -> Headline:
    card, training, findings = result.best, result.settings.training, result.findings
    groups = [own_name(card.predictions, column) for column in result.settings.groups]
    title = (
        f"{best_model(result)} scores {card.headline.value:.3f} in {result.task.headline.replace('_', ' ')}"
    )
    if training is None or result.leaderboard[0].model in training.pretrained:
        detail = "That beats guessing. The training data were not seen, so leakage was not checked."
        return Headline(_tone(findings, "info"), title, detail)
    if result.settings.is_estimate:
        detail = (
            "That beats guessing. No column names the speakers, so the groups were inferred from the sound."
        )
        return Headline("warning", f"{title}, as an estimate", detail)
    if doubts := [
        each for each in findings if each.code.startswith("shared-") or each.code == "groups-not-checked"
    ]:
        detail = "That beats guessing, but speakers may be on both sides of the split."
        return Headline("warning", title, detail, _cause(doubts[0]))
    if not groups:
        detail = "That beats guessing. The clips were declared independent, so no speaker was kept apart."
        return Headline(_tone(findings, "info"), title, detail)
    detail = f"That beats guessing, with no {' or '.join(groups)} on both sides of a split."
    if card.inflated and card.is_flattered and (leaky := training.inflated_split):
        detail += f" With {leaky_split(leaky)}, it would have claimed {card.inflated.value:.3f}."
    if not training.audio_match:
        detail += " Altered copies of the audio were not searched for."
    unseen = groups_in_words(card.predictions, result.n_groups)
    return Headline(_tone(findings, "good"), f"{title} on unseen {unseen}", detail)


def of_leakage(result: "Leakage") -> Headline:
    compared, findings = f"Compared: {listing(result.checked, 12) or 'nothing'}.", result.findings
    if result.leaks:
        leaks = [finding for finding in findings if not finding.is_gap]
        return Headline("error", "The split leaks", compared, causes(leaks))
    if errors_in(findings):
        return Headline("error", "Nothing was checked", compared, causes(findings))
    if len(result.sides) == 1:
        repeats = (
            f"{counted(len(result.pairs), 'pair of clips repeats', 'pairs of clips repeat')}. {compared}"
        )
        return _with_cause(Headline(_tone(findings, "info"), "There is no split to check", repeats), findings)
    if accepted := [finding for finding in findings if "accepted" in finding.evidence]:
        return Headline(
            "warning", "No leak found, other than what was accepted", compared, _cause(accepted[0])
        )
    if gaps := [finding for finding in findings if finding.is_gap]:
        title = "No leak in what could be checked, but not all could be"
        return Headline("warning", title, compared, causes(gaps))
    return _with_cause(Headline(_tone(findings, "good"), "No leak found", compared), findings)


def of_corpus(result: "CorpusCheck") -> Headline:
    checked = checked_sentence(result)
    found = [each for each in result.findings if each.severity != "info" and not each.is_gap]
    if found:
        title = f"The corpus has {counted(len(found), 'issue')}: {listing((each.code for each in found), 3)}"
        return Headline(_tone(found, "warning"), title, checked)
    if any(each.is_gap for each in result.findings):
        title = "Nothing found in what could be checked, but not all could be"
        return Headline("warning", title, checked, causes(result.findings))
    return Headline("good", "Nothing wrong was found in the corpus", checked)


def of_comparison(result: "ModelComparison") -> Headline:
    tone = _tone(result.findings, "info")
    return _with_cause(
        Headline(tone, comparison_verdict(result), headline_difference(result)), result.findings
    )


def of_ranking(result: "ModelRanking") -> Headline:
    metric = result.task.headline
    detail = f"Its {metric.replace('_', ' ')} is {result.scores[result.best][metric]}."
    return _with_cause(
        Headline(_tone(result.findings, "info"), ranking_verdict(result), detail), result.findings
    )


def of_stress(result: "StressTest") -> Headline:
    """It is never green: a drop that is not shown may still be there, and no limit was set."""
    conditions, model = result.conditions, result.model
    if errors := errors_in(result.findings):
        return Headline("error", "This stress test cannot be trusted", errors[0].message)
    least = min(conditions, key=lambda name: conditions[name].unchanged)
    detail = f"The most predictions change under {least}: {1 - conditions[least].unchanged:.1%}."
    tested = counted(len(conditions), "condition")
    tone = _tone(result.findings, "info")
    if worse := [name for name, each in conditions.items() if each.is_worse]:
        worst = max(worse, key=lambda name: conditions[name].drop.value)
        change = f"from {result.clean.value:.3f} to {conditions[worst].score.value:.3f}"
        cause = f"The worst is {worst}, where {result.task.headline.replace('_', ' ')} goes {change}."
        return Headline(tone, f"{model} gets worse under {len(worse)} of {tested}", detail, cause)
    title = f"{model} is not significantly worse under {tested}"
    return _with_cause(Headline(tone, title, detail), result.findings)


def of_drill(result: "Drill") -> Headline:
    faults = {fault: each for gate in result.gates.values() for fault, each in gate.faults.items()}
    missed = dict.fromkeys(
        name for gate in result.gates.values() for name, each in gate.faults.items() if each.is_missed
    )
    if any(finding.code == "gate-fails" for finding in result.findings):
        return Headline("error", "The gate fails as it is", "The rules that fail could not be drilled.")
    if missed:
        return Headline(
            _tone(result.findings, "warning"), "Gross faults get through", f"See {listing(missed)} below."
        )
    detail = f"Each of {counted(len(faults), 'kind')} of fault failed it in most trials, or in all."
    headline = Headline(_tone(result.findings, "good"), "The gate catches gross faults", detail)
    return _with_cause(headline, result.findings)


def of_findings(result: Result, subject: str) -> Headline:
    findings = result.findings
    tone = _tone(findings, "good")
    if tone != "good":
        codes = listing(dict.fromkeys(finding.code for finding in findings if finding.severity != "info"))
        return Headline(tone, f"The {subject} found {tally(findings)}", f"See {codes} below.")
    if any(finding.is_gap for finding in findings) or getattr(result, "untested", None):
        untested = getattr(result, "untested", None)
        detail = f"Not tested: {listing(untested)}." if untested else ""
        title = "No fault in what could be checked, but not all could be"
        return Headline("warning", title, detail, causes(findings))
    return Headline(tone, f"The {subject} found no fault", "That covers its own checks, and nothing more.")
