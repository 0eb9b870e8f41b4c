"""The tables of what changed since a baseline, as the Markdown summary and the page both show them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from voxeval.errors import counted
from voxeval.report.verdicts import Verdicts
from voxeval.scoring.differences import shown_difference


class ChangeTable(NamedTuple):
    """Its first ``n_names`` columns are text, and the others are figures."""

    title: str
    header: list[str]
    rows: list[list[str]]
    n_names: int = 1
    note: str = ""


def score_table(verdicts: Verdicts) -> ChangeTable | None:
    compared = [each for each in verdicts if "change" in each]
    rows = [
        [_of_gate(each, verdicts) + each["change"]["metric"], *_figures(each["change"]), _outcome(each)]
        for each in compared
    ]
    header = ["Metric", "Before", "Now", "Difference [95% interval]", "Verdict"]
    return ChangeTable("Since the baseline", header, rows) if rows else None


def detail_tables(verdicts: Verdicts) -> Iterator[ChangeTable]:
    moved = [
        [_of_gate(each, verdicts) + part["part"], *_figures(part), f"{part['n_clips']:,}"]
        for each in verdicts
        for part in each.get("moved", ())
    ]
    if moved:
        yield ChangeTable(
            "What moved most", ["Class or group", "Before", "Now", "Difference", "Clips"], moved
        )
    for each in verdicts:
        if (wrong := each.get("newly_wrong")) and wrong["clips"]:
            rows = [[clip[key] for key in ("clip", "label", "before", "now")] for clip in wrong["clips"]]
            note = f"{moved_clips(wrong)}."
            note += f" These are {len(rows)} of the worst." if len(rows) < wrong["n_wrong"] else ""
            title = f"{_of_gate(each, verdicts)}Clips that got worse"
            yield ChangeTable(title, ["Clip", "Label", "Before", "Now"], rows, 4, note)


def moved_clips(wrong: dict[str, Any]) -> str:
    """Most of several runs are right more often than one run is, so these counts need not add up to the change."""
    counts = f"{counted(wrong['n_wrong'], 'clip')} got worse, and {wrong['n_mended']:,} got better"
    return f"{counts}, by the majority of each model's training runs" if wrong["over_runs"] else counts


def _of_gate(verdict: dict[str, Any], verdicts: Verdicts) -> str:
    return f"{verdict['gate']}: " if len({each["gate"] for each in verdicts}) > 1 else ""


def _figures(change: dict[str, Any]) -> list[str]:
    before, now = change["before"], change["now"]
    if None in (before, now):
        return ["undefined" if each is None else f"{each:.3f}" for each in (before, now, None)]
    difference = f"{shown_difference(now, before):+.3f}"
    if None not in (change.get("low"), change.get("high")):
        difference += f" [{change['low']:+z.3f}, {change['high']:+z.3f}]"
    return [f"{before:.3f}", f"{now:.3f}", difference]


def _outcome(verdict: dict[str, Any]) -> str:
    codes = {finding["code"] for finding in verdict["findings"]}
    if verdict["outcome"] == "failed":
        return "failed"
    if "fall-accepted" in codes:
        return "drop accepted"
    if "baseline-updated" in codes:
        return "updated"
    return "passed, drop not significant" if "too-few-to-tell" in codes else "passed"
