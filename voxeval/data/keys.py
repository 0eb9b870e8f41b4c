"""Find the columns by which the rows of two tables can be matched, or else check that their order matches them."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from voxeval.columns.cells import are_distinct, as_numbers, as_text, canonical, is_among, is_measured
from voxeval.columns.standard import SCORE_PREFIX
from voxeval.columns.usual_names import edge_columns, run_columns, usual_columns
from voxeval.data.table import Table
from voxeval.errors import InputError, option, shortened

_MOST_COLUMNS, _FEWEST_IDS = 50, 3
_OF_A_SPLIT = ("fold", "split")


def describing_columns(table: Table, answers: Collection[str] = ()) -> list[str]:
    """Name the columns that say which clip a row is of: no labels, outputs or measures, and none of the ``answers``."""
    columns, roles = list(table.rows.columns), table.reading.roles
    others = {
        *answers,
        *(name for role in ("label", "prediction", "score") for name in usual_columns(columns, role)),
        *(roles[role] for role in ("label", "prediction", "split", "fold") if role in roles),
        *table.reading.scores,
        *run_columns(columns),
        "label_original",
    }
    times = edge_columns(columns)
    free = [
        name
        for name in columns
        if name not in others
        and name.casefold() not in _OF_A_SPLIT
        and not name.startswith((SCORE_PREFIX, "Unnamed: "))
    ]
    return [name for name in free[:_MOST_COLUMNS] if name in times or not is_measured(table.rows[name])]


def shared_columns(ours: Table, theirs: Table, answers: Collection[str] = ()) -> dict[str, str]:
    """Pair the describing columns that have one name or, failing that, hold the same ids."""
    own, other = (describing_columns(table, answers) for table in (ours, theirs))
    shared = {name: name for name in own if name in other}
    left = {name: set(as_text(theirs.rows[name]).unique()) for name in other if name not in shared}
    for name in (each for each in own if each not in shared and left):
        ids = as_text(ours.rows[name]).drop_duplicates()
        if len(ids) >= _FEWEST_IDS and as_numbers(ids.iloc[:_MOST_COLUMNS]).isna().any():
            values = set(ids)
            alike = (each for each in left if 2 * len(values & left[each]) > len(values))
            if match := next((each for each in alike if each not in shared.values()), None):
                shared[name] = match
    return {name: shared[name] for name in own if name in shared}


def shared_key(ours: Table, theirs: Table, shared: Mapping[str, str]) -> dict[str, str]:
    """Return the first of the shared columns that together tell the rows of ``theirs`` apart, if any do."""
    key: dict[str, str] = {}
    for own, other in shared.items():
        if counts_rows(ours.rows[own]) and counts_rows(theirs.rows[other]):
            continue  # it says no more than the order does
        names, known = key_of(ours, [own]), key_of(theirs, [other])
        if is_among(names, known).mean() > 0.5:
            key[own] = other
            if are_distinct(key_of(theirs, list(key.values()))):
                return key
    return {}


def key_of(table: Table, columns: Sequence[str], sign: str = " + ") -> "pd.Index[str]":
    """Name each row by its cells in these columns."""
    first, *others = (_as_id(table.rows[name]) for name in columns)
    for cells in others:
        first = first + sign + cells
    return pd.Index(first)


def refuse_disagreement(ours: Table, theirs: Table, shared: Mapping[str, str]) -> None:
    """Rows that are matched by their order alone must agree in every column that the tables share."""
    for own, other in shared.items():
        cells, known = key_of(ours, [own]), key_of(theirs, [other])
        if not is_among(cells, known).any() and not are_distinct(known):  # the same things, under other names
            is_different = cells.factorize()[0] != known.factorize()[0]
        else:
            is_different = np.asarray(cells != known)
        for at in np.flatnonzero(is_different).tolist():
            if canonical(cells[at]) != canonical(known[at]):
                raise InputError(
                    f"{ours.place(int(ours.rows.index[at]), own)}: {shortened(cells[at])!r} stands where {theirs.name} "
                    f"has {shortened(known[at])!r}, and no ids match the rows. Sort both tables alike, or name their "
                    f"ids with {option('path')}. If the order is right, give {option('ignore', own)}."
                )


def _as_id(cells: "pd.Series[str]") -> "pd.Series[str]":
    """A time of 5 is that of 5.0."""
    text = as_text(cells)
    return (
        text.str.replace(r"^(\d+)\.0+$", r"\1", regex=True)
        if text.str.contains(".0", regex=False).any()
        else text
    )


def counts_rows(cells: "pd.Series[str]") -> bool:
    if as_numbers(cells.iloc[:2]).isna().any():
        return False
    return bool((np.diff(as_numbers(cells).to_numpy()) == 1).all())
