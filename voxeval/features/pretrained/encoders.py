"""Run windows of audio through an encoder, so that none is touched by the others in its batch.

Each window passes the convolutions alone, as those would hear any padding: wav2vec2's group norm is over the
whole input. Only the transformer, which has a mask and does most of the work, takes a padded batch.
"""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

import torch

from voxeval.audio.source import Samples
from voxeval.errors import InputError
from voxeval.metrics.inputs import Array

_ON_THE_GPU = threading.Lock()


class Encoder(ABC):
    """``model`` ends with the layer that is wanted, and ``preprocessor`` is its feature extractor."""

    window_seconds: ClassVar[int]

    def __init__(self, model: Any, preprocessor: Any) -> None:
        self.model, self.preprocessor = model, preprocessor
        self.width: int = model.config.hidden_size
        self.batch_seconds = 15 if model.device.type == "cpu" else 120

    @abstractmethod
    def _convolved(self, inputs: Any) -> Any:
        """Return the frames of one window."""

    @abstractmethod
    def _transformed(self, frames: Any, is_real: Any) -> Any:
        """Return a batch's hidden states. ``is_real`` is false for padding."""

    @property
    def can_mask(self) -> bool:
        """Tell whether windows of different lengths may share a batch."""
        return True

    def hidden_states(self, windows: Sequence[Samples]) -> list[Array]:
        """Return an array of frames for each window."""
        device, rate = self.model.device, self.preprocessor.sampling_rate
        with _device_context(device), torch.inference_mode():
            inputs = (
                self.preprocessor(window, sampling_rate=rate, padding=False, return_tensors="pt")
                for window in windows
            )
            frames = [self._convolved(each.to(device)) for each in inputs]
            lengths = [len(each) for each in frames]
            is_real = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
            padded = torch.nn.utils.rnn.pad_sequence(frames, batch_first=True)
            states = self._transformed(padded, is_real.to(device)).cpu().numpy()
        return [each[:length] for each, length in zip(states, lengths, strict=True)]


@contextmanager
def _device_context(device: Any) -> Iterator[None]:
    """Threads take turns on a GPU, and have one core each otherwise, so that sums round alike at any ``jobs``."""
    if device.type != "cpu":
        with _ON_THE_GPU, torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False):
            try:
                yield
            except torch.OutOfMemoryError:
                raise InputError(
                    "The GPU has too little free memory. Use a smaller model, or set CUDA_VISIBLE_DEVICES=''."
                ) from None
        return
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _states(output: Any) -> Any:
    """Some models, and some releases of transformers, return more beside them."""
    return output[0] if isinstance(output, tuple) else output


class Whisper(Encoder):
    """The model's own ``forward`` insists on 30 s, so its parts are called here on the window's own length."""

    window_seconds = 30

    def _convolved(self, inputs: Any) -> Any:
        model, gelu = self.model, torch.nn.functional.gelu
        frames = gelu(model.conv2(gelu(model.conv1(inputs["input_features"]))))[0].T
        return frames + model.embed_positions.weight[: len(frames)]

    def _transformed(self, frames: Any, is_real: Any) -> Any:
        mask = torch.where(is_real, 0.0, -torch.inf)[:, None, None]
        for layer in self.model.layers:
            frames = _states(layer(frames, mask))
        return frames


class Wav2Vec2(Encoder):
    window_seconds = 10  # the first convolution takes 7 MB for each second

    def __init__(self, model: Any, preprocessor: Any) -> None:
        super().__init__(model, preprocessor)
        # The class decides, as data2vec ignores do_stable_layer_norm.
        if type(model.encoder).__name__.endswith(("StableLayerNorm", "ConformerEncoder")):
            model.encoder.layer_norm = torch.nn.Identity()  # it was trained for the last layer alone

    @property
    def can_mask(self) -> bool:
        """The others have convolutions inside the transformer, through which padding seeps."""
        config = self.model.config
        seeps = config.model_type in ("data2vec-audio", "wav2vec2-conformer")
        return not (seeps or getattr(config, "conv_pos_batch_norm", False))

    def _convolved(self, inputs: Any) -> Any:
        model = self.model
        projected = model.feature_projection(model.feature_extractor(inputs["input_values"]).transpose(1, 2))
        return _states(projected)[0]

    def _transformed(self, frames: Any, is_real: Any) -> Any:
        return self.model.encoder(frames, attention_mask=None if is_real.all() else is_real)[0]
