"""The *grain* of a sound: the chance detail of its spectrum under a long window.

Resamplers, phase vocoders and overlap-add stretchers all keep much of it, moved along time and frequency.
Another take has the same formants and harmonics, so those are taken out, and its grain is its own.
"""

from collections.abc import Iterable

import numpy as np
import scipy.fft
from scipy.ndimage import uniform_filter1d

from voxeval.audio.source import Samples
from voxeval.features import frames as framing
from voxeval.metrics.inputs import Array

LOWEST, HIGHEST = 1 / 32, 0.45  # in cycles a sample: 250 to 3,600 Hz
PROFILE_POINTS = 1536
_PROFILE_WINDOW = 1024
_AUDIBLE = 1e-3  # of the loudest frame's power
_PROFILE_AXIS = np.geomspace(LOWEST, HIGHEST, PROFILE_POINTS)
_STEP = np.log(HIGHEST / LOWEST) / (PROFILE_POINTS - 1)
_MOST_SHIFT = int(np.log(2) * 6.2 / 12 / _STEP)  # points: six semitones
_PADDED = 1800  # points, so that no shift wraps around


def levelled(blocks: Iterable[Samples], window: int, floor: float) -> tuple[Array, Array]:
    """Return the frames' compressed spectra as deviations from their envelope, and that envelope.

    They have two bins to each of the window's own. Cells fade out under ``floor`` times the highest envelope.
    """
    compressed = np.sqrt(np.concatenate([framing.magnitudes(block, 2 * window)[:, :-1] for block in blocks]))
    envelope = uniform_filter1d(compressed, 15, axis=1)
    highest = envelope[:, int(2 * window * LOWEST) :].max()
    return (compressed - envelope) / (envelope + floor * highest + 1e-12), envelope


def without_harmonics(spectra: Array) -> Array:
    """Cut the peaks of the cepstrum, which stand for evenly spaced partials, down to its usual level."""
    cepstra = scipy.fft.dct(spectra)
    power = np.square(cepstra)
    usual = power[..., : power.shape[-1] // 2].mean(axis=-1, keepdims=True) + 1e-20
    flattened: Array = scipy.fft.idct(cepstra / np.sqrt(np.maximum(uniform_filter1d(power, 9) / usual, 1)))
    return flattened


def profile_of(samples: Samples) -> Array:
    """Sum the grain over time, on a logarithmic axis. Tempo leaves that alone, and pitch only shifts it."""
    cells, envelope = levelled([_audible_frames(samples)], _PROFILE_WINDOW, 0.15)
    # Pauses count little: they hold the room's hum, which other clips have too.
    summed = np.square(envelope[:, int(2 * _PROFILE_WINDOW * LOWEST) :].mean(axis=1)) @ cells
    summed /= np.abs(summed).max() + 1e-30
    power = np.square(summed)
    summed = without_harmonics(summed / np.sqrt(uniform_filter1d(power, 81) + 0.02 * power.mean() + 1e-20))
    # A few strong lines, such as a room's hum, must not outweigh the rest.
    limited = np.tanh(1.5 * summed / (summed.std() + 1e-20))
    profile: Array = np.interp(_PROFILE_AXIS * 2 * len(limited), np.arange(len(limited)), limited)
    return profile * _PROFILE_AXIS**0.6  # low bins span many points, and would count many times


def _audible_frames(samples: Samples) -> Samples:
    """Leave out the frames that would add next to nothing to a profile. In speech they are often most."""
    frames = np.concatenate(list(framing.frame_blocks(samples, _PROFILE_WINDOW, _PROFILE_WINDOW // 3)))
    steps = np.diff(frames)  # without the rumble, which a profile ignores
    power = np.vecdot(steps, steps)
    audible: Samples = frames[power >= _AUDIBLE * power.max()]
    return audible


def signatures_of(profiles: Array) -> Array:
    """Return what a shift leaves of each profile: the detail of its Fourier magnitudes."""
    magnitudes = np.abs(_transformed(profiles))[:, :512]
    floor = 0.3 * magnitudes.mean(axis=1, keepdims=True) + 1e-20
    level = magnitudes / (uniform_filter1d(magnitudes, 31) + floor)
    detail: Array = level - uniform_filter1d(level, 31)
    return detail.astype(np.float16)


def correlations_by_shift(a: Array, b: Array) -> Array:
    """Correlate profiles, or rows of them, at each shift from the most downwards to the most upwards."""
    circular = scipy.fft.irfft(_transformed(a).conj() * _transformed(b))
    return np.concatenate([circular[..., -_MOST_SHIFT:], circular[..., : _MOST_SHIFT + 1]], axis=-1)


def pitch_ratios(a: Array, b: Array) -> list[float]:
    """Return the one or two ratios of ``b``'s frequencies to ``a``'s at which their profiles agree best."""
    correlations = correlations_by_shift(a, b)
    below, top, above = correlations[:-2], correlations[1:-1], correlations[2:]
    peaks = np.flatnonzero((top > below) & (top >= above) & (top >= 0.75 * top.max()))
    peaks = peaks[np.argsort(-top[peaks])[:2]]
    # The vertex of a parabola through each peak and its neighbours.
    between = (above - below)[peaks] / (2 * ((top - above) + (top - below))[peaks])
    ratios: list[float] = np.exp((peaks + 1 - _MOST_SHIFT + between) * _STEP).tolist()
    return ratios


def _transformed(profiles: Array) -> Array:
    floats = profiles.astype(np.float32)
    floats /= np.sqrt(np.vecdot(floats, floats))[..., None] + 1e-20
    spectra: Array = scipy.fft.rfft(floats, _PADDED)
    return spectra
