"""Read and write table files. Cells of text files stay text until their column's role is known."""

import csv
import json
import zipfile
from collections.abc import Collection
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
from python_calamine import CalamineError

from voxeval.errors import InputError, listing, option
from voxeval.storage import replacing

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
PARQUET_SUFFIXES = (".parquet", ".pq")
MAX_TABLE_BYTES = 4 << 30  # as stored, and once unpacked
_HEADER_WITHIN = 30  # rows
_FORMULA = r"'*(?:[=@\t\r]|[+-].)"
_SIGNED_NUMBER = r"[+-][\d.,]+(?:[eE][+-]?\d+)?"


def read_table(file: Path, expected: Collection[str]) -> pd.DataFrame:
    """Return the rows, indexed by their number in the file.

    The header is the first row that holds one of the ``expected`` column names.
    """
    ending, names = file.suffix.lower(), {name.casefold() for name in expected}
    _check_size(file, file.stat().st_size)
    try:
        if ending in TEXT_SUFFIXES:
            return _read_text(file, names)
        if ending in PARQUET_SUFFIXES:
            stated = pyarrow.parquet.read_metadata(file)
            _check_size(file, 4 * stated.num_rows * stated.num_columns)
            return numbered(pd.read_parquet(file))
        if ending in (".jsonl", ".ndjson"):
            return _read_json_lines(file)
        if ending == ".xlsx":
            return _read_sheet(file, names)
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it again as 'CSV UTF-8'.") from None
    except (pa.ArrowException, csv.Error, zipfile.BadZipFile, CalamineError) as error:
        remedy = "Save it again as 'CSV UTF-8'." if "UTF8" in str(error) else "Repair it, or export it again."
        raise InputError(f"{file} cannot be read as a table: {error}. {remedy}") from None
    raise InputError(
        f"{file} is not a kind of table that can be read. Give CSV, TSV, Parquet, JSON Lines or xlsx."
    )


def _check_size(file: Path, size: int) -> None:
    if size > MAX_TABLE_BYTES:
        raise InputError(
            f"{file} holds over {MAX_TABLE_BYTES >> 30} GiB, which is the limit for a table. Use a part of it."
        )


def _read_json_lines(file: Path) -> pd.DataFrame:
    rows = {}
    with file.open(encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():  # numbers stay text, as they do in a CSV, so that an id keeps all its digits
                    rows[number] = dict(json.loads(line, parse_int=str, parse_float=str).items())
            except (ValueError, AttributeError, RecursionError):
                raise InputError(
                    f"{file}, line {number}: this is not a JSON object. Put one on each line."
                ) from None
    return pd.DataFrame(list(rows.values()), index=list(rows)).rename(columns=str.strip)


def _read_sheet(file: Path, expected: set[str]) -> pd.DataFrame:
    with zipfile.ZipFile(file) as archive:
        _check_size(file, sum(member.file_size for member in archive.infolist()))
    tables = {}
    sheets = pd.read_excel(file, None, header=None, dtype=object, na_filter=False, engine="calamine")
    for name, sheet in sheets.items():
        texts = [list(map(str, row)) for row in sheet.to_numpy().tolist()]
        for number, row in enumerate(texts[:_HEADER_WITHIN], 1):
            if _names_a_column(row, expected):
                frame = pd.DataFrame(texts, index=pd.RangeIndex(1, len(texts) + 1), dtype="string[pyarrow]")
                tables[name] = _without_blanks(frame.iloc[number:].set_axis(_column_names(row), axis=1))
                break
    if len(tables) != 1:
        found = f"the sheets {listing(tables)} each have" if tables else "no sheet has"
        raise InputError(
            f"{file}: {found} a header such as 'label' or 'path'. Keep one such sheet, or use {option('label')}."
        )
    return next(iter(tables.values()))


def _names_a_column(cells: list[str], expected: set[str]) -> bool:
    return bool(expected & {cell.strip().casefold() for cell in cells})


def _column_names(header: list[str]) -> list[str]:
    return [name.strip() or f"Unnamed: {position}" for position, name in enumerate(header)]


def numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """Number a frame's rows from 1. A named index is data, and becomes a column."""
    if frame.columns.nlevels > 1:
        raise InputError("The table's header has several levels. Give each column one name.")
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1)).rename(columns=lambda name: str(name).strip())


