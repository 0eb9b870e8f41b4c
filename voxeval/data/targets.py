"""Settle a table's task, and the predictions that follow from its scores."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from voxeval.data.cells import as_numbers, as_text
from voxeval.data.role_names import USUAL_NAMES, usual_column, usual_columns
from voxeval.data.roles import STANDARD_COLUMNS, playing
from voxeval.data.table import Table
from voxeval.errors import InputError, listing, option
from voxeval.findings import Finding
from voxeval.metrics.inputs import Array
from voxeval.tasks import DEFAULT_TASK, TASKS, task_of
from voxeval.tasks.base import OPTIMISTIC_COLUMN, Task, score_columns
from voxeval.tasks.class_names import canonical
from voxeval.tasks.tag_names import cells_of

_TRUE_TAG = re.compile(r"(?i)(?:labels?|true|y_true|target|tag|is|has)[ _.:-](.+)")


def with_task(table: Table, asked: str | None) -> Table:
    """Give the table the task that was ``asked`` for, or the one that its labels show."""
    task = None if asked is None else TASKS[asked]
    may_have_tag_columns = "label" not in table and (task is None or not task.is_exclusive)
    if may_have_tag_columns and (columns := _tag_columns(table, task)):
        table, task = _with_tags_from(table, columns), TASKS["tagging"]
    if "label" not in table or not len(table):
        return replace(table, task=task or table.task)
    if "prediction" not in table and (column := usual_column(table.rows.columns, "prediction")):
        with_numbers = playing(table, "prediction", column)  # fractions were not taken for classes
        if not (task or task_of(_as_text(with_numbers).rows)).has_labels:
            table = with_numbers
    table = _as_text(table)
    task = task or task_of(table.rows)
    if task.has_labels and not task.is_exclusive:  # tags must be split before their scores can be found
        table = replace(table, rows=task.harmonised(table.rows, predicted=True))
    return replace(table, task=task)


def with_task_of_scores(table: Table, *, has_threshold: bool) -> Table:
    """Once the scores are found, they may show another task than the labels alone did."""
    if (
        table.task is not DEFAULT_TASK
        or "label" not in table
        or ("prediction" in table and not has_threshold)
    ):
        return table
    scores = score_columns(table.rows.columns)[: 1 if has_threshold else None]  # a threshold cuts one score
    return replace(table, task=task_of(table.rows[["label", *scores]]))


def _with_tags_from(table: Table, columns: dict[str, str]) -> Table:
    names = [table.classes.get(tag, tag) for tag in columns.values()]
    marked = np.column_stack([_marks(table.rows[name]) for name in columns])
    rows = table.rows.drop(columns=list(columns)).assign(label=cells_of(marked, names))
    return replace(table, rows=rows).telling(f"the tags are the columns {listing(map(repr, columns), 3)}")


def _as_text(table: Table) -> Table:
    return table.with_columns(
        {name: as_text(table.rows[name]) for name in ("label", "prediction") if name in table}
    )


def _tag_columns(table: Table, task: Task | None) -> dict[str, str]:
    """Find the columns of noughts and ones, and the tag of each. If they may be features, they must be asked for."""
    taken = {
        *STANDARD_COLUMNS,
        *table.describing,
        *(name for role in USUAL_NAMES for name in usual_columns(table.rows.columns, role)),
    }
    free = [name for name in table.rows.columns if name not in taken and not name.startswith("Unnamed: ")]
    head = table.rows.iloc[:100]
    binary = [name for name in free if _is_binary(head[name]) and _is_binary(table.rows[name])]
    marked = {name: match[1] for name in binary if (match := _TRUE_TAG.fullmatch(name))}
    may_be_flags = all(name.lower().startswith(("is", "has")) for name in marked)
    if len(marked) > 1 and (task is not None or not may_be_flags):
        return marked
    others = [name for name in free if name not in binary]
    are_scored = any(name.partition("_")[2] in binary for name in others)
    are_of_clips = "path" in table and all(as_numbers(head[name]).notna().all() for name in others)
    return {name: name for name in binary} if len(binary) > 1 and (task or are_scored or are_of_clips) else {}


def _is_binary(column: "pd.Series[Any]") -> bool:
    return {canonical(str(value)) for value in column.unique()[:4]} <= {"0", "1", "true", "false"}


def _marks(column: "pd.Series[Any]") -> Array:
    codes, values = pd.factorize(column)
    marks: Array = np.array([canonical(str(value)) in ("1", "true") for value in values])[codes]
    return marks


def with_decisions(table: Table, threshold: float | None, *, is_optimistic: bool = False) -> Table:
    """Add the predictions that follow from the scores, unless the model made its own and no threshold is given."""
    if not table.score_columns or "label" not in table or ("prediction" in table and threshold is None):
        if threshold is not None:
            raise InputError(
                f"{table.name} has no scores, so {option('threshold')} has no effect. Leave it out."
            )
        return table
    task, rows = table.task, table.rows
    try:
        decisions, how = task.decided(rows, table.positive, threshold)
        if decisions is None:
            threshold, is_optimistic = task.best_threshold(rows, table.positive), True
            decisions, how = task.decided(rows, table.positive, threshold)
    except InputError as error:
        raise InputError(f"{table.name}: {error}") from None
    rows = rows.drop(columns=OPTIMISTIC_COLUMN, errors="ignore").assign(prediction=decisions)
    if is_optimistic:
        rows, how = rows.assign(**{OPTIMISTIC_COLUMN: threshold}), f"{how}, which was chosen on these rows"
    table = replace(table, rows=rows, threshold=threshold).telling(how)
    if len(rows) > 1 and rows["prediction"].nunique() == 1 < rows["label"].nunique():
        message = f"Every clip gets the same decision, as {how}."
        remedy = f"Give {option('threshold')} on the scale of these scores."
        return table.noting([Finding("threshold-out-of-range", "warning", message, remedy, table.place())])
    return table
