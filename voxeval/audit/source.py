"""Read scripts and notebooks into syntax trees, for the code audit and the metric audit. Nothing is run."""

import ast
import json
import os
import re
import textwrap
import tokenize
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from voxeval.errors import InputError, listing
from voxeval.findings import Place

MOST_CODE = 2_000_000  # characters in a script, or in all the cells of a notebook
MOST_BYTES = 200_000_000  # of a notebook with its outputs

_SUFFIXES = (".py", ".ipynb")
_NOT_THEIR_CODE = {"__pycache__", "node_modules", "site-packages"}
_PYTHON_CELL_MAGICS = {"time", "timeit", "capture", "prun", "writefile", "file", "px", "python", "python3"}
_TIMED_LINE = re.compile(r"^(\s*(?:[\w, ]+=\s*)?)%time\s+(?=\S)")
_MAGIC_LINE = re.compile(r"(\s*)(?:!(?!=)|% ?[A-Za-z%]|\?|[\w.]+\?\??\s*$|[\w, ]+=\s*[!%])")
_SHELL_LINE = re.compile(r"(\s*)(?:pip3?|conda|cd|ls|mkdir) +[\w/.~'\"-]")
_PRINT_STATEMENT = re.compile(
    r"^(\s*(?:(?:if|for|else)\b[^'\"]*:\s*)?)print\b(?!\s*\([^%]*\)\s*(?:#.*)?$)\s*(?:>>)?(.*)"
)


@dataclass(eq=False)
class Block:
    """A script, or one cell of a notebook."""

    file: str
    cell: int | None
    lines: list[str]
    body: list[ast.stmt] = field(default_factory=list)

    def text_of(self, line: int) -> str:
        return self.lines[line - 1] if 0 < line <= len(self.lines) else ""


@dataclass(eq=False)
class SourceFile:
    """Each of the ``gaps`` is a place that was skipped, and a predicate such as "has no source"."""

    path: Path
    blocks: list[Block] = field(default_factory=list)
    prose: str = ""
    gaps: list[tuple[Place, str]] = field(default_factory=list)

    def skip(self, reason: str, cell: int | None = None, line: int = 1) -> None:
        self.gaps.append((Place(file=self.path.as_posix(), cell=cell, line=line), reason))


def find_files(paths: Iterable[Path]) -> list[Path]:
    """List the scripts and notebooks at or below the paths, each once."""
    paths = list(paths)
    found: dict[str, Path] = {}
    for path in paths:
        if not os.path.exists(path):
            raise InputError(f"{path}: there is no such file or folder. Check the path.")
        if not path.is_dir() and path.suffix.lower() not in _SUFFIXES:
            raise InputError(
                f"{path} is not a script or a notebook. Name a .py file, an .ipynb file or a folder."
            )
        for file in _below(path) if path.is_dir() else [path]:
            found.setdefault(os.path.realpath(file), file)
    if not found:
        where = f" in {listing(paths)}" if paths else ""
        raise InputError(f"There is no .py or .ipynb file{where}. Name the code to audit.")
    return list(found.values())


def _below(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be listed: {error.strerror}. Check its permissions.")

    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(
            name
            for name in folders
            if not (name[0] == "." or name in _NOT_THEIR_CODE or Path(parent, name, "pyvenv.cfg").is_file())
        )
        yield from (Path(parent, name) for name in sorted(files) if name.lower().endswith(_SUFFIXES))


def read(path: Path, *, python2: bool = False) -> SourceFile:
    """Parse what can be parsed, and note the rest in ``gaps``.

    ``python2`` also accepts print statements, mixed tabs and ``async`` as a name. Such trees must not be
    run: in Python 3 they would divide differently.
    """
    source = SourceFile(path)
    try:
        cells = _cells(source)
    except OSError as error:
        source.skip(f"cannot be read: {error.strerror}")
    except (ValueError, SyntaxError, LookupError, RecursionError) as error:
        source.skip(f"cannot be read: {error}")
    else:
        for cell, text in cells:
            _add_block(source, cell, text, python2)
    return source


def _cells(source: SourceFile) -> list[tuple[int | None, str]]:
    path = source.path
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"it is over the limit of {MOST_BYTES:,} bytes")
    if not path.is_file():
        raise ValueError("it is not a regular file")
    cells: list[tuple[int | None, str]]
    if path.suffix.lower() == ".ipynb":
        cells = _notebook_cells(source)
    else:
        with tokenize.open(path) as stream:
            cells = [(None, stream.read(MOST_CODE + 1))]
    if sum(len(text) for _, text in cells) > MOST_CODE:
        raise ValueError(f"its code is over the limit of {MOST_CODE:,} characters")
    return cells


