"""Hand-written splits: branches that assign rows to training or held-out data, one row at a time."""

import ast

from voxeval.audit.code.hints import names_groups, parts_in, words

_NOT_ROWS = frozenset({"epoch", "step", "fold", "iteration", "batch"})


def _parts_named_in(statements: list[ast.stmt]) -> frozenset[str]:
    texts = [
        getattr(node, "id", None) or getattr(node, "attr", None) or getattr(node, "value", None)
        for statement in statements
        for node in ast.walk(statement)
    ]
    return frozenset().union(*(parts_in(text) for text in texts if isinstance(text, str)))


def feeds_both_sides(node: ast.If | ast.IfExp) -> bool:
    """Whether just one of the branches speaks of training data, and the other of held-out data."""
    one, other = (
        _parts_named_in(branch if isinstance(branch, list) else [ast.Expr(branch)])
        for branch in (node.body, node.orelse)
    )
    if isinstance(node, ast.If) and not node.orelse and isinstance(node.body[-1], ast.Continue):
        return bool(one) and "train" not in one  # the rest of the loop is the other branch
    return bool(one and other and one != other and "train" in one | other)


def takes_every_nth(test: ast.expr) -> bool:
    """Whether the test is on the remainder of a row's number. That of a speaker's number keeps groups whole."""
    for node in ast.walk(test):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod):
            match node.left:
                case (
                    ast.Name(counter)
                    | ast.BinOp(ast.Name(counter))
                    | ast.Call(ast.Attribute(_, "arange" as counter))
                ):
                    return not names_groups(counter) and _NOT_ROWS.isdisjoint(words(counter))
                case ast.Attribute(_, "index"):
                    return True
    return False
