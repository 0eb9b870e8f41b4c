"""Checks of how a function treats its input, and notes on its conventions."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from voxeval.audit.metric.candidates import known_order
from voxeval.audit.metric.cases import enlarged
from voxeval.audit.metric.examples import evidence
from voxeval.audit.metric.result import Outcome
from voxeval.audit.metric.trial import MetricTrial
from voxeval.findings import Finding


def conventions(trial: MetricTrial) -> Outcome:
    return Outcome(tuple(_conventions(trial)))


def _conventions(trial: MetricTrial) -> Iterator[Finding]:
    reading, agreed = trial.reading, trial.reading.agreement
    if agreed.scale != 1:
        yield trial.note("convention-percent", "It returns a percentage.")
    if agreed.decimals is not None:
        yield trial.note("convention-rounding", f"It rounds to {agreed.decimals} decimals.")
    elif not agreed.is_exact:
        is_interpolated = reading.metric.is_interpolated
        cause = "another interpolation" if is_interpolated else "an epsilon in a denominator, or float32,"
        message = f"It is off by up to {agreed.gap:.1g}, as {cause} would make it."
        is_harmless = agreed.is_close or is_interpolated
        yield trial.note("convention-epsilon", message, "info" if is_harmless else "warning")
    if reading.metric.average == "per_class":
        message = "It returns a value for each class. No average of them was tested."
        yield trial.note("convention-shape", message)
    elif " " in reading.metric.family:
        yield trial.note("convention-shape", f"It returns the {reading.metric.family}.")
    if name := trial.discovery.other_name(reading):
        message = f"It returns {reading.metric.name} under the name {name!r}."
        yield trial.note("misleading-name", message, "warning")
    convention = reading.convention
    is_guess = known_order(trial.subject, trial.discovery.request) is None
    sides_look_alike = convention.takes in ("labels", "one-hot", "pairs", "batches")
    if is_guess and sides_look_alike and convention.order == "prediction-first":
        message = "It is right only if the predictions come first, and its parameter names do not say so."
        yield trial.note("order-assumed", message, "warning")


def input_forms(trial: MetricTrial) -> Outcome:
    """Warn of input that a caller may well pass, and that gives a wrong figure without an exception."""
    reading, convention = trial.reading, trial.reading.convention
    if not convention.takes_rows or convention.takes == "batches":
        return Outcome(untested="it does not take plain rows")
    probes = []
    if convention.takes in ("labels", "scores", "logits", "ratings") and convention.container in (
        "numpy",
        "torch",
    ):
        sides = () if convention.columns == ("predictions",) else ("predictions",)
        what = f"Predictions of shape {'(n, 1)' if sides else '(n,)'}"
        probes.append(("broadcasting", what, trial.called_with(columns=sides), trial.cases))
    if convention.container in ("numpy", "list"):
        other = "list" if convention.container == "numpy" else "numpy"
        what = "Lists" if other == "list" else "NumPy arrays"
        probes.append(("input-form", what, trial.called_with(container=other), trial.cases))
    if convention.takes == "labels" and "prob" in "".join(convention.roles).lower():
        soft = trial.read_as(classes=2).called_with(takes="scores")
        probes.append(("input-form", "Probabilities", soft, soft.cases))
    is_plain = (convention.truth, convention.labels) == ("labels", "from-zero")
    if not is_plain and not reading.metric.scored:
        plain = trial.called_with(truth="labels", takes="labels", labels="from-zero")
        probes.append(("input-form", "Plain labels from 0", plain, trial.cases))
    if is_plain and convention.container == "numpy" and not reading.metric.is_interpolated:
        large = (enlarged(trial.cases[0], 1200),)
        probes.append(("overflow", "Labels of type uint8", trial.called_with(labels="bytes"), large))
    found = []
    for code, what, probe, cases in probes:
        if (failure := probe.first_failure(cases)) and failure.is_silently_wrong:
            what = f"{what} give a wrong value without an exception."
            found.append(probe.finding(code, what, probe.smallest(failure), "warning"))
    return Outcome(tuple(found))


def inputs_unchanged(trial: MetricTrial) -> Outcome:
    convention, case = trial.reading.convention, trial.cases[0]
    variants = [trial]
    if convention.container == "numpy":
        variants.append(trial.called_with(container="list"))
    if convention.takes_rows and convention.takes == "labels" and case.classes == 2:
        variants.append(trial.called_with(takes="scores"))  # thresholding in place leaves 0 and 1 as they are
    if convention.takes == "matrix":
        variants.append(trial.called_with(labels="floats"))
    for variant in variants:
        called = variant.reading.convention
        arguments, before = called.arguments(case), called.arguments(case)
        if trial.subject.call(arguments).error is not None:
            continue
        for name in called.roles:
            if _plain(arguments[name]) != _plain(before[name]):
                finding = trial.note("changes-inputs", f"It changes the caller's {name}.", "error")
                example = evidence(trial.subject, variant.reading, variant.judge(case), changed=name)
                return Outcome((replace(finding, evidence={**example, "after": _plain(arguments[name])}),))
    return Outcome()


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return np.asarray(value).tolist()
