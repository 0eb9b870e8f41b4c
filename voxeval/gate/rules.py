"""Which rules a gate has."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

from voxeval.errors import InputError, refuse_unknown, unknown
from voxeval.gate.config import Limits, is_named
from voxeval.gate.gate_rule import GateRule
from voxeval.gate.limits import Limit, Part, judge_gap, judge_limit, judge_support
from voxeval.gate.regressions.against import judged_against_ref
from voxeval.gate.regressions.updating import updated
from voxeval.gate.regressions.watching import Watch, watches_of
from voxeval.gate.soundness import (
    SOUNDNESS_RULES,
)
from voxeval.gate.subject import Subject
from voxeval.gate.verdicts import Verdict
from voxeval.metrics.metric import Metric
from voxeval.pipeline.stages import once
from voxeval.scoring.slices import crossed_columns, slices_of

Parts: TypeAlias = Callable[[Subject], dict[str, Part]]


def rules_of(subject: Subject) -> list[GateRule]:
    rules = list(_rules(subject))
    names = [rule.name for rule in rules]
    for name in subject.gate.off:
        if not any(is_named(rule, name) for rule in names) and not name.startswith("no-regression-"):
            raise InputError(f"off: {unknown('rule', name, names)}")
    return rules


def _rules(subject: Subject) -> Iterator[GateRule]:
    gate = subject.gate
    if gate.audit is not None:
        from voxeval.gate.code import judge_code

        yield GateRule("audit-code", "audit", judge_code)
    if gate.check is not None:
        from voxeval.gate.corpus import corpus_rules

        yield from corpus_rules(gate.check)
    if gate.has_no_model:
        return
    yield from SOUNDNESS_RULES
    yield from _limit_rules("", "limit", gate, _whole, partial(_classes, "*"))
    for label, limits in gate.classes.items():
        prefix = "each-class-" if label == "*" else f"class-{label}-"
        yield from _limit_rules(prefix, "class", limits, partial(_classes, label))
    for column, by_slice in gate.slices.items():
        parts = once(partial(_slices, column, by_slice.bands))
        yield from _limit_rules(
            f"slice-{column}-", "slice", by_slice, parts, partial(_slices, column, by_slice.bands, empty=True)
        )
        for metric, gap in by_slice.max_gap.items():
            yield GateRule(f"slice-{column}-max_gap-{metric}", "slice", partial(_gap, metric, gap, parts))
    if gate.baseline is not None:
        for name, watch in watches_of(subject).items():
            yield GateRule(name, "regression", partial(_regression, name, watch))
    if gate.stress is not None:
        from voxeval.gate.stress import stress_checks  # it loads the audio libraries

        yield from (GateRule(name, "stress", check) for name, check in stress_checks(gate.stress).items())


def _limit_rules(
    prefix: str, kind: str, limits: Limits, parts: Parts, supported: Parts | None = None
) -> Iterator[GateRule]:
    for limit in map(Limit._make, limits.each()):
        yield GateRule(f"{prefix}{limit.kind}-{limit.metric}", kind, partial(_limit, limit, parts))
    if limits.min_support is not None:
        yield GateRule(
            f"{prefix}min_support",
            "support",
            _on(supported or parts, partial(judge_support, limits.min_support)),
        )


def _on(parts: Parts, judge: Callable[[dict[str, Part]], Verdict]) -> Callable[[Subject], Verdict]:
    return lambda subject: judge(parts(subject))


def _limit(limit: Limit, parts: Parts, subject: Subject) -> Verdict:
    metric = subject.metric(limit.metric)
    return _judged(metric, parts(subject), partial(judge_limit, limit._replace(metric=metric)))


def _gap(given: str | Metric, most: float, parts: Parts, subject: Subject) -> Verdict:
    metric = subject.metric(given)
    return _judged(metric, parts(subject), partial(judge_gap, metric, most))


def _judged(metric: Metric, parts: dict[str, Part], judge: Callable[[dict[str, Part]], Verdict]) -> Verdict:
    """A limit is for the mean of the runs. Biases would cancel in that, so each run must meet theirs."""
    n_runs = len(next(iter(parts.values())).runs)
    for run in range(n_runs if metric.is_signed and n_runs > 1 else 0):
        alone = {
            f"{name} in run {run + 1}".strip(): part._replace(runs=[part.runs[run]])
            for name, part in parts.items()
        }
        if (verdict := judge(alone)).outcome == "failed":
            return verdict
    return judge(parts)


def _whole(subject: Subject) -> dict[str, Part]:
    return {"": Part([run.scorer for run in subject.scored], group_words=subject.scored[0].group_words)}


def _classes(chosen: str, subject: Subject) -> dict[str, Part]:
    runs = [run.scorer for run in subject.scored]
    if chosen != "*":
        refuse_unknown("class", [chosen], runs[0].support(), runs[0].source)
    if subject.job.table.task.scoring.label_parts != "classes":
        raise InputError("Ratings have no classes. Put this limit under slices, with bands of the label.")
    labels = [*runs[0].support(), *subject.job.trained_labels] if chosen == "*" else [chosen]
    words = subject.scored[0].group_words
    return {f"of class {label!r}": Part(runs, label, words) for label in labels}


def _slices(column: str, bands: list[float], subject: Subject, empty: bool = False) -> dict[str, Part]:
    runs = subject.scored
    edges = {crossed_columns(runs[0].table, column)[-1]: bands} if bands else {}
    words = runs[0].group_words
    return {
        f"for {column} {name!r}": Part(
            [part, *(run.scorer.take(part.positions) for run in runs[1:])], group_words=words
        )
        for name, part in slices_of(runs[0], column, edges, empty=empty).items()
    }


def _regression(name: str, watch: Watch, subject: Subject) -> Verdict:
    if subject.update:
        return updated(subject)[name]
    return watch.verdict(subject) if subject.against is None else judged_against_ref(name, watch, subject)
