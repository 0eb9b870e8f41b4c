"""Added noise. The SNR is the whole clip's energy over that of the very segment which is added, so it is exact."""

import os
from abc import abstractmethod
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import fft

from voxeval.audio.alterations.base import Alteration, amplitude, norm
from voxeval.audio.decoding import decode
from voxeval.audio.settings import setting
from voxeval.audio.source import Samples
from voxeval.errors import InputError

_LOOP = 1 << 20  # samples; drawing new ones for each clip would take ten times as long as adding them
_LOWEST_HZ = 20  # under it, pink noise would spend its energy where nobody hears it
_LONGEST_SECONDS = 120  # of a noise file
_PAUSE = 1e-3  # of a noise file's level


@dataclass(frozen=True, kw_only=True)
class Noise(Alteration):
    snr: float = setting(20.0, -40, 120)

    def __call__(self, samples: Samples, rate: int, draw: int) -> Samples:
        noise = self._segment(len(samples), rate, draw)
        mixed = noise * (norm(samples) / (norm(noise) or 1) / amplitude(self.snr))
        mixed += samples
        return mixed

    @abstractmethod
    def _segment(self, length: int, rate: int, draw: int) -> Samples: ...


class WhiteNoise(Noise):
    def _segment(self, length: int, rate: int, draw: int) -> Samples:
        return _looped(_white(), draw, length)


class PinkNoise(Noise):
    def _segment(self, length: int, rate: int, draw: int) -> Samples:
        return _looped(_pink(rate), draw, length)


@dataclass(frozen=True, kw_only=True)
class RecordedNoise(Noise):
    """Each clip gets a segment of one of the ``files``."""

    files: tuple[str, ...]

    def _segment(self, length: int, rate: int, draw: int) -> Samples:
        start, choice = divmod(draw, len(self.files))
        noise, level = _recording(self.files[choice], rate, os.stat(self.files[choice]).st_mtime_ns)
        segment = _looped(noise, start, length)
        if norm(segment) > _PAUSE * level * length**0.5:
            return segment
        return _looped(noise, int(np.abs(noise).argmax()) - length // 2, length)  # a pause is no noise


def _looped(noise: Samples, start: int, length: int) -> Samples:
    start %= len(noise)
    if start + length <= len(noise):
        return noise[start : start + length]
    rounds, rest = divmod(start + length, len(noise))
    return np.concatenate([noise[start:], *[noise] * (rounds - 1), noise[:rest]])


@lru_cache(1)
def _white() -> Samples:
    return np.random.default_rng(0).standard_normal(_LOOP, np.float32)


@lru_cache(8)
def _pink(rate: int) -> Samples:
    hertz = fft.rfftfreq(_LOOP, 1 / rate).astype(np.float32)
    pink: Samples = fft.irfft(fft.rfft(_white()) * (hertz >= _LOWEST_HZ) / np.sqrt(hertz.clip(_LOWEST_HZ)))
    return pink


@lru_cache(16)
def _recording(file: str, rate: int, _modified: int) -> tuple[Samples, float]:
    """Return a file's samples and their root mean square."""
    try:
        audio = decode(file, [rate], end=_LONGEST_SECONDS)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    if audio.faults & {"silent", "channels_cancel"}:
        raise InputError(f"{file} is silent, so it cannot be added as noise. Remove it.")
    noise = audio.at(rate)
    return noise, norm(noise) / len(noise) ** 0.5
