"""The columns that may describe how a clip was recorded, rather than what it holds."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers, as_text
from voxeval.data.columns import column_named
from voxeval.data.readings import unused_columns
from voxeval.data.table import Table
from voxeval.metrics.inputs import Array

_CIRCUMSTANCES = frozenset(
    """
    corpus corpora dataset database collection study cohort site hospital clinic centre center lab institution
    room studio location venue station city country device microphone mic recorder stethoscope sensor equipment
    handset phone hardware platform channel codec format bitrate samplerate session batch date
    """.split()  # noqa: SIM905
)
_MOST_OTHERS = 12  # columns whose names say nothing
_LEAST_CLIPS_A_VALUE = 4
_MOST_CODES = 50  # a column with more numbers than this measures something


class ColumnCue(NamedTuple):
    """``values`` number the names, or are one column of measurements. ``is_sure`` that it should not matter."""

    values: Array
    is_sure: bool


def column_cues(table: Table, named: Sequence[str]) -> dict[str, ColumnCue]:
    """``named`` are the user's own choice. Of the other columns, only the name can tell what each describes."""
    asked = [column_named(table, name) for name in named]
    in_keys = [part for name in table.groups if "+" in name for part in name.split("+") if part in table]
    free = [name for name in (*unused_columns(table), *in_keys) if name not in asked]
    likely = [name for name in free if _names_a_circumstance(name)]
    others = [name for name in free if name not in likely][:_MOST_OTHERS]
    strata, cues = pd.factorize(table.strata)[0], {}
    for name in (*asked, *likely, *others):
        cells = as_text(table.rows[name])
        codes, distinct = pd.factorize(cells)
        repeats = 1 < len(distinct) <= len(table) / _LEAST_CLIPS_A_VALUE
        if name in others:
            if repeats and not _renames(codes, strata):
                cues[name] = ColumnCue(codes, is_sure=False)
        elif len(distinct) > _MOST_CODES and (numbers := as_numbers(cells)).notna().mean() > 0.5:
            cues[name] = ColumnCue(numbers.to_numpy(np.float64)[:, None], is_sure=True)
        elif repeats or name in asked:
            cues[name] = ColumnCue(codes, is_sure=True)
    return cues


def _names_a_circumstance(column: str) -> bool:
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).lower())
    words = [word for word in words if word not in ("id", "name", "type", "model", "code", "no", "number")]
    if words[-1:] == ["rate"]:  # a heart rate is no circumstance
        return words[-2:-1] in (["sample"], ["sampling"], ["bit"])
    return bool(words) and words[-1].removesuffix("id") in _CIRCUMSTANCES


def _renames(codes: Array, strata: Array) -> bool:
    """Tell whether a column is the label under another name, as a class's number is."""
    return bool((codes == strata).all())
