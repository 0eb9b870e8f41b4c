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

from voxeval.columns.reading import Reading, are_few
from voxeval.columns.usual_names import KNOWN_NAMES, TAG_COLUMNS, plain_name
from voxeval.data.readers.frames import column_names, without_blanks
from voxeval.data.readers.headers import HEADER_WITHIN, NoHeaderError, header_among, is_surely_header
from voxeval.data.readers.separators import separator_of, split_line
from voxeval.data.writing import FORMULA
from voxeval.errors import InputError, counted, option, shortened
from voxeval.metrics.inputs import Array

_WIDE = 100  # columns
_COMMENT = re.compile(r"#+(?![,;\t|#]) *")  # a column may be called "#"


class _Shape(NamedTuple):
    delimiter: str
    lines_above: int  # the first row of data
    names: list[str]
    header_row: int | None


def first_lines(stream: IO[bytes]) -> list[str]:
    text = io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")
    lines = list(islice(iter(lambda: text.readline(1 << 22), ""), HEADER_WITHIN))
    text.detach().seek(0)
    return lines


def read_text(
    file: Path, stream: IO[bytes], expected: Collection[str], columns: Sequence[str], separator: str | None
) -> tuple[pd.DataFrame, Reading]:
    """``columns`` name those of a file that has no header."""
    lines = first_lines(stream)
    if not (filled := [line for line in lines if line.strip(",;|\t\r\n ")]):
        raise InputError(f"{file} is empty. A table needs a header row and a row for each clip.")
    sample = [line for line in filled if not _COMMENT.match(line)] or filled
    shape = _shape(file, lines, separator_of(file, sample, expected, columns, separator), expected, columns)
    if shape.delimiter == " ":
        stream = io.BytesIO(_single_spaced(stream.read()))
    elif shape.delimiter != "\t" and f"{shape.delimiter} " in lines[max(shape.lines_above - 1, 0)]:
        # AudioSet puts a space before each quoted cell, where Arrow would take the quote for text.
        quoted = rf'(?m)(?:^|(?<=[{shape.delimiter}])) *((?:"[^"]*")+)'
        stream = io.BytesIO(re.sub(quoted.encode(), rb"\1", stream.read()))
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
    frame = without_blanks(frame if frame.index.is_monotonic_increasing else frame.sort_index())
    return frame, Reading(shape.delimiter, shape.header_row)


def _shape(
    file: Path, lines: list[str], separator: str, expected: Collection[str], columns: Sequence[str]
) -> _Shape:
    comments = {at: match.end() for at, line in enumerate(lines) if (match := _COMMENT.match(line))}
    rows = [
        split_line(line[comments.get(at, 0) :].lstrip("\ufeff"), separator) for at, line in enumerate(lines)
    ]
    if columns and all(len(row) != len(columns) for row in rows):
        raise InputError(
            f"{file} has {counted(max(map(len, rows)), 'column')}, but {len(columns)} were named. "
            f"Give each a name or, if {separator!r} is not what separates them, use {option('separator')}."
        )
    header = header_among(rows, columns or expected, comments)
    if header is not None and (not columns or is_surely_header(rows[header], columns)):
        return _Shape(separator, header + 1, list(columns) or column_names(rows[header]), header + 1)
    # A line that begins with "#" and has a cell for each column is data.
    starts = (
        at for at, row in enumerate(rows) if any(row) and (at not in comments or len(row) == len(columns))
    )
    first = next(starts, 0)
    if not columns:
        raise NoHeaderError(f"{file} has no header: row {first + 1} is {shortened(lines[first].strip())!r}.")
    return _Shape(separator, first, list(columns), None)


def _single_spaced(text: bytes) -> bytes:
    """Plain replacing is twenty times as fast as a regular expression."""
    text, is_blank = text.replace(b"\t", b" ").strip(b" "), np.frombuffer(text, np.uint8) <= ord(" ")
    if not (is_blank[1:] & is_blank[:-1]).any():
        return text
    while b"  " in text:
        text = text.replace(b"  ", b" ")
    return text.replace(b"\n ", b"\n").replace(b" \n", b"\n").replace(b" \r", b"\r")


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
    # MTG-Jamendo puts each further tag in a further cell. In a few rows alone, that is a stray separator.
    n_long = sum(row.actual_columns > len(keys) for row in short)
    spills = plain_name(shape.names[-1]) in TAG_COLUMNS and not are_few(n_long, len(table) + len(short))
    padded = pa.table(
        list(zip(*(_padded(file, row, shape, spills) for row in short), strict=True)), names=keys
    )
    return pa.concat_tables([table, padded]), np.append(numbers, [row.number for row in short])


def _padded(file: Path, row: Any, shape: _Shape, spills: bool) -> list[str]:
    """Some tools leave out a row's empty last cells. Between spaces, any cell may be the missing one."""
    delimiter, width = shape.delimiter, len(shape.names)
    cells = row.text.split("\t") if delimiter == "\t" else next(csv.reader([row.text], delimiter=delimiter))
    if spills and len(cells) > width:
        cells[width - 1 :] = ["|".join(filter(None, cells[width - 1 :]))]
    is_open = delimiter != "\t" and row.text.count('"') % 2
    if any(cells[width:]) or (delimiter == " " and len(cells) != width) or is_open:
        raise InputError(
            f"{file}, row {row.number}: the row has {len(cells)} cells, but the header has {width}. Give it one "
            f"cell for each column, and put quotes around any cell that holds {delimiter!r}."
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
