"""Read one file of any format into a table whose columns have no roles yet."""

import csv
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from voxeval.columns.nested import flattened
from voxeval.data.folders import AUDIO_SUFFIXES
from voxeval.data.readers.annotations import is_audacity, is_raven, raven_clips, read_audacity
from voxeval.data.readers.arff import is_arff, read_arff
from voxeval.data.readers.arrays import ARRAY_SUFFIXES, read_arrays
from voxeval.data.readers.frames import ending_of, numbered, opened
from voxeval.data.readers.lhotse import Record, is_lhotse, lhotse_clips
from voxeval.data.readers.parquet import read_parquet
from voxeval.data.readers.records import frame_of, is_json, read_records
from voxeval.data.readers.sheets import read_sheet
from voxeval.data.readers.text import first_lines, read_text
from voxeval.data.table import Table
from voxeval.data.writing import PARQUET_SUFFIXES
from voxeval.errors import InputError, option, shortened
from voxeval.storage import short_path

_OF_A_DAMAGED_FILE = (
    pa.ArrowException,
    csv.Error,
    CalamineError,
    EOFError,
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    lzma.LZMAError,
    zlib.error,
)
_NOT_TABLES = {
    *AUDIO_SUFFIXES,
    ".pkl",
    ".pickle",
    ".pt",
    ".pth",
    ".joblib",
    ".h5",
    ".mat",
    ".xls",
    ".arrow",
    ".tar",
}


def read_file(file: Path, expected: Collection[str] = (), columns: Sequence[str] = ()) -> Table:
    """The rows are indexed by their number in the file. ``expected`` names help to find the header."""
    ending, classes = ending_of(file), dict[str, str]()
    if ending in _NOT_TABLES:
        raise InputError(
            f"{file} is not a kind of table that can be read. Give text, JSON, Parquet, xlsx or NumPy arrays."
        )
    if columns and ending in (*PARQUET_SUFFIXES, *ARRAY_SUFFIXES, ".xlsx", ".json", ".jsonl"):
        raise InputError(
            f"{file} is not plain text, so {option('columns')} has no effect. Use {option('rename')}."
        )
    try:
        if ending in PARQUET_SUFFIXES:
            rows, classes = read_parquet(file)
        elif ending in ARRAY_SUFFIXES:
            rows = read_arrays(file)
        elif ending == ".xlsx":
            rows = read_sheet(file, expected)
        else:
            with opened(file) as stream:
                rows = _of_text(file, stream, expected, columns)
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it again as 'CSV UTF-8'.") from None
    except _OF_A_DAMAGED_FILE as error:
        remedy = "Save it again as 'CSV UTF-8'." if "UTF8" in str(error) else "Repair it, or export it again."
        raise InputError(
            f"{file} cannot be read as a table: {shortened(str(error), 200)}. {remedy}"
        ) from None
    return Table(flattened(rows), "clips", short_path(file), file.parent, read_from=(file,), classes=classes)


def _of_text(
    file: Path, stream: IO[bytes], expected: Collection[str], columns: Sequence[str]
) -> pd.DataFrame:
    lines = first_lines(stream)
    if lines and lines[0].startswith("version https://git-lfs"):
        raise InputError(f"{file} is a Git LFS pointer, not the table. Fetch it with 'git lfs pull'.")
    if is_json(lines):
        records = read_records(file, _text(stream))
        if records and is_lhotse(next(iter(records.values()))):
            return numbered(pd.DataFrame(list(lhotse_clips(file, records, _records))))
        return frame_of(records)
    if is_arff(lines):
        return read_arff(file, _text(stream))
    if is_audacity(lines) and any(map(str.strip, lines)) and not columns:
        return read_audacity(file, _text(stream))
    rows = read_text(file, stream, expected, columns)
    if "frameTime" in rows and "name" in rows:  # openSMILE quotes the name in its own way
        return rows.assign(name=rows["name"].str.strip("'"))
    return raven_clips(file, rows) if is_raven(lines) else rows


def _text(stream: IO[bytes]) -> str:
    return stream.read().decode("utf-8-sig")


def _records(file: Path) -> dict[int, Record]:
    with opened(file) as stream:
        return read_records(file, _text(stream))
