"""Check a training and a validation set, or one table's own split, for leakage."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from voxeval.data.loading import Source, TableOptions, load, load_training
from voxeval.data.schemas import AUDIO_GROUP_COLUMN
from voxeval.data.table import Table
from voxeval.errors import counted, listing
from voxeval.findings import Finding, Place, Shown, errors_in, worst_first
from voxeval.leakage.cost import Share, cost_of_leak
from voxeval.leakage.crossings import described, duplicate_findings, leak_findings
from voxeval.leakage.inspection import Inspection, inspect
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
        table, written, column = tables[0], None, side_column(tables[0])
    else:
        tables = [load_training(train, **options), load(validation, labelled=False, **options)]
        (table, written), column = _joined(*tables), "split"
    inspection = inspect(table, runtime, audio_match=audio_match, written=written)
    held_out = tables[-1].take(
        np.flatnonzero(table.rows.index[-len(tables[-1]) :].isin(inspection.table.rows.index))
    )
    table, links = inspection.table, inspection.links  # without any clips that were skipped
    sides, side_names = pd.factorize(table.rows[column] if column else np.full(len(table), "all"))
    findings = [
        *(finding for each in tables for finding in each.findings),
        *inspection.findings,
        *leak_findings(table, links, sides, column or "split"),
        *duplicate_findings(
            table, links, sides, "Keep each pair on one side of any split, or remove the repeats."
        ),
        *_ungrouped_findings(tables, table, independent),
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
        dict(
            sorted(
                zip(side_names.tolist(), np.bincount(sides).tolist(), strict=True),
                key=lambda side: (side[0].isdecimal() and len(side[0]), side[0]),
            )
        ),
        (*table.groups, *(name for name, done in compared.items() if done)),
        [
            {**described(table, pair), "crosses": bool(sides[pair.a] != sides[pair.b])}
            for pair in crossing_first
        ],
        worst_first(findings),
        cost_of_leak(held_out, links, sides) if column else {},
    )


def side_column(table: Table) -> str | None:
    """Name the column that says how the rows were split. One that holds a single value says nothing."""
    return next(
        (name for name in ("fold", "split") if name in table and table.rows[name].nunique() > 1), None
    )


def _joined(train: Table, validation: Table) -> tuple[Table, "pd.Series[str] | None"]:
    """Stack the columns that both tables have, and keep the paths as each one wrote them."""
    shared = [name for name in train.rows.columns if name in validation and name != AUDIO_GROUP_COLUMN]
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
    joint = Table(
        pd.concat(parts, ignore_index=True),
        "clips",
        f"{train.name} and {validation.name}",
        Path(),
        groups=tuple(name for name in train.groups if name in validation.groups),
        features=train.features if set(train.features) == set(validation.features) else (),
        parts=(train, validation),
        skip_unreadable=train.skip_unreadable,
    )
    return joint, written


def _ungrouped_findings(tables: list[Table], table: Table, independent: bool) -> Iterator[Finding]:
    place = Place(table.name)
    one_sided = [name for each in tables for name in each.groups if name not in table.groups]
    if one_sided:
        message = f"Only one of the tables has {listing(map(repr, one_sided))}, so that was not checked."
        yield Finding("groups-not-checked", "warning", message, "Add the column to the other table.", place)
    elif not table.groups and not independent:
        message = "Speakers and recordings were not checked, as no column names them."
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
