"""Check a training and a validation set, or one table's own split, for leakage."""

import os
from pathlib import Path
from typing import Unpack

from voxeval.data.loading import Source
from voxeval.data.options import TableOptions, refuse_unknown_keywords
from voxeval.errors import InputError, option
from voxeval.leakage.results import Leakage, check_pairs_file
from voxeval.pipeline.job import Job
from voxeval.pipeline.request import Request, TrainingSet
from voxeval.runtime import Runtime


def check_leakage(
    train: Source,
    validation: Source | None = None,
    *,
    train_audio_dir: str | os.PathLike[str] | None = None,
    audio_match: bool = True,
    shortcuts: bool = True,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    **options: Unpack[TableOptions],
) -> Leakage:
    """Find speakers, recordings, files, audio and feature rows that are on both sides of a split.

    Parameters
    ----------
    train, validation : path, data frame or Table
        The two sides. With ``train`` alone, they come from its ``fold`` or ``split`` column; without
        either, the repeats within it are reported.
    train_audio_dir : path, optional
        What the training table's paths are relative to, if not ``audio_dir``.
    audio_match : bool
        Search the audio for cut, re-encoded and altered copies, and not only for identical samples.
    shortcuts : bool
        Warn if the label can be told from what should not matter, such as the background or the level.
    out : path, optional
        A table to write the pairs of clips to that share a group or a sound.
    jobs : int, optional
        The most threads to use. The default is all cores. The result is the same for any number.
    cache_dir : path, optional
        Where features and fingerprints are kept. The default is your cache folder.
    scheduler : str, optional
        The address of a Dask scheduler to run on. By default, all runs on this machine.
    **options
        How to read the data; see :class:`TableOptions`.

    Returns
    -------
    Leakage

    Examples
    --------
    >>> import pandas as pd
    >>> check_leakage(pd.DataFrame({"speaker": ["07", "08"]}), pd.DataFrame({"speaker": ["7"]})).leaks
    True
    """
    refuse_unknown_keywords(check_leakage, options)
    source, training = train, None
    if validation is not None:
        own_audio = TableOptions(audio_dir=train_audio_dir or options.get("audio_dir"))
        source, training = validation, TrainingSet(train, options | own_audio)
    elif train_audio_dir is not None:
        raise InputError(f"With one table, {option('train_audio_dir')} has no effect. Leave it out.")
    runtime = Runtime(jobs, cache_dir, scheduler)
    request = Request(
        source,
        options,
        labelled=False,
        train=training,
        audio_match=audio_match,
        shortcuts=shortcuts,
        runtime=runtime,
    )
    if out is not None:
        check_pairs_file(Path(out))
    result = Job(request).leakage
    if out is not None:
        result.save(out)
    return result
