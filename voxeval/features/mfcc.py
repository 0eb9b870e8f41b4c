"""``mfcc``: the means of the MFCCs, their deltas and their second deltas; then the standard deviations."""

from voxeval.audio.gathering import Audio
from voxeval.features.frames import LogMel, cepstra
from voxeval.features.mel import CepstralExtractor, moments
from voxeval.metrics.inputs import Array


class Mfcc(CepstralExtractor):
    @property
    def columns(self) -> dict[str, int]:
        return {"mfcc": 6 * self.n_mfcc}

    @property
    def families(self) -> list[str]:
        kinds = [
            f"{kind} {moment}"
            for moment in ("mean", "deviation")
            for kind in ("mfcc", "delta", "second delta")
        ]
        return [kind for kind in kinds for _ in range(self.n_mfcc)]

    def summarise(self, log_mel: LogMel, audio: Audio, start: float) -> list[Array]:
        return moments(cepstra(log_mel, self.dct))
