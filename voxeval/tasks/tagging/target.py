"""Labels that are any number of tags."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_text, distinct_text
from voxeval.columns.sheet import AnySheet, Sheet
from voxeval.tasks.label_names import WITHHELD_NAMES, with_class_names
from voxeval.tasks.tagging.cells import (
    SEPARATOR,
    harmonised_tags,
    hold_tags,
    multi_hot,
    names_in_header,
    tags_in,
)
from voxeval.tasks.tagging.indicator_columns import tag_columns, with_tags_from
from voxeval.tasks.task import Hints, Target

_MOST_CELLS = 5000  # that are looked at to tell the task


class TagTarget(Target):
    placeholders = WITHHELD_NAMES

    def fits(self, sheet: Sheet, hints: Hints) -> bool:
        if "label" not in sheet:
            return bool(tag_columns(sheet, are_expected=False))
        columns = [sheet.rows[name] for name in ("label", "prediction") if name in sheet]
        cells = [cell for column in columns for cell in distinct_text(column, _MOST_CELLS).tolist() if cell]
        return hold_tags(cells, names_in_header(sheet.rows))

    def read(self, sheet: AnySheet) -> AnySheet:
        """Tags must be split before their ids can be named, and their scores found."""
        if "label" not in sheet and (columns := tag_columns(sheet, are_expected=True)):
            sheet = with_tags_from(sheet, columns)
        rows = self.typed(sheet.rows, [name for name in ("label", "prediction") if name in sheet])
        return with_class_names(replace(sheet, rows=rows), SEPARATOR)

    def typed(self, rows: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
        scored = names_in_header(rows)
        return rows.assign(**{name: harmonised_tags(as_text(rows[name]), scored) for name in columns})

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

    def in_words(self, cell: str) -> str:
        return cell.replace("|", " | ") or "no tags"
