"""Tables as text: separated by commas, semicolons, tabs, bars or spaces, with or without a header."""

import csv
import io
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from voxeval.columns.usual_names import KNOWN_NAMES, plain_name
from voxeval.data.readers.frames import column_names, without_blanks
from voxeval.data.readers.headers import HEADER_WITHIN, header_among
from voxeval.data.writing import FORMULA
from voxeval.errors import InputError, counted, option, shortened
from voxeval.metrics.inputs import Array

_WIDE = 100  # columns


class _Shape(NamedTuple):
    delimiter: str
    lines_above: int  # the first row of data
    names: list[str]


def first_lines(stream: IO[bytes]) -> list[str]:
    text = io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")
    lines = list(islice(iter(lambda: text.readline(1 << 22), ""), HEADER_WITHIN))
    text.detach().seek(0)
    return lines


def read_text(
    file: Path, stream: IO[bytes], expected: Collection[str], columns: Sequence[str] = ()
) -> pd.DataFrame:
    """``columns`` name those of a file that has no header."""
    lines = first_lines(stream)
    if not any(line.strip(",;|\t\r\n ") for line in lines):
        raise InputError(f"{file} is empty. A table needs a header row and a row for each clip.")
    shape = _given_shape(file, lines, columns) if columns else _found_shape(file, lines, expected)
    if shape.delimiter == " ":
        single_spaced = re.sub(rb"(?m)^[ \t]+|[ \t]+(?=\r?$)", b"", stream.read())
        stream = io.BytesIO(re.sub(rb"[ \t]+", b" ", single_spaced))
    table, numbers = _cells(file, stream, shape)
    names = _restored(pa.array(shape.names)).to_pylist()
    cells = [_unquoted(each) for each in table.columns] if shape.delimiter == "\t" else table.columns
    if len(names) > _WIDE:  # pandas is slow over thousands of columns of text
        kept = {plain_name(name) for name in expected} | KNOWN_NAMES
        cells = [
            each if plain_name(name) in kept else _numbers(each)
            for name, each in zip(names, cells, strict=True)
        ]
    cells = [_restored(each) if each.type == pa.string() else each for each in cells]
    frame = pa.table(cells, names=table.column_names).to_pandas(
        types_mapper={pa.string(): pd.StringDtype("pyarrow")}.get
    )
    frame = frame.set_axis(names, axis=1).set_axis(numbers)
    _refuse_open_quotes(file, frame.iloc[:, -1], shape)
    return without_blanks(frame if frame.index.is_monotonic_increasing else frame.sort_index())


def _split(lines: Sequence[str]) -> dict[str, list[list[str]]]:
    """Split the lines by each delimiter that is in them. Spaces are the last resort."""
    by_delimiter = {
        delimiter: [next(csv.reader([line], delimiter=delimiter), []) for line in lines]
        for delimiter in ",;\t|"
        if any(delimiter in line for line in lines)
    }
    return {**by_delimiter, " ": [line.split() for line in lines]}


def _found_shape(file: Path, lines: list[str], expected: Collection[str]) -> _Shape:
    split = _split(lines)
    readings = {",": [[line.strip().strip('"')] for line in lines]} | split
    shapes = [
        _Shape(delimiter, number + 1, column_names(rows[number]))
        for delimiter, rows in readings.items()
        if (number := header_among(rows, expected)) is not None
    ]
    known = {plain_name(name) for name in expected} | KNOWN_NAMES
    has_delimiter = len(split) > 1
    shapes = [each for each in shapes if each.delimiter != " " or not has_delimiter]
    if not shapes or (
        len(shapes[0].names) == 1 and len(shapes) == 1 and plain_name(shapes[0].names[0]) not in known
    ):
        first = next(line.strip() for line in lines if line.strip())
        raise InputError(
            f"{file} has no header: it begins with {shortened(first)!r}. Name its columns in order, as in "
            f"{option('columns', 'path,speaker,label')}."
        )

    def likelihood(shape: _Shape) -> tuple[bool, int, int]:
        return any(plain_name(name) in known for name in shape.names), -shape.lines_above, len(shape.names)

    return max(shapes, key=likelihood)


def _given_shape(file: Path, lines: list[str], columns: Sequence[str]) -> _Shape:
    for delimiter, rows in _split(lines).items():
        if max(map(len, rows)) == len(columns):
            first = next(number for number, row in enumerate(rows) if any(row))
            names_roles = any(plain_name(cell) in KNOWN_NAMES for cell in rows[first])
            has_header = names_roles and header_among(rows, columns) == first
            return _Shape(delimiter, first + has_header, list(columns))
    width = max(len(row) for row in next(iter(_split(lines).values())))
    raise InputError(
        f"{file} has {counted(width, 'column')}, but {len(columns)} were named. Give each a name."
    )


