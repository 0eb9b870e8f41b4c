"""What the auditor knows about a value without running the code."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import count
from typing import Literal, NamedTuple, get_args

from voxeval.audit.source import Block
from voxeval.findings import Place

Side = Literal["all", "some", "train", "held"]
Role = Literal["", "output", "score", "hard", "metric"]  # "output": predicted, by a model of unknown kind
Unit = Literal["", "clip", "batch", "table"]
Labels = Literal["", "text", "number", "sorted"]  # "sorted": numbered by an encoder, alphabetically
MarkKind = Literal[
    "altered",  # a changed copy of one clip
    "augmented",  # rows among which there are such copies
    "batch-metric",
    "batched",  # by a loader over the mark's source
    "changed",  # augmented or rebalanced for certain, when it held the mark's rows
    "counted",  # computed from the counter of a loop
    "curve",  # one number for each threshold, as from roc_curve
    "cut-off",  # a mean or percentile of predictions, which may serve as a threshold
    "distinct",  # each value once, as in a list of speakers
    "first-seen",  # distinct values, in an unsorted order such as that of their appearance
    "fitted",  # transformed by something that learned from the mark's rows
    "matrix",  # a confusion matrix over alphabetically sorted classes
    "origin",  # the path that it was read from, or the class that holds it
    "periodic",  # true of every n-th row
    "predicted",  # by the mark's source, a model which had then been fitted on the mark's rows
    "random",
    "ranked",  # scores in their order, the best at one end
    "reshuffled",  # anew on every pass, as tf.data does
    "run",  # the score of one fold or seed, in the loop at the mark's step
    "segment",  # one of several windows of a recording
    "shuffled",
    "statistic",  # a mean, deviation or extreme of the mark's rows
    "swept",  # classes from one of several thresholds that are tried
    "thinned",  # rows of the commoner classes were dropped before any split
    "train-mode",  # predicted by the mark's source before eval() was called
]

PREDICTED = ("output", "score", "hard")
UNKNOWN = object()
MOST_ITEMS = 64
# In a merge, the later one wins.
_RANK = {name: rank for names in (Role, Unit, Labels) for rank, name in enumerate(get_args(names))}
_PLAIN_MARKS = {"counted", "distinct", "first-seen", "origin", "random"}
_TRAIL = 6
_DEPTH = 3

now = count().__next__  # a clock that only tells which of two things came first


class Step(NamedTuple):
    """A line of code, and what happens to the data there."""

    block: Block
    line: int
    note: str = ""

    @property
    def place(self) -> Place:
        return Place(file=self.block.file, cell=self.block.cell, line=self.line)

    @property
    def order(self) -> tuple[str, int, int, str]:
        return self.block.file, self.block.cell or 0, self.line, self.note

    @property
    def text(self) -> str:
        return self.block.text_of(self.line)

    def with_note(self, note: str) -> "Step":
        return Step(self.block, self.line, note)


@dataclass(eq=False)
class Rows:
    """A set of rows: a whole source, some selection from it, or one side of a split."""

    side: Side
    ancestors: frozenset["Rows"] = frozenset()
    split: Step | None = None
    divided: tuple["Value", ...] = ()  # the values that were split
    called: str = ""  # "train", "validation" or "test", once the code has named them

    @property
    def by_name(self) -> bool:
        """Whether only a name says that these are training or held-out rows."""
        return self.split is None and self.side in ("train", "held")

    def within(self, others: frozenset["Rows"]) -> bool:
        return self in others or not self.ancestors.isdisjoint(others)


def lineage(rows: frozenset[Rows]) -> frozenset[Rows]:
    return rows.union(*(each.ancestors for each in rows))


class Mark(NamedTuple):
    """Something that was done to the data, and stays true of all that is computed from it."""

    kind: MarkKind
    step: Step
    rows: frozenset[Rows] = frozenset()
    source: "Value | None" = None


class DataFacts(NamedTuple):
    rows: frozenset[Rows] = frozenset()
    role: Role = ""
    unit: Unit = ""
    labels: Labels = ""
    marks: frozenset[Mark] = frozenset()
    trail: tuple[Step, ...] = ()

    def marked(self, kind: MarkKind) -> list[Mark]:
        found = [mark for mark in self.marks if mark.kind == kind]
        return sorted(found, key=lambda mark: mark.step.order) if len(found) > 1 else found

    @property
    def ranking(self) -> list[Mark]:
        """What a ranking of features, which has no rows of its own, was learned from."""
        return [] if self.rows else self.marked("fitted")

    def adding(self, *marks: Mark) -> "DataFacts":
        return self._replace(marks=self.marks.union(marks))

    def without(self, *kinds: MarkKind) -> "DataFacts":
        return self._replace(marks=frozenset(mark for mark in self.marks if mark.kind not in kinds))

    def through(self, step: Step) -> "DataFacts":
        if step in self.trail:
            return self
        return self._replace(trail=(*self.trail[:1], *self.trail[1:][2 - _TRAIL :], step))

    @property
    def is_whole(self) -> bool:
        """Whether nothing has selected among the rows."""
        return all(rows.side == "all" for rows in self.rows)

    @property
    def is_split(self) -> bool:
        return any(rows.split for rows in self.rows)

    @property
    def is_plain(self) -> bool:
        """Whether nothing has happened to the data that a verdict could rest on."""
        return not (self.role or self.is_split) and all(mark.kind in _PLAIN_MARKS for mark in self.marks)

    @property
    def held(self) -> list[Rows]:
        """The rows, if all that were split are held out."""
        if any(rows.side == "train" for rows in self.rows):
            return []
        return [rows for rows in self.rows if rows.side == "held"]


NOTHING = DataFacts()


def merge(many: Iterable[DataFacts]) -> DataFacts:
    """Return the facts of a value that is computed from several."""
    result = NOTHING
    for facts in many:
        if result is NOTHING:
            result = facts
        elif facts is not NOTHING and facts != result:
            result = DataFacts(
                result.rows | facts.rows,
                result.role if _RANK[result.role] >= _RANK[facts.role] else facts.role,
                result.unit if _RANK[result.unit] >= _RANK[facts.unit] else facts.unit,
                result.labels if _RANK[result.labels] >= _RANK[facts.labels] else facts.labels,
                result.marks | facts.marks,
                result.trail if len(result.trail) >= len(facts.trail) else facts.trail,
            )
    return result


@dataclass(eq=False, slots=True)
class Scope:
    parent: "Scope | None" = None
    names: dict[str, "Value"] = field(default_factory=dict)
    shared: set[str] = field(default_factory=set)  # declared global or nonlocal
    imports: dict[str, Callable[[], "Value"]] = field(default_factory=dict)  # followed on first use

    def find(self, name: str) -> "Value | None":
        if name in self.names:
            return self.names[name]
        if name in self.imports:
            load = self.imports[name]
            self.imports[name] = lambda: Value(path=name)  # what a circular import gets
            value = load()
            self.imports[name] = lambda: value
            return value
        return self.parent.find(name) if self.parent else None

    def home(self, name: str) -> dict[str, "Value"]:
        """Return the names that an assignment to this one changes."""
        return self.parent.home(name) if name in self.shared and self.parent else self.names


@dataclass(eq=False)
class Definition:
    """A function or class of the audited code."""

    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef
    block: Block
    scope: Scope
    owner: "Value | None" = None  # the class of a method


@dataclass(eq=False, slots=True)
class Value:
    """Values are changed in place, as Python's are, so two names for one list stay in step."""

    facts: DataFacts = NOTHING
    constant: object = UNKNOWN
    items: list["Value"] | None = None  # of a sequence whose length is known
    element: "Value | None" = None  # what a loop over any other sequence yields
    entries: dict[str, "Value"] = field(default_factory=dict)  # attributes, keys and columns
    path: str = ""  # the dotted name of something that is defined elsewhere
    maker: str = ""  # the dotted name of the class or function that returned it
    definition: Definition | None = None
    instance: "Value | None" = None  # that a method is bound to
    fitted: frozenset[Rows] | None = None
    fitted_at: Step | None = None
    fitted_on: "Value | None" = None
    is_network: bool = False
    is_column: bool = False
    module: Scope | None = None  # of an audited file
    born: int = field(default_factory=now)

    @property
    def kind(self) -> str:
        return self.maker.rpartition(".")[2]

    @property
    def text(self) -> str:
        return self.constant if isinstance(self.constant, str) else ""

    @property
    def members(self) -> list["Value"]:
        if self.items is not None:
            return self.items
        return [self.element] if self.element else []

    def option(self, name: str, default: object = None) -> object:
        """Return a keyword that the value was made with."""
        return self.entries[name].constant if name in self.entries else default

    def method(self, name: str) -> "Value | None":
        """Return a method of an instance of an audited class."""
        cls = self.entries.get("__class__")
        member = cls.entries.get(name) if cls else None
        return Value(definition=member.definition, instance=self) if member and member.definition else None

    def changed(self, change: Callable[[DataFacts], DataFacts], depth: int = _DEPTH) -> "Value":
        """Copy the value, with the change made to it and to all that it holds."""
        return _copied(self, change, depth, {})

    def own_rows(self) -> frozenset[Rows]:
        """Return the rows, giving data of unknown origin an identity."""
        if not self.facts.rows:
            self.facts = self.facts._replace(rows=frozenset({Rows("all")}))
        return self.facts.rows


