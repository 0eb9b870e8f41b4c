"""The short answer to "is this score real?": what was checked, what was found, and what was not checked."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple

from voxeval.errors import counted
from voxeval.findings import Finding, worst_first

if TYPE_CHECKING:
    from voxeval.scoring.results import Evaluation

Outcome = Literal["passed", "failed", "warning", "accepted", "estimated", "not checked"]

_OF_GROUPS = ("shared-group", "shared-speaker", "groups-not-checked", "not-independent", "scored-on-train")
_OF_COPIES = ("shared-audio", "shared-file", "shared-features", "overlapping-segments", "conflicting-labels")
_OF_SHORTCUTS = ("shortcut", "shortcuts-not-checked", "label-giveaway", "label-copy", "format-predicts-label")


class Check(NamedTuple):
    """One line of a result's checklist.

    Attributes
    ----------
    name : str
    outcome : {"passed", "failed", "warning", "accepted", "estimated", "not checked"}
    summary : str
    """

    name: str
    outcome: Outcome
    summary: str

    def unless(self, findings: Iterable[Finding], codes: Iterable[str]) -> "Check":
        """Let the worst of the findings with these codes speak instead. A mere note does not."""
        for finding in worst_first(each for each in findings if each.code in codes):
            summary = finding.message.partition(". ")[0].rstrip(".")
            if finding.severity == "error":
                return Check(self.name, "failed", summary)
            if finding.severity == "warning":
                return Check(self.name, "not checked" if finding.is_gap else "warning", summary)
            if "accepted" in finding.evidence:
                return Check(self.name, "accepted", summary)
        return self


def checklist_of(result: "Evaluation") -> list[Check]:
    findings = result.findings
    return [
        _groups(result).unless(findings, _OF_GROUPS),
        _copies(result).unless(findings, (*_OF_COPIES, "audio-not-checked")),
        _shortcuts(result).unless(findings, _OF_SHORTCUTS),
        _chance(result),
        Check("Altered audio", "not checked", "'voxeval stress' tries noise, codecs and the like"),
    ]


def _was_trained_here(result: "Evaluation") -> bool:
    training = result.settings.training
    return training is not None and result.leaderboard[0].model not in training.pretrained


def _groups(result: "Evaluation") -> Check:
    name, groups = "Groups apart", result.settings.groups
    if not _was_trained_here(result):
        return Check(
            name, "not checked", "the training data were not seen; 'voxeval leakage' compares the two"
        )
    if any(finding.code == "groups-inferred" for finding in result.findings):
        return Check(name, "estimated", f"{counted(result.n_groups, 'group')} were inferred from the sound")
    if not groups:
        return Check(name, "accepted", "the clips were declared independent")
    return Check(name, "passed", f"no {' or '.join(groups)} stands on both sides of a split")


def _copies(result: "Evaluation") -> Check:
    name, training = "Copies apart", result.settings.training
    if training is None or not _was_trained_here(result):
        return Check(name, "not checked", "the training data were not seen")
    if not training.audio_match:
        return Check(name, "not checked", "the audio was not searched for altered copies")
    return Check(name, "passed", "no clip has a copy, whole or altered, on the other side")


def _shortcuts(result: "Evaluation") -> Check:
    name, shortcuts = "No shortcut", result.shortcuts
    if shortcuts is not None:
        return Check(name, "passed" if shortcuts.has_audio else "not checked", shortcuts.summary)
    if result.settings.training is None:
        return Check(name, "not checked", "a gate, or 'voxeval leakage', probes the audio")
    return Check(name, "not checked", "no audio was probed")


def _chance(result: "Evaluation") -> Check:
    metric, test = result.best.null_test
    summary = f"{metric.replace('_', ' ')} is {test.a:.3f}, against {test.b:.3f}"
    return Check("Beats chance", "passed" if result.best.beats_null else "warning", summary)
