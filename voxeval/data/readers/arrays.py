"""A model's outputs as NumPy saved them. Pickles are never loaded."""

from pathlib import Path

import numpy as np
import pandas as pd

from voxeval.data.readers.frames import check_size, numbered
from voxeval.errors import InputError
from voxeval.metrics.inputs import Array

ARRAY_SUFFIXES = (".npy", ".npz")
UNNAMED = "outputs"


def read_arrays(file: Path) -> pd.DataFrame:
    """Each array of an ``.npz`` that has a row for each clip gives a column, or a run of numbered columns."""
    try:
        content = np.load(file, mmap_mode="r", allow_pickle=False)
        if isinstance(content, np.ndarray):
            check_size(file, content.nbytes)
            arrays = {UNNAMED: np.array(content)}
        else:
            with content:
                check_size(file, sum(member.file_size for member in content.zip.infolist()))
                arrays = {UNNAMED if name == "arr_0" else name: content[name] for name in content.files}
    except (ValueError, EOFError):
        raise InputError(
            f"{file} is damaged or holds pickled objects, which are never loaded. Save plain arrays of numbers or text."
        ) from None
    size = max((len(array) for array in arrays.values() if array.ndim), default=0)
    columns = [
        _columns(file, name, array) for name, array in arrays.items() if array.ndim and len(array) == size
    ]
    return numbered(pd.concat(columns, axis=1) if columns else pd.DataFrame())


def _columns(file: Path, name: str, array: Array) -> pd.DataFrame:
    array = array.reshape(len(array), *(size for size in array.shape[1:] if size != 1))
    if array.ndim > 2:
        raise InputError(
            f"{file}: {name} has the shape {array.shape}. Give one row a clip, and one column a class."
        )
    array = array.astype({"S": str, "f": np.float64}.get(array.dtype.kind, array.dtype))
    if array.ndim == 2:
        return pd.DataFrame(array).add_prefix(f"{name}_")
    if name == UNNAMED:
        name = "score" if array.dtype.kind == "f" and (array % 1).any() else "prediction"
    return pd.DataFrame({name: array})
