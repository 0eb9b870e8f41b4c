"""The main job: from data to an honest score."""

import os
from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from voxeval.columns.standard import SETTINGS_COLUMN
from voxeval.data.columns import column_named
from voxeval.data.feature_columns import stored_settings
from voxeval.data.loading import Source, load
from voxeval.data.options import Names, TableOptions, listed
from voxeval.data.readings import reading_of
from voxeval.data.table import Table
from voxeval.errors import InputError
from voxeval.features.bag import BagFrames
from voxeval.features.extractor import Extractor
from voxeval.features.registry import extractor_for
from voxeval.features.tables import feature_families
from voxeval.findings import Finding, accepting
from voxeval.leakage.gaps import audio_gaps, has_inferred_groups
from voxeval.metrics.resolving import Metrics, as_metrics
from voxeval.models.adapter import input_of, predicted_by
from voxeval.models.cross_validation import Design, cross_validate
from voxeval.models.importance import Importance, probe_fold
from voxeval.models.own import can_be_retrained
from voxeval.probes.shortcuts.probing import Model
from voxeval.runtime import Runtime
from voxeval.scoring.leaderboard import leaderboard
from voxeval.scoring.results import FOLDS_FILE, Evaluation, check_result_folder, predictions_files
from voxeval.scoring.scorecard import Scorecard, null_findings
from voxeval.scoring.scored import ScoredTable
from voxeval.scoring.settings import Inputs, Settings, Training
from voxeval.splits.assignment import check_seed
from voxeval.splits.grouping import joined_findings
from voxeval.workflows.features import with_features
from voxeval.workflows.folding import Folding
from voxeval.workflows.independence import independence_findings
from voxeval.workflows.named_models import named_models
from voxeval.workflows.preparation import Prepared, prepare
from voxeval.workflows.shortcuts import in_folds
from voxeval.workflows.voices import needs_voices, with_inferred_groups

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
    balanced, tune : bool
        Weigh rare classes up; search a small grid by nested cross-validation. Both are for built-in models.
    importance : bool
        Measure which features each estimator uses.
    metrics : str, callable, Metric or list of them
        Metrics to add to the usual ones: registered names, your own functions, or ``"module:function"``.
    slices : str or list of str
        Columns to give the best model's headline metric by.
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
    jobs, cache_dir, scheduler : optional
        The most threads to use, the cache's folder, and the address of a Dask scheduler. None changes the result.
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
    check_seed(seed)
    runtime, extractor = Runtime(jobs, cache_dir, scheduler, preload=_TRAINING), extractor_for(features)
    transformer = _transformer(extractor, reduce, importance, seed)
    source, asked = load(data, **options), as_metrics(metrics)
    _check_request(source, shortcuts, slices, cues)
    has_features = features is not None or bool(source.features)

    def prepared_for(names: Collection[str], *, takes_features: bool, in_folds: bool) -> Prepared:
        if out is not None:
            check_result_folder(Path(out), [FOLDS_FILE, *predictions_files(names).values()], source.read_from)
        also = {"cues": shortcuts, "voices": needs_voices(source)}
        if takes_features:
            prepared = with_features(source, features, runtime, audio_match, in_folds=in_folds, **also)
        elif features is not None:
            raise InputError("No model here takes features. Leave the feature settings out.")
        else:
            prepared = prepare(source, runtime, audio_match, None, **also)
        return with_inferred_groups(prepared, runtime, keep_split=folds is None)

    # The default models need no check beforehand, so scikit-learn can load while the audio is analysed.
    defaults = source.task.required_models().defaults
    is_plain = models is None and not balanced
    early = prepared_for(defaults, takes_features=True, in_folds=True) if is_plain else None
    with named_models(defaults if models is None else models, source.task, balanced, tune, seed) as named:
        estimators = _estimators(named, len(source), has_options=reduce is not None or importance)
        takes_features = any(input_of(model, has_features) == "features" for model in named.values())
        prepared = early or prepared_for(named, takes_features=takes_features, in_folds=named == estimators)
        table, groups, plan = folding = Folding.of(prepared, folds, seed)

        honest, leaky, families = {}, {}, feature_families(table) if importance else {}
        design = None
        if estimators:
            plan.findings.extend(folding.unlearnable())
            inputs = (
                extractor.frames(prepared.features)
                if isinstance(extractor, BagFrames)
                else table.feature_matrix()
            )
            design = Design(table, inputs, groups, transformer)
            probe = partial(probe_fold, table.task, list(families.values()), seed) if importance else None
            honest = cross_validate(design, estimators, plan.folds, runtime, probe=probe)
            if inflation and groups.max() + 1 < len(table):
                leaky = cross_validate(design, estimators, plan.leaky, runtime, headline_only=True)
        clustered = independence_findings(prepared, design, estimators, honest, folds, seed, runtime)
        clips = (table if has_features else table.without_features()).take(folding.held_out)
        pretrained = {
            name: predicted_by(model, name, clips) for name, model in named.items() if name not in honest
        }

    def scored(predictions: Table) -> ScoredTable:
        return ScoredTable.of(predictions, groups[table.rows.index.get_indexer(predictions.rows.index)])

    inflated = {
        name: scored(each.predictions).scorer.interval(table.task.headline) for name, each in leaky.items()
    }
    predictions = pretrained | {name: each.predictions for name, each in honest.items()}
    cards = {
        name: Scorecard.of(scored(predictions[name]), asked, inflated=inflated.get(name)) for name in named
    }
    best = cards[leaderboard(cards, table.task.headline)[0].model]
    model = Model(best.scorer, table.rows.index.get_indexer(best.predictions.rows.index))
    probed, cue_findings = (
        in_folds(prepared, plan.folds, groups, model, listed(cues)) if shortcuts else (None, [])
    )
    findings = [
        *source.findings,
        *prepared.findings,
        *(
            audio_gaps(table, prepared.audio, audio_match)
            if audio_match and prepared.audio.rows.any()
            else ()
        ),
        *plan.findings,
        *folding.ungrouped(),
        *joined_findings(table, prepared.links, groups),
        *cue_findings,
        *clustered,
        *map(_unseen_training, pretrained),
        *(each for run in pretrained.values() for each in run.task.outputs.doubts(run)),
        *(each for name, card in cards.items() for each in null_findings(name, card.null_test, table.task)),
    ]
    training = Training(
        {name: _as_json(value) for name, value in options.items() if value is not None},
        _inputs(table, extractor, reduce) if estimators else None,
        {
            name: " ".join(repr(model).split()) if name in estimators else name
            for name, model in named.items()
        },
        tuple(pretrained),
        plan.method,
        plan.leaky_method if leaky else None,
        prepared.audio.altered,
        seed,
    )
    result = Evaluation(
        source.name,
        cards,
        accepting(findings, table.accepted),
        Settings(table.groups, table.positive, training=training, is_estimate=has_inferred_groups(table)),
        folds=plan.table_of(table),
        read_as=(
            reading_of(
                source if features is None else replace(source, features=()), probed.cues if probed else ()
            ),
        ),
        shortcuts=probed,
        features=table if table.features else None,
        importance={
            name: Importance.of(families, each.probed) for name, each in honest.items() if importance
        },
    ).sliced(listed(slices), asked)
    if out is not None:
        result.save(out)
    return result


