"""The one path by which a folder, a file or a data frame becomes a validated table."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias, Unpack, cast

import numpy as np
import pandas as pd

from voxeval.data import roles
from voxeval.data.assigning import with_roles
from voxeval.data.cells import as_numbers, as_text, is_among
from voxeval.data.class_maps import read_classes
from voxeval.data.doubts import refuse_withheld_labels, unexplained_repeats
from voxeval.data.finding_roles import rival_columns
from voxeval.data.folders import label_hint
from voxeval.data.model_outputs import with_model_scores
from voxeval.data.options import OPTIONS, TableOptions, accepted_codes, is_number, listed
from voxeval.data.readings import reading_of
from voxeval.data.roles import TEXT_COLUMNS
from voxeval.data.rows import read_rows
from voxeval.data.schemas import AUDIO_GROUP_COLUMN, AUDIO_ID_COLUMN, SETTINGS_COLUMN, SOURCE_TIMES
from voxeval.data.selection import filtered, sampled
from voxeval.data.table import Kind, Table
from voxeval.data.targets import with_decisions, with_task_of_scores
from voxeval.data.validation import checked
from voxeval.errors import InputError, option, refuse_unknown
from voxeval.findings import Finding, FindingsError, Result, accepting
from voxeval.tasks import TASKS

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame | Table
"""A folder of audio, a table file, a data frame, or a table that is already loaded."""


def load(
    source: Source,
    kind: Kind | None = None,
    *,
    labelled: bool = True,
    **options: Unpack[TableOptions],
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
    table = read_rows(source, options)
    table = replace(
        table,
        positive=_positive(options.get("positive", table.positive)),
        root=Path(options.get("audio_dir") or table.root),
        independent=options.get("independent", table.independent),
        skip_unreadable=options.get("skip_unreadable", table.skip_unreadable),
        accepted={**table.accepted, **accepted_codes(options.get("accept"))},
        classes=read_classes(options["classes"]) if "classes" in options else table.classes,
    )
    table, options = with_roles(source, table, options, labelled)
    table = filtered(table, options.get("where") or ())
    if labelled and table.from_folder and "label" not in table:
        raise InputError(f"{table.name}: the clips have no labels. {label_hint(table.rows['path'].tolist())}")
    if labelled:
        refuse_withheld_labels(table)
    table = roles.with_groups(table, listed(options.get("group")), options.get("label"))
    if kind == "predictions" or (kind is None and _holds_outputs(table, options)):
        table, kind = with_model_scores(table, options.get("scores")), "predictions"
        table = (
            table if "task" in options else with_task_of_scores(table, has_threshold="threshold" in options)
        )
    elif "threshold" in options:
        raise InputError(
            f"{table.name} holds no predictions, so {option('threshold')} has no effect. Leave it out."
        )
    if is_loaded and not options.keys() & {"feature_columns", "prediction"}:
        taken = {*table.groups, *table.describing}
        table = replace(table, features=tuple(name for name in table.features if name not in taken))
    else:
        table = roles.with_kind(table, kind, listed(options.get("feature_columns")))
    cells, table = table.rows, _typed(table)
    if table.kind == "predictions" and np.isfinite(table.rows[table.score_columns].to_numpy()).all():
        table = _decided(table, options)
    table = checked(table, optional=() if labelled else ["label", "path"], cells=cells)
    if not isinstance(source, Table):
        table = table.noting([*rival_columns(table, options), *unexplained_repeats(table)])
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
    read_as: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        shape = {} if self.table is None else self.table.to_dict()
        return {
            "valid": bool(shape),
            **shape,
            "read_as": list(self.read_as),
            "findings": [each.to_dict() for each in self.findings],
        }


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
    return Validation(table, accepting(table.findings, table.accepted), (reading_of(table),))


def _checked_options(options: TableOptions) -> TableOptions:
    """Drop those that are None, and refuse any that would be misread or ignored."""
    refuse_unknown("option", options, OPTIONS)
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        kind = OPTIONS[name].kind
        takes_values = name in ("label", "prediction", "path")
        if kind in (str, int, bool) and not takes_values and not isinstance(value, kind | np.generic):
            raise InputError(f"{name} is a {type(value).__name__}. Give a value of type {kind.__name__}.")
    for name, needed in (("join_on", "join"), ("sample_seed", "sample"), ("clips_columns", "clips")):
        if name in given and needed not in given:
            raise InputError(f"Without {option(needed)}, {option(name)} has no effect. Leave it out.")
    if "task" in given:
        refuse_unknown("task", [given["task"]], TASKS)
    return cast(TableOptions, given)


def _positive(given: object) -> str | None:
    return None if given is None else str(int(given) if isinstance(given, bool) else given)


def _decided(table: Table, options: TableOptions) -> Table:
    """A threshold that is no number names other rows, which are read in the same way."""
    if (given := options.get("threshold")) is None or is_number(given):
        return with_decisions(table, None if given is None else float(given))
    same: dict[str, Any] = {
        name: value for name, value in options.items() if name not in ("threshold", "where", "sample")
    }
    same["task"] = table.task.name
    other = load(given, "predictions", **same)
    table = replace(table, read_from=(*table.read_from, *other.read_from)).telling(
        f"the threshold is from {other.name}"
    )
    if "path" in table and "path" in other:
        is_shared = bool(is_among(table.rows["path"], other.rows["path"]).any())
    else:
        is_shared = table.rows[table.score_columns].equals(other.rows[other.score_columns])
    return with_decisions(
        table, table.task.best_threshold(other.rows, table.positive), is_optimistic=is_shared
    )


def _holds_outputs(table: Table, options: TableOptions) -> bool:
    return "prediction" in table or bool(options.keys() & {"scores", "threshold"})


def _typed(table: Table) -> Table:
    rows = table.rows
    text = [
        name
        for name in (*TEXT_COLUMNS[1:], AUDIO_ID_COLUMN, AUDIO_GROUP_COLUMN, *table.groups)
        if name in table
    ]
    numeric = ["start", "end", *SOURCE_TIMES, *table.features, *table.score_columns]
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
