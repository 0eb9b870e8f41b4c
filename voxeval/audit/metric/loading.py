"""Turn "FILE.py:FUNCTION", "NOTEBOOK.ipynb:FUNCTION" or "module:function" into a callable."""

import inspect
import io
import linecache
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from voxeval.audit.metric.slicing import Statement, compiled, defined_functions, needed_for
from voxeval.audit.source import read
from voxeval.errors import InputError, unknown

_MODULE_NAME = "_voxeval_audited"


class Loaded(NamedTuple):
    function: Callable[..., Any]
    problems: tuple[str, ...] = ()
    """Statements that it seemed to need, and that failed. They matter only if a call fails too."""


@contextmanager
def quiet() -> Iterator[None]:
    with (
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


def describe(error: BaseException) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line[:200]}".rstrip(":. ")


def load_function(target: str) -> Callable[..., Any]:
    """Return the function, running only those top-level statements of its file that it needs.

    Parameters
    ----------
    target : str
        "FILE.py:FUNCTION", "NOTEBOOK.ipynb:FUNCTION" or "module:function". FUNCTION may be
        ``Class.method``.

    Returns
    -------
    callable
        The function, loaded in this process.

    Examples
    --------
    >>> load_function("statistics:mean")([1, 3])
    2
    """
    return load(target).function


def load(target: str) -> Loaded:
    where, _, name = target.rpartition(":")
    if not where or not all(part.isidentifier() for part in name.split(".")):
        raise InputError(
            f"{target!r} names no function. Write FILE.py:FUNCTION, NOTEBOOK.ipynb:FUNCTION or module:function."
        )
    first, *attributes = name.split(".")
    file = _file_of(where)
    with quiet():
        found, problems = _from_file(file, first) if file else (_from_module(where, first), [])
        for attribute in attributes:
            if not hasattr(found, attribute):
                raise InputError(f"{where}: {unknown('method', attribute, _public(found))}")
            if isinstance(found, type) and _needs_instance(found, attribute):
                found = _instance(found, target)
            found = getattr(found, attribute)
        if isinstance(found, type):
            found = _instance(found, target)
    if not callable(found):
        raise InputError(f"{target} is of type {type(found).__name__}, not a function. Name a function.")
    return Loaded(found, tuple(problems))


def _file_of(where: str) -> Path | None:
    if where.endswith((".py", ".ipynb")) or not all(part.isidentifier() for part in where.split(".")):
        return Path(where)
    local = Path(*where.split(".")).with_suffix(".py")
    return local if local.is_file() else None


def _from_module(module_name: str, name: str) -> Any:
    try:
        with _importable(Path.cwd()):
            module = import_module(module_name)
    except (Exception, SystemExit) as error:
        raise InputError(
            f"{module_name} cannot be imported ({describe(error)}). Install it, or give its file: FILE.py:{name}."
        ) from None
    if not hasattr(module, name):
        raise InputError(f"{module_name}: {unknown('function', name, _public(module))}")
    return getattr(module, name)


def _statements(file: Path) -> tuple[list[Statement], list[str]]:
    """Return the top-level statements, and a line about each notebook cell that was skipped."""
    source = read(file)
    statements, problems = [], []
    for place, reason in source.gaps:
        if not (source.blocks or place.cell):
            raise InputError(f"{file} {reason}. Check the path and the file.")
        problems.append(f"{_origin(file, place.cell)}, line {place.line} {reason}.")
        if place.cell is None:
            raise InputError(f"{problems[0]} Fix it, or copy the function to a file of its own.")
    for block in source.blocks:
        origin = _origin(file, block.cell)
        linecache.cache[origin] = (0, None, [f"{line}\n" for line in block.lines], origin)
        statements += [Statement(node, origin) for node in block.body]
    return statements, problems


def _origin(file: Path, cell: int | None) -> str:
    return str(file) if cell is None else f"{file}#cell-{cell}"


def _from_file(file: Path, name: str) -> tuple[Any, list[str]]:
    statements, problems = _statements(file)
    folder = root = file.resolve().parent
    while (root / "__init__.py").is_file() and root != root.parent:
        root = root.parent
    module = sys.modules[_MODULE_NAME] = ModuleType(_MODULE_NAME)  # dataclasses look their module up
    module.__file__, module.__package__ = str(file), ".".join(folder.relative_to(root).parts)
    try:
        needed = needed_for(name, statements)
    except SyntaxError as error:
        raise InputError(f"{error.filename}, line {error.lineno}: {error.msg}. Fix that line.") from None
    with _importable(folder, root, Path.cwd()):
        for statement in needed:
            try:
                exec(compiled(statement), vars(module))
            except (Exception, SystemExit) as error:
                where = f"{statement.origin}, line {statement.node.lineno}"
                problems.append(f"{where} failed: {describe(error)}.")
    if name not in vars(module):
        known = defined_functions(statements)
        if name in known or not known:
            reason = f"{name} could not be loaded. Define it at the top level, and install what it imports."
        else:
            reason = unknown("function", name, known)
        raise InputError(" ".join([f"{file}: {reason}", *problems[:3]]))
    return vars(module)[name], problems


@contextmanager
def _importable(*folders: Path) -> Iterator[None]:
    before = list(sys.path)
    sys.path[:0] = map(str, folders)
    try:
        yield
    finally:
        sys.path[:] = before


def _public(owner: object) -> list[str]:
    return [name for name in dir(owner) if not name.startswith("_")]


def _needs_instance(owner: type, attribute: str) -> bool:
    return inspect.isfunction(inspect.getattr_static(owner, attribute, None))


def _instance(owner: type, target: str) -> Any:
    try:
        return owner()
    except Exception as error:
        raise InputError(
            f"{target}: {owner.__name__}() cannot be made ({describe(error)}). "
            "Wrap it in a function of the truth and the predictions, and audit that."
        ) from None
