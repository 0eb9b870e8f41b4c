"""Arithmetic on arrays and audio."""

import re

from voxeval.audit.code.library.call import Call, handles
from voxeval.audit.code.values import (
    PREDICTED,
    Facts,
    Mark,
    Step,
    Value,
    collected,
    element_of,
    sequence,
)

_AUGMENTS = re.compile(
    r"augment|pitch_?shift|time_?(stretch|shift|mask)|(add|inject)_?\w*noise|freq\w*_?mask|speed_?(up|change)|"
    r"audiomentations|nlpaug",
    re.IGNORECASE,
)


def alters_audio(call: Call) -> bool:
    if call.name[:1].isupper() or not call.arguments + list(call.keywords.values()):
        return False
    return bool(_AUGMENTS.search(call.name) or (call.name == "__call__" and _AUGMENTS.search(call.path)))


def altered(facts: Facts, step: Step) -> Value:
    facts = facts.without("random").adding(Mark("altered", step))
    return Value(collected(facts) if facts.unit == "table" else facts)


def hardened(facts: Facts, step: Step) -> Value:
    if facts.role == "hard":
        return Value(facts)
    return Value(facts._replace(role="hard").through(step.noting("scores are turned into classes")))


@handles("roll")
def _roll(call: Call) -> Value | None:
    return (
        altered(call.subject.facts, call.step.noting("a time shift"))
        if call.subject.facts.unit == "clip"
        else None
    )


@handles("rand randn normal uniform random random_sample standard_normal randn_like choice randint")
def _random(call: Call) -> Value:
    return Value(Facts().adding(Mark("random", call.step)))


@handles(
    "len range arange zeros ones empty full zeros_like ones_like size linspace isinstance print type dim"
)
def _no_data(_call: Call) -> Value:
    return Value()


@handles("argmax argmin idxmax round around rint round_ sign argsort")
def _to_classes(call: Call) -> Value | None:
    facts = call.subject.facts
    if facts.role == "metric" and "max" in call.name:
        call.ledger.choose(facts, call.step.noting("The best of several scores is picked"), reports=True)
    decimals = call.operands[1].constant if len(call.operands) > 1 and "arg" not in call.name else 0
    return (
        hardened(facts, call.step)
        if facts.role in PREDICTED and (not decimals or "max" in call.name)
        else None
    )


@handles("int")
def _int(call: Call) -> Value:
    return Value(call.subject.facts._replace(labels="number"))


@handles("max topk")
def _max(call: Call) -> Value | None:
    facts = call.subject.facts
    if facts.role == "metric" and facts.unit != "batch" and len(call.operands) == 1:
        call.ledger.choose(facts, call.step.noting("The best of several scores is picked"), reports=True)
        return Value(facts)
    if facts.role in PREDICTED and len(call.operands) > 1 and not call.path.startswith(("numpy", "np")):
        return None if "axis" in call.keywords else sequence([Value(facts), hardened(facts, call.step)])
    return None


@handles("mean std var min max amin amax nanmean nanstd median ptp")
def _statistic(call: Call) -> Value:
    data = call.subject
    axis = call.argument(0 if call.receiver else 1, "axis", "dim")
    axes = [each.constant for each in axis.items or [axis]] if axis else [0]
    if data.facts.unit != "table" or data.facts.role or 0 not in axes:
        return Value(data.facts)
    step = call.step.noting(f"The {call.name} that scales the data is taken over all rows")
    return Value(data.facts.adding(Mark("statistic", step, data.own_rows())))


@handles("unique set")
def _distinct(call: Call) -> Value | None:
    if not call.operands:
        return None
    facts = call.subject.facts.adding(Mark("distinct", call.step))
    if call.name == "unique" and (call.receiver or call.path.startswith("p")):
        facts = facts.adding(Mark("first-seen", call.step))
    return Value(facts)


@handles("isin in1d")
def _membership(call: Call) -> Value:
    return Value(Facts(rows=call.operands[-1].facts.rows)) if len(call.operands) > 1 else Value()


@handles("concatenate concat vstack stack cat row_stack hstack column_stack")
def _concatenate(call: Call) -> Value:
    pieces = call.subject
    facts = pieces.facts
    if facts.unit != "clip" or call.name in ("vstack", "row_stack"):
        facts = collected(facts)._replace(unit="clip" if facts.unit == "clip" else "table")
    result = Value(facts)
    for piece in pieces.members:
        result.entries.update(piece.entries)
    return result


@handles("next")
def _next(call: Call) -> Value:
    return element_of(call.subject)
