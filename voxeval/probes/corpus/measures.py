"""The scan's stage that measures the technical quality of a recording, over its whole length."""

from collections.abc import Iterator

import numpy as np

from voxeval.audio.gathering import CHANNELS, NATIVE, Audio
from voxeval.audio.source import Samples
from voxeval.audio.spool import Sliceable
from voxeval.metrics.inputs import Array
from voxeval.probes.shortcuts.cues import cut_off_hertz

_PIECE_SECONDS = 30  # so that a long clip is never in memory whole
_TOP, _BANDS_BELOW, _PILE = (
    0.005,
    5,
    6,
)  # the band at the peak has so many times the samples of those below it
_FEWEST_CLIPPED, _LEAST_PEAK = 8, 0.01
_BLOCK_SECONDS = 0.0025
_HOLE, _EDGE = 1e-6, 1e-2  # a dropout's power, and that on both sides of it, as shares of the clip's
_AUDIBLE = 1e-7  # a power of ten steps of 16 bits
_FRAME_BLOCKS = 20
_FIELDS = (
    "peak", "level", "offset", "clipped", "weakest_channel", "dynamics", "dropouts", "first_dropout", "bandwidth",
)  # fmt: skip


class Measures:
    key = "measures 2"
    rates = (NATIVE, CHANNELS)
    dtype = np.dtype([(name, "<f4") for name in _FIELDS])

    def prepare(self) -> None:
        pass

    def __call__(self, audio: Audio) -> Array:
        """Levels are in decibels. ``clipped`` is a share of the worst channel's samples."""
        whole, block = audio.by_rate[NATIVE], round(_BLOCK_SECONDS * audio.rate)
        step = block * round(_PIECE_SECONDS / _BLOCK_SECONDS)
        peak = total = energy = 0.0
        powers, bandwidths = [], []
        for piece in _pieces(whole, step):
            centred = piece - (mean := piece.mean())
            peak, total = max(peak, float(np.abs(centred).max())), total + float(mean) * len(piece)
            energy += float(centred @ centred)
            powers.append(piece[: len(piece) // block * block].reshape(-1, block).var(axis=1))
            bandwidths.append(cut_off_hertz(centred, audio.rate))
        power, by_block = energy / len(whole), np.concatenate(powers)
        dropouts = _dropouts(by_block, power) * block / audio.rate
        n_clipped, spans = zip(*(_extremes(each, step) for each in audio.by_channel or [whole]), strict=True)
        record = (
            peak,
            10 * np.log10(power + 1e-12),
            total / len(whole),
            max(n_clipped) / len(whole),
            20 * np.log10((min(spans) + 1e-9) / (max(spans) + 1e-9)),
            _dynamics(by_block),
            len(dropouts),
            dropouts[0] if len(dropouts) else np.nan,
            np.median(bandwidths),
        )
        return np.array([record], self.dtype)


def _pieces(samples: Sliceable, step: int) -> Iterator[Samples]:
    return (samples[start : start + step] for start in range(0, len(samples), step))


def _extremes(channel: Sliceable, step: int) -> tuple[int, float]:
    """Return how many samples are clipped, and the distance from the lowest to the highest."""
    n_clipped, span = 0, 0.0
    for piece in _pieces(channel, step):
        highest, lowest = float(piece.max()), float(piece.min())
        n_clipped += _n_clipped(piece, highest) + _n_clipped(-piece, -lowest)
        span = max(span, highest - lowest)
    return n_clipped, span


def _dynamics(powers: Array) -> float:
    """Return how far the loudest 50 ms lie over the quietest. NaN for a clip too short to tell."""
    frames = powers[: len(powers) // _FRAME_BLOCKS * _FRAME_BLOCKS].reshape(-1, _FRAME_BLOCKS).mean(axis=1)
    return float(np.ptp(10 * np.log10(frames + 1e-12))) if len(frames) > 2 else np.nan


def _n_clipped(samples: Samples, peak: float) -> int:
    """Count the samples that pile up at the peak, at whatever level, or that a lossy codec left past full scale."""
    if peak < _LEAST_PEAK:
        return 0
    high = samples[samples > min(1, peak / 2)]
    # In quiet audio of few bits, a band must be wide enough to hold a step.
    step = min(peak - high[high < peak].max(initial=0), peak / 12)
    width = max(_TOP * peak, 0.99 * step)
    at_top, near_top = (np.count_nonzero(high > peak - bands * width) for bands in (1, 1 + _BANDS_BELOW))
    is_pile = at_top * _BANDS_BELOW > _PILE * (near_top - at_top)
    count = max(at_top * is_pile, np.count_nonzero(high > 1))
    return int(count) if count >= _FEWEST_CLIPPED else 0


def _dropouts(powers: Array, mean: float) -> Array:
    """Return the blocks at which sound stops dead, to start as abruptly. A pause that was gated fades first."""
    is_hole = np.concatenate([[False], powers <= _HOLE * mean, [False]])
    starts, ends = np.flatnonzero(is_hole[1:] != is_hole[:-1]).reshape(-1, 2).T
    is_loud = np.pad(powers > max(_EDGE * mean, _AUDIBLE), 2)
    is_abrupt = (is_loud[starts] | is_loud[starts + 1]) & (is_loud[ends + 2] | is_loud[ends + 3])
    return np.asarray(starts[is_abrupt & (ends - starts > 1)])
