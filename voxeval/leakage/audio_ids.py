"""The columns in which a table records what its audio showed, so that later splits need no files."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from xxhash import xxh3_64_hexdigest

from voxeval.columns.standard import AUDIO_GROUP_COLUMN, AUDIO_ID_COLUMN
from voxeval.data.table import Table
from voxeval.leakage.links import components, edges_of, pairs_of_equal
from voxeval.leakage.pairs import Pair
from voxeval.metrics.inputs import Array


class AudioCompared(NamedTuple):
    """The ``rows`` whose samples were compared, and whether ``altered`` copies were searched for among them."""

    rows: Array
    altered: bool

    @property
    def is_complete(self) -> bool:
        return self.altered and bool(self.rows.all())

    @classmethod
    def recorded(cls, table: Table) -> "AudioCompared":
        """What was done when the table was made. Rows of two runs were never matched with each other."""
        runs = []
        if AUDIO_GROUP_COLUMN in table:
            runs = table.rows[AUDIO_GROUP_COLUMN].str.replace(":.*", "", regex=True).unique().tolist()
        run, _, scope = runs[0].partition("/") if len(runs) == 1 else ("", "", "")
        return cls(
            np.full(len(table), AUDIO_ID_COLUMN in table), bool(run) and scope in ("", _scope_of(table))
        )


def _scope_of(table: Table) -> str:
    """A search across groups holds only while the table is read with the same ones."""
    return xxh3_64_hexdigest("\0".join(sorted(table.groups)).encode())[:6]


def with_audio_ids(
    table: Table, decoded: Array, digests: Array, matches: Sequence[Pair] | None, across_groups: bool = False
) -> Table:
    """``digests`` are of the ``decoded`` rows. ``matches`` is None if no copies were searched for."""
    ids = np.zeros(len(table), "U32")
    ids[decoded] = digests.astype(str)
    rows = table.rows.drop(columns=AUDIO_GROUP_COLUMN, errors="ignore").assign(**{AUDIO_ID_COLUMN: ids})
    if matches is not None:
        identical = pairs_of_equal(pd.Series(ids).mask(ids == ""), "identical-audio")
        groups = components(len(table), [edges_of([*identical, *matches])])
        ordered = ids.argsort()
        least = ids[ordered[np.unique(groups[ordered], return_index=True)[1]]]
        is_matched = np.isin(groups, groups[edges_of(matches)])
        run = xxh3_64_hexdigest(ids[ordered].tobytes()) + (f"/{_scope_of(table)}" if across_groups else "")
        rows[AUDIO_GROUP_COLUMN] = f"{run}:" + np.where(is_matched, least[groups], "")
    return replace(table, rows=rows)
