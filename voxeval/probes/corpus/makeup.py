"""What a corpus is made of: its classes and its groups, and where they are lopsided."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from voxeval.catalogue import CODES
from voxeval.columns.groups import speaker_is_label
from voxeval.data.table import Table
from voxeval.errors import counted, listing
from voxeval.findings import Finding
from voxeval.leakage.links import codes_of
from voxeval.metrics.inputs import Array

_FEW_GROUPS, _MANY_GROUPS = 2, 5
_DOMINANT = 0.25  # of the groups, or fewer, hold half of the clips


class Portion(NamedTuple):
    """The clips of one class or group.

    Attributes
    ----------
    n_clips : int
    minutes : float or None
        None without the audio.
    spread : int or None
        How many groups a class has, or how many classes a group has.
    """

    n_clips: int
    minutes: float | None
    spread: int | None


def portions(table: Table, seconds: Array | None) -> dict[str, dict[str, Portion]]:
    """Count each value of the label and of each group column, the largest first."""
    clips = pd.DataFrame({"seconds": np.nan if seconds is None else seconds}, table.rows.index)
    for column in table.groups:
        clips[f"of {column}"] = table.rows[column].groupby(codes_of(table.rows[column])).transform("first")
    by_label = clips.assign(label=None)
    if names := table.label_names:
        labels, separator = table.rows["label"].astype(object), table.task.target.separator
        by_label = clips.assign(label=labels.str.split(separator, regex=False) if separator else labels)
        by_label = by_label.explode("label").loc[lambda rows: rows["label"].isin(names)]
    found = {}
    if names:
        found["label"] = _counted(
            by_label, "label", by_label, f"of {table.groups[0]}" if table.groups else None
        )
    for column in table.groups:
        found[column] = _counted(clips, f"of {column}", by_label, "label" if names else None)
    return found


def _counted(
    clips: pd.DataFrame, column: str, by_label: pd.DataFrame, other: str | None
) -> dict[str, Portion]:
    sizes = (
        clips.groupby(column)["seconds"]
        .agg(["size", "sum"])
        .sort_values("size", ascending=False, kind="stable")
    )
    spreads = by_label.groupby(column)[other].nunique().to_dict() if other else {}
    return {
        str(name): Portion(size, seconds / 60 or None, spreads.get(name))
        for name, size, seconds in sizes.itertuples(name=None)
    }


def makeup_findings(table: Table, found: dict[str, dict[str, Portion]]) -> Iterator[Finding]:
    if not table.groups or speaker_is_label(table):
        return
    column, groups = table.groups[0], found[table.groups[0]]
    held = np.cumsum([each.n_clips for each in groups.values()]) / len(table)
    n_largest = int(np.searchsorted(held, 0.5)) + 1
    if n_largest <= _DOMINANT * len(groups):
        largest = list(groups)[:n_largest]
        message = (
            f"{n_largest:,} of the {len(groups):,} values of {column!r} hold {held[n_largest - 1]:.0%} of the clips: "
            f"{listing(largest, 4)}."
        )
        evidence = {"values": largest[:200], "share": float(held[n_largest - 1])}
        yield _finding(table, "groups-dominate", message, evidence)
    narrow = [name for name, each in found.get("label", {}).items() if (each.spread or 0) <= _FEW_GROUPS]
    if narrow and len(groups) >= _MANY_GROUPS:
        message = (
            f"{counted(len(narrow), 'label comes', 'labels come')} from at most {_FEW_GROUPS} of the {len(groups):,} "
            f"values of {column!r}: {listing(narrow, 4)}."
        )
        yield _finding(table, "class-in-few-groups", message, {"labels": narrow[:200]})


def _finding(table: Table, code: str, message: str, evidence: dict[str, Any]) -> Finding:
    return Finding(code, "warning", message, CODES[code].remedy, table.place(), evidence)
