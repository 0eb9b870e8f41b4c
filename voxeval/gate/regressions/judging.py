"""Judge predictions against the limits that a baseline sets: a metric, and then each label and each group."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from voxeval.columns.group_names import counted_groups, groups_in_words
from voxeval.errors import counted, listing
from voxeval.findings import Finding
from voxeval.gate.baselines import ACCEPT
from voxeval.gate.limits import Limit, clip_listing
from voxeval.gate.regressions.matching import Paired
from voxeval.gate.regressions.movements import part_in_words
from voxeval.gate.regressions.standards import PartsOf
from voxeval.gate.verdicts import Verdict
from voxeval.metrics import Metric
from voxeval.metrics.inputs import Array
from voxeval.scoring.differences import shown_difference
from voxeval.scoring.scored import mean_losses
from voxeval.stats import Comparison
from voxeval.stats.drops import DropTest, Fall
from voxeval.stats.runs import comparison_over_runs
from voxeval.tasks.parts import Parts

_REMEDY = (
    "Find what changed in the model or the data. If scores vary between training runs, give the gate the "
    f"predictions of several runs. {ACCEPT}"
)
_LISTED = 10


def surprises(pair: Paired) -> Iterator[Finding]:
    old, new = pair.before.runs, pair.now
    if len(new) < len(old):
        message = f"The baseline has {len(old)} runs, and there are now only {len(new)}."
        yield Finding("fewer-runs", "warning", message, "Check that no run crashed.")
    now, before = (1 - np.mean([run.hits() for run in runs], axis=0) for runs in (new, old))
    if before.sum() >= 20 and before.mean() >= 0.1 and now.mean() <= before.mean() / 5:
        message = (
            f"The mistakes fell from {before.sum():,.0f} to {now.sum():,.0f}, which is more often a leak than a "
            "real gain."
        )
        yield Finding("too-good", "warning", message, "Check that the validation clips were not trained on.")


def judge_metric(metric: Metric, test: DropTest, rule_out: float | None, pair: Paired) -> Verdict:
    old, new = ([run.jackknife(metric) for run in runs] for runs in (pair.before.runs, pair.now))
    values, sign = np.array([run.value for run in new]), pair.before.sign(metric)
    value, was = float(values.mean()), float(np.mean([run.value for run in old]))
    drop = sign * (was - value)
    figures = {"value": value, "baseline": was, "drop": drop}
    runs = f" (the means of {len(old)} and {len(new)} runs)" if len(old) + len(new) > 2 else ""
    summary = f"{metric} went from {was:.3f} to {value:.3f}{runs}"
    if math.isnan(drop):
        return Verdict.failing(
            "regression", f"{summary}, which is undefined", [], "Add clips of each class.", figures
        )

    def against_limit(drop: float, allowed: float) -> str:
        limit = Limit("min" if sign > 0 else "max", metric, was - sign * allowed)
        return limit.rounded_beside(was - sign * drop)

    allowed = float(test.allowed(len(new))[0])
    paired = comparison_over_runs(*((old, new) if sign > 0 else (new, old)), metric.bounds)
    figures |= {"limit": allowed, "low": paired.low, "high": paired.high}
    worsened = mean_losses(pair.now) - mean_losses(pair.before.runs)
    if falls := test.falls(sign * (was - values[:, None])):
        (fall,) = falls
        if fall.run is not None:
            summary = f"{metric} went from {was:.3f} to {values[fall.run]:.3f} in {pair.now[fall.run].source}"
        summary += f", and {against_limit(fall.drop, fall.allowed)}"
        figures |= {"drop": fall.drop, "limit": fall.allowed}
        origin = (
            f"The limit allows a drop of {fall.allowed:.3f}, from the baseline's noise and its key 'margin'."
        )
        details = [_difference(pair, paired, runs), origin, *_broken(pair, worsened)]
        return Verdict.failing("regression", summary, details, _REMEDY, figures)
    if drop == 0 and not worsened.any():
        return Verdict(f"{metric} is {value:.3f}, as in the baseline", figures=figures)
    if rule_out is not None and paired.high > rule_out and (drop > 0 or worsened.max() > 0):
        groups = counted_groups(pair.table, paired.n_groups)
        summary += f", but {groups} are too few to rule out a drop of {rule_out:g}"
        remedy = f"Add {groups_in_words(pair.table, paired.n_groups)}, or raise the gate's rule_out. {ACCEPT}"
        return Verdict.failing("too-few-to-tell", summary, _broken(pair, worsened), remedy, figures)
    summary += f", and {against_limit(drop, allowed)}"
    if drop <= test.margin + 1e-12:
        return Verdict(summary, figures=figures)
    shown = abs(shown_difference(was, value))
    message = f"The drop of {shown:.3f} in {metric} may be real, but chance could explain it on so few clips."
    groups = groups_in_words(pair.table, paired.n_groups)
    remedy = (
        f"'voxeval drill --drop {shown:.3f}' says how many {groups} it takes to detect it. To fail whenever a drop "
        "of some size cannot be ruled out, set the gate's rule_out to that size."
    )
    return Verdict(summary, (Finding("too-few-to-tell", "warning", message, remedy),), figures)


def _difference(pair: Paired, paired: Comparison, runs: str) -> str:
    shown, groups = shown_difference(paired.a, paired.b), counted_groups(pair.table, paired.n_groups)
    return f"It is worse by {shown:.3f} [{paired.low:.3f}, {paired.high:.3f}] over {groups}{runs}."


def _broken(pair: Paired, worsened: Array) -> list[str]:
    broken = pair.table.take(np.flatnonzero(worsened > 0))
    if not len(broken):
        return []
    classes = (f"{label} ({size:,})" for label, size in broken.strata.value_counts().items())
    return [
        f"{counted(len(broken), 'clip')} got worse, and {(worsened < 0).sum():,} got better.",
        f"By class: {listing(classes, 4)}.",
        f"Worse: {clip_listing(broken.rows)}.",
    ]


def judge_parts(parts_of: PartsOf, noun: str, level: float, pair: Paired) -> Verdict:
    """``noun`` is what the parts are called, such as "classes"."""
    tests = [replace(test, level=level) for test in pair.before.of_parts(parts_of)]
    kinds = list(zip(*map(parts_of, pair.now), strict=True))
    falls = [
        (fall, runs[0], test.noise.shares[:, fall.figure].mean())
        for test, runs in zip(tests, kinds, strict=True)
        for fall in test.falls(test.noise.shares.mean(axis=0) - np.array([run.shares for run in runs]))
    ]
    if not falls:
        can_fail = tests[0].allowed(len(pair.now)) < tests[0].noise.shares.mean(axis=0)
        named = groups_in_words(pair.table, len(can_fail)) if noun == "groups" else noun
        summary = f"none of the {named} fell under its limit"
        if not can_fail.all():
            summary += f"; {np.count_nonzero(~can_fail):,} of {len(can_fail):,} have too few correct clips to be tested"
        return Verdict(summary)
    told = [_in_words(*each, pair) for each in falls[:_LISTED]]
    details = [f"Also {each}." for each in told[1:]]
    details += [f"{len(falls):,} fell in all."] if len(falls) > _LISTED else []
    fall, _, was = falls[0]
    figures = {"value": was - fall.drop, "baseline": was, "drop": fall.drop, "limit": fall.allowed}
    return Verdict.failing("regression", told[0], details, _REMEDY, figures)


def _in_words(fall: Fall, parts: Parts, was: float, pair: Paired) -> str:
    now, clips = max(was - fall.drop, 0), counted(int(parts.sizes[fall.figure]), "clip")
    run = "" if fall.run is None else f" in {pair.now[fall.run].source}"
    limit = Limit("min", "", was - fall.allowed).rounded_beside(now)
    return f"{part_in_words(parts, fall.figure, pair)} fell from {was:.3f} to {now:.3f} on {clips}{run}, and {limit}"
