"""Check a training and a validation set, or one table's own split, for leakage."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from voxeval.data.cells import as_numbers
from voxeval.data.loading import Source, TableOptions, load, load_training
from voxeval.data.schemas import AUDIO_GROUP_COLUMN, SPLIT_NAMES
from voxeval.data.table import Table
from voxeval.data.vocabulary import canonical
from voxeval.errors import counted, listing
from voxeval.findings import Finding, Place, Shown, errors_in, worst_first
from voxeval.leakage.cost import Share, cost_of_leak
from voxeval.leakage.crossings import described, duplicate_findings, leak_findings
from voxeval.leakage.inspection import Inspection, inspect
from voxeval.leakage.links import Links
from voxeval.metrics.inputs import Array
from voxeval.metrics.labels import positions
from voxeval.runtime import Runtime


@dataclass(frozen=True)
class Leakage(Shown):
    """``sides`` counts the clips on each side, and ``checked`` names all that was compared.

    Given predictions, ``cost`` has the accuracy on the ``leaked`` and on the ``clean`` held-out clips.
    """

    sides: dict[str, int]
    checked: tuple[str, ...]
    pairs: list[dict[str, Any]]
    findings: tuple[Finding, ...]
    cost: dict[str, Share]

    @property
    def leaks(self) -> bool:
        return bool(errors_in(self.findings))

    def to_dict(self) -> dict[str, Any]:
        return {
            "sides": self.sides,
            "checked": list(self.checked),
            "pairs": self.pairs,
            "cost": {name: share.to_dict() for name, share in self.cost.items()},
            "findings": [finding.to_dict() for finding in self.findings],
        }


def check_leakage(
    train: Source,
    validation: Source | None = None,
    *,
    independent: bool = False,
    audio_match: bool = True,
    jobs: int | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    **options: Unpack[TableOptions],
) -> Leakage:
    """Find speakers, recordings, files, audio and feature rows that stand on both sides.

    With one source, the sides come from its ``fold`` or ``split`` column; without either, repeats
    within it are reported. ``independent`` declares that the clips have no speaker or recording.
    """
    runtime = Runtime(jobs, cache_dir, scheduler)
    if validation is None:
        tables = [load(train, labelled=False, **options)]
        table, written = tables[0], None
    else:
        tables = [load_training(train, **options), load(validation, labelled=False, **options)]
        table, written = _joined(*tables)
    inspection = inspect(table, runtime, audio_match=audio_match, written=written)
    held_out = tables[-1].take(
        np.flatnonzero(table.rows.index[-len(tables[-1]) :].isin(inspection.table.rows.index))
    )
    table, links = inspection.table, inspection.links  # without any clips that were skipped
    column = next(iter(side_columns(table)), None)
    sides, side_names = sides_of(table, column) if column else (np.zeros(len(table), np.intp), ["all"])
    findings = [
        *(finding for each in tables for finding in each.findings),
        *inspection.findings,
        *crossing_findings(table, links),
        *duplicate_findings(
            table, links, sides, "Keep each pair on one side of any split, or remove the repeats."
        ),
        *_uncompared_findings(tables, table, independent),
        *unheard_findings(inspection, audio_match),
    ]
    compared = {
        "files": "path" in table,
        "feature rows": bool(table.features) and not inspection.heard.all(),
        "identical audio": inspection.heard.any(),
        "altered audio": inspection.matched,
    }
    crossing_first = sorted(links.pairs, key=lambda pair: bool(sides[pair.a] == sides[pair.b]))
    return Leakage(
        dict(zip(side_names, np.bincount(sides).tolist(), strict=True)),
        (*table.groups, *(name for name, done in compared.items() if done)),
        [
            {**described(table, pair), "crosses": bool(sides[pair.a] != sides[pair.b])}
            for pair in crossing_first
        ],
        worst_first(findings),
        cost_of_leak(held_out, links, sides) if column else {},
    )


def side_columns(table: Table) -> list[str]:
    """Name the columns that say how the rows were split. One that holds a single value says nothing."""
    return [name for name in ("fold", "split") if name in table and sides_of(table, name)[0].any()]


def sides_of(table: Table, column: str) -> tuple[Array, list[str]]:
    """Number each row's part, and name the parts. Spellings of one part, such as val and Validation, are one."""
    codes, spellings = pd.factorize(table.rows[column])
    names = [SPLIT_NAMES.get(name, name) for name in map(canonical, spellings.tolist())]
    ordered = sorted(set(names), key=lambda name: (name.isdecimal() and len(name), name))
    return positions(names, ordered)[codes], ordered


