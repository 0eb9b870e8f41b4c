"""Read a column's cells as text or as numbers, once its role is known."""

import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from voxeval.columns.reading import are_few
from voxeval.metrics.inputs import Array

NUMBER = r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?"
_IN_THOUSANDS = r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?"


def as_text(column: "pd.Series[Any]") -> "pd.Series[str]":
    """Return names and ids as text, without stray spaces. Missing values become empty."""
    if column.dtype.kind == "f" and (column.dropna() % 1 == 0).all() and column.abs().max() < 2**63:
        column = column.astype("Int64")
    text = column.astype("string[pyarrow]")
    if (least := _least_byte(text)) > ord(" ") and not text.hasnans:
        return text
    return (text if least else text.str.replace("\0", "", regex=False)).fillna("").str.strip()


def _least_byte(text: "pd.Series[str]") -> int:
    """One look at the bytes is far quicker than one at each cell. Any beyond ASCII may be of a space, and count so."""
    cells = pa.array(text.array)
    buffers = (chunk.buffers()[2] for chunk in getattr(cells, "chunks", [cells]))
    codes = [np.frombuffer(buffer, np.uint8) for buffer in buffers if buffer is not None and buffer.size]
    return min((min(each.min(), 127 if each.max() < 128 else ord(" ")) for each in codes), default=127)


def distinct_text(column: "pd.Series[Any]", limit: int | None = None) -> "pd.Series[str]":
    """Return the column's distinct cells as text, or the first so many."""
    return as_text(pd.Series(column.unique()[:limit]))


def as_numbers(column: "pd.Series[Any]") -> "pd.Series[float]":
    """Return floats. A cell that is not a number becomes NaN."""
    if column.dtype.kind in "biuf":
        return column if column.dtype == np.float32 else column.astype(np.float64)
    text = column.astype("string[pyarrow]")
    try:
        return pd.Series(pa.array(text).cast(pa.float64()).to_numpy(zero_copy_only=False), index=column.index)
    except pa.ArrowInvalid:
        text = text.str.strip().fillna("")
    if (is_grouped := text.str.fullmatch(_IN_THOUSANDS)).any() and _shows_thousands(text):
        text = text.mask(is_grouped, text.str.replace(",", "", regex=False))
    is_number = text.str.fullmatch(f"({NUMBER}|[+-]?(?i:inf|infinity))") & ~may_be_thousands(text)
    return as_numbers(text.where(is_number).str.replace(",", ".", regex=False))


def _shows_thousands(text: "pd.Series[str]") -> bool:
    """A point, or a second comma, in more than a few cells shows what the commas are."""
    with_comma = text[text.str.contains(",", regex=False)]
    n_sure = int((with_comma.str.fullmatch(_IN_THOUSANDS) & with_comma.str.contains(",.*[,.]")).sum())
    return n_sure == len(with_comma) or (n_sure > 0 and not are_few(n_sure, len(with_comma)))


def may_be_thousands(column: "pd.Series[Any]") -> Array:
    """Mark cells such as 1,234, which is a thousand or one, unless more than a few others show which."""
    text = None if column.dtype.kind in "biuf" else as_text(column)
    if text is None or not (has_comma := text.str.contains(",", regex=False)).any():
        return np.zeros(len(column), bool)
    is_unclear = text.str.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}").to_numpy(bool)
    n_clear = int(has_comma.sum() - is_unclear.sum())
    is_shown = n_clear > is_unclear.sum() or (n_clear > 0 and not are_few(n_clear, int(has_comma.sum())))
    return np.asarray(is_unclear & (not is_shown))


def number_text(column: "pd.Series[Any]") -> "pd.Series[str]":
    """Spell each number in one way, so that 3 and 3.0 are equal. Text stays as it is."""
    return pd.Series(pd.array(pa.array(column).cast(pa.string()), "string[pyarrow]"), column.index)


def canonical(name: str) -> str:
    """Reduce a label or an id to what a person would read it as.

    >>> canonical(" Dog  Bark"), canonical("007"), canonical("7.0")
    ('dog bark', '7', '7')
    """
    name = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    if not name.isprintable():
        name = "".join(filter(str.isprintable, name))
    number = re.fullmatch(r"(?:(-)|\+)?0*(\d+)(?:[.,]0*)?", name)
    return "".join(number.groups("")) if number else name


def is_measured(column: "pd.Series[Any]") -> bool:
    """Tell a column of fractions, which names no classes."""
    return bool((as_numbers(column.iloc[:200]).dropna() % 1 != 0).any())


def is_among(names: "pd.Series[str] | pd.Index[str]", others: "pd.Series[str] | pd.Index[str]") -> Array:
    """As ``isin``, which turns each of the ``others`` into a Python object and is ten times as slow."""
    codes = pd.Index(names).append(pd.Index(others)).factorize()[0]
    return np.isin(codes[: len(names)], codes[len(names) :])


def are_distinct(names: "pd.Series[str] | pd.Index[str]") -> bool:
    return len(names.array.unique()) == len(names)  # Arrow counts far faster than an index does
