"""Find every tie between a table's rows, listening to the audio where it is at hand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from voxeval.data.schemas import AUDIO_ID_COLUMN
from voxeval.data.table import Table
from voxeval.features.scan import Stage, scan
from voxeval.findings import Finding
from voxeval.leakage.files import on_disk, same_file_pairs
from voxeval.leakage.links import Links, Pair, id_codes, pairs_of_equal
from voxeval.metrics.inputs import Array
from voxeval.runtime import Runtime


@dataclass(frozen=True)
class Inspection:
    """``heard`` says whether the audio was compared, now or when the table was made."""

    table: Table
    links: Links
    heard: bool
    values: list[list[Array]]
    findings: list[Finding]


def inspect(
    table: Table, runtime: Runtime, *, stages: Sequence[Stage] = (), written: "pd.Series[str] | None" = None
) -> Inspection:
    """``stages`` run on the same decoded audio. ``written`` are the paths as their own tables gave them."""
    pairs: list[Pair] = []
    values: list[list[Array]] = []
    findings: list[Finding] = []
    heard = AUDIO_ID_COLUMN in table and bool(table.rows[AUDIO_ID_COLUMN].notna().all())
    if "path" in table:
        found = on_disk(table)
        pairs += same_file_pairs(table, found, table.rows["path"] if written is None else written)
        if stages or (not heard and (found >= 0).any()):
            facts, values, findings = scan(table, stages, runtime)
            digests = pd.array(facts["digest"].astype(str), dtype="string[pyarrow]")
            table, heard = replace(table, rows=table.rows.assign(**{AUDIO_ID_COLUMN: digests})), True
    if AUDIO_ID_COLUMN in table:
        pairs += pairs_of_equal(table.rows[AUDIO_ID_COLUMN].replace("", np.nan), "identical-audio")
    closest = {pair[:2]: pair for pair in reversed(pairs)}
    return Inspection(
        table, Links(len(table), id_codes(table), sorted(closest.values())), heard, values, findings
    )
