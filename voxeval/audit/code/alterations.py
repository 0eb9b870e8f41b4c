"""Hand-written functions that return an altered copy of a clip."""

import ast
from typing import TypeGuard

from voxeval.audit.code.hints import names_an_alteration, words
from voxeval.audit.code.values import Value

# These make one row of each clip, even where they draw a random offset or speak of noise.
_PREPARES = frozenset({
    "calc", "calculate", "chunk", "clean", "compute", "crop", "cut", "detect", "estimate", "extract", "feature",
    "features", "filter", "fix", "gate", "get", "load", "pad", "padding", "preprocess", "read", "reduce",
    "reduction", "removal", "remove", "sample", "segment", "suppress", "trim", "window",
})  # fmt: skip
_DRAWS = frozenset({"normal", "rand", "randint", "randn", "random", "uniform"})


def makes_a_copy(node: ast.AST, arguments: list[Value], result: Value) -> TypeGuard[ast.FunctionDef]:
    """Whether the function changes a clip in a way that following its statements has not shown."""
    if not isinstance(node, ast.FunctionDef) or result.facts.unit != "clip" or result.facts.role:
        return False
    if result.facts.marked("altered") or not any(each.facts.unit == "clip" for each in arguments):
        return False
    said = set(words(node.name))
    settings = [getattr(each, "value", None) for each in node.args.defaults]
    has_switch = any(isinstance(each, bool) for each in [*settings, *(each.constant for each in arguments)])
    if has_switch or said & _PREPARES:
        return False
    return names_an_alteration(node.name) or _always_draws(node)


def _always_draws(function: ast.FunctionDef) -> bool:
    """Whether it draws a random number, and not just to pick where to cut."""
    nodes = list(ast.walk(function))
    if any(isinstance(node, ast.If) for node in nodes):
        return False
    changes = any(
        isinstance(getattr(node, "op", None), ast.Mult)
        or (isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store))
        for node in nodes
    )
    return changes and any(isinstance(node, ast.Attribute) and node.attr in _DRAWS for node in nodes)
