"""Run a model on altered audio, and see whether its predictions and its score hold."""

import os
from pathlib import Path
from typing import Any, Unpack

from voxeval.data.loading import Source, load
from voxeval.data.options import Names, TableOptions, listed, refuse_unknown_keywords
from voxeval.data.table import Table
from voxeval.errors import InputError
from voxeval.features.extractor import Extractor
from voxeval.pipeline.job import Job
from voxeval.pipeline.request import Modelling, Request
from voxeval.pipeline.stress import stress_test
from voxeval.probes.stress.batches import CLEAN
from voxeval.probes.stress.conditions import USUAL, conditions_named
from voxeval.probes.stress.results import StressTest
from voxeval.runtime import Runtime
from voxeval.scoring.results import check_result_folder, predictions_files
from voxeval.splits.assignment import check_seed


def stress(
    data: Source,
    model: Any = None,
    *,
    conditions: Names | None = None,
    features: str | Extractor | None = None,
    reduce: str | None = None,
    folds: int | None = None,
    balanced: bool = False,
    tune: bool = False,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    audio_match: bool = True,
    jobs: int | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    folder: str | os.PathLike[str] = ".",
    **options: Unpack[TableOptions],
) -> StressTest:
    """Run a model on altered held-out audio. Give the share of unchanged predictions, and the paired drop.

    Parameters
    ----------
    data : path, data frame or Table
        A folder of audio, or a table with paths.
    model : str, callable or estimator, optional
        A name as on the command line, or your own model. A function or a fitted estimator is run as it is.
        Any other is trained on clean clips, with groups apart. By default it is a built-in one.
    conditions : str or list of str, optional
        Such as ``"white-noise(snr=10)"``. By default, some of each kind that needs no files.
    features : str or FeatureSettings, optional
        For a model that takes features; ``"voice"`` by default. They are computed from the altered audio.
    reduce, folds, balanced, tune : optional
        For a model that is trained here, as in :func:`evaluate`.
    seed : int
        Decides the noise, the rooms and any folds.
    out : path, optional
        A folder to save the result in.
    audio_match : bool
        Search the audio for altered copies, which then count as one group.
    jobs : int, optional
        The most threads to use. The default is all cores. The result is the same for any number.
    cache_dir : path, optional
        Where features and fingerprints are kept. The default is your cache folder.
    scheduler : str, optional
        The address of a Dask scheduler to run on. By default, all runs on this machine.
    folder : path
        Where the model's module, an encoder and the files of noise are looked for.
    **options
        How to read the data; see :class:`TableOptions`. ``threshold`` is for the model's scores.

    Returns
    -------
    StressTest

    Examples
    --------
    >>> result = stress("voices", "knn", conditions=["white-noise(snr=0)"], pattern="{label}/{speaker}_*")
    >>> result.conditions["white-noise(snr=0)"].unchanged < 0.9
    True
    """
    refuse_unknown_keywords(stress, options)
    check_seed(seed)
    asked = conditions_named(USUAL if conditions is None else listed(conditions), Path(folder))
    threshold = options.pop("threshold", None)
    source = load(data, **options)
    if out is not None:
        check_result_folder(Path(out), predictions_files([CLEAN, *asked]).values(), source.read_from)
    modelling = Modelling(
        _by_name(model, source), features, reduce, folds, balanced, tune, seed, keep_fitted=True
    )
    request = Request(
        source,
        {},
        modelling=modelling,
        audio_match=audio_match,
        infer_groups=True,
        runtime=Runtime(jobs, cache_dir, scheduler),
        folder=Path(folder),
    )
    result = stress_test(Job(request), asked, threshold)
    if out is not None:
        result.save(out)
    return result


def _by_name(model: Any, source: Table) -> str | dict[str, Any]:
    if model is None:
        return source.task.required_models().defaults[0]
    if isinstance(model, list | tuple | dict):
        raise InputError("A stress test takes one model. Give its name, or the model itself.")
    return model if isinstance(model, str) else {getattr(model, "__name__", type(model).__name__): model}
