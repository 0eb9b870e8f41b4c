"""Stream clips past a model: each batch is decoded once, and then altered and heard under every condition."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from voxeval.audio.alterations.base import Alteration
from voxeval.audio.decoding import Clip, decode_all
from voxeval.audio.gathering import NATIVE, Audio
from voxeval.data.table import Table
from voxeval.errors import InputError
from voxeval.features.scan import clips_of
from voxeval.importing import failing_as
from voxeval.metrics.inputs import Array
from voxeval.models.own import is_estimator
from voxeval.probes.stress.predictors import FoldPredictor, Predictor, Sound
from voxeval.runtime import Runtime, with_progress

CLEAN = "clean"
_MOST_CLIPS, _MOST_SAMPLES = 256, 1 << 23  # of a batch, which so takes about 32 MB
_CLIPS_OF_A_FOLD = 16  # few at a time, so that a fold's clips keep all the workers busy
_ONE_AT_A_TIME = threading.RLock()

_Conditions: TypeAlias = Mapping[str, Alteration | None]


class Item(NamedTuple):
    """A row of the table, the sound to play for it, and the name to play that under."""

    row: int
    clip: Clip
    file: str


class ConditionOutputs(NamedTuple):
    """A model's outputs by row, and how many clips the alteration left as they were, or lost peaks of."""

    outputs: pd.DataFrame
    n_unaltered: int
    n_clipped: int


class Workload(NamedTuple):
    """The rows that one model hears, such as a fold's. In canonical order, so that batches are always alike."""

    predictor: Predictor
    items: list[Item]


def items_of(table: Table, rows: Array) -> list[Item]:
    """Paths are made absolute, as a worker has another working directory."""
    clips = [clip._replace(file=os.path.abspath(clip.file)) for clip in clips_of(table.take(rows))]
    return [Item(row, clip, _file_name(clip)) for row, clip in zip(rows.tolist(), clips, strict=True)]


def _file_name(clip: Clip) -> str:
    """The parts of one file have names of their own."""
    if clip == Clip(clip.file):
        return clip.file
    return f"{os.path.splitext(clip.file)[0]}-{clip.start}-{clip.end}-{clip.channel or 0}.wav"


def predict_altered(
    workloads: Sequence[Workload], alterations: Mapping[str, Alteration], seed: int, runtime: Runtime
) -> dict[str, ConditionOutputs]:
    """Return what the models make of the ``CLEAN`` clips, and of each alteration. Only outputs leave a worker."""
    return _joined(
        [_predict_workload(workload, {CLEAN: None, **alterations}, seed, runtime) for workload in workloads]
    )


def _predict_workload(
    workload: Workload, conditions: _Conditions, seed: int, runtime: Runtime
) -> dict[str, ConditionOutputs]:
    predictor, items = workload
    size = _CLIPS_OF_A_FOLD if isinstance(predictor, FoldPredictor) else _MOST_CLIPS
    jobs = [items[start : start + size] for start in range(0, len(items), size)]
    work = partial(_predict_jobs, predictor, conditions, seed)
    if runtime.scheduler is None and not is_estimator(predictor.model):
        # A user's function stays on the caller's thread, with all the cores that it would use by itself.
        return _joined(list(with_progress((work([job])[0] for job in jobs), len(jobs), "Stressing")))
    # A model that came trained may not survive pickling, and each process would load an encoder anew.
    # So neither ever weighs enough to go to processes.
    may_travel = isinstance(predictor, FoldPredictor) and not predictor.extractor.uses_model
    weight = size * len(conditions) if may_travel else 0
    return _joined(list(runtime.map_items(work, jobs, "Stressing", weight)))


def _joined(parts: list[dict[str, ConditionOutputs]]) -> dict[str, ConditionOutputs]:
    whole = {}
    for name in parts[0]:
        outputs, unaltered, clipped = zip(*(part[name] for part in parts), strict=True)
        whole[name] = ConditionOutputs(pd.concat(outputs).sort_index(), sum(unaltered), sum(clipped))
    return whole


def _predict_jobs(
    predictor: Predictor, conditions: _Conditions, seed: int, jobs: Sequence[list[Item]]
) -> list[dict[str, ConditionOutputs]]:
    def under_all(batch: list[tuple[Item, Audio]]) -> dict[str, ConditionOutputs]:
        return {name: _predict_batch(predictor, batch, name, each, seed) for name, each in conditions.items()}

    return [_joined([under_all(batch) for batch in _batches(items)]) for items in jobs]


def _batches(items: list[Item]) -> Iterator[list[tuple[Item, Audio]]]:
    batch: list[tuple[Item, Audio]] = []
    size = 0
    for index, audio in decode_all([item.clip for item in items], [NATIVE]):
        if isinstance(audio, InputError):
            raise InputError(f"{items[index].clip.file}: {audio}")
        if batch and size + audio.length > _MOST_SAMPLES:
            yield batch
            batch.clear()
            size = 0
        batch.append((items[index], audio))
        size += audio.length
    yield batch


def _predict_batch(
    predictor: Predictor, batch: list[tuple[Item, Audio]], name: str, alteration: Alteration | None, seed: int
) -> ConditionOutputs:
    unaltered, clipped = [], []

    def sounds() -> Iterable[Sound]:
        for item, audio in batch:
            samples = audio.at(NATIVE) if alteration is None else alteration.of(audio, seed)
            unaltered.append(np.array_equal(samples, audio.at(NATIVE)))
            clipped.append(predictor.clips_peaks() and bool(np.abs(samples).max() > 1))
            yield Sound(samples, audio.rate, item.file)

    try:
        with _lock_for(predictor.model), failing_as(predictor.name):
            outputs = predictor.outputs(sounds())
    except InputError as error:
        raise error if alteration is None else InputError(f"Under {name}: {error}") from None
    return ConditionOutputs(outputs.set_axis([item.row for item, _ in batch]), sum(unaltered), sum(clipped))


def _lock_for(model: Any) -> AbstractContextManager[Any]:
    """A worker of a cluster has several threads, for which a user's function was not written."""
    return nullcontext() if is_estimator(model) else _ONE_AT_A_TIME
