"""``voice``: the trimmed clip's timbre, pitch and loudness, and how they move from its start to its end."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from voxeval.audio.gathering import Audio
from voxeval.features import pitch
from voxeval.features.frames import LogMel, cepstra, chunks, loudness_of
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

    def summarise(self, log_mel: LogMel, audio: Audio, start: float) -> list[Array]:
        n_columns, n_frames = self.n_mfcc + min(self.n_mfcc, 13), len(log_mel)
        mean, deviation = moments(each[:, :n_columns] for each in cepstra(log_mel, self.dct))
        by_sixth = part_means(chunks(log_mel), n_frames, 6) @ self.dct[:, :13]
        # With the floor raised and the mean taken out, what is left depends little on the room or the speaker.
        raised = (np.maximum(each, log_mel.peak - 50) for each in chunks(log_mel))
        shape = part_means(raised, n_frames, 8) @ self.dct[:, :7]
        loudness = np.concatenate([loudness_of(each) for each in chunks(log_mel)], dtype=np.float64)
        steps = np.diff(loudness)
        hop, first = round(self.hop_ms * pitch.RATE / 1000), round(start * pitch.RATE)
        semitones, voicing = pitch.pitch_track(audio.by_rate[pitch.RATE], hop, n_frames, first)
        return [
            *(mean[: self.n_mfcc], deviation, by_sixth, shape - shape.mean(axis=0)),
            *_pitch_summary(semitones, voicing, loudness),
            percentiles(loudness),
            np.array([loudness.std(), steps.std(), np.abs(steps).mean(), np.log(n_frames)]),
        ]


def _pitch_summary(semitones: Array, voicing: Array, loudness: Array) -> list[Array]:
    voiced = np.flatnonzero((voicing > 0.45) & (loudness > loudness.max() - 25))
    if len(voiced) < 3:
        voiced = np.sort(voicing.argsort(kind="stable")[-3:])
    pitched = semitones[voiced]
    levels, jumps = percentiles(pitched), np.abs(np.diff(pitched))
    contour = np.interp(np.arange(len(semitones)), voiced, pitched) - levels[2]
    movement = [pitched.std(), levels[-1] - levels[0], percentiles(jumps)[2], np.minimum(jumps, 2).mean()]
    return [
        levels,
        np.array(movement),
        part_means(chunks(contour[:, None]), len(contour), 6),
        np.array([len(voiced) / len(semitones)]),
        percentiles(voicing),
    ]


def percentiles(values: Array) -> Array:
    """As ``np.percentile``, whose own set-up would cost more than a short clip's MFCCs."""
    levels: Array = np.interp(_PERCENTILES * (len(values) - 1), np.arange(len(values)), np.sort(values))
    return levels


def part_means(blocks: Iterable[Array], n_frames: int, parts: int) -> Array:
    """Average blocks of frames over equal parts of the clip. A frame on a border is shared."""
    borders = np.arange(parts + 1)[:, None] * n_frames / parts
    first, sums = 0, np.zeros(1)
    for frames in blocks:
        before = (borders - np.arange(first, first + len(frames))).clip(0, 1)
        sums = sums + (before[1:] - before[:-1]) @ frames
        first += len(frames)
    return sums * (parts / n_frames)
