"""Confirm that one clip is another at a different speed, tempo or pitch, or in another room.

Such a copy keeps no phases. But once time and frequency are each rescaled by one factor, its grain
lines up with the original's from start to end, as no second take's does.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from voxeval.audio.source import Samples
from voxeval.features.frames import frame_blocks
from voxeval.leakage.matching.fingerprints import RATE, rows_at
from voxeval.leakage.matching.grain import HIGHEST, LOWEST, levelled, without_harmonics
from voxeval.leakage.matching.takes import outside
from voxeval.metrics.inputs import Array

# A vocoder keeps the grain best under its own window, which may last from 10 ms to 256. Under a short one
# other takes are more alike too, so each comes with an extra correlation, and the evidence, that a copy needs.
# Evidence is the products' sum over their root sum of squares. Other takes reach about 23, or 32 under the shortest.
_USUAL = 1024
_WINDOWS = ((_USUAL, 0.0, 28.0), (2048, 0.0, 28.0), (256, 0.2, 48.0))
_HOPS = 4  # in a window
_BAND_BINS = 32
_SAME_PITCH = 0.005
_CLEAR = 3  # times the envelope of the quietest frames, which is 19 dB
_HUMMING = 0.4  # of the power holds still
_MOST_PACE = 1.65
_ANCHORS = 12  # frames whose best partners propose lines
_PROMISING = 0.4  # of the needed correlation: with less, no other window would help
_LEAST_IN_EACH_FIFTH = 0.4  # of the correlation in the whole
_CLOSE = 0.5  # a correlation; a fainter copy has frames that disagree by chance
_MOST_IF_DIFFERENT = 0.25  # of the correlation in the whole
_MOST_IF_MOVED = 0.35  # of the agreement
_LEAST_VARIETY = 2.5  # patterns; plain tones of two pitches are not copies of each other


class Warp(NamedTuple):
    """The two stretches, in seconds, that correspond."""

    kind: str
    strength: float
    overlap: tuple[tuple[float, float], tuple[float, float]]


class Grain(NamedTuple):
    """A clip's grain without what holds still, and the loudness of each cell.

    ``length`` is in hops, and ``steadiness`` is the share of the power that held still.
    ``is_own`` marks the frames outside the common passages.
    """

    cells: Array
    envelope: Array
    length: float
    steadiness: float
    is_own: Array

    @classmethod
    def of(cls, samples: Samples, window: int, passages: Sequence[tuple[float, float]] = ()) -> "Grain":
        cells, envelope = levelled(frame_blocks(samples, window, window // _HOPS), window, 0.05)
        # Fit the steady part to each frame and band, as subtracting it would leave its negative
        # wherever a louder sound hides it. A very short clip is little else.
        power = float(np.vdot(cells, cells)) + 1e-20
        bands = cells.reshape(len(cells), -1, _BAND_BINS)
        steady = bands.sum(axis=0)
        shares = np.vecdot(bands, steady) / (np.vecdot(steady, steady) + 1e-20)
        bands -= shares[..., None] * min(1, len(cells) / (6 * _HOPS)) * steady
        moving = bands.reshape(cells.shape)
        steadiness = 1 - float(np.vdot(moving, moving)) / power
        is_own = outside(passages, np.arange(len(cells)) * window / _HOPS / RATE)
        return cls(without_harmonics(moving), envelope, len(samples) * _HOPS / window, steadiness, is_own)


def warped_copy(
    a: Callable[[int], Grain], b: Callable[[int], Grain], pitches: Sequence[float]
) -> Warp | None:
    """``a`` and ``b`` give each clip's grain under a window. ``pitches`` are the ratios of frequency to try."""
    for pitch in pitches:
        for window, extra, least_evidence in _WINDOWS:
            # A short window does not resolve a low hum, and would take its beats for grain.
            if window < _USUAL and min(a(_USUAL).steadiness, b(_USUAL).steadiness) > _HUMMING:
                continue
            first, second = a(window), b(window)
            aligned = _Aligned.of(first, second, pitch)
            correlation, needed, evidence = aligned.likeness()
            if window == _USUAL and correlation < _PROMISING * needed:
                break
            needed += extra
            if abs(pitch - 1) < _SAME_PITCH:  # a loud hum that both have leaves its trace in any other sound
                needed += 0.3 * min(first.steadiness, second.steadiness) ** 2
            is_alike = correlation >= needed and evidence >= least_evidence
            if is_alike and aligned.is_alike_throughout(needed) and aligned.is_timed():
                if not aligned.is_alike_in_own(extra):
                    break
                seconds = aligned.frames[:, [0, -1]] * window / _HOPS / RATE
                in_a, in_b = ((float(begin), float(end)) for begin, end in seconds)
                return Warp(_kind(pitch, aligned.pace), correlation, (in_a, in_b))
    return None


