"""Check a training and a validation set, or one table's own split, for leakage."""

import os
from typing import Unpack

import numpy as np

from voxeval.data.loading import Source, load
from voxeval.data.options import TableOptions
from voxeval.data.readings import reading_of
from voxeval.data.table import Table
from voxeval.data.training import all_clips, load_training
from voxeval.errors import InputError, option
from voxeval.findings import Finding, accepting
from voxeval.leakage.cost import cost_of_leak
from voxeval.leakage.crossings import described, duplicate_findings
from voxeval.leakage.gaps import audio_gaps, lacks_ids, nothing_checked, table_gaps
from voxeval.leakage.links import Links, recorded_links
from voxeval.leakage.names import shared_names
from voxeval.leakage.results import Compared, Leakage
from voxeval.leakage.rows import can_tell_rows_apart
from voxeval.leakage.sides import (
    crossing_findings,
    respelt_speakers,
    shared_speakers,
    side_columns,
    sides_of,
    stacked,
    training_rows,
    two_sides,
    with_all_training_rows,
)
from voxeval.leakage.voices.telling import mixing_findings
from voxeval.runtime import Runtime
from voxeval.workflows.preparation import prepare
from voxeval.workflows.shortcuts import in_data
from voxeval.workflows.voices import sides_mixing


def check_leakage(
    train: Source,
    validation: Source | None = None,
    *,
    train_audio_dir: str | os.PathLike[str] | None = None,
    audio_match: bool = True,
    shortcuts: bool = True,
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
    train_audio_dir : path, optional
        What the training table's paths are relative to, if not ``audio_dir``.
    audio_match : bool
        Search the audio for cut, re-encoded and altered copies, and not only for identical samples.
    shortcuts : bool
        Warn if the label can be told from what should not matter, such as the background or the level.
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
        if train_audio_dir is not None:
            raise InputError(f"With one table, {option('train_audio_dir')} has no effect. Leave it out.")
        source = load(train, labelled=False, **options)
    else:
        own_audio = TableOptions(audio_dir=train_audio_dir or options.get("audio_dir"))
        training, table = (
            load_training(train, **options | own_audio),
            load(validation, labelled=False, **options),
        )
        if table.kind == "predictions":
            table = with_all_training_rows(table, all_clips(table))
            source = stacked(*two_sides(training, table))
        else:
            source = stacked(training_rows(training, table), table)
    return leakage_in(source, Runtime(jobs, cache_dir, scheduler), audio_match, cues=shortcuts, probe=True)


def leakage_in(source: Table, runtime: Runtime, audio_match: bool, *, cues: bool, probe: bool) -> Leakage:
    """Check one table, or two that were stacked. ``cues`` measures the cues, and ``probe`` judges them too."""
    # Without groups, a cue could not be told from a speaker's room.
    cues = cues and "label" in source and bool(source.groups or source.independent)
    voices = lacks_ids(source) and bool(side_columns(source))
    prepared = prepare(source, runtime, audio_match, cues=cues, voices=voices)
    probed, cue_findings = in_data(prepared) if probe else (None, [])
    table, links, audio = prepared.table, prepared.links, prepared.audio
    held_out = source.parts[-1] if source.parts else source
    held_out = held_out.take(np.flatnonzero(source.rows.index[-len(held_out) :].isin(table.rows.index)))
    column = next(iter(side_columns(table)), None)
    sides, side_names = sides_of(table, column) if column else (np.zeros(len(table), np.intp), ["all"])
    by_features = (
        not audio.rows.all() and bool(table.features) and can_tell_rows_apart(table.feature_matrix())
    )
    compared = Compared(table.groups, "path" in table, by_features, bool(audio.rows.any()), audio.altered)
    mixing = sides_mixing(prepared, sides, runtime)
    findings = [
        *(finding for each in source.parts or [source] for finding in each.findings),
        *prepared.findings,
        *_crossings(source, table, links),
        *shared_speakers(table, sides),
        *respelt_speakers(table, sides),
        *shared_names(table, sides, audio.rows),
        *duplicate_findings(
            table, links, sides, "Keep each pair on one side of any split, or remove the repeats."
        ),
        *cue_findings,
        *mixing_findings(table, mixing),
        *nothing_checked(table, compared, column is not None),
        *table_gaps(table),
        *audio_gaps(table, audio, audio_match),
    ]
    pairs = [
        {**described(table, pair), "crosses": bool(sides[pair.a] != sides[pair.b])} for pair in links.pairs
    ]
    return Leakage(
        dict(zip(side_names, np.bincount(sides).tolist(), strict=True)),
        compared,
        sorted(pairs, key=lambda pair: not pair["crosses"]),
        accepting(findings, table.accepted),
        cost_of_leak(held_out, links, sides) if column else {},
        tuple(map(reading_of, source.parts or [source])),
        probed,
        mixing,
    )


def _crossings(source: Table, readable: Table, links: Links) -> list[Finding]:
    """A clip that was skipped as unreadable still has a speaker and a path to compare."""
    found = list(crossing_findings(readable, links))
    if len(readable) < len(source):
        told = {each.code for each in found}
        found += [each for each in crossing_findings(source, recorded_links(source)) if each.code not in told]
    return found
