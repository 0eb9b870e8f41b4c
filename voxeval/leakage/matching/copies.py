"""Find clips that come from one recording, however they were cut, coded or altered."""

import json
import os
import tempfile
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from xxhash import xxh3_128_digest

from voxeval.audio.decoding import VERSION
from voxeval.audio.source import Samples
from voxeval.data.table import Table
from voxeval.features.cache import Cache
from voxeval.features.scan import clips_of
from voxeval.leakage.links import Pair, components, edges_of
from voxeval.leakage.matching.candidates import alignments, lookalikes
from voxeval.leakage.matching.fingerprints import HOP, RATE, Fingerprint, Fingerprints
from voxeval.leakage.matching.takes import Take, set_aside
from voxeval.leakage.matching.warps import Texture, warped_copy
from voxeval.leakage.matching.waveforms import same_waveform
from voxeval.metrics.inputs import Array
from voxeval.runtime import Runtime

_KEY = f"matches 2 {VERSION} {Fingerprints.key}".encode()
_ROUNDS = 4
_DECODED_WHOLE = 30.0  # seconds
_LISTENED = 1.0  # seconds to each side of the landmark that proposed a pair


def matching_pairs(table: Table, facts: Array, packed: Sequence[Array], runtime: Runtime) -> list[Pair]:
    """Match one clip of each distinct content, in the order of their digests, so that row order plays no part."""
    digests, rows = np.unique(facts["digest"], return_index=True)
    digests, rows = digests[digests != b""], rows[digests != b""].tolist()
    if len(rows) < 2:
        return []
    starts = table.segments[:, 0].tolist()
    cache, key = Cache(runtime.cache_folder), xxh3_128_digest(_KEY + digests.tobytes())
    if (stored := cache.read([key]).get(key)) is None:
        places = clips_of(table)
        clips = [
            Take(
                os.path.abspath(places[row].file),
                starts[row],
                float(facts["seconds"][row]),
                places[row].channel,
                number,
            )
            for number, row in enumerate(rows)
        ]
        prints = [Fingerprint.unpack(packed[row]) for row in rows]
        with tempfile.TemporaryDirectory(prefix="voxeval-") as folder:
            stored = json.dumps(_match(clips, prints, folder, runtime)).encode()
        cache.write({key: stored})
    pairs = []
    for a, b, kind, strength, overlap in json.loads(stored):
        sides = sorted(
            (rows[clip], (round(starts[rows[clip]] + begin, 3), round(starts[rows[clip]] + end, 3)))
            for clip, (begin, end) in zip((a, b), overlap, strict=True)
        )
        pairs.append(Pair(sides[0][0], sides[1][0], kind, round(strength, 3), (sides[0][1], sides[1][1])))
    return pairs


def _match(clips: list[Take], prints: list[Fingerprint], folder: str, runtime: Runtime) -> list[Pair]:
    pairs: dict[tuple[int, int], Pair] = {}
    tried: set[tuple[int, ...]] = set()
    for propose, confirm in ((alignments, _same_waveforms), (lookalikes, _warps)):
        # Many copies of one clip are each other's nearest neighbours, and hide a more distant copy.
        # So while large sets form, look again beyond each set.
        for _ in range(_ROUNDS):
            joined = components(len(clips), [edges_of(pairs.values())])
            proposed = [each for each in propose(prints, joined, runtime.local) if each not in tried]
            tried.update(proposed)
            needed = sorted({number for each in proposed for number in each[:2]})
            for take in set_aside([clips[number] for number in needed], folder, runtime):
                clips[take.number] = take
            jobs: list[Any] = [(clips[a], clips[b], *rest) for a, b, *rest in proposed]
            # A cluster does not see this machine's temporary folder.
            where = runtime.local if any(clips[number].stored for number in needed) else runtime
            found = sorted(
                where.map_items(confirm, jobs, "Listening", weight=3), key=lambda pair: pair.strength
            )
            pairs |= {pair[:2]: pair for pair in found}
            if not found or np.bincount(components(len(clips), [edges_of(pairs.values())])).max() < 3:
                break
    return list(pairs.values())


def _excerpt(clip: Take, around: int, whole: Callable[[Take], Samples]) -> tuple[Samples, int]:
    """Return the samples around one, and the position of the first of them."""
    begin, end = max(0, around - int(_LISTENED * RATE)), around + int(_LISTENED * RATE)
    if clip.seconds <= _DECODED_WHOLE:
        return whole(clip)[begin:end], begin
    return clip.samples(begin / RATE, end / RATE), begin


def _same_waveforms(proposed: Sequence[tuple[Take, Take, int, int]]) -> list[Pair]:
    whole, pairs = lru_cache(8)(Take.samples), []
    for a, b, offset, anchor in proposed:
        first, first_start = _excerpt(a, anchor * HOP, whole)
        second, second_start = _excerpt(b, (anchor - offset) * HOP, whole)
        if found := same_waveform(first, second, offset * HOP - first_start + second_start):
            lead = (found.offset + first_start - second_start) / RATE
            begin, end = max(0, lead), min(a.seconds, b.seconds + lead)
            overlap = (begin, end), (begin - lead, end - lead)
            pairs.append(Pair(a.number, b.number, "same-waveform", found.strength, overlap))
    return pairs


def _warps(similar: Sequence[tuple[Take, Take]]) -> list[Pair]:
    texture, pairs = lru_cache(8)(lambda clip: Texture.of(clip.samples())), []
    for a, b in similar:
        if found := warped_copy(texture(a), texture(b)):
            in_a, in_b = ((float(begin * HOP / RATE), float(end * HOP / RATE)) for begin, end in found[2:])
            pairs.append(Pair(a.number, b.number, found.kind, found.strength, (in_a, in_b)))
    return pairs
