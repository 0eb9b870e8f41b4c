"""Get a job's model ready for a stress test: find its audio, and say which clips each trained copy is to predict."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from voxeval.columns.standard import OPTIMISTIC_COLUMN
from voxeval.data.table import Table
from voxeval.errors import InputError, option
from voxeval.features.extractor import Extractor
from voxeval.features.registry import extractor_for
from voxeval.features.tables import stored_extractor
from voxeval.metrics.inputs import Array
from voxeval.models.adapter import input_of
from voxeval.pipeline.job import Job
from voxeval.probes.stress.batches import Workload, items_of
from voxeval.probes.stress.controls import Control, control_for
from voxeval.probes.stress.predictors import (
    FeaturePredictor,
    FilePredictor,
    FoldPredictor,
    Predictor,
    SamplePredictor,
)
from voxeval.sending import check_sendable


class Setup(NamedTuple):
    """``clips`` are the held-out rows, and all else counts rows among those."""

    clips: Table
    workloads: list[Workload]
    method: str
    folds: Array | None = None
    control: Control | None = None


def job_of_audio(job: Job) -> Job:
    """No alteration reaches stored features or outputs, so a table that has any gives way to its bare clips."""
    source, features = job.table, job.modelling.features
    if "path" not in source:
        raise InputError(
            f"{source.name} has no paths, so there is no audio to alter. Name them with {option('path')}."
        )
    if source.kind == "clips":
        return job
    if (
        source.features
        and features is None
        and job.takes_features
        and (features := stored_extractor(source)) is None
    ):
        raise InputError(
            f"{source.name} holds features that voxeval cannot compute from altered audio. Give a model that takes "
            f"paths or samples, or name a feature set with {option('features')}."
        )
    clips = source.without_features()
    outputs = ["prediction", OPTIMISTIC_COLUMN, *source.score_columns]
    clips = replace(clips, rows=clips.rows.drop(columns=outputs, errors="ignore"), threshold=None)
    clips = clips.read_with(score_kind=job.request.reading.get("score_kind"), is_decided=False)
    modelling = replace(job.modelling, models=job.models, features=features, balanced=False, tune=False)
    return job.on_other_table(clips, modelling)


@contextmanager
def set_up(job: Job, name: str) -> Iterator[Setup]:
    """``name`` is the model's. Any encoder stays open meanwhile."""
    model = job.models[name]
    if job.request.runtime.scheduler is not None:
        check_sendable(model, name)
    clips = job.held_out.without_features()
    if name in job.trained_models and not job.takes_features_as(model):
        kind = FilePredictor if input_of(model, False) == "paths" else SamplePredictor
        yield _trained_already(clips, kind(model, name))
        return
    with extractor_for(job.modelling.features).opened(job.request.folder) as extractor:
        if name not in job.trained_models:
            yield _trained_in_folds(job, clips, name, extractor)
        else:
            yield _trained_already(
                clips, FeaturePredictor(model, name, extractor, clips.task, clips.label_names)
            )


def _trained_already(clips: Table, predictor: Predictor) -> Setup:
    items = items_of(clips, clips.canonical_order())
    control = control_for(Workload(predictor, items), clips)
    method = f"came trained, and was given {control.predictor.input_in_words}"
    return Setup(clips, [Workload(control.predictor, items)], method, control=control)


def _trained_in_folds(job: Job, clips: Table, name: str, extractor: Extractor) -> Setup:
    plan, held_out = job.folding.plan, job.folding.held_out
    outcome = job.training.with_fitted(name, plan.folds, job.request.runtime)
    labels, workloads = job.linked.table.label_names, []
    for fold, fitted, transformer in zip(plan.folds, outcome.fitted, outcome.transformers, strict=True):
        predictor = FoldPredictor(fitted, name, extractor, clips.task, labels, transformer)
        workloads.append(Workload(predictor, items_of(clips, np.searchsorted(held_out, fold.test))))
    method = f"was trained on {extractor.features} features of the clean audio, in {plan.method}"
    return Setup(clips, workloads, method, outcome.predictions.rows["fold"].to_numpy())
