"""Which code is worth following. Most of a large repository never splits, fits or scores anything."""

import ast
import re
from collections import Counter
from collections.abc import Iterator

from voxeval.audit.code.syntax import Function, text_of
from voxeval.audit.code.values import Value
from voxeval.audit.source import Block, SourceFile

_REVERSED_CALL = re.compile(r"\((\w+)")  # a pattern that starts with a literal is found several times as fast
# Code that uses a model counts for all that call it. Code that only divides or saves data counts for itself.
_USES_A_MODEL = re.compile(
    r"(partial_)?fit(_\w+)?|predict\w*|backward|score|evaluate\w*|\w+_(score|curve|matrix|report|scorer)|"
    r"cross_val\w+|compile|Trainer|train_test_split|random_split|\w*KFold|\w*ShuffleSplit"
)
_PREPARES_DATA = frozenset({
    "argmax", "choice", "dump", "model", "net", "permutation", "randperm", "sample", "save", "savetxt", "savez",
    "savez_compressed", "shuffle", "to_csv", "to_pickle", "writerow", "writerows",
})  # fmt: skip
_OTHER_SIGNS = ("best", "fastai", "pycaret", "random()", "rand(", "splitfolders", "validation_split")
_UNIT_TESTS = re.compile(r"(^|/)(tests?/|test_[^/]*$)|_test\.py$")
_ASSERTS = re.compile(r"^\s*(assert\b|self\.assert|with pytest)", re.MULTILINE)
_TOO_COMMON = 8  # a name with more definitions than this does not say which is called
FEW_FUNCTIONS = 300
COSTLY = 3_000  # steps in one function and in those that it calls
_FACTORY = 200  # steps in a function that only makes an object


class Reach:
    def __init__(self, sources: list[SourceFile]) -> None:
        definitions = [
            each for source in sources for block in source.blocks for each in _calls_by_name(block)
        ]
        self.is_small = len(definitions) <= FEW_FUNCTIONS  # then all of it is followed
        counts = Counter(name for name, _ in definitions)
        called = set[str]().union(*(calls for _, calls in definitions))
        self._leads = {name for name in called if _USES_A_MODEL.fullmatch(name)}
        while callers := {
            name
            for name, calls in definitions
            if name not in self._leads and counts[name] <= _TOO_COMMON and not self._leads.isdisjoint(calls)
        }:
            self._leads |= callers
        self._spent: Counter[ast.AST] = Counter()  # in all programs
        self._idle: set[ast.AST] = set()
        self._informative: set[ast.AST] = set()
        # What is known of each network that is part of another.
        self.layers: dict[ast.AST, dict[str, Value]] = {}

    def note_call(
        self, function: ast.AST, result: Value, steps: int, *, is_plain: bool, recorded_any: bool
    ) -> None:
        """Remember what came of following a function: whether the ledger recorded anything, and its cost."""
        is_object = (
            result.definition or result.is_network or "__class__" in result.entries or result.maker.istitle()
        )
        if result.facts.is_plain:
            self._spent[function] += steps
        if recorded_any or not result.facts.is_plain or (is_object and steps < _FACTORY):
            self._informative.add(function)
        elif is_plain and getattr(function, "name", "") != "__init__":
            self._idle.add(function)

    def is_spent(self, function: ast.AST, *, has_split: bool) -> bool:
        """Whether following the function once more, with plain data, would show nothing new."""
        is_idle = function in self._idle and function not in self._informative
        return is_idle or (self._spent[function] > COSTLY and not has_split)

    def may_evaluate(self, text: str) -> bool:
        if self.is_small:
            return True
        calls = _called_in(text)
        if calls & self._leads or calls & _PREPARES_DATA or any(map(_USES_A_MODEL.fullmatch, calls)):
            return True
        return any(sign in text for sign in _OTHER_SIGNS)


def is_a_unit_test(source: SourceFile) -> bool:
    """It reports no score, though it may well split at random. A script that runs itself and prints is none."""
    if not _UNIT_TESTS.search(source.path.as_posix()):
        return False
    text = code_of(source)
    tests = re.findall(r"def (test\w*)", text)
    is_run = len(re.findall(r"(?<![\w.])test\w*\(", text)) > len(tests)
    return bool(tests and _ASSERTS.search(text)) and not (is_run and "print(" in text)


def code_of(source: SourceFile) -> str:
    return "\n".join(line for block in source.blocks for line in block.lines)


def _called_in(text: str) -> set[str]:
    return {name[::-1] for name in set(_REVERSED_CALL.findall(text[::-1]))}


def _calls_by_name(block: Block) -> Iterator[tuple[str, set[str]]]:
    """Yield the name by which each function is called, and the names that it calls."""
    for node in block.body:
        for member in node.body if isinstance(node, ast.ClassDef) else [node]:
            if isinstance(member, Function):
                name = getattr(node, "name", "") if member.name == "__init__" else member.name
                yield name, _called_in(text_of(member, block)) - {member.name}
