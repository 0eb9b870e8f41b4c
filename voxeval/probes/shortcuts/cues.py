"""Measure what should not matter in a clip, such as its background and its level, and what is left without those."""

import math
from functools import cache

import numpy as np

from voxeval.audio.gathering import ENDS, Audio
from voxeval.audio.source import Samples
from voxeval.features.frames import dct_basis, hann, magnitudes, windows
from voxeval.metrics.inputs import Array

_STEP_HERTZ = 20  # between the bins of a spectrum, at any sample rate; a frame then lasts 50 ms
_BLOCKS_A_FRAME = 5
_FRAMES, _QUIET_FRAMES = 24, 8
_TONE_BINS, _HUM_BINS, _TONE_REACH = 400, 5, 3
_BAND_STARTS = np.unique(np.geomspace(1, 1100, 28).astype(int))  # in bins
_SOUND_LEVELS = np.array([0.2, 0.5, 0.8])  # of the way from the quietest block to the loudest, in decibels
_STEADY_DEPTH, _PAUSE_DEPTH, _EDGE_DEPTH = 8, 20, 75  # decibels
_LIKE_THE_SOUND = 0.9  # the overlap of two spectra, from 0 to 1
_RIPPLE, _PEAK = 0.75, 4  # how far a bin stands out by chance, and as a note, as a natural logarithm of power
_VALLEYS = np.array([0.05, 0.25])
_NOTHING = 1e-12  # the power of digital silence
_FLOAT_STEP = -16  # as a power of two; finer steps, and those that are no such power, are all alike
_CUT_OFF = 30  # decibels; no sound's own spectrum falls so steeply
_FAINT_CUT_OFF = 20  # in a quiet clip, the noise of rounding fills the rest
_FORMANTS_END = 3000  # hertz; below it, a vowel's own spectrum may fall by as much
_LOUD_FRAMES, _LOUD_RANGE, _SOUND_FLOOR, _N_CEPSTRA = 12, 15, 25, 13  # the second and third are in decibels
_SOUND_BANDS = (
    np.geomspace(38, 205, 19).astype(int) - 25
)  # in bins, from 260 to 3,600 Hz and about as mel bands
_COLOURING = 3  # the first cepstral means, which a microphone also moves
_CEPSTRA = dct_basis(len(_SOUND_BANDS) - 1, _N_CEPSTRA)

SOUND = "sound"
# The measurements of each cue that only equipment or editing can cause.
ARTEFACTS = {
    "background": slice(-_TONE_BINS, None),
    "silence": slice(-3, None),
    "bandwidth": slice(4),
    "clipping": slice(None),
    "dc-offset": slice(None),
}


