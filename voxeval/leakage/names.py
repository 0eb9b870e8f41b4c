"""Clips that have one name on both sides, under two folders, when the audio is not at hand to tell them apart."""

import os
import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_text
from voxeval.data.folders import AUDIO_ENDING
from voxeval.data.table import Table
from voxeval.errors import counted, how_to_accept, listing, option
from voxeval.findings import Finding
from voxeval.leakage.crossings import straddling
from voxeval.leakage.files import SIDE, on_disk, unplaced_names, without_endings
from voxeval.leakage.links import codes_of
from voxeval.metrics.inputs import Array

_DEEPEST = 3  # parts of a path


def file_names(paths: "pd.Series[str]") -> "pd.Series[str]":
    return paths.str.replace(r"^.*/", "", regex=True)


def shared_names(table: Table, sides: Array, decoded: Array) -> Iterator[Finding]:
    """``table`` is a training and a validation table, stacked."""
    if not table.parts or "path" not in table or decoded.all():
        return
    written, stems = table.written_paths, without_endings(table.written_paths)
    rows = np.flatnonzero(straddling(pd.factorize(file_names(stems))[0], sides))
    if not len(rows):
        return
    if len(names := written.iloc[rows][unplaced_names(table, on_disk(table))[rows]].unique()):
        message = (
            f"{counted(len(names), 'file name is', 'file names are')} in both tables: {listing(names, 2)}. "
            "Such files lie in several folders, and the tables do not say which they mean."
        )
        remedy = f"Name each table's folder with {option('train_audio_dir')} and {option('audio_dir')}."
        yield Finding("shared-name", "error", message, remedy, table.place(), {"n_names": len(names)})
    a, b = _namesakes(stems.iloc[rows].set_axis(rows), sides).T
    ids = [codes_of(as_text(table.rows[name])) for name in ("label", *table.groups) if name in table]
    alike = np.all([np.ones(len(a), bool), *(each[a] == each[b] for each in ids)], axis=0)
    # Where each folder numbers its files anew, some are alike by chance.
    alike &= alike.sum() >= 0.9 * len(alike)
    unheard = ~(decoded[a] & decoded[b])
    pairs = zip(
        *(written.iloc[side[unheard]].tolist() for side in (a, b)), alike[unheard].tolist(), strict=True
    )
    found = [f"{one} and {other}" for one, other, is_alike in pairs if _may_be_one(one, other, is_alike)]
    if found:
        message = (
            f"{counted(len(found), 'file name is', 'file names are')} on both sides, under different folders: "
            f"{listing(found, 2)}. The audio was not found, so it is not known whether they are the same clips."
        )
        remedy = (
            f"Point {option('audio_dir')} at the audio or, if they are different clips, accept this with "
            f"{how_to_accept('shared-name')}."
        )
        yield Finding("shared-name", "error", message, remedy, table.place(), {"n_names": len(found)})


def _namesakes(paths: "pd.Series[str]", sides: Array) -> Array:
    """Pair the rows whose paths end alike, where that ending names one path on each side."""
    left, pairs = pd.DataFrame({"path": paths, "side": sides[paths.index]}).drop_duplicates(), []
    for depth in range(_DEEPEST):
        endings = pd.factorize(
            left["path"].str.replace(rf"^.*/((?:[^/]*/){{{depth}}}[^/]*)$", r"\1", regex=True)
        )[0]
        is_paired = (np.bincount(endings)[endings] == 2) & straddling(endings, left["side"].to_numpy())
        pairs.append(
            left.index[is_paired].to_numpy()[endings[is_paired].argsort(kind="stable")].reshape(-1, 2)
        )
        if (left := left[~is_paired]).empty:
            break
    return np.concatenate(pairs)


def _may_be_one(a: str, b: str, described_alike: bool) -> bool:
    a, b = (re.sub(f"(?i){AUDIO_ENDING}", "", path) for path in (a, b))
    if not (described_alike or a.endswith(b.lstrip("./")) or b.endswith(a.lstrip("./"))):
        return False
    a, b = os.path.normpath(a), os.path.normpath(b)
    if a == b:
        return False  # that is reported as one file
    short, long = sorted((a, b), key=len)
    if long.endswith(os.sep + short):  # under a folder such as train/, a name may well be another clip's
        return described_alike or not SIDE.search(long.removesuffix(short))
    side_a, side_b = (SIDE.findall(os.path.dirname(path).lower()) for path in (a, b))
    return described_alike and not (side_a and side_b and side_a[-1] != side_b[-1])
