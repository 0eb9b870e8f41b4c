"""Alterations of a clip's level and of its ends."""

from dataclasses import dataclass

import numpy as np

from voxeval.audio.alterations.base import Alteration, amplitude
from voxeval.audio.settings import setting
from voxeval.audio.source import Samples
from voxeval.errors import refuse_unknown


@dataclass(frozen=True, kw_only=True)
class Gain(Alteration):
    db: float = setting(-6.0, -100, 60)

    def __call__(self, samples: Samples, rate: int, draw: int) -> Samples:
        return samples * amplitude(self.db)


@dataclass(frozen=True, kw_only=True)
class Clipping(Alteration):
    """The loudest ``share`` of the samples are flattened, so a quiet recording suffers as much as a loud one."""

    share: float = setting(0.01, 0.00001, 0.9)

    def __call__(self, samples: Samples, rate: int, draw: int) -> Samples:
        sizes, last_kept = np.abs(samples), int((1 - self.share) * (len(samples) - 1))
        sizes.partition(last_kept)
        ceiling = sizes[last_kept] or np.min(sizes, where=sizes > 0, initial=1)  # a clip may be mostly zeros
        clipped: Samples = samples.clip(-ceiling, ceiling, out=sizes)
        return clipped


@dataclass(frozen=True, kw_only=True)
class _AtTheEnds(Alteration):
    at: str = "start"

    def __post_init__(self) -> None:
        super().__post_init__()
        refuse_unknown("end of a clip", [self.at], ["start", "end", "both"])

    def _sides(self, length: int) -> tuple[int, int]:
        return 0 if self.at == "end" else length, 0 if self.at == "start" else length

    def _padded(self, samples: Samples, length: int) -> Samples:
        before, after = (np.zeros(side, np.float32) for side in self._sides(length))
        return np.concatenate([before, samples, after])


@dataclass(frozen=True, kw_only=True)
class Cut(_AtTheEnds):
    """A clip of which nothing would be left stays whole."""

    samples: int = setting(100, 1, 1_000_000)

    def __call__(self, samples: Samples, rate: int, draw: int) -> Samples:
        before, after = self._sides(self.samples)
        return samples[before : len(samples) - after] if before + after < len(samples) else samples


@dataclass(frozen=True, kw_only=True)
class Pad(_AtTheEnds):
    samples: int = setting(100, 1, 1_000_000)

    def __call__(self, samples: Samples, rate: int, draw: int) -> Samples:
        return self._padded(samples, self.samples)


@dataclass(frozen=True, kw_only=True)
class Silence(_AtTheEnds):
    seconds: float = setting(0.5, 0.001, 60)
    at: str = "both"

    def __call__(self, samples: Samples, rate: int, draw: int) -> Samples:
        return self._padded(samples, round(self.seconds * rate))
