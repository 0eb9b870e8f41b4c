"""Find clips that come from one recording, however they were cut, coded or altered."""

import json
import os
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from xxhash import xxh3_128_digest

from voxeval.audio.decoding import VERSION
from voxeval.data.table import Table
from voxeval.features.cache import Cache
from voxeval.features.scan import clips_of
from voxeval.findings import Finding
from voxeval.leakage.crossings import background_finding, passage_finding, remainder_finding
from voxeval.leakage.links import components, edges_of_equal
from voxeval.leakage.matching import passages
from voxeval.leakage.matching.backgrounds import PAUSE
from voxeval.leakage.matching.candidates import lookalikes, sharing_landmarks
from voxeval.leakage.matching.confirming import (
    SAME_WAVEFORM,
    Fingerprinted,
    backgrounds,
    same_waveforms,
    warps,
)
from voxeval.leakage.matching.fingerprints import Fingerprint, Fingerprints
from voxeval.leakage.matching.search import Search
from voxeval.leakage.matching.takes import Take, kept_in
from voxeval.leakage.pairs import Pair
from voxeval.metrics.inputs import Array
from voxeval.runtime import Runtime

_KEY = f"matches 8 {VERSION} {Fingerprints.key}".encode()
_EXAMINED = 100  # refused pairs, for a background
_OFFSETS = 4
_PAUSES_OF_NOISE = 20  # for each pair with a plain background; more are windows of long recordings
_MOST_PASSES = 6  # each mutes the passages that the one before laid bare


class Matches(NamedTuple):
    """``findings`` tell of the common passages, which link no clips, and of the clips that are little else."""

    pairs: list[Pair]
    findings: list[Finding]


def matching_pairs(
    table: Table,
    facts: Array,
    packed: Sequence[Array],
    folder: str,
    runtime: Runtime,
    groups: Array | None = None,
) -> Matches:
    """Match one clip of each distinct content, in the order of their digests, so that row order plays no part.

    ``folder`` is a temporary one, which has whatever samples the scan has left there. Within one of the
    ``groups``, which number the rows, copies of another speed or pitch are not searched for.
    """
    digests, rows = np.unique(facts["digest"], return_index=True)
    digests, rows = digests[digests != b""], rows[digests != b""].tolist()
    if len(rows) < 2:
        return Matches([], [])
    starts = table.segments[:, 0].tolist()
    together = np.arange(len(rows)) if groups is None else pd.factorize(groups[rows])[0]
    cache, key = Cache(runtime.cache_folder), xxh3_128_digest(_KEY + digests.tobytes() + together.tobytes())
    if (stored := cache.read([key]).get(key)) is None:
        places = clips_of(table)
        clips = []
        for number, row in enumerate(rows):
            file, seconds = os.path.abspath(places[row].file), float(facts["seconds"][row])
            kept = kept_in(folder, digests[number].decode(), seconds)
            take = Take(file, starts[row], seconds, places[row].channel, number, kept)
            clips.append(Fingerprinted(take, Fingerprint.unpack(packed[row])))
        search = Search(list(clips), folder, runtime)
        linked, *told = _match(search, clips, together)
        in_pauses, backed = _faint_matches(search, linked)
        stored = json.dumps([linked + in_pauses, *told, backed]).encode()
        cache.write({key: stored})

    def in_file(clip: int, begin: float, end: float) -> tuple[int, tuple[float, float]]:
        return rows[clip], (round(starts[rows[clip]] + begin, 3), round(starts[rows[clip]] + end, 3))

    found, common, thin, backed = json.loads(stored)
    pairs = []
    for a, b, kind, strength, overlap in found:
        first, second = sorted([in_file(a, *overlap[0]), in_file(b, *overlap[1])])
        pairs.append(Pair(first[0], second[0], kind, round(strength, 3), (first[1], second[1])))
    findings = [passage_finding(table, sorted(in_file(*place) for place in each)) for each in common]
    if backed:
        findings.append(background_finding(table, sorted(rows[clip] for clip in backed)))
    if thin:
        findings.append(remainder_finding(table, sorted(rows[clip] for clip in thin)))
    return Matches(pairs, findings)


