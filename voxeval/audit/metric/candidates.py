"""The calling conventions worth trying for a function, likeliest first."""

import re
from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec
from itertools import islice, product

from voxeval.audit.metric.conventions import Convention
from voxeval.audit.metric.parameters import CLASS_SCORES
from voxeval.audit.metric.references import Reference
from voxeval.audit.metric.request import AuditRequest
from voxeval.audit.metric.subject import AuditedFunction
from voxeval.errors import InputError, option

_TORCH = re.compile(
    r"torch|Tensor|\bF\.|dim ?=|"
    r"\.(float|long|int|double|cpu|detach|numel|eq|topk|view|size|type|t|clamp|unsqueeze)\(|\)\.(sqrt|abs|log|pow)\("
)
_ROWS_PREDICTED = re.compile(
    r"rows?\W+((are|is|hold|the|for)\W+){0,2}pred|\[\s*pred\w*\s*(,|\]\[)\s*(true|actual)"
)
COSTS = {"p_target": 0.05, "p_nontarget": 0.95, "c_miss": 1.0, "c_fa": 1.0}
_FIXED = {"threshold": 0.5, "epsilon": 1e-9, "batch_size": 4}
_MOST_BINDINGS = 9
_OTHER_TASKS = {
    "tags": [("multi-hot", "score-rows"), ("multi-hot", "logit-rows")],
    "ratings": [("ratings", "ratings")],
}


def containers(subject: AuditedFunction, request: AuditRequest) -> list[str]:
    """torch takes a second to import, so it is tried only on a sign of it."""
    has_torch = find_spec("torch") is not None
    if request.container == "torch" and not has_torch:
        raise InputError(f"{option('container', 'torch')} needs torch. Install it, or choose numpy.")
    if request.container:
        return [request.container]
    names = getattr(subject.function, "__globals__", {})
    wants_torch = _TORCH.search(subject.source) or "torch" in names or hasattr(subject.function, "forward")
    if has_torch and wants_torch:
        return ["numpy", "list", "torch", "pandas"]
    return ["numpy", "list", "pandas"]


def known_order(subject: AuditedFunction, request: AuditRequest) -> str | None:
    return request.order or subject.parameters.order


def usual(
    subject: AuditedFunction, request: AuditRequest, metric: Reference, classes: int
) -> Iterator[Convention]:
    forms = list(_forms(subject, request, metric, classes))
    bindings = list(islice(_bindings(subject, request, metric), _MOST_BINDINGS))
    for container, (truth, takes), (roles, constants) in product(
        containers(subject, request), forms, bindings
    ):
        # A DataFrame sums by column where an array sums it all, which would turn a micro average into a right one.
        if container == "pandas" and not request.container and {"one-hot", "multi-hot"} & {truth, takes}:
            continue
        for order in _orders(subject, request, takes):
            labels, scores_of = request.labels or "from-zero", 0 if request.scores_of == 0 else 1
            yield Convention(roles, constants, takes, truth, order, container, labels, scores_of=scores_of)


def unusual(
    subject: AuditedFunction, request: AuditRequest, metric: Reference, classes: int
) -> Iterator[Convention]:
    """Other label values and column vectors, which could excuse a mistake if they were tried earlier."""
    styles = ["floats", "signs", "booleans"] if classes == 2 else ["floats", "from-one", "text"]
    for convention in usual(subject, request, metric, classes):
        if convention.container == "pandas":
            continue
        is_flat = convention.truth == "labels" and convention.takes in ("labels", "scores", "logits")
        if not request.labels:
            yield from (replace(convention, labels=style) for style in (styles if is_flat else styles[:1]))
        if convention.takes_rows and (is_flat or convention.takes == "ratings"):
            yield replace(convention, columns=("truth", "predictions"))
            yield replace(convention, columns=("predictions",))
        if convention.takes_rows and convention.truth == "labels":
            yield replace(convention, columns=("truth",))


def _orders(subject: AuditedFunction, request: AuditRequest, takes: str) -> list[str]:
    if order := known_order(subject, request):
        return [order]
    if takes == "matrix":
        return ["prediction-first" if _ROWS_PREDICTED.search(subject.source.lower()) else "truth-first"]
    return ["truth-first"] if takes.endswith("figures") else ["truth-first", "prediction-first"]


