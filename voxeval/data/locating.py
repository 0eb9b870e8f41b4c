"""Find the folder that a table's paths start from, and the files that its ids stand for."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_text
from voxeval.columns.standard import FILE_COLUMN
from voxeval.data.folders import AUDIO_SUFFIXES
from voxeval.data.table import Table
from voxeval.storage import short_path

_SAMPLE, _LEVELS_UP = 8, 3
_AUDIO_FOLDERS = ("", "audio", "clips", "wav", "wavs", "flac", "data")
_PLACEHOLDER = r"^(?:\{\w+\}|\$\w+)/"  # as SpeechBrain's {data_root}


def with_tidy_paths(table: Table) -> Table:
    if "path" not in table or table.from_folder:
        return table
    return table.with_columns({"path": tidy_paths(table.rows["path"])})


def tidy_paths(cells: "pd.Series[str]") -> "pd.Series[str]":
    paths = as_text(cells).str.replace("\\", "/", regex=False)
    has_placeholder = len(paths) and re.match(_PLACEHOLDER, paths.iloc[0])
    return paths.str.replace(_PLACEHOLDER, "", regex=True) if has_placeholder else paths


def sample_of(table: Table) -> Table:
    return table.take(np.arange(0, len(table), max(1, len(table) // _SAMPLE)))


def has_audio(table: Table) -> bool:
    return "path" in table and any(map(os.path.isfile, sample_of(table).files))


def with_audio_found(table: Table, *, elsewhere: bool) -> Table:
    """Look ``elsewhere`` than in the table's root only if none of the files is there. The nearest folder wins."""
    if "path" not in table or FILE_COLUMN in table or not len(table) or has_audio(table):
        return table
    sample = sample_of(table)
    for root in _likely_folders(table.root) if elsewhere else [table.root]:
        for how, files in _spellings(sample).items():
            if 2 * sum(os.path.isfile(root / file) for file in files) > len(files):
                table = table.with_columns({FILE_COLUMN: _spellings(table)[how]}) if how else table
                return replace(table, root=root).with_note(f"the audio is in {short_path(root)}{how}")
    return table


def _likely_folders(root: Path) -> Iterator[Path]:
    parents = [Path(os.path.normpath(root.joinpath(*[".."] * up))) for up in range(_LEVELS_UP + 1)]
    for up, parent in enumerate(parents):
        folders = (parent / name for name in (_AUDIO_FOLDERS if up < 2 else [""]))
        yield from (folder for folder in folders if folder.is_dir())
    yield Path()


def _spellings(table: Table) -> dict[str, "pd.Series[str]"]:
    """Return the files that the paths may stand for, by how to say so."""
    paths = table.rows["path"]
    spellings = {"": paths}
    if "fold" in table:  # as in UrbanSound8K
        spellings[", in a folder for each fold"] = "fold" + as_text(table.rows["fold"]) + "/" + paths
    if Path(paths.iloc[0]).suffix.lower() not in AUDIO_SUFFIXES:
        spellings |= {f", as {ending} files": paths + ending for ending in (".wav", ".flac")}
    return spellings
