"""Fit a fresh copy of each model in each fold, and gather the held-out predictions in a table.

scikit-learn is imported late, so that ``evaluate`` can start on the audio first.
"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from voxeval.data.table import Table
from voxeval.data.types import typed
from voxeval.data.validation import validated
from voxeval.errors import InputError
from voxeval.importing import failing_as
from voxeval.metrics.inputs import Array
from voxeval.models.specs import Estimator
from voxeval.runtime import Runtime
from voxeval.splits.folds import Fold
from voxeval.tasks.task import Models


class Design(NamedTuple):
    """What the models learn from. ``transformer``, such as a codebook, is fitted in each fold before them."""

    table: Table
    inputs: Array
    groups: Array
    transformer: Estimator | None = None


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
    headline_only: bool = False,
    probe: Probe | None = None,
) -> dict[str, Outcome]:
    """With ``headline_only``, outputs that the headline metric does not take may be left out."""
    from sklearn.exceptions import ConvergenceWarning

    table, inputs, groups, transformer = design
    shared = [None] * len(folds)
    if transformer is not None:  # all models share each fold's transformer
        shared = list(runtime.map(partial(_transformed, transformer, inputs), folds, "Learning features"))
        inputs = inputs[:0]
    fits = [
        _Fit(name, model, fold, transformed)
        for name, model in models.items()
        for fold, transformed in zip(folds, shared, strict=True)
    ]
    rows = _Rows(
        table.task.required_models(),
        inputs,
        table.task.required_models().targets(table.rows),
        table.label_names,
        table.strata.to_numpy(str),
        groups,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the held-out score judges
        results = list(runtime.map(partial(_predict, rows, headline_only, probe), fits, "Training"))
    outcomes: dict[str, Outcome] = {}
    for position, name in enumerate(models):
        predicted, probed = zip(*results[position * len(folds) : (position + 1) * len(folds)], strict=True)
        outputs: pd.DataFrame = pd.concat(predicted).sort_index()
        predictions = replace(table.take(outputs.index.to_numpy()).with_outputs(outputs), kind="predictions")
        outcomes[name] = Outcome(validated(typed(predictions)), list(probed))
    return outcomes


class _Rows(NamedTuple):
    """What each fit needs of the table, which is too large to send to a cluster."""

    models: Models
    inputs: Array
    targets: Array
    labels: list[str]
    strata: Array
    groups: Array


class _Fit(NamedTuple):
    name: str
    model: Estimator
    fold: Fold
    transformed: tuple[Array, Array] | None


def _clone(model: Estimator) -> Estimator:
    from sklearn.base import clone

    return clone(model)


def _transformed(transformer: Estimator, inputs: Array, fold: Fold) -> Any:
    fitted = _clone(transformer)
    try:
        return fitted.fit_transform(inputs[fold.train]), fitted.transform(inputs[fold.test])
    except ValueError as error:
        raise InputError(
            f"The features of fold {fold.name} cannot be learnt: {error} Ask for fewer, or add clips."
        ) from error


def _predict(rows: _Rows, headline_only: bool, probe: Probe | None, fit: _Fit) -> tuple[pd.DataFrame, Any]:
    name, model, fold, transformed = fit
    train, test = transformed or (rows.inputs[fold.train], rows.inputs[fold.test])
    with failing_as(name):
        try:
            fitted = _with_grouped_tuning(_clone(model), rows.strata[fold.train], rows.groups[fold.train])
            fitted.fit(train, rows.targets[fold.train])
            read = rows.models.headline_outputs if headline_only else rows.models.fold_outputs
            outputs = read(fitted, test, rows.labels)
        except ValueError as error:
            raise InputError(
                f"{name} cannot be trained on the {len(train):,} rows of fold {fold.name}: {str(error).strip()} "
                "Change the model or its settings, or add clips."
            ) from error
    probed = probe and probe(fitted, test, rows.targets[fold.test])
    return pd.DataFrame({"fold": fold.name, **outputs}, index=fold.test), probed


def _with_grouped_tuning(model: Estimator, strata: Array, groups: Array) -> Estimator:
    """Give a search, or anything else with inner folds, folds that keep the groups apart."""
    from voxeval.splits.splitters import StratifiedGroupKFold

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
        model.set_params(**{key: list(splitter.split(strata, strata, groups))})
    return model
