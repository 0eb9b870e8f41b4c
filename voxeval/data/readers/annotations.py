"""Raven's selection tables and Audacity's label tracks, which mark stretches of an audio file that lies beside them."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers
from voxeval.columns.standard import CHANNEL_COLUMN
from voxeval.columns.usual_names import usual_column
from voxeval.data.folders import AUDIO_SUFFIXES
from voxeval.data.table import Table
from voxeval.errors import InputError, counted, listing
from voxeval.findings import Finding

_LABEL = re.compile(r"(\d+[.,]\d+)\t(\d+[.,]\d+)(?:\t([^\t\r\n]*))?\s*")
_BEGIN, _END, _OFFSET = "Begin Time (s)", "End Time (s)", "File Offset (s)"


def is_audacity(lines: list[str]) -> bool:
    return any(map(str.strip, lines)) and all(
        _LABEL.fullmatch(line) or line.startswith("\\") or not line.strip() for line in lines
    )


def is_raven(lines: list[str]) -> bool:
    return bool(lines) and {"Selection", _BEGIN} <= set(lines[0].strip().split("\t"))


def read_audacity(file: Path, text: str) -> pd.DataFrame:
    """A line that starts with a backslash holds the frequencies of the label above it."""
    rows = {}
    for number, line in enumerate(text.splitlines(), 1):
        if match := _LABEL.fullmatch(line):
            rows[number] = match.groups("")
        elif line.strip() and not line.startswith("\\"):
            raise InputError(
                f"{file}, line {number}: give a start, an end and a label, with tabs between them."
            )
    return _with_audio(file, pd.DataFrame(list(rows.values()), list(rows), ["start", "end", "label"]))


def without_points(table: Table) -> Table:
    """A label that ends where it starts marks a moment, and holds no sound."""
    is_point = as_numbers(table.rows["start"]) == as_numbers(table.rows["end"])
    if not is_point.any():
        return table
    lines = table.rows.index[is_point]
    message = f"Left out {counted(len(lines), 'point label')}, with no length, by line: {listing(lines)}."
    finding = Finding(
        "point-labels", "info", message, "Drag any that is a clip into a region.", table.place()
    )
    return table.take(np.flatnonzero(~is_point)).with_findings([finding])


def raven_clips(file: Path, rows: pd.DataFrame) -> pd.DataFrame:
    """Raven lists a selection once for each view, and counts time from the first of a series of files."""
    if "View" in rows:
        rows = rows.drop_duplicates(rows.columns.intersection(["Selection", "Channel", _BEGIN]))
    if "Channel" in rows:  # Raven counts them from 1
        rows = rows.assign(Channel=as_numbers(rows["Channel"]) - 1).rename(
            columns={"Channel": CHANNEL_COLUMN}
        )
    if _OFFSET in rows and usual_column(rows.columns, "path"):
        start = as_numbers(rows[_OFFSET])
        rows = rows.assign(
            start=start, end=(start + as_numbers(rows[_END]) - as_numbers(rows[_BEGIN])).round(9)
        )
    return _with_audio(file, rows)


def _with_audio(file: Path, rows: pd.DataFrame) -> pd.DataFrame:
    """The audio file's name begins the table's. Where none is at hand, that name still tells the recording."""
    if usual_column(rows.columns, "path"):
        return rows
    audio = [
        each
        for each in file.parent.iterdir()
        if each.suffix.lower() in AUDIO_SUFFIXES and is_named_after(file, each)
    ]
    name = (
        max(audio, key=lambda each: len(each.stem)).name
        if audio
        else re.split(r"\.Table\.|\.txt$", file.name)[0]
    )
    return rows.assign(path=name, **({} if usual_column(rows.columns, "recording") else {"recording": name}))


def is_named_after(table: Path, audio: Path) -> bool:
    return re.match(re.escape(audio.stem) + r"(\.|[ _-]labels?\b)", table.name) is not None
