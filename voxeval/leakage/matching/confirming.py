"""Listen to proposed pairs. Each verdict comes from the two clips alone."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from voxeval.audio.source import Samples
from voxeval.leakage.matching.backgrounds import BACKGROUND, faint_kind
from voxeval.leakage.matching.candidates import alignments
from voxeval.leakage.matching.fingerprints import HOP, RATE, Fingerprint
from voxeval.leakage.matching.grain import pitch_ratios
from voxeval.leakage.matching.overlaps import CrossSpectra, loudest_power, shared_part
from voxeval.leakage.matching.takes import Take
from voxeval.leakage.matching.warps import Grain, warped_copy
from voxeval.leakage.matching.waveforms import exact_offset, same_waveform
from voxeval.leakage.pairs import Pair

SAME_WAVEFORM = "same-waveform"
_DECODED_WHOLE = 30.0  # seconds
_LISTENED = 1.0  # seconds to each side of the landmark that proposed a pair

_Whole = Callable[[Take], Samples]


class Fingerprinted(NamedTuple):
    take: Take
    fingerprint: Fingerprint


def same_waveforms(proposed: Sequence[tuple[Fingerprinted, Fingerprinted]], n_offsets: int = 1) -> list[Pair]:
    """A match that is only faint gives way to one at another of the likeliest offsets."""
    whole, pairs = lru_cache(8)(Take.samples), []
    for a, b in proposed:
        pair = None
        for first, second, offset, moved, anchor in _excerpts(a, b, whole, n_offsets):
            if found := same_waveform(first, second, offset):
                pair = _pair(a.take, b.take, found.offset + moved, found.strength, anchor, whole)
                if pair.kind == SAME_WAVEFORM:
                    break
        pairs += [pair] if pair else []
    return pairs


def likeliest_lead(a: Fingerprinted, b: Fingerprinted) -> float | None:
    """Return how many seconds later ``a`` has whatever the two clips may share."""
    for first, second, offset, moved, _ in _excerpts(a, b, Take.samples):
        return (exact_offset(first, second, offset) + moved) / RATE
    return None


def overlap_at(a: Take, b: Take, lead: float) -> tuple[float, float]:
    """Return the seconds of ``a`` that ``b`` covers if it starts at ``lead``."""
    return max(0, lead), min(a.seconds, b.seconds + lead)


def _excerpts(
    a: Fingerprinted, b: Fingerprinted, whole: _Whole, n_offsets: int = 1
) -> Iterator[tuple[Samples, Samples, int, int, int]]:
    """Yield two excerpts, their offset, what the clips' offset adds to that, and their middle in ``a``."""
    for offset, anchor in alignments(a.fingerprint, b.fingerprint, n_offsets):
        first, first_start = _excerpt(a.take, anchor * HOP, whole)
        second, second_start = _excerpt(b.take, (anchor - offset) * HOP, whole)
        moved = first_start - second_start
        yield first, second, offset * HOP - moved, moved, anchor * HOP


def _pair(a: Take, b: Take, offset: int, strength: float, anchor: int, whole: _Whole) -> Pair:
    """Where each clip has a sound of its own, that is left out of the seconds and lowers the strength."""
    lead, most = offset / RATE, int(_DECODED_WHOLE * RATE)
    begin, end = overlap_at(a, b, lead)
    start = max(0, offset, min(anchor - most // 2, int(end * RATE) - most))
    stop, length = min(start + most, int(end * RATE)), end - begin
    spectra = CrossSpectra.of(
        _samples(a, start, stop, whole), _samples(b, start - offset, stop - offset, whole)
    )

    def loudest() -> tuple[float, float]:
        one, other = (
            loudest_power(_samples(clip, max(0, middle - most), middle + most, whole))
            for clip, middle in ((a, anchor), (b, anchor - offset))
        )
        return one, other

    if part := shared_part(spectra):
        begin = start / RATE + part.begin if part.differs_before else begin
        end = start / RATE + part.end if part.differs_after else end
    overlap = (begin, end), (begin - lead, end - lead)
    return Pair(
        a.number,
        b.number,
        faint_kind(spectra, loudest) or SAME_WAVEFORM,
        strength * (end - begin) / length,
        overlap,
    )


def warps(proposed: Sequence[tuple[Fingerprinted, Fingerprinted]], *, unmuted: bool = False) -> list[Pair]:
    """``unmuted`` lines the clips up with their common passages. They must still agree outside those."""
    whole, pairs = lru_cache(8)(Take.samples), []

    @lru_cache(8)
    def grain(take: Take, window: int) -> Grain:
        if unmuted:
            return Grain.of(whole(take._replace(muted=())), window, take.muted)
        return Grain.of(whole(take), window)

    for a, b in proposed:
        pitches = pitch_ratios(a.fingerprint.profile, b.fingerprint.profile)
        if found := warped_copy(partial(grain, a.take), partial(grain, b.take), pitches):
            pairs.append(_background(a, b, whole) or Pair(a.take.number, b.take.number, *found))
    return pairs


def backgrounds(proposed: Sequence[tuple[Fingerprinted, Fingerprinted]]) -> list[Pair]:
    whole = lru_cache(8)(Take.samples)
    return [pair for a, b in proposed if (pair := _background(a, b, whole))]


def _background(a: Fingerprinted, b: Fingerprinted, whole: _Whole) -> Pair | None:
    """Ask only whether two clips share a background, which also makes their spectrograms alike."""
    takes = a.take._replace(muted=()), b.take._replace(muted=())
    for first, second, offset, moved, anchor in _excerpts(a, b, whole):
        pair = _pair(*takes, exact_offset(first, second, offset) + moved, 0.0, anchor, whole)
        if pair.kind == BACKGROUND:
            return pair
    return None


def _excerpt(clip: Take, around: int, whole: _Whole) -> tuple[Samples, int]:
    """Return the samples around one, and the position of the first of them."""
    begin, end = max(0, around - int(_LISTENED * RATE)), around + int(_LISTENED * RATE)
    return _samples(clip, begin, end, whole), begin


def _samples(clip: Take, begin: int, end: int, whole: _Whole) -> Samples:
    return (
        whole(clip)[begin:end] if clip.seconds <= _DECODED_WHOLE else clip.samples(begin / RATE, end / RATE)
    )
