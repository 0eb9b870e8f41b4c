"""Read and write table files. Cells of text files stay text until their column's role is known."""

import csv
from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from voxeval.errors import InputError
from voxeval.storage import replacing

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
PARQUET_SUFFIXES = (".parquet", ".pq")
_HEADER_WITHIN = 30  # rows
_FORMULA = r"'*(?:[=@\t\r]|[+-].)"
_SIGNED_NUMBER = r"[+-][\d.,]+(?:[eE][+-]?\d+)?"


def read_table(file: Path, expected: Collection[str]) -> pd.DataFrame:
    """Return the rows, indexed by their number in the file.

    The header is the first row that holds one of the ``expected`` column names.
    """
    try:
        if file.suffix.lower() in TEXT_SUFFIXES:
            return _read_text(file, {name.casefold() for name in expected})
        if file.suffix.lower() in PARQUET_SUFFIXES:
            return numbered(pd.read_parquet(file))
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it again as 'CSV UTF-8'.") from None
    except (pa.ArrowException, csv.Error) as error:
        remedy = "Save it again as 'CSV UTF-8'." if "UTF8" in str(error) else "Repair it, or export it again."
        raise InputError(f"{file} cannot be read as a table: {error}. {remedy}") from None
    raise InputError(
        f"{file} is not a kind of table that can be read. Give a CSV, TSV or Parquet file, or a folder."
    )


def numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """Number a frame's rows from 1. A named index is data, and becomes a column."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1)).rename(columns=lambda name: str(name).strip())


def _read_text(file: Path, expected: set[str]) -> pd.DataFrame:
    delimiter, lines_above, header = _find_header(file, expected)
    names = [name.strip() or f"Unnamed: {position}" for position, name in enumerate(header)]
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
            quote_char=False
            if delimiter == "\t"
            else '"',  # in TSV a quote is text, as in Common Voice's sentences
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
        lines = list(islice(text, _HEADER_WITHIN))
    rows = [
        (delimiter, number, next(csv.reader([line], delimiter=delimiter), []))
        for number, line in enumerate(lines)
        for delimiter in ",;\t|"
    ]
    rows = [row for row in rows if any(cell.strip() for cell in row[2])]
    if not rows:
        raise InputError(f"{file} is empty. A table needs a header row and a row for each clip.")
    named = [row for row in rows if expected & {cell.strip().casefold() for cell in row[2]}]
    candidates = named or [row for row in rows if len(row[2]) > 1] or rows
    return max((row for row in candidates if row[1] == candidates[0][1]), key=lambda row: len(row[2]))


def _without_blanks(frame: pd.DataFrame) -> pd.DataFrame:
    blank = frame
    for position in range(frame.shape[1]):
        blank = blank[blank.iloc[:, position].str.strip() == ""]
        if blank.empty:
            break
    frame = frame.drop(index=blank.index) if len(blank) else frame
    unused = [
        name for name in frame if str(name).startswith("Unnamed: ") and (frame[name].to_numpy() == "").all()
    ]
    return frame.drop(columns=unused)


def as_text(column: "pd.Series[Any]") -> "pd.Series[str]":
    """Return names and ids as text, without stray spaces. Missing values become empty."""
    if column.dtype.kind == "f" and (column.dropna() % 1 == 0).all() and column.abs().max() < 2**63:
        column = column.astype("Int64")
    return column.astype("string[pyarrow]").fillna("").str.replace("\0", "", regex=False).str.strip()


def as_numbers(column: "pd.Series[Any]") -> "pd.Series[float]":
    """Return floats. A cell that is not a number becomes NaN."""
    if column.dtype.kind in "biuf":
        return column if column.dtype == np.float32 else column.astype(np.float64)
    text = column.astype("string[pyarrow]")
    try:
        return pd.Series(pa.array(text).cast(pa.float64()).to_numpy(zero_copy_only=False), index=column.index)
    except pa.ArrowInvalid:
        text = text.str.strip().fillna("")
    with_comma = text[text.str.contains(",", regex=False)]
    if not with_comma.str.fullmatch(r"-?[1-9]\d{0,2},\d{3}").all():  # 1,234 alone may be a thousand or one
        text = text.str.replace(",", ".", regex=False)
    is_number = text.str.fullmatch(r"(?i)[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)")
    return as_numbers(text.where(is_number))


def write_table(frame: pd.DataFrame, file: Path) -> None:
    """Write CSV, TSV or Parquet. Text that a spreadsheet would run as a formula gets an apostrophe."""
    check_writable(file)
    with replacing(file) as temporary:
        if file.suffix.lower() in PARQUET_SUFFIXES:
            frame.to_parquet(temporary, index=False)
            return
        safe = frame.apply(_defused).set_axis(_defused(frame.columns.to_series()), axis=1)
        safe.to_csv(
            temporary, index=False, sep="\t" if file.suffix.lower() == ".tsv" else ",", lineterminator="\n"
        )


def check_writable(file: Path) -> None:
    if file.suffix.lower() not in TEXT_SUFFIXES + PARQUET_SUFFIXES or file.is_dir():
        raise InputError(
            f"{file} cannot be written as a table. Give a file name that ends in .csv, .tsv or .parquet."
        )


def check_replaceable(file: Path, marker: str) -> None:
    """Allow a new file, or one that has the ``marker`` column, which only the same command writes."""
    check_writable(file)
    with suppress(InputError):
        if not file.exists() or not file.stat().st_size or marker in read_table(file, [marker]):
            return
    raise InputError(
        f"{file} exists, and this command did not write it. Give another name, or delete it first."
    )


def _defused(column: "pd.Series[Any]") -> "pd.Series[Any]":
    if column.dtype.kind in "biufM":
        return column
    text = column.astype("string[pyarrow]").fillna("")
    return text.mask(text.str.match(_FORMULA) & ~text.str.fullmatch(_SIGNED_NUMBER), "'" + text)
