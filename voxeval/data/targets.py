"""Settle a table's task, once, and let that task read the labels."""

import re
from dataclasses import replace
from typing import Any

from voxeval.columns.cells import distinct_text
from voxeval.columns.sheet import Kind
from voxeval.columns.standard import TABLE_SETTINGS_COLUMN, scored_labels
from voxeval.data.columns import column_named
from voxeval.data.options import TableOptions
from voxeval.data.saved_settings import SavedSettings, saved_settings
from voxeval.data.table import Table
from voxeval.errors import refuse_unknown
from voxeval.tasks import TASKS, task_of
from voxeval.tasks.task import Hints

_MOST_CELLS = 5000  # that are looked at to tell the kind
_MAY_CHANGE_LABELS = {"task", "label", "classes"}


def with_task(source: Any, table: Table, kind: Kind | None, options: TableOptions) -> Table:
    """The task is the one that was asked for, or that the table was saved with, or else the one that it shows."""
    saved = _saved_settings(table, options)
    table = replace(
        table,
        rows=table.rows.drop(columns=TABLE_SETTINGS_COLUMN, errors="ignore"),
        positive=table.positive or saved.positive,
        threshold=saved.threshold if table.threshold is None else table.threshold,
        groups=table.groups or tuple(saved.groups),
    )
    is_loaded = isinstance(source, Table)
    if name := options.get("task", saved.task):
        refuse_unknown("task", [name], TASKS, table.name)
        task = TASKS[name]
    else:
        hints = Hints(holds_outputs(table, kind, options), options.get("scores"), "threshold" in options)
        task = task_of(table, hints, table.task if is_loaded and "label" not in options else None)
    table = replace(table, task=task)
    return table if is_loaded and not options.keys() & _MAY_CHANGE_LABELS else task.target.read(table)


def _saved_settings(table: Table, options: TableOptions) -> SavedSettings:
    """What was saved gives way to the options. It says nothing of other labels, or of another task."""
    saved = saved_settings(table)
    if options.get("label", "label") != "label" or options.get("task", saved.task) != saved.task:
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
    if "prediction" in table or options.keys() & {"scores", "threshold"}:
        return True
    scored = scored_labels(table.rows.columns)
    if not scored or "label" not in table or "feature_columns" in options:
        return False
    labels = distinct_text(table.rows["label"], _MOST_CELLS)
    return any(not set(scored).isdisjoint(re.split("[|;,]", cell)) for cell in labels)


def scores_asked(table: Table, options: TableOptions) -> str | None:
    """Return the column of scores as the table spells it, or the pattern of such columns."""
    asked = options.get("scores")
    return asked if asked is None or "*" in asked else column_named(table, asked)
