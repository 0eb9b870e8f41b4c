"""The main job: from data to an honest score."""

import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from voxeval.data.columns import column_named
from voxeval.data.feature_columns import stored_settings
from voxeval.data.loading import Source, TableOptions, load
from voxeval.data.schemas import SETTINGS_COLUMN
from voxeval.data.table import Table
from voxeval.errors import InputError
from voxeval.features.extraction import feature_families
from voxeval.features.settings import FeatureSettings
from voxeval.findings import worst_first
from voxeval.leakage.check import unheard_findings
from voxeval.models.cross_validation import Design, Outcome, clip_columns, cross_validate
from voxeval.models.estimators import DEFAULT_MODELS, Models, estimators_for, warn_of_a_long_wait
from voxeval.models.folds import Plan, plan_folds
from voxeval.models.fronts import front_for
from voxeval.models.grouping import joined_findings, require_groups, stable_groups
from voxeval.models.importance import Importance, probe_fold
from voxeval.models.leaderboard import leaderboard
from voxeval.models.preparation import settings_of, with_features
from voxeval.models.results import Evaluation, claim, null_findings, predictions_file
from voxeval.models.scoring import Scorecard, Scorer
from voxeval.models.slices import slice_scores
from voxeval.runtime import Runtime


def evaluate(
    data: Source,
    *,
    models: Models | None = None,
    features: str | FeatureSettings | None = None,
    reduce: str | None = None,
    folds: int | None = None,
    balanced: bool = False,
    tune: bool = False,
    importance: bool = False,
    slices: Sequence[str] = (),
    independent: bool = False,
    audio_match: bool = True,
    inflation: bool = True,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    **options: Unpack[TableOptions],
) -> Evaluation:
    """Cross-validate models with groups kept apart, and score the pooled predictions.

    ``models`` are named as on the command line, or are your own unfitted classifiers by name. ``reduce``
    is ``pca``, ``pca:N`` or ``tsne``. ``inflation`` also runs a split by clip, to show what that would
    have claimed. ``out`` is a folder to save the result in.
    """
    if seed < 0:
        raise InputError(f"seed is {seed}. Use 0 or more.")
    runtime, front = Runtime(jobs, cache_dir, scheduler), front_for(settings_of(features), reduce, seed)
    estimators = estimators_for(
        DEFAULT_MODELS if models is None else models, balanced=balanced, tune=tune, seed=seed
    )
    if importance and front is not None:
        raise InputError(
            "Learnt features differ from fold to fold, so they have no importance. Leave --importance out."
        )
    if out is not None:
        claim(Path(out), ["folds.csv", *map(predictions_file, estimators)])
    source = load(data, **options)
    if source.kind == "predictions":
        raise InputError(f"{source.name} holds predictions. Use 'voxeval score' for those.")
    require_groups(source, independent)
    warn_of_a_long_wait(estimators, len(source))
    for column in slices:
        column_named(source, column)
    inspection = with_features(source, features, audio_match, runtime, frames=True)
    table, links = inspection.table, inspection.links
    order = table.canonical_order()
    groups = stable_groups(links, order)
    plan = plan_folds(table, links, groups, order, folds, seed)
    inputs = (
        table.feature_matrix() if table.features else pd.Series(inspection.values[0], dtype=object).to_numpy()
    )
    design = Design(table, inputs, groups, front)

    def scorer(outcome: Outcome) -> Scorer:
        return Scorer(
            outcome.predictions, groups[table.rows.index.get_indexer(outcome.predictions.rows.index)]
        )

    families = feature_families(table) if importance else {}
    probe = partial(probe_fold, list(families.values()), seed) if importance else None
    honest = cross_validate(design, estimators, plan.folds, runtime, probe=probe)
    can_inflate = inflation and groups.max() + 1 < len(table)
    leaky = cross_validate(design, estimators, plan.leaky, runtime, scores=False) if can_inflate else {}
    inflated = {name: scorer(outcome).interval("accuracy") for name, outcome in leaky.items()}
    cards = {name: Scorecard.of(scorer(outcome), inflated.get(name)) for name, outcome in honest.items()}
    findings = [
        *source.findings,
        *inspection.findings,
        *(unheard_findings(inspection, audio_match) if audio_match and inspection.heard.any() else ()),
        *plan.findings,
        *joined_findings(table, links, groups),
        *null_findings({name: card.versus_null for name, card in cards.items()}),
    ]
    settings = {
        "table": {name: value for name, value in options.items() if value},
        "features": {**_feature_settings(table, features), "reduce": reduce},
        "models": {name: " ".join(repr(estimator).split()) for name, estimator in estimators.items()},
        "groups": list(table.groups),
        "split": plan.method,
        "inflated_split": plan.leaky_method if leaky else None,
        "audio_match": inspection.matched,
        "seed": seed,
    }
    result = Evaluation(
        source.name,
        cards,
        worst_first(findings),
        settings,
        _fold_table(table, plan),
        slice_scores(cards[leaderboard(cards)[0].model].scorer, slices),
        table if table.features else None,
        {name: Importance.of(families, outcome.probed) for name, outcome in honest.items() if importance},
    )
    if out is not None:
        result.save(out)
    return result


def _feature_settings(table: Table, asked: str | FeatureSettings | None) -> dict[str, Any]:
    if not table.features:
        return {**asdict(settings_of(asked)), "n_features": settings_of(asked).n_codewords}
    made = (
        stored_settings(table)
        if SETTINGS_COLUMN in table
        else {"features": "table", "columns": list(table.features)}
    )
    return {**made, "n_features": len(table.features)}


def _fold_table(table: Table, plan: Plan) -> Table:
    clips = clip_columns(table)
    names = np.full(len(table), "", object)
    for fold in plan.folds:
        names[fold.test] = fold.name
    assigned = {"fold": names} if len(plan.folds) > 1 else {}
    return replace(clips, rows=clips.rows.assign(**assigned))
