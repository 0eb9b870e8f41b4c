"""Run every check on one function, in this process."""

from collections.abc import Callable
from dataclasses import replace

from voxeval.audit.metric import input_checks, value_checks
from voxeval.audit.metric.discovery import Discovery, Interpretation
from voxeval.audit.metric.loading import Loaded, load_function
from voxeval.audit.metric.references import (
    REFERENCES,
    Reference,
    average_in,
    families_in,
    of_own,
    resolve,
    words,
)
from voxeval.audit.metric.request import AuditRequest
from voxeval.audit.metric.result import MetricAudit, Outcome
from voxeval.audit.metric.subject import AuditedFunction
from voxeval.audit.metric.trial import MetricTrial
from voxeval.catalogue.audit_metric import REMEDIES
from voxeval.errors import InputError, option
from voxeval.findings import Finding, errors_in
from voxeval.metrics.resolving import as_metric
from voxeval.models.specs import is_own

CHECKS: dict[str, Callable[[MetricTrial], Outcome]] = {
    "values": value_checks.values,
    "conventions": input_checks.conventions,
    "score-ties": value_checks.score_ties,
    "many-rows": value_checks.many_rows,
    "class-counts": value_checks.class_counts,
    "edge-cases": value_checks.edge_cases,
    "settings": value_checks.settings,
    "input-forms": input_checks.input_forms,
    "inputs-unchanged": input_checks.inputs_unchanged,
}
# Once one of these fails, later checks of the value would only find the same fault again.
_FUNDAMENTAL = ("values", "score-ties", "many-rows")
_UNEXPLAINED = ("wrong-value", "crash", "zero-division-crash", "absent-classes")


def stopped(target: str, metric: str | None, finding: Finding, reason: str) -> MetricAudit:
    """Return an audit that got no further than this finding."""
    checks = dict.fromkeys(CHECKS, Outcome(untested=reason)) | {"values": Outcome((finding,), reason)}
    return MetricAudit(target, metric, (), {}, checks)


def run_checks(loaded: Loaded, target: str, request: AuditRequest) -> MetricAudit:
    subject = AuditedFunction(loaded, target, request.arguments)
    discovery = Discovery(subject, request)
    notes: list[Finding] = []
    if request.as_metric:
        readings = [discovery.read(_asked_for(subject, request.as_metric, request))]
    else:
        readings, named = discovery.identify(), _named_for(subject)
        if not readings and named is None:
            discovery.read(REFERENCES["accuracy"])  # raises if the function cannot be called at all
            message = f"{subject.name} matches none of the metrics that voxeval knows. It was not checked."
            finding = Finding("unidentified", "error", message, REMEDIES["unidentified"], subject.place)
            return stopped(target, None, finding, "the metric is not known")
        if named is not None:
            readings, notes = _reconciled(discovery, readings, named)
    trial, outcomes = _best_outcomes(MetricTrial(discovery, readings[0]))
    outcomes["values"] = outcomes["values"]._replace(findings=(*outcomes["values"].findings, *notes))
    reading = trial.reading
    convention = reading.convention.describe()
    convention["returns"] = f"result{reading.path}, tried with {reading.classes} classes"
    computes = tuple(each.metric.name for each in readings if each.is_right)
    return MetricAudit(target, reading.metric.name, computes, convention, outcomes, subject.calls)


def _best_outcomes(trial: MetricTrial) -> tuple[MetricTrial, dict[str, Outcome]]:
    """A function written for lists, as with `set(y_true + y_pred)`, can pass for one of arrays at first."""
    outcomes, listed = _outcomes(trial), trial.called_with(container="list")
    errors = _errors(outcomes)
    is_unexplained = errors and all(error.code in _UNEXPLAINED for error in errors)
    if not (trial.may_take_lists and is_unexplained) or listed.first_failure():
        return trial, outcomes
    if _errors(second := _outcomes(listed)):
        return trial, outcomes
    message = f"It is right on lists, but not on NumPy arrays. {errors[0].message}"
    warning = replace(trial.note("input-form", message, "warning"), evidence=errors[0].evidence)
    return listed, second | {"input-forms": Outcome((warning,))}


def _errors(outcomes: dict[str, Outcome]) -> list[Finding]:
    return errors_in(finding for outcome in outcomes.values() for finding in outcome.findings)


def _outcomes(trial: MetricTrial) -> dict[str, Outcome]:
    outcomes, failed = {}, None
    for name, check in CHECKS.items():
        if failed and name != "inputs-unchanged":
            outcomes[name] = Outcome(untested=f"the check of {failed} failed first")
            continue
        outcomes[name] = check(trial)
        if name in _FUNDAMENTAL and outcomes[name].status == "failed":
            failed = name
    return outcomes


def _asked_for(subject: AuditedFunction, name: str, request: AuditRequest) -> Reference:
    if request.own is not None or is_own(name):
        own = request.own or as_metric(load_function(name))
        return of_own(name, own, takes_ratings=request.takes == "ratings")
    metric, beta = resolve(name, request.beta), request.beta
    takes_beta = any(roles[0].startswith("beta") for roles in subject.parameters.settings.values())
    if "beta" in "".join(words(name)) and beta is None and not takes_beta:
        raise InputError(
            f"{subject.target} has no parameter for beta. Say which it uses with {option('beta')}."
        )
    return metric


def _named_for(subject: AuditedFunction) -> Reference | None:
    """Return the one metric that the function's own name claims."""
    families = set(families_in(subject.name))
    if len(families) != 1:
        return None
    metric, average = resolve(families.pop()), average_in(subject.name)
    return metric.averaged(average) if average else metric


def _reconciled(
    discovery: Discovery, readings: list[Interpretation], named: Reference
) -> tuple[list[Interpretation], list[Finding]]:
    """Hold the function to its name if nothing else fits, and warn if another metric does."""
    subject = discovery.subject
    is_open = average_in(subject.name) is None
    for reading in readings:
        is_f_score = "beta" in subject.name.lower() and reading.metric.beta is not None
        is_related = reading.metric.family == named.family or is_f_score
        if reading.metric.name == named.name or (is_open and is_related):
            return [reading, *(each for each in readings if each is not reading)], []
    claimed = Discovery(subject, replace(discovery.request, as_metric=named.name))
    for metric in (named, named.averaged("macro")) if is_open else (named,):
        try:
            if (reading := claimed.read(metric)).is_right:
                return [reading], []
        except InputError:
            if not readings:
                raise
    if not readings:
        return [claimed.read(named)], []
    message = f"Its name says {named.name}, but it computes {readings[0].metric.name}."
    return readings, [MetricTrial(discovery, readings[0]).note("misleading-name", message, "warning")]
