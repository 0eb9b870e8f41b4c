"""The verdict that a page leads with. What was not checked is never called clean."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from voxeval.errors import counted, listing
from voxeval.findings import SEVERITIES, Finding, errors_in
from voxeval.report.html import Reportable

if TYPE_CHECKING:
    from voxeval.leakage.check import Leakage
    from voxeval.models.predictions import ModelComparison
    from voxeval.models.results import Evaluation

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


def _has_gaps(findings: Sequence[Finding]) -> bool:
    return any(finding.code.endswith(("not-checked", "not-analysed", "not-judged")) for finding in findings)


def of_evaluation(result: "Evaluation") -> Headline:
    name, accuracy, *_ = result.leaderboard[0]
    card, settings, findings = result.models[name], result.settings, result.findings
    if errors := errors_in(findings):
        detail = f"{name} reaches {accuracy.value:.3f}, but the checks found {counted(len(errors), 'error')}."
        return Headline("error", "This score cannot be trusted", detail)
    if not card.versus_null.low > 0:
        detail = f"Its accuracy is {accuracy}; always guessing one class gives {result.null_accuracy:.3f}."
        return Headline("warning", f"{name} is not shown to beat guessing", detail)
    title = f"{name} scores {accuracy.value:.3f}"
    if "split" not in settings:
        detail = "That beats guessing. The training data were not seen, so leakage was not checked."
        return Headline(_tone(findings, "info"), title, detail)
    if not settings["groups"]:
        detail = "That beats guessing. The clips were declared independent, so no speaker was kept apart."
        return Headline(_tone(findings, "info"), title, detail)
    detail = f"That beats guessing, with no {' or '.join(settings['groups'])} on both sides of a split."
    if card.inflated:
        detail += f" A {settings['inflated_split']} would have claimed {card.inflated.value:.3f}."
    if not settings["audio_match"]:
        detail += " Altered copies of the audio were not searched for."
    unseen = {"speaker": "speakers", "recording": "recordings"}.get(settings["groups"][0], "groups")
    return Headline(_tone(findings, "good"), f"{title} on {unseen} it never heard", detail)


def of_leakage(result: "Leakage") -> Headline:
    compared = f"Compared: {listing(result.checked, 12) or 'nothing'}."
    if result.leaks:
        return Headline("error", "The split leaks", compared)
    if len(result.sides) == 1:
        repeats = (
            f"{counted(len(result.pairs), 'pair of clips repeats', 'pairs of clips repeat')}. {compared}"
        )
        return Headline(_tone(result.findings, "info"), "There is no split to check", repeats)
    if _has_gaps(result.findings):
        return Headline("warning", "No leak in what could be checked, but not all could be", compared)
    return Headline(_tone(result.findings, "good"), "No leak found", compared)


def of_comparison(result: "ModelComparison") -> Headline:
    better = result.better["accuracy"]
    title = f"{better} is more accurate" if better else "Neither model is shown to be more accurate"
    return Headline(_tone(result.findings, "info"), title, f"A minus B is {result.metrics['accuracy']}.")


def of_audit(result: Reportable) -> Headline:
    findings = result.findings
    tone = _tone(findings, "good")
    if tone != "good":
        codes = listing(dict.fromkeys(finding.code for finding in findings if finding.severity != "info"))
        return Headline(tone, f"The audit found {tally(findings)}", f"See {codes} below.")
    if _has_gaps(findings) or result.to_dict().get("untested"):
        return Headline("warning", "No fault in what could be checked, but not all could be", "")
    return Headline(tone, "The audit found no fault", "That covers its own checks, and nothing more.")
