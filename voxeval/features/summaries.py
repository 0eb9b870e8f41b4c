"""The feature sets: what is kept of each clip. Each is a cached stage."""

from dataclasses import astuple

import numpy as np

from voxeval.data.audio import Audio, Samples
from voxeval.features import pitch
from voxeval.features.frames import MelFrontEnd, frame_blocks, with_deltas
from voxeval.features.settings import FeatureSettings
from voxeval.metrics.inputs import Array

_TRIM_DB = 30
_PERCENTILES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])


class Summary:
    """``columns`` gives each prefix's number of columns, which are named ``PREFIX_0`` and on."""

    dtype = np.dtype(np.float32)
    always_trims = False
    other_rates: tuple[int, ...] = ()

    def __init__(self, settings: FeatureSettings) -> None:
        self.settings = settings
        self.rates: tuple[int, ...] = (settings.sample_rate, *self.other_rates)
        self.key = f"summary 3 {astuple(settings)}"

    @property
    def columns(self) -> dict[str, int]:
        raise NotImplementedError

    @property
    def names(self) -> list[str]:
        return [f"{prefix}_{number}" for prefix, count in self.columns.items() for number in range(count)]

    @property
    def families(self) -> list[str]:
        """The family of each column, for summing importances."""
        return [prefix.replace("_", " ") for prefix, count in self.columns.items() for _ in range(count)]

    def prepare(self) -> None:
        self.front_end = MelFrontEnd(self.settings)

    def __call__(self, audio: Audio) -> Samples:
        settings = self.settings
        samples = audio.at(settings.sample_rate)
        kept = sounding(samples, settings) if settings.trim or self.always_trims else slice(0, len(samples))
        samples = samples[kept]
        if settings.normalise and samples.any():
            samples = samples / np.abs(samples).max()
        parts = self.summarise(self.front_end.log_mel(samples), audio, kept.start / settings.sample_rate)
        return np.concatenate(parts, axis=None, dtype=np.float32)

    def summarise(self, log_mel: Samples, audio: Audio, start: float) -> list[Array]:
        """``log_mel`` begins ``start`` seconds into the audio."""
        raise NotImplementedError


class Mfcc(Summary):
    """The means of the MFCCs, their deltas and their second deltas; then the standard deviations."""

    @property
    def columns(self) -> dict[str, int]:
        return {"mfcc": 6 * self.settings.n_mfcc}

    @property
    def families(self) -> list[str]:
        kinds = [
            f"{kind} {moment}"
            for moment in ("mean", "deviation")
            for kind in ("mfcc", "delta", "second delta")
        ]
        return [kind for kind in kinds for _ in range(self.settings.n_mfcc)]

    def summarise(self, log_mel: Samples, audio: Audio, start: float) -> list[Array]:
        return moments(with_deltas(log_mel @ self.front_end.dct))


class MfccFrames(Summary):
    """Every frame's MFCCs and deltas, for a codebook that is learnt later, inside the fold."""

    @property
    def width(self) -> int:
        return 2 * self.settings.n_mfcc

    def summarise(self, log_mel: Samples, audio: Audio, start: float) -> list[Array]:
        return [with_deltas(log_mel @ self.front_end.dct)[:, : self.width]]


class LogMel(Summary):
    """Each band averaged over time, each frame averaged over frequency, or both.

    The frames are cut to a fixed number, or padded with the level of the quietest.
    """

    @property
    def columns(self) -> dict[str, int]:
        kind = self.settings.features.removeprefix("log-mel")
        return {
            **({} if kind == "-frames" else {"band": self.settings.n_mels}),
            **({} if kind == "-bands" else {"frame": self.settings.n_frames}),
        }

    @property
    def families(self) -> list[str]:
        return [{"band": "time averages", "frame": "frequency averages"}[name] for name in super().families]

    def summarise(self, log_mel: Samples, audio: Audio, start: float) -> list[Array]:
        levels, length = log_mel.mean(axis=1), self.settings.n_frames
        frames = np.append(levels[:length], np.full(max(0, length - len(levels)), levels.min()))
        parts: dict[str, Array] = {"band": log_mel.mean(axis=0, dtype=np.float64), "frame": frames}
        return [parts[prefix] for prefix in self.columns]


