"""Kaldi data folders. As in Kaldi, paths in ``wav.scp`` are relative to the working directory."""

import re
from pathlib import Path

import pandas as pd

from voxeval.columns.standard import CHANNEL_COLUMN
from voxeval.errors import InputError, listing


def read_kaldi(folder: Path) -> pd.DataFrame:
    """Make a column of each ``utt2NAME`` and ``spk2NAME`` file, and of ``text``."""
    paths = _entries(folder / "wav.scp")
    for path, line in paths.values():
        if path.endswith("|") or re.search(r"\.ark:\d+$", path):
            raise InputError(
                f"{folder / 'wav.scp'}, line {line}: {path!r} is a command or an archive, which voxeval never runs or "
                "unpacks. Give the audio file's own path."
            )
    rows = {key: {"path": path} for key, (path, _) in paths.items()}
    if (folder / "segments").exists():
        rows = {}
        for key, (rest, line) in _entries(folder / "segments").items():
            recording, *times = rest.split()
            if recording not in paths or len(times) not in (2, 3):
                raise InputError(
                    f"{folder / 'segments'}, line {line}: give an utterance, a key of wav.scp, a start and an end."
                )
            end = "" if re.fullmatch(r"-1(\.0*)?", times[1]) else times[1]
            rows[key] = {"path": paths[recording][0], "recording": recording, "start": times[0], "end": end}
            rows[key] |= (
                {CHANNEL_COLUMN: {"A": "0", "B": "1"}.get(times[2], times[2])} if len(times) == 3 else {}
            )
    table = pd.DataFrame(list(rows.values())).assign(utterance_id=list(rows))
    for file in (*sorted(folder.glob("utt2*")), *folder.glob("text"), *sorted(folder.glob("spk2*"))):
        key, name = "speaker" if file.name.startswith("spk2") else "utterance_id", file.name.split("2", 1)[-1]
        if name.isidentifier() and name not in ("utt", "dur", "num_frames") and key in table:
            values = {each: value for each, (value, _) in _entries(file).items()}
            if lacking := sorted(set(table[key]) - values.keys()):
                raise InputError(f"{file} has no line for {listing(lacking, 3)}. Add those lines.")
            table["speaker" if name == "spk" else name] = table[key].map(values)
    return table


def _entries(file: Path) -> dict[str, tuple[str, int]]:
    """Map each line's key to the rest of the line, and the line's number."""
    try:
        lines = file.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from None
    entries = {}
    for number, line in enumerate(lines, 1):
        if line.strip():
            key, *rest = line.split(maxsplit=1)
            if key in entries or (not rest and file.name != "text"):
                raise InputError(
                    f"{file}, line {number}: {key!r} is there twice or has no value. Give it one line."
                )
            entries[key] = ("".join(rest).strip(), number)
    return entries
