"""``bag-of-features``: every frame's MFCCs and deltas, for a codebook that is learnt inside the fold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voxeval.audio.gathering import Audio
from voxeval.audio.settings import setting
from voxeval.features.frames import LogMel, cepstra
from voxeval.features.mel import CepstralExtractor
from voxeval.metrics.inputs import Array


@dataclass(frozen=True, kw_only=True)
class BagFrames(CepstralExtractor):
    n_codewords: int = setting(128, 2, 4096)

    def summarise(self, log_mel: LogMel, audio: Audio, start: float) -> list[Array]:
        return [each[:, : 2 * self.n_mfcc] for each in cepstra(log_mel, self.dct)]

    def frames(self, clips: Sequence[Array]) -> Array:
        """Return each clip's flat values as frames, in an array that folds can index."""
        return np.fromiter((clip.reshape(-1, 2 * self.n_mfcc) for clip in clips), object)
