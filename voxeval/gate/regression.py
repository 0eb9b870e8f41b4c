"""Judge predictions against a baseline's: a metric, paired over groups, and then each class and each group."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from voxeval.data.columns import column_named
from voxeval.data.table import Table
from voxeval.errors import counted, listing
from voxeval.findings import Finding
from voxeval.gate.baselines import UPDATE, keyed_as
from voxeval.gate.config import Baseline
from voxeval.gate.limits import clip_listing
from voxeval.gate.verdicts import Verdict
from voxeval.metrics import Metric
from voxeval.metrics.inputs import Array
from voxeval.scoring.differences import shown_difference
from voxeval.scoring.pairing import Pairing, pair_rows
from voxeval.scoring.scored import ScoredTable, mean_losses
from voxeval.scoring.voting import by_vote
from voxeval.stats.drops import CLASS_NOISE, GROUP_NOISE, collapsed, drop_margin, fell_clearly
from voxeval.stats.jackknife import Jackknife
from voxeval.stats.runs import groups_needed, mean_of
from voxeval.tasks.scorer import Scorer

# How often each test may fail an equally good model. Together they stay within 5%: docs/benchmarks.md.
MAIN_LEVEL, EXTRA_LEVEL, PART_LEVEL = 0.05, 0.002, 0.001
_LEAST_LEAD = 0.1  # over luck, for a group to have something to lose
_LEAD_LEFT = 1 / 3  # of that lead; a group that keeps no more is at about chance
_GRAVE_SHARE = 1 / 3  # of a score; to lose this much is as grave as to double the error
_WIDEST_MARGIN, _SHARE_OF_ERROR, _LEAST_LEVEL_SHARE = 0.025, 0.25, 0.6
_ACCEPT = f"If the change is meant, accept it with '{UPDATE}'."
_REMEDY = f"Find what changed. If training is noisy, give several runs. {_ACCEPT}"


class Paired(NamedTuple):
    """Each run's scorer, now and in the baseline, all of the rows of ``table`` in its order."""

    table: Table
    now: list[Scorer]
    before: list[Scorer]


def paired(
    clips: Sequence[ScoredTable], baseline: Sequence[Table], vote: str | None = None
) -> Paired | Verdict:
    """Return a failure if they are not of the same clips."""
    table, scorer = clips[0]
    keys, before = keyed_as(baseline[0], table), []
    units = {} if vote is None else {vote: table.rows[column_named(table, vote)]}
    for stored in baseline:
        run = replace(stored, rows=table.task.target.typed(stored.rows, ["label", "prediction"]))
        pairing = pair_rows(keys, run, ("the predictions", "the baseline"))
        if pairing.differences:
            return _changed_set(pairing, run)
        rows = run.rows.iloc[pairing.rows].set_axis(table.rows.index).assign(**units)
        before.append(
            ScoredTable.of(replace(run, rows=rows, task=table.task), scorer.groups, scorer.positive)
        )
    now = [by_vote(run, vote) for run in clips]
    return Paired(now[0].table, [run.scorer for run in now], [by_vote(run, vote).scorer for run in before])


def _changed_set(pairing: Pairing, baseline: Table) -> Verdict:
    details = [f"{difference}." for difference in pairing.differences]
    if len(dropped := baseline.rows.drop(index=pairing.rows[pairing.rows >= 0].tolist())):
        wrong = int((dropped["label"] != dropped["prediction"]).sum())
        details.append(
            f"The baseline was wrong on {wrong:,} of the {counted(len(dropped), 'clip')} that are gone."
        )
    summary = "the validation set changed, so it was not compared with the baseline"
    return Verdict.failing("validation-set-changed", summary, details, f"Restore those clips. {_ACCEPT}")


def judge_metric(metric: Metric, level: float, settings: Baseline, pair: Paired) -> Verdict:
    verdict = _judged(metric, level, settings, pair)
    return (
        replace(verdict, findings=(*verdict.findings, *_surprises(pair)))
        if metric.name == pair.table.task.headline
        else verdict
    )


def _surprises(pair: Paired) -> Iterator[Finding]:
    if len(pair.now) < len(pair.before):
        message = f"The baseline has {len(pair.before)} runs, and there are now only {len(pair.now)}."
        yield Finding("fewer-runs", "warning", message, "Check that no run crashed.")
    now, before = (1 - np.mean([run.hits() for run in runs], axis=0) for runs in (pair.now, pair.before))
    if before.sum() >= 20 and before.mean() >= 0.1 and now.mean() <= before.mean() / 5:
        message = f"The mistakes fell from {before.sum():,.0f} to {now.sum():,.0f}, which is seldom real."
        yield Finding("too-good", "warning", message, "Check that the validation clips were not trained on.")