class _Aligned(NamedTuple):
    """The cells that correspond in two clips, and their loudness. ``frames`` has a row for each clip.

    ``must_agree`` marks the frames that count however quiet they are, and ``is_own`` those in no common passage.
    """

    first: Array
    second: Array
    loudness: Array
    frames: Array
    pace: float
    must_agree: Array
    is_own: Array

    @classmethod
    def of(cls, a: Grain, b: Grain, pitch: float) -> "_Aligned":
        size = 2 * a.cells.shape[1]
        band = slice(int(size * LOWEST / min(pitch, 1)), int(size * HIGHEST / max(pitch, 1)))
        bins = np.arange(band.start, band.stop)
        tilt = np.sqrt(bins / band.stop, dtype=np.float32)  # takes are most alike in their low harmonics
        first, second = a.cells[:, band] * tilt, _columns_at(b.cells, bins * pitch) * tilt
        start, pace = _line(first @ second.T, b.length / a.length)
        partners = start + pace * np.arange(len(first))
        frames = np.flatnonzero((partners >= 0) & (partners <= len(second) - 1))
        partners = partners[frames]
        nearest = np.rint(partners).astype(np.intp)
        in_b = b.envelope[nearest].take((bins * pitch).astype(np.intp), axis=1)
        in_a = a.envelope[frames, band]
        # A room or a vocoder smears loud sounds over quiet ones, but resampling leaves each as it was.
        is_resampled = abs(pitch * pace - 1) < _SAME_PITCH <= abs(pitch - 1)
        must_agree = _stands_clear(in_a) & _stands_clear(in_b) & is_resampled
        both = np.stack([frames, partners])
        is_own = a.is_own[frames] & b.is_own[nearest]
        return cls(
            first[frames], rows_at(second, partners), in_a * in_b * tilt, both, pace, must_agree, is_own
        )

    def likeness(self) -> tuple[float, float, float]:
        """Return the correlation, what a copy needs with this many live cells, and the weight of evidence."""
        products = self.first * self.second
        total, spread = float(products.sum()), float(np.linalg.norm(products)) + 1e-20
        live = float(np.abs(products).sum()) / spread + 1e-20  # the root of their number
        norms = float(np.linalg.norm(self.first) * np.linalg.norm(self.second)) + 1e-20
        return total / norms, 0.13 + 9 / live, total / spread

    def is_alike_throughout(self, needed: float) -> bool:
        """Say whether the loud cells agree in every part. A shared background or opening is not enough."""
        first, second, loudness = self.first, self.second, self.loudness.astype(np.float64)
        shared, in_a, in_b = (np.vecdot(loudness, each) for each in (first * second, first**2, second**2))
        possible = np.sqrt(in_a * in_b)
        in_loud = shared.sum() / (possible.sum() + 1e-30)
        if in_loud >= _CLOSE and _differs_somewhere(shared, possible, in_loud):
            return False
        # Frames within 32 dB of the loudest count alike, and those 44 dB under it not at all.
        weights = (possible > possible.max() / 160) / (possible + possible.max() / 40 + 1e-30)
        weights = np.where(self.must_agree, 1 / (possible + 1e-30), weights)
        shared, possible = (np.append(0, (each * weights).cumsum()) for each in (shared, possible))
        tenths = np.interp(np.linspace(0, possible[-1], 11), possible, shared)
        in_worst = (tenths[2:] - tenths[:-2]).min() / (possible[-1] / 5 + 1e-30)
        return bool(in_loud >= needed and in_worst >= _LEAST_IN_EACH_FIFTH * in_loud)

    def is_alike_in_own(self, extra: float) -> bool:
        """Say whether the clips agree without their common passages too."""
        if self.is_own.all():
            return True
        own = self._replace(first=self.first[self.is_own], second=self.second[self.is_own])
        correlation, needed, _ = own.likeness()
        return correlation >= needed + extra

    def is_timed(self) -> bool:
        """Say whether the clips agree at this alignment only. Two hums or tones agree at any."""
        first, second, lag = self.first, self.second, _HOPS + 2
        moved = (np.vdot(first[lag:], second[:-lag]) + np.vdot(first[:-lag], second[lag:])) / 2
        return bool(moved < _MOST_IF_MOVED * np.vdot(first, second) and _variety(first) >= _LEAST_VARIETY)


