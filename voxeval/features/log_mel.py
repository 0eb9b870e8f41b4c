"""``log-mel``: each band averaged over time, each frame averaged over frequency, or both."""

from dataclasses import dataclass

import numpy as np

from voxeval.audio.gathering import Audio
from voxeval.audio.settings import setting
from voxeval.features.frames import LogMel, chunks
from voxeval.features.mel import MelExtractor
from voxeval.metrics.inputs import Array


class Bands(MelExtractor):
    @property
    def columns(self) -> dict[str, int]:
        return {"band": self.n_mels}

    def summarise(self, log_mel: LogMel, audio: Audio, start: float) -> list[Array]:
        return [_band_means(log_mel)]

    @property
    def families(self) -> list[str]:
        return ["time averages"] * self.n_mels


@dataclass(frozen=True, kw_only=True)
class Frames(MelExtractor):
    """The frames are cut to ``n_frames``, or padded with the level of the quietest."""

    n_frames: int = setting(501, 1, 20_000)

    @property
    def columns(self) -> dict[str, int]:
        return {"frame": self.n_frames}

    def summarise(self, log_mel: LogMel, audio: Audio, start: float) -> list[Array]:
        levels = np.concatenate([each.mean(axis=1) for each in chunks(log_mel)])
        return [levels[: self.n_frames], np.full(max(0, self.n_frames - len(levels)), levels.min())]

    @property
    def families(self) -> list[str]:
        return ["frequency averages"] * self.n_frames


class BandsAndFrames(Frames):
    @property
    def columns(self) -> dict[str, int]:
        return {"band": self.n_mels, **super().columns}

    def summarise(self, log_mel: LogMel, audio: Audio, start: float) -> list[Array]:
        return [_band_means(log_mel), *super().summarise(log_mel, audio, start)]

    @property
    def families(self) -> list[str]:
        return ["time averages"] * self.n_mels + super().families


def _band_means(log_mel: LogMel) -> Array:
    sums = [each.sum(axis=0, dtype=np.float64) for each in chunks(log_mel)]
    means: Array = np.sum(sums, axis=0) / len(log_mel)
    return means
