"""Find where two clips that are lined up share their waveform, and where each has a sound of its own."""

from typing import NamedTuple

import numpy as np
import scipy.fft
from scipy.ndimage import uniform_filter1d

from voxeval.audio.source import Samples
from voxeval.features.frames import hann, windows
from voxeval.leakage.matching.fingerprints import HOP, RATE

_FRAME, _SMOOTHED = 256, 11  # samples, and frames
_LEAST_FRAMES = 8
_BURIED = 0.5  # of the gain where the two agree


class Shared(NamedTuple):
    """The seconds in which two sounds agree, and whether they differ anywhere before and after."""

    begin: float
    end: float
    differs_before: bool
    differs_after: bool


def shared_part(first: Samples, second: Samples) -> Shared | None:
    """Return the longest stretch in which two sounds agree, if elsewhere they differ."""
    length = min(len(first), len(second))
    one, other = (
        scipy.fft.rfft(windows(np.pad(side[:length], _FRAME // 2), _FRAME, HOP) * hann(_FRAME))[:, 8:112]
        for side in (first, second)
    )
    # A filter turns the phase of each frequency by its own angle, which is no difference.
    products = one * other.conj()
    turns = uniform_filter1d((products / (np.abs(products) + 1e-20)).sum(axis=0), 5)
    other *= turns / (np.abs(turns) + 1e-20)
    signed, in_one, in_other = (
        uniform_filter1d(np.vecdot(*sides).astype(np.complex128), _SMOOTHED)
        for sides in ((one, other), (one, one), (other, other))
    )
    cross, in_one, in_other = np.abs(signed), np.abs(in_one), np.abs(in_other)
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
