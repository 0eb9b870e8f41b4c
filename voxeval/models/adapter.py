"""Call a user's own model, for ``evaluate`` and the gate alike.

A model is a scikit-learn estimator, or a function of paths, of features or of one clip's samples.
"""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from inspect import Parameter
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np
import pandas as pd

from voxeval.columns.cells import is_measured
from voxeval.columns.nested import flattened
from voxeval.columns.standard import OPTIMISTIC_COLUMN, SCORE_PREFIX, STANDARD_COLUMNS
from voxeval.data.finding_roles import with_prediction
from voxeval.data.loading import load
from voxeval.data.table import Table
from voxeval.errors import InputError, option
from voxeval.importing import failing_as, parameters_of
from voxeval.metrics.inputs import Array
from voxeval.metrics.registry import needs_scores
from voxeval.models.own import is_estimator
from voxeval.tasks.tagging.cells import SEPARATOR
from voxeval.tasks.task import Task

_PATHS = ("paths", "files", "filenames", "wavs")
_SAMPLES = ("samples", "waveform", "signal")
_RATES = ("sample_rate", "sampling_rate", "sr", "rate", "fs")


def input_of(model: Any, has_features: bool) -> Literal["features", "paths", "samples"]:
    """Tell from its parameters' names what a function takes. Where they do not say, features if there are any."""
    if is_estimator(model) or hasattr(model, "classes_"):
        return "features"
    parameters = parameters_of(getattr(model, "predict", model))
    first, rate = next(iter(parameters), ""), _rate_parameter(model)
    if first in _PATHS:
        return "paths"
    is_set = rate is not None and rate.name in getattr(model, "keywords", ())
    if rate is not None and (first in _SAMPLES or rate.default is Parameter.empty or is_set):
        return "samples"
    return "features" if has_features else "paths"


def predicted_by(model: Any, name: str, table: Table, **options: Any) -> Table:
    """Return the predictions table of a model that is already trained."""
    takes = input_of(model, bool(table.features))
    if takes != "features" and "path" not in table:
        raise InputError(
            f"{name} takes {takes}, but {table.name} has no paths. Name them with {option('path')}."
        )
    with failing_as(name):
        if takes == "samples":
            decoded = _decoded(table, wanted_rate(model))
            rows = {row: outputs_for_samples(model, samples, rate) for row, samples, rate in decoded}
            columns = pd.DataFrame([rows[row] for row in range(len(table))])
        elif takes == "paths":
            with as_files(table) as paths:
                columns = outputs_for_paths(model, name, paths)
        else:
            features = table.rows[list(table.features)].reset_index(drop=True)
            paths = table.files if "path" in table else []
            columns = outputs_for_features(model, name, features, table.task, table.label_names, paths)
    return as_predictions(table, columns, **options)


def wanted_rate(model: Any) -> int | None:
    """A rate that a function of samples has as its default, or that the settings give, is resampled to."""
    default = cast(Parameter, _rate_parameter(model)).default
    return default if isinstance(default, int) else None


def outputs_for_samples(model: Any, samples: Array, rate: int) -> dict[str, Any]:
    keyword = cast(Parameter, _rate_parameter(model)).name
    output = getattr(model, "predict", model)(samples, **{keyword: rate})
    columns = output if isinstance(output, Mapping) else {"prediction": output}
    return {key: value.item() if hasattr(value, "item") else value for key, value in columns.items()}


def outputs_for_paths(model: Any, name: str, paths: list[str]) -> pd.DataFrame:
    output = getattr(model, "predict", model)(list(paths))
    return _in_order(_as_columns(output, name, len(paths)), paths, name)


def outputs_for_features(
    model: Any, name: str, features: pd.DataFrame, task: Task, labels: list[str], paths: list[str]
) -> pd.DataFrame:
    if hasattr(model, "classes_") or is_estimator(model):
        given = features if hasattr(model, "feature_names_in_") else features.to_numpy()
        output = task.required_models().outputs(model, given, labels)
    else:
        output = getattr(model, "predict", model)(features)
    return _in_order(_as_columns(output, name, len(features)), paths, name)


