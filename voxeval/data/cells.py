"""Read a column's cells as text or as numbers, once its role is known."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from voxeval.metrics.inputs import Array


def as_text(column: "pd.Series[Any]") -> "pd.Series[str]":
    """Return names and ids as text, without stray spaces. Missing values become empty."""
    if column.dtype.kind == "f" and (column.dropna() % 1 == 0).all() and column.abs().max() < 2**63:
        column = column.astype("Int64")
    text = column.astype("string[pyarrow]").fillna("")
    return (text.str.replace("\0", "", regex=False) if _may_hold_nul(text) else text).str.strip()


def _may_hold_nul(text: "pd.Series[str]") -> bool:
    """One look at the bytes is far quicker than one at each cell."""
    cells = pa.array(text.array)
    buffers = (chunk.buffers()[2] for chunk in getattr(cells, "chunks", [cells]))
    return any(buffer is not None and not np.frombuffer(buffer, np.uint8).all() for buffer in buffers)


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


def is_measured(column: "pd.Series[Any]") -> bool:
    """Tell a column of fractions, which names no classes."""
    return bool((as_numbers(column.iloc[:200]).dropna() % 1 != 0).any())


def is_among(names: "pd.Series[str] | pd.Index[str]", others: "pd.Series[str] | pd.Index[str]") -> Array:
    """As ``isin``, which turns each of the ``others`` into a Python object and is ten times as slow."""
    codes = pd.Index(names).append(pd.Index(others)).factorize()[0]
    return np.isin(codes[: len(names)], codes[len(names) :])
