"""Checks of the value: on ordinary input, with other numbers of classes, at the edges and at scale."""

import re
from dataclasses import replace
from time import process_time

import numpy as np

from voxeval.audit.metric import cases
from voxeval.audit.metric.candidates import COSTS, cost_for
from voxeval.audit.metric.judging import CaseVerdict
from voxeval.audit.metric.references import of_beta, resolve
from voxeval.audit.metric.result import Outcome
from voxeval.audit.metric.search import find_failure
from voxeval.audit.metric.trial import MetricTrial
from voxeval.errors import listing, option
from voxeval.findings import Finding, Severity
from voxeval.metrics.settings import base_name

_INTERPOLATED = Outcome(untested="ways to interpolate the equal error rate differ on such input")
_SMALLEST_BATCH = 32  # a fault that takes more rows than this is no fault of ties
_FIRST_SIZE, _LAST_SIZE, _SLOW_SECONDS = 75, 300_000, 0.1


def values(trial: MetricTrial) -> Outcome:
    reading = trial.reading
    failure = trial.first_failure()
    kind = reading.metric.kind
    can_draw = kind == "labels" or (
        kind == "scores" and reading.classes == 2 and not reading.metric.is_interpolated
    )
    if failure is None and can_draw:
        case = find_failure(reading.classes, reading.metric.scored, lambda case: trial.judge(case).is_wrong)
        failure = None if case is None else trial.judge(case)
    return Outcome(() if failure is None else (trial.diagnosis(failure),))


def class_counts(trial: MetricTrial) -> Outcome:
    reading, request = trial.reading, trial.discovery.request
    is_flat = reading.convention.takes in ("figures", "scores", "logits")
    if reading.metric.kind == "ratings":
        return Outcome(untested="ratings have no classes")
    if reading.metric.has_two_classes:
        return Outcome(untested=f"{reading.metric.name} is a metric of two classes")
    if is_flat or reading.convention.labels in ("signs", "booleans"):
        return Outcome(untested="this input can hold only two classes")
    if request.classes:
        return Outcome(untested=f"{option('classes')} fixes them at {request.classes}")
    others = [trial.read_as(classes=count) for count in (2, 3, 4, 7, 20) if count != reading.classes]
    failures = [(other, failure) for other in others if (failure := other.first_failure())]
    for other, failure in failures:
        if failure.got is None:
            continue
        mistake = trial.discovery.explain(other.reading) if other.reading.classes > 2 else None
        if (mistake and mistake.code != "skipped-class") or _is_general(trial, other.reading.classes):
            if other.reading.classes > 7 and re.search("int8|byte", trial.subject.source):
                what = "Pairs of classes do not fit in a byte."
                return Outcome((other.diagnosis(failure, "overflow", what),))
            return Outcome((other.read_as(mistake=mistake).diagnosis(failure),))
        what = f"It is right for {reading.classes} classes, but not for {other.reading.classes}."
        return Outcome((other.finding("class-count", what, other.smallest(failure), "warning"),))
    refused = listing(other.reading.classes for other, _ in failures)
    return Outcome(untested=f"it does not accept {refused} classes" if failures else "")


def _is_general(trial: MetricTrial, classes: int) -> bool:
    """Whether the function lays claim to this many classes, unlike one written for a fixed number."""
    convention = trial.reading.convention
    if classes == 2 or trial.reading.metric.kind == "tags":
        return trial.reading.metric.scored
    if {"class_count", "class_list"} & set(convention.roles.values()):
        return True
    takes_labels = convention.takes_rows and convention.takes == convention.truth == "labels"
    is_two_labels = trial.reading.classes == 2 and takes_labels
    return is_two_labels and not trial.called_with(labels="spaced").first_failure()


def edge_cases(trial: MetricTrial) -> Outcome:
    reading = trial.reading
    if reading.metric.is_interpolated:
        return _INTERPOLATED
    edges = trial.cases[0].undefined_parts() if reading.metric.scored else cases.edges(reading.classes)
    verdicts = [verdict for verdict in map(trial.judge, edges) if not verdict.is_right]
    if crash := _crash_on_lists(trial, verdicts):
        return Outcome((crash,))
    # A case that has two classes shows more than one that has a single row.
    verdicts.sort(key=lambda verdict: verdict.case.scored or verdict.case.without_unused().classes == 1)
    found: dict[tuple[str, bool], Finding] = {}
    for verdict in verdicts:
        code, what = _edge(trial, verdict)
        if (code, verdict.is_wrong) not in found:
            found[code, verdict.is_wrong] = trial.finding(code, what, verdict, _severity(trial, verdict))
    if found.keys() & {("absent-classes", True), ("zero-division-crash", True)}:  # they name the cause
        found = {key: each for key, each in found.items() if key[0] not in ("crash", "wrong-value")}
    return Outcome(tuple(each for (code, wrong), each in found.items() if wrong or (code, True) not in found))


def _severity(trial: MetricTrial, verdict: CaseVerdict) -> Severity:
    """A stated number for 0/0 is harmless. NaN, an exception or a dropped class may not be."""
    if verdict.is_wrong:
        return "error"
    is_number = verdict.got is not None and np.isfinite(verdict.got).all()
    is_loss = trial.reading.metric.family.endswith("_loss")
    is_plain = verdict.excuse == "convention-zero-division" and not is_loss
    return "info" if is_number and is_plain else "warning"


