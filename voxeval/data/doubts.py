"""Tables that could be read, but not as they were meant."""

import re
from collections.abc import Iterator

import pandas as pd

from voxeval.columns.cells import as_numbers, as_text, distinct_text
from voxeval.columns.standard import CHANNEL_COLUMN, STANDARD_COLUMNS
from voxeval.columns.usual_names import usual_columns
from voxeval.data.folders import label_hint
from voxeval.data.table import Table
from voxeval.errors import InputError, counted, listing, option
from voxeval.findings import Finding

_RECORD = re.compile(r"""\[?\s*\{\s*["'][^"']*["']\s*:""")


def refuse_missing_labels(table: Table) -> None:
    """A folder's names may give no labels, and challenges publish their test clips with a placeholder for each."""
    if table.from_folder and "label" not in table:
        raise InputError(f"{table.name}: the clips have no labels. {label_hint(table.rows['path'].tolist())}")
    if "label" not in table or len(table) < 2:
        return
    target, names = table.task.target, distinct_text(table.rows["label"])
    placeholders = names[names.str.lower().str.removesuffix(".0").isin(target.placeholders)].unique().tolist()
    if len(placeholders) != 1:
        return
    labels = as_text(table.rows["label"])
    is_withheld = labels == placeholders[0]
    place, shown = (
        table.place(column=table.reading.roles.get("label", "label")),
        repr(placeholders[0]) if placeholders[0] else "empty",
    )
    if is_withheld.all() and placeholders[0]:
        raise InputError(
            f"{place}: every label is {shown}, so the labels are withheld. Use a labelled part of the corpus."
        )
    others = labels[~is_withheld].unique()
    is_a_class = "prediction" not in table or (as_text(table.rows["prediction"]) == placeholders[0]).any()
    may_be_a_class = placeholders[0] in ("-1", "-1.0") and (len(others) < 2 or is_a_class)
    if "split" in table and not is_withheld.all():
        parts = as_text(table.rows["split"])
        if is_withheld[parts.isin(withheld := parts[is_withheld].unique())].all():
            raise InputError(
                f"{place}: every label of the {withheld[0]} rows is {shown}, so those labels are withheld. "
                f"Leave the rows out with {option('where', f'split!={withheld[0]}')}."
            )
    mark = placeholders[0].removesuffix(".0")
    if mark in target.markers and not (may_be_a_class or _is_on_the_scale(mark, pd.Series(others))):
        place = table.place(int(labels.index[is_withheld][0]), place.column)
        raise InputError(
            f"{place}: {shown} marks a label as withheld, and stands in {counted(int(is_withheld.sum()), 'row')}. "
            f"Leave those rows out with {option('where', f'label!={placeholders[0]}')}."
        )


def _is_on_the_scale(mark: str, others: "pd.Series[str]") -> bool:
    """A label of -100 is real where others come near it, as levels in decibels do."""
    return mark not in ("?", "-1") and bool(as_numbers(others).min() < float(mark) / 2)


def refuse_records(table: Table) -> None:
    """Label Studio and the like write a record of JSON in place of a label."""
    if "label" not in table or table.rows["label"].dtype.kind != "O":
        return
    labels = as_text(table.rows["label"])
    braced = labels[labels.str.endswith(("}", "]"))].unique()
    if records := [cell for cell in braced.tolist() if _RECORD.match(cell)]:
        is_record = labels.isin(records).to_numpy(bool)
        remedy = "Write the labels alone, and give each annotated region a row with its start and end."
        raise table.refusal("label", is_record, "is a record of JSON, not a label", remedy)


def several_labels(table: Table) -> Iterator[Finding]:
    """Rows that give one clip different labels are its tags, or several opinions. They are not so many clips."""
    if table.kind == "predictions" or not table.may_repeat:
        return
    key = [name for name in (*table.key, CHANNEL_COLUMN, *table.groups) if name in table]
    is_further = table.rows.duplicated(key) & ~table.rows.duplicated([*key, "label"])
    if table.label_names and not table.features and is_further.any():
        rows = table.rows.index[is_further].tolist()
        message = f"{table.rows.loc[rows[0], table.key[0]]!r} has another label in an earlier row."
        remedy = (
            f"If each row is one rater's, name their column with {option('rater')}. If the labels are the clip's "
            "tags, put them in one cell, as in dog|rain. Otherwise keep one row a clip."
        )
        yield table.finding_at("repeated-rows", "label", rows, message, remedy)


def unexplained_repeats(table: Table) -> Iterator[Finding]:
    """Rows that share a file and differ in some number are segments, under names that were not recognised."""
    if (
        table.kind != "clips"
        or "path" not in table
        or table.has_times
        or table.task.rows.is_pair
        or table.rows["path"].nunique() > len(table) / 2
    ):
        return
    if varying := _varying_numbers(table):
        columns = listing(map(repr, varying), 3)
        message = f"Most files have several rows, which differ in {columns}, yet each was read whole."
        remedy = f"If those are times, name them with {option('start')} and {option('end')}."
        yield Finding("repeated-rows", "error", message, remedy, table.place())


def _varying_numbers(table: Table) -> list[str]:
    others = [
        name
        for name in table.rows.columns
        if name not in (*STANDARD_COLUMNS, *table.groups, *table.non_features)
    ]
    numbers = {
        name: as_numbers(table.rows[name])
        for name in others
        if not name.startswith("Unnamed") and name not in usual_columns(others, "id")
    }
    return [
        name for name, values in numbers.items() if values.groupby(table.rows["path"]).nunique().median() > 1
    ]
