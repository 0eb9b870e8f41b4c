"""The result of a drill."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from voxeval.columns.group_names import PLAIN_GROUPS, GroupWords
from voxeval.findings import Finding, Result


class Tally(NamedTuple):
    """How often a gate failed in some trials, and the rules that did, the most frequent first."""

    meaning: str
    n_trials: int
    n_failed: int
    rules: list[str]

    @property
    def share(self) -> float:
        return self.n_failed / self.n_trials

    @property
    def is_missed(self) -> bool:
        """Whether the fault usually gets through."""
        return self.share < 0.5


class Need(NamedTuple):
    """What it takes to catch a ``drop`` eight times in ten: so many groups like today's, and perhaps a ``margin``."""

    drop: float
    today: Tally
    n_groups: int | None
    margin: float | None
    group_words: GroupWords = PLAIN_GROUPS

    def __str__(self) -> str:
        today = f"A drop of {self.drop:g} is caught in {self.today.share:.0%} of trials today."
        if self.n_groups is None:
            return f"{today} No number of {self.group_words.many} would make that eight in ten."
        margin = "" if self.margin is None else f", and a baseline with margin = {self.margin:g}"
        return (
            f"{today} To catch it eight times in ten takes about {self.group_words.counted(self.n_groups)} like "
            f"today's{margin}."
        )


class GateDrill(NamedTuple):
    """One gate's figures. ``smallest_drop`` in its ``metric`` is caught eight times in ten; None if none is."""

    metric: str
    n_clips: int
    n_groups: int
    faults: dict[str, Tally]
    equally_good: Tally
    smallest_drop: float | None
    need: Need | None = None
    group_words: GroupWords = PLAIN_GROUPS

    @property
    def false_alarms(self) -> float:
        return self.equally_good.share

    def to_dict(self) -> dict[str, Any]:
        faults = {
            name: {"caught": each.share, "by": each.rules, "trials": each.n_trials, "meaning": each.meaning}
            for name, each in self.faults.items()
        }
        document = {
            "metric": self.metric,
            "n_clips": self.n_clips,
            "n_groups": self.n_groups,
            "faults": faults,
            "false_alarms": self.false_alarms,
            "false_alarms_by": self.equally_good.rules,
            "smallest_drop": self.smallest_drop,
        }
        if (need := self.need) is not None:
            document["drop"] = {
                "drop": need.drop,
                "caught": need.today.share,
                "groups_needed": need.n_groups,
                "margin": need.margin,
            }
        return document


def main_line(metric: str, smallest_drop: float | None) -> str:
    if smallest_drop is None:
        return f"This gate catches no drop in {metric} reliably, however large."
    return f"This gate catches a drop of {smallest_drop:g} or more in {metric}, eight times in ten."


@dataclass(frozen=True)
class Drill(Result):
    """What :func:`drill` found.

    Attributes
    ----------
    gates : dict
        By name, each gate's ``faults`` with the ``share`` of trials that failed and the ``rules`` that did, its share
        of ``false_alarms``, and the ``smallest_drop`` that it catches eight times in ten.
    findings : tuple of Finding
        An error for each gross fault that usually gets through.
    """

    subject = "drill"
    gates: dict[str, GateDrill]
    findings: tuple[Finding, ...]

    def _tables(self) -> dict[str, Callable[[], Any]]:
        faults = [
            {"gate": name, "fault": fault, **figures}
            for name, gate in self.gates.items()
            for fault, figures in gate.to_dict()["faults"].items()
        ]
        return {"faults": lambda: faults}

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "gates": {name: gate.to_dict() for name, gate in self.gates.items()}}
