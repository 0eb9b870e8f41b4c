"""The main job: from data to an honest score."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from voxeval.data.feature_columns import stored_settings
from voxeval.data.loading import Source, TableOptions, load
from voxeval.data.schemas import SETTINGS_COLUMN
from voxeval.data.table import Table
from voxeval.errors import InputError
from voxeval.features.settings import FeatureSettings
from voxeval.findings import worst_first
from voxeval.models.cross_validation import clip_columns, cross_validate
from voxeval.models.estimators import DEFAULT_MODELS, Estimator, built_in
from voxeval.models.folds import Plan, plan_folds
from voxeval.models.grouping import joined_findings, require_groups, stable_groups
from voxeval.models.preparation import with_features
from voxeval.models.results import Evaluation, claim, null_findings, predictions_file
from voxeval.models.scoring import Scorecard, Scorer
from voxeval.runtime import Runtime


def evaluate(
    data: Source,
    *,
    models: str | Sequence[str] | Mapping[str, Estimator] | None = None,
    features: str | FeatureSettings | None = None,
    folds: int | None = None,
    balanced: bool = False,
    independent: bool = False,
    audio_match: bool = True,
    inflation: bool = True,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    **options: Unpack[TableOptions],
) -> Evaluation:
    """Cross-validate models with groups kept apart, and score the pooled predictions.

    ``models`` are built-in names, or your own unfitted classifiers by name. ``inflation`` also runs
    a split by clip, to show what that would have claimed. ``out`` is a folder to save the result in.
    """
    runtime, estimators = (
        Runtime(jobs, cache_dir),
        _estimators(DEFAULT_MODELS if models is None else models, balanced),
    )
    if seed < 0:
        raise InputError(f"seed is {seed}. Use 0 or more.")
    if out is not None:
        claim(Path(out), ["folds.csv", *map(predictions_file, estimators)])
    source = load(data, **options)
    if source.kind == "predictions":
        raise InputError(f"{source.name} holds predictions. Use 'voxeval score' for those.")
    require_groups(source, independent)
    inspection = with_features(source, features, audio_match, runtime)
    table, links = inspection.table, inspection.links
    order = table.canonical_order()
    groups = stable_groups(links, order)
    plan = plan_folds(table, links, groups, order, folds, seed)

    def scorer(predictions: Table) -> Scorer:
        return Scorer(predictions, groups[table.rows.index.get_indexer(predictions.rows.index)])

    honest = cross_validate(table, estimators, plan.folds, groups, runtime)
    can_inflate = inflation and groups.max() + 1 < len(table)
    leaky = (
        cross_validate(table, estimators, plan.leaky, groups, runtime, scores=False) if can_inflate else {}
    )
    inflated = {name: scorer(predictions).interval("accuracy") for name, predictions in leaky.items()}
    cards = {
        name: Scorecard.of(scorer(predictions), inflated.get(name)) for name, predictions in honest.items()
    }
    findings = [
        *source.findings,
        *inspection.findings,
        *plan.findings,
        *joined_findings(table, links, groups),
        *null_findings({name: card.versus_null for name, card in cards.items()}),
    ]
    settings = {
        "table": {name: value for name, value in options.items() if value},
        "features": _feature_settings(table),
        "models": {name: " ".join(repr(estimator).split()) for name, estimator in estimators.items()},
        "groups": list(table.groups),
        "split": plan.method,
        "inflated_split": plan.leaky_method if leaky else None,
        "audio_match": inspection.matched,
        "seed": seed,
    }
    result = Evaluation(source.name, cards, worst_first(findings), settings, _fold_table(table, plan))
    if out is not None:
        result.save(out)
    return result


def _estimators(
    models: str | Sequence[str] | Mapping[str, Estimator], balanced: bool
) -> dict[str, Estimator]:
    if not models:
        raise InputError("No model was named. Give one or more, or leave the option out.")
    if not isinstance(models, Mapping):
        return {
            name: built_in(name, balanced=balanced)
            for name in ([models] if isinstance(models, str) else models)
        }
    if balanced:
        raise InputError("balanced applies to the built-in models. Set class_weight on your own estimator.")
    return dict(models)


def _feature_settings(table: Table) -> dict[str, Any]:
    if SETTINGS_COLUMN in table:
        return {**stored_settings(table), "n_features": len(table.features)}
    return {"features": "table", "n_features": len(table.features), "columns": list(table.features)}


def _fold_table(table: Table, plan: Plan) -> Table:
    clips = clip_columns(table)
    names = np.full(len(table), "", object)
    for fold in plan.folds:
        names[fold.test] = fold.name
    assigned = {"fold": names} if len(plan.folds) > 1 else {}
    return replace(clips, rows=clips.rows.assign(**assigned))
