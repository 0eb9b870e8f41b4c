"""Recognise a passage, such as a chime or an announcement, that many unrelated clips share.

Copies, and windows that overlap in one recording, agree wherever they overlap. Clips that only share
a passage agree there, and each has a sound of its own before or after it.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import scipy.fft
from scipy.ndimage import uniform_filter1d

from voxeval.audio.source import Samples
from voxeval.features.frames import hann, windows
from voxeval.leakage.links import Pair
from voxeval.leakage.matching.confirming import Printed, agreements
from voxeval.leakage.matching.fingerprints import HOP, RATE, Fingerprint, Fingerprints
from voxeval.leakage.matching.search import Search
from voxeval.leakage.matching.takes import Take

# One clip, spliced into a few others, is a leak. So a common passage is in a share of the clips, or in very many.
_FEWEST, _SHARE, _ALWAYS_MANY = 5, 0.05, 30
_EXAMINED = 8  # pairs of each large set
_LONGEST = 120.0  # seconds of a pair that are examined, from each end of its overlap
_FRAME, _SMOOTHED = 256, 11  # samples, and frames
_LEAST_FRAMES = 8
_MARGIN = 0.08  # seconds by which smoothing may have shortened a passage
_MOST_REPEATS = 4  # in one clip


class Place(NamedTuple):
    """The seconds of a clip that hold a passage."""

    clip: int
    begin: float
    end: float


def many(n_clips: int) -> float:
    """Return in how many unrelated clips a passage must be, to be common."""
    return max(_FEWEST, min(_SHARE * n_clips, _ALWAYS_MANY))


def suspects(search: Search, pairs: Sequence[Pair]) -> list[Place]:
    """Return, for each large set that a passage seems to link, one place of that passage."""
    sets, by_set = search.sets(pairs), defaultdict(list)
    is_large = np.bincount(sets) >= many(len(sets))
    for pair in pairs:
        if is_large[sets[pair.a]]:
            by_set[sets[pair.a]].append(pair)
    found = []
    for within in by_set.values():
        examined = within[:: -(-len(within) // _EXAMINED)]
        places = [place for pair in examined if (place := _shared_part(search.clips, pair))]
        # Two clips may share more than all do, as when they go on with the same word.
        if places:
            found.append(sorted(places, key=lambda place: place.end - place.begin)[(len(places) - 1) // 2])
    return found


def occurrences(search: Search, example: Place) -> list[Place]:
    """Find a passage in every clip."""
    take = search.clips[example.clip].take
    around = (0.0, example.begin), (example.end, take.seconds)
    passage = muted(search.clips[example.clip], around)
    search.reach(range(len(search.clips)))
    locate = partial(_locate, passage, example)
    return list(search.runtime_for(search.clips).map_items(locate, search.clips, "Listening", weight=3))


def without(search: Search, places: Sequence[Place]) -> list[Printed]:
    """Return the clips with these places silent."""
    stretches = defaultdict(list)
    for clip, begin, end in places:
        stretches[clip].append((begin - _MARGIN, end + _MARGIN))
    jobs = [(clip, stretches[clip.take.number]) for clip in search.clips]
    return list(search.runtime_for(search.clips).map_items(_all_muted, jobs, "Analysing audio"))


def muted(clip: Printed, stretches: Sequence[tuple[float, float]]) -> Printed:
    take = clip.take._replace(muted=(*clip.take.muted, *stretches))
    return Printed(take, Fingerprint.unpack(Fingerprints.of(take.samples())))


def _all_muted(jobs: Sequence[tuple[Printed, list[tuple[float, float]]]]) -> list[Printed]:
    return [muted(clip, stretches) if stretches else clip for clip, stretches in jobs]


def _locate(passage: Printed, example: Place, clips: Sequence[Printed]) -> list[Place]:
    whole, places = lru_cache(8)(Take.samples), []
    for clip in clips:
        found: list[float] = []
        for agreement in agreements(passage, clip, whole, _MOST_REPEATS):
            begin = example.begin - agreement.offset / RATE
            if all(abs(begin - other) > (example.end - example.begin) / 2 for other in found):
                found.append(begin)
        for begin in found:
            end = min(clip.take.seconds, begin + example.end - example.begin)
            places.append(Place(clip.take.number, max(0, begin), end))
    return places


def _shared_part(clips: Sequence[Printed], pair: Pair) -> Place | None:
    """Return where in the first clip a pair agrees, if elsewhere each of the two has a sound of its own."""
    assert pair.overlap
    (begin, end), (other, _) = pair.overlap
    length = min(end - begin, _LONGEST)
    for skipped in dict.fromkeys([0, end - begin - length]):
        first, second = (
            clips[number].take.samples(start + skipped, start + skipped + length)
            for number, start in ((pair.a, begin), (pair.b, other))
        )
        if found := _shared_frames(first, second):
            return Place(pair.a, *(begin + skipped + frame * HOP / RATE for frame in found))
    return None


def _shared_frames(first: Samples, second: Samples) -> tuple[int, int] | None:
    length = min(len(first), len(second))
    one, other = (
        scipy.fft.rfft(windows(np.pad(side[:length], _FRAME // 2), _FRAME, HOP) * hann(_FRAME))[:, 8:112]
        for side in (first, second)
    )
    cross, in_one, in_other = (
        np.abs(uniform_filter1d(np.vecdot(*sides).astype(np.complex128), _SMOOTHED))
        for sides in ((one, other), (one, one), (other, other))
    )
    possible = np.sqrt(in_one * in_other)
    sounds = possible > 1e-6 * possible.max()
    agrees = sounds & (cross > 0.8 * possible)
    if agrees.sum() < _LEAST_FRAMES:
        return None
    # Noise that was added to copies is as loud where they agree as where they do not.
    added = np.quantile((possible - cross)[agrees], 0.25)
    differs = sounds & (cross < 0.5 * possible) & (possible > 10 * added)
    if differs.sum() < _LEAST_FRAMES:
        return None
    runs = differs.cumsum()
    frames = np.flatnonzero(agrees & (runs == np.bincount(runs[agrees]).argmax()))
    return (int(frames[0]), int(frames[-1])) if len(frames) >= _LEAST_FRAMES else None
