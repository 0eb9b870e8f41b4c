"""Make and save a split that keeps every link between clips on one side."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from voxeval.columns.standard import SPLIT_GROUP_COLUMN
from voxeval.data.loading import Source, load
from voxeval.data.options import TableOptions, refuse_unknown_keywords
from voxeval.data.outputs import check_table_output
from voxeval.data.readings import reading_of
from voxeval.data.table import Table
from voxeval.errors import InputError, listing, option
from voxeval.findings import Finding, Result, accepting
from voxeval.leakage.gaps import audio_gaps, ungrouped_findings
from voxeval.leakage.giveaways import giveaway_findings
from voxeval.leakage.sides import shared_speakers
from voxeval.leakage.voices.findings import not_independent
from voxeval.pipeline.linking import link
from voxeval.pipeline.voices import doubtful_clusters, needs_voices, with_inferred_groups
from voxeval.runtime import Runtime
from voxeval.splits.assignment import assign, holdout_shares
from voxeval.splits.grouping import joined_findings, require_enough

_DEFAULT_SHARE = 0.15


class SplitPart(NamedTuple):
    n_clips: int
    share: float
    n_groups: int
    classes: dict[str, int]


@dataclass(frozen=True)
class Split(Result):
    """What :func:`split` made.

    Attributes
    ----------
    table : Table
        The clips, with each one's part.
    column : {"split", "fold"}
        The column that names the part.
    parts : dict
        Each part's clips, share, groups and classes.
    findings : tuple of Finding
    """

    table: Table
    column: str
    parts: dict[str, SplitPart]
    findings: tuple[Finding, ...]
    read_as: tuple[str, ...] = ()

    def _tables(self) -> dict[str, Callable[[], Any]]:
        parts = [{self.column: name, **part._asdict()} for name, part in self.parts.items()]
        return {"clips": lambda: self.table.rows, "parts": lambda: parts}

    def to_dict(self) -> dict[str, Any]:
        parts = {name: part._asdict() for name, part in self.parts.items()}
        findings = [each.to_dict() for each in self.findings]
        return {"read_as": list(self.read_as), "column": self.column, "parts": parts, "findings": findings}


def split(
    data: Source,
    *,
    validation: float | None = None,
    test: float | None = None,
    folds: int | None = None,
    leave_one_out: bool = False,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    audio_match: bool = True,
    jobs: int | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    **options: Unpack[TableOptions],
) -> Split:
    """Assign whole groups to a stratified holdout, or to folds.

    Parameters
    ----------
    data : path, data frame or Table
        A folder of audio or a table.
    validation, test : float, optional
        Shares of the rows. With neither, each gets 15%; with one, the other gets nothing.
    folds : int, optional
        Make so many folds instead.
    leave_one_out : bool
        Make a fold of each group instead.
    seed : int
        Chooses among splits that are equally well balanced.
    out : path, optional
        A ``.csv``, ``.tsv`` or ``.parquet`` file to write the table to.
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
    Split

    Examples
    --------
    >>> clips = pd.DataFrame({"path": list("abcdefgh"), "label": list("xy") * 4, "speaker": list("ppqqrrss")})
    >>> split(clips, test=0.25).parts["test"].n_clips
    2
    """
    refuse_unknown_keywords(split, options)
    shares = _shares(validation, test, folds, leave_one_out)
    source = load(data, **options)
    if source.task.rows.is_pair:
        raise InputError(
            f"{source.name} lists trials, which share their clips. Split the clips, and then pair them."
        )
    if out is not None:
        check_table_output(Path(out), SPLIT_GROUP_COLUMN, source)
    runtime = Runtime(jobs, cache_dir, scheduler)
    linked = link(source, runtime, audio_match, voices=needs_voices(source))
    linked = with_inferred_groups(linked, runtime, keep_split=False)
    table, links, clusters = linked.table, linked.links, doubtful_clusters(linked, runtime)
    groups = linked.groups()
    require_enough(table, links, groups, max(2, len(shares)))
    if leave_one_out:
        names, codes = [str(number + 1) for number in range(groups.max() + 1)], groups
    else:
        strata = pd.factorize(table.strata, sort=True)[0]
        names, codes = list(shares), assign(strata, groups, list(shares.values()), seed)
    column = "split" if "train" in shares else "fold"
    rows = table.rows.rename(columns={name: f"{name}_original" for name in ("split", "fold")})
    rows = rows.loc[:, ~rows.columns.duplicated()].assign(
        **{column: np.array(names)[codes], SPLIT_GROUP_COLUMN: groups + 1}
    )
    parts = {
        name: SplitPart(len(part), len(part) / len(rows), part["group"].nunique(), _sizes(part["stratum"]))
        for name, (_, part) in zip(
            names, pd.DataFrame({"stratum": table.strata, "group": groups}).groupby(codes), strict=True
        )
    }
    findings = [
        *source.findings,
        *linked.findings,
        *giveaway_findings(table),
        *([not_independent(table, clusters[1])] if clusters else ()),
        *ungrouped_findings(table, "error"),
        *shared_speakers(table, codes),
        *joined_findings(table, links, groups),
        *audio_gaps(table, linked.audio, audio_match),
        *(_shortfalls(table, parts, shares) if column == "split" else ()),
    ]
    result = Split(
        replace(table, rows=rows), column, parts, accepting(findings, table.accepted), (reading_of(source),)
    )
    if out is not None:
        result.table.save(out)
    return result


def _sizes(strata: "pd.Series[str]") -> dict[str, int]:
    return {str(label): int(size) for label, size in strata.value_counts().sort_index().items()}


def _shares(
    validation: float | None, test: float | None, folds: int | None, leave_one_out: bool
) -> dict[str, float]:
    is_sized = validation is not None or test is not None
    if is_sized + (folds is not None) + leave_one_out > 1:
        raise InputError(
            f"Shares, {option('folds')} and {option('leave_one_out')} are three kinds of split. Ask for one."
        )
    if folds is not None and not 2 <= folds <= 10_000:
        raise InputError(f"folds is {folds}. Use a number from 2 to 10,000.")
    if folds is not None or leave_one_out:
        return {str(number + 1): 1.0 for number in range(folds or 0)}
    return (
        holdout_shares(validation or 0, test or 0)
        if is_sized
        else holdout_shares(_DEFAULT_SHARE, _DEFAULT_SHARE)
    )


def _shortfalls(table: Table, parts: dict[str, SplitPart], shares: dict[str, float]) -> Iterator[Finding]:
    classes = set(table.strata.unique())
    for name, part in parts.items():
        if lacking := sorted(classes - set(part.classes)):
            message = f"The {name} part has no clip of {listing(map(repr, lacking))}."
            remedy = f"Add those classes from more groups, or use {option('folds')}."
            yield Finding(
                "class-missing-from-part", "warning", message, remedy, table.place(), {"classes": lacking}
            )
        if not 2 / 3 < part.share / shares[name] < 3 / 2:
            message = f"The {name} part has {part.share:.0%} of the clips instead of {shares[name]:.0%}."
            yield Finding(
                "share-missed",
                "warning",
                message,
                "Groups are never divided, so no closer share is possible.",
                table.place(),
            )