def _forms(
    subject: AuditedFunction, request: AuditRequest, metric: Reference, classes: int
) -> Iterator[tuple[str, str]]:
    data = subject.parameters.data
    if metric.kind in _OTHER_TASKS:
        forms = _OTHER_TASKS[metric.kind] if "first" in data.values() else []
    elif "first" in data.values():
        forms = _row_forms(" ".join(data).lower(), metric, classes, request.takes)
    elif "whole" in data.values():
        wholes = ["matrix", "pairs", "batches"]
        if re.search("batch|loader", " ".join(data).lower()):
            wholes = ["batches"]
        elif metric.family == "null_accuracy":
            wholes.insert(0, "labels")
        forms = [("labels", whole) for whole in wholes if not metric.scored or whole in ("pairs", "batches")]
    elif set(data.values()) == CLASS_SCORES.keys():
        forms = [("labels", "scores"), ("labels", "logits")] if metric.scored and classes == 2 else []
    else:
        figures = ["figures", "class-figures"] if classes == 2 else ["class-figures"]
        forms = [("labels", each) for each in figures if not metric.scored]
    return (form for form in forms if request.takes in (None, form[1]))


def _row_forms(names: str, metric: Reference, classes: int, asked: str | None) -> list[tuple[str, str]]:
    soft = ["score-rows", "logit-rows"]
    if classes == 2:
        soft = ["scores", "logits", *soft]
    if "logit" in names or metric.family == "hinge_loss":
        soft.sort(key=lambda form: not form.startswith("logit"))
    forms = [("labels", form) for form in soft] + [
        ("one-hot", form) for form in soft if form.endswith("rows")
    ]
    if metric.scored:
        return forms
    hard = [("labels", "labels"), ("one-hot", "one-hot"), ("one-hot", "labels"), ("batches", "batches")]
    if "batches" in names and not asked:
        return hard[-1:]
    if re.search(r"one_?hot|_oh\b", names) and not asked:
        return [form for form in hard + forms if "one-hot" in form] + [("labels", "one-hot")]
    return forms + hard if re.search("prob|logit|score", names) else hard[:1] + forms + hard[1:]


def _bindings(
    subject: AuditedFunction, request: AuditRequest, metric: Reference
) -> Iterator[tuple[dict[str, str], dict[str, object]]]:
    parameters = subject.parameters
    options = [
        [
            (name, *choice)
            for role in dict.fromkeys(roles)
            for choice in _choices(subject, request, metric, name, role)
        ]
        for name, roles in parameters.settings.items()
    ]
    for chosen in product(*options):
        roles = {name: role for name, role, _ in chosen if role not in ("constant", "default")}
        constants = {name: value for name, role, value in chosen if role == "constant"}
        yield {**parameters.data, **roles}, {**constants, **request.arguments}


def cost_for(role: str, metric: Reference) -> float:
    costs = COSTS | dict(metric.settings)
    return round(1 - costs["p_target"], 12) if role == "p_nontarget" else costs[role]


def _choices(
    subject: AuditedFunction, request: AuditRequest, metric: Reference, name: str, role: str
) -> list[tuple[str, object]]:
    """Return what to try for one setting: a role, a constant, or its own default."""
    required, default = subject.parameters.is_required(name), subject.parameters.all[name].default
    leave: list[tuple[str, object]] = [] if required else [("default", None)]
    if role in ("beta", "beta_squared"):
        if leave and not (request.as_metric and metric.beta):
            return leave
        return [("constant", (metric.beta or 1.0) ** (1 if role == "beta" else 2))]
    if role == "average":
        if leave and not (request.as_metric and metric.average and isinstance(default, str | None)):
            return leave
        return [("constant", None if metric.average == "per_class" else metric.average or "macro"), *leave]
    if role in COSTS:
        return leave if leave and not metric.has_costs else [("constant", cost_for(role, metric))]
    if role in _FIXED:
        return leave or [("constant", _FIXED[role])]
    if role == "class_count" or required:
        return [(role, None), *leave]
    if role == "positive" and default != 0 and metric.average == "binary":
        return [(role, None), *leave]
    return [*leave, (role, None)] if role == "class_list" else leave
