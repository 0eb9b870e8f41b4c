"""A gate's keys as typed keywords, for editors and type checkers. ``gate.config`` validates them."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, TypedDict

from voxeval.data.loading import Source
from voxeval.data.options import Names, TableOptions

ByMetric: TypeAlias = Mapping[Any, float]


class LimitKeys(TypedDict, total=False):
    min: ByMetric
    max: ByMetric
    min_bound: ByMetric
    max_bound: ByMetric
    min_support: int


class SliceKeys(LimitKeys, total=False):
    max_gap: ByMetric
    bands: Sequence[float]


class ModelKeys(LimitKeys, total=False):
    class_names: Any
    slices: Mapping[str, SliceKeys]
    baseline: str | os.PathLike[str] | Mapping[str, Any]
    vote: str
    off: Mapping[str, str]


class ArrayKeys(TypedDict, total=False):
    """The options of reading that bear on predictions which come as arrays."""

    task: str
    positive: Any
    threshold: Any
    score_kind: str
    map: Mapping[Any, Any] | Names


class ScoreKeys(ArrayKeys, ModelKeys, total=False):
    classes: Mapping[str, LimitKeys]


class LeakageKeys(TableOptions, total=False):
    train_audio_dir: str | os.PathLike[str]
    train_columns: Mapping[str, str] | Names
    audio_match: bool
    infer_groups: bool


class GateKeys(ModelKeys, LeakageKeys, total=False):
    """``classes`` is the limits of each class here, unless it is their names."""

    train: Source | Sequence[Source]
    data: Source
    model: str
    features: Any
    folds: int
    reduce: str
    balanced: bool
    tune: bool
    seed: int
    reading: Mapping[str, str]
    train_reading: Mapping[str, str]
    leakage: bool
    cues: Names
    stress: Mapping[str, Any]
    check: Mapping[str, Any]
    audit: Names | Mapping[str, Any]
