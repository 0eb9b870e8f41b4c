"""What each regression rule watches, and its verdict against all the models of a baseline."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from voxeval.columns.standard import OPTIMISTIC_COLUMN
from voxeval.errors import InputError
from voxeval.findings import errors_in
from voxeval.gate.baselines import ACCEPT, UPDATE
from voxeval.gate.regressions.judging import judge_metric, judge_parts, surprises
from voxeval.gate.regressions.matching import Paired
from voxeval.gate.regressions.movements import moved_most, newly_wrong
from voxeval.gate.regressions.standards import (
    EXTRA_LEVEL,
    MAIN_LEVEL,
    PART_LEVEL,
    PartsOf,
    group_parts,
    label_parts,
)
from voxeval.gate.subject import Subject
from voxeval.gate.verdicts import Verdict
from voxeval.metrics.metric import Metric
from voxeval.tasks import DEFAULT_TASK, TASKS
from voxeval.tasks.thresholds import optimistic_finding

GROWTH = (
    1.25  # with so many times its clips, a later model takes over the reference's share of the false alarms
)


@dataclass(frozen=True)
class Watch(ABC):
    """An equally good model fails it with probability ``level``."""

    level: float

    @abstractmethod
    def judge(self, subject: Subject, pair: Paired, level: float, *, is_latest: bool) -> Verdict: ...

    @abstractmethod
    def shown(self, subject: Subject, verdict: Verdict) -> dict[str, Any]:
        """Give what the reports show of the change since the latest model."""

    def can_judge(self, subject: Subject, pair: Paired) -> bool:
        return True

    def verdict(self, subject: Subject) -> Verdict:
        change = subject.set_change
        if not len(subject.matched[-1].shared):
            return Verdict("the validation set changed, and has no clip of the baseline", change.findings())
        of_latest, *of_earlier = self._verdicts(subject)
        verdict = next((each for each in (of_latest, *of_earlier) if each.outcome == "failed"), of_latest)
        if verdict.outcome != "failed" and of_earlier and of_earlier[-1].figures:
            verdict = replace(verdict, summary=f"{verdict.summary}; {of_earlier[-1].summary}")
        verdict = replace(verdict, attached=lambda: self.shown(subject, of_latest))
        if not (found := change.findings()):
            return verdict
        summary = f"on the shared clips, {verdict.summary}"
        if errors_in(found) and verdict.outcome != "failed":
            summary = "the validation set changed in a way that could hide a fault"
        return replace(
            verdict, summary=summary, findings=(*verdict.findings, *change.findings([main_change(subject)]))
        )

    def _verdicts(self, subject: Subject) -> Iterator[Verdict]:
        """Judge against the latest model, and then ever older ones. All but one test are for gross falls alone."""
        *earlier, latest = subject.pairs
        if not self.can_judge(subject, latest):
            raise InputError(
                f"{subject.baseline.name} lacks the scores that this metric needs. Add them with '{UPDATE}'."
            )
        pairs = [*(pair for pair in earlier if self.can_judge(subject, pair)), latest]
        main = next(pair for pair in pairs if len(pair.table) * GROWTH > len(latest.table))
        for pair in reversed(pairs):
            level = self.level if pair is main else min(self.level, EXTRA_LEVEL)
            verdict = self.judge(subject, pair, level, is_latest=pair is latest)
            yield verdict if pair is latest else _since_reference(verdict)


def _since_reference(verdict: Verdict) -> Verdict:
    remedy = f"Small drops have added up over the updates; the baseline's history shows them. {ACCEPT}"
    errors = tuple(
        replace(each, message=f"since the reference, {each.message}", remedy=remedy)
        for each in errors_in(verdict.findings)
    )
    return replace(verdict, summary=f"since the reference, {verdict.summary}", findings=errors)


@dataclass(frozen=True)
class MetricWatch(Watch):
    """The ``first`` also speaks for the clips, the runs and the history."""

    given: str | Metric
    rule_out: float | None
    first: bool

    def can_judge(self, subject: Subject, pair: Paired) -> bool:
        metric = subject.metric(self.given)
        pair.before.values(
            metric, [run.scorer for run in subject.scored]
        )  # today's faults are told as they are
        try:
            pair.before.values(metric)
        except InputError:
            return False
        return True

    def judge(self, subject: Subject, pair: Paired, level: float, *, is_latest: bool) -> Verdict:
        metric = subject.metric(self.given)
        test = replace(pair.before.of_metric(metric, self.level), level=level)
        verdict = judge_metric(metric, test, self.rule_out if is_latest else None, pair)
        if OPTIMISTIC_COLUMN in pair.table and not metric.needs_scores:
            summary = f"{metric} cannot be compared, as the threshold is now chosen on the scored rows"
            return Verdict(summary, (optimistic_finding(pair.table, "error"),), verdict.figures)
        return replace(verdict, findings=(*verdict.findings, *(surprises(pair) if self.first else ())))

    def shown(self, subject: Subject, verdict: Verdict) -> dict[str, Any]:
        metric, pair, figures = subject.metric(self.given), subject.pairs[-1], verdict.figures
        low, high = sorted(-pair.before.sign(metric) * figures.get(end, math.nan) for end in ("low", "high"))
        change = {
            "metric": metric.name,
            "before": figures["baseline"],
            "now": figures["value"],
            "low": low,
            "high": high,
        }
        if not self.first:
            return {"change": change}
        history = [entry.model_dump() for entry in subject.history]
        return {"change": change, "newly_wrong": newly_wrong(pair), "history": history}


@dataclass(frozen=True)
class PartsWatch(Watch):
    parts_of: PartsOf
    noun: str

    def judge(self, subject: Subject, pair: Paired, level: float, *, is_latest: bool) -> Verdict:
        return judge_parts(self.parts_of, self.noun, level, pair)

    def shown(self, subject: Subject, verdict: Verdict) -> dict[str, Any]:
        return {"moved": moved_most(self.parts_of, subject.pairs[-1])}


def watches_of(subject: Subject) -> dict[str, Watch]:
    """Give them by their rules' names."""
    settings, stored = subject.baseline_settings, list[str]()
    with suppress(InputError, OSError):  # the rules will tell of it
        stored = list(subject.baseline.scores)
    # The predictions are not read before the rules are named, so the baseline tells the task if the gate does not.
    asked = TASKS.get(subject.gate.task)
    tasks = [
        form for each in ([asked] if asked else TASKS.values()) for form in (each, each.of_frames) if form
    ]
    told = (each for each in tasks if stored[:1] == [each.headline] and not settings.metrics)
    task = next(told, asked or DEFAULT_TASK)
    main = settings.metrics or [task.headline]
    levels = dict.fromkeys(main, MAIN_LEVEL / len(main))
    levels |= {name: EXTRA_LEVEL for name in stored if name not in main and not settings.metrics}
    watches: dict[str, Watch] = {
        str(name): MetricWatch(level, name, settings.rule_out, name is main[0])
        for name, level in levels.items()
    }
    for noun, parts_of in ((task.scoring.label_parts, label_parts), ("groups", group_parts)):
        watches[noun] = PartsWatch(PART_LEVEL, parts_of, noun)
    return {f"no-regression-{name}": watch for name, watch in watches.items()}


def main_metrics(subject: Subject) -> list[Metric]:
    return [
        subject.metric(name)
        for name in subject.baseline_settings.metrics or [subject.job.table.task.headline]
    ]


def main_change(subject: Subject) -> str:
    """Give the old and the new score on the shared clips, by the headline metric if the baseline allows no other."""
    pair, metrics = (
        subject.pairs[-1],
        [*main_metrics(subject), subject.metric(subject.job.table.task.headline)],
    )
    for metric in metrics:
        with suppress(InputError):
            was, now = (pair.before.values(metric, runs).mean() for runs in (pair.before.runs, pair.now))
            return f"{metric} went from {was:.3f} to {now:.3f}"
    return "the scores cannot be compared"