def as_predictions(table: Table, columns: pd.DataFrame, **options: Any) -> Table:
    """Join clips with what a model returned for them, which is read as a file of those columns would be."""
    clips, columns = table.without_features(), flattened(columns.rename(columns=str))
    if needs_scores(table.task.headline) and "prediction" in columns and is_measured(columns["prediction"]):
        columns = columns.rename(columns={"prediction": "score"})  # one score a clip
    # Of the clips' other columns, none may be taken for an output.
    roles = [
        name
        for name in clips.rows.columns
        if name in (*STANDARD_COLUMNS, *clips.groups) and name != "prediction"
    ]
    outputs = columns.drop(columns=[*roles, *set(STANDARD_COLUMNS) - {"prediction"}], errors="ignore")
    bare = replace(clips, rows=clips.rows[roles]).with_outputs(outputs)
    bare = bare.read_with(score_kind=table.reading.score_kind, of_clips=())
    read = load(with_prediction(bare), "predictions", **options)
    own = [
        name
        for name in read.rows.columns
        if name in ("label", "prediction", OPTIMISTIC_COLUMN, *read.score_columns)
    ]
    rows = (
        clips.with_columns({"label": read.rows["label"]})
        .with_outputs(read.rows[own].drop(columns="label"))
        .rows
    )
    return replace(read, rows=rows)


@contextmanager
def as_files(table: Table) -> Iterator[list[str]]:
    """Give each row a file. A segment, or one channel, is cut out into a temporary WAV."""
    files = list(table.files)
    with tempfile.TemporaryDirectory(prefix="voxeval-") as folder:
        for row, samples, rate in _decoded(table, None, only_parts=True):
            import soundfile

            files[row] = str(Path(folder, f"{row}-{Path(files[row]).stem[:100]}.wav"))
            soundfile.write(files[row], samples, rate, "FLOAT")
        yield files


def _decoded(table: Table, rate: int | None, *, only_parts: bool = False) -> Iterator[tuple[int, Array, int]]:
    """Yield rows with their samples and rate, file by file. ``only_parts`` leaves out whole files."""
    from voxeval.audio.decoding import Clip, decode_all
    from voxeval.audio.gathering import NATIVE
    from voxeval.features.scan import clips_of

    clips = clips_of(table)
    rows = [row for row, clip in enumerate(clips) if not (only_parts and clip == Clip(clip.file))]
    for index, audio in decode_all([clips[row] for row in rows], [rate or NATIVE]):
        if isinstance(audio, InputError):
            raise InputError(f"{clips[rows[index]].file}: {audio}")
        yield rows[index], audio.at(rate or NATIVE), rate or audio.rate


def _rate_parameter(model: Any) -> Parameter | None:
    parameters = list(parameters_of(getattr(model, "predict", model)).values())
    return next((each for each in parameters[1:] if each.name in _RATES), None)


def _as_columns(output: Any, name: str, n_rows: int) -> pd.DataFrame:
    if isinstance(output, pd.Series):
        output = output.to_frame("prediction")
    elif isinstance(output, list) and all(
        isinstance(each, list | set) and all(isinstance(tag, str) for tag in each) for each in output
    ):
        output = {"prediction": [SEPARATOR.join(each) for each in output]}
    elif not isinstance(output, pd.DataFrame | dict):
        output = {"prediction": np.asarray(output.detach().cpu() if hasattr(output, "detach") else output)}
        if output["prediction"].shape != (n_rows,):
            raise InputError(
                f"{name} returned the shape {output['prediction'].shape} for {n_rows:,} clips. Return one label "
                f"a clip, or a data frame with 'prediction' and '{SCORE_PREFIX}<class>' columns."
            )
    if isinstance(output, dict) and all(np.ndim(each) == 0 for each in output.values()):
        output = pd.Series(output).to_frame("prediction")  # a label for each path
    columns = pd.DataFrame(output)
    if len(columns) != n_rows:
        raise InputError(
            f"{name} returned {len(columns):,} rows for {n_rows:,} clips. Return one row a clip."
        )
    return columns


def _in_order(output: pd.DataFrame, paths: list[str], name: str) -> pd.DataFrame:
    """Pair rows by the keys that the model returned, if it returned any."""
    keys = pd.Index(output["path"].astype(str)) if "path" in output else output.index
    if keys.dtype.kind in "iu":
        return output.sort_index() if set(keys) == set(range(len(output))) else output
    if not (paths and keys.is_unique and set(keys.astype(str)) == set(paths)):
        raise InputError(
            f"{name} returned rows under other paths than it was given. Return those paths, or none."
        )
    return output.iloc[keys.astype(str).get_indexer(pd.Index(paths))]
