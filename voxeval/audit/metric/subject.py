"""The function under audit: what its source shows, and a safe way to call it."""

import ast
import inspect
import textwrap
import traceback
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from voxeval.audit.metric.cases import Case
from voxeval.audit.metric.conventions import Convention
from voxeval.audit.metric.loading import Loaded, describe, quiet
from voxeval.audit.metric.outputs import Figure, figures
from voxeval.audit.metric.parameters import read_parameters
from voxeval.audit.metric.references import families_in
from voxeval.findings import Place


class Answer(NamedTuple):
    """One call's figures, or its exception. ``refused`` is set if a `raise` or an `assert` ended it."""

    figures: Mapping[str, Figure]
    error: BaseException | None = None
    refused: bool = False

    @property
    def problem(self) -> str:
        return describe(self.error) if self.error else "it returned no number"


class AuditedFunction:
    def __init__(self, loaded: Loaded, target: str, given: Mapping[str, object]) -> None:
        self.function, self.problems = loaded
        self.target = target
        self.name = str(getattr(self.function, "__name__", target.rpartition(":")[2]))
        self.parameters = read_parameters(self.function, given, target)
        self.calls = 0
        code = getattr(inspect.unwrap(getattr(self.function, "forward", self.function)), "__code__", None)
        self.source, self.place = "", Place(target)
        if code is not None:
            file, _, cell = code.co_filename.partition("#cell-")
            self.place = Place(file, cell=int(cell) if cell else None, line=code.co_firstlineno)
            with suppress(OSError, SyntaxError):
                self.source = textwrap.dedent("".join(inspect.getsourcelines(code)[0]))
        self.item_names = _returned_names(self.source) or families_in(self.name)

    def ask(self, convention: Convention, case: Case) -> Answer:
        return self.call(convention.arguments(case))

    def split(self, arguments: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """Pass leading arguments by position, as a wrapper that takes ``*args`` expects."""
        positional, keywords = [], dict(arguments)
        for name, parameter in self.parameters.all.items():
            is_setting = name not in self.parameters.data and parameter.kind is not parameter.POSITIONAL_ONLY
            if name not in keywords or is_setting or parameter.kind is parameter.KEYWORD_ONLY:
                break
            positional.append(keywords.pop(name))
        return positional, keywords

    def call(self, arguments: Mapping[str, Any]) -> Answer:
        self.calls += 1
        positional, keywords = self.split(arguments)
        try:
            with quiet(), np.errstate(all="ignore"):
                return Answer(figures(self.function(*positional, **keywords), self.item_names))
        except (Exception, SystemExit) as error:
            line = traceback.extract_tb(error.__traceback__)[-1].line or ""
            return Answer({}, error, line.startswith(("raise", "assert")) or ": raise " in line)


def _returned_names(source: str) -> list[str]:
    """Name a tuple's items from `return precision, recall`, so that neither can stand in for the other."""
    try:
        returns = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Return)]
    except SyntaxError:
        return []
    for node in sorted(returns, key=lambda node: -node.lineno):
        if isinstance(node.value, ast.Tuple | ast.List):
            names = [_name_of(item) for item in node.value.elts]
            if any(names):
                return names
    return []


def _name_of(node: ast.expr) -> str:
    """Look through `round(f1, 2)`, `f1.mean()` and `100 * f1`."""
    match node:
        case ast.Name(name):
            return {"p": "precision", "r": "recall"}.get(name.lower(), name)
        case ast.BinOp(ast.Constant(), _, inner) | ast.BinOp(inner, _, ast.Constant()):
            return _name_of(inner)
        case ast.Call(function, arguments):
            called = ast.unparse(function)
            return called if families_in(called) or not arguments else _name_of(arguments[0])
    return ""
