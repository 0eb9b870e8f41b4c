"""What the readers share: opening a file, and giving its rows one shape."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from voxeval.errors import InputError, counted

MAX_TABLE_BYTES = 4 << 30  # as stored, and once unpacked


def _only_member(file: Path) -> IO[bytes]:
    with zipfile.ZipFile(file) as archive:
        names = [
            name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")
        ]
        if len(names) != 1:
            raise InputError(
                f"{file} holds {counted(len(names), 'file')}. Unpack it, and give the table or the folder."
            )
        return archive.open(names[0])


UNPACKERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": pa.input_stream,
    ".zip": _only_member,
}


def ending_of(file: Path) -> str:
    """Return the ending that tells the format, which stands before that of any compression."""
    return (file.with_suffix("") if file.suffix.lower() in UNPACKERS else file).suffix.lower()


def opened(file: Path) -> IO[bytes]:
    """Open a file, unpacked, so that it can be read more than once."""
    check_size(file, file.stat().st_size)
    if file.suffix.lower() not in UNPACKERS:
        return file.open("rb")
    content = io.BytesIO()
    with UNPACKERS[file.suffix.lower()](file) as packed:
        while block := packed.read(1 << 24):
            content.write(block)
            check_size(file, content.tell())
    content.seek(0)
    return content


def check_size(file: Path, size: int) -> None:
    if size > MAX_TABLE_BYTES:
        raise InputError(
            f"{file} holds over {MAX_TABLE_BYTES >> 30} GiB, which is the limit for a table. Use a part of it."
        )


def numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """Number a frame's rows from 1. A named index is data, and becomes a column."""
    if frame.columns.nlevels > 1:
        raise InputError("The table's header has several levels. Give each column one name.")
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1)).rename(columns=lambda name: str(name).strip())


def column_names(header: list[str]) -> list[str]:
    return [name.strip() or f"Unnamed: {position}" for position, name in enumerate(header)]


def without_blanks(frame: pd.DataFrame) -> pd.DataFrame:
    """Drop empty rows and columns, and the header where joining two files has repeated it."""
    idle = frame
    for position, name in enumerate(frame.columns):
        idle = idle[
            idle.iloc[:, position]
            .astype("string[pyarrow]")
            .fillna("")
            .str.strip(" \t\ufeff\xa0")
            .isin(["", name])
        ]
        if idle.empty:
            break
    frame = frame.drop(index=idle.index) if len(idle) else frame
    unnamed = [name for name in frame if str(name).startswith("Unnamed: ")]
    return frame.drop(columns=[name for name in unnamed if (frame[name].to_numpy() == "").all()])
