"""The header is a table's first full row. Only titles, comments and empty rows stand above it."""

import re
import statistics
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from voxeval.columns.cells import NUMBER
from voxeval.columns.usual_names import KNOWN_NAMES, plain_name, usual_column
from voxeval.data.folders import AUDIO_SUFFIXES
from voxeval.errors import InputError, option

HEADER_WITHIN = 30  # rows
_NUMBER = re.compile(NUMBER)

Rows = Sequence[Sequence[str]]


class NoHeaderError(InputError):
    def __init__(self, fault: str, name: str | None = "columns") -> None:
        remedy = f"Name its columns in order, as in {option(name, 'path,speaker,label')}" if name else ""
        remedy += f". For a list of trials, give {option('task', 'verification')}" if name else ""
        super().__init__(f"{fault} {remedy or 'Add a first row that names its columns'}.")
        self.fault = fault


@contextmanager
def columns_named_by(name: str | None) -> Iterator[None]:
    """Advise the option that names the columns of the table that is read here, if there is one."""
    try:
        yield
    except NoHeaderError as error:
        raise InputError(str(NoHeaderError(error.fault, name))) from None


def header_among(rows: Rows, expected: Collection[str], comments: Collection[int] = ()) -> int | None:
    """Return None if the first full row is data. ``comments`` are the rows that stood behind a ``#``."""
    widths = [_width(row) for row in rows]
    usual = statistics.median_low([n for at, n in enumerate(widths) if n > 1 and at not in comments] or [1])
    # Rows may be wider than a header that names their columns, as where tags spill.
    full = [
        at
        for at, (row, width) in enumerate(zip(rows, widths, strict=True))
        if (width >= usual and 2 * row[1:width].count("") < width)
        or (width > 1 and at not in comments and names_columns(row, expected))
    ]
    first = next((at for at in full if at not in comments and not _is_title(rows[at:], expected)), len(rows))
    if first == len(rows) or len(_known(rows[first])) < 2:  # AudioSet and NumPy write the header as a comment
        is_name = re.compile(r"[\w.-]*").fullmatch
        named = (at for at in full if names_columns(rows[at], expected) or all(map(is_name, rows[at])))
        first = min(first, next(named, first))
    return None if first == len(rows) or _is_data(rows[first], rows[first + 1 :], expected) else first


def names_columns(row: Sequence[str], expected: Collection[str]) -> bool:
    """One usual name is too little, as a class may be called "target"."""
    return len(_known(row)) > 1 or not set(map(plain_name, expected)).isdisjoint(map(plain_name, row))


def is_surely_header(row: Sequence[str], columns: Sequence[str]) -> bool:
    """Tell whether a file has a header although its ``columns`` were named."""
    names_clips = usual_column(row[:1], "path") or usual_column(row[:1], "id")
    return bool(names_clips) or len(_known(row)) > 1 or list(row) == list(columns)


def _known(row: Sequence[str]) -> frozenset[str]:
    return KNOWN_NAMES.intersection(map(plain_name, row))


def _width(row: Sequence[str]) -> int:
    return next((width for width in range(len(row), 0, -1) if row[width - 1]), 0)


def _is_title(rows: Rows, expected: Collection[str]) -> bool:
    """A title with a comma is as wide as two columns. It is prose, set off from a header by an empty row."""
    if len(rows) < 3 or any(rows[1]) or _known(rows[0]) or names_columns(rows[0], expected):
        return False
    return " " in "".join(rows[0]) and len(_known(next(filter(any, rows[1:]), ()))) > 1


def _is_data(row: Sequence[str], below: Rows, expected: Collection[str]) -> bool:
    """Data names an audio file, has cells that several rows below have too, or holds numbers."""
    if any(cell[cell.rfind(".") :].lower() in AUDIO_SUFFIXES for cell in row):
        return True
    names = KNOWN_NAMES.union(map(plain_name, expected))
    named = [at for at, cell in enumerate(row) if plain_name(cell) in names]
    others = [other for other in below if len(other) == len(row) and other != row]
    recurs = [sum(other[at] == row[at] != "" for other in others) > 1 for at in named or range(len(row))]
    numbers = list(filter(_NUMBER.fullmatch, row))
    if named:
        is_measured = named[0] > 0 and not all(map(str.isdecimal, numbers))
        return all(recurs) or (is_measured and not names_columns(row, expected))
    counts_columns = len(numbers) > 2 and numbers == [str(number) for number in range(len(numbers))]
    return len(row) == 1 or any(recurs) or (bool(numbers) and not counts_columns)
