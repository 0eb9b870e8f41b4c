"""Follow a program statement by statement, through both sides of each branch and into its functions."""

import ast
import re
from collections import Counter
from collections.abc import Callable
from functools import partial

from voxeval.audit.code import alterations, hints, operators
from voxeval.audit.code.expressions import EVERY_NTH, MOST_STEPS, Evaluator, Frame, TooMuchWorkError
from voxeval.audit.code.ledger import Ledger
from voxeval.audit.code.library.arrays import altered
from voxeval.audit.code.values import (
    UNKNOWN,
    Definition,
    Scope,
    Step,
    Value,
    collected,
    computed,
    either,
    element_of,
    literal,
    merge,
    sequence,
)
from voxeval.audit.source import Source

MOST_UNROLLED = 12
MOST_NESTED_CALLS = 16
MOST_CALLS = 60  # of one function; later calls are taken to return a mix of their arguments
_BEST = re.compile(r"best|max|min|top|highest|lowest", re.IGNORECASE)
_HOLDING_OUT = {"stride": EVERY_NTH, "window": "A run of shuffled rows is held out"}
_SAVES = ("save", "save_weights", "state_dict", "save_pretrained", "dump")

Finder = Callable[[str, int, str], Source | None]


class Interpreter(Evaluator):
    def __init__(self, source: Source, ledger: Ledger, find_module: Finder) -> None:
        super().__init__(ledger, Frame(source.blocks[0], Scope()))
        self.source = source
        self.find_module = find_module
        self.modules: dict[Source, Value] = {}
        self.defined: dict[ast.AST, Value] = {}
        self.calls: Counter[ast.AST] = Counter()
        self.active: list[ast.AST] = []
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

    def _module(self, source: Source) -> Value:
        if source not in self.modules:
            name = "__main__" if source is self.source else source.path.stem
            scope = Scope(names={"__name__": literal(name)})
            self.modules[source] = Value(entries=scope.names, maker="module")
            outer = self.frame
            for block in source.blocks:
                self.frame = Frame(block, scope)
                for statement in block.body:
                    self._guarded(statement, partial(self._execute, statement))
            self.frame = outer
        return self.modules[source]

    def _guarded(self, node: ast.stmt, action: Callable[[], object]) -> None:
        try:
            action()
        except RecursionError:
            message = "The statement is nested too deeply to follow."
            self.ledger.report("not-analysed", self.step(node), message)

    def _call_the_uncalled(self) -> None:
        """Start with the functions that nothing mentions, so that the rest get their real arguments."""
        mentioned = {
            getattr(node, "id", None) or getattr(node, "attr", None)
            for block in self.source.blocks
            for statement in block.body
            if isinstance(statement, ast.FunctionDef | ast.ClassDef)
            for node in ast.walk(statement)
        }
        instances: dict[Value, Value] = {}
        tried: set[ast.AST] = set()
        while waiting := [node for node in self.defined if not self.calls[node] and node not in tried]:
            for node in sorted(waiting, key=lambda node: getattr(node, "name", "") in mentioned):
                tried.add(node)
                function = self.defined[node]
                definition = function.definition
                if self.calls[node] or not definition or not isinstance(node, ast.stmt):
                    continue
                self.frame = Frame(definition.block, definition.scope)
                self._guarded(node, partial(self._call_with_unknowns, function, instances))

    def _call_with_unknowns(self, function: Value, instances: dict[Value, Value]) -> None:
        owner = function.definition.owner if function.definition else None
        if owner and function.maker != "staticmethod":
            if owner not in instances:
                instances[owner] = owner.instance or self.invoke(owner, [], {})
            function = Value(definition=function.definition, instance=instances[owner])
        self.invoke(function, [], {})

    def _block(self, statements: list[ast.stmt]) -> bool:
        """Follow the statements, and say whether they end by leaving the block."""
        return any(self._execute(statement) for statement in statements)

    def _execute(self, node: ast.stmt) -> bool:
        self.frame.statement = node
        self.spend(1)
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
                self.ledger.accumulate(added.facts, self.step(node), ast.unparse(target))
                result = operators.arithmetic(operator, before, added, self.step(node))
                if before.items is not None or before.element:
                    result.facts = collected(result.facts)
                self.assign(target, result)
            case ast.If():
                return self._if(node)
            case ast.For() | ast.AsyncFor():
                self._for(node)
            case ast.While(test, body, other):
                self.evaluate(test)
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
                    self.ledger.split(value.facts, self.step(target).noting("Rows are drawn"), random=True)
                elif value.maker in _HOLDING_OUT and hints.part_named(name) in ("test", "validation"):
                    step = self.step(target).noting(_HOLDING_OUT[value.maker])
                    self.ledger.split(value.facts, step, random=True)
                self.frame.scope.bind(name, self.ledger.hinted(name, value))
            case ast.Tuple(targets) | ast.List(targets):
                items = value.items or []
                if len(items) != len(targets):
                    items = [Value(value.facts) for _ in targets]
                for each, item in zip(targets, items, strict=True):
                    self.assign(each, item)
            case ast.Starred(inner):
                self.assign(inner, value)
            case ast.Attribute(holder, name):
                owner = self.evaluate(holder)
                owner.entries[name] = self.ledger.hinted(name, value)
            case ast.Subscript(holder, index):
                key = self.evaluate(index).constant
                owner = self.evaluate(holder)
                keyed = isinstance(key, str) or (owner.maker == "dict" and key is not UNKNOWN)
                operators.store(owner, str(key) if keyed else None, value)

    def _if(self, node: ast.If) -> bool:
        decided = self._decide(node.test)
        if decided is not None:
            return self._block(node.body if decided else node.orelse)
        test = self.evaluate(node.test)
        self.check_manual_split(node, test)
        frame, outer = self.frame, self.frame.condition
        is_equality = isinstance(node.test, ast.Compare) and isinstance(node.test.ops[0], ast.Eq)
        if test.facts.role == "hard" or (test.facts.role == "metric" and is_equality):
            frame.condition = test.facts
        left = self._branches([node.body, node.orelse])
        frame.condition = outer
        return left

    def _decide(self, test: ast.expr) -> bool | None:
        """Decide a test on a flag that the caller passed, or on a word such as the phase of a loop."""
        match test:
            case ast.UnaryOp(ast.Not(), inner):
                decided = self._decide(inner)
                return None if decided is None else not decided
            case ast.Name(name) if self._is_parameter(name):
                constant = self.evaluate(test).constant
                return bool(constant) if isinstance(constant, bool | None) else None
            case ast.Compare(
                ast.Name(name) as left, [ast.Eq() | ast.NotEq() as operator], [ast.Constant(str(word))]
            ):
                known = self.evaluate(left).text
                is_settled = self._is_parameter(name) or self.unrolled > 1 or name == "__name__"
                if known and "{}" not in known and is_settled:
                    return (known == word) == isinstance(operator, ast.Eq)
        return None

    def _is_parameter(self, name: str) -> bool:
        node = self.frame.definition.node if self.frame.definition else None
        return isinstance(node, ast.FunctionDef) and any(each.arg == name for each in node.args.args)

    def _branches(self, branches: list[list[ast.stmt]]) -> bool:
        names = self.frame.scope.names
        before = dict(names)
        self.spend(len(before) // 20)
        outcomes: dict[str, list[Value]] = {}
        left = 0
        for branch in branches:
            if self._block(branch):
                left += 1
            else:
                for name, value in names.items():
                    outcomes.setdefault(name, []).append(value)
            names.clear()
            names.update(before)
        for name, values in outcomes.items():
            names[name] = values[0] if values.count(values[0]) == len(values) else either(values)
        return left == len(branches)

    def compare_scores(self, node: ast.Compare, left: Value, right: Value) -> None:
        """Recognise ``if score > best``, which keeps the best epoch, checkpoint or setting."""
        statement = self.frame.statement
        is_ordering = isinstance(node.ops[0], ast.Gt | ast.GtE | ast.Lt | ast.LtE)
        if not (is_ordering and isinstance(statement, ast.If | ast.Assign)):
            return
        assigned = {
            ast.unparse(target)
            for each in getattr(statement, "body", ())
            if isinstance(each, ast.Assign)
            for target in each.targets
        }
        saves = isinstance(statement, ast.If) and any(
            getattr(each, "attr", "") in _SAVES for line in statement.body for each in ast.walk(line)
        )
        first, second = node.left, node.comparators[0]
        for score, own, rival in ((left, first, second), (right, second, first)):
            text = ast.unparse(rival)
            keeps_the_winner = saves and not isinstance(rival, ast.Constant)
            is_record = text in assigned or _BEST.search(text) or keeps_the_winner
            # A function that is not being audited returns a score that only its name gives away.
            if is_record and (score.facts.role == "metric" or hints.names_a_score(ast.unparse(own))):
                self.ledger.choose(score.facts, self.step(node).noting("The best epoch or setting is chosen"))

    def _for(self, node: ast.For | ast.AsyncFor) -> None:
        iterable = self.evaluate(node.iter)
        items = [literal(key) for key in iterable.entries] if iterable.maker == "dict" else iterable.items
        if not items or len(items) * self.unrolled > MOST_UNROLLED:
            items = [element_of(iterable)]
        outer, self.unrolled = self.unrolled, self.unrolled * len(items)
        try:
            for item in items:
                self.assign(node.target, Value(maker="range") if isinstance(item.constant, float) else item)
                self._block(node.body)
        finally:
            self.unrolled = outer
        self._block(node.orelse)

    def _define_function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        decorators = {each.id for each in node.decorator_list if isinstance(each, ast.Name)}
        kind = next(iter(decorators & {"staticmethod", "property"}), "")
        function = Value(definition=Definition(node, self.frame.block, self.frame.scope), maker=kind)
        self.frame.scope.bind(node.name, function)
        if self.frame.block in self.source.blocks:
            self.defined[node] = function

    def _define_class(self, node: ast.ClassDef) -> None:
        outer = self.frame.scope
        cls = Value(definition=Definition(node, self.frame.block, outer), maker="class")
        for base in map(self.evaluate, reversed(node.bases)):
            if base.maker == "class":
                cls.entries.update(base.entries, __base__=base)
        body = self.frame.scope = Scope(outer)
        try:
            self._block(node.body)
        finally:
            self.frame.scope = outer
        for member in body.names.values():
            if member.definition and member.definition.scope is body:
                member.definition.scope, member.definition.owner = outer, cls
        cls.entries.update(body.names)
        outer.bind(node.name, cls)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        scope, file = self.frame.scope, self.frame.block.file
        for alias in node.names:
            if isinstance(node, ast.Import):
                name = alias.name if alias.asname else alias.name.partition(".")[0]
                local = self.find_module(name, 0, file)
                scope.bind(alias.asname or name, self._module(local) if local else Value(path=name))
                continue
            path = f"{node.module}.{alias.name}" if node.module else alias.name
            package = self.find_module(node.module or "", node.level, file)
            members = self._module(package).entries if package else {}
            if alias.name == "*":
                scope.names.update({name: value for name, value in members.items() if name[0] != "_"})
            elif alias.name in members:
                scope.bind(alias.asname or alias.name, members[alias.name])
            else:
                local = self.find_module(path, node.level, file)
                scope.bind(alias.asname or alias.name, self._module(local) if local else Value(path=path))

    def invoke(self, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        definition = callee.definition
        if definition is None:
            return computed(arguments)
        node = definition.node
        if isinstance(node, ast.ClassDef):
            return self._instantiate(callee, node.name, arguments, keywords)
        if node in self.active or len(self.active) >= MOST_NESTED_CALLS or self.calls[node] >= MOST_CALLS:
            return computed([*arguments, *keywords.values()])
        self.calls[node] += 1
        caller = self.frame
        frame = self.frame = Frame(definition.block, Scope(definition.scope), definition, caller=caller)
        self.active.append(node)
        try:
            self._bind(node.args, [callee.instance, *arguments] if callee.instance else arguments, keywords)
            if isinstance(node, ast.Lambda):
                return self.evaluate(node.body)
            self._block(node.body)
        finally:
            self.active.pop()
            self.frame = caller
        result = frame.yielded or either(frame.returned or [Value()])
        if alterations.makes_a_copy(node, arguments, result):
            step = Step(definition.block, node.lineno, node.name)
            return result.changed(lambda facts: altered(facts, step).facts)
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
        self, cls: Value, name: str, arguments: list[Value], keywords: dict[str, Value]
    ) -> Value:
        instance = Value(maker=name, entries={"__class__": cls})
        if "__init__" in cls.entries:
            initialiser = Value(definition=cls.entries["__init__"].definition, instance=instance)
            self.invoke(initialiser, arguments, keywords)
        if "__getitem__" in cls.entries:  # a dataset stands for the rows that it was given or has read
            given = computed([*arguments, *keywords.values()]).facts
            held = merge([given, *(entry.facts for entry in instance.entries.values())])
            instance.facts = held._replace(rows=given.rows or held.rows, role="")
        cls.instance = instance
        return instance
