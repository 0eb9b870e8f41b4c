"""Pitch by autocorrelation: good enough for percentiles over a clip, and as cheap as the MFCCs."""

from functools import cache

import numpy as np
import scipy.fft

from voxeval.audio.source import Samples
from voxeval.audio.spool import Excerpt, Sliceable
from voxeval.features.frames import frame_blocks, hann, magnitudes
from voxeval.metrics.inputs import Array

RATE = 8000
_WINDOW, _FFT = 320, 512
_OVERSAMPLING = 2  # lags a sample; with whole ones, a high voice is found an octave down
_SHORTEST, _LONGEST = 13 * _OVERSAMPLING, 133 * _OVERSAMPLING  # 615 Hz down to 60 Hz
_LAGS = np.r_[0, _SHORTEST - 1 : _LONGEST + 2]  # those searched, their neighbours, and 0 for the energy


@cache
def _lag_basis() -> Samples:
    """Take a power spectrum to its autocorrelation, undoing enough of the window's taper to keep low voices."""
    basis = scipy.fft.irfft(np.eye(_FFT // 2 + 1), _FFT * _OVERSAMPLING)[:, _LAGS]
    taper = np.abs(scipy.fft.rfft(hann(_WINDOW), _FFT)) ** 2 @ basis
    levelled: Samples = (basis / np.sqrt(taper / taper[0])).astype(np.float32)
    return levelled


def pitch_track(samples: Sliceable, hop: int, n_frames: int, start: int = 0) -> tuple[Array, Array]:
    """Return each frame's pitch in semitones from 100 Hz, and how periodic the frame is, up to 1."""
    blocks = frame_blocks(
        Excerpt(samples, slice(start, start + n_frames * hop + _WINDOW)), _WINDOW, hop, n_frames
    )
    track = np.hstack([_strongest_period(magnitudes(block, _FFT)) for block in blocks])
    semitones, voicing = track[:, :n_frames]
    return semitones, voicing


def _strongest_period(spectra: Samples) -> Array:
    correlation = (spectra * np.sqrt(spectra)) @ _lag_basis()
    best = correlation[:, 2:-1].argmax(axis=1) + 2
    around = correlation[np.arange(len(best)), np.add.outer([-1, 0, 1], best)]
    before, peak, after = (around / (correlation[:, 0] + 1e-12)).astype(np.float64)
    vertex = ((after - before) / (2 * np.abs(2 * peak - before - after) + 1e-9)).clip(-0.5, 0.5)
    return np.array([12 * np.log2(RATE * _OVERSAMPLING / 100 / (_LAGS[best] + vertex)), peak])
