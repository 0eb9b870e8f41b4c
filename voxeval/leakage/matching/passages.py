"""Recognise a passage, such as a chime or an announcement, that many unrelated clips share.

Copies, and windows that overlap in one recording, agree wherever they overlap. Clips that only share
a passage agree there, and each has a sound of its own before or after it.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np
import scipy.fft

from voxeval.audio.source import Samples
from voxeval.features.frames import hann, windows
from voxeval.leakage.matching.candidates import alignments
from voxeval.leakage.matching.confirming import Fingerprinted, likeliest_lead, overlap_at
from voxeval.leakage.matching.fingerprints import HOP, RATE, Fingerprint, Fingerprints
from voxeval.leakage.matching.grain import HIGHEST, LOWEST
from voxeval.leakage.matching.neighbours import unit
from voxeval.leakage.matching.overlaps import CrossSpectra, shared_part
from voxeval.leakage.matching.search import Search
from voxeval.leakage.matching.takes import Take, outside
from voxeval.leakage.matching.waveforms import REACH
from voxeval.leakage.pairs import Pair
from voxeval.metrics.inputs import Array

# One clip, spliced into a few others, is a leak. So a common passage is in a share of the clips, or in very many.
_FEWEST, _SHARE, _ALWAYS_MANY = 5, 0.05, 30
_SAMPLED, _EXAMINED = 480, 12  # pairs of each large set
_SAME_LENGTH = 0.12  # seconds
_LONGEST = 120.0  # seconds of a pair that are examined, from each end of its overlap
_MARGIN = 0.08  # seconds by which smoothing may have shortened a passage
_LEAST_CORRELATION = 0.6
_MOST_REPEATS = 4  # in one clip
_LEAST_UNCONFIRMED, _STEADY = 0.4, 0.9  # seconds, and the likeness of the spectra of two halves
_FEW_LANDMARKS = 3  # a clip with more outside its passages has sound enough
_BARE, _LEAST_LEFT = 0.04, 0.2  # sound beside a clip's passages: as a share of them, and in seconds


class Occurrence(NamedTuple):
    """The seconds of a clip that hold a passage."""

    clip: int
    begin: float
    end: float


def is_widespread(places: Sequence[Occurrence], sets: Array) -> bool:
    """Say whether a passage is in many clips, and in several unrelated ``sets`` of them."""
    holders = np.unique([place.clip for place in places]).astype(np.intp)
    return len(holders) >= _many(len(sets)) and len(np.unique(sets[holders])) >= _FEWEST


def _many(n_clips: int) -> float:
    return max(_FEWEST, min(_SHARE * n_clips, _ALWAYS_MANY))


def suspects(search: Search, pairs: Sequence[Pair]) -> list[Occurrence]:
    """Return, one place of each passage that seems to link a large set, or to mislead the search."""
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
        leads = {pair[:2]: pair.overlap[0][0] - pair.overlap[1][0] for pair in examined if pair.overlap}
        found += _recurring(search.clips, leads) or _recurring(search.clips, _past_the_hub(leads))
    if found or len(sets) < _FEWEST or search.backgrounds:  # any stretch of a background would seem a passage
        return found
    # A passage of plain tones, or a short one beside other sound, is often proposed but seldom confirmed.
    refused = list(islice(((a, b) for a, b in search.proposed if sets[a] != sets[b]), _EXAMINED))
    likeliest = {(a, b): likeliest_lead(search.clips[a], search.clips[b]) for a, b in refused}
    return [place for place in _recurring(search.clips, likeliest) if _is_distinct(search.clips, place)]


def _is_distinct(clips: Sequence[Fingerprinted], place: Occurrence) -> bool:
    """Say whether a stretch lasts and changes. Unrelated clips also agree for a moment, or in a hum."""
    if place.end - place.begin < _LEAST_UNCONFIRMED:
        return False
    samples = clips[place.clip].take.samples(place.begin + _MARGIN, place.end - _MARGIN)
    halves = samples[: len(samples) // 2 * 2].reshape(2, -1)
    one, other = unit(
        np.abs(scipy.fft.rfft(halves * hann(halves.shape[1])))[:, int(halves.shape[1] * LOWEST) :]
    )
    return bool(one @ other < _STEADY)


def _past_the_hub(leads: Mapping[tuple[int, int], float]) -> dict[tuple[int, int], float]:
    """Line up the partners of a clip that is in most pairs. It may be the bare passage, and differ from none."""
    hub, count = Counter(chain(*leads)).most_common(1)[0]
    partners = [(a, lead) if b == hub else (b, -lead) for (a, b), lead in leads.items() if hub in (a, b)]
    return (
        {(a, b): one - other for (a, one), (b, other) in pairwise(partners)} if count > len(leads) / 2 else {}
    )


def _recurring(
    clips: Sequence[Fingerprinted], leads: Mapping[tuple[int, int], float | None]
) -> list[Occurrence]:
    """Return one place of the passage that many of these pairs share, if there is one."""
    places = [
        place
        for (a, b), lead in leads.items()
        if lead is not None and (place := _shared_part(clips[a].take, clips[b].take, lead))
    ]
    # A passage has one length. What bursts of noise leave between them in copies of one clip has not.
    lengths = np.array([place.end - place.begin for place in places])
    alike = (np.abs(lengths[:, None] - lengths) <= _SAME_LENGTH).sum(axis=1)
    return [places[alike.argmax()]] if places and alike.max() >= max(3, len(leads) / 3) else []


def is_everywhere(holders: Collection[int], n_clips: int) -> bool:
    """Say whether a passage is in too many clips to be one clip that was spliced into the others."""
    return len(holders) >= _ALWAYS_MANY or len(holders) > n_clips / 2


def remainders(search: Search, unmuted: Sequence[Fingerprinted]) -> tuple[set[int], set[int]]:
    """Return the clips that are all but nothing without their passages, and all that have too little to match."""
    doubtful = [
        clip.take
        for clip, before in zip(search.clips, unmuted, strict=True)
        if clip.take.muted
        and outside(clip.take.muted, before.fingerprint.frames * HOP / RATE).sum() <= _FEW_LANDMARKS
    ]
    left = search.runtime_for(search.clips).map_items(_sound_left, doubtful, "Listening")
    bare, thin = set(), set()
    for take, seconds in zip(doubtful, left, strict=True):
        if seconds <= _BARE * sum(end - begin for begin, end in take.muted):
            bare.add(take.number)
        if seconds < _LEAST_LEFT:
            thin.add(take.number)
    return bare, thin | bare


def _sound_left(takes: Sequence[Take]) -> list[float]:
    """Return the seconds of each clip that sound outside its passages. A faint, steady noise is no sound."""
    seconds: list[float] = []
    for take in takes:
        frames = windows(np.pad(take._replace(muted=()).samples(), (0, 2 * HOP)), 2 * HOP, HOP)
        energy = frames.var(axis=1)
        left = energy[:-1][outside(take.muted, np.arange(len(energy) - 1) * HOP / RATE)]
        floor = np.quantile(left, 0.1) if len(left) else 0
        least = np.clip(10 * floor, energy.max() / 1e6, energy.max() / 300)
        seconds.append(int((left > least).sum()) * HOP / RATE)
    return seconds


def occurrences(search: Search, example: Occurrence) -> list[Occurrence]:
    """Find a passage in every clip."""
    take = search.clips[example.clip].take
    around = (0.0, example.begin), (example.end, take.seconds)
    passage = _muted(search.clips[example.clip], around)
    search.reach(range(len(search.clips)))
    locate = partial(
        _locate, passage.fingerprint, take.samples(example.begin, example.end), round(example.begin * RATE)
    )
    return list(search.runtime_for(search.clips).map_items(locate, search.clips, "Listening", weight=3))


def without(search: Search, places: Sequence[Occurrence]) -> list[Fingerprinted]:
    """Return the clips with these places silent."""
    stretches = defaultdict(list)
    for clip, begin, end in places:
        stretches[clip].append((begin - _MARGIN, end + _MARGIN))
    jobs = [(clip, stretches[clip.take.number]) for clip in search.clips]
    return list(search.runtime_for(search.clips).map_items(_all_muted, jobs, "Analysing audio"))


def _muted(clip: Fingerprinted, stretches: Sequence[tuple[float, float]]) -> Fingerprinted:
    take = clip.take._replace(muted=(*clip.take.muted, *stretches))
    return Fingerprinted(take, Fingerprint.unpack(Fingerprints.of(take.samples())))


def _all_muted(jobs: Sequence[tuple[Fingerprinted, list[tuple[float, float]]]]) -> list[Fingerprinted]:
    return [_muted(clip, stretches) if stretches else clip for clip, stretches in jobs]


def _locate(
    passage: Fingerprint, sound: Samples, start: int, clips: Sequence[Fingerprinted]
) -> list[Occurrence]:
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
            Occurrence(take.number, max(0, begin / RATE), min(take.seconds, (begin + len(sound)) / RATE))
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


def _shared_part(a: Take, b: Take, lead: float) -> Occurrence | None:
    """Return where in the first clip two agree, if elsewhere each has a sound of its own."""
    begin, end = overlap_at(a, b, lead)
    length = min(end - begin, _LONGEST)
    for start in dict.fromkeys([begin, begin + (end - begin - length)] if length > 0 else []):
        first, second = a.samples(start, start + length), b.samples(start - lead, start - lead + length)
        if found := shared_part(CrossSpectra.of(first, second)):
            return Occurrence(a.number, start + found.begin, start + found.end)
    return None
