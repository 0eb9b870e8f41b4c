"""What the built-in feature sets share: a clip's log-mel frames, and statistics over frames."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from voxeval.audio.gathering import Audio
from voxeval.audio.settings import setting
from voxeval.audio.source import Samples
from voxeval.audio.spool import Excerpt, Sliceable
from voxeval.errors import InputError
from voxeval.features.extractor import Extractor
from voxeval.features.frames import LogMel, MelSpectrogram, chunks, dct_basis, frame_blocks
from voxeval.metrics.inputs import Array

_TRIM_DB = 30


@dataclass(frozen=True, kw_only=True)
class MelExtractor(Extractor):
    """``trim`` cuts leading and trailing silence, and ``normalise`` scales the peak to 1."""

    window_ms: float = setting(25.0, 2, 1000)
    hop_ms: float = setting(10.0, 1, 1000)
    n_mels: int = setting(40, 1, 512)
    trim: bool = False
    normalise: bool = False

    version: ClassVar[str | None] = "4"

    @property
    def window(self) -> int:
        return round(self.sample_rate * self.window_ms / 1000)

    @property
    def hop(self) -> int:
        return round(self.sample_rate * self.hop_ms / 1000)

    @cached_property
    def spectrogram(self) -> MelSpectrogram:
        return MelSpectrogram(self.sample_rate, self.window, self.hop, self.n_mels)

    def prepare(self) -> None:
        self.spectrogram  # noqa: B018

    def __call__(self, audio: Audio) -> Samples:
        samples = self.excerpt(audio)
        parts = self.summarise(self.spectrogram.frames(samples), audio, samples.span.start / self.sample_rate)
        return np.concatenate(parts, axis=None, dtype=np.float32)

    def excerpt(self, audio: Audio) -> Excerpt:
        """Return the samples, trimmed and normalised as the settings say."""
        samples = audio.by_rate[self.sample_rate]
        kept = non_silent_span(samples, self.window, self.hop) if self.trim else slice(0, len(samples))
        peak = _peak(Excerpt(samples, kept)) if self.normalise else 1
        return Excerpt(samples, kept, peak or 1)

    def summarise(self, log_mel: LogMel, audio: Audio, start: float) -> list[Array]:
        """``log_mel`` begins ``start`` seconds into the audio."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class CepstralExtractor(MelExtractor):
    n_mfcc: int = setting(20, 1, 512)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.n_mfcc > self.n_mels:
            raise InputError(
                f"n_mfcc is {self.n_mfcc}. Use a number from 1 to n_mels, which is {self.n_mels}."
            )

    @cached_property
    def dct(self) -> Samples:
        return dct_basis(self.n_mels, self.n_mfcc)


def _peak(samples: Sliceable) -> float:
    return max((float(np.abs(each).max()) for each in chunks(samples, 1 << 18)), default=0)


def non_silent_span(samples: Sliceable, window: int, hop: int) -> slice:
    """Leave out the leading and trailing frames that lie 30 dB or more under the loudest."""
    power = np.concatenate([np.vecdot(each, each) for each in frame_blocks(samples, window, hop)])
    loud = np.flatnonzero(power > power.max() * 10 ** (-_TRIM_DB / 10))
    return slice(loud[0] * hop, (loud[-1] + 1) * hop) if len(loud) else slice(0, len(samples))


def moments(blocks: Iterable[Samples]) -> list[Array]:
    """Return each column's mean and standard deviation over all the blocks of frames."""
    count, origin, sums, squares = 0, np.zeros(1), np.zeros(1), np.zeros(1)
    for block in blocks:
        frames = block.astype(np.float64)
        if not count:
            origin = frames[0].copy()  # measured from it, a steady column has a deviation of exactly 0
        frames -= origin
        count += len(frames)
        sums = sums + np.ones(len(frames)) @ frames
        squares = squares + np.einsum("fc,fc->c", frames, frames)
    mean = sums / count
    return [origin + mean, np.sqrt(squares / count - mean**2)]
