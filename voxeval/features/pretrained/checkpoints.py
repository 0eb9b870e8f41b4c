"""Find a model's files, in a folder or on the Hugging Face Hub, and say which revision they are."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from voxeval.errors import InputError, listing, option, require
from voxeval.features.cache import content_hash

WHISPER = "whisper"
_FAMILIES = (
    *(WHISPER, "wav2vec2", "hubert", "wavlm"),
    *("data2vec-audio", "unispeech", "unispeech-sat", "wav2vec2-conformer"),
)
_CONFIG, _PREPROCESSOR, _PROCESSOR = "config.json", "preprocessor_config.json", "processor_config.json"
_WHOLE, _INDEX = "model.safetensors", "model.safetensors.index.json"
_SETTINGS = [_CONFIG, _PREPROCESSOR, _PROCESSOR]
_WEIGHTS = [_WHOLE, _INDEX, "model-*-of-*.safetensors"]


@dataclass(frozen=True)
class Checkpoint:
    """``source`` is a name on the hub or an absolute path. ``revision`` is a commit, or a hash of the files."""

    source: str
    revision: str
    n_layers: int
    sample_rate: int


def find_checkpoint(name: str, revision: str | None, home: Path) -> Checkpoint:
    """A folder of this name, relative to ``home``, goes before a model on the hub."""
    local = home / Path(name).expanduser()
    if local.is_dir():
        source = str(local.resolve())
    elif local.exists() or name.startswith((".", "~")) or Path(name).is_absolute():
        raise InputError(f"hf:{name}: {local} is not a folder. Name the folder that holds {_CONFIG}.")
    else:
        source = name
    folder, revision = located(source, revision)
    config = config_in(folder, source)
    n_layers = config.get(key_of_layers(config))
    if not isinstance(n_layers, int):
        raise InputError(f"hf:{name}: {_CONFIG} gives no number of layers. Save the model again.")
    return Checkpoint(
        source, revision, n_layers, preprocessor_in(folder, source).get("sampling_rate", 16_000)
    )


def located(source: str, revision: str | None) -> tuple[Path, str]:
    """Return the folder with the model's files, and their exact revision."""
    folder = Path(source)
    if not folder.is_absolute():
        folder = _downloaded(source, revision)
        return folder, folder.name
    config_in(folder, source)
    files = [*(folder / name for name in _SETTINGS if (folder / name).exists()), *weights_in(folder, source)]
    found = content_hash(*files)
    if revision not in (None, found):
        raise InputError(
            f"hf:{source} has changed, or the revision is wrong: it is {found}, not {revision}. "
            "Restore the model, correct the revision, or make the features again from the audio."
        )
    return folder, found


def config_in(folder: Path, source: str) -> dict[str, Any]:
    config = _read(folder / _CONFIG, source)
    if (family := config.get("model_type")) not in _FAMILIES:
        raise InputError(
            f"hf:{source} is a model of type {family!r}, and voxeval runs {listing(_FAMILIES, 12)}. "
            f"Wrap any other encoder in a function, and name it with {option('features', 'module:function')}."
        )
    if "quantization_config" in config:
        raise InputError(f"hf:{source} is quantised. Name the model that it was made from.")
    return config


def key_of_layers(config: dict[str, Any]) -> str:
    return "encoder_layers" if config["model_type"] == WHISPER else "num_hidden_layers"


def preprocessor_in(folder: Path, source: str) -> dict[str, Any]:
    """Since transformers 5, a processor saves its feature extractor's settings inside its own."""
    if (folder / _PROCESSOR).exists() and (
        own := _read(folder / _PROCESSOR, source).get("feature_extractor")
    ):
        return dict(own)
    return _read(folder / _PREPROCESSOR, source)


def weights_in(folder: Path, source: str) -> list[Path]:
    names = [_WHOLE]
    if not (folder / _WHOLE).exists() and (folder / _INDEX).exists():
        names = sorted(set(_read(folder / _INDEX, source).get("weight_map", {}).values())) or names
    if missing := [name for name in names if not (folder / name).is_file()]:
        raise InputError(
            f"hf:{source} has no {missing[0]}, and voxeval loads only safetensors, as other formats can run code. "
            "If you trust the model, load it yourself, call save_pretrained on it, and name that folder."
        )
    return [folder / name for name in names]


def _read(file: Path, source: str) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except FileNotFoundError:
        raise InputError(
            f"hf:{source} has no {file.name}. Call save_pretrained on both the model and its feature extractor."
        ) from None
    except (ValueError, TypeError) as error:
        raise InputError(f"{file} is damaged ({error}). Save or download the model again.") from None


def _downloaded(name: str, revision: str | None) -> Path:
    """The hub is asked only for a model that is not here yet, so a new commit there changes no result."""
    hub = require("huggingface_hub", "embeddings", f"hf:{name}")

    def snapshot(files: list[str], revision: str | None, *, offline: bool = False) -> Path:
        return Path(
            hub.snapshot_download(name, revision=revision, allow_patterns=files, local_files_only=offline)
        )

    def complete(folder: Path) -> Path:
        preprocessor_in(folder, name)
        weights_in(folder, name)
        return folder

    with suppress(OSError, ValueError):  # another program may have fetched only some of the files
        return complete(snapshot(_SETTINGS, revision, offline=True))
    with _downloading(hub, name):
        config_in(snapshot(_SETTINGS, revision), name)  # to refuse a model before its weights are fetched
        return complete(snapshot([*_SETTINGS, *_WEIGHTS], revision))


@contextmanager
def _downloading(hub: Any, name: str) -> Iterator[None]:
    """Switch the client's telemetry off meanwhile. Its variable is read on import, which may be long past."""
    before, hub.constants.HF_HUB_DISABLE_TELEMETRY = hub.constants.HF_HUB_DISABLE_TELEMETRY, True
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # the client lets those of its HTTP library through
        reason = str(error).strip().partition("\n")[0]
        raise InputError(
            f"hf:{name} is not a folder, and could not be downloaded ({reason}). Check the name, the revision "
            "and the connection; a private model needs HF_TOKEN."
        ) from None
    finally:
        hub.constants.HF_HUB_DISABLE_TELEMETRY = before
