"""Links between rows, and the groups that they chain into."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from voxeval.columns.cells import canonical
from voxeval.columns.standard import AUDIO_GROUP_COLUMN, AUDIO_ID_COLUMN
from voxeval.data.table import Table
from voxeval.leakage.pairs import Pair
from voxeval.metrics.inputs import Array

CHAINED = "matching-audio"  # in one audio group of a saved table, perhaps only through other clips
SEGMENTS = "same-file-segments"  # a link, as of one recording, but no repeated sound


@dataclass(frozen=True)
class Links:
    """``ids`` has a code for each row in each group column; -1 stands for none."""

    n_rows: int
    ids: Mapping[str, Array]
    pairs: Sequence[Pair]

    def groups(self) -> Array:
        """Number the sets of rows that are linked by any id or pair, in order of first appearance."""
        if len(self.ids) == 1 and not self.pairs and (only := next(iter(self.ids.values()))).min() >= 0:
            return pd.factorize(only)[0]
        return components(self.n_rows, [*map(edges_of_equal, self.ids.values()), edges_of(self.pairs)])

    def copy_sets(self) -> Array:
        """Number the sets of rows that hold the same sound. Other segments of one file do not."""
        return components(self.n_rows, [edges_of(pair for pair in self.pairs if pair.kind != SEGMENTS)])

    def audio_groups(self) -> Array:
        return components(self.n_rows, [edges_of(self.pairs)])


def edges_of(pairs: Iterable[Pair]) -> Array:
    return np.array([pair[:2] for pair in pairs], np.intp).reshape(-1, 2)


def edges_of_equal(codes: Array) -> Array:
    """Link each row to the first one with the same code."""
    rows = np.flatnonzero(codes >= 0)
    first = np.zeros(codes.max() + 2, np.intp)
    first[codes[rows[::-1]]] = rows[::-1]
    edges = np.stack([first[codes[rows]], rows], axis=1)
    later: Array = edges[edges[:, 0] != edges[:, 1]]
    return later


def pairs_of_equal(keys: Any, kind: str) -> list[Pair]:
    """Pair rows whose keys are equal. A missing key equals nothing."""
    return [Pair(a, b, kind) for a, b in edges_of_equal(pd.factorize(keys)[0]).tolist()]


def components(n_rows: int, edges: Sequence[Array]) -> Array:
    joined = np.concatenate(edges)
    if not len(joined):
        return np.arange(n_rows)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(joined)), tuple(joined.T)), shape=(n_rows, n_rows))
    codes: Array = pd.factorize(connected_components(graph, directed=False)[1])[0]
    return codes


def codes_of(ids: "pd.Series[str]") -> Array:
    """Number ids in sorted order. Those that differ only in spelling, such as 07 and 7, are taken to be one."""
    codes, spellings = pd.factorize(ids.where(ids != ""))
    same = pd.factorize(
        np.array([canonical(spelling) for spelling in spellings.tolist()], object), sort=True
    )[0]
    by_row: Array = np.append(same, -1)[codes]
    return by_row


def recorded_links(table: Table) -> Links:
    """Return the links that the table's own columns state."""
    pairs = [
        pair
        for column, kind in ((AUDIO_ID_COLUMN, "identical-audio"), (AUDIO_GROUP_COLUMN, CHAINED))
        if column in table
        for pair in pairs_of_equal(
            table.rows[column].str.replace(".*:", "", regex=True).mask(lambda keys: keys == ""), kind
        )
    ]
    return Links(len(table), {column: codes_of(table.rows[column]) for column in table.groups}, pairs)
