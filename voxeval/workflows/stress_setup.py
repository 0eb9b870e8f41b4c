"""Get a model ready for a stress test: find its audio, train it if need be, and say which clips it hears."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline

from voxeval.columns.standard import OPTIMISTIC_COLUMN
from voxeval.data.table import Table
from voxeval.errors import InputError, option
from voxeval.features.bag import BagFrames
from voxeval.features.extractor import Extractor
from voxeval.features.registry import extractor_for
from voxeval.features.tables import stored_extractor
from voxeval.findings import Finding
from voxeval.leakage.gaps import has_inferred_groups
from voxeval.leakage.sides import held_out_rows
from voxeval.metrics.inputs import Array
from voxeval.models.adapter import input_of
from voxeval.models.cross_validation import Design, cross_validate
from voxeval.models.transformers import transformer_for
from voxeval.probes.stress.batches import Share, items_of
from voxeval.probes.stress.controls import Trial, try_out
from voxeval.probes.stress.listeners import Listener, OfFeatures, OfFiles, OfFold, OfSamples, inputs_of
from voxeval.runtime import Runtime
from voxeval.scoring.checklist import Separation
from voxeval.splits.grouping import stable_groups
from voxeval.workflows.features import with_features
from voxeval.workflows.folding import Folding
from voxeval.workflows.voices import grouped, with_inferred_groups


class Setup(NamedTuple):
    """``clips`` are the held-out rows, and all else counts rows among those. ``trial`` is for the controls."""

    clips: Table
    groups: Array
    shares: list[Share]
    method: str
    findings: list[Finding]
    folds: Array | None = None
    trial: Trial | None = None
    separation: Separation | None = None


def audio_of(
    source: Table, model: Any, name: str, features: str | Extractor | None
) -> tuple[Table, Extractor | None]:
    """Return the clips without stored features or outputs, which no alteration reaches, and how to get features."""
    if "path" not in source:
        raise InputError(
            f"{source.name} has no paths, so there is no audio to alter. Name them with {option('path')}."
        )
    stored = ["prediction", OPTIMISTIC_COLUMN, *source.score_columns]
    clips = source.without_features()
    clips = replace(clips, rows=clips.rows.drop(columns=stored, errors="ignore"))
    if input_of(model, features is not None or bool(source.features)) != "features":
        if features is not None:
            raise InputError(f"{name} takes no features. Leave the feature settings out.")
        return clips, None
    if features is not None or not source.features:
        return clips, extractor_for(features)
    if (extractor := stored_extractor(source)) is None:
        raise InputError(
            f"{source.name} holds features that voxeval cannot compute from altered audio. Give a model that takes "
            f"paths or samples, or name a feature set with {option('features')}."
        )
    return clips, extractor


def trained_already(
    table: Table, model: Any, name: str, extractor: Extractor | None, runtime: Runtime, audio_match: bool
) -> Setup:
    if isinstance(extractor, BagFrames):
        raise InputError(
            f"A bag of features is learnt inside each fold, but {name} came trained. Use another set."
        )
    held_out = held_out_rows(table)
    prepared = grouped(held_out, runtime, audio_match)
    clips, order = replace(prepared.table, findings=()), prepared.table.canonical_order()
    listener: Listener
    if extractor is not None:
        listener = OfFeatures(model, name, extractor, clips.task, clips.label_names)
    else:
        listener = (OfFiles if input_of(model, False) == "paths" else OfSamples)(model, name)
    items = items_of(clips, order)
    trial = try_out(Share(listener, items), clips)
    given = "samples" if extractor is None else f"{extractor.features} features"
    if isinstance(trial.listener, OfFiles):
        given = f"WAV files of {'16-bit integers' if trial.listener.clips_peaks() else 'floats'}"
    return Setup(
        clips,
        stable_groups(prepared.links, order),
        [Share(trial.listener, items)],
        f"came trained, and was given {given}",
        [*held_out.findings, *prepared.findings],
        trial=trial,
    )


def trained_in_folds(
    table: Table,
    model: Any,
    name: str,
    extractor: Extractor,
    reduce: str | None,
    n_folds: int | None,
    seed: int,
    runtime: Runtime,
    audio_match: bool,
) -> Setup:
    """Train on clean audio, in the folds that ``evaluate`` would make."""
    transformer = transformer_for(extractor, reduce, seed)
    prepared = with_features(
        table,
        extractor,
        runtime,
        audio_match,
        in_folds=True,
        voices=not table.groups and not table.independent,
    )
    prepared = with_inferred_groups(prepared, runtime, keep_split=n_folds is None)
    table, groups, plan = folding = Folding.of(prepared, n_folds, seed)
    task, held_out = table.task, folding.held_out
    findings = [*prepared.findings, *plan.findings, *folding.unlearnable(), *folding.ungrouped()]
    design = Design(table, inputs_of(extractor, prepared.features), groups)
    whole = model if transformer is None else Pipeline([("features", transformer), ("model", model)])
    predictions, fitted = cross_validate(design, {name: whole}, plan.folds, runtime, probe=_itself)[name]
    clips, labels, shares = table.without_features().take(held_out), table.label_names, []
    for fold, each in zip(plan.folds, fitted, strict=True):
        before, estimator = (None, each) if transformer is None else (each[0], each[1])
        listener = OfFold(estimator, name, extractor, task, labels, before)
        shares.append(Share(listener, items_of(clips, np.searchsorted(held_out, fold.test))))
    method = f"was trained on {extractor.features} features of the clean audio, in {plan.method}"
    separation = Separation(
        table.groups, len(np.unique(groups[held_out])), prepared.audio.altered, has_inferred_groups(table)
    )
    folds = predictions.rows["fold"].to_numpy()
    return Setup(clips, groups[held_out], shares, method, findings, folds, separation=separation)


def _itself(fitted: Any, _features: Array, _targets: Array) -> Any:
    return fitted
