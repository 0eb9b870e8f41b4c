"""Alterations that are a convolution. Each keeps the clip's length and timing."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from voxeval.audio.alterations.base import Alteration, amplitude, at_level_of, norm
from voxeval.audio.settings import setting
from voxeval.audio.source import Samples
from voxeval.errors import InputError
from voxeval.metrics.inputs import Array

_FILTER_SECONDS = 0.032  # which gives edges about 100 Hz wide
_FLAT_UNDER_HZ = 100
_ROOMS = 8


class _Kernel(NamedTuple):
    """An impulse response, kept as its spectrum. ``delay`` is the tap that stands for no delay."""

    spectrum: Array
    n_taps: int
    delay: int

    @classmethod
    def of(cls, taps: Array, delay: int = 0) -> "_Kernel":
        block = 2 * fft.next_fast_len(max(len(taps), 1024), real=True)
        return cls(fft.rfft(taps.astype(np.float32), block), len(taps), delay)

    @classmethod
    def with_response(cls, gain_at: Callable[[Array], Array], rate: int) -> "_Kernel":
        """Design a filter of linear phase from its gain at each frequency."""
        half = round(_FILTER_SECONDS * rate / 2)
        ideal = fft.irfft(gain_at(fft.rfftfreq(32 * half, 1 / rate)))
        return cls.of(np.roll(ideal, half)[: 2 * half + 1] * np.hanning(2 * half + 1), half)

    def applied(self, samples: Samples) -> Samples:
        """Overlap and save. Many short transforms at once are faster than one long one."""
        block, overlap = 2 * (len(self.spectrum) - 1), self.n_taps - 1
        hop, start = block - overlap, overlap - self.delay
        padded = np.zeros(-(-len(samples) // hop) * hop + overlap, np.float32)
        padded[start : start + len(samples)] = samples
        spectra = fft.rfft(sliding_window_view(padded, block)[::hop])
        spectra *= self.spectrum
        filtered: Samples = fft.irfft(spectra, overwrite_x=True)[:, overlap:].ravel()
        return filtered[: len(samples)]


@dataclass(frozen=True, kw_only=True)
class Telephone(Alteration):
    low: float = setting(300.0, 100, 20_000)
    high: float = setting(3400.0, 200, 20_000)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.low >= self.high:
            raise InputError(f"low is {self.low:g} Hz and high is {self.high:g} Hz. Put low under high.")

    def __call__(self, samples: Samples, rate: int, draw: int) -> Samples:
        return _band(self.low, self.high, rate).applied(samples)


@dataclass(frozen=True, kw_only=True)
class Tilt(Alteration):
    db_per_octave: float = setting(-3.0, -12, 12)

    def __call__(self, samples: Samples, rate: int, draw: int) -> Samples:
        return at_level_of(samples, _slope(self.db_per_octave, rate).applied(samples))


@dataclass(frozen=True, kw_only=True)
class Reverb(Alteration):
    """The direct sound, and noise that dies away by 60 dB in ``rt60`` seconds.

    ``drr`` is the direct sound's energy over the reverberation's, in decibels.
    """

    rt60: float = setting(0.5, 0.05, 10)
    drr: float = setting(0.0, -30, 30)

    def __call__(self, samples: Samples, rate: int, draw: int) -> Samples:
        return at_level_of(samples, _room(self.rt60, self.drr, rate, draw % _ROOMS).applied(samples))


@lru_cache(16)
def _band(low: float, high: float, rate: int) -> _Kernel:
    return _Kernel.with_response(lambda hertz: ((low <= hertz) & (hertz <= high)).astype(float), rate)


@lru_cache(16)
def _slope(db_per_octave: float, rate: int) -> _Kernel:
    return _Kernel.with_response(
        lambda hertz: amplitude(db_per_octave) ** np.log2(hertz.clip(_FLAT_UNDER_HZ) / 1000), rate
    )


@lru_cache(8 * _ROOMS)
def _room(rt60: float, drr: float, rate: int, room: int) -> _Kernel:
    length = round(rt60 * rate)
    tail = np.random.default_rng(room).standard_normal(length - 1, np.float32)
    tail *= np.geomspace(1, amplitude(-60), length - 1)
    return _Kernel.of(np.concatenate([[amplitude(drr)], tail / norm(tail)]))
