"""Labels that are any number of tags."""

from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_text, distinct_text
from voxeval.columns.reading import are_few
from voxeval.columns.sheet import AnySheet, Sheet
from voxeval.columns.standard import SCORE_PREFIX
from voxeval.columns.usual_names import TAG_COLUMNS, plain_name
from voxeval.errors import option
from voxeval.tasks.label_names import WITHHELD_NAMES, label_columns, with_class_names, with_new_names
from voxeval.tasks.tagging.cells import (
    SEPARATOR,
    SIGNS,
    cells_of,
    harmonised_tags,
    multi_hot,
    names_in_header,
    spaced_tags,
    tag_lists,
    tags_in,
)
from voxeval.tasks.tagging.indicator_columns import tag_columns, with_tags_from
from voxeval.tasks.task import Hints, Target

_MOST_CELLS = 5000  # that are looked at to tell the task


class TagTarget(Target):
    placeholders = WITHHELD_NAMES
    separator = SEPARATOR

    def fits(self, sheet: Sheet, hints: Hints) -> bool:
        if "label" not in sheet:
            return bool(tag_columns(sheet, are_expected=False))
        cells, scored = _distinct_cells(sheet), names_in_header(sheet.rows)
        if sheet.reading.tag_separator or spaced_tags(cells, scored):
            return True
        if (lists := tag_lists(cells, scored)) and not _is_said_to_hold_tags(sheet, lists):
            _refuse_stray_lists(sheet, lists)
        return bool(lists)

    def read(self, sheet: AnySheet) -> AnySheet:
        """Tags must be split before their ids can be named, and their scores found."""
        if "label" not in sheet and (columns := tag_columns(sheet, are_expected=True)):
            return with_tags_from(sheet, columns)
        if sheet.reading.tag_separator is None:
            _refuse_unclear_separator(sheet)
        return with_class_names(_split(sheet, label_columns(sheet), names_in_header(sheet.rows)), SEPARATOR)

    def harmonised(self, sheet: AnySheet) -> AnySheet:
        if "prediction" in sheet and "label" in sheet:
            sheet = _split(
                sheet, ["prediction"], {*names_in_header(sheet.rows), *tags_in(sheet.rows["label"])}
            )
        return with_new_names(sheet, SEPARATOR)

    def typed(self, rows: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
        return rows.assign(**{name: as_text(rows[name]) for name in columns})

    def strata(self, rows: pd.DataFrame) -> "pd.Series[str]":
        """A clip's rarest tag, so that rare tags are spread first."""
        tags = tags_in(rows["label"])
        truth = multi_hot(rows["label"], tags)
        order = np.argsort(truth.sum(axis=0), kind="stable")
        names = pd.array([*(tags[at] for at in order), "(no tag)"], "string[pyarrow]")
        return pd.Series(
            names[np.column_stack([truth[:, order], np.ones(len(rows), bool)]).argmax(axis=1)], rows.index
        )

    def names(self, rows: pd.DataFrame) -> list[str]:
        return tags_in(rows["label"])

    def without(self, rows: pd.DataFrame, names: Collection[str]) -> pd.DataFrame:
        for column in ("label", "prediction"):
            kept = [tag for tag in tags_in(rows[column]) if tag not in names]
            rows = rows.assign(**{column: cells_of(multi_hot(rows[column], kept), kept)})
        return rows.drop(columns=[SCORE_PREFIX + name for name in names], errors="ignore")

    def in_words(self, cell: str) -> str:
        return cell.replace("|", " | ") or "no tags"


def _distinct_cells(sheet: Sheet) -> list[str]:
    columns = (distinct_text(sheet.rows[name], _MOST_CELLS).tolist() for name in label_columns(sheet))
    return [cell for cell in dict.fromkeys(chain.from_iterable(columns)) if cell]


def _split(sheet: AnySheet, columns: Sequence[str], names: Collection[str]) -> AnySheet:
    separator = sheet.reading.tag_separator
    return sheet.with_columns(
        {name: harmonised_tags(as_text(sheet.rows[name]), names, separator) for name in columns}
    )


def _is_said_to_hold_tags(sheet: Sheet, lists: list[str]) -> bool:
    """The column's name may say so, or a format that has lists."""
    has_lists = sheet.reading.header_row is None and any(cell.startswith("[") for cell in lists)
    return has_lists or plain_name(sheet.reading.roles.get("label", "")) in TAG_COLUMNS


def _refuse_stray_lists(sheet: Sheet, lists: list[str]) -> None:
    """A few cells do not make a table of classes one of tags. Cells without any tag speak for tags too."""
    cells = {name: as_text(sheet.rows[name]) for name in label_columns(sheet)}
    if are_few(
        sum(int((each.isin([*lists, ""]) | each.str.startswith("[")).sum()) for each in cells.values()),
        len(sheet),
    ):
        column = next(name for name in cells if cells[name].isin(lists).any())
        remedy = (
            f"Correct it, or say whether it is several tags or one class, with {option('task', 'tagging')} or "
            f"{option('task', 'classification')}."
        )
        problem = "looks like several tags, but nearly every other cell holds one class"
        raise sheet.refusal(column, cells[column].isin(lists).to_numpy(bool), problem, remedy)


def _refuse_unclear_separator(sheet: Sheet) -> None:
    spaced = spaced_tags(_distinct_cells(sheet), names_in_header(sheet.rows))
    for column in label_columns(sheet):
        cells = as_text(sheet.rows[column])
        marks = {sign: cells.str.contains(sign, regex=False).to_numpy(bool) for sign in SIGNS}
        first, *others = [sign for sign in SIGNS if marks[sign].any()] or [""]
        if not first and cells.isin(spaced).any():
            remedy = f"If spaces separate tags, give {option('tag_separator', 'space')}. If not, give "
            remedy += f"{option('tag_separator', 'bar')} for tags, or {option('task', 'classification')}."
            problem = "may be several tags, as each word is a label too"
            raise sheet.refusal(column, cells.isin(spaced).to_numpy(bool), problem, remedy)
        n_first = np.count_nonzero(marks.get(first, []))
        for other in others:
            if are_few(n_first, np.count_nonzero(marks[other])) and np.count_nonzero(marks[other]) > n_first:
                remedy = f"Separate all tags alike or, if names hold {other!r}, give {option('tag_separator', first)}."
                raise sheet.refusal(
                    column, marks[first], f"has {first!r}, while other cells have {other!r}", remedy
                )
