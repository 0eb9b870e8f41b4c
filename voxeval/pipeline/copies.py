"""The link stage for stored predictions, which takes from the audio only what joins groups."""

from dataclasses import replace

import numpy as np

from voxeval.data.locating import has_audio
from voxeval.data.table import Table
from voxeval.features.unreadable import NoReadableClipError
from voxeval.leakage.audio_ids import AudioCompared
from voxeval.leakage.files import may_be_equal, on_disk
from voxeval.leakage.links import recorded_links
from voxeval.leakage.pairs import Pair
from voxeval.metrics.inputs import Array
from voxeval.pipeline.linking import link
from voxeval.pipeline.voices import grouped
from voxeval.runtime import Runtime
from voxeval.splits.grouping import groups_by_name, stated_links


def groups_of_predictions(table: Table, runtime: Runtime, *, audio_match: bool, infer: bool) -> Array:
    """Copies join groups here as they do in training. Without ``audio_match``, only equal files are decoded."""
    if infer and not table.groups:
        linked = grouped(replace(table, skip_unreadable=False), runtime, audio_match)
        return groups_by_name(linked.table, linked.links)
    links = stated_links(table)
    clips = table.named_clips().take(np.arange(len(table)))  # a row stands with the first clip that it names
    recorded = AudioCompared.recorded(clips)
    is_known = recorded.altered or (recorded.rows.all() and not audio_match)
    if not is_known and has_audio(clips):
        links = replace(links, pairs=[*links.pairs, *_copies(clips, runtime, audio_match)])
    return groups_by_name(table, links)


def _copies(clips: Table, runtime: Runtime, audio_match: bool) -> list[Pair]:
    """A clip that cannot be read is still scored. It is for the check of leakage to report it."""
    files = on_disk(clips)
    rows = np.flatnonzero(files >= 0 if audio_match else may_be_equal(clips, files))
    if not len(rows):
        return []
    try:
        linked = link(replace(clips.take(rows), skip_unreadable=True), runtime, audio_match)
    except NoReadableClipError:
        return []
    at = clips.rows.index.get_indexer(linked.table.rows.index).tolist()
    pairs = (pair._replace(a=at[pair.a], b=at[pair.b]) for pair in recorded_links(linked.table).pairs)
    return [pair for pair in pairs if files[pair.a] != files[pair.b]]
