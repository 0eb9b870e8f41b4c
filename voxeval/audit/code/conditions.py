"""The few conditions that can be decided without running the code. Of all others, both branches are followed."""

import ast

from voxeval.audit.code.expressions import Evaluator, Frame


def decide(test: ast.expr, program: Evaluator, is_unrolled: bool) -> bool | None:
    """Decide a test on a flag that the caller passed, or on a word such as the phase of a loop."""
    match test:
        case ast.UnaryOp(ast.Not(), inner):
            decided = decide(inner, program, is_unrolled)
            return None if decided is None else not decided
        case ast.Name(name) if _is_parameter(name, program.frame):
            constant = program.evaluate(test).constant
            return bool(constant) if isinstance(constant, bool | None) else None
        case ast.Compare(ast.Attribute() as setting, [ast.IsNot()], [ast.Constant(None)]):
            return decide(setting, program, is_unrolled)
        case ast.Attribute(ast.Name("self")) if program.frame.function == "__getitem__":
            value = program.evaluate(test)
            if isinstance(value.constant, bool | None):
                return bool(value.constant)
            return True if value.maker else None
        case ast.Compare(ast.Name(name), [ast.Eq() | ast.NotEq() as operator], [ast.Attribute(kind, member)]):
            # One member of an enumeration, such as the stage of training.
            given, members = program.frame.scope.find(name), program.evaluate(kind)
            if members.maker == "class" and given in members.entries.values():
                return (given is members.entries.get(member)) == isinstance(operator, ast.Eq)
            if given and members.path and given.path.startswith(f"{members.path}."):
                return given.path.endswith(f".{member}") == isinstance(operator, ast.Eq)
        case ast.BoolOp(ast.And(), operands):
            each = [decide(operand, program, is_unrolled) for operand in operands]
            return None if None in each and False not in each else all(each)
        case ast.Compare(
            ast.Name(name) as left, [ast.Eq() | ast.NotEq() as operator], [ast.Constant(str(word))]
        ):
            known = program.evaluate(left).text
            is_settled = _is_parameter(name, program.frame) or is_unrolled or name == "__name__"
            if known and "{}" not in known and is_settled:
                return (known == word) == isinstance(operator, ast.Eq)
    return None


def _is_parameter(name: str, frame: Frame) -> bool:
    node = frame.definition.node if frame.definition else None
    return isinstance(node, ast.FunctionDef) and any(each.arg == name for each in node.args.args)
