"""The second step of loading: give the columns their roles, as the options name them or as they are found."""

from dataclasses import replace
from typing import Any, cast

import pandas as pd

from voxeval.columns.cells import as_text, is_among
from voxeval.columns.standard import NAMED_SPEAKER_COLUMN, STANDARD_COLUMNS
from voxeval.columns.usual_names import plain_name, usual_column
from voxeval.data import roles
from voxeval.data.columns import column_named
from voxeval.data.event_lists import path_column
from voxeval.data.finding_roles import with_label, with_path, with_prediction, with_sides
from voxeval.data.folders import columns_from_names
from voxeval.data.layouts import LAYOUTS
from voxeval.data.locating import with_audio_found, with_tidy_paths
from voxeval.data.options import VALUE_ROLES, TableOptions, is_names, listed
from voxeval.data.readers.headers import columns_named_by
from voxeval.data.readers.sources import read_source
from voxeval.data.roles import with_role
from voxeval.data.selection import joined
from voxeval.data.table import Table
from voxeval.data.times import with_times
from voxeval.data.trials import for_both_clips, with_enrolled_speakers
from voxeval.errors import InputError, option
from voxeval.metrics.inputs import check_rows


def with_roles(
    source: Any, table: Table, options: TableOptions, labelled: bool
) -> tuple[Table, TableOptions]:
    """The options come back with names in place of any values."""
    named: dict[str, Any] = dict(options)
    is_new = not isinstance(source, Table)
    for role in VALUE_ROLES:
        if role in named and _is_values(named[role], role, table):
            if isinstance(source, pd.DataFrame) and isinstance(named[role], pd.Series):
                check_rows(source, named[role], role, "data")
            table, named[role] = roles.with_values(table, role, named[role])
    table = roles.with_named_path(
        table, None if "clips" in options and "path" in table else named.get("path")
    )
    table = with_tidy_paths(with_path(table) if is_new else table)
    layout, pattern = options.get("layout"), options.get("pattern")
    if (layout or pattern) and len(table) and not (is_new and table.from_folder):
        table = for_both_clips(table, lambda clips: _with_encoded_columns(clips, layout, pattern))
    if "join" in options:
        table = _with_joined_columns(table, options)
    # With a table of clips, each of the two tables has already given its own answer.
    assigned = {"prediction", "label"} & table.reading.roles.keys() if "clips" in options else set()
    for role in ("speaker", "recording", "split", "fold", "prediction", "label"):
        table = table if role in assigned else with_role(table, role, named.get(role))
    table = _with_label_of_layout(table, layout)
    if is_new:
        table = with_sides(with_prediction(table))
        table = table if "label" in named else with_label(table, required=labelled)
        names = table.column_classes.get(plain_name(table.reading.roles.get("label", "label")), [])
        table = replace(table, classes=table.classes or {str(at): name for at, name in enumerate(names)})
        table = with_audio_found(table, elsewhere="audio_dir" not in options and not table.from_folder)
    if is_new or options.keys() & {"start", "end", "times"}:
        table = with_times(table, options.get("start"), options.get("end"), options.get("times"))
    if "label" not in assigned and isinstance(options.get("prediction", ""), str):
        _refuse_one_column_for_both(table, options.get("scores"))
    return table, cast(TableOptions, named)


def _with_joined_columns(table: Table, options: TableOptions) -> Table:
    """Trials without speakers are joined by their clips."""
    is_by_clip = table.task.rows.is_pair and usual_column(table.rows.columns, "speaker") is None
    own, _, theirs = (options.get("join_on") or ("path" if is_by_clip else "speaker")).partition("=")
    with columns_named_by(None):
        other = read_source(
            options["join"], [*STANDARD_COLUMNS, theirs or own], separator=options.get("separator")
        )
    if "join_on" not in options and own == "speaker" and usual_column(other.rows.columns, "speaker") is None:
        example = option("join_on", f"speaker={other.rows.columns[0]}")
        raise InputError(
            f"{other.name} has no column 'speaker'. Name the one that holds the speakers, as in {example}."
        )
    if is_by_clip and own == "path":
        other = with_enrolled_speakers(other, theirs := theirs or path_column(other) or own)
    return for_both_clips(table, lambda clips: joined(clips, own, other, theirs or own))


def _refuse_one_column_for_both(table: Table, scores: str | None) -> None:
    label = table.reading.roles.get("label", "label")
    outputs = (table.reading.roles.get("prediction", "prediction"), scores)
    if "label" in table and label in outputs and label not in table.reading.of_clips:
        raise InputError(
            f"{table.name}: {label!r} would be both the label and the model's output, and so be scored against "
            f"itself. Name the true labels with {option('label')} and, if they are in another table, {option('clips')}."
        )


def _with_label_of_layout(table: Table, layout: str | None) -> Table:
    if layout is None or "label" in table.reading.roles or (column := LAYOUTS[layout].label) not in table:
        return table
    return table.with_role("label", column) if table.rows[column].equals(table.rows["label"]) else table


def _with_encoded_columns(table: Table, layout: str | None, pattern: str | None) -> Table:
    """The table's own columns win over those in the file names."""
    codes, paths = pd.factorize(table.rows[column_named(table, "path")])
    encoded = columns_from_names(paths.tolist(), layout, pattern, table.name)
    added = encoded.drop(columns=encoded.columns.intersection(table.rows.columns)).take(codes)
    if "speaker" in table and "speaker" in encoded:
        named = encoded["speaker"].take(codes)
        if not is_among(as_text(named), as_text(table.rows["speaker"])).any():
            added = added.assign(**{NAMED_SPEAKER_COLUMN: named.array})
            table = replace(table, non_features=(*table.non_features, NAMED_SPEAKER_COLUMN))
    return replace(table, rows=pd.concat([table.rows, added.set_axis(table.rows.index)], axis=1))


def _is_values(given: Any, role: str, table: Table) -> bool:
    """Only ``group`` can name several columns."""
    if role != "group" or not is_names(given):
        return not isinstance(given, str)
    return len(listed(given)) == len(table) > 1 and not all(name in table for name in given)
