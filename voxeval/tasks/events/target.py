"""Labels that are the events of a recording."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers, as_text, canonical
from voxeval.columns.sheet import AnySheet, Sheet
from voxeval.columns.standard import FRAMES_COLUMN
from voxeval.errors import shortened
from voxeval.tasks.events.cells import SEPARATOR, WrittenEvents, relabelled
from voxeval.tasks.events.frame_cells import frame_labels, with_frames_relabelled
from voxeval.tasks.label_names import label_columns, with_text
from voxeval.tasks.task import Hints, Target

_MOST_CELLS = 5000  # that are looked at to tell the task


def holds_event_cells(cells: "pd.Series[str]") -> bool:
    text = as_text(cells.iloc[:_MOST_CELLS])
    return bool(2 * text.str.match(r"[\d.]+-[\d.]+ ").sum() > (text != "").sum())


class EventTarget(Target):
    placeholders = frozenset({"?"})

    def fits(self, sheet: Sheet, hints: Hints) -> bool:
        """A class may be called "18-25 years" too, but then many rows have it."""
        if "label" not in sheet or not holds_event_cells(sheet.rows["label"]):
            return False
        cells = as_text(sheet.rows["label"])
        return "duration" in sheet and 2 * cells[cells != ""].nunique() > int((cells != "").sum())

    def read(self, sheet: AnySheet) -> AnySheet:
        return replace(with_text(sheet), non_features=(*sheet.non_features, "duration"))

    def harmonised(self, sheet: AnySheet) -> AnySheet:
        if not (by_spelling := {canonical(old): new for old, new in sheet.reading.new_names.items()}):
            return sheet
        names = [
            name for column in label_columns(sheet) for name in WrittenEvents.of(sheet.rows[column]).names
        ]
        names += frame_labels(sheet.rows[FRAMES_COLUMN]) if FRAMES_COLUMN in sheet else []
        new_names = {name: by_spelling.get(canonical(name), name) for name in names}
        return replace(sheet, rows=with_labels_renamed(sheet.rows, new_names))

    def typed(self, rows: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
        rows = rows.assign(**{name: as_text(rows[name]) for name in columns})
        if "duration" not in rows:
            return rows
        seconds = as_numbers(rows["duration"]).astype(np.float64)
        return rows.assign(duration=seconds.mask(seconds.isna() & (as_text(rows["duration"]) != ""), np.inf))

    def strata(self, rows: pd.DataFrame) -> "pd.Series[str]":
        """A recording's rarest label, so that rare ones are spread first."""
        events = WrittenEvents.of(rows["label"])
        sizes = np.bincount(events.codes)
        order = sorted(range(len(sizes)), key=lambda code: (sizes[code], events.names[code]))
        rarest = np.full(len(rows), len(order))
        np.minimum.at(rarest, events.rows, np.argsort(order)[events.codes])
        names = pd.array([*(events.names[code] for code in order), "(no event)"], "string[pyarrow]")
        return pd.Series(names[rarest], rows.index)

    def names(self, rows: pd.DataFrame) -> list[str]:
        return sorted(WrittenEvents.of(rows["label"]).names)

    def without(self, rows: pd.DataFrame, names: Collection[str]) -> pd.DataFrame:
        return with_labels_renamed(rows, dict.fromkeys(names))

    def in_words(self, cell: str) -> str:
        return shortened(cell.replace(SEPARATOR, ", "), 120) or "no event"


def with_labels_renamed(rows: pd.DataFrame, new_names: Mapping[str, str | None]) -> pd.DataFrame:
    rows = rows.assign(
        **{name: relabelled(rows[name], new_names) for name in ("label", "prediction") if name in rows}
    )
    if FRAMES_COLUMN in rows:
        rows[FRAMES_COLUMN] = with_frames_relabelled(rows[FRAMES_COLUMN], new_names)
    return rows