class Voice(Summary):
    """The trimmed clip's timbre, pitch and loudness, and how they move from its start to its end."""

    always_trims = True
    other_rates = (pitch.RATE,)

    @property
    def columns(self) -> dict[str, int]:
        n_mfcc = self.settings.n_mfcc
        return {
            **{"mfcc_mean": n_mfcc, "mfcc_deviation": n_mfcc, "delta_deviation": min(n_mfcc, 13)},
            **{"mfcc_by_sixth": 6 * min(n_mfcc, 13), "shape_by_eighth": 8 * min(n_mfcc, 7)},
            **{"pitch": 9, "pitch_by_sixth": 6, "voicing": 6, "loudness": 8, "duration": 1},
        }

    def summarise(self, log_mel: Samples, audio: Audio, start: float) -> list[Array]:
        settings, dct = self.settings, self.front_end.dct
        mfcc = log_mel @ dct
        mean, deviation = moments(with_deltas(mfcc)[:, : settings.n_mfcc + min(settings.n_mfcc, 13)])
        # With the floor raised and the mean taken out, what is left depends little on the room or the speaker.
        shape = np.maximum(log_mel, log_mel.max() - 50) @ dct[:, :7]
        loudness = 10 * np.log10(np.exp(log_mel * np.float32(np.log(10) / 10)).sum(axis=1), dtype=np.float64)
        steps = np.diff(loudness)
        samples = audio.at(pitch.RATE)[round(start * pitch.RATE) :]
        tones, voicing = pitch.pitch_track(samples, round(settings.hop_ms * pitch.RATE / 1000), len(log_mel))
        return [
            *(
                mean[: settings.n_mfcc],
                deviation,
                part_means(mfcc[:, :13], 6),
                part_means(shape - shape.mean(axis=0), 8),
            ),
            *_pitch_summary(tones, voicing, loudness),
            percentiles(loudness),
            np.array([loudness.std(), steps.std(), np.abs(steps).mean(), np.log(len(log_mel))]),
        ]


def _pitch_summary(tones: Array, voicing: Array, loudness: Array) -> list[Array]:
    voiced = np.flatnonzero((voicing > 0.45) & (loudness > loudness.max() - 25))
    if len(voiced) < 3:
        voiced = np.sort(voicing.argsort(kind="stable")[-3:])
    heard = tones[voiced]
    levels, jumps = percentiles(heard), np.abs(np.diff(heard))
    course = np.interp(np.arange(len(tones)), voiced, heard) - levels[2]
    movement = [heard.std(), levels[-1] - levels[0], percentiles(jumps)[2], np.minimum(jumps, 2).mean()]
    return [
        levels,
        np.array(movement),
        part_means(course[:, None], 6),
        np.array([len(voiced) / len(tones)]),
        percentiles(voicing),
    ]


def summary_for(settings: FeatureSettings) -> Summary:
    return {"voice": Voice, "mfcc": Mfcc, "bag-of-features": MfccFrames}.get(settings.features, LogMel)(
        settings
    )


def sounding(samples: Samples, settings: FeatureSettings) -> slice:
    """Leave out the leading and trailing frames that lie 30 dB or more under the loudest."""
    power = np.concatenate(
        [np.vecdot(each, each) for each in frame_blocks(samples, settings.window, settings.hop)]
    )
    loud = np.flatnonzero(power > power.max() * 10 ** (-_TRIM_DB / 10))
    return (
        slice(loud[0] * settings.hop, (loud[-1] + 1) * settings.hop) if len(loud) else slice(0, len(samples))
    )


def moments(frames: Samples) -> list[Array]:
    """Return each column's mean and standard deviation."""
    mean = np.add.reduce(frames, dtype=np.float64) / len(frames)
    blocks = (frames[start : start + 8192] - mean for start in range(0, len(frames), 8192))
    return [mean, np.sqrt(sum(np.einsum("fc,fc->c", block, block) for block in blocks) / len(frames))]


def percentiles(values: Array) -> Array:
    """As ``np.percentile``, whose own set-up would cost more than a short clip's MFCCs."""
    levels: Array = np.interp(_PERCENTILES * (len(values) - 1), np.arange(len(values)), np.sort(values))
    return levels


def part_means(frames: Array, parts: int) -> Array:
    """Average over equal parts of the clip. A frame on a border is shared."""
    borders = np.arange(parts + 1)[:, None] * len(frames) / parts
    shares = np.diff(np.clip(borders - np.arange(len(frames)), 0, 1), axis=0)
    means: Array = shares @ frames * (parts / len(frames))
    return means
