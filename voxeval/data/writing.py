"""Write tables, so that a spreadsheet shows their text as text."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from voxeval.errors import InputError
from voxeval.storage import replacing

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
PARQUET_SUFFIXES = (".parquet", ".pq")
FORMULA = r"'*(?:[=@\t\r]|[+-].)"
_SIGNED_NUMBER = r"[+-][\d.,]+(?:[eE][+-]?\d+)?"


def write_table(frame: pd.DataFrame, file: Path) -> None:
    """Write CSV, TSV or Parquet. Text that a spreadsheet would run as a formula gets an apostrophe."""
    check_writable(file)
    with replacing(file) as temporary:
        if file.suffix.lower() in PARQUET_SUFFIXES:
            frame.to_parquet(temporary, index=False)
            return
        safe = frame.apply(_as_written).set_axis(_defused(frame.columns.to_series()), axis=1)
        delimiter = "\t" if file.suffix.lower() == ".tsv" else ","
        # By default, a wide table would be written a few rows at a time.
        safe.to_csv(temporary, index=False, sep=delimiter, lineterminator="\n", chunksize=4096)


def check_writable(file: Path) -> None:
    if file.suffix.lower() not in TEXT_SUFFIXES + PARQUET_SUFFIXES or file.is_dir():
        raise InputError(
            f"{file} cannot be written as a table. Give a file name that ends in .csv, .tsv or .parquet."
        )


def _as_written(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Arrow spells fractions several times as fast as pandas does. It would drop the ".0" of a whole number."""
    if column.dtype.kind != "f" or not isinstance(column.dtype, np.dtype):
        return _defused(column)
    values = column.to_numpy()
    cells = pa.array(values, from_pandas=True).cast(pa.string()).to_numpy(zero_copy_only=False)
    is_whole = values == np.floor(values)
    cells[is_whole] = values[is_whole].astype(str)
    return pd.Series(cells, column.index, object)


def _defused(column: "pd.Series[Any]") -> "pd.Series[Any]":
    if column.dtype.kind in "biufM":
        return column
    text = column.astype("string[pyarrow]").fillna("")
    return text.mask(text.str.match(FORMULA) & ~text.str.fullmatch(_SIGNED_NUMBER), "'" + text)
