"""Feature sets by name, to which a user can add."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any

from voxeval.audio.source import Samples
from voxeval.errors import InputError, check_registration, refuse_unknown, unknown
from voxeval.features.bag import BagFrames
from voxeval.features.extractor import Extractor
from voxeval.features.log_mel import Bands, BandsAndFrames, Frames
from voxeval.features.mfcc import Mfcc
from voxeval.features.own_encoder import OwnEncoder
from voxeval.features.pretrained.embedding import PREFIX, Embedding
from voxeval.features.spectral import Spectral
from voxeval.features.voice import VoiceFeatures

_BUILT_IN: dict[str, type[Extractor]] = {
    "voice": VoiceFeatures,
    "mfcc": Mfcc,
    "spectral": Spectral,
    "log-mel": BandsAndFrames,
    "log-mel-bands": Bands,
    "log-mel-frames": Frames,
    "bag-of-features": BagFrames,
}
_registered = dict(_BUILT_IN)
_files: dict[str, str] = {}
REGISTRY: Mapping[str, type[Extractor]] = MappingProxyType(_registered)


def register(name: str, extractor: type[Extractor] | Callable[[Samples, int], Any]) -> None:
    """Add a feature set, which ``evaluate``, ``extract_features`` and gates then take by name.

    Parameters
    ----------
    name : str
        Not that of a built-in set. Registering it again replaces the extractor, unless that is another file's.
    extractor : callable or subclass of Extractor
        A function takes a clip's mono samples and their rate, and returns as many numbers for each clip.
        Its values are not cached. A subclass may also have settings of its own, and be cached.

    Examples
    --------
    >>> register("level", lambda samples, sample_rate: [samples.std(), abs(samples).max()])
    >>> FeatureSettings(features="level", sample_rate=8000).sample_rate
    8000
    """
    if name in _BUILT_IN:
        raise InputError(f"{name} is a built-in feature set. Give yours another name.")
    check_registration(name, getattr(extractor, "extract", extractor), _files)
    if isinstance(extractor, type):
        _registered[name] = extractor
        return

    function: Callable[..., Any] = extractor

    class OfFunction(Extractor):
        def extract(self, samples: Samples) -> Any:
            return function(samples, self.sample_rate)

    _registered[name] = OfFunction


def FeatureSettings(*, features: str = "voice", **settings: Any) -> Extractor:  # noqa: N802
    """Choose a feature set with its settings, for ``features=``.

    Parameters
    ----------
    features : str
        A name in ``voxeval.features.REGISTRY``, ``"hf:NAME"`` or ``"module:function"``.
    **settings
        Those that the set has, such as ``sample_rate``, ``n_mfcc`` or ``trim``. Any other is refused.

    Returns
    -------
    voxeval.features.Extractor

    Examples
    --------
    >>> FeatureSettings(features="mfcc", n_mfcc=13).columns
    {'mfcc': 78}
    """
    kind = kind_of(str(features))
    refuse_unknown("setting", settings, kind.setting_names(), features)
    return kind(features=features, **settings)


def kind_of(features: str) -> type[Extractor]:
    if features in REGISTRY:
        return REGISTRY[features]
    if ":" not in features:
        raise InputError(
            f"{unknown('feature set', features, REGISTRY)} Name an encoder as hf:NAME or module:function."
        )
    return Embedding if features.startswith(PREFIX) else OwnEncoder


def extractor_for(features: str | Extractor | None) -> Extractor:
    return features if isinstance(features, Extractor) else FeatureSettings(features=str(features or "voice"))
