"""Pick the top-level statements that one name depends on, and leave the rest of the script out."""

import __future__

import ast
import builtins
import copy
import dis
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_FILLING_METHODS = {"append", "extend", "update", "add"}


class Statement(NamedTuple):
    node: ast.stmt
    origin: str
    """The file name that tracebacks show. For a notebook it ends in ``#cell-N``."""


def compiled(statement: Statement) -> CodeType:
    """Annotations stay unevaluated: they often name packages that the function never uses."""
    module = ast.fix_missing_locations(ast.Module([statement.node], []))
    code: CodeType = compile(
        module, statement.origin, "exec", __future__.annotations.compiler_flag, dont_inherit=True
    )
    return code


def defined_functions(statements: list[Statement]) -> list[str]:
    nodes = (node for statement in statements for node in _leaves(statement.node))
    return list(dict.fromkeys(node.name for node in nodes if isinstance(node, _DEFINITIONS)))


def needed_for(name: str, statements: list[Statement]) -> list[Statement]:
    # Scripts write `accuracy = accuracy(y, p)`, which must not replace the function.
    functions = set(defined_functions(statements))
    bound = {each for statement in statements for node in _leaves(statement.node) for each in _binds(node)}
    names = {name}
    while True:
        wanted = names | ({"*"} if names - bound - set(dir(builtins)) - {"__name__"} else set())
        kept = [
            Statement(node, statement.origin)
            for statement in statements
            for node in _pruned([statement.node], wanted, functions)
        ]
        used = {each for statement in kept for each in _reads(compiled(statement))}
        if used <= names:
            return kept
        names |= used


def _leaves(node: ast.AST) -> Iterator[ast.stmt]:
    if isinstance(node, ast.If | ast.Try | ast.ExceptHandler):
        for child in ast.iter_child_nodes(node):
            yield from _leaves(child)
    elif isinstance(node, ast.stmt):
        yield node


def _pruned(nodes: list[ast.stmt], names: set[str], functions: set[str]) -> Iterator[ast.stmt]:
    for node in map(copy.copy, nodes):
        if isinstance(node, ast.If | ast.Try):
            yield from _pruned_block(node, names, functions)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:  # one by one, so that a missing package takes no other with it
                single = copy.copy(node)
                single.names = [alias]
                if _binds(single) & names:
                    yield single
        elif _binds(node) & (names if isinstance(node, _DEFINITIONS) else names - functions):
            yield node


def _pruned_block(node: ast.If | ast.Try, names: set[str], functions: set[str]) -> Iterator[ast.stmt]:
    def keep(body: list[ast.stmt]) -> list[ast.stmt]:
        return list(_pruned(body, names, functions))

    if isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
        yield from keep([each for each in node.body if isinstance(each, ast.Import | ast.ImportFrom)])
    elif keep(list(_leaves(node))):
        node.body, node.orelse = keep(node.body) or [ast.Pass()], keep(node.orelse)
        if isinstance(node, ast.Try):
            node.finalbody = keep(node.finalbody) or [ast.Pass()]
            node.handlers = [copy.copy(handler) for handler in node.handlers]
            for handler in node.handlers:
                handler.body = keep(handler.body) or [ast.Pass()]
        yield node


def _binds(node: ast.AST) -> set[str]:
    """Return the names that a statement defines or fills."""
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name) | ast.Name(name):
            return {name}
        case ast.Import(aliases) | ast.ImportFrom(_, aliases):
            return {alias.asname or alias.name.partition(".")[0] for alias in aliases}
        case ast.Assign(parts) | ast.Tuple(parts) | ast.List(parts):
            return {name for part in parts for name in _binds(part)}
        case ast.AnnAssign(part) | ast.AugAssign(part) | ast.Subscript(part) | ast.Attribute(part):
            return _binds(part)
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method))) if method in _FILLING_METHODS:
            return {name}
    return set()


def _reads(code: CodeType) -> set[str]:
    """Bytecode tells globals from locals, so a parameter `y_pred` does not pull in the script's `y_pred`."""
    steps = dis.get_instructions(code)
    names = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    return names.union(*(_reads(inner) for inner in code.co_consts if isinstance(inner, CodeType)))