def _judged(metric: Metric, level: float, settings: Baseline, pair: Paired) -> Verdict:
    new, old = ([run.jackknife(metric) for run in runs] for runs in (pair.now, pair.before))
    value, was = mean_of(new).value, mean_of(old).value
    sign = 1 if pair.now[0].higher_is_better(metric) else -1
    drop, error_left = sign * (was - value), abs(metric.bounds[sign > 0] - was)
    margin = min(_WIDEST_MARGIN, _SHARE_OF_ERROR * error_left) if settings.margin is None else settings.margin
    if settings.margin is None:  # a narrower margin stops fewer false alarms, so the test has to stop more
        level *= max(_LEAST_LEVEL_SHARE, margin / _WIDEST_MARGIN)
    figures = {"value": value, "baseline": was, "drop": drop, "limit": margin}
    runs = f" (the means of {len(old)} and {len(new)} runs)" if len(old) + len(new) > 2 else ""
    summary, shown = f"{metric} went from {was:.3f} to {value:.3f}{runs}", abs(shown_difference(was, value))
    if math.isnan(drop):
        return Verdict.failing(
            "regression", f"{summary}, which is undefined", [], "Add clips of each class.", figures
        )
    worsened = mean_losses(pair.now) - mean_losses(pair.before)
    if drop == 0 and not worsened.any():
        return Verdict(f"{metric} is {value:.3f}, as in the baseline", figures=figures)
    if drop <= 0 and worsened.max() <= 0:
        return Verdict(f"{summary}, and no clip got worse", figures=figures)

    has_score = sign > 0 and was > 0
    grave = min(error_left, _GRAVE_SHARE * was) if has_score else error_left
    chance, n_groups = drop_margin(old, new, _by_row(metric, pair), grave, level), new[0].n_groups
    span = metric.bounds[1] - metric.bounds[0]
    low, high = max(drop - chance, -span), min(drop + chance, span)
    figures |= {"low": low, "high": high}
    groups, is_past = counted(n_groups, "group"), drop > margin + 1e-12
    if is_past and drop > chance:
        summary += (
            f": worse by {shown:.3f} [{low:.3f}, {high:.3f}] over {groups}, past the margin {margin:.2g}"
        )
        return Verdict.failing("regression", summary, _broken(pair), _REMEDY, figures)
    if is_past and has_score and metric.name == pair.table.task.headline and value <= was / 2 + 1e-12:
        summary += ": half of it or more is lost, which fails even where the data are too few to be sure"
        return Verdict.failing("regression", summary, _broken(pair), _REMEDY, figures)
    if settings.rule_out is not None and drop + chance > settings.rule_out:
        summary += (
            f", but the data are too few to tell: {groups} cannot rule out a drop of {settings.rule_out:g}"
        )
        remedy = (
            f"That takes {groups_needed(n_groups, chance, settings.rule_out)}; or raise rule_out. {_ACCEPT}"
        )
        return Verdict.failing("too-few-to-tell", summary, _broken(pair), remedy, figures)
    if is_past:
        message = (
            f"The drop of {shown:.3f} in {metric} is past the margin of {margin:.2g}, but {groups} cannot tell it "
            f"from chance. That takes {groups_needed(n_groups, chance, drop)}."
        )
        finding = Finding("too-few-to-tell", "warning", message, "To fail on such a doubt, set rule_out.")
        return Verdict(f"{summary}: worse by {shown:.3f}, which chance could explain", (finding,), figures)
    bound = f"; a drop of more than {max(high, margin):.3f} is ruled out" if chance < 1 else ""
    return Verdict(f"{summary}: no drop past the margin of {margin:.2g}{bound}", figures=figures)


def _by_row(metric: Metric, pair: Paired) -> Jackknife:
    """The difference between the recipes' means, with the rows taken as independent."""
    new, old = (
        mean_of([run.ungrouped().jackknife(metric) for run in runs]) for runs in (pair.now, pair.before)
    )
    return old.minus(new)


