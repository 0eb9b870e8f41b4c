"""Listen to proposed pairs. Each verdict comes from the two clips alone."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from voxeval.audio.source import Samples
from voxeval.leakage.links import Pair
from voxeval.leakage.matching.candidates import alignments
from voxeval.leakage.matching.fingerprints import HOP, RATE, Fingerprint
from voxeval.leakage.matching.grain import pitch_ratios
from voxeval.leakage.matching.takes import Take
from voxeval.leakage.matching.warps import Grain, warped_copy
from voxeval.leakage.matching.waveforms import Agreement, same_waveform

SAME_WAVEFORM = "same-waveform"
_DECODED_WHOLE = 30.0  # seconds
_LISTENED = 1.0  # seconds to each side of the landmark that proposed a pair


class Printed(NamedTuple):
    take: Take
    fingerprint: Fingerprint


def same_waveforms(proposed: Sequence[tuple[Printed, Printed]]) -> list[Pair]:
    whole, pairs = lru_cache(8)(Take.samples), []
    for a, b in proposed:
        if found := _agreement(a, b, whole):
            lead = found.offset / RATE
            begin, end = max(0, lead), min(a.take.seconds, b.take.seconds + lead)
            overlap = (begin, end), (begin - lead, end - lead)
            pairs.append(Pair(a.take.number, b.take.number, SAME_WAVEFORM, found.strength, overlap))
    return pairs


def _agreement(a: Printed, b: Printed, whole: Callable[[Take], Samples]) -> Agreement | None:
    for offset, anchor in alignments(a.fingerprint, b.fingerprint):
        first, first_start = _excerpt(a.take, anchor * HOP, whole)
        second, second_start = _excerpt(b.take, (anchor - offset) * HOP, whole)
        if found := same_waveform(first, second, offset * HOP - first_start + second_start):
            return found._replace(offset=found.offset + first_start - second_start)
    return None


def warps(proposed: Sequence[tuple[Printed, Printed]]) -> list[Pair]:
    whole, pairs = lru_cache(8)(Take.samples), []
    grain = lru_cache(8)(lambda take, window: Grain.of(whole(take), window))
    for a, b in proposed:
        pitches = pitch_ratios(a.fingerprint.profile, b.fingerprint.profile)
        if found := warped_copy(partial(grain, a.take), partial(grain, b.take), pitches):
            pairs.append(Pair(a.take.number, b.take.number, *found))
    return pairs


def _excerpt(clip: Take, around: int, whole: Callable[[Take], Samples]) -> tuple[Samples, int]:
    """Return the samples around one, and the position of the first of them."""
    begin, end = max(0, around - int(_LISTENED * RATE)), around + int(_LISTENED * RATE)
    if clip.seconds <= _DECODED_WHOLE:
        return whole(clip)[begin:end], begin
    return clip.samples(begin / RATE, end / RATE), begin
