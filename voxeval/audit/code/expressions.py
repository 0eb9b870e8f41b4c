"""Evaluate expressions to what is known about their values."""

import ast
import builtins
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from voxeval.audit.code import hints, manual_splits, operators, syntax
from voxeval.audit.code.ledger import Ledger, Loop
from voxeval.audit.code.library import HANDLERS, Call, result_of
from voxeval.audit.code.library.arrays import is_augmenter
from voxeval.audit.code.library.containers import gather, transposed
from voxeval.audit.code.library.learning import predicted
from voxeval.audit.code.library.scoring import measured_by, running_metric
from voxeval.audit.code.values import (
    NOTHING,
    PREDICTED,
    DataFacts,
    Definition,
    Mark,
    Rows,
    Scope,
    Step,
    Value,
    computed,
    either,
    element_of,
    literal,
    now,
    sequence,
)
from voxeval.audit.source import Block

MOST_STEPS = 400_000
EVERY_NTH = "Every n-th row is held out"
_USUAL_ALIASES = {"np", "pd", "tf", "plt", "sns"}
_USUAL_MODULES = {"os", "torch", "librosa", "keras", "metrics", "sklearn", "random"}


class TooMuchWorkError(Exception):
    """The program needs more than ``MOST_STEPS`` steps."""


@dataclass
class Frame:
    block: Block
    scope: Scope
    definition: Definition | None = None
    statement: ast.stmt | None = None
    caller: "Frame | None" = None
    returned: list[Value] = field(default_factory=list)
    yielded: Value | None = None
    branches: int = 0  # that are open in this frame
    condition: DataFacts = NOTHING  # of the enclosing ``if``, where it tests a prediction

    @property
    def function(self) -> str:
        return getattr(self.definition.node, "name", "") if self.definition else ""

    @property
    def is_in_a_network(self) -> bool:
        return bool(self.definition and self.definition.owner and "forward" in self.definition.owner.entries)

    @property
    def builds_a_network(self) -> bool:
        is_here = self.function == "__init__" and self.is_in_a_network
        return is_here or bool(self.caller and self.caller.builds_a_network)


