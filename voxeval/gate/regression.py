"""Judge predictions against a baseline's, paired clip by clip and tested group by group."""

import math
from dataclasses import replace

import numpy as np

from voxeval.data.columns import column_named
from voxeval.data.table import Table
from voxeval.errors import counted, listing
from voxeval.gate.baselines import UPDATE, keyed
from voxeval.gate.config import Baseline
from voxeval.gate.limits import clip_listing
from voxeval.gate.verdicts import Verdict
from voxeval.metrics.registry import lookup
from voxeval.scoring.pairing import pair_rows
from voxeval.scoring.scored import ScoredTable
from voxeval.scoring.voting import by_vote
from voxeval.stats.comparisons import one_sided_limits
from voxeval.tasks.base import Scorer

_ACCEPT = f"If the change is meant, accept it with '{UPDATE}'."


def judge_regression(
    metric: str, settings: Baseline, clips: ScoredTable, baseline: Table, vote: str | None = None
) -> Verdict:
    rows, differences = pair_rows(keyed(clips.table), baseline, ("the predictions", "the baseline"))
    if differences:
        details = [f"{difference}." for difference in differences]
        if len(dropped := baseline.rows.drop(index=rows[rows >= 0].tolist())):
            wrong = int((dropped["label"] != dropped["prediction"]).sum())
            details.append(
                f"The baseline was wrong on {wrong:,} of the {counted(len(dropped), 'clip')} that are gone."
            )
        summary = "the validation set changed, so it was not compared with the baseline"
        return Verdict.failing("validation-set-changed", summary, details, f"Restore those clips. {_ACCEPT}")

    stored = baseline.rows.iloc[rows].set_axis(clips.table.rows.index)
    units = {} if vote is None else {vote: clips.table.rows[column_named(clips.table, vote)]}
    accepted = replace(baseline, rows=stored.assign(**units), task=clips.table.task)
    now = by_vote(clips, vote).scorer
    before = by_vote(ScoredTable.of(accepted, clips.scorer.groups, now.positive), vote).scorer
    new, old = now.jackknife(metric), before.jackknife(metric)
    better, worse = (old, new) if lookup(metric).higher_is_better else (new, old)
    drop, (least, most) = better.value - worse.value, one_sided_limits(better, worse)
    figures = {"value": new.value, "baseline": old.value, "drop": drop, "limit": settings.margin}
    summary = f"{metric} went from {old.value:.3f} to {new.value:.3f}"
    if math.isnan(drop):
        return Verdict.failing(
            "regression", f"{summary}, which is undefined", [], "Add clips of each class.", figures
        )
    if np.array_equal(now.losses(), before.losses()) and drop == 0:
        return Verdict(f"{metric} is {new.value:.3f}, as in the baseline", figures=figures)
    figures |= {"low": least, "high": most}
    groups = counted(new.n_groups, "group")
    if drop > settings.margin + 1e-12 and least > 0:
        summary += f": worse by {drop:.3f} [{least:.3f}, {most:.3f}] over {groups}, past the margin {settings.margin:g}"
        return Verdict.failing(
            "regression", summary, _broken(now, before), f"Find what changed. {_ACCEPT}", figures
        )
    if most > settings.rule_out:
        summary += (
            f", but the data are too few to tell: {groups} cannot rule out a drop of {settings.rule_out:g}"
        )
        remedy = f"Add speakers to the validation set, or raise rule_out. {_ACCEPT}"
        return Verdict.failing("too-few-to-tell", summary, _broken(now, before), remedy, figures)
    bound = f"a drop of more than {max(most, settings.margin):.3f} is ruled out"
    return Verdict(
        f"{summary}: no regression past the margin of {settings.margin:g}; {bound}", figures=figures
    )


def _broken(now: Scorer, before: Scorer) -> list[str]:
    broken = now.rows[now.losses() > before.losses()]
    if not len(broken):
        return []
    classes = (f"{label} ({size:,})" for label, size in broken["label"].value_counts().items())
    mended = int((now.losses() < before.losses()).sum())
    return [
        f"{counted(len(broken), 'clip')} went from right to wrong, and {mended:,} the other way.",
        f"By class: {listing(classes, 4)}.",
        f"Newly wrong: {clip_listing(broken)}.",
    ]
