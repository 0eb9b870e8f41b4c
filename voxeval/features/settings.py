"""Everything that decides a feature's value. The settings key the cache and travel with the table."""

from dataclasses import dataclass

from voxeval.errors import InputError, unknown

FEATURE_SETS = ("voice", "mfcc", "log-mel", "log-mel-bands", "log-mel-frames", "bag-of-features")


@dataclass(frozen=True, kw_only=True)
class FeatureSettings:
    """``trim`` cuts leading and trailing silence, as ``voice`` always does; ``normalise`` scales the peak to 1.

    ``n_frames`` is the fixed length of the log-mel averages over frequency, and ``n_codewords`` the size
    of the bag's codebook.
    """

    features: str = "voice"
    sample_rate: int = 16_000
    window_ms: float = 25.0
    hop_ms: float = 10.0
    n_mels: int = 40
    n_mfcc: int = 20
    n_frames: int = 501
    n_codewords: int = 128
    trim: bool = False
    normalise: bool = False

    def __post_init__(self) -> None:
        if self.features not in FEATURE_SETS:
            raise InputError(unknown("feature set", self.features, FEATURE_SETS))
        limits = {
            "sample_rate": (1000, 384_000),
            "window_ms": (2, 1000),
            "hop_ms": (1, 1000),
            "n_mels": (1, 512),
            "n_mfcc": (1, 512 if self.features.startswith("log-mel") else self.n_mels),
            "n_frames": (1, 20_000),
            "n_codewords": (2, 4096),
        }
        for name, (least, most) in limits.items():
            value = getattr(self, name)
            if not (
                isinstance(value, int | float if name.endswith("_ms") else int) and least <= value <= most
            ):
                raise InputError(f"{name} is {value!r}. Use a number from {least:,} to {most:,}.")
        for name in ("trim", "normalise"):
            if not isinstance(getattr(self, name), bool):
                raise InputError(f"{name} is {getattr(self, name)!r}. Use true or false, without quotes.")

    @property
    def window(self) -> int:
        return round(self.sample_rate * self.window_ms / 1000)

    @property
    def hop(self) -> int:
        return round(self.sample_rate * self.hop_ms / 1000)
