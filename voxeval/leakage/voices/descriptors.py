"""The scan's stage that describes a clip's source: the voice, the room and the microphone together."""

from functools import cache

import numpy as np

from voxeval.audio.gathering import Audio
from voxeval.audio.source import Samples
from voxeval.features import pitch
from voxeval.features.frames import MelSpectrogram, dct_basis, loudness_of
from voxeval.features.mel import moments
from voxeval.metrics.inputs import Array

_RATE, _HOP = 16_000, 160
_LONGEST = 60  # seconds that are listened to
_LOUD_DB = 30  # under the loudest frame
_CORRELATED = np.triu_indices(13, 1)


class Descriptors:
    """Statistics over the whole clip, so that the order of what is said plays no part."""

    key = "voices 2"
    rates = (_RATE, pitch.RATE)
    dtype = np.dtype(np.float32)

    def prepare(self) -> None:
        _analysers()

    def __call__(self, audio: Audio) -> Array:
        coarse, fine, dct, fine_dct = _analysers()
        samples = audio.by_rate[_RATE][: _LONGEST * _RATE]
        log_mel = coarse.log_mel(samples)
        loudness = loudness_of(log_mel)
        is_loud, mfcc = loudness > loudness.max() - _LOUD_DB, log_mel @ dct
        (mean, deviation), (loud_mean, loud_deviation) = moments([mfcc[:, :20]]), moments([mfcc[is_loud]])
        # How the coefficients move together tells voices apart better than their means do.
        scaled = (mfcc[:, :20] - mean) / (deviation + 1e-3)
        correlations = (scaled.T @ scaled / len(scaled))[_CORRELATED]
        spectrum = fine.log_mel(samples).mean(axis=0) @ fine_dct
        tones, voicing = pitch.pitch_track(
            audio.by_rate[pitch.RATE], _HOP * pitch.RATE // _RATE, len(log_mel)
        )
        is_voiced = is_loud & (voicing > 0.45)
        voiced = is_voiced if is_voiced.sum() > 2 else is_loud
        tone = [*np.quantile(tones[voiced], [0.1, 0.5, 0.9]), np.median(voicing[voiced])]
        parts = [spectrum, deviation, loud_mean, loud_deviation[:20], correlations, np.array(tone)]
        return np.concatenate(parts, dtype=np.float32)


@cache
def _analysers() -> tuple[MelSpectrogram, MelSpectrogram, Samples, Samples]:
    """The fine spectrum resolves a low voice's harmonics, and a room's hum."""
    return (
        MelSpectrogram(_RATE, 400, _HOP, 40),
        MelSpectrogram(_RATE, 1024, 256, 80),
        dct_basis(40, 40),
        dct_basis(80, 80),
    )
