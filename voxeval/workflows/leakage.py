"""Check a training and a validation set, or one table's own split, for leakage."""

import os
from typing import Unpack

import numpy as np

from voxeval.data.loading import Source, load, load_training
from voxeval.data.options import TableOptions
from voxeval.findings import worst_first
from voxeval.leakage.cost import cost_of_leak
from voxeval.leakage.crossings import described, duplicate_findings
from voxeval.leakage.gaps import audio_gaps, table_gaps
from voxeval.leakage.results import Compared, Leakage
from voxeval.leakage.sides import crossing_findings, side_columns, sides_of, stacked
from voxeval.runtime import Runtime
from voxeval.workflows.preparation import prepare


def check_leakage(
    train: Source,
    validation: Source | None = None,
    *,
    audio_match: bool = True,
    jobs: int | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    **options: Unpack[TableOptions],
) -> Leakage:
    """Find speakers, recordings, files, audio and feature rows that stand on both sides of a split.

    Parameters
    ----------
    train, validation : path, data frame or Table
        The two sides. With ``train`` alone, they come from its ``fold`` or ``split`` column; without
        either, the repeats within it are reported.
    audio_match : bool
        Search the audio for cut, re-encoded and altered copies, and not only for identical samples.
    jobs, cache_dir, scheduler : optional
        The most threads to use, the cache's folder, and the address of a Dask scheduler. None changes the result.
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
    if validation is None:
        source = held_out = load(train, labelled=False, **options)
    else:
        source = stacked(
            load_training(train, **options), held_out := load(validation, labelled=False, **options)
        )
    table, links, audio, audio_findings, _ = prepare(source, Runtime(jobs, cache_dir, scheduler), audio_match)
    held_out = held_out.take(np.flatnonzero(source.rows.index[-len(held_out) :].isin(table.rows.index)))
    column = next(iter(side_columns(table)), None)
    sides, side_names = sides_of(table, column) if column else (np.zeros(len(table), np.intp), ["all"])
    findings = [
        *(finding for each in source.parts or [source] for finding in each.findings),
        *audio_findings,
        *crossing_findings(table, links),
        *duplicate_findings(
            table, links, sides, "Keep each pair on one side of any split, or remove the repeats."
        ),
        *table_gaps(table),
        *audio_gaps(table, audio, audio_match),
    ]
    by_features = bool(table.features) and not audio.rows.all()
    pairs = [
        {**described(table, pair), "crosses": bool(sides[pair.a] != sides[pair.b])} for pair in links.pairs
    ]
    return Leakage(
        dict(zip(side_names, np.bincount(sides).tolist(), strict=True)),
        Compared(table.groups, "path" in table, by_features, bool(audio.rows.any()), audio.altered),
        sorted(pairs, key=lambda pair: not pair["crosses"]),
        worst_first(findings),
        cost_of_leak(held_out, links, sides) if column else {},
    )
