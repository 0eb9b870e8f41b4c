"""``voxeval.toml``: its keys, and messages that suggest the right one for a misspelt one."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from voxeval.errors import InputError, unknown
from voxeval.features.settings import FeatureSettings
from voxeval.findings import Finding, FindingsError, Place
from voxeval.metrics.registry import lookup


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", ""), path.as_posix().replace("\\", "/"))


def _within_bounds(limits: dict[str, float]) -> dict[str, float]:
    for metric, limit in limits.items():
        least, most = lookup(metric).bounds
        if not least <= limit <= most:
            raise ValueError(
                f"{metric} lies between {least:g} and {most:g}, so {limit:g} cannot be its limit."
            )
    return limits


Location = Annotated[Path, Field(strict=False), AfterValidator(_beside_the_file)]
Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Limits = Annotated[dict[str, float], AfterValidator(_within_bounds)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _no_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict) and (strange := [key for key in given if key not in cls.model_fields]):
            raise ValueError(" ".join(unknown("key", key, cls.model_fields) for key in strange))
        return given


class Gate(Section):
    """One ``[gates.NAME]`` section. docs/gate.md describes each key."""

    predictions: Location | None = None
    train: Location | None = None
    data: Location | None = None
    model: str | None = None

    min: Limits = {}
    leakage: bool = True
    audio_match: bool = True

    group: Names = []
    independent: bool = False
    label: str | None = None
    prediction: str | None = None
    path: str | None = None
    layout: str | None = None
    pattern: str | None = None
    where: dict[str, str | int | list[str | int]] = {}

    features: str | dict[str, Any] | None = None
    feature_columns: Names = []
    folds: int | None = None
    balanced: bool = False
    seed: int = 0

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.predictions is None) == (self.data is None):
            raise ValueError("Give either predictions, or data with a model.")
        if self.data is not None and self.model is None:
            raise ValueError('data needs a model, such as model = "svc-rbf".')
        training = {"model", "features", "folds", "balanced", "seed"}
        if unused := self.model_fields_set & (training if self.data is None else {"train", "prediction"}):
            source = "predictions" if self.data is None else "data"
            raise ValueError(f"{min(unused)} has no effect on a gate of {source}. Remove it.")
        self.feature_settings()
        return self

    def feature_settings(self) -> FeatureSettings | None:
        if self.features is None:
            return None
        given = {"features": self.features} if isinstance(self.features, str) else self.features
        for key in given.keys() - FeatureSettings.__dataclass_fields__.keys():
            raise InputError(unknown("feature setting", key, FeatureSettings.__dataclass_fields__))
        return FeatureSettings(**given)


class _File(Section):
    gates: Annotated[dict[str, Gate], Field(min_length=1)]


def read_gates(file: Path) -> dict[str, Gate]:
    """Return a file's gates by name. Paths in it are relative to it."""
    try:
        content = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{file} is not valid TOML: {error}. Correct that line.") from None
    try:
        return _File.model_validate(content, context={"folder": file.parent}).gates
    except ValidationError as error:
        raise FindingsError(problems(error, str(file))) from None


def problems(error: ValidationError, source: str) -> Iterator[Finding]:
    for each in error.errors():
        key, message = ".".join(map(str, each["loc"])), each["msg"].removeprefix("Value error, ").rstrip(".")
        if key == "gates":
            message = "There is no gate. Add a section such as [gates.main]"
        yield Finding(
            "invalid-configuration", "error", f"{key}{': ' * bool(key)}{message}.", place=Place(source)
        )
