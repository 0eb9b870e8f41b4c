"""The main job: from data to an honest score."""

import os
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Unpack

from voxeval.columns.standard import SETTINGS_COLUMN
from voxeval.data.feature_columns import stored_settings
from voxeval.data.loading import Source
from voxeval.data.options import Names, TableOptions, listed, refuse_unknown_keywords
from voxeval.data.readings import reading_of
from voxeval.data.table import Table
from voxeval.errors import InputError
from voxeval.features.bag import BagFrames
from voxeval.features.extractor import Extractor
from voxeval.features.registry import extractor_for
from voxeval.findings import Finding, accepting, distinct
from voxeval.leakage.gaps import has_inferred_groups
from voxeval.metrics.resolving import Metrics, as_metrics
from voxeval.pipeline.cosines import scored_by_cosine
from voxeval.pipeline.job import Job
from voxeval.pipeline.models import learnt_features, model_names
from voxeval.pipeline.probing import shortcuts_of
from voxeval.pipeline.request import Modelling, Request
from voxeval.runtime import Runtime
from voxeval.scoring.results import FOLDS_FILE, Evaluation, check_result_folder, predictions_files
from voxeval.scoring.scorecard import Scorecard, null_findings
from voxeval.scoring.settings import Inputs, Settings, Training
from voxeval.scoring.slices import Bands, bands_in, crossed_columns
from voxeval.splits.assignment import check_seed
from voxeval.workflows.score import score

_COSINE = "cosine"  # the model that scores trials
_TRAINING = ("voxeval.models.builtin",)  # and with it scikit-learn, which takes long to load


def evaluate(
    data: Source,
    *,
    models: Names | Mapping[str, Any] | None = None,
    features: str | Extractor | None = None,
    reduce: str | None = None,
    folds: int | None = None,
    balanced: bool = False,
    tune: bool = False,
    importance: bool = False,
    metrics: Metrics = (),
    slices: Names = (),
    bands: Bands | Names | None = None,
    inflation: bool = True,
    shortcuts: bool = True,
    cues: Names = (),
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    audio_match: bool = True,
    jobs: int | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    **options: Unpack[TableOptions],
) -> Evaluation:
    """Cross-validate models with groups kept apart, and score the pooled predictions.

    Parameters
    ----------
    data : path, data frame or Table
        A folder of audio, a clips table or a feature table.
    models : str, list of str or dict, optional
        Names as on the command line, or your own models by name. An estimator is trained anew in each
        fold; a function is taken to be trained already.
    features : str or FeatureSettings, optional
        The feature set, ``"hf:NAME"`` or ``"module:function"``; ``"voice"`` by default.
    reduce : {"pca", "pca:N", "tsne"}, optional
        A reduction that is fitted inside each fold.
    folds : int, optional
        By default the table's own ``fold`` or ``split`` column, or else 10.
    balanced : bool
        Give rare classes more weight when a built-in model is trained.
    tune : bool
        Tune a built-in model's settings on a small grid, by nested cross-validation.
    importance : bool
        Measure which features each estimator uses.
    metrics : str, callable, Metric or list of them
        Metrics to add to the usual ones: registered names, your own functions, or ``"module:function"``.
    slices : str or list of str
        Columns to give the best model's headline metric by. ``"sex+age"`` crosses two.
    bands : mapping or list of str, optional
        The edges at which to slice columns of numbers, as ``{"age": [35, 55]}`` or ``"age=35,55"``.
    inflation : bool
        Also run a split by clip, to show what that would have claimed.
    shortcuts : bool
        Ask how well the label can be told from what should not matter, such as the background or the level.
    cues : str or list of str
        More columns that should not matter, beside those named like a corpus, a site or a device.
    seed : int
        Decides the folds, and any chance in a model.
    out : path, optional
        A folder to save the result in.
    audio_match : bool
        Search the audio for cut, re-encoded and altered copies, and not only for identical samples.
    jobs : int, optional
        The most threads to use. The default is all cores. The result is the same for any number.
    cache_dir : path, optional
        Where features and fingerprints are kept. The default is your cache folder.
    scheduler : str, optional
        The address of a Dask scheduler to run on. By default, all runs on this machine.
    **options
        How to read the data; see :class:`TableOptions`.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> import pandas as pd
    >>> rows = pd.DataFrame({"pitch": [90.5, 210.1, 99.2, 190.7] * 3, "speaker": sorted("abc" * 4)})
    >>> evaluate(rows, label=["low", "high"] * 6, models="svc-rbf").best.metrics["accuracy"].value
    1.0
    """
    refuse_unknown_keywords(evaluate, options)
    check_seed(seed)
    asked, edges = as_metrics(metrics), bands_in(bands)
    request = Request(
        data,
        options,
        modelling=Modelling(models, features, reduce, folds, balanced, tune, seed, importance, refit=True),
        audio_match=audio_match,
        infer_groups=True,
        shortcuts=shortcuts,
        cues=listed(cues),
        runtime=Runtime(jobs, cache_dir, scheduler, preload=_TRAINING),
    )
    job = Job(request)
    _check_request(job, [*listed(slices), *edges], out)
    if job.table.task.rows.is_pair and models is None:
        return score({_COSINE: scored_by_cosine(job)}, metrics=asked, slices=slices, bands=edges, out=out)

    table, scored = job.linked.table, job.scored
    inflated = job.inflated_scores if inflation and job.trains else {}
    cards = {name: Scorecard.of(run, asked, inflated.get(name)) for name, run in scored.items()}
    probed, cue_findings = shortcuts_of(job) if shortcuts else (None, [])
    findings = [
        *job.table_findings,
        *job.link_findings,
        *job.own_split_findings,
        *cue_findings,
        *job.independence_findings,
        *map(_unseen_training, job.trained_models),
        *(
            each
            for name, card in cards.items()
            for each in null_findings(name, card.null_test, card.predictions)
        ),
    ]
    source = job.table if features is None else replace(job.table, features=())
    result = Evaluation(
        source.name,
        cards,
        accepting(distinct(findings), table.accepted),
        Settings(
            table.groups, table.positive, None, _training(job, bool(inflated)), has_inferred_groups(table)
        ),
        folds=job.folding.plan.table_of(table) if job.trains else None,
        read_as=(reading_of(source, slices=[*listed(slices), *edges], cues=probed.cues if probed else ()),),
        shortcuts=probed,
        features=table if table.features else None,
        importance=job.training.importance() if importance else {},
    )
    result = result.with_raters().sliced(listed(slices), asked, edges)
    if out is not None:
        result.save(out)
    return result


