"""Clips that have one name on both sides, under two folders, when the audio is not at hand to tell them apart."""

import os
import re
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from voxeval.data.table import Table
from voxeval.errors import counted, listing, option
from voxeval.findings import Finding
from voxeval.leakage.crossings import straddling
from voxeval.leakage.links import codes_of
from voxeval.metrics.inputs import Array

_DEEPEST = 3  # parts of a path
_SIDE = re.compile(
    r"(?i)(?<![a-z])(train|val|dev|test|eval|fold\d+)(?:ing|id|idation|el|uation|set)?(?![a-z])"
)


def file_names(paths: "pd.Series[str]") -> "pd.Series[str]":
    return paths.str.replace(r"^.*/", "", regex=True)


def shared_names(table: Table, sides: Array, decoded: Array) -> Iterator[Finding]:
    """``table`` is a training and a validation table, stacked."""
    if not table.parts or "path" not in table or decoded.all():
        return
    written = table.written_paths
    rows = np.flatnonzero(straddling(pd.factorize(file_names(written))[0], sides))
    paths = dict(zip(rows.tolist(), written.iloc[rows].tolist(), strict=True))
    ids = [codes_of(table.rows[name]) for name in ("label", *table.groups) if name in table and len(rows)]
    alike = {(a, b): all(each[a] == each[b] for each in ids) for a, b in _namesakes(paths, sides)}
    # Where each folder numbers its files anew, some namesakes share a label by chance.
    mostly_alike = sum(alike.values()) >= 0.9 * len(alike)
    found = [
        f"{paths[a]} and {paths[b]}"
        for (a, b), is_alike in alike.items()
        if not (decoded[a] and decoded[b]) and _may_be_one(paths[a], paths[b], is_alike and mostly_alike)
    ]
    if found:
        message = (
            f"{counted(len(found), 'file name is', 'file names are')} on both sides, under different folders: "
            f"{listing(found, 2)}. The audio is not at hand to tell whether they are the same clips."
        )
        remedy = f"Point {option('audio_dir')} at the audio or, if they are different clips, accept this."
        yield Finding("shared-name", "error", message, remedy, table.place(), {"n_names": len(found)})


def _namesakes(paths: Mapping[int, str], sides: Array) -> list[tuple[int, int]]:
    """Pair the rows whose paths end alike, where that ending names one path on each side."""
    pairs = set()
    for depth in range(1, _DEEPEST + 1):
        by_ending: dict[str, dict[tuple[int, str], int]] = {}
        for row, path in paths.items():
            by_ending.setdefault("/".join(path.split("/")[-depth:]), {}).setdefault((sides[row], path), row)
        for rows in by_ending.values():
            if len(rows) == 2 and len({side for side, _ in rows}) == 2:
                pairs.add((min(rows.values()), max(rows.values())))
    return sorted(pairs)


def _may_be_one(a: str, b: str, described_alike: bool) -> bool:
    a, b = os.path.normpath(a), os.path.normpath(b)
    if a == b:
        return False  # that is reported as one file
    if a.endswith(os.sep + b) or b.endswith(os.sep + a):
        return True
    side_a, side_b = (_SIDE.findall(os.path.dirname(path).lower()) for path in (a, b))
    return described_alike and not (side_a and side_b and side_a[-1] != side_b[-1])
