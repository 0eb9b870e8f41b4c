"""Give a clip one cue of another clip, the donor, and leave the rest of it as it is."""

from collections.abc import Callable

import numpy as np

from voxeval.audio.source import Samples
from voxeval.features.frames import windows
from voxeval.features.mel import non_silent_span

_FRAME_SECONDS, _PAUSE_SECONDS = 0.025, 0.1


def _level(own: Samples, donor: Samples, rate: int) -> Samples:
    return own * _ratio(donor, own)


def _length(own: Samples, donor: Samples, rate: int) -> Samples:
    """A clip that must grow is repeated, which adds no silence."""
    return np.resize(own[max(len(own) - len(donor), 0) // 2 :], len(donor))


def _silence(own: Samples, donor: Samples, rate: int) -> Samples:
    frame = round(rate * _FRAME_SECONDS)
    kept, left = (non_silent_span(each, frame, frame // 2) for each in (own, donor))
    donor = donor * _ratio(own[kept], donor[left])
    return np.concatenate([donor[: left.start], own[kept], donor[left.stop :]])


def _background(own: Samples, donor: Samples, rate: int) -> Samples:
    """The donor's quietest stretch is added in a loop. The clip's own background cannot be taken out."""
    length = min(round(rate * _PAUSE_SECONDS), len(donor))
    stretches = windows(donor, length, max(length // 4, 1))
    pause = stretches[np.vecdot(stretches, stretches).argmin()]
    looped = np.resize(np.append(pause, pause[::-1]), len(own))
    return np.asarray(own + looped * _ratio(own, donor), np.float32)


def _ratio(one: Samples, other: Samples) -> np.float32:
    return np.float32(one.std() / (other.std() or 1))


SWAPS: dict[str, Callable[[Samples, Samples, int], Samples]] = {
    "background": _background,
    "silence": _silence,
    "level": _level,
    "length": _length,
}
