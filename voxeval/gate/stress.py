"""The rules of a gate's ``stress`` table. None passes unless the model was run, and went by the altered audio."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from voxeval.data.table import Table
from voxeval.errors import InputError, counted
from voxeval.findings import UNCHECKED, Finding, accepting, errors_in
from voxeval.gate.config import Stress
from voxeval.gate.limits import Limit
from voxeval.gate.subject import Subject
from voxeval.gate.verdicts import Verdict
from voxeval.models.specs import is_own
from voxeval.pipeline.request import Modelling
from voxeval.pipeline.stages import once
from voxeval.pipeline.stress import stress_test
from voxeval.probes.stress.conditions import conditions_named
from voxeval.probes.stress.results import StressTest
from voxeval.stats import Interval

_LEAST_AGREEMENT = 0.9


def stress_checks(settings: Stress) -> dict[str, Callable[[Subject], Verdict]]:
    """Return the checks by the names of their rules."""
    checks: dict[str, Callable[[Subject], Verdict]] = {"stress": _judge_run}
    for condition in settings.conditions:
        for kind, limit in settings.limits_of(condition).items():
            checks[_rule(condition, kind)] = partial(_judge_limit, condition, kind, limit)
    return checks


def _rule(condition: str, kind: str) -> str:
    return f"stress-{condition}-{kind}"


@once
def _result(subject: Subject) -> StressTest:
    gate, settings = subject.gate, subject.gate.stress
    assert settings is not None
    wanted = [
        condition
        for condition in settings.conditions
        if any(gate.why_off(_rule(condition, kind)) is None for kind in settings.limits_of(condition))
    ]
    if not wanted:
        raise InputError('Every condition is off. Switch this rule off too, as "stress*".')
    job, conditions = subject.job, conditions_named(wanted, subject.folder)
    if gate.data is not None:
        return _of_this_rule(stress_test(job, conditions, gate.threshold))
    if settings.model is None or not is_own(settings.model):
        raise InputError(
            "Stored predictions cannot be made again for altered audio. Name the function that made them in the "
            'stress table, as in model = "mine:predict".'
        )
    stored = subject.clips[0].table
    job = job.on_other_table(stored, Modelling(settings.model, keep_fitted=True))
    result = stress_test(job, conditions, gate.threshold)
    findings = accepting([*result.findings, *_other_model(stored, result)], stored.accepted)
    return _of_this_rule(replace(result, findings=findings))


def _of_this_rule(result: StressTest) -> StressTest:
    return replace(result, findings=tuple(each for each in result.findings if each.rule == "stress"))


def _other_model(stored: Table, result: StressTest) -> list[Finding]:
    made = result.predictions.rows
    share = float(stored.task.outputs.unchanged(stored.rows.loc[made.index], made).mean())
    message = (
        f"On the clean audio, {result.model} gives only {share:.1%} of the predictions in {stored.name}."
    )
    remedy = "Stress the model that made them, or make them again."
    return [Finding("other-model", "error", message, remedy)] if share < _LEAST_AGREEMENT else []


def _judge_run(subject: Subject) -> Verdict:
    """A fault of one condition is left to its own rules."""
    result = _result(subject)
    findings = tuple(each for each in result.findings if "condition" not in each.evidence)
    summary = (
        f"{result.model} was run on {counted(len(result.predictions), 'clip')} under "
        f"{counted(len(result.conditions), 'condition')}; on clean audio, {result.task.headline} is {result.clean}"
    )
    if errors := errors_in(findings):
        summary = errors[0].message.rstrip(".")
    return Verdict(summary, findings, result.clean.to_dict(), attached=lambda: {"stress": result.to_dict()})


def _judge_limit(condition: str, kind: str, most_or_least: float, subject: Subject) -> Verdict:
    result = _result(subject)
    own = tuple(each for each in result.findings if each.evidence.get("condition") == condition)
    if faults := errors_in([*(each for each in result.findings if "condition" not in each.evidence), *own]):
        return Verdict(UNCHECKED, tuple(faults))
    stressed, metric = result.conditions[condition], result.task.headline
    if kind == "max_drop":
        worst, score = stressed.worst_drop
        limit = Limit("max", worst, most_or_least)
        summary = f"the drop in {worst} is {limit.shown(score)}, and {limit}"
        figures = {**score.to_dict(), "limit": most_or_least}
    else:
        label, share, n_clips = stressed.least_unchanged
        limit, score = Limit("min", metric, most_or_least), Interval(share, 0, 1, result.clean.n_groups)
        of_label = f" for {label} ({counted(n_clips, 'clip')})" if share < stressed.unchanged else ""
        summary = f"the share of unchanged predictions is {limit.shown_value(share)}{of_label}, and {limit}"
        figures = {"value": share, "limit": most_or_least}
    if limit.slack(score) >= 0:
        return Verdict(summary, own, figures)
    details = [f"The {metric} is {result.clean} on clean audio, and {stressed.score} under {condition}."]
    if flip := stressed.flip:
        label, before, after = map(result.task.target.in_words, (flip.label, flip.before, flip.after))
        details.append(f"{flip.name}, labelled {label!r}, went from {before!r} to {after!r}.")
    remedy = (
        "Add such audio to the training data, or change the limit. To listen, run 'voxeval stress' with "
        "--report-audio."
    )
    failed = Verdict.failing("limit-missed", summary, details, remedy, figures)
    return replace(failed, findings=(*failed.findings, *own))
