"""One vector for each clip."""

from dataclasses import astuple

import numpy as np

from voxeval.data.audio import Audio, Samples
from voxeval.features.frames import MelFrontEnd, centred_frames, with_deltas
from voxeval.features.settings import FeatureSettings

_TRIM_DB = 30


def trimmed(samples: Samples, window: int, hop: int) -> Samples:
    """Cut the leading and trailing frames that lie 30 dB or more under the loudest."""
    frames = centred_frames(samples, window, hop)
    power = np.vecdot(frames, frames)
    sounding = np.flatnonzero(power > power.max() * 10 ** (-_TRIM_DB / 10))
    return samples[sounding[0] * hop : (sounding[-1] + 1) * hop] if len(sounding) else samples


class MfccSummary:
    """The means of the MFCCs, their deltas and their second deltas; then the standard deviations."""

    dtype = np.dtype(np.float32)

    def __init__(self, settings: FeatureSettings) -> None:
        self.settings = settings
        self.key = f"mfcc 1 {astuple(settings)}"
        self.names = [f"mfcc_{number}" for number in range(6 * settings.n_mfcc)]

    def prepare(self) -> None:
        self._front_end = MelFrontEnd(self.settings)

    def __call__(self, audio: Audio) -> Samples:
        settings = self.settings
        samples = audio.at(settings.sample_rate)
        if settings.trim:
            samples = trimmed(samples, settings.window, settings.hop)
        if settings.normalise and samples.any():
            samples = samples / np.abs(samples).max()
        frames = with_deltas(self._front_end.mfcc(samples)).astype(np.float64)
        mean = np.add.reduce(frames) / len(frames)
        frames -= mean
        deviation = np.sqrt(np.einsum("fc,fc->c", frames, frames) / len(frames))
        return np.concatenate([mean, deviation], dtype=np.float32)
