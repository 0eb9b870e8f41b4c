"""Arithmetic on arrays and audio."""

import re

from voxeval.audit.code.library.call import Call, handles
from voxeval.audit.code.values import (
    PREDICTED,
    DataFacts,
    Mark,
    Step,
    Value,
    collected,
    element_of,
    sequence,
)

RANKED = "The features are ranked on all rows"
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
    return bool(_AUGMENTS.search(call.name))


def is_augmenter(value: Value, depth: int = 2) -> bool:
    """Whether the object alters what it is called with, or is a chain with such a link."""
    if "__class__" in value.entries or not (value.maker or value.items):
        return False
    links = [*value.members, *value.entries.values()] if depth else []
    return bool(_AUGMENTS.search(value.maker)) or any(is_augmenter(link, depth - 1) for link in links)


def to_labels(facts: DataFacts, step: Step) -> Value:
    if facts.role == "hard":
        return Value(facts)
    return Value(facts._replace(role="hard").through(step.with_note("scores are turned into classes")))


@handles("roll")
def _roll(call: Call) -> Value | None:
    if call.subject.facts.unit != "clip":
        return None
    return Value(call.ledger.altered(call.subject.facts, call.step.with_note("a time shift")))


@handles("rand randn normal uniform random random_sample standard_normal randn_like choice randint")
def _random(call: Call) -> Value | None:
    if call.option("replace") is False:
        return None
    outcomes = {item.constant for item in call.arguments[0].items or ()} if call.arguments else set()
    is_mask = call.name == "choice" and outcomes == {True, False}
    return Value(DataFacts().adding(Mark("random", call.step)), maker="mask" if is_mask else "")


@handles("range arange linspace logspace trange")
def _range(call: Call) -> Value:
    numbers = Value(element=Value(DataFacts().adding(Mark("counted", call.step)), maker="range"))
    numbers.facts = DataFacts(marks=frozenset(call.facts.marked("distinct")))
    return numbers


@handles("len zeros ones empty full zeros_like ones_like size isinstance type dim")
def _no_data(call: Call) -> Value:
    if call.name == "type" and call.receiver and call.arguments:  # a tensor's cast
        return Value(call.receiver.facts)
    # Positions in a list of speakers stand for speakers.
    return Value(DataFacts(marks=frozenset(call.facts.marked("distinct")))) if call.name == "len" else Value()


@handles("argmax argmin idxmax round around rint round_ sign argsort")
def _to_classes(call: Call) -> Value | None:
    facts = call.subject.facts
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
    if (
        facts.role in PREDICTED
        and len(call.operands) > 1
        and not call.path.startswith(("numpy", "np"))
        and (call.receiver or call.path != "max")
    ):
        return None if "axis" in call.keywords else sequence([Value(facts), to_labels(facts, call.step)])
    return None


@handles("mean std median percentile quantile")
def _cut_off(call: Call) -> Value | None:
    facts = call.subject.facts
    has_axis = call.argument(None, "axis", "dim") or (len(call.operands) > 1 and "ile" not in call.name)
    is_errors = facts.role == "metric" and facts.unit == "table"  # such as an autoencoder's, one a clip
    if not (is_errors or facts.role in ("output", "score")) or facts.unit in ("clip", "batch") or has_axis:
        return None
    return Value(facts.adding(Mark("cut-off", call.step)))


@handles("mean std var min max amin amax nanmean nanstd median ptp")
def _statistic(call: Call) -> Value:
    data = call.subject
    axis = call.argument(0 if call.receiver else 1, "axis", "dim")
    axes = [each.constant for each in axis.items or [axis]] if axis else [0]
    is_table = data.facts.unit == "table" or (axis and not data.facts.unit)
    if not is_table or data.facts.role or 0 not in axes:
        return Value(data.facts)
    step = call.step.with_note(f"The {call.name} that is applied to the data is taken over all rows")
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


def in_order(facts: DataFacts, step: Step) -> DataFacts:
    """Sorted statistics of columns rank the features, and sorted scores rank the tries."""
    if facts.role == "metric":
        return facts.adding(Mark("ranked", step))
    if statistics := facts.marked("statistic"):
        return DataFacts().adding(Mark("fitted", step.with_note(RANKED), statistics[0].rows))
    return facts


@handles("sort_index sort_values argsort nlargest")
def _sorted_table(call: Call) -> Value:
    ranking = call.subject.facts.ranking  # names beside their ranks
    return call.subject.changed(
        lambda facts: in_order(facts.adding(*ranking).without("first-seen"), call.step)
    )


@handles("repeat tile")
def _repeat_rows(call: Call) -> Value | None:
    if call.subject.facts.unit != "table" or call.option("axis") != 0 or call.ledger.loops:
        return None
    return Value(call.subject.facts.adding(Mark("augmented", call.step.with_note("rows are repeated"))))


@handles("isin in1d")
def _membership(call: Call) -> Value:
    return Value(DataFacts(rows=call.operands[-1].facts.rows)) if len(call.operands) > 1 else Value()


@handles("concatenate concat vstack stack cat row_stack hstack column_stack")
def _concatenate(call: Call) -> Value:
    pieces = call.subject
    facts = pieces.facts
    by_row = call.name in ("vstack", "row_stack") or call.option("axis") == 0
    axis = call.argument(1, "axis", "dim")
    adds_rows = by_row or ("cat" in call.name and (axis is None or axis.constant == 0))
    tables = [piece for piece in pieces.items or () if piece.facts.unit == "table"]
    # In a loop, the table is more likely the frames of one clip, which are repeated to fill a length.
    if adds_rows and len(set(tables)) < len(tables) and not call.ledger.loops:
        facts = facts.adding(Mark("augmented", call.step.with_note("rows are joined with themselves")))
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
