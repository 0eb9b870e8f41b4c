"""Build an encoder from a checkpoint's tensors, and decide where it runs.

transformers is given the tensors and never the folder, so that nothing in there can name a pickle, an adapter
or code to fetch.
"""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file

from voxeval.errors import InputError, listing
from voxeval.features.pretrained.checkpoints import (
    WHISPER,
    Checkpoint,
    config_in,
    key_of_layers,
    located,
    preprocessor_in,
    weights_in,
)
from voxeval.features.pretrained.encoders import Encoder, Wav2Vec2, Whisper

_LOADING = threading.Lock()
_NAMES_A_FILE = re.compile("_implementation|transformers_weights")  # a kernel on the hub, or other weights
_ONLY_FOR_TRAINING = "masked_spec_embed"


def encoder_of(checkpoint: Checkpoint, layer: int) -> Encoder:
    """All threads share one copy."""
    with _LOADING:
        return _loaded(checkpoint, layer)


def _device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


@lru_cache(1)
def _loaded(checkpoint: Checkpoint, layer: int) -> Encoder:
    source = checkpoint.source
    folder, _ = located(source, checkpoint.revision)  # a worker of a cluster has its own copy
    settings, preprocessing = config_in(folder, source), preprocessor_in(folder, source)
    settings = {key: value for key, value in settings.items() if not _NAMES_A_FILE.search(key)}
    # The layers above are never built. A Whisper has both keys, and which one counts depends on the release.
    settings |= {key_of_layers(settings): layer, "num_hidden_layers": layer}
    try:
        config = transformers.AutoConfig.for_model(**settings)
        tensors = _tensors(weights_in(folder, source))
        if config.model_type != WHISPER:
            model = _built(transformers.MODEL_MAPPING[type(config)], config, tensors, source)
            return Wav2Vec2(model, transformers.Wav2Vec2FeatureExtractor.from_dict(preprocessing))
        from transformers.models.whisper.modeling_whisper import WhisperEncoder

        # An encoder that was saved alone has no prefix.
        tensors = {
            key.rpartition("encoder.")[2]: each for key, each in tensors.items() if "decoder." not in key
        }
        preprocessor = transformers.WhisperFeatureExtractor.from_dict(preprocessing | {"dither": 0.0})
        return Whisper(_built(WhisperEncoder, config, tensors, source), preprocessor)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # safetensors and the check of a configuration have classes of their own
        raise InputError(f"hf:{source} cannot be loaded ({error}). Save or download it again.") from None


def _tensors(files: list[Path]) -> dict[str, Any]:
    return {key: tensor for file in files for key, tensor in load_file(file).items()}


def _built(kind: Any, config: Any, tensors: dict[str, Any], source: str) -> Any:
    with _quietly():
        model, report = kind.from_pretrained(
            None,
            config=config,
            state_dict=tensors,
            dtype=torch.float32,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
        )
    # transformers would fill these with random numbers.
    unfit = {*report["missing_keys"], *(name for name, *_ in report["mismatched_keys"])} - {
        _ONLY_FOR_TRAINING
    }
    if unfit:
        raise InputError(
            f"hf:{source} has no weights that fit {listing(sorted(unfit), 3)}. "
            "Save the encoder itself, and not a model that wraps it, with save_pretrained."
        )
    return model.to(_device()).eval()


@contextmanager
def _quietly() -> Iterator[None]:
    """Otherwise transformers lists the weights of each head and layer that is left out."""
    logging: Any = transformers.logging
    verbosity, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if has_bars:
            logging.enable_progress_bar()