def _notebook_cells(source: SourceFile) -> list[tuple[int | None, str]]:
    notebook = json.loads(source.path.read_bytes())
    match notebook:
        case {"metadata": {"kernelspec": {"language": str(language)}}} if "python" not in language.lower():
            raise ValueError(f"its language is {language}, not Python")
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}]}:
            pass
        case _:
            raise ValueError("it is not a notebook of format 3 or 4")
    code: list[tuple[int | None, str]] = []
    prose = []
    for number, cell in enumerate(cells, 1):
        match cell:
            case {"source": str() | list() as lines} | {"input": str() | list() as lines}:
                text = lines if isinstance(lines, str) else "".join(map(str, lines))
                if cell.get("cell_type") == "code":
                    code.append((number, text))
                else:
                    prose.append(re.sub(r"base64,[\w+/=]+", "", text))
            case _:
                source.skip("has no source", number)
    source.prose = "\n".join(prose)[:MOST_CODE]
    return code


def _add_block(source: SourceFile, cell: int | None, text: str, python2: bool) -> None:
    lines = re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))
    block = Block(source.path.as_posix(), cell, lines)
    source.blocks.append(block)
    magic = re.match(r"\s*%%(\w+)", text)
    if cell is not None and magic and magic[1] not in _PYTHON_CELL_MAGICS:
        return
    reason, line = "", 1
    with warnings.catch_warnings(action="ignore"):  # their invalid escapes are not our output
        for variant in _variants(lines, python2):
            try:
                block.body = ast.parse("\n".join(variant)).body
                return
            except SyntaxError as error:
                reason, line = error.msg, error.lineno or 1
            except (ValueError, RecursionError, MemoryError):
                reason = "it is nested too deeply or is not text"
    source.skip(f"does not parse: {reason}", cell, line)


def _variants(lines: list[str], python2: bool) -> Iterator[list[str]]:
    """Yield the code as written, then ever more rewritten. Every line keeps its number."""
    yield lines
    plain = _without_ipython(lines)
    yield plain
    if python2:
        printless = (_PRINT_STATEMENT.sub(r"\1_ = (),\2", line) for line in plain)
        yield [line.replace("async=", "async_=").expandtabs() for line in printless]


def _without_ipython(lines: list[str]) -> list[str]:
    """Turn magics and shell commands into ``pass``, and take off a common indentation.

    Only the first line of a statement is rewritten, so strings and continuation lines stay as they are.
    """
    lines = list(lines)
    starts = []
    start = 0
    while start < len(lines):
        line = lines[start] = _TIMED_LINE.sub(r"\1", lines[start])
        end = start + 1
        if line.startswith("%%"):
            lines[start] = ""
        elif magic := _MAGIC_LINE.match(line) or _shell_command(lines, start):
            while end < len(lines) and lines[end - 1].endswith("\\"):
                end += 1
            lines[start:end] = [f"{magic[1]}pass"] + [""] * (end - start - 1)
            starts.append(start)
        elif line.partition("#")[0].strip():
            end = _statement_end(lines, start)
            starts.append(start)
        start = end
    dedented = textwrap.dedent("\n".join(lines[start] for start in starts))
    for start, line in zip(starts, dedented.split("\n"), strict=False):
        lines[start] = line
    return lines


def _shell_command(lines: list[str], start: int) -> re.Match[str] | None:
    """Match ``cd /data``, but not ``ls /= n``, which is Python."""
    if command := _SHELL_LINE.match(lines[start]):
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            ast.parse("\n".join(lines[start : _statement_end(lines, start)]).lstrip())
            return None
    return command


def _statement_end(lines: list[str], start: int) -> int:
    """Return the index after the logical line that begins at ``start``."""
    rest = (f"{lines[index]}\n" for index in range(start, len(lines)))
    with suppress(tokenize.TokenError, SyntaxError, ValueError):
        for token in tokenize.generate_tokens(rest.__next__):
            if token.type == tokenize.NEWLINE:
                return start + token.start[0]
    return len(lines)
