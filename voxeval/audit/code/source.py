"""Read scripts and notebooks into syntax trees. Nothing is run."""

import ast
import json
import os
import re
import textwrap
import tokenize
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from voxeval.errors import InputError, listing
from voxeval.findings import Place

MOST_CODE = 2_000_000  # characters in a script, or in all the cells of a notebook
MOST_BYTES = 200_000_000  # of a notebook with its outputs

_SUFFIXES = (".py", ".ipynb")
_NOT_THEIR_CODE = {"__pycache__", "node_modules", "site-packages"}
_PYTHON_CELL_MAGICS = {"time", "timeit", "capture", "prun", "writefile", "file", "px", "python", "python3"}
_TIMED_LINE = re.compile(r"^(\s*)%time\s+(?=\S)")
_IPYTHON_LINE = re.compile(
    r"^(\s*)(?:!(?!=)|% ?[A-Za-z%]|\?|[\w.]+\?\??\s*$|[\w, ]+=\s*[!%]|(?:pip3?|conda|cd|ls|mkdir) +[\w/.~'\"-])"
)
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
class Source:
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


def read(path: Path) -> Source:
    """Parse what can be parsed, and note the rest in ``gaps``."""
    source = Source(path)
    try:
        cells = _cells(source)
    except OSError as error:
        source.skip(f"The file cannot be read: {error.strerror}.")
    except (ValueError, SyntaxError, LookupError, RecursionError) as error:
        source.skip(f"The file cannot be read: {error}.")
    else:
        for cell, text in cells:
            _parse(source, cell, text)
    return source


def _cells(source: Source) -> list[tuple[int | None, str]]:
    path = source.path
    if not path.is_file():
        raise ValueError("it is not a regular file")
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"it is over the limit of {MOST_BYTES:,} bytes")
    cells: list[tuple[int | None, str]]
    if path.suffix.lower() == ".ipynb":
        cells = _notebook_cells(source)
    else:
        with tokenize.open(path) as stream:
            cells = [(None, stream.read(MOST_CODE + 1))]
    if sum(len(text) for _, text in cells) > MOST_CODE:
        raise ValueError(f"its code is over the limit of {MOST_CODE:,} characters")
    return cells


def _notebook_cells(source: Source) -> list[tuple[int | None, str]]:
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
                source.skip("The cell has no source.", number)
    source.prose = "\n".join(prose)[:MOST_CODE]
    return code


def _parse(source: Source, cell: int | None, text: str) -> None:
    lines = re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))
    block = Block(source.path.as_posix(), cell, lines)
    source.blocks.append(block)
    magic = re.match(r"\s*%%(\w+)", text)
    if cell is not None and magic and magic[1] not in _PYTHON_CELL_MAGICS:
        return
    reason, line = "", 1
    for spelling in _spellings(lines):
        try:
            with warnings.catch_warnings(action="ignore"):  # their invalid escapes are not our output
                block.body = ast.parse(spelling).body
            return
        except SyntaxError as error:
            reason, line = error.msg, error.lineno or 1
        except (ValueError, RecursionError, MemoryError):
            reason = "it is nested too deeply or is not text"
    source.skip(f"The {'file' if cell is None else 'cell'} does not parse: {reason}.", cell, line)


def _spellings(lines: list[str]) -> Iterator[str]:
    """Yield the code as written, then without IPython's syntax, then with Python 2's print as a call.

    Every line keeps its number.
    """
    yield "\n".join(lines)
    plain = []
    continued = False
    for line in lines:
        line = _TIMED_LINE.sub(r"\1", line)
        magic = _IPYTHON_LINE.match(line)
        if continued or line.startswith("%%"):
            plain.append("")
        else:
            plain.append(f"{magic[1]}pass" if magic else line)
        continued = (continued or bool(magic)) and line.endswith("\\")
    yield textwrap.dedent("\n".join(plain))
    yield "\n".join(_PRINT_STATEMENT.sub(r"\1_ = (),\2", line).expandtabs() for line in plain)