class Cues:
    """A stage of the scan. Its record has a field for each cue, and one for the ``SOUND`` without them."""

    key = "cues 4"
    rates = (ENDS,)
    dtype = np.dtype(
        [
            ("background", "<f2", (2 + len(_VALLEYS) + len(_BAND_STARTS) + _TONE_BINS,)),
            ("silence", "<f4", (2 * len(_SOUND_LEVELS) + 3,)),
            ("level", "<f4", (1,)),
            ("length", "<f4", (1,)),
            ("bandwidth", "<f4", (8,)),
            ("clipping", "<f4", (1,)),
            ("dc-offset", "<f4", (1,)),
            (SOUND, "<f2", (2 * _N_CEPSTRA - _COLOURING,)),
        ]
    )

    def prepare(self) -> None:
        pass

    def __call__(self, audio: Audio) -> Array:
        frame = round(audio.rate / _STEP_HERTZ)
        block, whole = frame // _BLOCKS_A_FRAME, audio.at(ENDS)
        samples = np.zeros(max(len(whole), frame + block), np.float32)
        samples[: len(whole)] = whole
        frames = windows(samples, frame, block)
        spread = _spread(len(frames) - 1, min(_FRAMES, len(frames)))
        offset = _offset(frames[spread], float(whole.mean()))
        samples[: len(whole)] -= offset
        blocks = samples[: len(samples) // block * block].reshape(-1, block)
        power, spectra, heights = np.vecdot(blocks, blocks) / block, _spectra(frames[spread]), np.abs(whole)
        peak, tones = float(heights.max()), _tones(spectra)
        by_frame = np.convolve(power, np.full(_BLOCKS_A_FRAME, 1 / _BLOCKS_A_FRAME), "valid")[: len(frames)]
        pauses, valleys = _pauses(frames, by_frame, spectra.mean(axis=0)), _valleys(spectra)
        edges, at_peak = np.array(_band_edges(spectra)), heights == peak
        if _is_tonal(spectra, tones):  # a note's tones, and where they end, are what there is to hear
            pauses[:] = tones[_HUM_BINS:] = edges[:] = np.nan
        elif pauses[1] < _STEADY_DEPTH:  # and so is a steady noise
            pauses[:] = valleys[:] = np.nan
        record = (
            np.concatenate([pauses, valleys, tones]),
            _silences(power, heights > 0, block / audio.rate, audio.rate),
            np.round(2 * _decibels(power.mean())),  # in half decibels
            np.log(audio.length / audio.rate),
            [np.log(audio.rate), audio.channels, _finest_step(heights), *edges],
            np.log1p(np.count_nonzero(at_peak[1:] & at_peak[:-1]) if peak else 0),
            np.arcsinh(round(offset * 2**14)),
            _loudest_part(frames, by_frame),
        )
        return np.array([record], self.dtype)


def _spread(last: int, count: int) -> Array:
    return np.arange(count) * last // max(1, count - 1)


def _decibels(power: Array) -> Array:
    levels: Array = 10 * np.log10(power + _NOTHING)
    return levels


def _spectra(frames: Samples) -> Samples:
    power: Samples = np.square(magnitudes(frames)) / frames.shape[1] ** 2
    return power


def _offset(frames: Samples, whole: float) -> float:
    """Return what stays of the ``whole`` mean where there is no sound. A mean that swells with it is part of it."""
    means, sizes = frames @ hann(frames.shape[1]) * 2 / frames.shape[1], frames.std(axis=1, dtype=np.float64)
    weights = 1 / (sizes + sizes.mean() / 100 + _NOTHING) ** 2
    weights /= weights.sum()
    mean, size = weights @ means, weights @ sizes
    spread = weights @ (sizes - size) ** 2 + (size / 20 + _NOTHING) ** 2
    in_silence = float(mean - size * (weights @ ((sizes - size) * means)) / spread)
    return sorted([0.0, in_silence, whole])[1]


def _pauses(frames: Samples, by_frame: Array, sound: Array) -> Array:
    """Return the level of the quietest frames, their depth under the loudest, and their level in each band.

    In rain, or in the tail of a bell, they are the sound itself, and the bands are not measured.
    """
    order = by_frame.argsort(kind="stable")
    order = order[min(np.count_nonzero(by_frame <= _NOTHING), len(order) - 1) :]  # padding is no background
    quiet = order[_spread(len(order) // 10, _QUIET_FRAMES)]
    floor = _decibels(by_frame[quiet].mean())
    depth = _decibels(by_frame[order[-1]]) - floor
    bands = np.full(len(_BAND_STARTS), np.nan)
    if depth >= _PAUSE_DEPTH:
        pause = _spectra(frames[quiet]).mean(axis=0, dtype=np.float64)
        if np.sqrt(pause * sound).sum() < _LIKE_THE_SOUND * np.sqrt(pause.sum() * sound.sum()):
            starts = _BAND_STARTS[len(pause) > _BAND_STARTS]
            bands[: len(starts)] = _decibels(np.add.reduceat(pause, starts))
    return np.append([floor, depth], bands)


def _loudest_part(frames: Samples, by_frame: Array) -> Array:
    """Describe the loud frames' shape alone, in a band that any recording has and above any faint background."""
    loud = np.flatnonzero(by_frame >= by_frame.max() * 10 ** (-_LOUD_RANGE / 10))
    spectra = _spectra(frames[loud[_spread(len(loud) - 1, _LOUD_FRAMES)]])
    padded = np.zeros((_LOUD_FRAMES, _SOUND_BANDS[-1]), np.float32)
    padded[:, : spectra.shape[1]] = spectra[:, : _SOUND_BANDS[-1]]
    bands = np.add.reduceat(padded, _SOUND_BANDS[:-1], axis=1)
    shares = bands / (bands.sum(axis=1, keepdims=True) + np.float32(_NOTHING**2))
    cepstra = np.log(shares + 10 ** (-_SOUND_FLOOR / 10)) @ _CEPSTRA
    return np.append(cepstra.mean(axis=0)[_COLOURING:], cepstra.std(axis=0))


def _valleys(spectra: Samples) -> Array:
    """Return how deep the quietest patches of the spectrogram lie. Noise fills them, even where there is no pause."""
    patches = np.sort(np.add.reduceat(spectra, np.arange(0, spectra.shape[1] - 1, 20), axis=1), axis=None)
    depths: Array = _decibels(patches.mean()) - _decibels(patches[(_VALLEYS * len(patches)).astype(int)])
    return depths


def _is_tonal(spectra: Samples, tones: Array) -> bool:
    """Tell whether steady tones make up most of the clip even where it is loudest."""
    loudest = spectra[spectra.sum(axis=1).argmax()]
    return bool(loudest[np.flatnonzero(tones > _PEAK)].sum() > loudest.sum() / 2)


def _tones(spectra: Samples) -> Array:
    """Return how far each bin stands out from its neighbours for most of the clip, as a hum or a whine does."""
    lowest = np.sort(spectra[:, : _TONE_BINS + _TONE_REACH], axis=0)[: 1 + len(spectra) // 2]
    floor = np.log(lowest + np.float32(_NOTHING**2)).mean(axis=0)
    below, above = _neighbours(len(floor))
    tones = np.zeros(_TONE_BINS)
    tones[: len(floor)] = (floor - (floor[below] + floor[above]) / 2)[:_TONE_BINS]
    return tones.clip(_RIPPLE)


@cache
def _neighbours(n_bins: int) -> tuple[Array, Array]:
    bins = np.arange(n_bins)
    return np.maximum(bins - _TONE_REACH, 0), np.minimum(bins + _TONE_REACH, n_bins - 1)


def _silences(power: Array, is_sound: Array, block_seconds: float, rate: int) -> Array:
    """Return the time before and after the sound, at several levels, and of digital silence at the ends and within."""
    levels = _decibels(power)
    is_loud = levels >= levels.min() + _SOUND_LEVELS[:, None] * np.ptp(levels)
    quiet = np.append(is_loud.argmax(axis=1), is_loud[:, ::-1].argmax(axis=1)) * block_seconds
    zeros = np.array([is_sound.argmax(), is_sound[::-1].argmax()]) / rate
    within = max(0.0, np.count_nonzero(~(is_sound[:-2] | is_sound[1:-1] | is_sound[2:])) / rate - zeros.sum())
    times: Array = np.sqrt([*quiet, *zeros, within])  # so that one long silence does not dwarf the rest
    return times


def _band_edges(spectra: Samples) -> list[float]:
    """Return where the spectrum is cut off and where it ends, its steepest fall, and how full of holes it is."""
    levels = _decibels(spectra.mean(axis=0))
    ceiling = np.maximum.accumulate(levels[::-1])[::-1]
    end, reach = np.count_nonzero(ceiling >= ceiling[0] - _EDGE_DEPTH), len(levels) // 20
    falls = (ceiling[:-reach] - ceiling[reach:])[len(levels) // 8 :]
    upper = spectra[:, len(levels) // 8 :]
    holes = np.mean(upper < 1e-3 * upper.mean(axis=1, keepdims=True))  # a lossy codec drops quiet bins
    steepest = len(levels) // 8 + falls.argmax()
    cut_off = steepest if falls.max() >= _CUT_OFF else len(levels) - reach
    return [np.log(cut_off), np.log(end), np.log(steepest), falls.max(), holes]


def cut_off_hertz(samples: Samples, rate: int) -> float:
    """Return where the spectrum is cut off, as by a lower sample rate or a codec; else half the rate."""
    frame = round(rate / _STEP_HERTZ)
    frames = windows(np.pad(samples, (0, max(0, frame - len(samples)))), frame, frame // 2)
    spectra = _spectra(frames[_spread(len(frames) - 1, min(_FRAMES, len(frames)))])
    steepest, fall = _band_edges(spectra)[2:4]
    hertz = float(np.exp(steepest) + spectra.shape[1] // 40) * _STEP_HERTZ
    return hertz if fall >= (_FAINT_CUT_OFF if hertz > _FORMANTS_END else _CUT_OFF) else rate / 2


def _finest_step(heights: Samples) -> float:
    """The smallest sample shows the bit depth. Zeros count as 1, which is faster than leaving them out."""
    mantissa, exponent = math.frexp((heights + (heights == 0)).min(initial=1))
    return max(exponent, _FLOAT_STEP) if mantissa == 0.5 else _FLOAT_STEP
