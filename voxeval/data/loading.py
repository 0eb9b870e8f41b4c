"""The one path by which a folder, a file or a data frame becomes a validated table."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias, Unpack, cast

import numpy as np
import pandas as pd

from voxeval.data import roles
from voxeval.data.cells import as_numbers, as_text
from voxeval.data.class_maps import read_classes, with_class_names
from voxeval.data.columns import column_named
from voxeval.data.doubts import refuse_withheld_labels, unexplained_repeats
from voxeval.data.finding_roles import rival_columns, with_label, with_path, with_prediction, with_sides
from voxeval.data.folders import columns_from_names, label_hint
from voxeval.data.keys import with_clips
from voxeval.data.locating import with_audio_found, with_tidy_paths
from voxeval.data.model_outputs import with_model_scores
from voxeval.data.options import OPTIONS, Names, TableOptions, accepted_codes, comma_listed, is_number, listed
from voxeval.data.readers.arrays import ARRAY_SUFFIXES
from voxeval.data.readers.sources import read_source
from voxeval.data.readings import reading_of
from voxeval.data.role_names import usual_column
from voxeval.data.roles import STANDARD_COLUMNS, TEXT_COLUMNS
from voxeval.data.schemas import AUDIO_GROUP_COLUMN, AUDIO_ID_COLUMN, SETTINGS_COLUMN, SOURCE_TIMES
from voxeval.data.selection import filtered, joined, sampled
from voxeval.data.several import concatenated, sources_in
from voxeval.data.table import Kind, Table
from voxeval.data.targets import with_decisions, with_task
from voxeval.data.times import with_times
from voxeval.data.validation import checked
from voxeval.errors import InputError, option, refuse_unknown
from voxeval.findings import Finding, FindingsError, Result, accepting
from voxeval.metrics.inputs import check_rows
from voxeval.tasks import DEFAULT_TASK, TASKS, task_of

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame | Table
"""A folder of audio, a table file, a data frame, or a table that is already loaded."""

_ROLES = ("label", "prediction", "path", "group")  # these may also be given as values
_COLUMN_ROLES = ("speaker", "recording", "split", "fold", "start", "end")
_OF_OUTPUTS = ("prediction", "scores", "clips", "clips_columns", "positive", "threshold")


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
    table = _with_rows(source, options)
    table = replace(
        table,
        positive=_positive(options.get("positive", table.positive)),
        root=Path(options.get("audio_dir") or table.root),
        independent=options.get("independent", table.independent),
        skip_unreadable=options.get("skip_unreadable", table.skip_unreadable),
        accepted={**table.accepted, **accepted_codes(options.get("accept"))},
        classes=read_classes(options["classes"]) if "classes" in options else table.classes,
    )
    table, options = _with_roles(source, table, options, labelled)
    table = filtered(table, options.get("where") or ())
    if labelled and table.from_folder and "label" not in table:
        raise InputError(f"{table.name}: the clips have no labels. {label_hint(table.rows['path'].tolist())}")
    if labelled:
        refuse_withheld_labels(table)
    table = roles.with_groups(table, listed(options.get("group")), options.get("label"))
    if kind == "predictions" or (kind is None and _holds_outputs(table, options)):
        table, kind = with_model_scores(table, options.get("scores")), "predictions"
        if "task" not in options and table.task is DEFAULT_TASK and "label" in table:
            undecided = (
                table.rows.drop(columns="prediction", errors="ignore")
                if "threshold" in options
                else table.rows
            )
            table = replace(table, task=task_of(undecided)) if "prediction" not in undecided else table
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


def load_training(source: Source, **options: Unpack[TableOptions]) -> Table:
    """Read a training set with the validation set's options. It needs only the columns that name its groups."""
    if (sources := sources_in(source))[0] is not source:
        return concatenated([load_training(each, **options) for each in sources])
    given: dict[str, Any] = {name: value for name, value in options.items() if name not in _OF_OUTPUTS}
    if (
        isinstance(source, str | os.PathLike)
        and os.path.isdir(source)
        and not Path(source, "wav.scp").exists()
    ):
        given.pop("audio_dir", None)  # the folder is its own audio
    given["ignore"] = listed(given.get("ignore")) or None
    try:
        return load(source, labelled=False, **given)
    except FindingsError as error:
        absent = error.findings[0].evidence.get("column")
        optional = [
            role
            for role in ("label", "path", "split", "fold", "start", "end")
            if _is(given.get(role), absent)
        ]
        if not optional and absent not in (given["ignore"] or ()):
            raise
    given["ignore"] = [name for name in given["ignore"] or () if name != absent]
    table = load_training(source, **{name: value for name, value in given.items() if name not in optional})
    return (
        replace(table, rows=table.rows.drop(columns="label", errors="ignore"))
        if "label" in optional
        else table
    )


def _is(given: object, name: str | None) -> bool:
    return isinstance(given, str) and given == name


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


