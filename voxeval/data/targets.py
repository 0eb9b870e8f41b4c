"""Settle a table's task, once, and let that task read the labels."""

import re
from dataclasses import replace
from typing import Any

from voxeval.columns.cells import distinct_text
from voxeval.columns.sheet import Kind
from voxeval.columns.standard import FRAMES_COLUMN, TABLE_SETTINGS_COLUMN, scored_labels
from voxeval.data.columns import column_named
from voxeval.data.doubts import refuse_records
from voxeval.data.options import TableOptions
from voxeval.data.saved_settings import SavedSettings, saved_settings
from voxeval.data.stated import with_names_checked, with_stated_reading
from voxeval.data.table import Table
from voxeval.errors import InputError, option, refuse_unknown
from voxeval.tasks import TASKS, task_of
from voxeval.tasks.task import Hints

_MOST_CELLS = 5000  # that are looked at to tell the kind
_MAY_CHANGE_LABELS = {"label", "classes", "tag_separator"}


def with_task(source: Any, table: Table, kind: Kind | None, options: TableOptions, labelled: bool) -> Table:
    """The task is the one that was asked for, or that the table was saved with, or else the one that it shows."""
    saved = _saved_settings(table, options)
    table = replace(
        table,
        rows=table.rows.drop(columns=TABLE_SETTINGS_COLUMN, errors="ignore"),
        positive=table.positive or saved.positive,
        threshold=saved.threshold if table.threshold is None else table.threshold,
        groups=table.groups or tuple(saved.groups),
    )
    table, is_loaded = with_stated_reading(table, options, saved), isinstance(source, Table)
    refuse_records(table)
    if name := options.get("task", saved.task):
        refuse_unknown("task", [name], TASKS, table.name)
        task = TASKS[name]
    else:
        hints = Hints(
            holds_outputs(table, kind, options), scores_asked(table, options), "threshold" in options
        )
        task = task_of(table, hints, table.task if is_loaded and "label" not in options else None)
    is_read = is_loaded and task is table.task and not options.keys() & _MAY_CHANGE_LABELS
    table = table if is_read else task.target.read(replace(table, task=task))
    if "tag_separator" in options and task.target.separator is None:
        raise InputError(
            f"{table.name} has no tags, so {option('tag_separator')} has no effect. Leave it out."
        )
    if "map" in options and labelled and "label" in table and task.target.names(table.rows):
        table = with_names_checked(table, has_outputs=holds_outputs(table, kind, options))
    return task.target.harmonised(table)


def _saved_settings(table: Table, options: TableOptions) -> SavedSettings:
    """What was saved gives way to the options. It says nothing of other labels, or of another task."""
    saved = saved_settings(table)
    if options.get("label", "label") != "label" or saved.task not in (None, options.get("task", saved.task)):
        return SavedSettings()
    is_regrouped = options.keys() & {"speaker", "recording", "independent"}
    return (
        saved._replace(groups=())
        if is_regrouped or not all(name in table for name in saved.groups)
        else saved
    )


def holds_outputs(table: Table, kind: Kind | None, options: TableOptions) -> bool:
    if kind is not None:
        return kind == "predictions"
    if "prediction" in table or FRAMES_COLUMN in table or options.keys() & {"scores", "threshold"}:
        return True
    scored = scored_labels(table.rows.columns)
    if not scored or "label" not in table or "feature_columns" in options:
        return False
    labels = distinct_text(table.rows["label"], _MOST_CELLS)
    return any(not set(scored).isdisjoint(re.split("[|;,]", cell)) for cell in labels)


def scores_asked(table: Table, options: TableOptions) -> str | None:
    """Return the column of scores as the table spells it, or the pattern of such columns."""
    asked = options.get("scores")
    if asked is None or "*" in asked:
        return asked
    is_spread = asked not in table and any(name.startswith(f"{asked}_") for name in table.own_columns)
    return f"{asked}_*" if is_spread else column_named(table, asked)  # as a vector, or a row a tag, was
