"""Read a script or a notebook into top-level statements, without running it."""

import ast
import json
import linecache
import re
import warnings
from importlib.util import decode_source
from pathlib import Path
from typing import NamedTuple

from voxeval.errors import InputError

_MAGIC = re.compile(r"^([ \t]*)(?:%%?[A-Za-z]|![^=]|\w+ *= *[!%]).*$", re.MULTILINE)


class Statement(NamedTuple):
    node: ast.stmt
    origin: str
    """The file name that tracebacks show. For a notebook it ends in ``#cell-N``."""


def read_statements(file: Path) -> tuple[list[Statement], list[str]]:
    """Return the statements, and a line about each notebook cell that does not parse."""
    is_notebook = file.suffix == ".ipynb"
    try:
        texts = _cells(file) if is_notebook else {str(file): decode_source(file.read_bytes())}
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}. Check the path.") from None
    except (ValueError, SyntaxError, LookupError, TypeError, AttributeError, RecursionError):
        kind = "a notebook in format 4" if is_notebook else "Python source in UTF-8"
        raise InputError(f"{file} is not {kind}. Save it as that.") from None
    statements, unread = [], []
    for origin, text in texts.items():
        try:
            statements += [Statement(node, origin) for node in _parse(text)]
        except (SyntaxError, ValueError, RecursionError) as error:
            problem = f"{origin}, line {getattr(error, 'lineno', 1)} does not parse: {getattr(error, 'msg', error)}."
            if not is_notebook:
                raise InputError(f"{problem} Fix it, or copy the function to a file of its own.") from None
            unread.append(problem)
        linecache.cache[origin] = (len(text), None, [f"{line}\n" for line in text.split("\n")], origin)
    return statements, unread


def _parse(text: str) -> list[ast.stmt]:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text).body
        except SyntaxError:  # scripts exported from notebooks keep their magics too
            return ast.parse(_MAGIC.sub(r"\1pass", text)).body


def _cells(file: Path) -> dict[str, str]:
    cells = json.loads(file.read_text(encoding="utf-8-sig"))["cells"]
    return {
        f"{file}#cell-{number}": "".join(cell["source"])
        for number, cell in enumerate(cells, 1)
        if cell["cell_type"] == "code"
    }
