"""Check a training and a validation set, or one table's own split, for leakage."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from voxeval.data.loading import Source, TableOptions, load
from voxeval.data.table import Table
from voxeval.errors import listing
from voxeval.findings import Finding, Place, errors_in, worst_first
from voxeval.leakage.crossings import described, duplicate_findings, leak_findings
from voxeval.leakage.inspection import Inspection, inspect
from voxeval.runtime import Runtime


@dataclass(frozen=True)
class Leakage:
    """``sides`` counts the clips on each side, and ``checked`` names all that was compared."""

    sides: dict[str, int]
    checked: tuple[str, ...]
    pairs: list[dict[str, Any]]
    findings: tuple[Finding, ...]

    @property
    def leaks(self) -> bool:
        return bool(errors_in(self.findings))

    def to_dict(self) -> dict[str, Any]:
        findings = [finding.to_dict() for finding in self.findings]
        return {"sides": self.sides, "checked": list(self.checked), "pairs": self.pairs, "findings": findings}


def check_leakage(
    train: Source,
    validation: Source | None = None,
    *,
    independent: bool = False,
    jobs: int | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    **options: Unpack[TableOptions],
) -> Leakage:
    """Find speakers, recordings, files and audio that stand on both sides.

    With one source, the sides come from its ``fold`` or ``split`` column; without either, repeats
    within it are reported. ``independent`` declares that the clips have no speaker or recording.
    """
    runtime = Runtime(jobs, cache_dir)
    tables = [load(source, labelled=False, **options) for source in (train, validation) if source is not None]
    if len(tables) == 1:
        inspection = inspect(tables[0], runtime)
        column = side_column(tables[0])
        names = tables[0].rows[column] if column else pd.Series(["all"] * len(tables[0]))
        where = "in more than one fold" if column == "fold" else "on both sides of the split"
    else:
        joint, written = _joined(*tables)
        inspection = inspect(joint, runtime, written=written)
        names, where = joint.rows["split"], "in both training and validation"
    sides, side_names = pd.factorize(names)
    table, links = inspection.table, inspection.links
    findings = [
        *(finding for each in tables for finding in each.findings),
        *inspection.findings,
        *leak_findings(table, links, sides, where),
        *duplicate_findings(
            table, links, sides, "Keep each pair on one side of any split, or remove the repeats."
        ),
        *_not_checked(tables, inspection, independent),
    ]
    checked = (
        *table.groups,
        *(["files"] if "path" in table else []),
        *(["audio"] if inspection.heard else []),
    )
    sizes = dict(zip(side_names.tolist(), np.bincount(sides).tolist(), strict=True))
    return Leakage(sizes, checked, [described(table, pair) for pair in links.pairs], worst_first(findings))


def side_column(table: Table) -> str | None:
    """Name the column that says how the rows were split. One that holds a single value says nothing."""
    return next(
        (name for name in ("fold", "split") if name in table and table.rows[name].nunique() > 1), None
    )


def _joined(train: Table, validation: Table) -> tuple[Table, "pd.Series[str] | None"]:
    """Stack the columns that both tables have, and keep the paths as each one wrote them."""
    shared = [name for name in train.rows.columns if name in validation]
    kept = list(dict.fromkeys([*shared, "start", "end"]))
    parts = [
        table.rows.reindex(columns=kept).assign(
            split=side, **({"path": table.files} if "path" in shared else {})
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
    )
    return joint, written


def _not_checked(tables: list[Table], inspection: Inspection, independent: bool) -> Iterator[Finding]:
    table, place = inspection.table, Place(inspection.table.name)
    one_sided = [name for each in tables for name in each.groups if name not in table.groups]
    if one_sided:
        message = f"Only one of the tables has {listing(map(repr, one_sided))}, so that was not checked."
        yield Finding("groups-not-checked", "warning", message, "Add the column to the other table.", place)
    elif not table.groups and not independent:
        message = "Speakers and recordings were not checked, as no column names them."
        remedy = "Name the column with --group, or read it from the file names with --pattern or --layout."
        yield Finding("groups-not-checked", "warning", message, remedy, place)
    if not inspection.heard:
        why = "none of the files was found" if "path" in table else "there is no path column"
        remedy = "Give paths that are relative to the table, in a column that is named 'path' or by --path."
        yield Finding("audio-not-checked", "warning", f"The audio was not compared, as {why}.", remedy, place)
