"""Fit a fresh copy of each model in each fold, and gather the held-out predictions in a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from voxeval.data.schemas import SCORE_PREFIX, SETTINGS_COLUMN
from voxeval.data.table import Table
from voxeval.data.validation import checked
from voxeval.errors import InputError
from voxeval.metrics.inputs import Array
from voxeval.metrics.labels import positions
from voxeval.models.estimators import Estimator
from voxeval.models.folds import Fold
from voxeval.models.splitters import StratifiedGroupKFold
from voxeval.runtime import Runtime


def cross_validate(
    table: Table,
    models: Mapping[str, Estimator],
    folds: Sequence[Fold],
    groups: Array,
    runtime: Runtime,
    *,
    scores: bool = True,
) -> dict[str, Table]:
    """Return a predictions table for each model."""
    features, labels = table.feature_matrix(), table.rows["label"].to_numpy(str)
    classes = np.unique(labels).tolist()

    def predict(task: tuple[str, Fold]) -> pd.DataFrame:
        name, fold = task
        try:
            fitted = _with_grouped_tuning(clone(models[name]), labels[fold.train], groups[fold.train])
            fitted.fit(features[fold.train], labels[fold.train])
            columns = {"fold": fold.name, "prediction": fitted.predict(features[fold.test])}
            if scores:
                columns |= class_scores(fitted, features[fold.test], classes)
        except ValueError as error:
            raise InputError(
                f"{name} cannot be trained on the {len(fold.train):,} rows of fold {fold.name}: {error} "
                "Add clips, or choose another model."
            ) from error
        return pd.DataFrame(columns, index=fold.test)

    results = iter(
        list(runtime.map(predict, [(name, fold) for name in models for fold in folds], "Training"))
    )
    return {
        name: _predictions(table, pd.concat([next(results) for _ in folds]).sort_index()) for name in models
    }


def _with_grouped_tuning(model: Estimator, labels: Array, groups: Array) -> Estimator:
    """Give a search, or anything else with inner folds, folds that keep the groups apart."""
    inner = {key: value for key, value in model.get_params().items() if key.rpartition("__")[2] == "cv"}
    for key, asked in inner.items():
        if any(other != key and key.startswith(other.removesuffix("cv")) for other in inner):
            raise InputError(f"{key} nests folds within inner folds, where groups cannot be kept apart.")
        n_folds = asked if isinstance(asked, int) else getattr(asked, "n_splits", 5)
        splitter = StratifiedGroupKFold(min(n_folds, len(np.unique(groups))))
        model.set_params(**{key: list(splitter.split(labels, labels, groups))})
    return model


def class_scores(fitted: Estimator, features: Any, classes: list[Any]) -> dict[str, Array]:
    """Key the scores by class. A class that the fold never saw ranks under all the others."""
    if hasattr(fitted, "decision_function"):  # an SVC's probabilities can invert its own ranking
        own = fitted.decision_function(features)
        own = np.column_stack([-own, own]) if own.ndim == 1 else own
        floor = own.min() - 1
    elif hasattr(fitted, "predict_proba"):
        own, floor = fitted.predict_proba(features), 0.0
    else:
        return {}
    padded = np.column_stack([own, np.full(len(own), floor)])
    columns = positions(classes, fitted.classes_.tolist())
    return {
        f"{SCORE_PREFIX}{label}": padded[:, column] for label, column in zip(classes, columns, strict=True)
    }


def clip_columns(table: Table) -> Table:
    """Leave the features out."""
    rows = table.rows.drop(columns=[*table.features, SETTINGS_COLUMN], errors="ignore")
    return replace(table, rows=rows, kind="clips", features=(), findings=())


def _predictions(table: Table, predicted: pd.DataFrame) -> Table:
    clips = clip_columns(table).take(predicted.index.to_numpy())
    stale = [name for name in clips.rows.columns if name in predicted or name.startswith(SCORE_PREFIX)]
    rows = pd.concat([clips.rows.drop(columns=stale), predicted.set_axis(clips.rows.index)], axis=1)
    return checked(replace(clips, rows=rows, kind="predictions"))
