"""Frame features: log-mel bands, MFCCs and their deltas, in float32 with frames as rows.

The conventions are librosa's: centred Hann frames padded with zeros, Slaney mel bands, decibels cut
off 80 dB under the clip's peak, an orthonormal DCT-II, and deltas over 9 frames.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import as_strided

from voxeval.audio.source import Samples
from voxeval.errors import InputError

DELTA_WIDTH = 9
_BLOCK = 256  # frames: keeps the spectra in the processor's cache, and an hour of audio in little memory
_OFFSETS = np.arange(DELTA_WIDTH) - DELTA_WIDTH // 2
# The slope of a line, and the curvature of a parabola, fitted to each window by least squares.
_DELTA_FILTERS = np.array(
    [np.linalg.pinv(np.vander(_OFFSETS, order + 1))[0] * order for order in (1, 2)], np.float32
)


def windows(values: Samples, length: int, hop: int) -> Samples:
    """View a contiguous array as overlapping runs along its first axis."""
    shape = (1 + (len(values) - length) // hop, length, *values.shape[1:])
    return as_strided(values, shape, (values.strides[0] * hop, *values.strides), writeable=False)


def frame_blocks(samples: Samples, length: int, hop: int, at_least: int = 1) -> Iterator[Samples]:
    """Yield centred frames a block at a time. Only a block that reaches past an end is copied."""
    n_frames = max(at_least, 1 + (len(samples) - length % 2) // hop)
    for first in range(0, n_frames, _BLOCK):
        start = first * hop - length // 2
        size = (min(_BLOCK, n_frames - first) - 1) * hop + length
        piece = samples[max(start, 0) : start + size]
        if len(piece) < size:
            padded = np.zeros(size, np.float32)
            padded[max(-start, 0) : max(-start, 0) + len(piece)] = piece
            piece = padded
        yield windows(piece, length, hop)


def magnitudes(frames: Samples, size: int | None = None) -> Samples:
    """Return the spectra of frames under a Hann window."""
    spectra: Samples = np.abs(scipy.fft.rfft(frames * hann(frames.shape[1]), size, overwrite_x=True))
    return spectra


@cache
def hann(length: int) -> Samples:
    return np.hanning(length + 1)[:-1].astype(np.float32)


def mel_bank(sample_rate: int, window: int, n_mels: int) -> Samples:
    """Return triangles of unit area on Slaney's scale, which is linear up to 1 kHz and logarithmic above."""
    top, step = sample_rate / 2, np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(top / 1000) / step if top > 1000 else top * 3 / 200, n_mels + 2)
    edges = np.where(mels > 15, 1000 * np.exp((mels - 15) * step), mels * 200 / 3)
    hertz = np.fft.rfftfreq(window, 1 / sample_rate)
    triangles = np.array(
        [np.interp(hertz, corners, [0, 1, 0]) for corners in windows(edges, 3, 1)], np.float32
    )
    triangles *= 2 / (edges[2:] - edges[:-2])[:, None]
    return triangles


class MelSpectrogram:
    """Holds the matrices for one set of settings, so that a clip costs only its own arithmetic."""

    def __init__(self, sample_rate: int, window: int, hop: int, n_mels: int) -> None:
        self.window, self.hop = window, hop
        bank = mel_bank(sample_rate, window, n_mels)
        if empty := np.count_nonzero(~bank.any(axis=1)):
            raise InputError(
                f"{empty} of {n_mels} mel bands would be empty with a window of {window} samples "
                f"at {sample_rate:,} Hz. Lower n_mels, or raise window_ms."
            )
        # Each band covers few bins, so a few narrow products do the work of one that is mostly zeros.
        self._parts = []
        for bands in np.array_split(bank, min(4, n_mels)):
            used = np.flatnonzero(bands.any(axis=0))
            bins = slice(used[0], used[-1] + 1)
            self._parts.append((bins, np.ascontiguousarray(bands[:, bins].T)))

    def _band_power(self, frames: Samples) -> Samples:
        power = magnitudes(frames)
        power *= power
        return np.hstack([power[:, bins] @ weights for bins, weights in self._parts])

    def log_mel(self, samples: Samples) -> Samples:
        """A clip shorter than the deltas' window is padded with silence."""
        blocks = frame_blocks(samples, self.window, self.hop, DELTA_WIDTH)
        power = np.concatenate([self._band_power(block) for block in blocks])
        decibels: Samples = np.log10(np.maximum(power, max(power.max() * 1e-8, 1e-10), out=power), out=power)
        decibels *= 10
        return decibels


def dct_basis(n_mels: int, n_mfcc: int) -> Samples:
    """Return the matrix that takes log-mel frames to MFCCs."""
    basis: Samples = scipy.fft.dct(np.eye(n_mels), norm="ortho")[:, :n_mfcc].astype(np.float32)
    return basis


def with_deltas(frames: Samples) -> Samples:
    """Append first and second deltas. Frames at the edges share the nearest whole window's."""
    edge, width = DELTA_WIDTH // 2, frames.shape[1]
    stacked = np.empty((len(frames), 3, width), np.float32)
    stacked[:, 0] = frames
    stacked[edge:-edge, 1:] = _DELTA_FILTERS @ windows(np.ascontiguousarray(frames), DELTA_WIDTH, 1)
    stacked[:edge, 1:], stacked[-edge:, 1:] = stacked[edge, 1:], stacked[-edge - 1, 1:]
    return stacked.reshape(len(frames), 3 * width)