def _differs_somewhere(shared: Array, possible: Array, usual: float) -> bool:
    """Say whether a run of loud frames does not agree, as another word within one carrier phrase does not."""
    differs = (possible > possible.max() / 10) & (shared < _MOST_IF_DIFFERENT * usual * possible)
    return bool(np.convolve(differs, np.ones(_HOPS)).max() >= _HOPS)


def _columns_at(cells: Array, positions: Array) -> Array:
    below = positions.astype(np.intp)
    lower, upper = cells.take(below, axis=1), cells.take(below + 1, axis=1)
    between: Array = lower + (positions - below).astype(np.float32) * (upper - lower)
    return between


def _stands_clear(envelope: Array) -> Array:
    levels = envelope.mean(axis=1)
    return np.asarray(levels > _CLEAR * np.sort(levels)[len(levels) // 10 :][:1])


def _line(similarities: Array, whole: float) -> tuple[float, float]:
    """Return the start and the slope of the line along which frames are most alike.

    ``whole`` is the slope if neither clip was cut or padded.
    """
    n_rows, n_columns = similarities.shape
    rows, padded = np.arange(n_rows), np.pad(similarities, ((0, 0), (1, 2)))

    def best(starts: Array, paces: Array) -> tuple[float, float]:
        columns = (starts[:, None] + paces[:, None] * rows + 1).clip(0, n_columns + 1)
        below = columns.astype(np.intp)
        lower, upper = padded[rows, below], padded[rows, below + 1]
        chosen = (lower + (columns - below) * (upper - lower)).sum(axis=1).argmax()
        return float(starts[chosen]), float(paces[chosen])

    # The best frame of each stretch, as neighbours would fix no slope.
    peaks = similarities.max(axis=1)
    strong = np.flatnonzero(peaks >= np.median(peaks))
    anchors = np.array(
        [run[peaks[run].argmax()] for run in np.array_split(strong, min(_ANCHORS, len(strong)))]
    )
    partners = similarities[anchors].argmax(axis=1)
    one, other = np.triu_indices(len(anchors), 1)
    paces = (partners[other] - partners[one]) / (anchors[other] - anchors[one])
    starts, paces = np.append([0, 0], partners[one] - paces * anchors[one]), np.append([whole, 1], paces)
    allowed = (paces < _MOST_PACE) & (paces > 1 / _MOST_PACE)
    start, pace = best(starts[allowed], paces[allowed])
    for step in (0.5, 0.2):
        at_start, at_end = np.mgrid[-2:3, -2:3].reshape(2, -1) * step
        start, pace = best(start + at_start, pace + (at_end - at_start) / n_rows)
    # A few frames fix no exact slope, so a line that is all but the whole clips' is taken to be that.
    is_whole = max(abs(start), abs(start + (pace - whole) * n_rows)) < 0.45
    return (0, whole) if is_whole else (start, pace)


def _variety(frames: Array) -> float:
    """Return the effective number of different patterns among the frames."""
    gram = (frames @ frames.T).astype(np.float64)
    return float(gram.trace() ** 2 / (np.vdot(gram, gram) + 1e-60))


def _kind(pitch: float, duration: float) -> str:
    if abs(duration - 1) < 0.02:
        return "pitch-shifted" if abs(pitch - 1) >= _SAME_PITCH else "same-spectrogram"
    if abs(pitch * duration - 1) < 0.02:
        return "speed-changed"
    return "time-stretched" if abs(pitch - 1) < _SAME_PITCH else "stretched-and-shifted"