def _broken(pair: Paired) -> list[str]:
    worsened = mean_losses(pair.now) - mean_losses(pair.before)
    broken = pair.table.take(np.flatnonzero(worsened > 0))
    if not len(broken):
        return []
    classes = (f"{label} ({size:,})" for label, size in broken.strata.value_counts().items())
    return [
        f"{counted(len(broken), 'clip')} got worse, and {(worsened < 0).sum():,} got better.",
        f"By class: {listing(classes, 4)}.",
        f"Worse: {clip_listing(broken.rows)}.",
    ]


def judge_classes(settings: Baseline, pair: Paired) -> Verdict:
    (measure, parts), runs = pair.now[0].label_shares(), (pair.before, pair.now)
    if not parts:
        return Verdict("there are no classes", skipped=True)
    before, now = (
        np.array([[each[label].value for label in parts] for _, each in (run.label_shares() for run in side)])
        for side in runs
    )
    _, sizes, n_groups = map(np.array, zip(*parts.values(), strict=True))
    fell = _collapsed(before, now, sizes, CLASS_NOISE + GROUP_NOISE / n_groups)
    # With few groups, even the loss of a whole class can be within the allowance for drift.
    for shares in now:
        fell |= (
            (shares == 0) & (n_groups > 1) & fell_clearly(before, shares[None], sizes, PART_LEVEL / len(now))
        )
    falls = _falls(settings, pair, before, now, sizes, fell)
    if not falls:
        return Verdict(f"none of {counted(len(parts), 'class', 'classes')} fell by more than chance allows")
    return _fallen([f"{measure} {list(parts)[code]!r} {how}" for code, how in falls.items()])


def judge_groups(settings: Baseline, pair: Paired) -> Verdict:
    codes = pair.now[0].groups
    sizes = np.bincount(codes)
    before, now = (
        np.array([np.bincount(codes, run.hits()) / sizes for run in runs]) for runs in (pair.before, pair.now)
    )
    fell = _collapsed(before, now, sizes, GROUP_NOISE)
    # From a modest score, even a fall to chance is within the allowance for drift, so that has a test of its own.
    for run, shares in zip(pair.now, now, strict=True):
        for code in np.flatnonzero(~fell & fell_clearly(before, shares[None], sizes, PART_LEVEL / len(now))):
            fell[code] = _fell_to_chance(pair.before, run, np.flatnonzero(codes == code))
    falls = [
        f"the share right for {_group_name(pair.table, int(np.argmax(codes == code)))} {how}"
        for code, how in _falls(settings, pair, before, now, sizes, fell).items()
    ]
    return (
        _fallen(falls)
        if falls
        else Verdict(f"none of {counted(len(sizes), 'group')} fell by more than chance allows")
    )


JUDGES_OF_PARTS = {"classes": judge_classes, "groups": judge_groups}


def _collapsed(before: Array, now: Array, sizes: Array, noise: Array | float) -> Array:
    """Mark the parts that collapsed in any run."""
    return np.asarray(
        np.any([collapsed(before, run[None], sizes, noise, PART_LEVEL / len(now)) for run in now], axis=0)
    )


def _fell_to_chance(before: Sequence[Scorer], now: Scorer, rows: Array) -> bool:
    """A group of one label never has a lead over its own outputs shuffled, so it has none to lose."""
    *old, new = (
        part.hits().mean() - part.chance_hit_rate() for part in (run.take(rows) for run in (*before, now))
    )
    return bool(np.mean(old) >= _LEAST_LEAD and new <= _LEAD_LEFT * np.mean(old))


def _group_name(table: Table, row: int) -> str:
    column = next((name for name in (*table.groups, "path") if name in table), None)
    return f"row {table.rows.index[row]}" if column is None else f"{column} {table.rows[column].iloc[row]!r}"


def _falls(
    settings: Baseline, pair: Paired, before: Array, now: Array, sizes: Array, fell: Array
) -> dict[int, str]:
    """Describe each part that ``fell``, by its column in ``before`` and ``now``, the steepest first."""
    old, worst = before.mean(axis=0), now.min(axis=0)
    falls = {}
    for code in sorted(
        np.flatnonzero(fell & (old - worst > (settings.margin or 0))),
        key=lambda code: worst[code] - old[code],
    ):
        run = f" in {pair.now[now[:, code].argmin()].source}" if len(now) > 1 else ""
        falls[int(code)] = (
            f"fell from {old[code]:.3f} to {worst[code]:.3f} on {counted(int(sizes[code]), 'clip')}{run}"
        )
    return falls


def _fallen(falls: list[str]) -> Verdict:
    return Verdict.failing(
        "regression", listing(falls, 3), [f"Also {fall}." for fall in falls[3:10]], _REMEDY
    )
