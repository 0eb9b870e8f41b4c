"""A team's own model, named as ``module:name``: an estimator to train, or a way to predict."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from traceback import extract_tb, format_exception_only, format_list
from typing import Any

import numpy as np
import pandas as pd

from voxeval.data.loading import load
from voxeval.data.schemas import SCORE_PREFIX
from voxeval.data.table import Table
from voxeval.errors import InputError, unknown
from voxeval.models.cross_validation import class_scores, clip_columns

_OURS = (str(Path(__file__).parents[1]), "<frozen", str(Path(inspect.getfile(import_module)).parent))


@contextmanager
def running(name: str, folder: Path) -> Iterator[None]:
    """Let the team's code import its neighbours, and report its failure with its own frames alone."""
    sys.path.insert(0, entry := str(folder.resolve()))
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        frames = [
            frame for frame in extract_tb(error.__traceback__)[1:] if not frame.filename.startswith(_OURS)
        ]
        story = "".join([*format_list(frames[:8]), *format_exception_only(error)]).rstrip()
        raise InputError(
            f"The model {name} failed. Its module is looked for in {entry} first.\n{story}"
        ) from None
    finally:
        sys.path.remove(entry)


def find_model(name: str) -> Any:
    """Import it. A class, or a function without arguments, is called to make the model."""
    module_name, _, attribute = name.partition(":")
    found = import_module(module_name.removesuffix(".py").replace("/", "."))
    for part in attribute.split("."):
        if not hasattr(found, part):
            raise InputError(
                f"{module_name}: {unknown('name', part, [each for each in dir(found) if each[0] != '_'])}"
            )
        found = getattr(found, part)
    model: Any = found
    if inspect.isclass(model) or (inspect.isfunction(model) and not inspect.signature(model).parameters):
        model = model()
    if not (hasattr(model, "predict") or callable(model)):
        raise InputError(
            f"{name} is a {type(model).__name__}. Name a scikit-learn estimator or a predict function."
        )
    return model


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
    if not isinstance(output, pd.DataFrame | dict):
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
    columns = columns[
        [each for each in columns.columns if each == "prediction" or str(each).startswith(SCORE_PREFIX)]
    ]
    rows = pd.concat(
        [clips.rows.drop(columns="fold", errors="ignore"), columns.set_axis(clips.rows.index)], axis=1
    )
    return load(replace(clips, rows=rows), "predictions")
