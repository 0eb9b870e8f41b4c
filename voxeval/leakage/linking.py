"""Gather every link between a table's rows: by id, file, time, audio and feature values."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from voxeval.columns.cells import as_text
from voxeval.columns.standard import SOURCE_TIMES
from voxeval.columns.usual_names import usual_column
from voxeval.data.table import Table
from voxeval.leakage.audio_ids import AudioCompared
from voxeval.leakage.files import same_file, same_file_pairs
from voxeval.leakage.links import CHAINED, SEGMENTS, Links, codes_of, recorded_links
from voxeval.leakage.pairs import Pair
from voxeval.leakage.rows import repeated_rows
from voxeval.leakage.segments import overlapping_pairs
from voxeval.metrics.inputs import Array

# Of several reasons for one pair, the plainest is told.
_PLAINNESS = {
    "same-file": 3,
    "identical-audio": 2,
    "overlapping-segments": 1,
    CHAINED: -1,
    SEGMENTS: -2,
}


def find_links(table: Table, files: Array, compared: AudioCompared, matches: Sequence[Pair]) -> Links:
    """``files`` numbers the files that are on disk, and ``matches`` are the copies found in the audio."""
    pairs: list[Pair] = []
    sources = np.full(len(table), -1)
    if "path" in table:
        sources = same_file(table, files)
        pairs += same_file_pairs(sources, table.segments)
    if (has_end := np.isfinite(table.segments[:, 1])).any():
        # Times are into the file where there is one to decode, and else may be into the recording.
        if "recording" in table and not compared.rows.any():
            sources = np.where(has_end, codes_of(table.rows["recording"]), -1)
        pairs += overlapping_pairs(sources, table.segments)
    if (recording := usual_column(table.rows.columns, "recording")) and all(
        name in table for name in SOURCE_TIMES
    ):
        times = table.rows[list(SOURCE_TIMES)].to_numpy(np.float64)
        pairs += overlapping_pairs(
            np.where(np.isnan(times).any(axis=1), -1, codes_of(as_text(table.rows[recording]))), times
        )
    if table.features and not compared.rows.all():
        pairs += repeated_rows(table.feature_matrix())
    links = recorded_links(table)
    # An audio group chains clips that may share nothing, so it only stands in for pairs that are not known.
    recorded = [pair for pair in links.pairs if not matches or pair.kind != CHAINED]
    ranked = sorted([*pairs, *recorded, *matches], key=lambda pair: _PLAINNESS.get(pair.kind, 0))
    plainest = {pair[:2]: pair for pair in ranked}
    return replace(links, pairs=sorted(plainest.values()))
