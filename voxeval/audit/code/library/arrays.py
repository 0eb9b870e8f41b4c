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

_BEST_OF_SEVERAL = "The best of several scores is picked"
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
def _random(call: Call) -> Value | None:
    if call.option("replace") is False:
        return None
    return Value(Facts().adding(Mark("random", call.step)))


@handles("range arange linspace logspace trange")
def _range(call: Call) -> Value:
    return Value(element=Value(Facts().adding(Mark("counted", call.step)), maker="range"))


@handles("print info")
def _print(call: Call) -> Value:
    if call.facts.role == "metric":
        call.ledger.caption(call.facts, call.shown_as())
    return Value()


@handles("max min argmin idxmin nlargest")
def _pick(call: Call) -> None:
    """Recognise the best of several scores, as a key or as the least error."""
    key = call.argument(None, "key")
    facts = (
        call.apply(key, [element_of(call.subject)]).facts if key and key.definition else call.subject.facts
    )
    picks = key is not None or (call.name != "max" and len(call.operands) == 1)
    if picks and facts.role == "metric" and call.subject.facts.unit != "batch":
        call.ledger.choose(facts, call.step.noting(_BEST_OF_SEVERAL), reports=True)


@handles("len zeros ones empty full zeros_like ones_like size isinstance type dim")
def _no_data(_call: Call) -> Value:
    return Value()


@handles("argmax argmin idxmax round around rint round_ sign argsort")
def _to_classes(call: Call) -> Value | None:
    facts = call.subject.facts
    if facts.role == "metric" and "max" in call.name:
        call.ledger.choose(facts, call.step.noting(_BEST_OF_SEVERAL), reports=True)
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
        call.ledger.choose(facts, call.step.noting(_BEST_OF_SEVERAL), reports=True)
        return Value(facts)
    if call.path == "max" and len(call.arguments) == 2 and call.facts.role == "metric":  # a running best
        call.ledger.choose(call.facts, call.step.noting(_BEST_OF_SEVERAL), reports=True)
    if facts.role in PREDICTED and len(call.operands) > 1 and not call.path.startswith(("numpy", "np")):
        return None if "axis" in call.keywords else sequence([Value(facts), hardened(facts, call.step)])
    return None


@handles("mean std var min max amin amax nanmean nanstd median ptp")
def _statistic(call: Call) -> Value:
    data = call.subject
    axis = call.argument(0 if call.receiver else 1, "axis", "dim")
    axes = [each.constant for each in axis.items or [axis]] if axis else [0]
    is_table = data.facts.unit == "table" or (axis and not data.facts.unit)
    if not is_table or data.facts.role or 0 not in axes:
        return Value(data.facts)
    step = call.step.noting(f"The {call.name} that is applied to the data is taken over all rows")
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
    by_row = call.name in ("vstack", "row_stack") or call.option("axis") == 0
    if facts.unit != "clip" or (by_row and any(not piece.facts.unit for piece in pieces.members)):
        facts = collected(facts)  # a clip that is stacked on an empty array is the first of many
    elif by_row:
        facts = collected(facts)._replace(unit="clip")
    result = Value(facts)
    for piece in pieces.members:
        result.entries.update(piece.entries)
    return result


@handles("next")
def _next(call: Call) -> Value:
    return element_of(call.subject)