def _read_text(file: Path, expected: set[str]) -> pd.DataFrame:
    delimiter, lines_above, header = _find_header(file, expected)
    names = _column_names(header)
    keys = [str(position) for position in range(len(names))]
    ragged: list[Any] = []

    def set_aside(row: Any) -> str:
        ragged.append(row)
        return "skip"

    table = pyarrow.csv.read_csv(
        file,
        pyarrow.csv.ReadOptions(
            column_names=keys, skip_rows=lines_above, use_threads=False, block_size=1 << 24
        ),
        pyarrow.csv.ParseOptions(
            # In TSV a quote is text, as in Common Voice's sentences.
            quote_char=False if delimiter == "\t" else '"',
            delimiter=delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
    )
    for row in ragged:
        if row.text.strip(delimiter + " \t\x1a"):
            raise InputError(
                f"{file}, row {row.number}: {row.actual_columns} cells stand under a header of {len(names)}. "
                f"Give the row one cell a column, and put quotes around any cell that holds {delimiter!r}."
            )
    names = _restored(pa.array(names)).to_pylist()
    columns = map(_unquoted, table.columns) if delimiter == "\t" else table.columns
    table = pa.table([_restored(column) for column in columns], names=keys)
    frame: pd.DataFrame = table.to_pandas(types_mapper=lambda _: pd.StringDtype("pyarrow"))
    numbers = lines_above + 1 + np.arange(len(frame) + len(ragged))
    frame.index = pd.Index(np.delete(numbers, [row.number - lines_above - 1 for row in ragged]))
    last = frame.iloc[:, -1]  # elsewhere, a quote that is never closed leaves its row short of cells
    for row, text in last[last.str.contains("\n", regex=False)].items():
        if any(line.count(delimiter) == len(names) - 1 > 0 for line in text.splitlines()[1:]):
            raise InputError(
                f"{file}, row {row}: a quote seems to run on over the next rows. Close it, or double it."
            )
    return _without_blanks(frame.iloc[1:].set_axis(names, axis=1))


def _unquoted(cells: Any) -> Any:
    if not pc.any(pc.starts_with(cells, '"')).as_py():
        return cells
    inner = pc.replace_substring(pc.utf8_slice_codeunits(cells, 1, -1), '""', '"')
    return pc.if_else(pc.match_substring_regex(cells, '^"([^"]|"")*"$'), inner, cells)


def _restored(cells: Any) -> Any:
    """Take off the apostrophe that :func:`write_table` puts before a formula."""
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    return pc.replace_substring_regex(cells, f"^'({_FORMULA})", r"\1")


def _find_header(file: Path, expected: set[str]) -> tuple[str, int, list[str]]:
    with file.open(encoding="utf-8-sig", newline="") as text:
        lines = list(islice(iter(lambda: text.readline(1 << 22), ""), _HEADER_WITHIN))
    rows = [
        (delimiter, number, next(csv.reader([line], delimiter=delimiter), []))
        for number, line in enumerate(lines)
        for delimiter in ",;\t|"
    ]
    rows = [row for row in rows if any(cell.strip() for cell in row[2])]
    if not rows:
        raise InputError(f"{file} is empty. A table needs a header row and a row for each clip.")
    named = [row for row in rows if _names_a_column(row[2], expected)]
    candidates = named or [row for row in rows if len(row[2]) > 1] or rows
    return max((row for row in candidates if row[1] == candidates[0][1]), key=lambda row: len(row[2]))


def _without_blanks(frame: pd.DataFrame) -> pd.DataFrame:
    """Drop empty rows and columns, and the header where joining two files has repeated it."""
    idle = frame
    for position, name in enumerate(frame.columns):
        idle = idle[idle.iloc[:, position].str.strip(" \t\ufeff\xa0").isin(["", name])]
        if idle.empty:
            break
    frame = frame.drop(index=idle.index) if len(idle) else frame
    unnamed = [name for name in frame if str(name).startswith("Unnamed: ")]
    return frame.drop(columns=[name for name in unnamed if (frame[name].to_numpy() == "").all()])


def write_table(frame: pd.DataFrame, file: Path) -> None:
    """Write CSV, TSV or Parquet. Text that a spreadsheet would run as a formula gets an apostrophe."""
    check_writable(file)
    with replacing(file) as temporary:
        if file.suffix.lower() in PARQUET_SUFFIXES:
            frame.to_parquet(temporary, index=False)
            return
        safe = frame.apply(_defused).set_axis(_defused(frame.columns.to_series()), axis=1)
        delimiter = "\t" if file.suffix.lower() == ".tsv" else ","
        safe.to_csv(temporary, index=False, sep=delimiter, lineterminator="\n")


def check_writable(file: Path) -> None:
    if file.suffix.lower() not in TEXT_SUFFIXES + PARQUET_SUFFIXES or file.is_dir():
        raise InputError(
            f"{file} cannot be written as a table. Give a file name that ends in .csv, .tsv or .parquet."
        )


def _defused(column: "pd.Series[Any]") -> "pd.Series[Any]":
    if column.dtype.kind in "biufM":
        return column
    text = column.astype("string[pyarrow]").fillna("")
    return text.mask(text.str.match(_FORMULA) & ~text.str.fullmatch(_SIGNED_NUMBER), "'" + text)