def crossing_findings(table: Table, links: Links) -> Iterator[Finding]:
    for column in side_columns(table):
        yield from leak_findings(table, links, sides_of(table, column)[0], column)


def _joined(train: Table, validation: Table) -> tuple[Table, "pd.Series[str] | None"]:
    """Stack the columns that both tables have, and keep the paths as each one wrote them."""
    shared = [
        name for name in train.rows.columns if name in validation and name not in (AUDIO_GROUP_COLUMN, "fold")
    ]
    kept = list(dict.fromkeys([*shared, "start", "end"]))
    parts = [
        table.rows.reindex(columns=kept).assign(
            split=side, **({"path": table.located} if "path" in shared else {})
        )
        for side, table in (("train", train), ("validation", validation))
    ]
    written = (
        pd.concat([train.rows["path"], validation.rows["path"]], ignore_index=True)
        if "path" in shared
        else None
    )
    rows = pd.concat(parts, ignore_index=True)
    joint = Table(
        rows,
        "clips",
        f"{train.name} and {validation.name}",
        Path(),
        groups=tuple(name for name in train.groups if name in validation.groups),
        parts=(train, validation),
        skip_unreadable=train.skip_unreadable,
    )
    if not (
        train.features and validation.features
    ):  # a predictions table does not say which columns are features
        numbers = {
            name: as_numbers(rows[name]) for name in shared if name in (*train.features, *validation.features)
        }
        numbers = {name: values for name, values in numbers.items() if np.isfinite(values).all()}
        rows = pd.DataFrame({name: numbers.get(name, rows[name]) for name in rows.columns})
        return replace(joint, rows=rows, features=tuple(numbers)), written
    return replace(
        joint, features=tuple(name for name in train.features if name in validation.features)
    ), written


def _uncompared_findings(tables: list[Table], table: Table, independent: bool) -> Iterator[Finding]:
    place = Place(table.name)
    if len(tables) == 2 and all(each.features for each in tables) and not table.features:
        message = "The feature rows were not compared, as the tables have no feature column in common."
        yield Finding("features-not-checked", "warning", message, "Give the columns the same names.", place)
    if len({"path" in each for each in tables}) == 2:
        message = "Only one of the tables has paths, so files and audio were not compared."
        yield Finding("paths-not-checked", "warning", message, "Name the other table's column 'path'.", place)
    one_sided = [name for each in tables for name in each.groups if name not in table.groups]
    if one_sided:
        message = f"Only one of the tables has {listing(map(repr, one_sided))}, so that was not checked."
        yield Finding("groups-not-checked", "warning", message, "Add the column to the other table.", place)
    elif not table.groups and not independent:
        why = (
            "the speaker is the label, and no column names a recording"
            if "speaker" in table
            else "no column names them"
        )
        message = f"Speakers and recordings were not checked, as {why}."
        remedy = "Name the column with --group, or read it from the file names with --pattern or --layout."
        yield Finding("groups-not-checked", "warning", message, remedy, place)


def unheard_findings(inspection: Inspection, audio_match: bool) -> Iterator[Finding]:
    """Say what could not be compared in the audio."""
    table, place = inspection.table, Place(inspection.table.name)
    remedy = "Give paths that are relative to the table, in a column that is named 'path' or by --path."
    if not inspection.heard.any():
        why = "none of the files was found" if "path" in table else "there is no path column"
        yield Finding("audio-not-checked", "warning", f"The audio was not compared, as {why}.", remedy, place)
    elif unheard := [table.clip_names[row] for row in np.flatnonzero(~inspection.heard)]:
        message = (
            f"{counted(len(unheard), 'file is', 'files are')} absent, so not compared: {listing(unheard, 3)}."
        )
        yield Finding("audio-not-checked", "warning", message, remedy, place, {"n_missing": len(unheard)})
    elif not inspection.matched:
        why = "that needs the audio files" if audio_match else "that was switched off"
        yield Finding(
            "copies-not-checked", "info", f"Altered copies were not searched for, as {why}.", place=place
        )