def _copied(
    value: Value, change: Callable[[DataFacts], DataFacts], depth: int, done: dict[Value, Value]
) -> Value:
    if value.definition or value.path or value.is_network or value.fitted is not None:
        return value
    if value in done:  # a value that is held many times is copied once
        return done[value]
    copy = Value(change(value.facts), value.constant, maker=value.maker)
    if depth:
        copy.items = value.items and [_copied(item, change, depth - 1, done) for item in value.items]
        copy.element = value.element and _copied(value.element, change, depth - 1, done)
        copy.entries = {
            key: _copied(entry, change, depth - 1, done) if entry.constant is UNKNOWN else entry
            for key, entry in value.entries.items()
        }
        done[value] = copy
    return copy


def literal(constant: object) -> Value:
    return Value(constant=constant)


def computed(values: Iterable[Value]) -> Value:
    return Value(merge([value.facts for value in values]))


def sequence(items: list[Value]) -> Value:
    facts = merge(item.facts for item in items)
    return Value(facts, items=items) if len(items) <= MOST_ITEMS else Value(facts, element=either(items))


def as_label(value: Value) -> Value:
    """Let a constant that joins other data say whether it is text or a number."""
    if isinstance(value.constant, str | int) and not value.facts.labels:
        return Value(value.facts._replace(labels="text" if isinstance(value.constant, str) else "number"))
    return value


