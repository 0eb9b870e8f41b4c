"""Sources that are several files: a list, or a glob."""

import glob
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from voxeval.columns.standard import FILE_COLUMN
from voxeval.data.readers.frames import numbered
from voxeval.data.table import Table
from voxeval.errors import InputError, listing


def sources_in(source: Any) -> Sequence[Any]:
    if isinstance(source, list | tuple) and all(
        isinstance(each, str | os.PathLike | pd.DataFrame | Table) for each in source
    ):
        if not source:
            raise InputError("The list of tables is empty. Give one or more.")
        return source
    if not isinstance(source, str | os.PathLike) or os.path.exists(source):
        return [source]
    # Only * makes a glob, so that a folder's name may hold brackets.
    return sorted(glob.glob(glob.escape(os.fspath(source)).replace("[*]", "*"))) or [source]


def have_same_roles(a: Table, b: Table) -> bool:
    return (a.groups, a.features, "path" in a) == (b.groups, b.features, "path" in b)


def concatenated(tables: Sequence[Table]) -> Table:
    """Make one table of several that have the same roles. Each keeps its own audio folder."""
    first = tables[0]
    for table in tables[1:]:
        if not have_same_roles(first, table):
            raise InputError(f"{first.name} and {table.name} have different columns. Give them the same.")
    has_one_root = "path" not in first or all(
        table.root == first.root and FILE_COLUMN not in table for table in tables
    )
    parts = [
        table.rows if has_one_root else table.rows.assign(**{FILE_COLUMN: table.located}) for table in tables
    ]
    return replace(
        first,
        rows=numbered(pd.concat(parts, join="inner", ignore_index=True)),
        name=listing((table.name for table in tables), 2),
        root=first.root if has_one_root else Path(),
        from_folder=False,
        findings=tuple(finding for table in tables for finding in table.findings),
        read_from=tuple(file for table in tables for file in table.read_from),
    )
