"""The one path by which a folder, a file or a data frame becomes a validated table."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias, Unpack, cast

import numpy as np
import pandas as pd

from voxeval.data import roles
from voxeval.data.cells import as_numbers, as_text
from voxeval.data.columns import column_named
from voxeval.data.files import numbered, read_table
from voxeval.data.folders import columns_from_names, layout_hint, read_folder
from voxeval.data.kaldi import read_kaldi
from voxeval.data.options import OPTIONS, Names, TableOptions, accepted_codes, listed
from voxeval.data.roles import STANDARD_COLUMNS, TEXT_COLUMNS
from voxeval.data.schemas import AUDIO_GROUP_COLUMN, AUDIO_ID_COLUMN, SETTINGS_COLUMN
from voxeval.data.selection import filtered, joined, sampled
from voxeval.data.table import Kind, Table
from voxeval.data.validation import checked
from voxeval.errors import InputError, option, refuse_unknown
from voxeval.findings import Finding, FindingsError, Result, accepting
from voxeval.metrics.inputs import check_rows
from voxeval.tasks import TASKS

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame | Table
"""A folder of audio, a table file, a data frame, or a table that is already loaded."""

_ROLES = ("label", "prediction", "path", "group")


def load(
    source: Source, kind: Kind | None = None, *, labelled: bool = True, **options: Unpack[TableOptions]
) -> Table:
    """Read and validate a source.

    Parameters
    ----------
    source : path, data frame or Table
        A folder of audio or a table. A loaded table keeps every role that the options do not change.
    kind : {"clips", "features", "predictions"}, optional
        By default it is told from the columns.
    labelled : bool
        Whether the rows must have labels.
    **options
        How to read it; see :class:`TableOptions`.

    Returns
    -------
    Table

    Raises
    ------
    InputError
        With every failure at once.

    Examples
    --------
    >>> load(pd.DataFrame({"path": ["a.wav"], "mood": ["sad"], "actor": [7]}), label="mood", group="actor").groups
    ('actor',)
    """
    options = _checked_options(options)
    is_loaded = isinstance(source, Table) and kind in (None, source.kind)
    if isinstance(source, Table) and is_loaded and not options and ("label" in source or not labelled):
        return source
    table = _read(source, options)
    table = replace(
        table,
        task=TASKS[options.get("task") or table.task.name],
        root=Path(options.get("audio_dir") or table.root),
        independent=options.get("independent", table.independent),
        skip_unreadable=options.get("skip_unreadable", table.skip_unreadable),
        accepted={**table.accepted, **accepted_codes(options.get("accept"))},
    )
    table, options = _with_columns(source, roles.with_standard_names(table, options.get("rename")), options)
    table = filtered(table, options.get("where") or ())
    if labelled and table.from_folder and "label" not in table:
        hint = f"Read the labels from the names with {option('pattern', '{label}_*')}."
        raise InputError(
            f"{table.name}: the clips have no labels, as there is no folder for each class. "
            f"{layout_hint(table.rows['path'].tolist()) or hint}"
        )
    table = roles.with_groups(table, listed(options.get("group")), options.get("label"))
    if is_loaded and not options.keys() & {"feature_columns", "prediction"}:
        taken = {*table.groups, *table.describing}
        table = replace(table, features=tuple(name for name in table.features if name not in taken))
    else:
        table = roles.with_kind(table, kind, listed(options.get("feature_columns")))
    table = checked(_typed(table), optional=() if labelled else ["label", "path"], cells=table.rows)
    if (size := options.get("sample")) is not None:
        table = sampled(table, size, options.get("sample_seed", 0))
    return table


@dataclass(frozen=True)
class Validation(Result):
    """What :func:`validate` found.

    Attributes
    ----------
    table : Table or None
        None if it broke its contract.
    findings : tuple of Finding
        Every failure, by row and column.
    """

    subject = "validation"
    table: Table | None
    findings: tuple[Finding, ...]

    def to_dict(self) -> dict[str, Any]:
        shape = {} if self.table is None else self.table.to_dict()
        return {"valid": bool(shape), **shape, "findings": [each.to_dict() for each in self.findings]}


def validate(source: Source, kind: Kind | None = None, **options: Unpack[TableOptions]) -> Validation:
    """Check a table against its contract, and return every failure instead of raising.

    Parameters
    ----------
    source : path, data frame or Table
        A folder of audio or a table.
    kind : {"clips", "features", "predictions"}, optional
        By default it is told from the columns.
    **options
        How to read it; see :class:`TableOptions`.

    Returns
    -------
    Validation

    Examples
    --------
    >>> print(validate(pd.DataFrame({"path": ["a.wav"], "label": [""]})).findings[0].place)
    the data frame, row 1, column 'label'
    """
    try:
        table = load(source, kind, **options)
    except FindingsError as error:
        return Validation(None, error.findings)
    return Validation(table, accepting(table.findings, table.accepted))


def load_training(source: Source, **options: Unpack[TableOptions]) -> Table:
    """Read a training set with the validation set's options. It needs neither labels nor predictions."""
    options.pop("prediction", None)
    if (
        isinstance(source, str | os.PathLike)
        and os.path.isdir(source)
        and not Path(source, "wav.scp").exists()
    ):
        options.pop("audio_dir", None)  # the folder is its own audio
    try:
        return load(source, labelled=False, **options)
    except FindingsError as error:
        absent = error.findings[0].evidence.get("column")
        if absent is None or absent not in (options.get("label"), options.get("path")):
            raise
    if absent == options.get("path"):
        return load_training(source, **options | TableOptions(path=None))
    table = load_training(source, **options | TableOptions(label=None))
    return replace(table, rows=table.rows.drop(columns="label", errors="ignore"))


