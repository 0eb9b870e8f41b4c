"""Which rows name one file, however its path is written."""

import os
from contextlib import suppress

import numpy as np
import pandas as pd

from voxeval.data.table import Table
from voxeval.leakage.links import Pair, components, edges_of_equal
from voxeval.metrics.inputs import Array

_UNTIDY = r"(?:^|/)\.\.?/|//"


def on_disk(table: Table) -> Array:
    """Number the distinct files that exist, following links. A row whose file is absent gets -1."""
    codes = np.full(len(table), -1)
    folders = pd.Series(table.files, dtype="string[pyarrow]").str.replace(r"[^/]*$", "", regex=True)
    present = [folder for folder in folders.unique().tolist() if os.path.isdir(folder or ".")]  # noqa: PTH112
    seen: dict[object, int] = {}
    for row in np.flatnonzero(folders.isin(present)).tolist():
        with suppress(OSError, ValueError):
            status = os.stat(table.files[row])  # noqa: PTH116
            identity = (status.st_dev, status.st_ino or table.files[row])
            codes[row] = seen.setdefault(identity, len(seen))
    return codes


def same_file_pairs(table: Table, found: Array, written: "pd.Series[str]") -> list[Pair]:
    """Pair the rows of one file. Absent files are compared by their paths, resolved and as ``written``."""
    edges = [edges_of_equal(found)]
    if (found < 0).any():
        for paths in (pd.Series(table.files, dtype="string[pyarrow]"), written):
            untidy = paths.str.contains(_UNTIDY)
            if untidy.any():
                paths = paths.mask(untidy, paths[untidy].map(os.path.normpath))
            edges.append(edges_of_equal(pd.factorize(paths.where(found < 0))[0]))
    segments = table.segments()
    pairs = []
    for a, b in edges_of_equal(components(len(table), edges)).tolist():
        whole = np.array_equal(segments[a], segments[b])
        pairs.append(Pair(a, b, "same-file" if whole else "same-file-segments"))
    return pairs