def _crash_on_lists(trial: MetricTrial, verdicts: list[CaseVerdict]) -> Finding | None:
    """Where numpy's integers give NaN for 0/0, Python's raise."""
    listed = trial.called_with(container="list")
    if not trial.may_take_lists or any(verdict.is_wrong for verdict in verdicts) or listed.first_failure():
        return None
    for again in (listed.judge(verdict.case) for verdict in verdicts):
        if again.is_wrong and isinstance(again.answer.error, ArithmeticError):
            return listed.finding(*_edge(listed, again), again)
    return None


def _edge(trial: MetricTrial, verdict: CaseVerdict) -> tuple[str, str]:
    if verdict.excuse == "absent-classes":
        return verdict.excuse, "It has its own rule for a class that is never true or never predicted."
    if verdict.excuse:
        return verdict.excuse, "It has its own answer where the formula meets 0/0 or a single class."
    if isinstance(verdict.answer.error, ArithmeticError):
        return "zero-division-crash", "It divides by zero when a class is never true, predicted or hit."
    case = verdict.case
    is_absent = not case.has_every_class or not (case.scored or case.counts.predicted.all())
    if is_absent and trial.reading.metric.average != "binary":
        return "absent-classes", "It goes wrong when a class is never true or never predicted."
    return "crash" if verdict.answer.error else "wrong-value", "It goes wrong when a class has no hit."


def score_ties(trial: MetricTrial) -> Outcome:
    reading = trial.reading
    if reading.metric.is_interpolated:
        return _INTERPOLATED
    if not reading.metric.scored:
        return Outcome(untested=f"{reading.metric.name} is not a metric of scores")
    if reading.classes > 2 or reading.metric.kind != "scores":
        doubled = [
            replace(c, truth=np.append(c.truth, c.truth[::-1]), output=np.concatenate([c.output] * 2))
            for c in trial.cases
            if reading.metric.kind != "ratings" or 2 * len(c) < _SMALLEST_BATCH
        ]
        probes = [("auc-ties", "It mishandles tied scores.", iter(doubled))]
    else:
        tied, close = cases.with_scores_from((0.25, 0.75)), cases.with_scores_from((0.61231, 0.61234))
        probes = [
            ("auc-ties", "It mishandles tied scores.", tied),
            ("coarse-thresholds", "It cannot tell close scores apart.", close),
        ]
        if not (reading.metric.family.endswith("_loss") or reading.convention.takes.startswith("logit")):
            extreme = cases.with_scores_from((0.0, 1.0))
            probes.append(("wrong-value", "It mishandles scores of 0 and 1.", extreme))
    for code, what, probe in probes:
        if failure := trial.first_failure(probe):
            return Outcome((trial.finding(code, what, trial.smallest(failure)),))
    return Outcome()


def many_rows(trial: MetricTrial) -> Outcome:
    """Grow the input until a call is slow, so that a function that compares all pairs cannot fill the memory."""
    reading, size = trial.reading, _FIRST_SIZE
    if reading.metric.is_interpolated:
        return _INTERPOLATED
    while True:
        case, started = cases.enlarged(trial.cases[0], size), process_time()
        verdict = trial.judge(case)
        seconds = process_time() - started
        if isinstance(verdict.answer.error, MemoryError):
            return Outcome(untested=f"it runs out of memory on {len(case):,} rows")
        if verdict.is_wrong:
            what = "It is right on few rows and wrong on many."
            return Outcome((trial.diagnosis(verdict, "overflow", what),))
        if size >= _LAST_SIZE:
            return Outcome()
        if seconds > _SLOW_SECONDS:
            return Outcome(untested=f"it is right up to {len(case):,} rows, and too slow to try more")
        size = min(size * (2 if seconds > _SLOW_SECONDS / 20 else 4), _LAST_SIZE)


def settings(trial: MetricTrial) -> Outcome:
    """Try another positive class, other betas and other costs, if the function takes them."""
    reading, convention, variants = trial.reading, trial.reading.convention, []
    is_labels = convention.takes_rows and convention.takes == convention.truth == "labels"
    if "positive" in convention.roles.values() and is_labels and reading.metric.average == "binary":
        variants.append(("wrong-positive-class", "class 0 as positive", trial.called_with(labels="reversed")))
    for name, roles in trial.subject.parameters.settings.items():
        if roles == ("beta",) and reading.metric.beta and reading.metric.ratio:
            for beta in (0.5, 3.0):
                other = trial.called_with(constants={**convention.constants, name: beta})
                other = other.read_as(metric=of_beta(beta, reading.metric.average))
                variants.append(("ignored-parameter", f"{name}={beta:g}", other))
    costs = {name: roles[0] for name, roles in trial.subject.parameters.settings.items() if roles[0] in COSTS}
    if costs and reading.metric.has_costs:
        others = {"p_target": 0.3, "c_miss": 2.0, "c_fa": 3.0}
        varied = {
            role: others[role] for role in (each.replace("nontarget", "target") for each in costs.values())
        }
        changed = ", ".join(
            f"{role}={value}" for role, value in (dict(reading.metric.settings) | varied).items()
        )
        metric = resolve(f"{base_name(reading.metric.family)}({changed})")
        constants = {**convention.constants, **{name: cost_for(role, metric) for name, role in costs.items()}}
        variants.append(
            ("ignored-parameter", changed, trial.called_with(constants=constants).read_as(metric=metric))
        )
    for code, setting, other in variants:
        if (failure := other.first_failure()) and not failure.answer.refused:
            mistake = trial.discovery.explain(other.reading) if code == "ignored-parameter" else None
            if mistake and mistake.code != "other-metric":
                return Outcome((other.read_as(mistake=mistake).diagnosis(failure),))
            return Outcome((other.finding(code, f"It is wrong with {setting}.", other.smallest(failure)),))
    return Outcome(
        untested="" if variants else "it takes no beta, cost or positive class that could be varied"
    )