def _with_rows(source: Source, options: TableOptions) -> Table:
    """Read the source, with the columns that the user renames or ignores, and with any table of its clips."""
    names = (options.get(role) for role in (*_ROLES, *_COLUMN_ROLES))
    named = [name for given in names if _is_names(given) for name in listed(cast(Names, given))]
    expected = [*STANDARD_COLUMNS, *named, *roles.renamings(options.get("rename"))]
    columns = comma_listed(options.get("columns"))
    table = read_source(source, expected, columns, options.get("layout"), options.get("pattern"))
    table = roles.with_standard_names(table, options.get("rename"))
    ignored = listed(options.get("ignore"))
    if "clips" in options:
        table, ignored = (
            _without(table, [name for name in ignored if name in table]),
            [name for name in ignored if name not in table],
        )
        clips = read_source(options["clips"], expected, comma_listed(options.get("clips_columns")))
        clips = with_sides(roles.with_standard_names(clips, None))
        table = with_clips(*(_with_own_path(each, options.get("path")) for each in (table, clips)))
    elif (
        table.read_from
        and table.read_from[0].suffix in ARRAY_SUFFIXES
        and not usual_column(table.rows.columns, "label")
    ):
        raise InputError(f"{table.name} has no labels. Name the table of its clips with {option('clips')}.")
    return _without(table, ignored)


def _without(table: Table, names: list[str]) -> Table:
    return (
        replace(table, rows=table.rows.drop(columns=[column_named(table, name) for name in names]))
        if names
        else table
    )


def _with_own_path(table: Table, named: Any) -> Table:
    has_column = isinstance(named, str) and named in table
    return with_tidy_paths(roles.playing(table, "path", named) if has_column else with_path(table))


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
        is_shared = bool(table.rows["path"].isin(other.rows["path"]).any())
    else:
        is_shared = table.rows[table.score_columns].equals(other.rows[other.score_columns])
    return with_decisions(
        table, table.task.best_threshold(other.rows, table.positive), is_optimistic=is_shared
    )


def _holds_outputs(table: Table, options: TableOptions) -> bool:
    return "prediction" in table or bool(options.keys() & {"scores", "threshold"})


def _is_names(given: object) -> bool:
    return isinstance(given, str) or (
        isinstance(given, list | tuple) and all(isinstance(each, str) for each in given)
    )


def _is_values(given: Any, role: str, table: Table) -> bool:
    """Only ``group`` can name several columns."""
    if role != "group" or not _is_names(given):
        return not isinstance(given, str)
    return len(listed(given)) == len(table) > 1 and not all(name in table for name in given)


def _with_roles(
    source: Source, table: Table, options: TableOptions, labelled: bool
) -> tuple[Table, TableOptions]:
    """Give the columns their roles. The options come back with names in place of any values."""
    named: dict[str, Any] = dict(options)
    is_new = not isinstance(source, Table)
    for role in _ROLES:
        if role in named and _is_values(named[role], role, table):
            if isinstance(source, pd.DataFrame) and isinstance(named[role], pd.Series):
                check_rows(source, named[role], role, "data")
            table, named[role] = roles.with_values(table, role, named[role])
    table = roles.playing(
        table, "path", None if "clips" in options and "path" in table else named.get("path")
    )
    table = with_tidy_paths(with_path(table) if is_new else table)
    layout, pattern = options.get("layout"), options.get("pattern")
    if (layout or pattern) and len(table) and not (is_new and table.from_folder):
        table = _with_encoded_columns(table, layout, pattern)
    if "join" in options:
        own, _, theirs = (options.get("join_on") or "speaker").partition("=")
        other = read_source(options["join"], [*STANDARD_COLUMNS, theirs or own])
        table = joined(table, own, other, theirs or own)
    for role in ("speaker", "recording", "split", "fold", "prediction", "label"):
        table = roles.playing(table, role, named.get(role))
    if is_new:
        table = with_sides(with_prediction(table))
        table = table if "label" in named else with_label(table, required=labelled)
        table = with_audio_found(table, elsewhere="audio_dir" not in options and not table.from_folder)
    if is_new or options.keys() & {"start", "end", "times"}:
        table = with_times(table, options.get("start"), options.get("end"), options.get("times"))
    table = with_task(table, options.get("task")) if is_new or options.keys() & {"task", "label"} else table
    return with_class_names(table) if is_new or "classes" in options else table, cast(TableOptions, named)


def _with_encoded_columns(table: Table, layout: str | None, pattern: str | None) -> Table:
    """The table's own columns win over those in the file names."""
    encoded = columns_from_names(
        table.rows[column_named(table, "path")].tolist(), layout, pattern, table.name
    )
    added = encoded.drop(columns=encoded.columns.intersection(table.rows.columns))
    return replace(table, rows=pd.concat([table.rows, added.set_axis(table.rows.index)], axis=1))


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
