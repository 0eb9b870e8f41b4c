"""Changes of pitch or of tempo alone, by librosa's phase vocoder. Each keeps the clip's level."""

import math
from dataclasses import dataclass

import numpy as np

from voxeval.audio.alterations.base import Alteration, at_level_of, with_length
from voxeval.audio.librosa_import import import_librosa
from voxeval.audio.settings import setting
from voxeval.audio.source import Samples
from voxeval.metrics.inputs import Floats

_WINDOW_SECONDS = 0.05  # librosa's own 2,048 samples would smear a quarter of a second at 8 kHz


@dataclass(frozen=True, kw_only=True)
class Pitch(Alteration):
    semitones: float = setting(1.0, -12, 12)

    def __call__(self, samples: Samples, rate: int, draw: int) -> Samples:
        if self.semitones == 0:
            return samples
        effects, n_fft = import_librosa().effects, _window(rate)
        shifted = effects.pitch_shift(_padded(samples, n_fft), sr=rate, n_steps=self.semitones, n_fft=n_fft)
        return at_level_of(samples, shifted[: len(samples)].astype(np.float32))


@dataclass(frozen=True, kw_only=True)
class Tempo(Alteration):
    """The clip is played ``rate`` times as fast."""

    rate: float = setting(1.1, 0.25, 4)

    def __call__(self, samples: Samples, rate: int, draw: int) -> Samples:
        if self.rate == 1:
            return samples
        effects, n_fft = import_librosa().effects, _window(rate)
        length = max(1, round(len(samples) / self.rate))
        stretched = effects.time_stretch(_padded(samples, n_fft), rate=self.rate, n_fft=n_fft)
        # The level is the energy for each sample, so the whole energy grows with the length.
        return at_level_of(samples, stretched[:length].astype(np.float32)) * math.sqrt(length / len(samples))


def _window(rate: int) -> int:
    return 1 << round(math.log2(_WINDOW_SECONDS * rate))


def _padded(samples: Samples, n_fft: int) -> Floats:
    """librosa warns of a clip shorter than its window. In float32, its phases would drift over a long one."""
    return with_length(samples, max(len(samples), n_fft)).astype(np.float64)
