"""The verdict that a page leads with. What was not checked is never called clean."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from voxeval.errors import counted, listing
from voxeval.findings import SEVERITIES, Finding, Result, errors_in
from voxeval.report.corpus import checked_sentence
from voxeval.report.wording import comparison_verdict, headline_difference, leaky_split

if TYPE_CHECKING:
    from voxeval.leakage.results import Leakage
    from voxeval.probes.corpus.results import CorpusCheck
    from voxeval.probes.drill.results import Drill
    from voxeval.probes.stress.results import StressTest
    from voxeval.scoring.comparison import ModelComparison
    from voxeval.scoring.results import Evaluation

Tone = Literal["good", "warning", "error", "info"]


class Headline(NamedTuple):
    tone: Tone
    title: str
    detail: str


def tally(findings: Sequence[Finding]) -> str:
    sizes = Counter(finding.severity for finding in findings)
    return ", ".join(counted(sizes[each], each.replace("info", "note")) for each in SEVERITIES if sizes[each])


def _tone(findings: Sequence[Finding], otherwise: Tone) -> Tone:
    found = {finding.severity for finding in findings}
    return "error" if "error" in found else "warning" if "warning" in found else otherwise


def of_evaluation(result: "Evaluation") -> Headline:
    name, task, card = result.leaderboard[0].model, result.task, result.best
    groups, training, findings = result.settings.groups, result.settings.training, result.findings
    if errors := errors_in(findings):
        detail = (
            f"{name} reaches {card.headline.value:.3f}, but the checks found {counted(len(errors), 'error')}."
        )
        return Headline("error", "This score cannot be trusted", detail)
    if bound := next((each for each in findings if each.code == "score-is-upper-bound"), None):
        return Headline("warning", f"{name} scores at most {card.headline.value:.3f}", bound.message)
    if not card.beats_null:
        metric, test = card.null_test
        detail = (
            f"Its {metric.replace('_', ' ')} is {test.a:.3f}; {task.scoring.null_model} gives {test.b:.3f}."
        )
        return Headline("warning", f"{name} is not shown to beat guessing", detail)
    title = f"{name} scores {card.headline.value:.3f} in {task.headline.replace('_', ' ')}"
    if training is None or name in training.pretrained:
        detail = "That beats guessing. The training data were not seen, so leakage was not checked."
        return Headline(_tone(findings, "info"), title, detail)
    if result.settings.is_estimate:
        detail = (
            "That beats guessing. No column names the speakers, so the groups were inferred from the sound."
        )
        return Headline("warning", f"{title}, as an estimate", detail)
    if any(
        finding.code.startswith("shared-") or finding.code == "groups-not-checked" for finding in findings
    ):
        return Headline(
            "warning", title, "That beats guessing, but speakers may stand on both sides; see below."
        )
    if not groups:
        detail = "That beats guessing. The clips were declared independent, so no speaker was kept apart."
        return Headline(_tone(findings, "info"), title, detail)
    detail = f"That beats guessing, with no {' or '.join(groups)} on both sides of a split."
    if card.inflated and card.is_flattered and (leaky := training.inflated_split):
        detail += f" With {leaky_split(leaky)}, it would have claimed {card.inflated.value:.3f}."
    if not training.audio_match:
        detail += " Altered copies of the audio were not searched for."
    unseen = {"speaker": "speakers", "recording": "recordings"}.get(groups[0], "groups")
    return Headline(_tone(findings, "good"), f"{title} on {unseen} it never heard", detail)


def of_leakage(result: "Leakage") -> Headline:
    compared = f"Compared: {listing(result.checked, 12) or 'nothing'}."
    if result.leaks:
        return Headline("error", "The split leaks", compared)
    if errors_in(result.findings):
        return Headline("error", "Nothing was checked", compared)
    if len(result.sides) == 1:
        repeats = (
            f"{counted(len(result.pairs), 'pair of clips repeats', 'pairs of clips repeat')}. {compared}"
        )
        return Headline(_tone(result.findings, "info"), "There is no split to check", repeats)
    if any("accepted" in finding.evidence for finding in result.findings):
        return Headline("warning", "No leak found, other than what was accepted", compared)
    if any(finding.is_gap for finding in result.findings):
        return Headline("warning", "No leak in what could be checked, but not all could be", compared)
    return Headline(_tone(result.findings, "good"), "No leak found", compared)


def of_corpus(result: "CorpusCheck") -> Headline:
    checked = checked_sentence(result)
    found = [each for each in result.findings if each.severity != "info" and not each.is_gap]
    if found:
        title = f"The corpus has {counted(len(found), 'issue')}: {listing((each.code for each in found), 3)}"
        return Headline(_tone(found, "warning"), title, checked)
    if any(each.is_gap for each in result.findings):
        return Headline("warning", "Nothing found in what could be checked, but not all could be", checked)
    return Headline("good", "Nothing wrong was found in the corpus", checked)


def of_comparison(result: "ModelComparison") -> Headline:
    return Headline(_tone(result.findings, "info"), comparison_verdict(result), headline_difference(result))


def of_stress(result: "StressTest") -> Headline:
    """It is never green: a drop that is not shown may still be there, and no limit was set."""
    conditions, model = result.conditions, result.model
    if errors := errors_in(result.findings):
        return Headline("error", "This stress test cannot be trusted", errors[0].message)
    least = min(conditions, key=lambda name: conditions[name].unchanged)
    detail = f"The most predictions change under {least}: {1 - conditions[least].unchanged:.1%}."
    tested = counted(len(conditions), "condition")
    if n_worse := sum(each.is_worse for each in conditions.values()):
        return Headline(
            _tone(result.findings, "info"), f"{model} gets worse under {n_worse} of {tested}", detail
        )
    return Headline(
        _tone(result.findings, "info"), f"{model} is not shown to get worse under {tested}", detail
    )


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
    return Headline(_tone(result.findings, "good"), "The gate catches gross faults", detail)


def of_findings(result: Result, subject: str) -> Headline:
    findings = result.findings
    tone = _tone(findings, "good")
    if tone != "good":
        codes = listing(dict.fromkeys(finding.code for finding in findings if finding.severity != "info"))
        return Headline(tone, f"The {subject} found {tally(findings)}", f"See {codes} below.")
    if any(finding.is_gap for finding in findings) or getattr(result, "untested", None):
        return Headline("warning", "No fault in what could be checked, but not all could be", "")
    return Headline(tone, f"The {subject} found no fault", "That covers its own checks, and nothing more.")
