"""Frame features: log-mel bands, MFCCs and their deltas, in float32 with frames as rows.

The conventions are librosa's: centred Hann frames padded with zeros, Slaney mel bands, decibels cut
off 80 dB under the clip's peak, an orthonormal DCT-II, and deltas over 9 frames.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from voxeval.audio.source import Samples
from voxeval.audio.spool import Sliceable, Spool
from voxeval.errors import InputError

DELTA_WIDTH = 9
_BLOCK = 512  # frames: keeps the spectra in the processor's cache
_CHUNK = 4096  # frames that are summarised at a time
_RANGE_DB = 80
_LN_TO_DB = np.float32(
    10 / np.log(10)
)  # numpy's log and exp are several times as fast as its log10 and power
_OFFSETS = np.arange(DELTA_WIDTH) - DELTA_WIDTH // 2
# The slope of a line, and the curvature of a parabola, fitted to each window by least squares.
_DELTA_FILTERS = np.array(
    [np.linalg.pinv(np.vander(_OFFSETS, order + 1))[0] * order for order in (1, 2)], np.float32
)


def windows(values: Samples, length: int, hop: int) -> Samples:
    """View an array as overlapping runs along its first axis. ``as_strided`` takes several times as long."""
    values = np.ascontiguousarray(values)
    shape = (1 + (len(values) - length) // hop, length, *values.shape[1:])
    runs: Samples = np.ndarray(
        shape, values.dtype, values, strides=(values.strides[0] * hop, *values.strides)
    )
    runs.flags.writeable = False
    return runs


def count_frames(n_samples: int, length: int, hop: int) -> int:
    """Return the number of centred frames."""
    return 1 + (n_samples - length % 2) // hop


def frame_blocks(samples: Sliceable, length: int, hop: int, at_least: int = 1) -> Iterator[Samples]:
    """Yield centred frames a block at a time. Only a block that reaches past an end is copied."""
    n_frames = max(at_least, count_frames(len(samples), length, hop))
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
    length = frames.shape[1]
    # Copying first is faster than multiplying overlapping frames.
    padded = np.empty((len(frames), size or length), np.float32)
    padded[:, :length], padded[:, length:] = frames, 0
    # Only with a norm does numpy stay in float32. It is then as fast as scipy, which is slow to load in a worker.
    padded *= hann(length, size) * padded.shape[1]
    spectra: Samples = np.abs(np.fft.rfft(padded, norm="forward"))
    return spectra


@cache
def hann(length: int, size: int | None = None) -> Samples:
    """Return a periodic window, padded with zeros to ``size``."""
    return np.pad(np.hanning(length + 1)[:-1].astype(np.float32), (0, (size or length) - length))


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


@dataclass(frozen=True)
class LogMel:
    """A clip's frames in decibels. They are cut off as they are read, since the peak is known only at the end."""

    uncut: Sliceable
    peak: float

    def __len__(self) -> int:
        return len(self.uncut)

    def __getitem__(self, rows: slice, /) -> Samples:
        return np.maximum(self.uncut[rows], self.peak - _RANGE_DB)


class MelSpectrogram:
    """Holds the matrices for one set of settings, so that a clip costs only its own arithmetic."""

    def __init__(self, sample_rate: int, window: int, hop: int, n_mels: int) -> None:
        self.window, self.hop, self.n_mels = window, hop, n_mels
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

    def decibels(self, power: Samples) -> Samples:
        """Take power spectra to mel bands in decibels, which are not yet cut off under the peak."""
        bands = np.concatenate([power[:, bins] @ weights for bins, weights in self._parts], axis=1)
        decibels: Samples = np.log(np.maximum(bands, 1e-10)) * _LN_TO_DB
        return decibels

    def frames(self, samples: Sliceable) -> LogMel:
        """A clip shorter than the deltas' window is padded with silence."""
        uncut, peak = Spool(self.n_mels), -np.inf
        for block in frame_blocks(samples, self.window, self.hop, DELTA_WIDTH):
            power = magnitudes(block)
            power *= power
            decibels = self.decibels(power)
            uncut.append(decibels)
            peak = max(peak, float(decibels.max()))
        return LogMel(uncut, peak)

    def log_mel(self, samples: Sliceable) -> Samples:
        """Return all the frames at once."""
        return self.frames(samples)[:]


def chunks(rows: Sliceable, length: int | None = None) -> Iterator[Samples]:
    """Yield the rows a chunk at a time, so that a long clip's are never all in memory."""
    length = length or _CHUNK
    return (rows[first : first + length] for first in range(0, len(rows), length))


def loudness_of(log_mel: Samples) -> Samples:
    """Return the power of all the bands together, in decibels."""
    decibels: Samples = (
        np.log(np.exp(log_mel / _LN_TO_DB) @ np.ones(log_mel.shape[1], np.float32)) * _LN_TO_DB
    )
    return decibels


def dct_basis(n_mels: int, n_mfcc: int) -> Samples:
    """Return the matrix that takes log-mel frames to MFCCs."""
    cosines = np.cos(np.pi * np.outer(np.arange(n_mels) + 0.5, np.arange(n_mfcc)) / n_mels)
    basis: Samples = (cosines / np.linalg.norm(cosines, axis=0)).astype(np.float32)
    return basis


def cepstra(log_mel: Sliceable, dct: Samples) -> Iterator[Samples]:
    """Yield the MFCCs with their deltas a chunk at a time. Each is read with the neighbours that its deltas need."""
    for first in range(0, len(log_mel), _CHUNK):
        lead = min(first, DELTA_WIDTH)
        mfcc = log_mel[first - lead : first + _CHUNK + DELTA_WIDTH] @ dct
        yield _with_deltas(mfcc)[lead : lead + _CHUNK]


def _with_deltas(frames: Samples) -> Samples:
    """Append first and second deltas. Frames at the edges share the nearest whole window's."""
    edge, width = DELTA_WIDTH // 2, frames.shape[1]
    stacked = np.empty((len(frames), 3, width), np.float32)
    stacked[:, 0] = frames
    # With a row for each place in the window, one product does the work of one for each frame.
    shifted = np.ascontiguousarray(windows(frames.ravel(), (len(frames) - 2 * edge) * width, width))
    stacked[edge:-edge, 1], stacked[edge:-edge, 2] = (_DELTA_FILTERS @ shifted).reshape(2, -1, width)
    stacked[:edge, 1:], stacked[-edge:, 1:] = stacked[edge, 1:], stacked[-edge - 1, 1:]
    return stacked.reshape(len(frames), 3 * width)