class Evaluator(ABC):
    def __init__(self, ledger: Ledger, frame: Frame) -> None:
        self.ledger = ledger
        self.frame = frame
        self.steps = 0

    @abstractmethod
    def invoke(self, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        """Call a function or class of the audited code."""

    @abstractmethod
    def assign(self, target: ast.expr, value: Value) -> None: ...

    def step(self, node: ast.expr | ast.stmt) -> Step:
        return Step(self.frame.block, node.lineno)

    @contextmanager
    def looping(self, loop: Loop) -> Iterator[None]:
        self.ledger.loops.append(loop)
        try:
            yield
        finally:
            self.ledger.loops.pop()

    def evaluate(self, node: ast.expr) -> Value:
        if isinstance(node, ast.Name):  # the commonest by far
            return self.frame.scope.find(node.id) or self._undefined(node.id)
        value = self._evaluate(node)
        self.steps += 1
        if value.facts is not NOTHING:  # wide values cost more to combine, so they count for more
            width = len(value.facts.marks) + len(value.entries)
            for rows in value.facts.rows:
                width += 1 + len(rows.ancestors)
            self.steps += width // 16
        return value

    def _evaluate(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(constant):
                is_outcome = self.frame.condition.role and self._is_outcome(node)
                return Value(self.frame.condition) if is_outcome else Value(NOTHING, constant)
            case ast.Call(ast.Name("zip"), [ast.Starred(rows)]):
                return transposed(self.evaluate(rows))
            case ast.Call():
                return self._call(node)
            case ast.Attribute(owner, name):
                return self._attribute(self.evaluate(owner), name)
            case ast.Subscript(owner, index):
                return self._subscript(self.evaluate(owner), index)
            case ast.Tuple(members) | ast.List(members) | ast.Set(members):
                listed = sequence(self._spread(members))
                listed.maker = "set" if isinstance(node, ast.Set) else ""
                return listed
            case ast.BinOp(left, operator, right):
                step = self.step(node)
                return operators.arithmetic(
                    operator, self.evaluate(left), self.evaluate(right), step, self.ledger
                )
            case ast.Compare():
                return self._compare(node)
            case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
                return literal(-number)
            case ast.UnaryOp(ast.Invert(), operand):
                return operators.negated(self.evaluate(operand))
            case ast.Dict():
                return self._dictionary(node)
            case ast.IfExp(test, body, other):
                condition = self.evaluate(test)
                self.check_manual_split(node, condition)
                facts = condition.facts
                chosen = either([self.evaluate(body), self.evaluate(other)])
                return Value(facts) if facts.role == "hard" and not chosen.facts.rows else chosen
            case ast.BoolOp(_, operands):
                return either([self.evaluate(operand) for operand in operands])
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node)
            case ast.Lambda():
                return Value(definition=Definition(node, self.frame.block, self.frame.scope))
            case ast.NamedExpr(target, source):
                value = self.evaluate(source)
                self.assign(target, value)
                return value
            case ast.Yield(ast.expr() as source) | ast.YieldFrom(source):
                value = self.evaluate(source)
                self.frame.yielded = self.frame.yielded or Value()
                gather(self.frame.yielded, value if isinstance(node, ast.Yield) else element_of(value))
                return Value()
            case ast.JoinedStr(pieces):
                values = [self.evaluate(piece) for piece in pieces]
                text = "".join(each.text or "{}" for each in values)
                return Value(computed(values).facts, constant=text[-300:])
            case ast.FormattedValue(inner) | ast.Await(inner):
                return self.evaluate(inner)
        children = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
        return computed([self.evaluate(child) for child in children])

    def check_manual_split(self, node: ast.If | ast.IfExp, test: Value) -> None:
        """Recognise a branch that sends each row to one side of a split."""
        if test.maker == "mask" and test.facts.marked("random"):
            how = "A random number splits the rows"
        elif "%" in self.step(node).text and manual_splits.takes_every_nth(node.test):
            how = EVERY_NTH
        elif test.facts.marked("shuffled"):
            how = "Shuffled rows are cut in two"
        else:
            return
        if manual_splits.feeds_both_sides(node):
            self.ledger.split(test.facts, self.step(node).with_note(how), "guess")

    def _is_outcome(self, node: ast.Constant) -> bool:
        """A constant that is stored under ``if score > 0.5`` is itself a prediction."""
        match self.frame.statement:
            case ast.Assign(_, stored) | ast.AugAssign(_, _, stored) | ast.Expr(ast.Call(_, [stored])):
                return stored is node and type(node.value) in (int, float)
        return False

    def unknown(self, name: str) -> Value:
        """Make a value that comes from outside the audited code."""
        value = self.ledger.hinted(name, Value(DataFacts(frozenset({Rows("all")}))))
        role = hints.role_named(name)
        value.facts = value.facts._replace(role=role, unit="batch" if name == "batch" else "")
        if name.lower().endswith("loader"):
            value.element = Value(value.facts._replace(unit="batch"))
        return value

    def _undefined(self, name: str) -> Value:
        if name in _USUAL_ALIASES or name in _USUAL_MODULES or hasattr(builtins, name):
            return Value(path=name)
        if name in HANDLERS and "_" in name:  # such as a metric that came with a star import
            return Value(path=name)
        if name[0].isupper() and name[1:3].islower() and "_" not in name and not hints.part_named(name):
            return Value(path=name)  # a class
        value = self.unknown(name)
        self.frame.scope.home(name)[name] = value
        return value

    def _attribute(self, owner: Value, name: str) -> Value:
        if owner.module and (found := owner.module.find(name)):
            return found
        cls = owner.entries.get("__class__")
        if cls and name not in owner.entries:
            member = cls.entries.get(name)
            if member is None:
                return owner.entries.setdefault(name, self.ledger.hinted(name, Value(owner.facts)))
            if member.definition and member.maker not in ("class", "staticmethod"):
                method = Value(definition=member.definition, instance=owner)
                return self.invoke(method, [], {}) if member.maker == "property" else method
            return member
        return operators.attribute(owner, name)

    def _subscript(self, owner: Value, index: ast.expr) -> Value:
        if isinstance(index, ast.Tuple) and index.elts:
            if any(self._is_window(owner, each) for each in index.elts):
                return self._window(owner, index)
            first, rest = index.elts[0], [self.evaluate(each) for each in index.elts[1:]]
            rows = owner if isinstance(first, ast.Constant) else self._subscript(owner, first)
            named = owner.entries.get(rest[0].text) if rest and rows.facts.rows == owner.facts.rows else None
            return named or operators.with_columns(rows, computed(rest))
        if isinstance(index, ast.Slice):
            if self._is_window(owner, index):
                return self._window(owner, index)
            is_batch = self.ledger.loops and any(rows.by_name for rows in owner.facts.rows)
            if is_batch and self.evaluate(index).facts.marked("counted"):
                return Value(owner.facts)
            return operators.sliced(owner, index, self.step(index), self.ledger)
        key = self.evaluate(index)
        return self.ledger.hinted(key.text, operators.subscript(owner, key, self.step(index), self.ledger))

    def _is_window(self, owner: Value, index: ast.expr) -> bool:
        """Whether a loop cuts one piece after another from the same recording."""
        loops, facts = self.ledger.loops, owner.facts
        if not (isinstance(index, ast.Slice) and index.lower and index.upper and loops) or facts.role:
            return False
        if isinstance(index.lower, ast.Constant):
            return False
        is_older = owner.born < loops[-1].started
        is_counted = bool(self.evaluate(index.lower).facts.marked("counted"))
        if facts.unit == "clip":
            return is_older or is_counted
        is_batch = {"batch", "bs", "fold"} & set(hints.words(self.step(index).text + loops[-1].step.text))
        return is_older and is_counted and facts.is_whole and not is_batch and not facts.marked("shuffled")

    def _window(self, owner: Value, index: ast.expr) -> Value:
        return Value(owner.facts._replace(unit="clip").adding(Mark("segment", self.step(index))))

    def _spread(self, nodes: list[ast.expr]) -> list[Value]:
        values = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                many = self.evaluate(node.value)
                values += many.items or [element_of(many)]
            else:
                values.append(self._named(node))
        return values

    def _named(self, node: ast.expr) -> Value:
        value = self.evaluate(node)
        if isinstance(node, ast.Name) and value.facts.rows:
            return self.ledger.hinted(node.id, value)
        return value

    def _dictionary(self, node: ast.Dict) -> Value:
        entries = {}
        for position, (key, member) in enumerate(zip(node.keys, node.values, strict=True)):
            value = self.evaluate(member)
            if key is None:
                entries.update(value.entries)
            else:
                name = (
                    str(key.value)
                    if isinstance(key, ast.Constant)
                    else self.evaluate(key).text or f"#{position}"
                )
                entries[name] = self.ledger.hinted(name, value) if value.facts.rows else value
        return Value(computed(entries.values()).facts, entries=entries, maker="dict")

    def _compare(self, node: ast.Compare) -> Value:
        left, right, *_ = (self.evaluate(each) for each in (node.left, *node.comparators))
        step = self.step(node)
        result = operators.compared(node.ops[0], left, right, step, self.ledger)
        prediction, truth = (left, right) if left.facts.role else (right, left)
        is_truth = truth.facts.rows and not truth.facts.role
        if isinstance(node.ops[0], ast.Eq | ast.NotEq) and is_truth and prediction.facts.role in PREDICTED:
            return self.ledger.score(prediction.facts, step, self.shown_as())
        if isinstance(node.ops[0], operators.Ordering) and result.facts.role != "hard":
            self._compare_scores(left, node.left, right, node.comparators[0])
            self._compare_scores(right, node.comparators[0], left, node.left)
        if "%" in step.text and manual_splits.takes_every_nth(node) and not result.facts.role:
            kind = "~mask" if isinstance(node.ops[0], ast.Eq) else "mask"
            return Value(DataFacts().adding(Mark("periodic", self.step(node))), maker=kind)
        return result

    def _compare_scores(self, score: Value, own: ast.expr, record: Value, rival: ast.expr) -> None:
        """Recognise ``if score > best``, which keeps the best epoch, checkpoint or setting."""
        # A function that is not being audited returns a score that only its name gives away.
        is_named = score.facts.held and not score.facts.role and hints.names_a_score(ast.unparse(own))
        is_score = score.facts.role == "metric" or is_named
        if (
            is_score
            and not score.facts.marked("curve")
            and syntax.keeps_a_record(self.frame.statement, rival)
        ):
            what = "threshold" if score.facts.marked("swept") else "epoch or setting"
            self.ledger.choose(score.facts, self.step(own).with_note(f"The best {what} is chosen"), record)

    def _comprehension(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> Value:
        outer = self.frame.scope
        self.frame.scope = Scope(outer)
        depth = len(self.ledger.loops)
        try:
            sources, ranking = [], []
            for loop in node.generators:
                sources.append(self.evaluate(loop.iter))
                self.ledger.loops.append(Loop(self.step(node), now()))
                self.assign(loop.target, element_of(sources[-1]))
                for condition in loop.ifs:
                    ranking += self.evaluate(condition).facts.ranking
            if isinstance(node, ast.DictComp):
                member = self.evaluate(node.value)
                return Value(member.facts, element=member, maker="dict")
            is_copy = isinstance(node.elt, ast.Name) and node.elt.id == getattr(loop.target, "id", "")
            if len(sources) == 1 and not loop.ifs and is_copy:
                return sources[0].changed(lambda facts: facts, depth=1)
            result = Value()
            gather(result, self.evaluate(node.elt), ranking)
            if any(map(manual_splits.takes_every_nth, loop.ifs)):
                result.maker = "stride"
            if sources[0].facts.unit in ("clip", "batch"):  # a loop within one clip or batch
                result.facts = result.facts._replace(unit=sources[0].facts.unit)
            return result
        finally:
            self.frame.scope = outer
            del self.ledger.loops[depth:]

    def _call(self, node: ast.Call) -> Value:
        receiver: Value | None = None
        if isinstance(node.func, ast.Attribute):
            name, receiver = node.func.attr, self.evaluate(node.func.value)
            cls = receiver.entries.get("__class__")
            own = receiver.path or name in receiver.entries or (cls and name in cls.entries)
            callee = self._attribute(receiver, name) if own else Value()
            receiver = None if receiver.path else receiver
        elif isinstance(node.func, ast.Name):
            name = node.func.id
            callee = self.frame.scope.find(name) or Value(path=name)
        else:
            name, callee = "", self.evaluate(node.func)
        arguments = self._spread(node.args)
        keywords: dict[str, Value] = {}
        for keyword in node.keywords:
            value = self._named(keyword.value)
            is_spread = keyword.arg is None and (value.entries or not value.facts.rows)
            keywords.update(value.entries if is_spread else {keyword.arg or "**": value})
        if name.startswith("forward") and receiver and "__class__" in receiver.entries:
            callee, receiver = receiver, None
        if callee.definition:
            return self.invoke(callee, arguments, keywords)
        if name == "super":
            return self._parent()
        if callee.path:
            is_object = name in ("model", "net")
        else:
            is_object = receiver is None or name in receiver.entries or hints.names_a_network(name)
        if is_object and (result := self._call_object(callee, name, arguments, keywords, self.step(node))):
            return result
        path = callee.path or (f"{callee.maker}.__call__" if callee.maker and not receiver else name)
        call = Call(
            path.rpartition(".")[2], path, receiver, arguments, keywords, self.step(node), self.ledger,
            lambda function, given: self.invoke(function, given, {}), self.shown_as, node,
        )  # fmt: skip
        return result_of(call)

    def _call_object(
        self, callee: Value, name: str, arguments: list[Value], keywords: dict[str, Value], step: Step
    ) -> Value | None:
        """Call an instance. A network's forward pass is not followed: its result is a prediction."""
        cls = callee.entries.get("__class__")
        members = cls.entries if cls else {}
        if "__call__" in members:
            return self.invoke(self._attribute(callee, "__call__"), arguments, keywords)
        data = computed([*arguments, *keywords.values()]).facts
        if is_augmenter(callee):
            return Value(self.ledger.altered(data, step.with_note(name or callee.kind)))
        if data.role in PREDICTED and (meter := running_metric(callee)):
            return measured_by(meter, self.ledger.score(data, step, self.shown_as()), step)
        named = hints.names_a_network(name) or members.keys() & {"forward", "test_step", "validation_step"}
        is_network = named or callee.is_network or callee.kind == "Sequential"
        if is_network and data.rows and not (data.role and len(arguments) > 1):
            result = predicted(callee, arguments[0] if len(arguments) == 1 else Value(data), "score", step)
            if callee in self.ledger.in_train_mode:
                result.facts = result.facts.adding(
                    Mark("train-mode", step.with_note("in training mode"), source=callee)
                )
            return result
        return None

    def _parent(self) -> Value:
        """Return what ``super()`` does: the instance, seen through its base class."""
        definition = self.frame.definition
        base = definition.owner.entries.get("__base__") if definition and definition.owner else None
        instance = next(iter(self.frame.scope.names.values()), None)
        members = base.entries if base else {}
        bound = {name: Value(definition=each.definition, instance=instance) for name, each in members.items()}
        return Value(entries=bound)

    def shown_as(self) -> frozenset[str]:
        """Return the parts that the messages and names around the current statement speak of."""
        texts = []
        frame: Frame | None = self.frame
        while frame:
            if isinstance(frame.statement, ast.Assign | ast.Expr):
                for node in ast.walk(frame.statement):
                    if isinstance(node, ast.Constant) and isinstance(node.value, str):
                        texts.append(node.value)
                    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                        texts.append(node.id)
            match frame.statement:
                case ast.Expr(ast.Call(ast.Attribute(total, "append"))) | ast.AugAssign(total):
                    texts.append(ast.unparse(total))
            if hints.part_named(frame.function) == "train":
                texts.append("train")
            frame = frame.caller
        return frozenset().union(*map(hints.parts_in, texts))