def _check_request(job: Job, slices: list[str], out: str | os.PathLike[str] | None) -> None:
    """Refuse what would stop the job only after all its work."""
    request, source = job.request, job.table
    if source.kind == "predictions":
        raise InputError(f"{source.name} holds predictions. Use 'voxeval score' for those.")
    if request.cues and not request.shortcuts:
        raise InputError("With shortcuts switched off, cues have no effect. Leave them out.")
    for column in (*slices, *request.cues):
        crossed_columns(source, column)
    if job.trains:
        learnt_features(job.modelling)
    files = predictions_files(
        [_COSINE] if source.task.rows.is_pair else model_names(job.modelling, source.task)
    )
    if out is not None:
        check_result_folder(Path(out), [FOLDS_FILE, *files.values()], source.read_from)


def _training(job: Job, has_leaky_scores: bool) -> Training:
    modelling, plan = job.modelling, job.folding.plan if job.trains else None
    return Training(
        {name: _as_json(value) for name, value in job.request.reading.items() if value is not None},
        _inputs(job.linked.table, extractor_for(modelling.features), modelling.reduce)
        if job.trains
        else None,
        {
            name: name if name in job.trained_models else " ".join(repr(model).split())
            for name, model in job.models.items()
        },
        tuple(job.trained_models),
        "no folds" if plan is None else plan.method,
        plan.leaky_method if plan is not None and has_leaky_scores else None,
        job.linked.audio.altered,
        modelling.seed,
    )


def _unseen_training(model: str) -> Finding:
    message = (
        f"{model} was already trained, so it is not known whether these clips "
        "or speakers were in its training data."
    )
    return Finding(
        "leakage-not-checked",
        "warning",
        message,
        "Compare its training data with these clips: 'voxeval leakage TRAIN TEST'.",
    )


def _as_json(given: Any) -> Any:
    """Columns of values are named, not copied into the result."""
    is_long = isinstance(given, list | tuple) and len(given) > 50
    is_object = getattr(given, "ndim", 0) > 0 or hasattr(given, "validate")  # an array, or a schema
    return f"<{type(given).__name__}>" if is_long or is_object else given


def _inputs(table: Table, extractor: Extractor, reduce: str | None) -> Inputs:
    if isinstance(extractor, BagFrames):
        return Inputs(
            extractor.features, extractor.n_codewords, extractor.sample_rate, reduce, asdict(extractor)
        )
    stored: dict[str, Any] = (
        stored_settings(table) if SETTINGS_COLUMN in table else {"columns": list(table.features)}
    )
    return Inputs(
        stored.get("features", "table"), len(table.features), stored.get("sample_rate"), reduce, stored
    )
