"""The files of Raven, Audacity and Praat, which mark stretches of an audio file that lies beside them; and RTTM."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers
from voxeval.columns.standard import CHANNEL_COLUMN
from voxeval.columns.usual_names import usual_column
from voxeval.data.folders import AUDIO_SUFFIXES
from voxeval.data.readers.frames import numbered
from voxeval.data.table import Table
from voxeval.errors import InputError, counted, listing
from voxeval.findings import Finding

_LABEL = re.compile(r"(\d+[.,]\d+)\t(\d+[.,]\d+)(?:\t([^\t\r\n]*))?(?:(?<=[^\W\d_])\t([01][.,]\d+))?\s*")
_BEGIN, _END, _OFFSET = "Begin Time (s)", "End Time (s)", "File Offset (s)"


def is_audacity(lines: list[str]) -> bool:
    return any(map(str.strip, lines)) and all(
        _LABEL.fullmatch(line) or line.startswith("\\") or not line.strip() for line in lines
    )


def is_raven(lines: list[str]) -> bool:
    return bool(lines) and {"Selection", _BEGIN} <= set(lines[0].strip().split("\t"))


def read_audacity(file: Path, text: str) -> pd.DataFrame:
    """A line that starts with a backslash holds the frequencies of the label above it. BirdNET adds a confidence."""
    rows = {}
    for number, line in enumerate(text.splitlines(), 1):
        if match := _LABEL.fullmatch(line):
            rows[number] = match.groups("")
        elif line.strip() and not line.startswith("\\"):
            raise InputError(
                f"{file}, line {number}: give a start, an end and a label, with tabs between them."
            )
    labels = pd.DataFrame(list(rows.values()), list(rows), ["start", "end", "label", "confidence"])
    return labels if (labels["confidence"] != "").any() else labels.drop(columns="confidence")


def read_textgrid(file: Path) -> pd.DataFrame:
    """Give the intervals and points that have a text, of all tiers."""
    from praatio import textgrid
    from praatio.utilities.errors import PraatioException

    text = file.read_bytes().replace(b"\0", b"")  # Praat may write UTF-16
    if sum(map(int, re.findall(rb"(?:intervals|points): size = (\d+)", text))) > len(
        re.findall(rb"(?:text|mark) =", text)
    ):
        raise InputError(f"{file} is cut off: it has fewer intervals than it declares. Copy it again.")
    try:
        tiers = textgrid.openTextgrid(str(file), False, "silence", "rename").tiers
    except (PraatioException, ValueError, LookupError, AttributeError):
        raise InputError(
            f"{file} cannot be read as a TextGrid. Save it again in Praat, as a text file."
        ) from None
    rows = [(each[0], each[-2], each.label, tier.name) for tier in tiers for each in tier.entries]
    return numbered(pd.DataFrame(rows, columns=["start", "end", "label", "tier"]))


def read_rttm(file: Path, text: str) -> pd.DataFrame:
    """Give each turn of a speaker, whose name is its label."""
    rows = {}
    for number, line in enumerate(text.splitlines(), 1):
        if (fields := line.split()) and not line.startswith((";;", "SPKR-INFO")):
            if fields[0] != "SPEAKER" or len(fields) < 8:
                raise InputError(
                    f"{file}, line {number}: only the turns of speakers are read. Write each as in "
                    "SPEAKER talk 1 0.5 2.1 <NA> <NA> ann <NA> <NA>."
                )
            rows[number] = fields[1], fields[3], fields[4], fields[7]
    turns = pd.DataFrame(list(rows.values()), list(rows), ["path", "start", "end", "label"])
    ends = (as_numbers(turns["start"]) + as_numbers(turns["end"])).round(9)
    return turns.assign(end=ends.astype(object).where(ends.notna(), turns["end"]))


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
    return replace(table.take(np.flatnonzero(~is_point)), points=table.rows[is_point]).with_findings(
        [finding]
    )


def raven_clips(rows: pd.DataFrame) -> pd.DataFrame:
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
    return rows


def of_one_recording(file: Path, table: Table) -> Table:
    """The audio file's name begins the table's. Where none is at hand, that name still tells the recording."""
    if usual_column(table.rows.columns, "path"):
        return table
    audio = [each for each in file.parent.iterdir() if is_named_after(file, each)]
    name = max(audio, key=lambda each: len(each.stem)).name if audio else recording_of(file.name)
    named = {"path": name} | ({} if usual_column(table.rows.columns, "recording") else {"recording": name})
    return replace(table.with_columns(named), annotated=(name,))


def recording_of(table: str) -> str:
    """Take from a table's name what the tool that wrote it has added."""
    return re.split(r"(?i)\.(?:Table\.|BirdNET\.|(?:txt|tsv|csv|textgrid)$)", table)[0]


def is_named_after(table: Path, audio: Path) -> bool:
    is_audio = audio.suffix.lower() in AUDIO_SUFFIXES and table.name.startswith(audio.stem)
    return is_audio and re.match(r"\.|[ _-]labels?\b", table.name[len(audio.stem) :]) is not None
