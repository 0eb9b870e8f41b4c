"""Recognise a passage, such as a chime or an announcement, that many unrelated clips share.

Copies, and windows that overlap in one recording, agree wherever they overlap. Clips that only share
a passage agree there, and each has a sound of its own before or after it.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy.fft
from scipy.ndimage import uniform_filter1d

from voxeval.audio.source import Samples
from voxeval.features.frames import hann, windows
from voxeval.leakage.links import Pair
from voxeval.leakage.matching.candidates import alignments
from voxeval.leakage.matching.confirming import Printed
from voxeval.leakage.matching.fingerprints import HOP, RATE, Fingerprint, Fingerprints
from voxeval.leakage.matching.grain import HIGHEST, LOWEST
from voxeval.leakage.matching.neighbours import unit
from voxeval.leakage.matching.search import Search
from voxeval.leakage.matching.takes import Take
from voxeval.leakage.matching.waveforms import REACH
from voxeval.metrics.inputs import Array

# One clip, spliced into a few others, is a leak. So a common passage is in a share of the clips, or in very many.
_FEWEST, _SHARE, _ALWAYS_MANY = 5, 0.05, 30
_SAMPLED, _EXAMINED = 480, 12  # pairs of each large set
_SAME_LENGTH = 0.12  # seconds
_LONGEST = 120.0  # seconds of a pair that are examined, from each end of its overlap
_FRAME, _SMOOTHED = 256, 11  # samples, and frames
_LEAST_FRAMES = 8
_MARGIN = 0.08  # seconds by which smoothing may have shortened a passage
_LEAST_CORRELATION = 0.6
_MOST_REPEATS = 4  # in one clip


class Place(NamedTuple):
    """The seconds of a clip that hold a passage."""

    clip: int
    begin: float
    end: float


def is_widespread(places: Sequence[Place], sets: Array) -> bool:
    """Say whether a passage is in many clips, and in several unrelated ``sets`` of them."""
    holders = np.unique([place.clip for place in places]).astype(np.intp)
    return len(holders) >= _many(len(sets)) and len(np.unique(sets[holders])) >= _FEWEST


def _many(n_clips: int) -> float:
    return max(_FEWEST, min(_SHARE * n_clips, _ALWAYS_MANY))


def suspects(search: Search, pairs: Sequence[Pair]) -> list[Place]:
    """Return, for each large set that a passage seems to link, one place of that passage."""
    sets, by_set = search.sets(pairs), defaultdict(list)
    is_large = np.bincount(sets) >= _many(len(sets))
    for pair in pairs:
        if is_large[sets[pair.a]]:
            by_set[sets[pair.a]].append(pair)

    def likeness(pair: Pair) -> float:
        a, b = unit(np.stack([search.clips[number].fingerprint.profile for number in pair[:2]]))
        return float(a @ b)

    found = []
    for within in by_set.values():
        # If anything but a passage links the set, even its least alike pairs are copies.
        examined = sorted(within[:: 1 + len(within) // _SAMPLED], key=likeness)[:_EXAMINED]
        places = [place for pair in examined if (place := _shared_part(search.clips, pair))]
        # A passage has one length. What bursts of noise leave between them in copies of one clip has not.
        lengths = np.array([place.end - place.begin for place in places])
        alike = (np.abs(lengths[:, None] - lengths) <= _SAME_LENGTH).sum(axis=1)
        if places and alike.max() >= max(3, len(examined) / 3):
            found.append(places[alike.argmax()])
    return found


def occurrences(search: Search, example: Place) -> list[Place]:
    """Find a passage in every clip."""
    take = search.clips[example.clip].take
    around = (0.0, example.begin), (example.end, take.seconds)
    passage = _muted(search.clips[example.clip], around)
    search.reach(range(len(search.clips)))
    locate = partial(
        _locate, passage.fingerprint, take.samples(example.begin, example.end), round(example.begin * RATE)
    )
    return list(search.runtime_for(search.clips).map_items(locate, search.clips, "Listening", weight=3))


def without(search: Search, places: Sequence[Place]) -> list[Printed]:
    """Return the clips with these places silent."""
    stretches = defaultdict(list)
    for clip, begin, end in places:
        stretches[clip].append((begin - _MARGIN, end + _MARGIN))
    jobs = [(clip, stretches[clip.take.number]) for clip in search.clips]
    return list(search.runtime_for(search.clips).map_items(_all_muted, jobs, "Analysing audio"))


def _muted(clip: Printed, stretches: Sequence[tuple[float, float]]) -> Printed:
    take = clip.take._replace(muted=(*clip.take.muted, *stretches))
    return Printed(take, Fingerprint.unpack(Fingerprints.of(take.samples())))


def _all_muted(jobs: Sequence[tuple[Printed, list[tuple[float, float]]]]) -> list[Printed]:
    return [_muted(clip, stretches) if stretches else clip for clip, stretches in jobs]


def _locate(passage: Fingerprint, sound: Samples, start: int, clips: Sequence[Printed]) -> list[Place]:
    """``sound`` is the passage, which begins at sample ``start`` of the clip that the fingerprint is of."""
    places = []
    for take, fingerprint in clips:
        found: list[int] = []
        for offset, _ in alignments(passage, fingerprint, _MOST_REPEATS):
            near = start - offset * HOP
            if all(abs(near - other) > len(sound) / 2 for other in found):
                begin = _exactly(sound, take, near)
                found += [] if begin is None else [begin]
        places += [
            Place(take.number, max(0, begin / RATE), min(take.seconds, (begin + len(sound)) / RATE))
            for begin in found
        ]
    return places


def _exactly(sound: Samples, take: Take, near: int) -> int | None:
    """Return the sample at which a sound begins in a clip, which may cut it off, if it does near this one.

    This is laxer than the test for a copy, which a chime of a few plain tones may fail.
    """
    begin, end = max(0, near), min(near + len(sound), int(take.seconds * RATE))
    part = sound[begin - near : max(0, end - near)]
    if end - begin <= 2 * REACH or part @ part < 0.2 * (sound @ sound):
        return None
    size = scipy.fft.next_fast_len(len(part) + REACH, real=True)
    band = slice(int(size * LOWEST), int(size * HIGHEST))
    one, other = (scipy.fft.rfft(side, size)[band] for side in (part, take.samples(begin / RATE, end / RATE)))
    correlations = np.abs(
        scipy.fft.ifft(other * one.conj(), size, norm="forward")[np.arange(-REACH, REACH + 1)]
    )
    is_there = correlations.max() > _LEAST_CORRELATION * np.linalg.norm(one) * np.linalg.norm(other)
    return near + int(correlations.argmax()) - REACH if is_there else None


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
    sounds = possible > 1e-11 * possible.max()  # the quiet ends of a passage would match too
    agrees = sounds & (cross > 0.8 * possible)
    if agrees.sum() < _LEAST_FRAMES:
        return None
    # Noise that was added to copies is as loud where they agree as where they do not.
    added = np.quantile((possible - cross)[agrees], 0.25)
    differs = sounds & (cross < 0.4 * possible) & (np.minimum(in_one, in_other) > 10 * added)
    if differs.sum() < _LEAST_FRAMES:
        return None
    runs = differs.cumsum()
    frames = np.flatnonzero(agrees & (runs == np.bincount(runs[agrees]).argmax()))
    return (int(frames[0]), int(frames[-1])) if len(frames) >= _LEAST_FRAMES else None
