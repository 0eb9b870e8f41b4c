"""Follow a program statement by statement, through both sides of each branch and into its functions."""

import ast
import re
from collections import Counter
from collections.abc import Callable
from functools import partial

from voxeval.audit.code import expressions, hints, operators, syntax
from voxeval.audit.code.calls import Caller
from voxeval.audit.code.conditions import decide
from voxeval.audit.code.expressions import EVERY_NTH, MOST_STEPS, Frame, TooMuchWorkError
from voxeval.audit.code.ledger import Ledger, Loop
from voxeval.audit.code.modules import Modules
from voxeval.audit.code.reach import Reach, code_of
from voxeval.audit.code.values import (
    PREDICTED,
    UNKNOWN,
    DataFacts,
    Definition,
    Scope,
    Step,
    Value,
    collected,
    either,
    element_of,
    literal,
    now,
)
from voxeval.audit.source import SourceFile

MOST_UNROLLED = 12
_HOLDING_OUT = {"stride": EVERY_NTH, "window": "A run of shuffled rows is held out"}

Slot = tuple[int, str]  # a name or an attribute: the identity of its dictionary, and its key
Journal = dict[Slot, tuple[dict[str, Value], Value | None]]  # what each held before it was assigned


def _one_of_several(facts: DataFacts, name: str) -> Value:
    """Unpack a result whose parts are not known. Only names tell the predictions from the truth."""
    if facts.role in PREDICTED and hints.names_the_truth(name):
        return Value(facts._replace(role=""))
    is_unknown = facts.role == "metric" or (not facts.role and facts.held)
    role = hints.role_named(name) if is_unknown else ""
    return Value(facts._replace(role="output") if role else facts)


