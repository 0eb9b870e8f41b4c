"""The one path by which a folder, a file or a data frame becomes a validated table."""

import os
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import Any, TypeAlias, Unpack, cast

import numpy as np
import pandas as pd

from voxeval.columns.sheet import Kind
from voxeval.columns.standard import FRAMES_COLUMN
from voxeval.data import roles
from voxeval.data.assigning import with_roles
from voxeval.data.class_maps import read_classes
from voxeval.data.doubts import refuse_missing_labels, several_labels, unexplained_repeats
from voxeval.data.finding_roles import rival_columns
from voxeval.data.options import OPTIONS, TableOptions, accepted_codes, is_number, listed
from voxeval.data.raters import with_agreed_labels, without_ties
from voxeval.data.readers.frames import ending_of
from voxeval.data.readings import reading_of
from voxeval.data.rows import read_rows
from voxeval.data.selection import filtered, sampled
from voxeval.data.table import Table
from voxeval.data.targets import holds_outputs, scores_asked, with_task
from voxeval.data.types import typed
from voxeval.data.validation import validated
from voxeval.data.writing import PARQUET_SUFFIXES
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
    is_unchanged = isinstance(source, Table) and kind in (None, source.kind) and not options
    if isinstance(source, Table) and is_unchanged and ("label" in source or not labelled):
        return source
    table = without_ties(_with_decisions(*_valid_table(source, kind, labelled, options)))
    if not isinstance(source, Table):
        repeats = [*unexplained_repeats(table)] or [*(several_labels(table) if labelled else ())]
        table = table.with_findings([*rival_columns(table, options), *repeats])
    if (size := options.get("sample")) is not None:
        table = sampled(table, size, options.get("sample_seed", 0))
    return table


def _valid_table(
    source: Source, kind: Kind | None, labelled: bool, options: TableOptions
) -> tuple[Table, TableOptions]:
    """Also return the options that are left to apply."""
    written, table, options = read_rows(source, options)
    table, options = with_roles(source, _with_settings(table, options), options, labelled)
    table = with_task(source, table, kind, options, labelled)
    table = filtered(with_agreed_labels(table, options), options.get("where") or ())
    if holds_outputs(table, kind, options):  # a tie is no class that outputs could be of
        table = replace(without_ties(table), tied=None)
    if labelled:
        refuse_missing_labels(table)
    table = roles.with_groups(table, listed(options.get("group")), options.get("label"))
    if (
        table.task.rows.is_recording and "independent" not in options
    ):  # each is a group, unless a column joins some
        table = replace(table, independent=not table.groups)
    table = _with_kind(source, table, kind, options)
    failures = []
    if "schema" in options:
        from voxeval.data.own_schema import own_schema_failures, read_schema

        has_types = not isinstance(source, str | os.PathLike) or ending_of(Path(source)) in PARQUET_SUFFIXES
        failures = own_schema_failures(read_schema(options["schema"]), written, table, has_types=has_types)
    return validated(typed(table), labelled=labelled, cells=table.rows, others=failures), options


def _with_settings(table: Table, options: TableOptions) -> Table:
    return replace(
        table,
        positive=_positive(options.get("positive", table.positive)),
        root=Path(options.get("audio_dir") or table.root),
        independent=options.get("independent", table.independent),
        skip_unreadable=options.get("skip_unreadable", table.skip_unreadable),
        accepted={**table.accepted, **accepted_codes(options.get("accept"))},
        classes=read_classes(options["classes"]) if "classes" in options else table.classes,
    )


def _with_kind(source: Source, table: Table, kind: Kind | None, options: TableOptions) -> Table:
    """Find the model's outputs or else the features, unless the table was loaded and has them."""
    if holds_outputs(table, kind, options):
        task = (table.task.of_frames if FRAMES_COLUMN in table else None) or table.task
        table = replace(table, kind="predictions", features=(), task=task)
        if "label" not in table or not len(table):
            return table
        table = table.task.outputs.decode(table, scores_asked(table, options))
        if "score_kind" in options and not table.score_columns:
            raise InputError(
                f"{table.name} has no scores, so {option('score_kind')} has no effect. Leave it out."
            )
        return table
    if "threshold" in options:
        raise InputError(
            f"{table.name} holds no predictions, so {option('threshold')} has no effect. Leave it out."
        )
    if isinstance(source, Table) and kind in (None, source.kind) and "feature_columns" not in options:
        taken = {*table.groups, *table.non_features}
        return replace(table, features=tuple(name for name in table.features if name not in taken))
    return roles.with_feature_columns(table, kind, listed(options.get("feature_columns")))


def _with_decisions(table: Table, options: TableOptions) -> Table:
    """A threshold that is no number names other rows, which are read in the same way."""
    if table.kind != "predictions" or "label" not in table:
        return table
    if (given := options.get("threshold")) is None or is_number(given):
        return table.task.outputs.decide(table, None if given is None else float(given))
    same: dict[str, Any] = {
        name: value for name, value in options.items() if name not in ("threshold", "where")
    }
    other = _valid_table(given, "predictions", True, cast(TableOptions, same | {"task": table.task.name}))[0]
    table = replace(table, read_from=(*table.read_from, *other.read_from))
    return table.task.outputs.decide(table.with_note(f"the threshold is from {other.name}"), other)


@dataclass(frozen=True)
class Validation(Result):
    """What :func:`validate` found.

    Attributes
    ----------
    table : Table or None
        None if it failed its schema.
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
    """Check a table against its schema, and return every failure instead of raising.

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
    refuse_unknown("keyword", options, OPTIONS)
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        kind = OPTIONS[name].kind
        takes_values = name in ("label", "prediction", "path")
        if kind in (str, int, bool) and not takes_values and not isinstance(value, kind | np.generic):
            raise InputError(f"{name} is a {type(value).__name__}. Give a value of type {kind.__name__}.")
    for name, needed in (("join_on", "join"), ("sample_seed", "sample"), ("clips_columns", "clips")):
        if name in given and needed not in given:
            raise InputError(f"Without {option(needed)}, {option(name)} has no effect. Leave it out.")
    if "vote_counts" in given and given.keys() & {"rater", "label"}:
        raise InputError(
            f"{option('vote_counts')} gives the labels. Name no other column of labels or raters."
        )
    if "task" in given:
        refuse_unknown("task", [given["task"]], TASKS)
    threshold = given.get("threshold", 0)
    if (
        not is_number(threshold)
        and isinstance(threshold, str | Real | Path)
        and not os.path.exists(str(threshold))
    ):
        raise InputError(
            f"The threshold {str(threshold)!r} is neither a number nor a file that exists. Give a number such as 0.5, "
            "or a table of other predictions to choose it on."
        )
    return cast(TableOptions, given)


def _positive(given: object) -> str | None:
    return None if given is None else str(int(given) if isinstance(given, bool) else given)
