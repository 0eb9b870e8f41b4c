"""Limits on scores: of all clips, of each class and of each slice. NaN meets no limit."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from voxeval.columns.group_names import PLAIN_GROUPS, GroupWords
from voxeval.errors import counted, listing
from voxeval.gate.verdicts import Verdict
from voxeval.metrics import Metric
from voxeval.metrics.resolving import as_metric
from voxeval.scoring.slices import gap_between
from voxeval.stats import Interval
from voxeval.stats.runs import interval_over_runs
from voxeval.tasks.scorer import Scorer

_SHOWN = 5
_ROUNDING = 1e-12


class Limit(NamedTuple):
    kind: str
    metric: str | Metric
    limit: float

    def __str__(self) -> str:
        end = {"min_bound": "its lower bound ", "max_bound": "its upper bound "}.get(self.kind, "")
        return f"{end}must be at {'least' if self.kind.startswith('min') else 'most'} {self.limit:.12g}"

    def judged(self, score: Interval) -> float:
        return {"min_bound": score.low, "max_bound": score.high}.get(self.kind, score.value)

    def shown(self, score: Interval) -> str:
        digits = _digits(self.judged(score), self.limit)
        return (
            str(score)
            if digits == 3
            else f"{score.value:.{digits}f} [{score.low:.{digits}f}, {score.high:.{digits}f}]"
        )

    def shown_value(self, value: float) -> str:
        return f"{value:.{_digits(value, self.limit)}f}"

    def rounded_beside(self, value: float) -> str:
        """State a computed limit with the decimals that tell it from the value."""
        return str(self._replace(limit=round(self.limit, _digits(self.limit, value)) + 0.0))

    def slack(self, score: Interval) -> float:
        """Return by how much the limit is met: below 0 it is missed."""
        judged = self.judged(score)
        room = (judged - self.limit if self.kind.startswith("min") else self.limit - judged) + _ROUNDING
        return -math.inf if math.isnan(room) else room


class Part(NamedTuple):
    """Some clips as each training run predicted them, and the class that is scored against the rest, if any."""

    runs: Sequence[Scorer]
    label: str | None = None
    group_words: GroupWords = PLAIN_GROUPS

    @property
    def size(self) -> int:
        return self.runs[0].n_own_rows if self.label is None else self.runs[0].support().get(self.label, 0)

    def interval(self, metric: str | Metric) -> Interval:
        if self.label is not None and not self.size:
            return Interval(math.nan, math.nan, math.nan, 0)
        return interval_over_runs(
            [run.jackknife(metric, self.label) for run in self.runs], as_metric(metric).bounds
        )


def _digits(value: float, limit: float) -> int:
    """Count the decimals that keep a value on its own side of the limit."""
    if not abs(value - limit) > _ROUNDING:
        return 3
    return next(
        (digits for digits in range(3, 12) if (round(value, digits) - limit) * (value - limit) > 0), 12
    )


def judge_limit(limit: Limit, parts: Mapping[str, Part]) -> Verdict:
    """``parts`` are named as they are to be told, such as "of class 'sad'"."""
    scores = {name: part.interval(limit.metric) for name, part in parts.items()}
    ranked = sorted(scores, key=lambda name: limit.slack(scores[name]))
    missed, worst = [name for name in ranked if limit.slack(scores[name]) < 0], scores[ranked[0]]
    among = f", the worst of {len(parts):,}," if len(parts) > 1 else ""
    summary = f"{limit.metric} {ranked[0]}".strip() + f"{among} is {limit.shown(worst)}, and {limit}"
    figures = {**worst.to_dict(), "limit": limit.limit}
    if not missed:
        return Verdict(summary, figures=figures)
    details = [f"Also {name}: {limit.shown(scores[name])}." for name in missed[1:_SHOWN]]
    details += [f"{len(missed):,} of {len(parts):,} miss the limit."] if len(missed) > _SHOWN else []
    if math.isnan(worst.value):
        remedy = (
            "The metric is undefined here: it is 0/0, or a class has no clips. Add clips of that class, or choose "
            "another metric."
        )
    elif limit._replace(kind=limit.kind[:3]).slack(worst) >= 0:
        groups = parts[ranked[0]].group_words.many
        remedy = (
            f"The value meets the limit, but its 95% interval does not. Add {groups}, or improve the model."
        )
    else:
        remedy = "Listen to those clips and check their labels; then improve the model, or change the limit."
    return Verdict.failing("limit-missed", summary, details + evidence(parts[ranked[0]]), remedy, figures)


def judge_gap(metric: Metric, limit: float, parts: Mapping[str, Part]) -> Verdict:
    scores = {name: part.interval(metric) for name, part in parts.items()}
    undefined = [name for name, score in scores.items() if math.isnan(score.value)]
    if undefined or (between := gap_between(scores, metric.higher_is_better)) is None:
        why = f"it is undefined {listing(undefined, 3)}" if undefined else "there is only one slice"
        return Verdict.failing(
            "limit-missed", f"the gap in {metric} is unknown: {why}", [], "Add clips of each kind."
        )
    best, worst, size = between
    gap, figures = size.value, {**size.to_dict(), "limit": limit}
    summary = (
        f"{metric} is {scores[best]} {best} and {scores[worst]} {worst}: "
        f"the gap is {Limit('max', metric, limit).shown(size)}, and must be at most {limit:.12g}"
    )
    if gap <= limit + _ROUNDING:
        return Verdict(summary, figures=figures)
    return Verdict.failing(
        "limit-missed", summary, evidence(parts[worst]), "Train on more clips of the weaker slice.", figures
    )


def judge_support(least: int, parts: Mapping[str, Part]) -> Verdict:
    sizes = dict(sorted(((name, part.size) for name, part in parts.items()), key=lambda item: item[1]))
    smallest = next(iter(sizes))
    summary = f"the support {smallest} is {counted(sizes[smallest], 'clip')}, and must be at least {least:,}"
    figures = {"value": sizes[smallest], "limit": least}
    if sizes[smallest] >= least:
        return Verdict(summary, figures=figures)
    details = [f"Also {name}: {size:,}." for name, size in list(sizes.items())[1:_SHOWN] if size < least]
    return Verdict.failing("too-few-clips", summary, details, "Add validation clips of that kind.", figures)


def evidence(part: Part) -> list[str]:
    """Say what the score rests on, and what pulls it down."""
    scorer, label = part.runs[0], part.label
    size = part.group_words.with_rows(len(scorer), "clip", int(scorer.groups.max()) + 1)
    lines = [f"It was measured on {size}."]
    wrong = scorer.rows[scorer.hits() < 1]
    if label is not None and label in set(scorer.rows["label"].unique()):
        wrong = pd.concat([wrong[wrong["label"] == label], wrong[wrong["prediction"] == label]])
    return (
        [*lines, *scorer.weaknesses(label), f"Clips that it got wrong: {clip_listing(wrong)}."]
        if len(wrong)
        else lines
    )


def clip_listing(rows: pd.DataFrame) -> str:
    return listing(rows["path"].tolist() if "path" in rows else (f"row {row}" for row in rows.index), 3)
