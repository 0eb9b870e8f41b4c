"""Find where two clips that are lined up share their waveform, and where each has a sound of its own."""

from typing import NamedTuple

import numpy as np
import scipy.fft
from scipy.ndimage import uniform_filter1d

from voxeval.audio.source import Samples
from voxeval.features.frames import hann, windows
from voxeval.leakage.matching.fingerprints import HOP, RATE
from voxeval.metrics.inputs import Array

_FRAME, _SMOOTHED = 256, 11  # samples, and frames
_LEAST_FRAMES = 8
_BURIED = 0.5  # of the gain where the two agree


class Shared(NamedTuple):
    """The seconds in which two sounds agree, and whether they differ anywhere before and after."""

    begin: float
    end: float
    differs_before: bool
    differs_after: bool


class CrossSpectra(NamedTuple):
    """Two lined-up sounds' cross spectra, and frame by frame their smoothed cross power and each one's own."""

    cells: Array
    signed: Array
    in_one: Array
    in_other: Array

    @classmethod
    def of(cls, first: Samples, second: Samples) -> "CrossSpectra":
        length = min(len(first), len(second))
        one, other = _spectra(first[:length]), _spectra(second[:length])
        # A filter turns the phase of each frequency by its own angle, which is no difference.
        products = one * other.conj()
        turns = uniform_filter1d((products / (np.abs(products) + 1e-20)).sum(axis=0), 5)
        other *= turns / (np.abs(turns) + 1e-20)
        return cls(
            products, _smoothed(one, other), np.abs(_smoothed(one, one)), np.abs(_smoothed(other, other))
        )


def _spectra(samples: Samples) -> Array:
    return np.asarray(
        scipy.fft.rfft(windows(np.pad(samples, _FRAME // 2), _FRAME, HOP) * hann(_FRAME))[:, 8:112]
    )


def _smoothed(one: Array, other: Array) -> Array:
    return np.asarray(uniform_filter1d(np.vecdot(one, other).astype(np.complex128), _SMOOTHED))


def loudest_power(samples: Samples) -> float:
    spectra = _spectra(samples)
    return float(np.abs(_smoothed(spectra, spectra)).max())


def shared_part(spectra: CrossSpectra) -> Shared | None:
    """Return the longest stretch in which two sounds agree, if elsewhere they differ."""
    _, signed, in_one, in_other = spectra
    cross = np.abs(signed)
    possible = np.sqrt(in_one * in_other)
    sounds = possible > 1e-11 * possible.max()  # the quiet ends of a passage would match too
    agrees = sounds & (cross > 0.8 * possible)
    if agrees.sum() < _LEAST_FRAMES:
        return None
    # Noise that was added to copies is as loud where they agree as where they do not.
    added = np.quantile((possible - cross)[agrees], 0.25)
    differs = sounds & (cross < 0.4 * possible) & (np.minimum(in_one, in_other) > 10 * added)
    if differs.sum() < _LEAST_FRAMES:
        return None
    # Under an echo or a burst of noise, one clip is still in the other, at its usual gain.
    for power in (in_one, in_other):
        if (
            signed[differs].real.sum() / power[differs].sum()
            > _BURIED * cross[agrees].sum() / power[agrees].sum()
        ):
            return None
    runs = differs.cumsum()
    frames = np.flatnonzero(agrees & (runs == np.bincount(runs[agrees]).argmax()))
    if len(frames) < _LEAST_FRAMES:
        return None
    begin, end, run = int(frames[0]), int(frames[-1]), runs[frames[0]]
    return Shared(begin * HOP / RATE, end * HOP / RATE, bool(run > 0), bool(run < runs[-1]))
