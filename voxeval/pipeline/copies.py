"""The link stage for stored predictions, which takes from the audio only what joins groups."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from voxeval.columns.standard import INFERRED_GROUP_COLUMN, TEST_COLUMN
from voxeval.data.locating import has_audio
from voxeval.data.table import Table
from voxeval.features.unreadable import NoReadableClipError
from voxeval.findings import Finding
from voxeval.leakage.audio_ids import AudioCompared
from voxeval.leakage.crossings import leak_findings
from voxeval.leakage.files import may_be_equal, on_disk
from voxeval.leakage.links import Links, components, edges_of, recorded_links
from voxeval.leakage.pairs import Pair
from voxeval.leakage.sides import shared_speakers, side_columns, sides_of
from voxeval.metrics.inputs import Array
from voxeval.pipeline.linking import link
from voxeval.pipeline.voices import grouped
from voxeval.runtime import Runtime
from voxeval.scoring.runs import Predictions
from voxeval.splits.grouping import groups_by_name, stated_links
from voxeval.tasks.verification.outputs import paired_with_itself


def groups_of_predictions(table: Table, runtime: Runtime, *, audio_match: bool, infer: bool) -> Array:
    """Copies join groups here as they do in training. Without ``audio_match``, only equal files are decoded."""
    if infer and not table.groups:
        linked = grouped(replace(table, skip_unreadable=False), runtime, audio_match)
        return groups_by_name(linked.table, linked.links)
    return groups_by_name(table, _with_copies(table, stated_links(table), runtime, audio_match))


def with_groups_noted(table: Table, groups: Array) -> Table:
    """Let later checks see that these groups were inferred, if they were."""
    if table.groups or table.independent:
        return table
    names = [f"stored-{number}" for number in groups.tolist()]
    return replace(table.with_columns({INFERRED_GROUP_COLUMN: names}), groups=(INFERRED_GROUP_COLUMN,))


def own_split_findings(predictions: Predictions, runtime: Runtime, *, audio_match: bool) -> Iterator[Finding]:
    """Check the split that each run itself states."""
    for table, held_out in zip(predictions.wholes, predictions.runs.values(), strict=True):
        column = "split" if len(held_out) < len(table) else "fold"
        if column in side_columns(table):
            table = table.named_clips()
            sides = sides_of(table, column)[0]
            links = _with_copies(table, recorded_links(table), runtime, audio_match)
            yield from leak_findings(table, links, sides, column)
            yield from shared_speakers(table, sides)


def paired_copy_findings(table: Table, runtime: Runtime, *, audio_match: bool) -> Iterator[Finding]:
    """Report the trials whose two files hold the same audio."""
    if table.task.rows.is_pair and has_audio(table):
        clips = table.named_clips()
        clips = clips.take(np.flatnonzero(~clips.rows["path"].duplicated()))
        sounds = components(len(clips), [edges_of(_copies(clips, runtime, audio_match))])
        enrol, test = (
            pd.Index(clips.rows["path"]).get_indexer(pd.Index(table.rows[name]))
            for name in ("path", TEST_COLUMN)
        )
        yield from paired_with_itself(
            table, (sounds[enrol] == sounds[test]) & (enrol != test), "a copy of itself"
        )


def _with_copies(clips: Table, links: Links, runtime: Runtime, audio_match: bool) -> Links:
    recorded = AudioCompared.recorded(clips)
    is_known = recorded.altered or (recorded.rows.all() and not audio_match)
    if is_known or clips.task.rows.is_pair or not has_audio(clips):
        return links
    return replace(links, pairs=[*links.pairs, *_copies(clips, runtime, audio_match)])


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