def either(values: list[Value], depth: int = _DEPTH) -> Value:
    """Return a value that stands for any one of these."""
    given = list(dict.fromkeys(values))
    values = [value for value in given if value.constant is not None] or given[:1]
    if len(values) == 1:
        is_open_flag = len(given) > 1 and isinstance(values[0].constant, bool)
        return Value() if is_open_flag else values[0]
    for value in values:
        if value.definition or value.path or value.fitted is not None or "__class__" in value.entries:
            return value
    result = computed(map(as_label, values))
    if {"score", "hard"} <= {value.facts.role for value in values}:
        result.facts = result.facts._replace(role="output")
    # A splitter that knows groups gets the benefit of the doubt.
    result.maker = max((value.maker for value in values), key=lambda maker: ("Group" in maker, bool(maker)))
    if depth:
        lists = [value.items for value in values if value.items]
        if lists and len({len(items) for items in lists}) == 1 and not any(each.element for each in values):
            result.items = [either(list(column), depth - 1) for column in zip(*lists, strict=True)]
        elif members := [member for value in values for member in value.members]:
            result.element = either(members, depth - 1)
        entries: dict[str, list[Value]] = {}
        for value in values:
            for key, entry in value.entries.items():
                entries.setdefault(key, []).append(entry)
        result.entries = {key: either(found, depth - 1) for key, found in entries.items()}
    return result


def element_of(value: Value) -> Value:
    """Return what a loop over the value yields."""
    if value.members:
        return either(value.members)
    if value.maker == "dict":
        return Value()
    return Value(value.facts._replace(unit="clip" if value.facts.unit in ("table", "clip") else ""))


def collected(facts: DataFacts) -> DataFacts:
    """Return the facts of many such clips or batches, gathered into one container."""
    copies = {mark._replace(kind="augmented") for mark in facts.marks if mark.kind == "altered"}
    return facts._replace(unit="table", marks=facts.marks | copies)
