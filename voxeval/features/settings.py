"""Everything that decides a feature's value. The settings key the cache and travel with the table."""

from dataclasses import dataclass

from voxeval.errors import InputError, unknown

FEATURE_SETS = ("mfcc",)


@dataclass(frozen=True, kw_only=True)
class FeatureSettings:
    """``trim`` cuts leading and trailing silence; ``normalise`` scales each clip to a peak of 1."""

    features: str = "mfcc"
    sample_rate: int = 16_000
    window_ms: float = 25.0
    hop_ms: float = 10.0
    n_mels: int = 40
    n_mfcc: int = 20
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
            "n_mfcc": (1, self.n_mels),
        }
        for name, (least, most) in limits.items():
            if not least <= getattr(self, name) <= most:
                raise InputError(f"{name} is {getattr(self, name)}. Use a value from {least:,} to {most:,}.")

    @property
    def window(self) -> int:
        return round(self.sample_rate * self.window_ms / 1000)

    @property
    def hop(self) -> int:
        return round(self.sample_rate * self.hop_ms / 1000)
