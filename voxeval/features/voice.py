"""``voice``: the trimmed clip's timbre, pitch and loudness, and how they move from its start to its end."""

from dataclasses import dataclass

import numpy as np

from voxeval.audio.gathering import Audio
from voxeval.audio.source import Samples
from voxeval.features import pitch
from voxeval.features.frames import with_deltas
from voxeval.features.mel import CepstralExtractor, moments
from voxeval.metrics.inputs import Array

_PERCENTILES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])


@dataclass(frozen=True, kw_only=True)
class VoiceFeatures(CepstralExtractor):
    trim: bool = True

    @property
    def rates(self) -> tuple[int, ...]:
        return self.sample_rate, pitch.RATE

    @property
    def columns(self) -> dict[str, int]:
        n_mfcc = self.n_mfcc
        return {
            **{"mfcc_mean": n_mfcc, "mfcc_deviation": n_mfcc, "delta_deviation": min(n_mfcc, 13)},
            **{"mfcc_by_sixth": 6 * min(n_mfcc, 13), "shape_by_eighth": 8 * min(n_mfcc, 7)},
            **{"pitch": 9, "pitch_by_sixth": 6, "voicing": 6, "loudness": 8, "duration": 1},
        }

    def summarise(self, log_mel: Samples, audio: Audio, start: float) -> list[Array]:
        mfcc = log_mel @ self.dct
        mean, deviation = moments(with_deltas(mfcc)[:, : self.n_mfcc + min(self.n_mfcc, 13)])
        # With the floor raised and the mean taken out, what is left depends little on the room or the speaker.
        shape = np.maximum(log_mel, log_mel.max() - 50) @ self.dct[:, :7]
        loudness = 10 * np.log10(np.exp(log_mel * np.float32(np.log(10) / 10)).sum(axis=1), dtype=np.float64)
        steps = np.diff(loudness)
        samples = audio.at(pitch.RATE)[round(start * pitch.RATE) :]
        tones, voicing = pitch.pitch_track(samples, round(self.hop_ms * pitch.RATE / 1000), len(log_mel))
        return [
            *(
                mean[: self.n_mfcc],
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
    pitched = tones[voiced]
    levels, jumps = percentiles(pitched), np.abs(np.diff(pitched))
    course = np.interp(np.arange(len(tones)), voiced, pitched) - levels[2]
    movement = [pitched.std(), levels[-1] - levels[0], percentiles(jumps)[2], np.minimum(jumps, 2).mean()]
    return [
        levels,
        np.array(movement),
        part_means(course[:, None], 6),
        np.array([len(voiced) / len(tones)]),
        percentiles(voicing),
    ]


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
