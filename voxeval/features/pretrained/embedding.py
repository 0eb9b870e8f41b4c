"""``hf:NAME``: the mean and the deviation, over a clip, of one layer of a pretrained encoder."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from voxeval.audio.gathering import Audio
from voxeval.audio.source import Samples
from voxeval.errors import InputError, option, require
from voxeval.features.extractor import NOT_A_SETTING, Extractor
from voxeval.features.mel import non_silent_span
from voxeval.features.pretrained.checkpoints import Checkpoint, find_checkpoint

if TYPE_CHECKING:  # a run that finds all in the cache never imports torch
    from voxeval.features.pretrained.encoders import Encoder

PREFIX = "hf:"
_SHORTEST = 0.05  # seconds; less would not fill a frame
_MOST_PADDING = 1.25


class _Window(NamedTuple):
    """Its frames are pooled from ``start`` to ``end``, which are shares of its length."""

    clip: int
    samples: Samples
    start: float
    end: float


@dataclass(frozen=True, kw_only=True)
class Embedding(Extractor):
    """``layer`` counts from 1, and is the middle one by default. ``revision`` is as on the hub."""

    layer: int | None = None
    revision: str | None = None
    trim: bool = False
    checkpoint: Checkpoint | None = field(default=None, metadata=NOT_A_SETTING)

    version = "1"
    uses_model = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.features == PREFIX:
            raise InputError(
                "hf: names no model. Add a name on the hub or a folder, as in hf:openai/whisper-tiny."
            )
        if self.layer is not None and (type(self.layer) is not int or self.layer < 1):
            raise InputError(f"layer is {self.layer!r}. Use a whole number from 1.")
        if not isinstance(self.revision, str | None):
            raise InputError(f"revision is {self.revision!r}. Give a commit, a tag or a branch, in quotes.")

    @contextmanager
    def opened(self, folder: Path = Path()) -> Iterator[Self]:
        if self.checkpoint is not None:
            yield self
            return
        found = find_checkpoint(self.features.removeprefix(PREFIX), self.revision, folder)
        layer = self.layer or math.ceil(found.n_layers / 2)
        if layer > found.n_layers:
            raise InputError(
                f"layer is {layer}, but {self.features} has {found.n_layers}. Use 1 to {found.n_layers}."
            )
        if self.sample_rate != found.sample_rate:
            raise InputError(
                f"{self.features} was trained at {found.sample_rate:,} Hz. "
                f"Set {option('sample_rate')} to {found.sample_rate}."
            )
        yield replace(self, checkpoint=found, revision=found.revision, layer=layer)

    @property
    def key(self) -> str | None:
        return (
            f"{PREFIX}{self.version}.1 {self.revision} {self.layer} {'sounding' if self.trim else False}"
            if self.checkpoint
            else None
        )

    def columns_of(self, width: int) -> dict[str, int]:
        return dict.fromkeys(["embedding_mean", "embedding_deviation"], width // 2)

    def prepare(self) -> None:
        self._encoder()

    def extract(self, samples: Samples) -> Samples:
        with self.opened() as opened:
            return opened._vectors([np.asarray(samples, np.float32)])[0]

    def batch(self, audios: Sequence[Audio]) -> list[Samples]:
        return self._vectors([audio.at(self.sample_rate) for audio in audios])

    def _encoder(self) -> "Encoder":
        for module in ("torch", "transformers"):
            require(module, "embeddings", self.features)
        from voxeval.features.pretrained.loading import encoder_of

        assert self.checkpoint is not None
        assert self.layer is not None
        return encoder_of(self.checkpoint, self.layer)

    def _vectors(self, clips: Sequence[Samples]) -> list[Samples]:
        """Only sums are kept of each window, so the memory does not grow with a clip."""
        encoder, rate = self._encoder(), self.sample_rate
        windows = [
            window
            for clip, samples in enumerate(clips)
            for window in self._windows(clip, samples, encoder.window_seconds * rate)
        ]
        counts = np.zeros((len(clips), 1))
        sums, squares = np.zeros((2, len(clips), encoder.width))
        most_padding = _MOST_PADDING if encoder.can_mask else 1
        for batch in batches(
            [len(each.samples) for each in windows], encoder.batch_seconds * rate, most_padding
        ):
            chosen = [windows[index] for index in batch]
            states = encoder.hidden_states([each.samples for each in chosen])
            for (clip, _, start, end), whole in zip(chosen, states, strict=True):
                frames = whole[math.floor(start * len(whole)) : math.ceil(end * len(whole))]
                counts[clip] += len(frames)
                sums[clip] += frames.sum(axis=0, dtype=np.float64)
                squares[clip] += np.square(frames, dtype=np.float64).sum(axis=0)
        means = sums / counts
        deviations = np.sqrt((squares / counts - means**2).clip(0))
        return list(np.hstack([means, deviations]).astype(np.float32))

    def _windows(self, clip: int, samples: Samples, longest: int) -> Iterator[_Window]:
        """Silence is left out of the pooling, but not of the input: Whisper does much worse without it."""
        rate, offset = self.sample_rate, 0
        kept = non_silent_span(samples, rate // 40, rate // 100) if self.trim else slice(0, len(samples))
        for window in np.array_split(samples, math.ceil(len(samples) / longest) or 1):
            start, end = np.clip((np.array([kept.start, kept.stop]) - offset) / len(window), 0, 1)
            if start < end:
                yield _Window(clip, _at_least(window, round(_SHORTEST * rate)), start, end)
            offset += len(window)


def _at_least(window: Samples, length: int) -> Samples:
    return window if len(window) >= length else np.pad(window, (0, length - len(window)))


def batches(lengths: Sequence[int], most_samples: int, most_padding: float) -> list[list[int]]:
    """Put the indices of windows of like length together.

    >>> batches([10, 50, 11, 12, 10], most_samples=35, most_padding=1.25)
    [[0, 4, 2], [3], [1]]
    """
    made: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        length = lengths[index]
        if (
            made
            and length <= most_padding * lengths[made[-1][0]]
            and length * (len(made[-1]) + 1) <= most_samples
        ):
            made[-1].append(index)
        else:
            made.append([index])
    return made
