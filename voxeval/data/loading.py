"""The one path by which a folder, a file or a data frame becomes a validated table."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias, TypedDict, Unpack

import numpy as np
import pandas as pd

from voxeval.data.cells import as_numbers, as_text
from voxeval.data.columns import column_named
from voxeval.data.feature_columns import find_features
from voxeval.data.files import numbered, read_table
from voxeval.data.folders import columns_from_names, layout_hint, read_folder
from voxeval.data.kaldi import read_kaldi
from voxeval.data.schemas import AUDIO_GROUP_COLUMN, AUDIO_ID_COLUMN, SCORE_PREFIX, SETTINGS_COLUMN
from voxeval.data.selection import filtered, joined, sampled
from voxeval.data.table import Kind, Table
from voxeval.data.validation import checked
from voxeval.data.vocabulary import harmonised
from voxeval.errors import InputError, listing, unknown
from voxeval.findings import Finding, FindingsError

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame | Table
"""A folder of audio, a table file, a data frame, or a table that is already loaded."""

_TEXT_COLUMNS = ("path", "label", "prediction", "speaker", "recording", "session", "split", "fold")
_STANDARD = (*_TEXT_COLUMNS, "start", "end")


class TableOptions(TypedDict, total=False):
    """How to read a source. ``rename`` maps columns to new names; the rest are the options of the command line."""

    layout: str | None
    pattern: str | None
    label: str | None
    group: str | Sequence[str] | None
    path: str | None
    prediction: str | None
    where: Mapping[str, Any] | Sequence[str] | None
    feature_columns: str | Sequence[str] | None
    join: str | os.PathLike[str] | pd.DataFrame | None
    join_on: str | None
    skip_unreadable: bool
    sample: int | None
    sample_seed: int
    audio_dir: str | os.PathLike[str] | None
    rename: Mapping[str, str] | None


def load(
    source: Source, kind: Kind | None = None, *, labelled: bool = True, **options: Unpack[TableOptions]
) -> Table:
    """Read and validate a source. Its ``kind`` is told from its columns unless given.

    Raises ``InputError`` with every failure at once.
    """
    for name in options.keys() - TableOptions.__annotations__.keys():
        raise InputError(unknown("option", name, TableOptions.__annotations__))
    if isinstance(source, Table):
        if (
            all(
                value is None or (isinstance(value, list | tuple | dict) and not value)
                for value in options.values()
            )
            and kind in (None, source.kind)
            and ("label" in source or not labelled)
        ):
            return source
        table = replace(source, groups=(), features=())
        options["group"] = options.get("group") or (None if options.get("label") else source.groups)
    else:
        table = _read(source, options)
    table = _with_standard_names(table, options)
    table = replace(table, skip_unreadable=options.get("skip_unreadable", table.skip_unreadable))
    if (folder := options.get("audio_dir")) is not None:
        table = replace(table, root=Path(folder))
    if (other := options.get("join")) is not None:
        own, _, theirs = (options.get("join_on") or "speaker").partition("=")
        table = joined(table, own, _read(other, TableOptions(group=theirs or own)), theirs or own)
    table = filtered(_playing(table, "label", options.get("label")), options.get("where") or ())
    if labelled and table.from_folder and "label" not in table:
        hint = (
            layout_hint(table.rows["path"].tolist())
            or "Read the labels from the names with --pattern '{label}_*'."
        )
        raise InputError(
            f"{table.name}: the clips have no labels, as there is no folder for each class. {hint}"
        )
    cells = table.rows
    table = checked(
        _typed(_with_roles(table, kind, options)), optional=() if labelled else ["label", "path"], cells=cells
    )
    return (
        table
        if (size := options.get("sample")) is None
        else sampled(table, size, options.get("sample_seed", 0))
    )


@dataclass(frozen=True)
class Validation:
    """``table`` is None if it broke its contract."""

    table: Table | None
    findings: tuple[Finding, ...]

    def to_dict(self) -> dict[str, Any]:
        shape = {} if self.table is None else self.table.to_dict()
        return {
            "valid": self.table is not None,
            **shape,
            "findings": [each.to_dict() for each in self.findings],
        }


def validate(source: Source, kind: Kind | None = None, **options: Unpack[TableOptions]) -> Validation:
    """Check a table against its contract, and return every failure instead of raising."""
    try:
        table = load(source, kind, **options)
    except FindingsError as error:
        return Validation(None, error.findings)
    return Validation(table, table.findings)


def load_training(source: Source, **options: Unpack[TableOptions]) -> Table:
    """Read a training set with the validation set's options. It needs neither labels nor predictions."""
    options |= TableOptions(prediction=None)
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


def _listed(value: str | Sequence[str] | None) -> list[str]:
    return [value] if isinstance(value, str) else list(value or ())


