"""What is kept of each clip to find its copies. Fingerprints only propose; the audio confirms.

A *landmark* is the fine spectral pattern around a moment. It survives cutting, coding and noise.
The *outline* is how the whole clip's spectrum moves, on axes that a change of speed or pitch leaves alone.
The *profile* is its grain, summed over time.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import scipy.fft
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, uniform_filter1d

from voxeval.audio.gathering import Audio
from voxeval.audio.source import Samples
from voxeval.audio.spool import Sliceable
from voxeval.features import frames as framing
from voxeval.leakage.matching.grain import PROFILE_POINTS, profile_of
from voxeval.metrics.inputs import Array

RATE = 8000  # every copy has this band, even one that went through a telephone
HOP = 80
WINDOW = 512
BINS = 224

_STRETCH, _AROUND = 3000, 300  # frames: a long clip is taken 30 seconds at a time, with 3 to each side
_PATCH_BINS = slice(16, 176)
_SHORT = 100  # loud frames; a clip of fewer may be cut anywhere between its peaks
_OUTLINE_STEPS, _OUTLINE_TERMS = 24, 8
_OUTLINE_TIMES = np.linspace(-2, 2, _OUTLINE_STEPS)  # in standard deviations from the centre
_WITHOUT_TREND = np.eye(_OUTLINE_STEPS) - gaussian_filter1d(
    np.eye(_OUTLINE_STEPS), _OUTLINE_STEPS / 8, axis=0
)
_LANDMARK = np.dtype([("frame", "<i4"), ("patch", "i1", 160)])
_HEADER = np.dtype(
    [
        ("span", "<f4"),
        ("outline", "i1", 2 * _OUTLINE_STEPS * _OUTLINE_TERMS),
        ("profile", "i1", PROFILE_POINTS),
    ]
)


class Fingerprint(NamedTuple):
    """``span`` is how many frames the sound covers. Only the direction of the vectors counts."""

    frames: Array
    patches: Array
    span: float
    outline: Array
    profile: Array

    @classmethod
    def unpack(cls, packed: Array) -> "Fingerprint":
        header = packed[: _HEADER.itemsize].view(_HEADER)[0]
        landmarks = packed[_HEADER.itemsize :].view(_LANDMARK)
        return cls(
            landmarks["frame"],
            landmarks["patch"],
            float(header["span"]),
            header["outline"],
            header["profile"],
        )


class Fingerprints:
    key = "fingerprint 4"
    rates: tuple[int, ...] = (RATE,)
    dtype = np.dtype(np.uint8)

    def prepare(self) -> None:
        pass

    def __call__(self, audio: Audio) -> Array:
        return self.of(audio.by_rate[RATE])

    @staticmethod
    def of(samples: Sliceable) -> Array:
        header, found = np.zeros(1, _HEADER), []
        for first in range(0, len(samples) // HOP + 1, _STRETCH):
            lead = min(first, _AROUND)
            spectra = _spectrogram(samples[(first - lead) * HOP : (first + _STRETCH + _AROUND) * HOP])
            frames = _landmark_frames(spectra)
            frames = frames[(frames >= lead) & (frames < lead + _STRETCH)]
            found.append(landmarks := np.zeros(len(frames), _LANDMARK))
            if len(frames):
                landmarks["frame"] = frames + first - lead
                landmarks["patch"] = _quantised(_patches(spectra, frames))
        if len(found) == 1 and len(frames):  # a longer clip has no outline or profile
            centre, spread = _extent(spectra)
            header["span"], header["outline"] = 4 * spread, _quantised(_outline(spectra, centre, spread))
            header["profile"] = _quantised(profile_of(samples[:]))
        return np.concatenate([part.view(np.uint8) for part in (header, *found)])


def _spectrogram(samples: Samples) -> Samples:
    blocks = framing.frame_blocks(samples, WINDOW, HOP)
    return np.concatenate([framing.magnitudes(block)[:, :BINS] for block in blocks])


def _extent(magnitudes: Samples) -> tuple[float, float]:
    """Return the centre and the standard deviation, in frames, of the part that sounds."""
    energy = np.vecdot(magnitudes[:, 5:180], magnitudes[:, 5:180]) + np.float64(1e-30)
    weights = np.maximum(10 * np.log10(energy / energy.max()) + 40, 0)
    times = np.arange(len(weights))
    centre = weights @ times / weights.sum()
    return float(centre), float(np.sqrt(weights @ (times - centre) ** 2 / weights.sum()) + 1)


def rows_at(rows: Array, positions: Array) -> Array:
    """Interpolate between rows. Positions outside give zeros."""
    below = np.floor(positions).astype(np.intp)
    share = (positions - below).astype(np.float32)[:, None]
    inside = ((positions >= 0) & (positions <= len(rows) - 1))[:, None]
    lower, upper = rows.take(below, axis=0, mode="clip"), rows.take(below + 1, axis=0, mode="clip")
    between: Array = (lower + share * (upper - lower)) * inside
    return between


@cache
def _octave_bands(lowest: float, highest: float, per_octave: int) -> Samples:
    """Return a bank on a logarithmic axis, along which a change of pitch is a shift."""
    centres = lowest * 2 ** (np.arange(int(np.log2(highest / lowest) * per_octave)) / per_octave)
    widths = np.maximum(centres * (2 ** (1 / per_octave) - 1), RATE / WINDOW)
    bank = np.maximum(0, 1 - np.abs(np.arange(BINS)[:, None] * RATE / WINDOW - centres) / widths)
    normalised: Samples = (bank / bank.sum(axis=0)).astype(np.float32)
    return normalised


def _landmark_frames(magnitudes: Samples) -> Array:
    energy = gaussian_filter1d(np.vecdot(magnitudes[:, 20:200], magnitudes[:, 20:200]), 1.0)
    # Within 25 dB of the seconds around it.
    loud = energy > maximum_filter1d(energy, 2 * _AROUND + 1) / 300 + 1e-9
    chosen = loud & (energy == maximum_filter1d(energy, 11))
    # A long decay has no peak, but can be cut out.
    chosen[::10] |= (loud & ~maximum_filter1d(chosen, 19))[::10]
    if len(frames := np.flatnonzero(loud)) <= _SHORT:
        chosen[frames[:: max(2, len(frames) // 16)]] = True
    return np.flatnonzero(chosen)


def _patches(magnitudes: Samples, frames: Array) -> Array:
    around = magnitudes.take(frames[:, None] + [-2, 2], axis=0, mode="clip")
    compressed = np.sqrt(around[..., _PATCH_BINS])
    fine = compressed - uniform_filter1d(compressed, 9, axis=-1)
    patches: Array = (fine[..., ::2] + fine[..., 1::2]).reshape(len(frames), -1)
    return patches


def _outline(magnitudes: Samples, centre: float, spread: float) -> Array:
    bands = np.sqrt(np.sqrt(np.square(magnitudes) @ _octave_bands(80, 3000, 8)))
    bands = gaussian_filter1d(bands, 2 * spread / _OUTLINE_STEPS, axis=0)
    steps = rows_at(bands, centre + spread * _OUTLINE_TIMES)
    # A shift along the bands only turns these phases, so measure each against the clip's own mean.
    cepstra = scipy.fft.rfft(steps, 64)[:, :_OUTLINE_TERMS]
    usual, power = cepstra.mean(axis=0), (np.abs(cepstra) ** 2).mean(axis=0) + 1e-24
    # A weak mean has an unsure phase.
    cepstra *= usual.conj() / (np.abs(usual) + 0.5 * np.sqrt(power)) / power**0.25
    course = np.hstack([cepstra.real, cepstra.imag])
    outline: Array = (_WITHOUT_TREND @ course).ravel()
    return outline


def _quantised(vectors: Array) -> Array:
    scaled: Array = np.rint(vectors * 127 / (np.abs(vectors).max(axis=-1, keepdims=True) + 1e-30))
    return scaled
