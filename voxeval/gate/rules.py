"""The rules of a gate, each of which becomes one test. A rule that cannot be checked fails."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeAlias

from voxeval.data.options import accepted_codes
from voxeval.errors import InputError, options_as_keys, refuse_unknown, unknown
from voxeval.gate.baselines import usual_metrics, write_baseline
from voxeval.gate.config import Baseline, Limits, is_named
from voxeval.gate.limits import Limit, Part, judge_gap, judge_limit, judge_support
from voxeval.gate.regression import Paired, judge_metric, judge_parts
from voxeval.gate.soundness import judge_audio, judge_leakage, judge_null, judge_schema, judge_shortcuts
from voxeval.gate.standards import EXTRA_LEVEL, MAIN_LEVEL, PartsOf, group_parts, label_parts
from voxeval.gate.subject import Subject
from voxeval.gate.verdicts import Verdict
from voxeval.metrics.metric import Metric
from voxeval.pipeline.stages import once
from voxeval.scoring.slices import slices_of
from voxeval.tasks import DEFAULT_TASK, TASKS

Parts: TypeAlias = Callable[[Subject], dict[str, Part]]


class GateRule(NamedTuple):
    """``kind`` gives the test's marker, ``voxeval_KIND``."""

    name: str
    kind: str
    check: Callable[[Subject], Verdict]

    def judge(self, subject: Subject) -> Verdict:
        if (reason := subject.gate.why_off(self.name)) is not None:
            return Verdict(f"switched off: {reason}", skipped=True)
        try:
            # A library's warning says nothing of the model, even where the project makes warnings errors.
            with options_as_keys(), warnings.catch_warnings(action="default"):
                return self.check(subject).accepting(accepted_codes(subject.gate.accept))
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # the team's model may also exit, or skip the test
            return Verdict.of_error(error)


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
    if gate.is_audit_alone:
        return
    yield from _SOUNDNESS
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
        yield from _regression_rules(gate.baseline, subject)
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
    return judge_limit(limit._replace(metric=subject.metric(limit.metric)), parts(subject))


def _gap(metric: str | Metric, most: float, parts: Parts, subject: Subject) -> Verdict:
    return judge_gap(subject.metric(metric), most, parts(subject))


def _whole(subject: Subject) -> dict[str, Part]:
    return {"": Part([run.scorer for run in subject.scored])}


def _classes(chosen: str, subject: Subject) -> dict[str, Part]:
    runs = [run.scorer for run in subject.scored]
    if chosen != "*":
        refuse_unknown("class", [chosen], runs[0].support(), runs[0].source)
    if subject.job.table.task.scoring.label_parts != "classes":
        raise InputError("Ratings have no classes. Put this limit under slices, with bands of the label.")
    labels = [*runs[0].support(), *subject.job.trained_labels] if chosen == "*" else [chosen]
    return {f"of class {label!r}": Part(runs, label) for label in labels}


def _slices(column: str, bands: list[float], subject: Subject, empty: bool = False) -> dict[str, Part]:
    runs = subject.scored
    return {
        f"for {column} {name!r}": Part([part, *(run.scorer.take(part.positions) for run in runs[1:])])
        for name, part in slices_of(runs[0], column, bands, empty=empty).items()
    }


_SOUNDNESS = (
    GateRule("schema", "schema", judge_schema),
    GateRule("leakage", "leakage", judge_leakage),
    GateRule("leakage-audio", "leakage", judge_audio),
    GateRule("shortcuts", "shortcuts", judge_shortcuts),
    GateRule("better-than-null", "null", judge_null),
)


def _regression_rules(settings: Baseline, subject: Subject) -> Iterator[GateRule]:
    stored: list[str] = []
    with suppress(InputError, OSError):  # the rules will tell of it
        stored = [] if subject.update else subject.baseline.metrics
    # The predictions are not read before the rules are named, so the baseline tells the task if the gate does not.
    told = (each for each in TASKS.values() if stored[:1] == [each.headline] and not settings.metrics)
    task = TASKS.get(subject.gate.task) or next(told, DEFAULT_TASK)
    main = settings.metrics or [task.headline]
    levels = dict.fromkeys(main, MAIN_LEVEL / len(main))
    levels |= {name: EXTRA_LEVEL for name in stored if name not in main and not settings.metrics}
    judges = {name: partial(_metric_drop, name, level, settings.rule_out) for name, level in levels.items()}
    for noun, parts_of in ((task.scoring.label_parts, label_parts), ("groups", group_parts)):
        judges[noun] = partial(_part_drops, parts_of, noun)
    for name, judge in judges.items():
        yield GateRule(f"no-regression-{name}", "regression", partial(_against_baseline, judge))


def _against_baseline(judge: Callable[[Subject, Paired], Verdict], subject: Subject) -> Verdict:
    if subject.update:
        return _updated(subject)
    if isinstance(standards := subject.standards, Verdict):
        return standards
    return judge(subject, Paired(subject.scored[0].table, [run.scorer for run in subject.scored], standards))


def _metric_drop(
    metric: str | Metric, level: float, rule_out: float | None, subject: Subject, pair: Paired
) -> Verdict:
    return judge_metric(subject.metric(metric), level, rule_out, pair)


def _part_drops(parts_of: PartsOf, noun: str, subject: Subject, pair: Paired) -> Verdict:
    return judge_parts(parts_of, noun, pair)


@once
def _updated(subject: Subject) -> Verdict:
    settings, vote = subject.gate.baseline, subject.gate.vote
    assert settings is not None
    soundness = (rule for rule in _SOUNDNESS if rule.name != "leakage-audio" and settings.file.exists())
    if failing := next((rule.name for rule in soundness if rule.judge(subject).outcome == "failed"), None):
        raise InputError(
            f"The baseline {settings.file.name} was kept, as the rule {failing} fails. Mend that first."
        )
    watched = list(map(subject.metric, settings.metrics)) or usual_metrics(subject.scored)
    if write_baseline(settings.file, subject.clips, watched, vote):
        return Verdict(
            f"the baseline {settings.file.name} was written, so nothing was compared", skipped=True
        )
    return Verdict(f"the baseline {settings.file.name} is up to date")
