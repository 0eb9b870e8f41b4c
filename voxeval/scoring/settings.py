"""How a result came about."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Inputs:
    """What the models learnt from. ``made_with`` are the extractor's settings, or else a table's columns."""

    features: str
    n_features: int
    sample_rate: int | None
    reduce: str | None
    made_with: Mapping[str, Any]


@dataclass(frozen=True)
class Training:
    """A cross-validation. ``pretrained`` names the models that came trained, on data that was not seen."""

    table: Mapping[str, Any]
    features: Inputs | None
    models: Mapping[str, str]
    pretrained: tuple[str, ...]
    split: str
    inflated_split: str | None
    audio_match: bool
    seed: int


@dataclass(frozen=True)
class Settings:
    """How a result came about.

    Attributes
    ----------
    groups : tuple of str
        The columns that the intervals, and any folds, kept whole.
    positive, vote : str or None
        The class that one-class metrics are of, and the column whose clips voted.
    training : Training or None
        The features, models, split and seed of a cross-validation.
    is_estimate : bool
        Whether the groups were inferred from the sound.
    """

    groups: tuple[str, ...]
    positive: str | None = None
    vote: str | None = None
    training: Training | None = None
    is_estimate: bool = False

    @property
    def inflated_split(self) -> str | None:
        """The name of the leaky split whose scores are shown beside the honest ones."""
        return self.training.inflated_split if self.training else None

    def to_dict(self) -> dict[str, Any]:
        if self.training is None:
            return {"groups": list(self.groups), "positive": self.positive, "vote": self.vote}
        told = {**asdict(self.training), "groups": list(self.groups)}
        if (features := told["features"]) is not None:
            told["features"] = features.pop("made_with") | features
        return told
