"""Choose the reader for a folder, a file or a data frame."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from voxeval.columns.nested import flattened
from voxeval.data.folders import files_in, read_folder
from voxeval.data.readers.corpora import read_corpus
from voxeval.data.readers.files import read_file
from voxeval.data.readers.frames import numbered
from voxeval.data.readers.kaldi import read_kaldi
from voxeval.data.table import Table
from voxeval.errors import InputError, option
from voxeval.storage import short_path


def read_source(
    source: Any,
    expected: Collection[str] = (),
    columns: Sequence[str] = (),
    layout: str | None = None,
    pattern: str | None = None,
    separator: str | None = None,
) -> Table:
    location = Path(source) if isinstance(source, str | os.PathLike) else None
    if location is not None and location.is_file() and location.name != "wav.scp":
        return read_file(location, expected, columns, separator)
    if location is not None and not location.exists():
        raise InputError(f"{location} does not exist. Give a folder of audio or a table.")
    if columns:
        raise InputError(
            f"Only a text file can lack a header, so {option('columns')} has no effect. Leave it out."
        )
    if isinstance(source, Table):
        return source
    if location is None:
        frame = source.to_pandas() if hasattr(source, "to_pandas") else pd.DataFrame(source)
        return Table(flattened(numbered(frame)), "clips", "the data frame", Path())
    if (location / "wav.scp").is_file() or location.is_file():
        rows = read_kaldi(location if location.is_dir() else location.parent)
        return Table(numbered(rows), "clips", short_path(location), Path())
    audio, others = files_in(location, layout)
    if (
        layout is None
        and pattern is None
        and (corpus := read_corpus(location, expected, audio, others, separator))
    ):
        return corpus
    rows, findings = read_folder(location, audio, others, layout, pattern)
    return Table(
        numbered(rows), "clips", short_path(location), location, findings=tuple(findings), from_folder=True
    )
