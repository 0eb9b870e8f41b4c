"""Say what is wrong with a corpus, before anything is trained on it."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Unpack, cast

import pandas as pd

from voxeval.data.doubts import refuse_missing_labels, several_labels
from voxeval.data.loading import Source, load
from voxeval.data.options import TableOptions, refuse_unknown_keywords
from voxeval.data.readings import reading_of
from voxeval.data.validation import validated
from voxeval.data.writing import check_writable
from voxeval.features.extractor import Extractor
from voxeval.findings import accepting, distinct
from voxeval.pipeline.corpus import CorpusJob
from voxeval.pipeline.request import Request
from voxeval.probes.corpus.makeup import makeup_findings, portions
from voxeval.probes.corpus.results import REVIEW_COLUMNS, CorpusCheck, with_review
from voxeval.runtime import Runtime
from voxeval.scoring.raters import agreement_of
from voxeval.storage import check_output


def check(
    data: Source,
    *,
    features: str | Extractor | None = None,
    out: str | os.PathLike[str] | None = None,
    audio_match: bool = True,
    jobs: int | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    **options: Unpack[TableOptions],
) -> CorpusCheck:
    """Find bad recordings, copies, lopsided groups, and labels or speakers that look wrong.

    Parameters
    ----------
    data : path, data frame or Table
        A folder of audio, a clips table, a feature table, or a model's out-of-fold predictions.
    features : str or FeatureSettings, optional
        What labels and speakers are judged by. The default is the table's own features, or else ``"voice"``.
    out : path, optional
        A ``.csv``, ``.tsv`` or ``.parquet`` file to write each clip's columns, issues and doubt to. It must be new.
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
    CorpusCheck

    Examples
    --------
    >>> check("voices", pattern="{label}/{speaker}_{take}").shares["clipped-audio"]
    0.0
    """
    refuse_unknown_keywords(check, options)
    request = Request(data, options, audio_match=audio_match, runtime=Runtime(jobs, cache_dir, scheduler))
    return checked(request, features, None if out is None else Path(out))


def checked(request: Request, features: str | Extractor | None, out: Path | None = None) -> CorpusCheck:
    source = cast(Source, request.source)
    table = load(source, labelled=False, **request.reading)
    if "label" in table:  # its labels must then be valid too
        refuse_missing_labels(table)
        table = validated(table).with_findings(list(several_labels(table)))
    reading, table = reading_of(table), table.named_clips()
    if table.tied is not None:  # their audio is checked too, and they most need a review
        table = replace(table, rows=pd.concat([table.rows, table.tied.drop(columns="label")]).sort_index())
    if taken := [name for name in REVIEW_COLUMNS if name in table and REVIEW_COLUMNS[1] not in table]:
        table = table.with_columns({f"{name}_original": table.rows[name] for name in taken})
    if out is not None:
        check_writable(out)
        check_output(out, inputs=table.read_from)  # an earlier review may hold a person's corrections
    corpus = CorpusJob(table, features, request)
    seconds = None if corpus.linked.facts is None else corpus.linked.facts["seconds"]
    make_up, raters = (
        portions(corpus.clips, seconds),
        agreement_of(corpus.labelled, corpus.groups[corpus.is_labelled]),
    )
    findings = [
        *corpus.findings(),
        *makeup_findings(corpus.clips, make_up),
        *(raters.findings(table) if raters else ()),
    ]
    result = CorpusCheck(
        with_review(table, corpus.issues.values(), corpus.doubts),
        accepting(distinct(findings), table.accepted),
        corpus.checked,
        None if seconds is None else float(seconds.sum()) / 60,
        make_up,
        raters,
        corpus.issues,
        (reading,),
    )
    if out is not None:
        result.table.save(out)
    return result
