"""The short answer to "is this score real?": what was checked, what was found, and what was not checked."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Literal, NamedTuple

from voxeval.catalogue import CODES
from voxeval.columns.group_names import GroupWords
from voxeval.errors import counted
from voxeval.findings import Finding, worst_first
from voxeval.leakage.cues import Shortcuts
from voxeval.scoring.differences import scope_of
from voxeval.stats import Comparison

Outcome = Literal["passed", "failed", "warning", "accepted", "estimated", "not checked"]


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

    def unless(self, findings: Iterable[Finding], codes: Sequence[str]) -> "Check":
        """Let the worst of the findings with these codes speak instead. A mere note does not."""
        for finding in worst_first(each for each in findings if each.code in codes):
            summary = finding.message.partition(". ")[0].rstrip(".")
            summary = (
                summary[0].lower() + summary[1:] if summary.startswith(("The ", "No ", "A ")) else summary
            )
            if finding.severity == "error":
                return Check(self.name, "failed", summary)
            if finding.severity == "warning":
                return Check(self.name, "not checked" if finding.is_gap else "warning", summary)
            if "accepted" in finding.evidence:
                return Check(self.name, "accepted", summary)
            if finding.is_gap:
                return Check(self.name, "not checked", summary)
        return self


class Separation(NamedTuple):
    """How a model that was trained here was kept from its held-out clips."""

    columns: tuple[str, ...]
    n_groups: int
    searched_for_copies: bool
    is_estimate: bool


def checklist_of(
    findings: Sequence[Finding],
    separation: Separation | None,
    shortcuts: Shortcuts | None,
    null_test: tuple[str, Comparison],
    groups: GroupWords,
    altered_audio: tuple[Outcome, str] = ("not checked", "'voxeval stress' tries noise, codecs and the like"),
) -> list[Check]:
    metric, test = null_test
    against_chance = (
        f"{metric.replace('_', ' ')} is {test.a:.3f}; chance is {test.b:.3f}{scope_of(test, groups)}"
    )
    return [
        _groups(separation, findings),
        _amended(Check("Copies apart", *_copies(separation)), findings),
        _amended(Check("No shortcut", *_shortcuts(shortcuts)), findings),
        _amended(Check("Beats chance", "passed" if test.low > 0 else "warning", against_chance), findings),
        _amended(Check("Altered audio", *altered_audio), findings),
    ]


def _amended(check: Check, findings: Sequence[Finding]) -> Check:
    return check.unless(findings, [code for code, entry in CODES.items() if entry.checklist == check.name])


def _groups(separation: Separation | None, findings: Sequence[Finding]) -> Check:
    check = partial(Check, "Groups apart")
    if separation is None:
        told = check("not checked", "the training data were not given; run 'voxeval leakage TRAIN TEST'")
    elif separation.is_estimate:
        told = check("estimated", f"{counted(separation.n_groups, 'group')}, inferred from the sound")
        findings = [each for each in findings if not each.is_gap or each.severity == "error"]
    elif separation.columns:
        told = check("passed", f"no {' or '.join(separation.columns)} is on both sides of a split")
    else:
        told = check("accepted", "the clips were declared independent")
    return _amended(told, findings)


def _copies(separation: Separation | None) -> tuple[Outcome, str]:
    if separation is None:
        return "not checked", "the training data were not given"
    if not separation.searched_for_copies:
        return "not checked", "the audio was not searched for altered copies"
    return "passed", "no clip was found to have a copy on the other side"


def _shortcuts(shortcuts: Shortcuts | None) -> tuple[Outcome, str]:
    if shortcuts is None:
        return "not checked", "no audio was checked for shortcuts"
    return "passed" if shortcuts.has_audio else "not checked", shortcuts.summary
