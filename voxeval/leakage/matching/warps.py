"""Confirm that one clip is another at a different speed, tempo or pitch.

Such a copy keeps no phases. But once time and frequency are each rescaled by one factor, the quick
movements of its upper harmonics line up with the original's, as no second take's do.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from voxeval.audio.source import Samples
from voxeval.leakage.matching.fingerprints import extent, fine_structure, octave_bands, rows_at, spectrogram
from voxeval.metrics.inputs import Array

_PER_OCTAVE = 48
_MOST_SHIFT = 20  # bands: five semitones
_MOST_FRAMES = 500
_EDGE = 3  # frames that show the cut rather than the sound
_COMPARED_BINS = np.arange(32, 192)
_LEAST_EVIDENCE = 7.9  # Fisher's z times the root of the frames; other takes reach about 6.5
_LEAST_CORRELATION = 0.35
_LEAST_VARIETY = 6.0  # patterns; plain tones of two pitches are not copies of each other


class Warp(NamedTuple):
    """The two stretches of frames that correspond."""

    kind: str
    strength: float
    in_a: tuple[float, float]
    in_b: tuple[float, float]


class Texture(NamedTuple):
    """A clip's fine structure without what holds still, on a logarithmic and on a linear axis."""

    coarse: Array
    fine: Array
    centre: float
    spread: float

    @classmethod
    def of(cls, samples: Samples) -> "Texture":
        magnitudes = spectrogram(samples)
        fine, envelope = fine_structure(magnitudes)
        coarse = fine @ octave_bands(125, 2500, _PER_OCTAVE)
        levelled = fine / (envelope + 0.04 * envelope.max() + 1e-12)
        coarse, levelled = (each - uniform_filter1d(each, 19, axis=0) for each in (coarse, levelled))
        return cls(coarse, levelled, *extent(magnitudes))


def warped_copy(a: Texture, b: Texture) -> Warp | None:
    reach = min(2 * a.spread, _MOST_FRAMES / 2)
    frames = np.arange(max(_EDGE, int(a.centre - reach)), min(len(a.fine) - _EDGE, int(a.centre + reach)))
    times, original = frames - a.centre, a.fine[frames][:, _COMPARED_BINS]
    if len(frames) < 16:
        return None

    def correlation(guess: Array) -> float:
        shift, centre, pace = guess
        stretched = rows_at(b.fine, centre + times * pace)
        return _cosine(original, rows_at(stretched.T, _COMPARED_BINS * 2 ** (shift / _PER_OCTAVE)).T)

    needed = max(_LEAST_CORRELATION, np.tanh(_LEAST_EVIDENCE / np.sqrt(len(frames))))
    guess = _rough_warp(a.coarse[frames], times, b, b.spread / a.spread)
    best = correlation(guess)
    for size, hopeless in ((0.5, 0.2), (0.3, 0.5), (0.15, 0.75), (0.08, 0.9)):
        if best < hopeless * needed:
            return None
        for step in np.diag([1, 1.5, 3 / len(frames)]) * size:
            for moved in (guess + step, guess - step):
                if (score := correlation(moved)) > best:
                    best, guess = score, moved
                    break
    if best < needed or _variety(original) < _LEAST_VARIETY:
        return None
    if max(_cosine(original[lag:], original[:-lag]) for lag in range(5, 11)) > best / 2:
        return None  # it repeats, as a buzz does
    shift, centre, pace = guess.tolist()
    ends = (centre + times[[0, -1]] * pace).clip(0, len(b.fine) - 1)
    return Warp(_kind(2 ** (shift / _PER_OCTAVE), pace), best, (frames[0], frames[-1]), (ends[0], ends[1]))


def _rough_warp(a: Array, times: Array, b: Texture, pace: float) -> Array:
    """Find the shift in pitch, and then the straight line through the frames' similarities."""
    width = a.shape[1]
    products = a.T @ rows_at(b.coarse, b.centre + times * pace)
    shift = max(range(-_MOST_SHIFT, _MOST_SHIFT + 1), key=products.trace)
    below, top, above = (products.trace(shift + step) for step in (-1, 0, 1))
    vertex = (above - below) / (2 * (2 * top - above - below) + 1e-20)  # of a parabola through the three
    between = np.clip(vertex, -0.5, 0.5)
    low, high = max(0, -shift), min(width, width - shift)
    similarities = a[:, low:high] @ b.coarse[:, low + shift : high + shift].T
    centres = b.centre + np.arange(-14, 15)
    paces = pace * np.linspace(0.88, 1.12, min(49, 5 + len(times) // 6))
    partners = np.rint(b.centre + paces[:, None] * times).astype(np.intp) + np.arange(-14, 15)[:, None, None]
    cells = partners.clip(0, len(b.coarse) - 1) + np.arange(len(times)) * len(b.coarse)
    totals = similarities.take(cells).sum(axis=-1)
    row, column = np.unravel_index(totals.argmax(), totals.shape)
    return np.array([shift + between, centres[row], paces[column]])


def _cosine(first: Array, second: Array) -> float:
    products = [np.einsum("ij,ij->", *pair) for pair in ((first, second), (first, first), (second, second))]
    return float(products[0] / (np.sqrt(products[1] * products[2]) + 1e-20))


def _variety(frames: Array) -> float:
    """Return the effective number of different patterns among the frames."""
    gram = (frames.T @ frames).astype(np.float64)
    return float(gram.trace() ** 2 / (np.vdot(gram, gram) + 1e-60))


def _kind(pitch: float, duration: float) -> str:
    if abs(duration - 1) < 0.02:
        return "pitch-shifted" if abs(pitch - 1) >= 0.005 else "same-spectrogram"
    if abs(pitch * duration - 1) < 0.02:
        return "speed-changed"
    return "time-stretched" if abs(pitch - 1) < 0.005 else "stretched-and-shifted"