def _read(source: str | os.PathLike[str] | pd.DataFrame, options: TableOptions) -> Table:
    if not isinstance(source, str | os.PathLike):
        frame = (
            source.to_pandas()
            if not isinstance(source, pd.DataFrame) and hasattr(source, "to_pandas")
            else source
        )
        return Table(numbered(pd.DataFrame(frame)), "clips", "the data frame", Path())
    location = Path(source)
    if (location / "wav.scp").is_file() or location.name == "wav.scp":
        return Table(
            numbered(read_kaldi(location if location.is_dir() else location.parent)),
            "clips",
            str(location),
            Path(),
        )
    if location.is_dir():
        rows, findings = read_folder(location, options.get("layout"), options.get("pattern"))
        return Table(
            numbered(rows), "clips", str(location), location, findings=tuple(findings), from_folder=True
        )
    if not location.exists():
        raise InputError(f"{location} does not exist. Give a folder of audio or a table.")
    named = [
        options.get("label"),
        options.get("path"),
        options.get("prediction"),
        *_listed(options.get("group")),
    ]
    rows = read_table(location, [*_STANDARD, *filter(None, named), *(options.get("rename") or ())])
    return Table(rows, "clips", str(location), location.parent)


def _with_standard_names(table: Table, options: TableOptions) -> Table:
    def standard(name: str) -> str:
        if name.casefold().startswith(SCORE_PREFIX):
            return SCORE_PREFIX + name[len(SCORE_PREFIX) :]
        return name.casefold() if name.casefold() in _STANDARD else name

    table = replace(table, rows=table.rows.rename(columns=standard))
    rows = table.rows.rename(
        columns={
            column_named(table, old): standard(new) for old, new in (options.get("rename") or {}).items()
        }
    )
    if rows.columns.has_duplicates:
        twice = listing(map(repr, rows.columns[rows.columns.duplicated()].unique()))
        raise InputError(
            f"{table.name} has more than one column named {twice}. Rename or remove the extra ones."
        )
    table = _playing(replace(table, rows=rows), "path", options.get("path"))
    if "path" in table and not table.from_folder:
        paths = as_text(table.rows["path"]).str.replace("\\", "/", regex=False)
        table = replace(table, rows=table.rows.assign(path=paths))
    layout, pattern = options.get("layout"), options.get("pattern")
    if (layout or pattern) and not table.from_folder and len(table):
        encoded = columns_from_names(
            table.rows[column_named(table, "path")].tolist(), layout, pattern, table.name
        )
        added = encoded.drop(columns=encoded.columns.intersection(table.rows.columns)).set_axis(
            table.rows.index
        )
        table = replace(table, rows=pd.concat([table.rows, added], axis=1))
    return _playing(table, "prediction", options.get("prediction"))


def _playing(table: Table, role: str, name: str | None) -> Table:
    """Copy the user's column to the standard name. What stood there is kept under another."""
    if name is None or (column := column_named(table, name)) == role:
        return table
    rows = table.rows
    if role in table and not any(rows[role].equals(rows[other]) for other in rows.columns if other != role):
        rows = rows.assign(**{f"{role}_original": rows[role]})
    return replace(table, rows=rows.assign(**{role: rows[column]}))


def _with_roles(table: Table, kind: Kind | None, options: TableOptions) -> Table:
    label = column_named(table, name) if (name := options.get("label")) else "label"
    groups = [column_named(table, name) for name in _listed(options.get("group"))]
    if {"label", label} & set(groups):
        raise InputError(
            f"{table.name}: {label!r} is the label, so it cannot be kept apart. Group by speaker or recording."
        )
    table = replace(table, groups=tuple(dict.fromkeys(groups or _default_groups(table))))
    if kind == "predictions" or (kind is None and "prediction" in table):
        return replace(table, kind="predictions")
    if table.from_folder and table.kind == "clips":
        return table
    asked = _listed(options.get("feature_columns"))
    features, findings = ([], []) if kind == "clips" else find_features(table, asked, label)
    if kind == "features" and not features:
        raise InputError(f"{table.name} has no numeric feature columns. Name them with --feature-columns.")
    return replace(table, kind="features" if features else "clips", features=tuple(features)).noting(findings)


def _default_groups(table: Table) -> list[str]:
    groups = [name for name in ("speaker", "recording") if name in table]
    if "speaker" in table and labels_are(table, "speaker"):
        return [name for name in ("recording", "session") if name in table]
    return groups


def labels_are(table: Table, column: str) -> bool:
    """Tell whether the task is to name this column's value, as in speaker identification."""
    if "label" not in table:
        return False
    values, labels = as_text(table.rows[column]), as_text(table.rows["label"])
    return len(table) > 1 and bool(values.equals(labels))


def _typed(table: Table) -> Table:
    rows = table.rows
    text = [
        name
        for name in (*_TEXT_COLUMNS[1:], AUDIO_ID_COLUMN, AUDIO_GROUP_COLUMN, *table.groups)
        if name in table
    ]
    numeric = ["start", "end", *table.features, *(SCORE_PREFIX + label for label in table.scored_classes)]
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
    return harmonised(replace(table, rows=typed))
