"""Pitch by autocorrelation: good enough for percentiles over a clip, and as cheap as the MFCCs."""

from functools import cache

import numpy as np
import scipy.fft

from voxeval.audio.source import Samples
from voxeval.features.frames import frame_blocks, hann, magnitudes
from voxeval.metrics.inputs import Array

RATE = 8000
_WINDOW, _FFT = 320, 512
_FINENESS = 2  # lags a sample; with whole ones, a high voice is found an octave down
_SHORTEST, _LONGEST = 13 * _FINENESS, 133 * _FINENESS  # 615 Hz down to 60 Hz


@cache
def _lag_basis() -> Samples:
    """Take a power spectrum to its autocorrelation, undoing enough of the window's taper to keep low voices."""
    basis = scipy.fft.irfft(np.eye(_FFT // 2 + 1), _FFT * _FINENESS)[:, : _LONGEST + 2]
    taper = np.abs(scipy.fft.rfft(hann(_WINDOW), _FFT)) ** 2 @ basis
    levelled: Samples = (basis / np.sqrt(taper / taper[0])).astype(np.float32)
    return levelled


def pitch_track(samples: Samples, hop: int, n_frames: int) -> tuple[Array, Array]:
    """Return each frame's pitch in semitones from 100 Hz, and how periodic the frame is, up to 1."""
    blocks = frame_blocks(samples[: n_frames * hop + _WINDOW], _WINDOW, hop, n_frames)
    tones, voicing = np.hstack([_strongest_period(magnitudes(block, _FFT)) for block in blocks])[:, :n_frames]
    return tones, voicing


def _strongest_period(spectra: Samples) -> Array:
    correlation = (spectra * np.sqrt(spectra)) @ _lag_basis()
    lag: Array = _SHORTEST + correlation[:, _SHORTEST : _LONGEST + 1].argmax(axis=1)
    around = np.take_along_axis(correlation, np.add.outer(lag, np.arange(-1, 2)), axis=1) / (
        correlation[:, :1] + 1e-12
    )
    before, peak, after = around.T.astype(np.float64)
    vertex = np.clip((after - before) / (2 * np.abs(2 * peak - before - after) + 1e-9), -0.5, 0.5)
    return np.array([12 * np.log2(RATE * _FINENESS / 100 / (lag + vertex)), peak])
