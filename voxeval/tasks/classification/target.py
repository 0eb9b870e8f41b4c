"""Labels that are classes."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from voxeval.columns.cells import as_text, canonical, distinct_text
from voxeval.columns.sheet import AnySheet, Sheet
from voxeval.columns.standard import SCORE_PREFIX, score_columns
from voxeval.errors import option
from voxeval.tasks.label_names import (
    TRUTH_VALUES,
    WITHHELD_NAMES,
    as_spelt,
    with_class_names,
    with_new_names,
    with_text,
)
from voxeval.tasks.task import Hints, Target

MAX_CLASSES = 10_000


class ClassTarget(Target):
    placeholders = WITHHELD_NAMES
    markers = frozenset({"?", "-100", "-1"})
    needs_every_label = True

    def fits(self, sheet: Sheet, hints: Hints) -> bool:
        return "label" in sheet

    def read(self, sheet: AnySheet) -> AnySheet:
        return with_class_names(with_text(sheet))

    def harmonised(self, sheet: AnySheet) -> AnySheet:
        sheet = with_new_names(sheet)
        if sheet.positive is None or "label" not in sheet:
            return sheet
        return replace(sheet, positive=as_spelt(sheet.positive, spelt_classes(sheet.rows["label"])))

    def typed(self, rows: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
        return spelt_alike(rows.assign(**{name: as_text(rows[name]) for name in columns}), columns)

    def strata(self, rows: pd.DataFrame) -> "pd.Series[str]":
        return rows["label"]

    def advice_if_empty(self) -> str:
        return f"If an empty cell is a clip without any tag, give {option('task', 'tagging')}."

    def names(self, rows: pd.DataFrame) -> list[str]:
        return classes_in(rows["label"])


def classes_in(cells: "pd.Series[Any]") -> list[str]:
    return sorted(set(distinct_text(cells)) - {""})


def spelt_classes(cells: "pd.Series[Any]") -> list[str]:
    """The same for cells that are not yet ``spelt_alike``."""
    return classes_in(spelt_alike(distinct_text(cells).to_frame("label"), ["label"])["label"])


def spelt_alike(rows: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Read ``1.0`` as ``1``, ``True`` as ``1`` beside 0 and 1, and ``score_CALM`` as the class ``calm``'s."""
    classes = {column: pd.Series(rows[column].unique()).dropna().tolist() for column in columns}
    if any(len(values) > MAX_CLASSES for values in classes.values()):
        return rows
    spelt = {
        value: re.sub(r"^(-?\d+)[.,]0+$", r"\1", unicodedata.normalize("NFC", value.strip()))
        for values in classes.values()
        for value in values
    }
    plain = {value.casefold() for value in spelt.values()}
    if plain <= {*TRUTH_VALUES, "0", "1"} and (plain & {"0", "1"} or len(plain) < len(spelt)):
        spelt = {value: TRUTH_VALUES.get(value.casefold(), same) for value, same in spelt.items()}
    for column, values in classes.items():
        if changed := {value: spelt[value] for value in values if spelt[value] != value}:
            rows = rows.assign(**{column: rows[column].replace(changed)})
    known = {canonical(value): SCORE_PREFIX + same for value, same in spelt.items()}
    scored = {
        name: known.get(canonical(name.removeprefix(SCORE_PREFIX)), name)
        for name in score_columns(rows.columns)
    }
    return rows.rename(columns=scored) if len(set(scored.values())) == len(scored) else rows