def _faint_matches(search: Search, linked: Sequence[Pair]) -> tuple[list[Pair], list[int]]:
    """Return the pairs that overlap in a pause, and the clips that share a background. Noise explains both."""
    known = {pair[:2] for pair in linked}
    in_pauses = [
        pair._replace(kind=SAME_WAVEFORM)
        for pair in search.faint.values()
        if pair.kind == PAUSE and pair[:2] not in known
    ]
    backed = [pair for pair in search.backgrounds if pair[:2] not in known]
    if len(in_pauses) <= _PAUSES_OF_NOISE * len(backed):
        in_pauses, backed = [], backed + in_pauses
    return in_pauses, sorted({clip for pair in backed for clip in pair[:2]})


def _match(
    search: Search, clips: list[Fingerprinted], together: Array
) -> tuple[list[Pair], list[list[passages.Occurrence]], list[int]]:
    """Return the pairs, the places of each common passage, and the clips with too little sound beside those."""

    def across_groups(
        prints: Sequence[Fingerprint], joined: Array, runtime: Runtime
    ) -> list[tuple[int, int]]:
        sets = components(len(prints), [edges_of_equal(joined), edges_of_equal(together)])
        return lookalikes(prints, sets, runtime)

    each_alone = np.arange(len(clips))
    muted: list[list[passages.Occurrence]] = []
    pairs = at_first = search.pairs(sharing_landmarks, same_waveforms)
    if search.faint:  # the pairs whose own sounds overlap were refused, but show a background best
        refused = [pair for pair in search.proposed if pair not in search.faint][:_EXAMINED]
        found = backgrounds([(search.clips[a], search.clips[b]) for a, b in refused])
        search.faint |= {pair[:2]: pair for pair in found}
    if search.backgrounds:  # two copies may also line up by their noise, and best
        pairs = at_first = search.pairs(sharing_landmarks, partial(same_waveforms, n_offsets=_OFFSETS))
    for _ in range(_MOST_PASSES):
        before = len(muted)
        for example in passages.suspects(search, pairs):
            if passages.is_widespread(places := passages.occurrences(search, example), each_alone):
                search.clips = passages.without(search, places)
                muted.append(places)
        if len(muted) == before:
            break
        pairs = search.pairs(sharing_landmarks, same_waveforms)
    if not muted:
        return search.pairs(across_groups, warps, pairs), [], []
    bare, thin = passages.remainders(search, clips)
    unmuted = [
        Fingerprinted(now.take._replace(muted=()), before.fingerprint)
        for now, before in zip(search.clips, clips, strict=True)
    ]
    sets, common = search.sets(pairs), []
    for places in muted:
        holders = {place.clip for place in places}
        is_spliced = bool(holders & bare) and not passages.is_everywhere(holders, len(clips))
        if not passages.is_widespread(places, sets):  # the rest of these clips matches too: they are copies
            restored = [pair for pair in at_first if pair.a in holders and pair.b in holders]
        else:
            restored = _with_bare(unmuted, holders & bare, holders if is_spliced else holders & bare)
            if not (is_spliced and restored):
                common.append(places)
        pairs = list({pair[:2]: pair for pair in (*pairs, *restored)}.values())
    pairs = search.pairs(across_groups, warps, pairs)
    holding = {place.clip for places in common for place in places}
    return _with_warped_passages(search, unmuted, common, pairs), common, sorted(thin & holding)


def _with_bare(clips: Sequence[Fingerprinted], bare: set[int], others: set[int]) -> list[Pair]:
    """Pair one clip that is nothing but a passage with others that hold it."""
    if not bare:
        return []
    one = max(sorted(bare), key=lambda number: clips[number].take.seconds)
    return same_waveforms([(clips[min(one, each)], clips[max(one, each)]) for each in sorted(others - {one})])


def _with_warped_passages(
    search: Search,
    unmuted: Sequence[Fingerprinted],
    common: Sequence[Sequence[passages.Occurrence]],
    known: list[Pair],
) -> list[Pair]:
    """Add the copies that were warped whole. Their passage is no longer the one that was muted in the original."""
    if not common:
        return known
    # Clips with the same passage would be each other's nearest neighbours, and hide such a copy.
    together = [np.array([(places[0].clip, place.clip) for place in places]) for places in common]

    def propose(prints: Sequence[Fingerprint], joined: Array, runtime: Runtime) -> list[tuple[int, int]]:
        alike = components(len(prints), [*together, edges_of_equal(joined)])
        proposed = lookalikes(prints, alike, runtime)
        return [(a, b) for a, b in proposed if search.clips[a].take.muted or search.clips[b].take.muted]

    search.clips = [
        now._replace(fingerprint=before.fingerprint)
        for now, before in zip(search.clips, unmuted, strict=True)
    ]
    return search.pairs(propose, partial(warps, unmuted=True), known)
