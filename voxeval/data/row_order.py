"""Match outputs that have no ids with their clips by their order, if nothing speaks against it."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers, is_measured
from voxeval.columns.standard import SPLIT_NAMES
from voxeval.columns.usual_names import usual_columns
from voxeval.data.keys import refuse_disagreement
from voxeval.data.table import Table
from voxeval.errors import InputError, counted, option

_MOST_COLUMNS = 50


def clips_in_order(outputs: Table, clips: Table, shared: Mapping[str, str]) -> Table:
    """Return the clip of each output. ``shared`` pairs the columns that both tables have."""
    clips = _of_the_same_size(outputs, clips)
    _refuse_other_order(outputs, clips, shared)
    refuse_disagreement(outputs, clips, shared)
    return clips


def _refuse_other_order(outputs: Table, clips: Table, shared: Collection[str]) -> None:
    """Row numbers that are shuffled, or that the clips have as ids in another order, could stand for any order."""
    ids = [as_numbers(clips.rows[name]).to_numpy() for name in usual_columns(clips.rows.columns, "id")]
    for column in outputs.rows.columns[:_MOST_COLUMNS]:
        if column in shared or len(outputs) < 3 or is_measured(outputs.rows[column]):
            continue
        numbers = as_numbers(outputs.rows[column])
        if numbers.hasnans or not numbers.is_unique:
            continue
        are_ids = any(set(each) == set(numbers) and not np.array_equal(each, numbers) for each in ids)
        if are_ids or not numbers.is_monotonic_increasing:
            raise InputError(
                f"{outputs.place(column=column)}: these numbers suggest that the rows are not in the clips' order. "
                f"Sort the rows, or give both tables ids; if the order is right, use {option('ignore', column)}."
            )


def _of_the_same_size(outputs: Table, clips: Table) -> Table:
    """Outputs are often of one part of a table that has all the clips."""
    if len(clips) == len(outputs):
        return clips
    sizes = clips.rows["split"].value_counts() if "split" in clips else pd.Series()
    parts = [
        name
        for name, size in sizes.items()
        if size == len(outputs) and SPLIT_NAMES.get(str(name).lower()) != "train"
    ]
    if len(parts) != 1:
        raise InputError(
            f"{outputs.name} has {counted(len(outputs), 'row')} and no ids, but {clips.name} has {len(clips):,}. "
            "Give the clips that the model was run on, in that order."
        )
    return clips.take(np.flatnonzero(clips.rows["split"] == parts[0]))
