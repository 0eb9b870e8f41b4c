"""Cells that hold records, vectors or lists."""

import json
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from xxhash import xxh3_128_hexdigest

from voxeval.columns.usual_names import usual_column

_LONGEST_VECTOR = 20_000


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
