"""A recording's events in one cell, as in ``1.2-2.7 dog|3-4 bell``."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from voxeval.columns.cells import as_text
from voxeval.metrics.event_inputs import are_bad_times
from voxeval.metrics.inputs import Array
from voxeval.metrics.timelines import SECOND, Events, microseconds

SEPARATOR = "|"
EVENT = r"(?s)^\s*(?P<onset>\d+(?:\.\d+)?)-(?P<offset>\d+(?:\.\d+)?) +(?P<label>.*\S)\s*$"


class WrittenEvents(NamedTuple):
    """The events of a column of cells, each with the position of its row. ``unread`` are the rows with a faulty one."""

    rows: Array
    onsets: Array
    offsets: Array
    codes: Array
    names: list[str]
    unread: Array

    @classmethod
    def of(cls, cells: "pd.Series[str]") -> "WrittenEvents":
        text = as_text(cells)
        filled = np.flatnonzero(text != "")
        lists = pc.split_pattern(pa.array(text.iloc[filled].tolist(), pa.large_string()), SEPARATOR)
        parts, rows = (
            pc.extract_regex(lists.flatten(), EVENT),
            filled[pc.list_parent_indices(lists).to_numpy()],
        )
        onsets, offsets = (
            pc.struct_field(parts, name).cast(pa.float64()).to_numpy(zero_copy_only=False)
            for name in ("onset", "offset")
        )
        is_read = ~are_bad_times(onsets, offsets)
        labels = pc.struct_field(parts, "label").filter(is_read).dictionary_encode()
        codes, names = labels.indices.to_numpy(), labels.dictionary.to_pylist()
        return cls(rows[is_read], onsets[is_read], offsets[is_read], codes, names, np.unique(rows[~is_read]))

    def numbered(self, names: Sequence[str]) -> Events:
        """Number the labels by their place among these names."""
        labels = pd.Index(names).get_indexer(pd.Index(self.names))[self.codes]
        return Events.of(self.rows, labels, microseconds(self.onsets), microseconds(self.offsets))


def written(
    rows: Array, onsets: Array, offsets: Array, labels: Sequence[str] | Array, n_rows: int
) -> "pd.arrays.ArrowStringArray":
    """Return a cell for each row, with its events in the order of their onsets. Times are in seconds."""
    times = [microseconds(each) / SECOND for each in (onsets, offsets)]
    names = pa.array(labels, pa.string())
    spans = pc.binary_join_element_wise(*(pa.array(each).cast(pa.string()) for each in times), "-")
    order = np.lexsort((pc.rank(names).to_numpy(), *times[::-1], rows))
    events = pc.binary_join_element_wise(spans, names, " ").take(order)
    ends = np.append(0, np.bincount(rows, minlength=n_rows).cumsum())
    return pd.arrays.ArrowStringArray(pc.binary_join(pa.LargeListArray.from_arrays(ends, events), SEPARATOR))


def cells_of(events: Events, names: Sequence[str], n_rows: int) -> "pd.arrays.ArrowStringArray":
    labels = np.array(names, object)[events.labels]
    return written(events.recordings, events.onsets / SECOND, events.offsets / SECOND, labels, n_rows)


def relabelled(cells: "pd.Series[str]", new_names: Mapping[str, str | None]) -> "pd.Series[str]":
    """Events whose new name is None are dropped. A faulty cell stays as it is, for the schema to name."""
    events = WrittenEvents.of(cells)
    labels = np.array([new_names.get(name, name) for name in events.names], object)[events.codes]
    kept = pd.notna(labels)
    renamed = written(events.rows[kept], events.onsets[kept], events.offsets[kept], labels[kept], len(cells))
    return pd.Series(renamed, cells.index).mask(np.isin(np.arange(len(cells)), events.unread), as_text(cells))
