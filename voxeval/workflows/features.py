"""Bring a folder of audio or a clips table to a feature table."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from voxeval.columns.standard import SETTINGS_COLUMN
from voxeval.data.loading import Source, load
from voxeval.data.locating import has_audio
from voxeval.data.options import TableOptions
from voxeval.data.outputs import check_table_output
from voxeval.data.table import Table
from voxeval.errors import InputError, option
from voxeval.features.bag import BagFrames
from voxeval.features.extractor import Extractor
from voxeval.features.registry import extractor_for
from voxeval.features.tables import feature_table
from voxeval.findings import accepting
from voxeval.leakage.crossings import duplicate_findings
from voxeval.runtime import Runtime
from voxeval.sending import check_sendable
from voxeval.workflows.preparation import Prepared, prepare


def extract_features(
    data: Source,
    *,
    features: str | Extractor | None = None,
    out: str | os.PathLike[str] | None = None,
    audio_match: bool = True,
    jobs: int | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    **options: Unpack[TableOptions],
) -> Table:
    """Compute the feature table of some clips.

    Parameters
    ----------
    data : path, data frame or Table
        A folder of audio or a clips table.
    features : str or FeatureSettings, optional
        The feature set, ``"hf:NAME"`` or ``"module:function"``; ``"voice"`` by default.
    out : path, optional
        A ``.parquet``, ``.csv`` or ``.tsv`` file to write it to.
    audio_match : bool
        Search the audio for cut, re-encoded and altered copies, and not only for identical samples.
    jobs, cache_dir, scheduler : optional
        The most threads to use, the cache's folder, and the address of a Dask scheduler. None changes the result.
    **options
        How to read the data; see :class:`TableOptions`.

    Returns
    -------
    Table

    Examples
    --------
    >>> extract_features("voices", features="mfcc").feature_matrix().shape
    (72, 120)
    """
    clips = load(data, "clips", labelled=False, **options)
    if out is not None:
        check_table_output(Path(out), SETTINGS_COLUMN, clips)
    prepared = with_features(clips, features, Runtime(jobs, cache_dir, scheduler), audio_match)
    remedy = "The table records this, so they will stay in one fold."
    repeats = duplicate_findings(prepared.table, prepared.links, None, remedy)
    findings = accepting([*clips.findings, *prepared.findings, *repeats], clips.accepted)
    table = replace(prepared.table, findings=findings)
    if out is not None:
        table.save(out)
    return table


def with_features(
    table: Table,
    features: str | Extractor | None,
    runtime: Runtime,
    audio_match: bool,
    *,
    in_folds: bool = False,
    cues: bool = False,
    voices: bool = False,
) -> Prepared:
    """Prepare a table that has features, or gets them. A bag of features, learnt ``in_folds``, has no table."""
    if (
        table.kind == "features"
        and features is not None
        and SETTINGS_COLUMN not in table
        and has_audio(table)
    ):
        table = replace(table, kind="clips", features=())  # the audio was asked for
    if table.kind == "features":
        if features is not None:
            raise InputError(
                f"{table.name} already holds features. Leave the feature settings out, or give the audio."
            )
        return prepare(table, runtime, audio_match, cues=cues, voices=voices)
    if "path" not in table:
        raise InputError(
            f"{table.name} has neither audio paths nor features. Name the paths with {option('path')}."
        )
    extractor = extractor_for(features)
    if isinstance(extractor, BagFrames) and not in_folds:
        raise InputError(
            "A bag of features is learnt inside each training fold, so a table of it would leak. "
            "Use it with 'voxeval evaluate'."
        )
    with extractor.opened() as extractor:
        if runtime.scheduler is not None:
            check_sendable(extractor, extractor.features)
        prepared = prepare(table, runtime, audio_match, extractor, cues=cues, voices=voices)
    if isinstance(extractor, BagFrames):
        return prepared
    return prepared._replace(table=feature_table(prepared.table, extractor, prepared.features))
