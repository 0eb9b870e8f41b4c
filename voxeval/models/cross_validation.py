"""Fit a fresh copy of each model in each fold, and gather the held-out predictions in a table."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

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


class Design(NamedTuple):
    """What the models learn from. ``front`` is a transformer to fit in each fold before them, such as a codebook."""

    table: Table
    inputs: Array
    groups: Array
    front: Estimator | None = None


class Outcome(NamedTuple):
    """One model's held-out predictions, and what ``probe`` said in each fold."""

    predictions: Table
    probed: list[Any]


Probe: TypeAlias = Callable[[Estimator, Array, Array], Any]
"""Looks at a fitted model with its fold's held-out features and labels."""


def cross_validate(
    design: Design,
    models: Mapping[str, Estimator],
    folds: Sequence[Fold],
    runtime: Runtime,
    *,
    scores: bool = True,
    probe: Probe | None = None,
) -> dict[str, Outcome]:
    table, inputs, groups, front = design
    labels = table.rows["label"].to_numpy(str)
    shared = [None] * len(folds)
    if front is not None:  # all models share each fold's front
        shared = list(runtime.map(partial(_through_front, front, inputs), folds, "Learning features"))
    tasks = [
        _Task(name, model, fold, fronted)
        for name, model in models.items()
        for fold, fronted in zip(folds, shared, strict=True)
    ]
    work = partial(_predict, inputs if front is None else inputs[:0], labels, groups, scores, probe)
    with warnings.catch_warnings(
        action="ignore", category=ConvergenceWarning
    ):  # the held-out score is the judge
        results = list(runtime.map(work, tasks, "Training"))
    outcomes = {}
    for position, name in enumerate(models):
        predicted, probed = zip(*results[position * len(folds) : (position + 1) * len(folds)], strict=True)
        outcomes[name] = Outcome(_predictions(table, pd.concat(predicted).sort_index()), list(probed))
    return outcomes


class _Task(NamedTuple):
    name: str
    model: Estimator
    fold: Fold
    fronted: tuple[Array, Array] | None


def _through_front(front: Estimator, inputs: Array, fold: Fold) -> Any:
    fitted = clone(front)
    try:
        return fitted.fit_transform(inputs[fold.train]), fitted.transform(inputs[fold.test])
    except ValueError as error:
        raise InputError(
            f"The features of fold {fold.name} cannot be learnt: {error} Ask for fewer, or add clips."
        ) from error


def _predict(
    inputs: Array, labels: Array, groups: Array, scores: bool, probe: Probe | None, task: _Task
) -> tuple[pd.DataFrame, Any]:
    name, model, fold, fronted = task
    train, test = fronted or (inputs[fold.train], inputs[fold.test])
    try:
        fitted = _with_grouped_tuning(clone(model), labels[fold.train], groups[fold.train]).fit(
            train, labels[fold.train]
        )
        columns = {"fold": fold.name, "prediction": fitted.predict(test)}
    except ValueError as error:
        raise InputError(
            f"{name} cannot be trained on the {len(train):,} rows of fold {fold.name}: {str(error).strip()} "
            "Change the model or its settings, or add clips."
        ) from error
    if scores:
        columns |= class_scores(fitted, test, np.unique(labels).tolist())
    return pd.DataFrame(columns, index=fold.test), probe and probe(fitted, test, labels[fold.test])


def _with_grouped_tuning(model: Estimator, labels: Array, groups: Array) -> Estimator:
    """Give a search, or anything else with inner folds, folds that keep the groups apart."""
    inner = {
        key: value
        for key, value in model.get_params().items()
        if key.rpartition("__")[2] == "cv" and value != "prefit"
    }
    for key, asked in inner.items():
        if any(other != key and key.startswith(other.removesuffix("cv")) for other in inner):
            raise InputError(f"{key} nests folds within inner folds, where groups cannot be kept apart.")
        if len(np.unique(groups)) < 2:
            raise InputError("Tuning needs two groups or more in each training fold.")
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
