"""Tags that are written as a column of noughts and ones each."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers, canonical
from voxeval.columns.reading import are_few
from voxeval.columns.sheet import AnySheet, Sheet
from voxeval.columns.standard import STANDARD_COLUMNS
from voxeval.columns.usual_names import USUAL_NAMES, usual_columns
from voxeval.errors import listing, option
from voxeval.metrics.inputs import Array
from voxeval.tasks.tagging.cells import cells_of

_TRUE_TAG = re.compile(r"(?i)(?:labels?|true|y_true|target|tag|is|has)[ _.:-](.+)")
_MARKS = {"0": 0, "false": 0, "1": 1, "true": 1}
_UNANNOTATED = ("", "-1")
_FIRST_ROWS = 100


def with_tags_from(sheet: AnySheet, columns: dict[str, str]) -> AnySheet:
    names = [sheet.classes.get(tag, tag) for tag in columns.values()]
    marked = np.column_stack([marks_in(sheet, name) for name in columns])
    rows = sheet.rows.drop(columns=list(columns)).assign(label=cells_of(marked, names))
    return replace(sheet, rows=rows).with_note(f"the tags are the columns {listing(map(repr, columns), 3)}")


def tag_columns(sheet: Sheet, *, are_expected: bool) -> dict[str, str]:
    """Find the columns of noughts and ones, and the tag of each. If they may be features, tags must be expected."""
    taken = {
        *STANDARD_COLUMNS,
        *(
            name
            for name in sheet.non_features
            if name not in sheet.reading.of_clips or not _TRUE_TAG.fullmatch(name)
        ),
        *(name for role in USUAL_NAMES for name in usual_columns(sheet.rows.columns, role)),
    }
    free = [name for name in sheet.rows.columns if name not in taken and not name.startswith("Unnamed: ")]
    head = sheet.rows.iloc[:_FIRST_ROWS]
    binary = [name for name in free if _are_marks(head[name]) and _are_marks(sheet.rows[name])]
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


def _are_marks(column: "pd.Series[Any]") -> bool:
    """Nearly all cells are 0 or 1, or say that a tag was not annotated."""
    if len(set(column.iloc[:_FIRST_ROWS].tolist())) > 8:
        return False
    counts = column.value_counts()
    spelt = [canonical(str(value)) for value in counts.index]
    n_strays = int(counts[[value not in {*_MARKS, *_UNANNOTATED} for value in spelt]].sum())
    return not _MARKS.keys().isdisjoint(spelt) and (not n_strays or are_few(n_strays, len(column)))


def marks_in(sheet: Sheet, name: str) -> Array:
    codes, values = pd.factorize(sheet.rows[name], use_na_sentinel=False)
    marks = np.array([_MARKS.get(canonical(str(value)), -1) for value in values])[codes]
    if (marks < 0).any():
        remedy = (
            "Write 1 or 0 in each cell of a tag's column. If the tag was not annotated there, drop those rows, or "
            f"the column with {option('ignore', name)}."
        )
        raise sheet.refusal(name, marks < 0, "does not say whether the clip has this tag", remedy)
    return np.asarray(marks == 1)
