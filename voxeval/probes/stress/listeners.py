"""Hand audio that is in memory to a model, in the form that the model takes."""

import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import soundfile

from voxeval.audio.alterations.base import resampled
from voxeval.audio.gathering import Audio
from voxeval.audio.source import Samples
from voxeval.data.feature_columns import numbered_names
from voxeval.errors import InputError
from voxeval.features.bag import BagFrames
from voxeval.features.extractor import Extractor
from voxeval.metrics.inputs import Array
from voxeval.models.adapter import outputs_for_features, outputs_for_paths, outputs_for_samples, wanted_rate
from voxeval.models.specs import Estimator
from voxeval.tasks.task import Task

_CLIPS_FOR_A_MODEL = 64


class Sound(NamedTuple):
    """``file`` is the name that the sound goes under."""

    samples: Samples
    rate: int
    file: str


@dataclass(frozen=True)
class Listener(ABC):
    """A trained model and its name."""

    model: Any
    name: str

    @abstractmethod
    def outputs(self, sounds: Iterable[Sound]) -> pd.DataFrame:
        """Return a row for each sound. They are taken one or a few at a time, and none is kept."""

    def clips_peaks(self) -> bool:
        """Say whether samples over full scale are lost on the way to the model."""
        return False


class OfSamples(Listener):
    def outputs(self, sounds: Iterable[Sound]) -> pd.DataFrame:
        wanted, rows = wanted_rate(self.model), []
        for samples, rate, _ in sounds:
            given = resampled(samples, rate, wanted or rate).copy()  # the model may write to it
            rows.append(outputs_for_samples(self.model, given, wanted or rate))
        return pd.DataFrame(rows)


@dataclass(frozen=True)
class OfFiles(Listener):
    """Floats keep any level and any peak. Integers are for a model that cannot read those."""

    subtype: Literal["FLOAT", "PCM_16"] = "FLOAT"

    def outputs(self, sounds: Iterable[Sound]) -> pd.DataFrame:
        # No path is used twice, as a model may cache by it. Its end stays, as a model may read that.
        with tempfile.TemporaryDirectory(prefix="voxeval-") as folder:
            paths = []
            for number, (samples, rate, file) in enumerate(sounds):
                path = Path(folder, str(number), Path(file).parent.name, f"{Path(file).stem}.wav")
                path.parent.mkdir(parents=True)
                soundfile.write(
                    path, _as_integers(samples) if self.clips_peaks() else samples, rate, self.subtype
                )
                paths.append(str(path))
            return outputs_for_paths(self.model, self.name, paths)

    def clips_peaks(self) -> bool:
        return self.subtype != "FLOAT"


def _as_integers(samples: Samples) -> Array:
    """Scale as reading did, so that a 16-bit clip is written back exactly."""
    return np.asarray(np.rint(samples * 2**15).clip(-(2**15), 2**15 - 1), np.int16)


@dataclass(frozen=True)
class OfFeatures(Listener):
    """A user's trained estimator, or a function of a table of features."""

    extractor: Extractor
    task: Task
    labels: list[str]

    def outputs(self, sounds: Iterable[Sound]) -> pd.DataFrame:
        values = np.stack(self._vectors(sounds))
        names = numbered_names(self.extractor.columns_of(values.shape[1]))
        return outputs_for_features(
            self.model, self.name, pd.DataFrame(values, columns=names), self.task, self.labels, []
        )

    def _vectors(self, sounds: Iterable[Sound]) -> list[Array]:
        extractor, left = self.extractor, iter(sounds)
        vectors: list[Array] = []
        while batch := list(islice(left, _CLIPS_FOR_A_MODEL if extractor.holds_a_model else 1)):
            audios = [
                Audio(
                    rate,
                    1,
                    len(samples),
                    by_rate={each: resampled(samples, rate, each) for each in extractor.rates},
                )
                for samples, rate, _ in batch
            ]
            for sound, vector in zip(batch, extractor.batch(audios), strict=True):
                if not np.isfinite(vector).all():
                    raise InputError(f"{sound.file}: some {extractor.features} features are not finite.")
                vectors.append(vector)
        return vectors


@dataclass(frozen=True)
class OfFold(OfFeatures):
    """An estimator, and any transformer before it, as they were fitted in one fold."""

    transformer: Estimator | None

    def outputs(self, sounds: Iterable[Sound]) -> pd.DataFrame:
        inputs = inputs_of(self.extractor, self._vectors(sounds))
        inputs = inputs if self.transformer is None else self.transformer.transform(inputs)
        return pd.DataFrame(self.task.required_models().fold_outputs(self.model, inputs, self.labels))


def inputs_of(extractor: Extractor, vectors: list[Array]) -> Array:
    return extractor.frames(vectors) if isinstance(extractor, BagFrames) else np.array(vectors, np.float64)
