"""Check the sides of a split, which are one table's own or come as two tables."""

from functools import partial

import numpy as np

from voxeval.data.readings import reading_of
from voxeval.data.table import Table
from voxeval.data.training import all_clips
from voxeval.findings import Finding, accepting
from voxeval.leakage.cost import cost_of_leak
from voxeval.leakage.crossings import described, duplicate_findings
from voxeval.leakage.gaps import audio_gaps, has_inferred_groups, lacks_ids, nothing_checked, table_gaps
from voxeval.leakage.giveaways import giveaway_findings
from voxeval.leakage.links import Links, recorded_links
from voxeval.leakage.names import shared_names
from voxeval.leakage.results import Compared, Leakage, pairs_by_group
from voxeval.leakage.rows import can_tell_rows_apart
from voxeval.leakage.sides import (
    crossing_findings,
    respelt_speakers,
    shared_speakers,
    side_columns,
    sides_of,
    stacked,
    training_rows,
    two_sides,
    with_all_training_rows,
)
from voxeval.leakage.voices.findings import mixing_findings
from voxeval.pipeline.linking import link
from voxeval.pipeline.request import Request
from voxeval.pipeline.shortcuts import in_data
from voxeval.pipeline.voices import sides_mixing


def both_sides(table: Table, train: Table | None, *, is_scored: bool) -> Table:
    """Return one table of all that is to be compared. Of a table that ``is_scored``, that is the held-out rows."""
    if table.kind == "predictions":
        table = with_all_training_rows(table, all_clips(table))
    if train is None:
        return table.named_clips()
    sides = two_sides(train, table) if is_scored else (training_rows(train, table), table)
    return stacked(*(side.named_clips() for side in sides))


def leakage_in(source: Table, request: Request, *, probe: bool) -> Leakage:
    """Unless it is to ``probe`` the cues, it only measures them, so that a later probe finds them in the cache."""
    runtime, audio_match = request.runtime, request.audio_match
    # Without groups, a cue could not be told from a speaker's room.
    cues = request.shortcuts and "label" in source and bool(source.groups or source.independent)
    voices = lacks_ids(source) and bool(side_columns(source))
    linked = link(source, runtime, audio_match, cues=cues, voices=voices)
    probed, cue_findings = in_data(linked) if probe else (None, [])
    table, links, audio = linked.table, linked.links, linked.audio
    held_out = source.parts[-1] if source.parts else source
    held_out = held_out.take(np.flatnonzero(source.rows.index[-len(held_out) :].isin(table.rows.index)))
    column = next(iter(side_columns(table)), None)
    sides, side_names = sides_of(table, column) if column else (np.zeros(len(table), np.intp), ["all"])
    by_features = (
        not audio.rows.all() and bool(table.features) and can_tell_rows_apart(table.feature_matrix())
    )
    compared = Compared(table.groups, "path" in table, by_features, bool(audio.rows.any()), audio.altered)
    mixing = sides_mixing(linked, sides, runtime)
    is_apart = (mixing is not None and mixing.verdict == "apart") or (
        not source.parts and has_inferred_groups(table)
    )
    is_vouched = request.trust_sound and is_apart
    findings = [
        *(finding for each in source.parts or [source] for finding in each.findings),
        *linked.findings,
        *(each for part in ([table] if table.features else table.parts) for each in giveaway_findings(part)),
        *_crossings(source, table, links),
        *shared_speakers(table, sides),
        *respelt_speakers(table, sides),
        *shared_names(table, sides, audio.rows),
        *duplicate_findings(
            table, links, sides, "Keep each pair on one side of any split, or remove the repeats."
        ),
        *cue_findings,
        *mixing_findings(table, mixing, is_trusted=request.trust_sound),
        *nothing_checked(table, compared, column is not None),
        *table_gaps(table, is_vouched=is_vouched),
        *audio_gaps(table, audio, audio_match),
    ]
    pairs = [
        {**described(table, pair), "crosses": bool(sides[pair.a] != sides[pair.b])} for pair in links.pairs
    ]
    return Leakage(
        dict(zip(side_names, np.bincount(sides).tolist(), strict=True)),
        compared,
        sorted(pairs, key=lambda pair: not pair["crosses"]),
        accepting(findings, table.accepted),
        cost_of_leak(held_out, links, sides) if column else {},
        tuple(map(reading_of, source.parts or [source])),
        probed,
        mixing,
        audio.is_complete,
        partial(pairs_by_group, table, links, sides),
        tuple(file for each in source.parts or [source] for file in each.read_from),
    )


def _crossings(source: Table, readable: Table, links: Links) -> list[Finding]:
    """A clip that was skipped as unreadable still has a speaker and a path to compare."""
    found = list(crossing_findings(readable, links))
    if len(readable) < len(source):
        told = {each.code for each in found}
        found += [each for each in crossing_findings(source, recorded_links(source)) if each.code not in told]
    return found
