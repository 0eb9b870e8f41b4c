"""Arithmetic on arrays and audio."""

import re

from voxeval.audit.code.library.call import Call, handles
from voxeval.audit.code.values import PREDICTED, Facts, Mark, Step, Value, collected, element_of, sequence

_BEST_OF_SEVERAL = "The best of several scores is picked"
_AUGMENTS = re.compile(
    r"augment|pitch_?shift|time_?(stretch|shift|mask|warp)|(add|inject)_?\w*noise|freq\w*_?mask|"
    r"speed_?(up|change|perturb)|(change|shift)_?(pitch|speed)|"
    r"audiomentations|nlpaug",
    re.IGNORECASE,
)


def alters_audio(call: Call) -> bool:
    if call.name[:1].isupper() or not call.arguments + list(call.keywords.values()):
        return False
    if call.name in ("noise", "stretch") and call.subject.facts.unit == "clip":
        return True
    return bool(_AUGMENTS.search(call.name) or (call.name == "__call__" and _AUGMENTS.search(call.path)))


def altered(facts: Facts, step: Step) -> Value:
    facts = facts.without("random").adding(Mark("altered", step))
    return Value(collected(facts) if facts.unit == "table" else facts)


def to_labels(facts: Facts, step: Step) -> Value:
    if facts.role == "hard":
        return Value(facts)
    return Value(facts._replace(role="hard").through(step.noting("scores are turned into classes")))


@handles("roll")
def _roll(call: Call) -> Value | None:
    if call.subject.facts.unit != "clip":
        return None
    return altered(call.subject.facts, call.step.noting("a time shift"))


@handles("rand randn normal uniform random random_sample standard_normal randn_like choice randint")
def _random(call: Call) -> Value | None:
    if call.option("replace") is False:
        return None
    outcomes = {item.constant for item in call.arguments[0].items or ()} if call.arguments else set()
    is_mask = call.name == "choice" and outcomes == {True, False}
    return Value(Facts().adding(Mark("random", call.step)), maker="mask" if is_mask else "")


@handles("range arange linspace logspace trange")
def _range(call: Call) -> Value:
    return Value(element=Value(Facts().adding(Mark("counted", call.step)), maker="range"))


@handles("print info")
def _print(call: Call) -> Value:
    if call.facts.role == "metric":
        call.ledger.caption(call.facts, call.shown_as())
        if any("best" in value.text.lower() for value in call.arguments):
            call.ledger.shown_as_best += [(rows, call.step) for rows in call.facts.held]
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
def _no_data(call: Call) -> Value:
    if call.name == "type" and call.receiver and call.arguments:  # a tensor's cast
        return Value(call.receiver.facts)
    return Value()


@handles("argmax argmin idxmax round around rint round_ sign argsort")
def _to_classes(call: Call) -> Value | None:
    facts = call.subject.facts
    if facts.role == "metric" and "max" in call.name:
        call.ledger.choose(facts, call.step.noting(_BEST_OF_SEVERAL), reports=True)
    if call.name == "argmax" and not facts.role and not facts.labels:
        return Value(facts._replace(labels="number"))
    decimals = call.operands[1].constant if len(call.operands) > 1 and "arg" not in call.name else 0
    if facts.role in PREDICTED and (not decimals or "max" in call.name):
        return to_labels(facts, call.step)
    return None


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
        return None if "axis" in call.keywords else sequence([Value(facts), to_labels(facts, call.step)])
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


@handles("subtract divide")
def _rescale(call: Call) -> Value | None:
    statistics = call.arguments[1].facts.marked("statistic") if len(call.arguments) == 2 else []
    if not statistics or call.subject.facts.marked("statistic"):
        return None
    return Value(call.subject.facts.adding(statistics[0]._replace(kind="fitted")))


@handles("unique set")
def _distinct(call: Call) -> Value | None:
    if not call.operands:
        return None
    facts = call.subject.facts.adding(Mark("distinct", call.step))
    if call.name == "unique" and not (call.receiver or call.path.startswith("p")):
        return Value(facts.without("first-seen"))  # numpy sorts, and pandas does not
    if call.name == "unique" or facts.labels in ("", "text"):  # a set of small numbers does come out sorted
        facts = facts.adding(Mark("first-seen", call.step))
    return Value(facts)


@handles("value_counts")
def _by_frequency(call: Call) -> Value:
    return Value(call.subject.facts.adding(Mark("first-seen", call.step)))


@handles("sort_index sort_values")
def _sorted_table(call: Call) -> Value:
    return call.subject.changed(lambda facts: facts.without("first-seen"))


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
