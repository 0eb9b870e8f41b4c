"""Tags that are written as a column of noughts and ones each."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers, canonical
from voxeval.columns.sheet import AnySheet, Sheet
from voxeval.columns.standard import STANDARD_COLUMNS
from voxeval.columns.usual_names import USUAL_NAMES, usual_columns
from voxeval.errors import listing
from voxeval.metrics.inputs import Array
from voxeval.tasks.tagging.cells import cells_of

_TRUE_TAG = re.compile(r"(?i)(?:labels?|true|y_true|target|tag|is|has)[ _.:-](.+)")


def with_tags_from(sheet: AnySheet, columns: dict[str, str]) -> AnySheet:
    names = [sheet.classes.get(tag, tag) for tag in columns.values()]
    marked = np.column_stack([_marks(sheet.rows[name]) for name in columns])
    rows = sheet.rows.drop(columns=list(columns)).assign(label=cells_of(marked, names))
    return replace(sheet, rows=rows).with_note(f"the tags are the columns {listing(map(repr, columns), 3)}")


def tag_columns(sheet: Sheet, *, are_expected: bool) -> dict[str, str]:
    """Find the columns of noughts and ones, and the tag of each. If they may be features, tags must be expected."""
    taken = {
        *STANDARD_COLUMNS,
        *sheet.non_features,
        *(name for role in USUAL_NAMES for name in usual_columns(sheet.rows.columns, role)),
    }
    free = [name for name in sheet.rows.columns if name not in taken and not name.startswith("Unnamed: ")]
    head = sheet.rows.iloc[:100]
    binary = [name for name in free if _is_binary(head[name]) and _is_binary(sheet.rows[name])]
    marked = {name: match[1] for name in binary if (match := _TRUE_TAG.fullmatch(name))}
    may_be_flags = all(name.lower().startswith(("is", "has")) for name in marked)
    if len(marked) > 1 and (are_expected or not may_be_flags):
        return marked
    others = [name for name in free if name not in binary]
    are_scored = any(name.partition("_")[2] in binary for name in others)
    are_of_clips = "path" in sheet and all(as_numbers(head[name]).notna().all() for name in others)
    return (
        {name: name for name in binary}
        if len(binary) > 1 and (are_expected or are_scored or are_of_clips)
        else {}
    )


def _is_binary(column: "pd.Series[Any]") -> bool:
    return {canonical(str(value)) for value in column.unique()[:4]} <= {"0", "1", "true", "false"}


def _marks(column: "pd.Series[Any]") -> Array:
    codes, values = pd.factorize(column)
    marks: Array = np.array([canonical(str(value)) in ("1", "true") for value in values])[codes]
    return marks
