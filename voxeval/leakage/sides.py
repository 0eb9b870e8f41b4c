"""The sides of a split, whether a column names them or they come as two tables."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from voxeval.data.cells import as_numbers
from voxeval.data.schemas import AUDIO_GROUP_COLUMN, SPLIT_NAMES
from voxeval.data.table import Table
from voxeval.findings import Finding
from voxeval.leakage.crossings import leak_findings
from voxeval.leakage.links import Links
from voxeval.metrics.inputs import Array
from voxeval.metrics.labels import positions
from voxeval.tasks.class_names import canonical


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


def stacked(train: Table, validation: Table) -> Table:
    """Make one table, with a ``split`` column, of the columns that both have."""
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
    rows = pd.concat(parts, ignore_index=True)
    joint = Table(
        rows,
        "clips",
        f"{train.name} and {validation.name}",
        Path(),
        groups=tuple(name for name in train.groups if name in validation.groups),
        parts=(train, validation),
        task=validation.task,
        independent=validation.independent,
        skip_unreadable=train.skip_unreadable,
    )
    if not (train.features and validation.features):  # a predictions table names no features
        numbers = {
            name: as_numbers(rows[name]) for name in shared if name in (*train.features, *validation.features)
        }
        numbers = {name: values for name, values in numbers.items() if np.isfinite(values).all()}
        rows = pd.DataFrame({name: numbers.get(name, rows[name]) for name in rows.columns})
        return replace(joint, rows=rows, features=tuple(numbers))
    return replace(joint, features=tuple(name for name in train.features if name in validation.features))
