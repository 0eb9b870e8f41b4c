"""Predictions of a team's own model that is already trained."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from voxeval.data.loading import load
from voxeval.data.schemas import SCORE_PREFIX
from voxeval.data.table import Table
from voxeval.errors import InputError
from voxeval.models.cross_validation import class_scores, clip_columns


def needs_training(model: Any) -> bool:
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    if not hasattr(model, "get_params"):
        return False
    try:
        check_is_fitted(model)
    except NotFittedError:
        return True
    return False


def _in_order(output: pd.DataFrame, table: Table, name: str) -> pd.DataFrame:
    """Pair rows by the keys that the model returned, if it returned any."""
    keys = pd.Index(output["path"].astype(str)) if "path" in output else output.index
    if keys.dtype.kind in "iu":
        return output.sort_index() if set(keys) == set(range(len(table))) else output
    rows = (
        keys.astype(str).get_indexer(pd.Index(table.files))
        if "path" in table and keys.is_unique
        else np.array([-1])
    )
    if rows.min() < 0:
        raise InputError(
            f"{name} returned rows under other paths than it was given. Return those paths, or none."
        )
    return output.iloc[rows]


def predicted_by(model: Any, table: Table, name: str) -> Table:
    """Give a function the clips' paths, or a fitted estimator or a function the features."""
    if table.features:
        features = table.rows[list(table.features)].reset_index(drop=True)
        given = (
            features.to_numpy()
            if hasattr(model, "classes_") and not hasattr(model, "feature_names_in_")
            else features
        )
    elif np.isfinite(table.segments()[:, 1]).any() or table.segments()[:, 0].any():
        raise InputError(
            f"{table.name} has segments, which a list of paths cannot express. Gate a predictions table."
        )
    predict: Callable[[Any], Any] = getattr(model, "predict", model)
    output = predict(given if table.features else list(table.files))
    if isinstance(output, pd.Series):
        output = output.to_frame("prediction")
    elif not isinstance(output, pd.DataFrame | dict):
        output = {"prediction": np.asarray(output.detach().cpu() if hasattr(output, "detach") else output)}
        if output["prediction"].shape != (len(table),):
            raise InputError(
                f"{name} returned the shape {output['prediction'].shape} for {len(table):,} clips. Return one label "
                f"a clip, or a data frame with 'prediction' and '{SCORE_PREFIX}<class>' columns."
            )
        if hasattr(model, "classes_") and table.features:
            output |= class_scores(model, given, list(model.classes_))
    columns, clips = pd.DataFrame(output), clip_columns(table)
    if len(columns) != len(table):
        raise InputError(
            f"{name} returned {len(columns):,} rows for {len(table):,} clips. Return one row a clip."
        )
    columns = _in_order(columns, table, name)
    columns = columns[
        [each for each in columns.columns if each == "prediction" or str(each).startswith(SCORE_PREFIX)]
    ]
    rows = pd.concat(
        [clips.rows.drop(columns="fold", errors="ignore"), columns.set_axis(clips.rows.index)], axis=1
    )
    return load(replace(clips, rows=rows), "predictions")
