"""Find the folder that a table's paths start from."""

import os
from pathlib import Path

from voxeval.data.locating import has_audio
from voxeval.data.table import Table
from voxeval.errors import InputError, listing, option
from voxeval.gate.searching import folders_under
from voxeval.gate.starter.tables import TRAINING
from voxeval.storage import relative_path

_SAMPLE, _MOST_FOLDERS = 40, 2000


def audio_folder(table: Table, repository: Path, *, training: bool) -> Path | None:
    """Return None if the files are nowhere at hand."""
    if "path" not in table:
        return None
    if has_audio(table):
        return table.root
    paths = table.rows["path"].drop_duplicates()
    sample = paths.iloc[:: max(1, len(paths) // _SAMPLE)].tolist()

    def count(folder: Path) -> int:
        return sum(os.path.isfile(folder / path) for path in sample)

    counts = {folder: count(folder) for folder in folders_under(repository, _MOST_FOLDERS)}
    most = max(counts.values())
    if not most:
        return None
    best = {
        tuple((folder / path).resolve() for path in sample): folder
        for folder in reversed(counts)
        if counts[folder] == most
    }
    folders = [Path(relative_path(folder)) for folder in best.values()]
    if len(folders) > 1:  # train/ and test/ may hold the same names
        folders = [each for each in folders if bool(TRAINING.search(each.as_posix())) == training] or folders
    if len(folders) > 1:
        flag = option("train_audio_dir" if training else "audio_dir")
        raise InputError(
            f"The files of {table.name} are in several folders: {listing(folders)}. Name one with {flag}."
        )
    return folders[0]
