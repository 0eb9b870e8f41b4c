"""What an alteration is: a frozen dataclass of its settings, which turns one clip into another."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
import soxr
from xxhash import xxh3_64_intdigest

from voxeval.audio.gathering import NATIVE, Audio
from voxeval.audio.settings import check_fields
from voxeval.audio.source import Samples


@dataclass(frozen=True, kw_only=True)
class Alteration(ABC):
    def __post_init__(self) -> None:
        check_fields(self)

    @abstractmethod
    def __call__(self, samples: Samples, rate: int, draw: int) -> Samples:
        """Return a clip at the same rate, and leave ``samples`` as they are. Peaks may pass 1.

        ``draw`` is a large random number, from which all chance is taken.
        """

    def of(self, audio: Audio, seed: int) -> Samples:
        """Chance follows from the clip's samples, and so not from its name, its row or its batch.

        Nor does it follow from the settings: each SNR gets the same segment of noise.
        """
        return self(audio.at(NATIVE), audio.rate, xxh3_64_intdigest(f"{seed} {audio.digest}".encode()))


def amplitude(decibels: float) -> float:
    return math.pow(10, decibels / 20)


def norm(samples: Samples) -> float:
    return math.sqrt(np.vdot(samples, samples))


def at_level_of(original: Samples, altered: Samples) -> Samples:
    """Scale in place, so that a change of colour is no change of level too."""
    altered *= norm(original) / (norm(altered) or 1)
    return altered


def with_length(samples: Samples, length: int) -> Samples:
    return samples[:length] if len(samples) >= length else np.pad(samples, (0, length - len(samples)))


def resampled(samples: Samples, rate: int, new_rate: int) -> Samples:
    """As the decoder does it, which never gives an empty clip."""
    if rate == new_rate:
        return samples
    converted: Samples = soxr.resample(samples, rate, new_rate, "HQ")
    return converted if len(converted) else np.zeros(1, np.float32)
