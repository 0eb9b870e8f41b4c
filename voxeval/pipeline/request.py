"""What a job is asked. Commands fill this in from their options, and a gate from its keys."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from voxeval.data.loading import Source
from voxeval.data.options import Names, TableOptions
from voxeval.runtime import Runtime
from voxeval.scoring.runs import RunSource

if TYPE_CHECKING:
    from voxeval.features.extractor import Extractor


@dataclass(frozen=True)
class Modelling:
    """The models that a job runs, and how it trains those that need it. Without ``models``, they are the task's."""

    models: Names | Mapping[str, Any] | None = None
    features: "str | Extractor | None" = None
    reduce: str | None = None
    folds: int | None = None
    balanced: bool = False
    tune: bool = False
    seed: int = 0
    importance: bool = False
    refit: bool = False  # train an estimator anew, even if it came fitted
    keep_fitted: bool = False  # each fold's model, to run it on altered audio


class TrainingSet(NamedTuple):
    source: Source
    reading: TableOptions


@dataclass(frozen=True)
class Request:
    """The ``source`` holds ``stored`` predictions, or data that ``modelling`` predicts, or is only looked at."""

    source: RunSource
    reading: TableOptions
    stored: bool = False
    modelling: Modelling | None = None
    labelled: bool = True
    train: TrainingSet | None = None
    vote: str | None = None
    audio_match: bool = True
    infer_groups: bool = False  # from the sound, if no column names them; a job that trains always does
    trust_sound: bool = False  # let sides that sound apart stand in for ids
    shortcuts: bool = False
    cues: Sequence[str] = ()
    runtime: Runtime = field(default_factory=Runtime)
    folder: Path = Path()  # where the team's own modules are looked for
