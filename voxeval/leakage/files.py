"""Which rows name one file, however its path is written."""

import os
import re
from contextlib import suppress

import numpy as np
import pandas as pd

from voxeval.data.folders import AUDIO_ENDING
from voxeval.data.table import Table
from voxeval.leakage.links import SEGMENTS, components, edges_of_equal
from voxeval.leakage.pairs import Pair
from voxeval.metrics.inputs import Array

_NOT_CLIPS = (
    ".csv",
    ".tsv",
    ".parquet",
    ".json",
    ".toml",
    ".py",
    ".md",
    ".txt",
    ".html",
    ".ipynb",
    ".gitignore",
)
SIDE = re.compile(
    r"(?i)(?<![a-z])(train|val|dev|test|eval|fold\d+)(?:ing|id|idation|el|uation|set)?(?![a-z])"
)
_MARKED_BYTES = 4096
_UNTIDY = r"(?:^|/)\.\.?/|//"


def on_disk(table: Table) -> Array:
    """Number the distinct files that exist, following links. A row whose file is absent gets -1."""
    codes = np.full(len(table), -1)
    if "path" not in table:
        return codes
    folders = table.located.str.replace(r"[^/]*$", "", regex=True)
    # A folder that is absent, or holds only tables and code, spares a look at each of its rows.
    present = [folder for folder in folders.unique().tolist() if _may_hold_clips(folder or ".")]
    seen: dict[object, int] = {}
    for row in np.flatnonzero(folders.isin(present)).tolist():
        with suppress(OSError, ValueError):
            status = os.stat(table.files[row])
            identity = (status.st_dev, status.st_ino or table.files[row])
            codes[row] = seen.setdefault(identity, len(seen))
    return codes


def may_be_equal(table: Table, files: Array) -> Array:
    """Mark the rows whose file has the size and the middle bytes of another. ``files`` are from ``on_disk``."""
    numbers, first_rows = np.unique(files, return_index=True)
    marks = pd.Series(
        [_mark(table.files[row]) for row in first_rows[numbers >= 0]], numbers[numbers >= 0], object
    )
    return np.isin(files, marks.index[marks.duplicated(keep=False) & marks.notna()])


def _mark(file: str) -> tuple[int, int] | None:
    with suppress(OSError), open(file, "rb", buffering=0) as stream:
        size = stream.seek(0, os.SEEK_END)
        stream.seek(size // 2)
        return size, hash(stream.read(_MARKED_BYTES))
    return None


def _may_hold_clips(folder: str) -> bool:
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        return any(not entry.name.lower().endswith(_NOT_CLIPS) and not entry.is_dir() for entry in entries)
    return False


def unplaced_names(table: Table, found: Array) -> Array:
    """Mark the absent paths that two tables share, and that name one file in ``train/`` and another in ``test/``."""
    marked = np.zeros(len(table), bool)
    if not table.parts or (found >= 0).all():
        return marked
    roots = {part.root.resolve() for part in table.parts}
    folders = [each for root in roots for each in root.glob("*/") if SIDE.search(each.name)]
    if len(folders) > 1:
        paths = table.written_paths
        for row in np.flatnonzero(paths.duplicated(keep=False).to_numpy() & (found < 0)).tolist():
            files = (folder / paths.iloc[row] for folder in folders)
            marked[row] = len({file.resolve() for file in files if os.path.isfile(file)}) > 1
    return marked


def without_endings(paths: "pd.Series[str]") -> "pd.Series[str]":
    """One tool writes r0.wav, another r0.flac, and a third only r0."""
    return paths.str.replace(f"(?i){AUDIO_ENDING}", "", regex=True)


def same_file(table: Table, found: Array) -> Array:
    """Number the files. Absent ones are compared by their paths, both resolved and as written."""
    edges = [edges_of_equal(found)]
    if (found < 0).any():
        unplaced = np.flatnonzero(unplaced_names(table, found))
        for paths in (table.located, table.written_paths):
            untidy = paths.str.contains(_UNTIDY)
            if untidy.any():
                paths = paths.mask(untidy, paths[untidy].map(os.path.normpath))
            codes = pd.factorize(without_endings(paths))[0]
            if len(unplaced):  # such a name tells a file only within its own table
                parts = np.repeat(np.arange(len(table.parts)), [len(part) for part in table.parts])
                codes[unplaced] += len(table) * (1 + parts[table.rows.index[unplaced]])
            has_absent = np.bincount(codes, found < 0) > 0  # where all exist, the disk has the last word
            edges.append(edges_of_equal(np.where(has_absent[codes], codes, -1)))
    return components(len(table), edges)


def same_file_pairs(files: Array, segments: Array) -> list[Pair]:
    edges = edges_of_equal(files)
    same_part = (segments[edges[:, 0]] == segments[edges[:, 1]]).all(axis=1)
    return [
        Pair(a, b, "same-file" if same else SEGMENTS)
        for (a, b), same in zip(edges.tolist(), same_part, strict=True)
    ]