def _check_request(source: Table, shortcuts: bool, slices: Names, cues: Names) -> None:
    if source.kind == "predictions":
        raise InputError(f"{source.name} holds predictions. Use 'voxeval score' for those.")
    if cues and not shortcuts:
        raise InputError("With shortcuts switched off, cues have no effect. Leave them out.")
    for column in (*listed(slices), *listed(cues)):
        column_named(source, column)


def _transformer(extractor: Extractor, reduce: str | None, importance: bool, seed: int) -> Any:
    if reduce is None and not isinstance(extractor, BagFrames):
        return None
    from voxeval.models.transformers import transformer_for

    transformer = transformer_for(extractor, reduce, seed)
    if importance:
        raise InputError(
            "Learnt features differ from fold to fold, so they have no importance. Leave it out."
        )
    return transformer


def _estimators(named: Mapping[str, Any], n_rows: int, *, has_options: bool) -> dict[str, Any]:
    """Return the models that are trained in each fold. ``has_options`` says whether any option needs one."""
    from voxeval.models.builtin import warn_of_a_long_wait

    estimators = {name: model for name, model in named.items() if can_be_retrained(model)}
    warn_of_a_long_wait(estimators, n_rows)
    if has_options and not estimators:
        raise InputError(
            "Every model here came trained, so reduce and importance have no effect. Leave them out."
        )
    return estimators


def _unseen_training(model: str) -> Finding:
    message = (
        f"{model} came trained, so it is not known whether these clips or speakers were in its training data."
    )
    return Finding("leakage-not-checked", "warning", message, "Compare the two with 'voxeval leakage'.")


def _as_json(given: Any) -> Any:
    """Columns of values are named, not copied into the result."""
    is_long = isinstance(given, list | tuple) and len(given) > 50
    return f"<{type(given).__name__}>" if is_long or getattr(given, "ndim", 0) > 0 else given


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
