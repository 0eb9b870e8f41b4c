"""Lists, dictionaries, data frames and the functions that loop over them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from voxeval.audit.code.library.arrays import in_order
from voxeval.audit.code.library.call import HANDLERS, Call, handles
from voxeval.audit.code.library.files import READ
from voxeval.audit.code.values import (
    MOST_ITEMS,
    DataFacts,
    Mark,
    Step,
    Value,
    as_label,
    collected,
    computed,
    either,
    element_of,
    literal,
    merge,
    now,
    sequence,
)

_FEW = 12
_REPEATS = re.compile(r"range\((1, *)?\d\d?\)|aug|cop(y|ies)|for _ ", re.IGNORECASE)


def gather(container: Value, member: Value, ranking: Sequence[Mark] = ()) -> None:
    """Add a member to a list, in place. One that a ``ranking`` of features lets in carries what that learned."""
    member = Value(DataFacts().adding(*ranking)) if ranking else as_label(member)
    known = [*container.members, member]
    # A table that becomes one row holds the frames of one clip: cutting or scaling them leaks nothing.
    facts = member.facts.without("segment", "fitted") if member.facts.unit == "table" else member.facts
    container.facts = merge([container.facts, collected(facts)])
    if member.maker and not member.facts.rows and container.items is not None and len(known) <= _FEW:
        container.items = known  # models and callbacks stay distinct
    else:
        container.items, container.element = None, either(known)


def _each_of(many: Value, step: Step) -> Value:
    """Return what ``extend`` adds. The several rows that one clip gives are its segments."""
    facts, member = many.facts, element_of(many)
    is_stored = facts.trail and facts.trail[-1].note == READ  # such a file may as well hold many clips
    if facts.unit == "clip" and not (many.members or is_stored or facts.role or facts.marked("altered")):
        member.facts = member.facts.adding(Mark("segment", step))
    return member


@handles("append extend insert add appendleft")
def _append(call: Call) -> Value | None:
    container = call.receiver
    if container is None:  # np.append returns a new array
        facts = call.facts
        within_clip = facts.unit == "clip" and call.option("axis") != 0
        return Value(facts if within_clip else collected(facts)) if call.name == "append" else None
    if call.name == "insert" and (column := call.argument(2, "value")):  # a column of a data frame
        container.facts = container.facts.adding(*column.facts.marked("fitted"))
        return Value()
    if "ignore_index" in call.keywords:  # a data frame returns a longer one
        return Value(collected(call.facts))
    if not call.arguments or container.kind == "Sequential":
        return Value()
    member = call.arguments[-1]
    call.ledger.accumulate(member.facts, call.step)
    if call.name == "extend":
        member = _each_of(member, call.step)
    loops = call.ledger.loops
    is_only_version = call.name == "append" and not (container.members or container.facts.rows)
    gather(container, member, call.ledger.ranking)
    is_altered_here = loops and call.ledger.altered_at > loops[-1].started and member.facts.unit == "clip"
    if is_only_version and is_altered_here and not _REPEATS.search(loops[-1].step.text):
        container.facts = container.facts.without("augmented")  # an altered clip that has no twin so far
    return container


@handles("array asarray list tuple tqdm tqdm_notebook iter copy deepcopy tolist to cuda cpu detach numpy")
@handles("tensor from_numpy Tensor FloatTensor LongTensor reset_index to_numpy prefetch cache dropna clone")
@handles("float delayed DataParallel DistributedDataParallel")
def _same(call: Call) -> Value | None:
    value = call.subject
    if not call.operands:
        return sequence([])
    if value.maker == "dict" and call.name in ("list", "tuple"):
        return _keys(value)
    if call.name in ("deepcopy", "clone") and (value.maker or value.is_network):
        return replace(value, entries=dict(value.entries), born=now())
    if call.name == "cache":  # the order of the first pass is kept
        return value.changed(lambda facts: facts.without("reshuffled"))
    if "__class__" in value.entries or value.maker or value.is_network:
        return value
    return value.changed(lambda facts: facts, depth=2)


@handles("sorted sort")
def _sorted(call: Call) -> Value:
    value = _keys(call.subject) if call.subject.maker == "dict" else call.subject
    result = call.receiver or Value()
    result.facts, result.element = value.facts.without("first-seen", "shuffled"), value.element
    if value.element:  # names that are sorted by a ranking carry what it learned
        result.element = value.element.changed(lambda facts: facts.adding(*value.facts.ranking))
    result.facts = in_order(result.facts, call.step)
    result.items = value.items and sorted(value.items, key=lambda item: item.text)
    return result


@handles("split")
def _split_text(call: Call) -> Value | None:
    text = call.receiver.text if call.receiver and not call.receiver.facts.rows else ""
    separator = call.arguments[0].text if call.arguments else " "
    if not text or "{}" in text or separator not in (" ", ",", ", "):
        return None
    return sequence([literal(word.strip()) for word in text.split(separator.strip() or None)])


@handles("enumerate iterrows")
def _enumerate(call: Call) -> Value:
    data = call.subject
    if data.items and len(data.items) <= _FEW:
        return sequence([sequence([literal(index), item]) for index, item in enumerate(data.items)])
    position = literal(0) if call.name == "enumerate" else Value()
    if shuffles := data.facts.marked("shuffled"):
        position.facts = position.facts.adding(shuffles[0])
    maker = "folds" if data.maker == "folds" else ""
    return Value(data.facts, element=sequence([position, element_of(data)]), maker=maker)


@handles("zip")
def _zip(call: Call) -> Value:
    lists = [value.items for value in call.arguments if value.items]
    if lists and len(lists) == len(call.arguments):
        return sequence([sequence(list(row)) for row in zip(*lists, strict=False)])
    return Value(call.facts, element=sequence([element_of(value) for value in call.arguments]))


def transposed(rows: Value) -> Value:
    """Return ``zip(*rows)``."""
    columns = element_of(rows).items
    if not columns:
        return Value(rows.facts)
    order = DataFacts(marks=frozenset(rows.facts.marked("shuffled")))
    return sequence(
        [Value(collected(merge([as_label(column).facts, order])), element=column) for column in columns]
    )


def _keys(mapping: Value) -> Value:
    return sequence([literal(key) for key in mapping.entries])


@handles("keys values items")
def _views(call: Call) -> Value | None:
    mapping = call.receiver
    if mapping is None or mapping.maker != "dict":
        return None
    if call.name == "keys":
        return _keys(mapping)
    pairs = [(literal(key), value) for key, value in mapping.entries.items()]
    pairs += [(Value(), member) for member in mapping.members]
    return sequence([value if call.name == "values" else sequence([key, value]) for key, value in pairs])


@handles("DatasetDict")
def _parts(call: Call) -> Value:
    return Value(
        call.facts, entries={**call.keywords, **(call.argument(0) or Value()).entries}, maker="parts"
    )


@handles("dict")
def _dict(call: Call) -> Value:
    return Value(call.facts, maker="dict", entries=dict(call.keywords))


def looked_up(mapping: Value, key: Value) -> Value:
    """Return ``mapping[key]`` for a key that is not known. A looked-up prediction is still a prediction."""
    found = as_label(either([*mapping.entries.values(), *mapping.members][:MOST_ITEMS] or [Value()]))
    if found.facts.rows or found.maker or found.items:
        return found
    return Value(key.facts._replace(labels=found.facts.labels))


@handles("get")
def _get(call: Call) -> Value | None:
    if call.receiver is None or call.receiver.maker != "dict" or not call.arguments:
        return None
    return call.receiver.entries.get(call.arguments[0].text) or looked_up(call.receiver, call.arguments[0])


@handles("index factorize")
def _position(call: Call) -> Value:
    return Value(call.facts._replace(labels="number"))


@handles("apply transform apply_along_axis")
def _apply_to_columns(call: Call) -> Value | None:
    """A function that is applied down a table sees all its rows at once."""
    if call.name == "apply_along_axis" and len(call.arguments) > 2:
        rule, axis, table = call.arguments[0], call.arguments[1].constant, call.arguments[2]
    elif call.receiver and call.arguments and not call.receiver.is_column:
        rule, axis, table = call.arguments[0], call.option("axis", 0), call.receiver
    else:
        return None
    if axis != 0 or table.facts.unit != "table":
        return None
    if rule.definition:
        table.own_rows()
        learned = call.apply(rule, [Value(table.facts)]).facts
        # Anything but scaling is more likely meant for a column of clips that was given a name.
        return Value(learned) if len(learned.marked("fitted")) > len(table.facts.marked("fitted")) else None
    name = rule.path.rpartition(".")[2]
    if name in ("zscore", "scale", "minmax_scale"):
        return HANDLERS[name][0](replace(call, name=name, receiver=None, arguments=[table], keywords={}))
    return None


@handles("map replace apply progress_apply imap starmap")
def _map(call: Call) -> Value | None:
    operands = call.operands
    for rule in operands:
        others = [value for value in operands if value is not rule]
        data = computed(others)
        if rule.definition:
            given = [element_of(others[-1] if call.receiver is None else data)] if others else []
            member = call.apply(rule, given)
            facts = merge([data.facts._replace(labels=""), as_label(member).facts])
            return Value(collected(facts), element=member)
        if rule.maker == "dict":
            result = looked_up(rule, data)
            if call.option("inplace"):
                call.subject.facts = result.facts
            return result
    return None


@handles("Thread Process")
def _run_elsewhere(call: Call) -> None:
    if (work := call.argument(None, "target")) and work.definition:
        call.apply(work, (call.argument(None, "args") or Value()).items or [])


@handles("explode")
def _explode(call: Call) -> Value:
    return call.subject.changed(lambda facts: facts.adding(Mark("segment", call.step)))


@handles("DataFrame Series")
def _data_frame(call: Call) -> Value:
    data = call.argument(0, "data") or Value()
    frame = Value(data.facts._replace(unit="batch" if data.facts.unit == "batch" else "table"))
    if data.maker in ("dict", "history"):
        frame.entries = dict(data.entries)
    row = data.element
    names = call.argument(None, "columns")
    if row and row.items and names and names.items:
        columns = zip(names.items, row.items, strict=False)
        frame.entries = {name.text: Value(collected(as_label(cell).facts)) for name, cell in columns}
    return frame
