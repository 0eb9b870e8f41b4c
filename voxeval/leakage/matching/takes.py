"""Reach any part of any clip quickly, as matching listens to pairs in no order."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from voxeval.audio.decoding import Clip, decode, decode_all, seeks
from voxeval.audio.gathering import Audio
from voxeval.audio.source import Samples
from voxeval.errors import InputError
from voxeval.leakage.matching.fingerprints import RATE, Fingerprints
from voxeval.metrics.inputs import Array
from voxeval.runtime import Runtime

_KEPT_SAMPLES = 1 << 27  # of all clips together, which then take 512 MB on disk
_NEAR = 30.0  # seconds into a file: up to here, decoding from its start for each pair is cheap


class Take(NamedTuple):
    """A clip to match. ``stored`` is a file of its raw samples, if they were set aside.

    The ``muted`` stretches, in seconds, are given as silence.
    """

    file: str
    start: float
    seconds: float
    channel: int | None
    number: int
    stored: str = ""
    muted: tuple[tuple[float, float], ...] = ()

    def samples(self, begin: float = 0.0, end: float = np.inf) -> Samples:
        end = min(end, self.seconds)
        if self.stored:
            first, last = round(begin * RATE), round(end * RATE)
            samples = np.fromfile(self.stored, np.float32, max(0, last - first), offset=4 * first)
        else:
            samples = decode(self.file, [RATE], self.start + begin, self.start + end, self.channel).at(RATE)
        for stretch in self.muted:
            first, last = (max(0, round((seconds - begin) * RATE)) for seconds in stretch)
            samples[first:last] = 0
        return samples


class KeepingFingerprints(Fingerprints):
    """Also leaves each short clip's samples in a folder, as reading them is far quicker than decoding again."""

    def __init__(self, folder: str, n_clips: int) -> None:
        self._folder, self._longest = folder, min(_KEPT_SAMPLES // n_clips, _NEAR * RATE)

    def __call__(self, audio: Audio) -> Array:
        if audio.digest and audio.length * RATE / audio.rate <= self._longest:
            # An exact copy may be there already, and without room the clip is simply decoded again.
            with suppress(OSError), open(Path(self._folder, audio.digest), "xb") as file:
                file.write(audio.at(RATE).data)
        return super().__call__(audio)


def kept_in(folder: str, digest: str, seconds: float) -> str:
    """Return the file of a clip's samples, if it was written whole."""
    file = Path(folder, digest)
    return str(file) if file.is_file() and abs(file.stat().st_size / 4 - seconds * RATE) <= 1 else ""


def outside(stretches: Sequence[tuple[float, float]], seconds: Array) -> Array:
    """Mark the moments that lie in none of the stretches."""
    marked = np.full(len(seconds), True)
    for begin, end in stretches:
        marked &= (seconds < begin) | (seconds > end)
    return marked


def set_aside(takes: Sequence[Take], folder: str, runtime: Runtime) -> list[Take]:
    """Decode into a folder the takes that lie deep in a file which cannot seek, and return those."""
    by_file: dict[str, list[Take]] = defaultdict(list)
    for take in takes:
        if not take.stored and take.start + take.seconds > _NEAR:
            by_file[take.file].append(take)
    written = runtime.local.map(partial(_write, folder), list(by_file.values()), "Decoding")
    return [take for of_file in written for take in of_file]


def _write(folder: str, takes: list[Take]) -> list[Take]:
    if seeks(takes[0].file):
        return []
    takes = [take._replace(stored=str(Path(folder, str(take.number)))) for take in takes]
    clips = [Clip(take.file, take.start, take.start + take.seconds, take.channel) for take in takes]
    for index, audio in decode_all(clips, [RATE]):
        if isinstance(audio, InputError):
            raise InputError(f"{takes[index].file}: {audio}")
        audio.at(RATE).tofile(takes[index].stored)
    return takes
