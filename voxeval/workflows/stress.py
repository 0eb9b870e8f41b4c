"""Run a model on altered audio, and see whether its predictions and its score hold."""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Unpack

from voxeval.data.loading import Source, load
from voxeval.data.options import Names, TableOptions, listed
from voxeval.data.readings import reading_of
from voxeval.data.table import Table
from voxeval.errors import InputError, counted
from voxeval.features.extractor import Extractor
from voxeval.findings import accepting
from voxeval.models.own import needs_training
from voxeval.probes.stress.batches import CLEAN, hear
from voxeval.probes.stress.conditions import USUAL, conditions_named
from voxeval.probes.stress.controls import control_findings
from voxeval.probes.stress.findings import alteration_findings, constant_findings, drop_findings
from voxeval.probes.stress.predictions import Reader
from voxeval.probes.stress.results import Stressed, StressTest
from voxeval.runtime import Runtime
from voxeval.scoring.checklist import checklist_of
from voxeval.scoring.results import check_result_folder, predictions_files
from voxeval.scoring.scorecard import null_findings
from voxeval.scoring.scored import ScoredTable
from voxeval.sending import check_sendable, sent_whole
from voxeval.splits.assignment import check_seed
from voxeval.workflows.named_models import named_models
from voxeval.workflows.stress_setup import audio_of, trained_already, trained_in_folds
from voxeval.workflows.voices import needs_voices


def stress(
    data: Source,
    model: Any = None,
    *,
    conditions: Names | None = None,
    features: str | Extractor | None = None,
    reduce: str | None = None,
    folds: int | None = None,
    balanced: bool = False,
    tune: bool = False,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    audio_match: bool = True,
    jobs: int | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    folder: str | os.PathLike[str] = ".",
    **options: Unpack[TableOptions],
) -> StressTest:
    """Run a model on altered held-out audio. Give the share of unchanged predictions, and the paired drop.

    Parameters
    ----------
    data : path, data frame or Table
        A folder of audio, or a table with paths.
    model : str, callable or estimator, optional
        A name as on the command line, or your own model. A function or a fitted estimator is run as it is.
        Any other is trained on clean clips, with groups apart. By default it is a built-in one.
    conditions : str or list of str, optional
        Such as ``"white-noise(snr=10)"``. By default, some of each kind that needs no files.
    features : str or FeatureSettings, optional
        For a model that takes features; ``"voice"`` by default. They are computed from the altered audio.
    reduce, folds, balanced, tune : optional
        For a model that is trained here, as in :func:`evaluate`.
    seed : int
        Decides the noise, the rooms and any folds.
    out : path, optional
        A folder to save the result in.
    audio_match : bool
        Search the audio for altered copies, which then count as one group.
    jobs, cache_dir, scheduler : optional
        The most threads to use, the cache's folder, and the address of a Dask scheduler. None changes the result.
    folder : path
        Where the model's module, an encoder and the files of noise are looked for.
    **options
        How to read the data; see :class:`TableOptions`. ``threshold`` is for the model's scores.

    Returns
    -------
    StressTest

    Examples
    --------
    >>> result = stress("voices", "knn", conditions=["white-noise(snr=0)"], pattern="{label}/{speaker}_*")
    >>> result.conditions["white-noise(snr=0)"].unchanged < 0.9
    True
    """
    check_seed(seed)
    runtime = Runtime(jobs, cache_dir, scheduler)
    asked = conditions_named(USUAL if conditions is None else listed(conditions), Path(folder))
    threshold = options.pop("threshold", None)
    source = load(data, **options)
    needs_voices(source)  # stops at once if there is no way to groups
    if out is not None:
        check_result_folder(Path(out), predictions_files([CLEAN, *asked]).values(), source.read_from)

    with (
        named_models(_by_name(model, source), source.task, balanced, tune, seed, Path(folder)) as named,
        sent_whole(Path(folder)),
        ExitStack() as stack,
    ):
        ((name, model),) = named.items()
        if scheduler is not None:
            check_sendable(model, name)
        table, extractor = audio_of(source, model, name, features)
        extractor = extractor and stack.enter_context(extractor.opened(Path(folder)))
        if extractor is not None and needs_training(model):
            setup = trained_in_folds(table, model, name, extractor, reduce, folds, seed, runtime, audio_match)
        elif reduce is not None or folds is not None:
            raise InputError(f"{name} came trained, so reduce and folds have no effect. Leave them out.")
        else:
            setup = trained_already(table, model, name, extractor, runtime, audio_match)
        heard = hear(setup.shares, {key: each.alteration for key, each in asked.items()}, seed, runtime)
        reader = Reader(setup.clips, heard[CLEAN].outputs, setup.folds, threshold)
        findings = [*reader.clean.findings, *source.findings, *setup.findings]
        if setup.trial is not None:
            findings += control_findings(setup.trial, setup.shares[0], reader.clean, reader.unchanged_by)

    clean, stressed = ScoredTable.of(reader.clean, setup.groups), {}
    for key, condition in asked.items():
        try:
            altered = reader.altered(heard[key].outputs)
        except InputError as error:
            raise InputError(f"What {name} returned under {key} cannot be scored: {error}") from None
        stressed[key] = Stressed.of(condition, clean, altered, reader.unchanged(altered))
        findings += alteration_findings(key, heard[key], clean.table)
    task = clean.table.task
    findings += [
        *constant_findings(name, clean.table),
        *null_findings(name, clean.scorer.null_test(), task),
        *drop_findings(stressed, clean.table),
    ]
    accepted = accepting(findings, source.accepted)
    held = f"no drop is shown under {counted(len(stressed), 'condition')}"
    result = StressTest(
        source.name,
        name,
        setup.method,
        clean.table,
        clean.scorer.interval(task.headline),
        clean.scorer.versus_null().b,
        stressed,
        seed,
        accepted,
        checklist_of(accepted, setup.separation, None, clean.scorer.null_test(), ("passed", held)),
        (reading_of(table),),
    )
    if out is not None:
        result.save(out)
    return result


def _by_name(model: Any, source: Table) -> str | dict[str, Any]:
    if model is None:
        return source.task.required_models().defaults[0]
    if isinstance(model, list | tuple | dict):
        raise InputError("A stress test takes one model. Give its name, or the model itself.")
    return model if isinstance(model, str) else {getattr(model, "__name__", type(model).__name__): model}
