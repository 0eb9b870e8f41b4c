"""Bring a folder of audio or a clips table to a feature table."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from voxeval.columns.standard import SETTINGS_COLUMN
from voxeval.data.loading import Source, load
from voxeval.data.options import TableOptions, refuse_unknown_keywords
from voxeval.data.outputs import check_table_output
from voxeval.data.table import Table
from voxeval.features.extractor import Extractor
from voxeval.findings import accepting
from voxeval.leakage.crossings import duplicate_findings
from voxeval.pipeline.features import with_features
from voxeval.pipeline.request import Request
from voxeval.runtime import Runtime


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
    Table

    Examples
    --------
    >>> extract_features("voices", features="mfcc").feature_matrix().shape
    (72, 120)
    """
    refuse_unknown_keywords(extract_features, options)
    clips = load(data, "clips", labelled=False, **options).named_clips()
    if out is not None:
        check_table_output(Path(out), SETTINGS_COLUMN, clips)
    request = Request(clips, {}, audio_match=audio_match, runtime=Runtime(jobs, cache_dir, scheduler))
    linked = with_features(clips, features, request)
    remedy = "The table records this, so they will stay in one fold."
    repeats = duplicate_findings(linked.table, linked.links, None, remedy)
    findings = accepting([*clips.findings, *linked.findings, *repeats], clips.accepted)
    table = replace(linked.table, findings=findings)
    if out is not None:
        table.save(out)
    return table
