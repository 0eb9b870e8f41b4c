"""Read one file of any format into a table whose columns have no roles yet."""

import csv
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from voxeval.columns.nested import flattened
from voxeval.columns.reading import Reading
from voxeval.columns.usual_names import usual_column
from voxeval.data.folders import AUDIO_SUFFIXES
from voxeval.data.readers.annotations import (
    is_audacity,
    is_raven,
    of_one_recording,
    raven_clips,
    read_audacity,
    read_rttm,
    read_textgrid,
    without_points,
)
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
_NOT_TABLES = (".pkl", ".pickle", ".pt", ".pth", ".joblib", ".h5", ".mat", ".xls", ".arrow", ".tar")


def read_file(
    file: Path,
    expected: Collection[str] = (),
    columns: Sequence[str] = (),
    separator: str | None = None,
    content: bytes | None = None,
) -> Table:
    """The rows are indexed by their number in the file. ``expected`` names help to find the header.

    ``content`` is any text that is to be read in place of the file's own.
    """
    ending, columns = (
        ending_of(file),
        columns or (("path", "speaker") if file.name.endswith("utt2spk") else ()),
    )
    if ending in (*AUDIO_SUFFIXES, *_NOT_TABLES):
        raise InputError(
            f"{file} is not a kind of table that can be read. Give text, JSON, Parquet, xlsx or NumPy arrays."
        )
    if columns and ending in (
        *PARQUET_SUFFIXES,
        *ARRAY_SUFFIXES,
        ".xlsx",
        ".json",
        ".jsonl",
        ".textgrid",
        ".rttm",
    ):
        raise InputError(
            f"{file} names its own columns, so {option('columns')} has no effect. Use {option('rename')}."
        )
    try:
        if ending in PARQUET_SUFFIXES:
            rows, classes = read_parquet(file)
            return replace(_table(file, rows), column_classes=classes)
        if ending in ARRAY_SUFFIXES:
            return _table(file, read_arrays(file))
        if ending == ".xlsx":
            return _table(file, *read_sheet(file, expected))
        if ending == ".textgrid":
            return without_points(of_one_recording(file, _table(file, read_textgrid(file))))
        with opened(file) if content is None else io.BytesIO(content) as stream:
            if ending == ".rttm":
                return without_points(_table(file, read_rttm(file, _text(stream))))
            return _of_text(file, stream, expected, columns, separator)
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it again as 'CSV UTF-8'.") from None
    except _OF_A_DAMAGED_FILE as error:
        remedy = "Save it again as 'CSV UTF-8'." if "UTF8" in str(error) else "Repair it, or export it again."
        raise InputError(
            f"{file} cannot be read as a table: {shortened(str(error), 200)}. {remedy}"
        ) from None


def _table(file: Path, rows: pd.DataFrame, reading: Reading | None = None) -> Table:
    name = short_path(file)
    return Table(flattened(rows), "clips", name, file.parent, read_from=(file,), reading=reading or Reading())


def _of_text(
    file: Path, stream: IO[bytes], expected: Collection[str], columns: Sequence[str], separator: str | None
) -> Table:
    lines = first_lines(stream)
    if lines and lines[0].startswith("version https://git-lfs"):
        raise InputError(f"{file} is a Git LFS pointer, not the table. Fetch it with 'git lfs pull'.")
    if is_json(lines):
        records = read_records(file, _text(stream))
        if records and is_lhotse(next(iter(records.values()))):
            return _table(file, numbered(pd.DataFrame(list(lhotse_clips(file, records, _records)))))
        return _table(file, frame_of(records))
    if is_arff(lines):
        return _table(file, read_arff(file, _text(stream)))
    if is_audacity(lines) and not columns:
        return without_points(of_one_recording(file, _table(file, read_audacity(file, _text(stream)))))
    rows, reading = read_text(file, stream, expected, columns, separator)
    if "frameTime" in rows and "name" in rows:  # openSMILE quotes the name in its own way
        rows = rows.assign(name=rows["name"].str.strip("'"))
    if "YTID" in rows and not usual_column(rows.columns, "id"):  # AudioSet names a clip by its video
        rows = rows.assign(id=rows["YTID"])
    if is_raven(lines):
        return of_one_recording(file, _table(file, raven_clips(rows), reading))
    return _table(file, rows, reading)


def _text(stream: IO[bytes]) -> str:
    return re.sub(r"\r\n?", "\n", stream.read().decode("utf-8-sig"))


def _records(file: Path) -> dict[int, Record]:
    with opened(file) as stream:
        return read_records(file, _text(stream))