def _cells(file: Path, stream: IO[bytes], shape: _Shape) -> tuple[pa.Table, Array]:
    """Return the cells as text, and each row's number in the file."""
    keys = [str(position) for position in range(len(shape.names))]
    ragged: list[Any] = []

    def set_aside(row: Any) -> str:
        ragged.append(row)
        return "skip"

    above = max(shape.lines_above - 1, 0)  # the header is read too, as a file without rows would be refused
    table = pyarrow.csv.read_csv(
        stream,
        pyarrow.csv.ReadOptions(column_names=keys, skip_rows=above, use_threads=False, block_size=1 << 24),
        pyarrow.csv.ParseOptions(
            # In TSV a quote is text, as in Common Voice's sentences.
            quote_char=False if shape.delimiter == "\t" else '"',
            delimiter=shape.delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
    )
    numbers = np.delete(
        above + 1 + np.arange(len(table) + len(ragged)), [row.number - above - 1 for row in ragged]
    )
    is_header = int(len(numbers) > 0 and numbers[0] == shape.lines_above)
    table, numbers = table.slice(is_header), numbers[is_header:]
    short = [
        row
        for row in ragged
        if row.text.strip(shape.delimiter + " \t\x1a") and row.number > shape.lines_above
    ]
    if not short:
        return table, numbers
    stream.seek(-1, io.SEEK_END)
    is_last_alone = len(short) == 1 and len(numbers) > 0 and short[0].number > numbers.max()
    if is_last_alone and shape.delimiter != "\t" and stream.read() not in b"\r\n":
        raise InputError(
            f"{file}, row {short[0].number}: the file ends in the middle of a row. Write it again."
        )
    padded = pa.table(list(zip(*(_padded(file, row, shape) for row in short), strict=True)), names=keys)
    return pa.concat_tables([table, padded]), np.append(numbers, [row.number for row in short])


def _padded(file: Path, row: Any, shape: _Shape) -> list[str]:
    """Some tools leave out a row's empty last cells. Between spaces, any cell may be the missing one."""
    delimiter, width = shape.delimiter, len(shape.names)
    cells = row.text.split("\t") if delimiter == "\t" else next(csv.reader([row.text], delimiter=delimiter))
    is_open = delimiter != "\t" and row.text.count('"') % 2
    if any(cells[width:]) or delimiter == " " or is_open:
        raise InputError(
            f"{file}, row {row.number}: {len(cells)} cells stand under a header of {width}. "
            f"Give the row one cell a column, and put quotes around any cell that holds {delimiter!r}."
        )
    return [*cells, *[""] * width][:width]


def _refuse_open_quotes(file: Path, last: "pd.Series[Any]", shape: _Shape) -> None:
    """Elsewhere than in the last column, a quote that is never closed leaves its row short of cells."""
    if last.dtype.kind != "O":
        return
    for row, text in last[last.str.contains("\n", regex=False)].items():
        if any(line.count(shape.delimiter) == len(shape.names) - 1 > 0 for line in text.splitlines()[1:]):
            raise InputError(
                f"{file}, row {row}: a quote seems to run on over the next rows. Close it, or double it."
            )


def _numbers(cells: Any) -> Any:
    """Whole numbers stay text unless they read back the same, as they may be ids."""
    with suppress(pa.ArrowInvalid):
        numbers = cells.cast(pa.float64())
        is_fraction = len(cells) and "." in cells[0].as_py()  # which spares most columns the search
        if (
            is_fraction
            or pc.any(pc.match_substring(cells, ".")).as_py()
            or numbers.cast(pa.string()).equals(cells)
        ):
            return numbers
    return cells


def _unquoted(cells: Any) -> Any:
    if not pc.any(pc.starts_with(cells, '"')).as_py():
        return cells
    inner = pc.replace_substring(pc.utf8_slice_codeunits(cells, 1, -1), '""', '"')
    return pc.if_else(pc.match_substring_regex(cells, '^"([^"]|"")*"$'), inner, cells)


def _restored(cells: Any) -> Any:
    """Take off the apostrophe that ``write_table`` puts before a formula."""
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    return pc.replace_substring_regex(cells, f"^'({FORMULA})", r"\1")
