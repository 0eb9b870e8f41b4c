"""Confirm that two clips hold one waveform, by the agreement of their phases.

Another take of the same words can look the same in a spectrogram, but its phases drift. A copy's
stay locked in its strong cells whatever noise or coding did to the weak ones, and at one lag only;
a shared hum agrees at every period.
"""

from typing import NamedTuple

import numpy as np
import scipy.fft

from voxeval.audio.source import Samples
from voxeval.features.frames import hann, windows
from voxeval.metrics.inputs import Array

REACH = 240  # samples searched to each side of the proposed offset
_LEAST_OVERLAP = 448
_SHORTEST_PERIOD = 17
_FRAME, _STEP = 256, 64
_BANDS, _BAND_BINS, _FIRST_BIN = 8, 13, 8  # each band may have its own phase, which allows for a filter

# How much incoherence a copy may show in its so many strongest cells. The closest other takes in
# spoken-digit and acted-speech corpora show at least twice as much.
_STRONGEST = np.array([100, 200, 400, 800, 1600, 3200, 6400, 12_800])
_ALLOWED = np.array([0.006, 0.013, 0.028, 0.05, 0.12, 0.2, 0.25, 0.3])
_ALLOWED_IN_ALL = 0.2
_ALLOWED_IN_LOUDEST = 0.35
_LEAST_DROP = 0.08  # in coherence, when one clip is moved by its own period


class PhaseMatch(NamedTuple):
    """``b[i]`` is ``a[i + offset]``. ``strength`` is the coherence of the strong cells, up to 1."""

    offset: int
    strength: float


def same_waveform(a: Samples, b: Samples, offset: int) -> PhaseMatch | None:
    if not (found := _lined_up(a, b, offset)):
        return None
    offset, power, size = found
    first, second = _overlap(a, b, offset)
    cross = _cross_spectra(first, second)
    if _incoherence(cross, most=_STRONGEST[1])[1] > _ALLOWED_IN_LOUDEST:  # most pairs end here, unsorted
        return None
    own, allowed = _incoherence(cross), np.append(_ALLOWED, _ALLOWED_IN_ALL)
    coherent = own <= allowed
    if np.isnan(own[2]) or not coherent.any():
        return None
    for period in {_peak(power**exponent, size, _SHORTEST_PERIOD) for exponent in (1, 0.3)}:
        level, shifted = (
            _incoherence(_cross_spectra(each, second[:-period])) for each in (first[:-period], first[period:])
        )
        coherent &= shifted > _LEAST_DROP + 3 * np.maximum(own, level)
    return PhaseMatch(offset, float(1 - own[1])) if coherent.any() else None


def exact_offset(a: Samples, b: Samples, offset: int) -> int:
    """Return the offset near this one at which two clips agree best, however little that is."""
    found = _lined_up(a, b, offset)
    return found[0] if found else offset


def _lined_up(a: Samples, b: Samples, offset: int) -> tuple[int, Array, int] | None:
    """Return the best offset near this one, the clips' cross power, and the size of its transform."""
    first, second = _overlap(a, b, offset)
    if len(first) < _LEAST_OVERLAP:
        return None
    size = scipy.fft.next_fast_len(len(first) + REACH, real=True)
    cross = scipy.fft.rfft(first, size) * scipy.fft.rfft(second, size).conj()
    cross[: size * _FIRST_BIN // _FRAME] = cross[size * (_FIRST_BIN + _BANDS * _BAND_BINS) // _FRAME :] = 0
    power = np.abs(cross)
    return offset + _peak(cross / (power**0.7 + 1e-20), size, -REACH), power, size


def _overlap(a: Samples, b: Samples, offset: int) -> tuple[Samples, Samples]:
    start = max(0, offset)
    end = max(start, min(len(a), len(b) + offset))
    return a[start:end], b[start - offset : end - offset]


def _peak(spectrum: Array, size: int, least: int) -> int:
    """Return the lag, from ``least`` up to the reach, at which this spectrum's correlation is strongest."""
    return least + int(np.abs(scipy.fft.ifft(spectrum, size)[np.arange(least, REACH + 1)]).argmax())


def _cross_spectra(first: Samples, second: Samples) -> Array:
    """Return the cells of all frames in one row."""
    if len(first) < _FRAME:
        return np.zeros(1, np.complex64)
    bins = slice(_FIRST_BIN, _FIRST_BIN + _BANDS * _BAND_BINS)
    one, other = (
        scipy.fft.rfft(windows(side, _FRAME, _STEP) * hann(_FRAME))[:, bins] for side in (first, second)
    )
    cross: Array = (one * other.conj()).ravel()
    return cross


def _incoherence(cross: Array, most: int | None = None) -> Array:
    """Return 1 - coherence for each number of strongest cells, and last for all; NaN where there are too few."""
    strengths = np.abs(cross)
    live = int(np.count_nonzero(strengths > strengths.max() * 1e-9))  # digital silence has no phase
    if not live:
        return np.full(len(_STRONGEST) + 1, np.nan)
    live = min(live, most or live)
    order = np.argpartition(-strengths, live - 1)[:live]
    order = order[np.argsort(-strengths[order])]
    phases = cross[order] / strengths[order]
    edges = np.append(np.minimum(_STRONGEST, live), live)
    cell = np.repeat(np.arange(len(edges)), np.diff(edges, prepend=0)) * _BANDS + order // _BAND_BINS % _BANDS
    real, imaginary = (
        np.bincount(cell, part, len(edges) * _BANDS).reshape(-1, _BANDS)
        for part in (phases.real, phases.imag)
    )
    incoherence: Array = 1 - np.hypot(real.cumsum(axis=0), imaginary.cumsum(axis=0)).sum(axis=1) / edges
    incoherence[:-1][live < _STRONGEST] = np.nan
    return incoherence
