"""The first step of loading: read a source, rename or ignore columns, and join any table of its clips."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

from voxeval.columns.standard import STANDARD_COLUMNS
from voxeval.columns.usual_names import usual_column
from voxeval.data import roles
from voxeval.data.columns import column_named
from voxeval.data.finding_roles import with_path, with_sides
from voxeval.data.joining import with_clips
from voxeval.data.locating import with_tidy_paths
from voxeval.data.long_scores import with_a_row_a_clip
from voxeval.data.options import (
    COLUMN_ROLES,
    VALUE_ROLES,
    Names,
    TableOptions,
    comma_listed,
    is_names,
    listed,
)
from voxeval.data.raters import with_a_row_a_rated_clip
from voxeval.data.readers.arrays import ARRAY_SUFFIXES
from voxeval.data.readers.headers import columns_named_by
from voxeval.data.readers.sources import read_source
from voxeval.data.recordings import gathered, lists_events
from voxeval.data.roles import with_named_path, with_role
from voxeval.data.table import Table
from voxeval.data.trial_scores import by_cosine, holds_embeddings, joined_by_pair, names_pairs
from voxeval.data.trials import task_of_trials, trial_columns, with_trial_roles
from voxeval.errors import InputError, option


def read_rows(source: Any, options: TableOptions) -> tuple[Table, Table, TableOptions]:
    """Return the source as it was written, what the options make of it, and the options that are left to apply."""
    names = (options.get(role) for role in (*VALUE_ROLES, *COLUMN_ROLES, "rater"))
    named = [name for given in names if is_names(given) for name in listed(cast(Names, given))]
    named += [part.strip() for name in named for part in name.split("+")]
    expected = [*STANDARD_COLUMNS, *named, *roles.renamings(options.get("rename"))]
    columns, separator = (
        comma_listed(options.get("columns")) or trial_columns(source, options),
        options.get("separator"),
    )
    written = read_source(source, expected, columns, options.get("layout"), options.get("pattern"), separator)
    table = roles.with_standard_names(written, options.get("rename"))
    clips = None
    if "clips" in options:
        with columns_named_by("clips_columns"):
            clips = read_source(
                options["clips"],
                expected,
                comma_listed(options.get("clips_columns")) or trial_columns(options["clips"], options),
                separator=separator,
            )
        clips = roles.with_standard_names(_with_array_as_labels(clips), None)
    if options.keys() & {"rater", "vote_counts"} and table.opinions is None:
        if clips is None:
            table, options = with_a_row_a_rated_clip(table, options)
        else:
            clips, options = with_a_row_a_rated_clip(clips, options)
    if lists_events(table, clips, options):
        table, options = gathered(table, clips, options)
        return table, table, options
    if "durations" in options:
        raise InputError(
            f"{option('durations')} is for tables of events with an onset and an offset. Leave it out."
        )
    if (task := task_of_trials(table, clips, options)) is not None:
        options, table = options | {"task": task.name}, with_trial_roles(table, task)
        clips = None if clips is None else with_trial_roles(clips, task)
        if clips is not None and names_pairs(clips) and holds_embeddings(table):
            table, clips = by_cosine(table, clips, listed(options.get("feature_columns"))), None
            used_up = ("clips", "clips_columns", "feature_columns")
            options = cast(
                TableOptions,
                {name: value for name, value in options.items() if name not in used_up} | {"scores": "score"},
            )
    return *_of_clips(written, table, clips, options), options


def _of_clips(
    written: Table, table: Table, clips: Table | None, options: TableOptions
) -> tuple[Table, Table]:
    ignored = listed(options.get("ignore"))
    path, label, prediction, scores = (
        _name(options, role) for role in ("path", "label", "prediction", "scores")
    )
    answers = [name for name in (label, prediction, scores) if name is not None]
    later = [name for name in ignored if name not in table]  # these may be of the clips
    long = _without(table, [name for name in ignored if name in table])
    long = long.read_with(score_kind=options.get("score_kind", long.reading.score_kind))
    table = (
        long
        if long.task.rows.is_pair
        else with_a_row_a_clip(long, scores, answers, has_clips="clips" in options)
    )
    if table is not long:
        written = table
    if clips is None:
        is_array = any(file.suffix in ARRAY_SUFFIXES for file in table.read_from[:1])
        if is_array and not usual_column(table.rows.columns, "label"):
            raise InputError(
                f"{table.name} has no labels. Name the table of its clips with {option('clips')}."
            )
        return written, _without(table, later)
    clips = with_sides(clips)
    if label is not None and label.casefold() in map(str.casefold, clips.rows.columns):
        clips = with_role(clips, "label", label)
    outputs = with_role(table, "prediction", prediction)
    if table.task.rows.is_pair and names_pairs(outputs) and names_pairs(clips):
        joint = joined_by_pair(outputs, clips, answers)
    else:
        joint = with_clips(_with_own_path(outputs, path), _with_own_path(clips, path), answers)
    return written, _without(joint, later)


def _with_array_as_labels(clips: Table) -> Table:
    """A bare array of clips holds a label for each, or a 0 or a 1 for each tag."""
    if not any(file.suffix == ".npy" for file in clips.read_from[:1]):
        return clips
    width = clips.rows.shape[1]
    names = ["label"] if width == 1 else [f"label_{at}" for at in range(width)]
    return replace(clips, rows=clips.rows.set_axis(names, axis=1))


def _name(options: Mapping[str, Any], role: str) -> str | None:
    """A role may also be given as values."""
    return given if isinstance(given := options.get(role), str) else None


def _without(table: Table, names: list[str]) -> Table:
    columns = [column_named(table, name) for name in names]
    return replace(table, rows=table.rows.drop(columns=columns)) if columns else table


def _with_own_path(table: Table, named: str | None) -> Table:
    has_columns = named is not None and (
        named in table or all(part.strip() in table for part in named.split("+"))
    )
    return with_tidy_paths(with_named_path(table, named) if has_columns else with_path(table))
