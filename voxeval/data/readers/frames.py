"""What the readers share: opening a file, and giving its rows one shape."""

import bz2
import gzip
import io
import json
import lzma
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from xxhash import xxh3_128_hexdigest

from voxeval.data.role_names import usual_column
from voxeval.errors import InputError, counted

MAX_TABLE_BYTES = 4 << 30  # as stored, and once unpacked
_LONGEST_VECTOR = 20_000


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


def flattened(frame: pd.DataFrame) -> pd.DataFrame:
    """Leave one value in each cell. A record becomes a column a field, and a vector a column a number."""
    kinds = [position for position, dtype in enumerate(frame.dtypes) if _may_nest(dtype)]
    nested = {at: cells for at in kinds if _is_nested(cells := frame.iloc[:, at])}
    if not nested:
        return frame
    parts, taken = [], set(frame.columns)
    for position in range(frame.shape[1]):
        parts.append(_spread(nested[position], taken) if position in nested else frame.iloc[:, [position]])
        taken |= set(parts[-1].columns)
    return pd.concat(parts, axis=1)


def _may_nest(dtype: Any) -> bool:
    if isinstance(dtype, pd.ArrowDtype):
        return bool(pa.types.is_nested(dtype.pyarrow_dtype) or pa.types.is_binary(dtype.pyarrow_dtype))
    return pd.api.types.is_object_dtype(dtype)


def _is_nested(cells: "pd.Series[Any]") -> bool:
    return any(
        issubclass(kind, dict | list | tuple | np.ndarray | bytes) for kind in set(map(type, cells.tolist()))
    )


def _spread(cells: "pd.Series[Any]", taken: set[str]) -> pd.DataFrame:
    name, values = str(cells.name), cells.tolist()
    if record := next((value for value in values if isinstance(value, dict)), None):
        # SpeechBrain writes a whole file as its path, and a segment as a record of the file and its times.
        plain = usual_column(map(str, record), "path") or name
        records = [{plain: value} if isinstance(value, str) else value for value in values]
        fields = pd.DataFrame([each if isinstance(each, dict) else {} for each in records], index=cells.index)
        return flattened(
            fields.rename(columns=lambda field: f"{name}.{field}" if field in taken else str(field))
        )
    with suppress(ValueError, TypeError):
        vectors = np.array(values, np.float64)
        if usual_column([name], "label") and vectors.max() > 1:
            return cells.astype(object).map(_cell_text).to_frame()  # the ids of tags, and not one mark a tag
        vectors = vectors[:, 0] if vectors.ndim == 3 and vectors.shape[1] == 1 else vectors  # a batch of one
        if vectors.ndim == 2 and 1 < vectors.shape[1] <= _LONGEST_VECTOR:
            return pd.DataFrame(vectors, index=cells.index).add_prefix(f"{name}_")
    return cells.astype(object).map(_cell_text, na_action="ignore").to_frame()


def _cell_text(value: Any) -> str:
    """Bytes that are not a short text are only ever shown by their digest."""
    if isinstance(value, bytes):
        text = value.decode(errors="replace") if len(value) <= 1000 else "\0"
        return text if text.isprintable() and "\ufffd" not in text else xxh3_128_hexdigest(value)
    if isinstance(value, list | tuple | np.ndarray) and len(value) == 1:
        return _cell_text(value[0])
    if isinstance(value, list | tuple | np.ndarray):
        return json.dumps([_cell_text(each) for each in value], ensure_ascii=False)
    return (
        json.dumps({str(key): _cell_text(each) for key, each in value.items()})
        if isinstance(value, dict)
        else str(value)
    )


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