def _checked_options(options: TableOptions) -> TableOptions:
    """Drop those that are None, and refuse any that would be misread or ignored."""
    refuse_unknown("option", options, OPTIONS)
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        kind = OPTIONS[name].kind
        takes_values = name in ("label", "prediction", "path")
        if kind in (str, int, bool) and not takes_values and not isinstance(value, kind | np.generic):
            raise InputError(f"{name} is a {type(value).__name__}. Give a value of type {kind.__name__}.")
    for name, needed in (("join_on", "join"), ("sample_seed", "sample")):
        if name in given and needed not in given:
            raise InputError(f"Without {option(needed)}, {option(name)} has no effect. Leave it out.")
    if "task" in given:
        refuse_unknown("task", [given["task"]], TASKS)
    return cast(TableOptions, given)


def _read(source: Source, options: TableOptions) -> Table:
    if isinstance(source, Table):
        return source
    if not isinstance(source, str | os.PathLike):
        if not isinstance(source, pd.DataFrame) and hasattr(source, "to_pandas"):
            source = source.to_pandas()
        return Table(numbered(pd.DataFrame(source)), "clips", "the data frame", Path())
    location = Path(source)
    if (location / "wav.scp").is_file() or location.name == "wav.scp":
        rows = read_kaldi(location if location.is_dir() else location.parent)
        return Table(numbered(rows), "clips", str(location), Path())
    if location.is_dir():
        rows, findings = read_folder(location, options.get("layout"), options.get("pattern"))
        return Table(
            numbered(rows), "clips", str(location), location, findings=tuple(findings), from_folder=True
        )
    if not location.exists():
        raise InputError(f"{location} does not exist. Give a folder of audio or a table.")
    named = [
        name for given in map(options.get, _ROLES) if _is_names(given) for name in listed(cast(Names, given))
    ]
    rows = read_table(location, [*STANDARD_COLUMNS, *named, *roles.renamings(options.get("rename"))])
    return Table(rows, "clips", str(location), location.parent, read_from=(location,))


def _is_names(given: object) -> bool:
    return isinstance(given, str) or (
        isinstance(given, list | tuple) and all(isinstance(each, str) for each in given)
    )


def _is_values(given: Any, role: str, table: Table) -> bool:
    """Only ``group`` can name several columns."""
    if role != "group" or not _is_names(given):
        return not isinstance(given, str)
    return len(listed(given)) == len(table) > 1 and not all(name in table for name in given)


def _with_columns(source: Source, table: Table, options: TableOptions) -> tuple[Table, TableOptions]:
    """Add the columns that the options bring. The options come back with names in place of any values."""
    named: dict[str, Any] = dict(options)
    for role in _ROLES:
        if role in named and _is_values(named[role], role, table):
            if isinstance(source, pd.DataFrame) and isinstance(named[role], pd.Series):
                check_rows(source, named[role], role, "data")
            table, named[role] = roles.with_values(table, role, named[role])
    table = roles.playing(table, "path", named.get("path"))
    if "path" in table and not table.from_folder:
        paths = as_text(table.rows["path"]).str.replace("\\", "/", regex=False)
        table = replace(table, rows=table.rows.assign(path=paths))
    layout, pattern = options.get("layout"), options.get("pattern")
    if (layout or pattern) and len(table) and (isinstance(source, Table) or not table.from_folder):
        encoded = columns_from_names(
            table.rows[column_named(table, "path")].tolist(), layout, pattern, table.name
        )
        added = encoded.drop(columns=encoded.columns.intersection(table.rows.columns))
        table = replace(table, rows=pd.concat([table.rows, added.set_axis(table.rows.index)], axis=1))
    if "join" in options:
        own, _, theirs = (options.get("join_on") or "speaker").partition("=")
        table = joined(table, own, _read(options["join"], TableOptions(group=theirs or own)), theirs or own)
    table = roles.playing(table, "prediction", named.get("prediction"))
    return roles.playing(table, "label", named.get("label")), cast(TableOptions, named)


def _typed(table: Table) -> Table:
    rows = table.rows
    text = [
        name
        for name in (*TEXT_COLUMNS[1:], AUDIO_ID_COLUMN, AUDIO_GROUP_COLUMN, *table.groups)
        if name in table
    ]
    numeric = ["start", "end", *table.features, *table.score_columns]
    columns: dict[str, Any] = {name: as_text(rows[name]) for name in text}
    # Our own features are float32, so that their digits in a CSV read back exactly.
    narrow = set(table.features if SETTINGS_COLUMN in table else ())
    dtypes = dict(zip(rows.columns, rows.dtypes, strict=True))
    for name in numeric:
        if name in dtypes and dtypes[name] not in (np.float32, *(() if name in narrow else [np.float64])):
            columns[name] = as_numbers(rows[name]).astype(np.float32 if name in narrow else np.float64)
    # Assigning many columns one by one is slow, and building the frame anew copies it.
    typed = (
        rows.assign(**columns)
        if len(columns) < 20
        else pd.DataFrame({name: columns.get(name, rows[name]) for name in rows.columns})
    )
    return replace(table, rows=table.task.harmonised(typed, predicted=table.kind == "predictions"))