class Interpreter(Caller):
    def __init__(self, source: SourceFile, ledger: Ledger, finder: Modules, reach: Reach) -> None:
        super().__init__(ledger, Frame(source.blocks[0], Scope()), reach)
        self.source = source
        self.finder = finder
        self.journal: Journal | None = None  # of the branch that is being followed
        self.modules: dict[SourceFile, Value] = {}
        self.unrolled = 1

    def run(self) -> None:
        try:
            self._module(self.source)
            self._call_the_uncalled()
        except TooMuchWorkError:
            message = (
                f"The analysis stopped at its limit of {MOST_STEPS:,} steps, so part of the file is unread."
            )
            self.ledger.report("not-analysed", Step(self.source.blocks[0], 1), message)

    def _module(self, source: SourceFile) -> Value:
        if source not in self.modules:
            name = "__main__" if source is self.source else source.path.stem
            scope = Scope(names={"__name__": literal(name)})
            self.modules[source] = Value(path=name, module=scope)
            outer, journal, self.journal = self.frame, self.journal, None
            for block in source.blocks:
                self.frame = Frame(block, scope)
                for statement in block.body:
                    self._guarded(statement, partial(self._execute, statement))
            self.frame, self.journal = outer, journal
        return self.modules[source]

    def _guarded(self, node: ast.stmt, action: Callable[[], object]) -> None:
        try:
            action()
        except RecursionError:
            message = "The statement is nested too deeply to follow."
            self.ledger.report("not-analysed", self.step(node), message)

    def _call_the_uncalled(self) -> None:
        """Start with the functions that nothing mentions, so that the rest get their real arguments."""
        mentions = Counter(re.findall(r"\w+", code_of(self.source)))
        instances: dict[Value, Value] = {}
        tried: set[ast.AST] = set()
        while waiting := [node for node in self.defined if not self.calls[node] and node not in tried]:
            for node in sorted(waiting, key=lambda node: mentions[getattr(node, "name", "")] > 1):
                tried.add(node)
                function = self.defined[node]
                definition = function.definition
                if self.calls[node] or not definition or not isinstance(node, syntax.Function):
                    continue
                if not self.reach.may_evaluate(syntax.text_of(node, definition.block)):
                    continue
                self.ledger.in_train_mode = frozenset()  # its caller may have switched them
                self.ledger.has_caller = not node.args.args
                self.frame = Frame(definition.block, definition.scope)
                self._guarded(node, partial(self._call_with_unknowns, function, instances))

    def _call_with_unknowns(self, function: Value, instances: dict[Value, Value]) -> None:
        owner = function.definition.owner if function.definition else None
        if owner and function.maker != "staticmethod":
            if owner not in instances:
                instances[owner] = owner.instance or self.invoke(owner, [], {})
                self.ledger.in_train_mode = frozenset()
            function = Value(definition=function.definition, instance=instances[owner])
        self.invoke(function, [], {})

    def _block(self, statements: list[ast.stmt]) -> bool:
        return any(map(self._execute, statements))

    def _execute(self, node: ast.stmt) -> bool:
        self.frame.statement = node
        self.steps += 1
        if self.steps > expressions.MOST_STEPS:
            raise TooMuchWorkError
        match node:
            case ast.Expr(value):
                self.evaluate(value)
            case ast.Assign(targets, source):
                result = self.evaluate(source)
                for target in targets:
                    self.assign(target, result)
            case ast.AnnAssign(target, _, ast.expr() as source):
                self.assign(target, self.evaluate(source))
            case ast.AugAssign(target, operator, source):
                before, added = self.evaluate(target), self.evaluate(source)
                if added.facts.role:
                    self.ledger.accumulate(added.facts, self.step(node), ast.unparse(target))
                result = operators.arithmetic(operator, before, added, self.step(node), self.ledger)
                if before.items is not None or before.element:
                    result.facts = collected(result.facts)
                self.assign(target, result)
            case ast.If():
                return self._if(node)
            case ast.For() | ast.AsyncFor():
                self._for(node)
            case ast.While(test, body, other):
                self.evaluate(test)
                with self.looping(Loop(self.step(node), now())):
                    self._block(body)
                self._block(other)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                for item in items:
                    result = self.evaluate(item.context_expr)
                    if item.optional_vars:
                        self.assign(item.optional_vars, result)
                return self._block(body)
            case ast.Try() | ast.TryStar():
                self._branches([node.body + node.orelse, *(handler.body for handler in node.handlers)])
                self._block(node.finalbody)
            case ast.Match(subject, cases):
                self.evaluate(subject)
                self._branches([*(case.body for case in cases), []])
            case ast.Return(returned):
                self.frame.returned.append(self.evaluate(returned) if returned else literal(None))
                return True
            case ast.Raise():
                return True
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._define_function(node)
            case ast.ClassDef():
                self._define_class(node)
            case ast.Import() | ast.ImportFrom():
                self._import(node)
            case ast.Global(names) | ast.Nonlocal(names):
                self.frame.scope.shared.update(names)
        return False

    def assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name):
                if value.maker == "draw" and hints.part_named(name):
                    self.ledger.split(value.facts, self.step(target).with_note("Rows are drawn"), "guess")
                elif value.maker in _HOLDING_OUT and hints.part_named(name) in ("test", "validation"):
                    step = self.step(target).with_note(_HOLDING_OUT[value.maker])
                    self.ledger.split(value.facts, step, "guess")
                self._set(self.frame.scope.home(name), name, self.ledger.hinted(name, value))
            case ast.Tuple(targets) | ast.List(targets):
                items = value.items or []
                if len(items) != len(targets):
                    items = [_one_of_several(value.facts, getattr(each, "id", "")) for each in targets]
                for each, item in zip(targets, items, strict=True):
                    self.assign(each, item)
            case ast.Starred(inner):
                self.assign(inner, value)
            case ast.Attribute(holder, name):
                self._set(self.evaluate(holder).entries, name, self.ledger.hinted(name, value))
            case ast.Subscript(holder, index):
                self._assign_item(self.evaluate(holder), self.evaluate(index), value, self.step(target))

    def _assign_item(self, owner: Value, index: Value, value: Value, step: Step) -> None:
        if isinstance(index.constant, str) or (owner.maker == "dict" and index.constant is not UNKNOWN):
            self._set(owner.entries, str(index.constant), value)
            operators.note_column(owner, value)
            return
        if index.facts.role == "hard" and isinstance(self.frame.statement, ast.AugAssign):
            value = self.ledger.score(index.facts, step, self.shown_as())  # a cell of a confusion matrix
        elif index.facts.role == "hard" and owner.facts.role and value.constant in (0, 1):
            value = index  # scores are turned into classes in place
        self.ledger.uses.pop(owner, None)
        operators.store(owner, value)

    def _set(self, home: dict[str, Value], name: str, value: Value) -> None:
        # The names of a function that was called inside the branch end with it.
        if self.journal is not None and (self.frame.branches or home is not self.frame.scope.names):
            self.journal.setdefault((id(home), name), (home, home.get(name)))
        home[name] = value

    def _if(self, node: ast.If) -> bool:
        decided = decide(node.test, self, self.unrolled > 1)
        if decided is not None:
            return self._block(node.body if decided else node.orelse)
        test = self.evaluate(node.test)
        self.check_manual_split(node, test)
        frame, outer, was_optional = self.frame, self.frame.condition, self.ledger.is_optional
        is_equality = isinstance(node.test, ast.Compare) and isinstance(node.test.ops[0], ast.Eq | ast.NotEq)
        if test.facts.role == "hard" or (test.facts.role == "metric" and is_equality):
            frame.condition = test.facts
        self.ledger.is_optional = was_optional or syntax.is_switch(self.step(node).text)
        ranking = self.ledger.ranking
        self.ledger.ranking += tuple(test.facts.ranking)
        left = self._branches([node.body, node.orelse])
        frame.condition, self.ledger.ranking = outer, ranking
        if not isinstance(node.body[-1], ast.Return):  # otherwise the switch governs the rest of the function
            self.ledger.is_optional = was_optional
        return left

    def _branches(self, branches: list[list[ast.stmt]]) -> bool:
        """Follow each from the same state, then let every name and attribute stand for any of its outcomes."""
        outer, names = self.journal, self.frame.scope.names
        touched: Journal = {}
        outcomes: list[tuple[dict[Slot, Value], bool]] = []
        modes, modes_after = self.ledger.in_train_mode, []
        frame = self.frame
        frame.branches += 1
        try:
            for branch in branches:
                journal = self.journal = {}
                self.ledger.in_train_mode = modes
                left = self._block(branch)
                modes_after.append(self.ledger.in_train_mode)
                outcomes.append(({slot: home[slot[1]] for slot, (home, _) in journal.items()}, left))
                for (_, name), (home, before) in journal.items():
                    if before:
                        home[name] = before
                    else:
                        del home[name]
                touched.update(journal)
        finally:
            self.journal = outer
            frame.branches -= 1
        self.ledger.in_train_mode = frozenset.intersection(*modes_after)
        for slot, (home, before) in touched.items():
            # A branch that returns takes its local names with it, but not what it did to objects.
            after = [set_to.get(slot, before) for set_to, left in outcomes if not (left and home is names)]
            if any(after):
                self._set(home, slot[1], either([value or literal(None) for value in after]))
        return all(left for _, left in outcomes)

    def _for(self, node: ast.For | ast.AsyncFor) -> None:
        iterable = self.evaluate(node.iter)
        items = [literal(key) for key in iterable.entries] if iterable.maker == "dict" else iterable.items
        if not items or len(items) * self.unrolled > MOST_UNROLLED:
            items = [element_of(iterable)]
        over = syntax.runs_of(node, self.frame.block, is_folds=iterable.maker == "folds")
        outer, self.unrolled = self.unrolled, self.unrolled * len(items)
        try:
            with self.looping(Loop(self.step(node), now(), over)):
                for item in items:
                    self.assign(
                        node.target, Value(maker="range") if isinstance(item.constant, float) else item
                    )
                    self._block(node.body)
        finally:
            self.unrolled = outer
        self._block(node.orelse)

    def _define_function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        decorators = {each.id for each in node.decorator_list if isinstance(each, ast.Name)}
        kind = next(iter(decorators & {"staticmethod", "property"}), "")
        function = Value(definition=Definition(node, self.frame.block, self.frame.scope), maker=kind)
        self.frame.scope.names[node.name] = function
        if self.frame.block.file == self.source.blocks[0].file:
            self.defined[node] = function

    def _define_class(self, node: ast.ClassDef) -> None:
        outer = self.frame.scope
        cls = Value(definition=Definition(node, self.frame.block, outer), maker="class")
        for base in map(self.evaluate, reversed(node.bases)):
            if base.maker == "class":
                cls.entries.update(base.entries, __base__=base)
        body = self.frame.scope = Scope(outer)
        journal, self.journal = self.journal, None
        try:
            self._block(node.body)
        finally:
            self.frame.scope, self.journal = outer, journal
        for member in body.names.values():
            if member.definition and member.definition.scope is body:
                member.definition.scope, member.definition.owner = outer, cls
        cls.entries.update(body.names)
        outer.names[node.name] = cls

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        scope, file = self.frame.scope, self.frame.block.file
        for alias in node.names:
            name = alias.asname or alias.name.partition(".")[0]
            if isinstance(node, ast.Import):
                scope.imports[name] = partial(self._imported, alias.name if alias.asname else name, 0, file)
            elif name != "*":
                scope.imports[name] = partial(self._member, node.module or "", alias.name, node.level, file)
            elif everything := self._imported(node.module or "", node.level, file).module:
                for each in [*everything.names, *everything.imports]:
                    if each[0] != "_":
                        scope.imports[each] = partial(self._member, node.module or "", each, node.level, file)

    def _imported(self, path: str, level: int, importer: str) -> Value:
        source = self.finder.find(path, level, importer)
        return self._module(source) if source else Value(path=path)

    def _member(self, package: str, name: str, level: int, importer: str) -> Value:
        path = f"{package}.{name}" if package else name
        module = self._imported(package, level, importer).module
        member = module.find(name) if module else None
        if member and member.path != name:
            return member
        found = self._imported(path, level, importer)
        # Data from a module that is not being audited is what its name says.
        return self.unknown(name) if not found.module and hints.names_rows(name) else found
