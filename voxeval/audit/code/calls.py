"""Follow a call into a function or a class of the audited code."""

import ast
from abc import abstractmethod
from collections import Counter

from voxeval.audit.code import alterations, syntax
from voxeval.audit.code.expressions import Evaluator, Frame
from voxeval.audit.code.ledger import Ledger
from voxeval.audit.code.library.networks import note_layers
from voxeval.audit.code.reach import COSTLY, Reach
from voxeval.audit.code.values import (
    Definition,
    Mark,
    Scope,
    Step,
    Value,
    computed,
    either,
    merge,
    now,
    sequence,
)

MOST_NESTED_CALLS = 16
MOST_CALLS = 60  # of one function; later calls are taken to return a mix of their arguments


class Caller(Evaluator):
    def __init__(self, ledger: Ledger, frame: Frame, reach: Reach) -> None:
        super().__init__(ledger, frame)
        self.reach = reach
        self.defined: dict[ast.AST, Value] = {}  # the functions of the program's own file
        self.calls: Counter[ast.AST] = Counter()
        self.spent: Counter[ast.AST] = Counter()  # steps, in each function and those that it calls
        self.active: list[ast.AST] = []

    @abstractmethod
    def _block(self, statements: list[ast.stmt]) -> bool:
        """Follow the statements, and say whether they end by leaving the block."""

    def invoke(self, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        definition = callee.definition
        if definition is None:
            return computed(arguments)
        node = definition.node
        if isinstance(node, ast.ClassDef):
            return self._instantiate(callee, definition, node, arguments, keywords)
        given = computed([*arguments, *keywords.values()])
        is_plain = given.facts.is_plain and not self.reach.is_small and node not in self.defined
        if self._is_exhausted(node) or (
            is_plain and self.reach.is_spent(node, has_split=bool(self.ledger.splits))
        ):
            self.ledger.in_train_mode, self.ledger.reset_at = frozenset(), now()
            return given
        steps, recorded = self.steps, self.ledger.length
        result = self._follow(callee, definition, node, arguments, keywords)
        self.spent[node] += self.steps - steps
        self.reach.note_call(
            node, result, self.steps - steps, is_plain=is_plain, recorded_any=recorded != self.ledger.length
        )
        return result

    def _is_exhausted(self, node: ast.AST) -> bool:
        is_costly = self.spent[node] > COSTLY and not self.reach.is_small
        most = 2 if is_costly else MOST_CALLS
        return node in self.active or len(self.active) >= MOST_NESTED_CALLS or self.calls[node] >= most

    def _follow(
        self,
        callee: Value,
        definition: Definition,
        node: syntax.Function | ast.Lambda,
        arguments: list[Value],
        keywords: dict[str, Value],
    ) -> Value:
        self.calls[node] += 1
        caller, was_optional = self.frame, self.ledger.is_optional
        frame = self.frame = Frame(definition.block, Scope(definition.scope), definition, caller=caller)
        self.active.append(node)
        try:
            self._bind(node.args, [callee.instance, *arguments] if callee.instance else arguments, keywords)
            if isinstance(node, ast.Lambda):
                return self.evaluate(node.body)
            self._block(node.body)
        finally:
            self.active.pop()
            self.frame, self.ledger.is_optional = caller, was_optional
        result = frame.yielded or either(frame.returned or [Value()])
        if frame.function in ("validation_step", "test_step"):  # Lightning gathers what these return
            for name, returned in {"": result, **result.entries}.items():
                self.ledger.accumulate(returned.facts, Step(definition.block, node.lineno), name)
        if not frame.is_in_a_network and alterations.makes_a_copy(node, arguments, result):
            step = Step(definition.block, node.lineno, node.name)
            return result.changed(lambda facts: self.ledger.altered(facts, step))
        return result

    def _bind(self, signature: ast.arguments, arguments: list[Value], keywords: dict[str, Value]) -> None:
        names = self.frame.scope.names
        positional = [each.arg for each in signature.posonlyargs + signature.args]
        named = [each.arg for each in signature.kwonlyargs]
        defaults: dict[str, ast.expr | None] = dict(zip(named, signature.kw_defaults, strict=True))
        defaults.update(zip(reversed(positional), reversed(signature.defaults), strict=False))
        given = dict(zip(positional, arguments, strict=False)) | keywords
        for name in positional + named:
            default = defaults.get(name)
            if name in given:
                names[name] = given.pop(name)
            else:
                names[name] = self.evaluate(default) if default else self.unknown(name)
        if signature.vararg:
            names[signature.vararg.arg] = sequence(arguments[len(positional) :])
        if signature.kwarg:
            names[signature.kwarg.arg] = Value(entries=given, maker="dict")

    def _instantiate(
        self,
        cls: Value,
        where: Definition,
        node: ast.ClassDef,
        arguments: list[Value],
        keywords: dict[str, Value],
    ) -> Value:
        instance = Value(maker=node.name, entries={"__class__": cls})
        is_network = "forward" in cls.entries
        if is_network and self.frame.builds_a_network and node in self.reach.layers:
            instance.entries.update(self.reach.layers[node])  # a deep network repeats its blocks many times
        elif initialiser := instance.method("__init__"):
            self.invoke(initialiser, arguments, keywords)
        else:  # the base class is not being audited
            instance.entries.update(keywords)
        if is_network:
            self.reach.layers[node] = note_layers(instance, self.ledger)
        elif get := instance.method("__getitem__"):
            # A dataset stands for the rows that it was given or has read, and for what it does to each.
            given = computed([*arguments, *keywords.values()]).facts
            held = merge([given, *(entry.facts for entry in instance.entries.values())])
            item = self.invoke(get, [Value(maker="range")], {}).facts
            marks = {mark._replace(rows=frozenset()) for mark in item.marked("changed")}
            marks.add(Mark("origin", Step(where.block, node.lineno, node.name)))
            instance.facts = held._replace(rows=given.rows or held.rows, role="", marks=held.marks | marks)
        cls.instance = instance
        return instance
