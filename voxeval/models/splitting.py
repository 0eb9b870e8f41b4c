"""Make and save a split that keeps every tie between clips on one side."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from voxeval.data.files import check_replaceable
from voxeval.data.loading import Source, TableOptions, load
from voxeval.data.schemas import SPLIT_GROUP_COLUMN
from voxeval.data.table import Table
from voxeval.errors import InputError, listing
from voxeval.findings import Finding, worst_first
from voxeval.leakage.check import unheard_findings
from voxeval.leakage.inspection import inspect
from voxeval.models.assignment import assign, holdout_shares
from voxeval.models.grouping import joined_findings, require_enough, require_groups, stable_groups
from voxeval.runtime import Runtime

_DEFAULT_SHARE = 0.15


class Part(NamedTuple):
    n_clips: int
    share: float
    n_groups: int
    classes: dict[str, int]


@dataclass(frozen=True)
class Split:
    """``table`` has each row's part in ``column``, which is ``split`` or ``fold``."""

    table: Table
    column: str
    parts: dict[str, Part]
    findings: tuple[Finding, ...]

    def to_dict(self) -> dict[str, Any]:
        parts = {name: part._asdict() for name, part in self.parts.items()}
        return {"column": self.column, "parts": parts, "findings": [each.to_dict() for each in self.findings]}


def split(
    data: Source,
    *,
    validation: float | None = None,
    test: float | None = None,
    folds: int | None = None,
    leave_one_out: bool = False,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    independent: bool = False,
    audio_match: bool = True,
    jobs: int | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    **options: Unpack[TableOptions],
) -> Split:
    """Deal whole groups into a stratified holdout, sized in rows, or into folds.

    With no size given, validation and test get 15% each; with one given, the other gets nothing.
    """
    shares = _shares(validation, test, folds, leave_one_out)
    if out is not None:
        check_replaceable(Path(out), SPLIT_GROUP_COLUMN)
    source = load(data, **options)
    require_groups(source, independent)
    inspection = inspect(source, Runtime(jobs, cache_dir, scheduler), audio_match=audio_match)
    table, links = inspection.table, inspection.links
    groups = stable_groups(links, table.canonical_order())
    require_enough(table, links, groups, max(2, len(shares)))
    if leave_one_out:
        names, codes = [str(number + 1) for number in range(groups.max() + 1)], groups
    else:
        labels = pd.factorize(table.rows["label"], sort=True)[0]
        names, codes = list(shares), assign(labels, groups, list(shares.values()), seed)
    column = "split" if "train" in shares else "fold"
    rows = table.rows.rename(columns={name: f"{name}_original" for name in ("split", "fold")})
    rows = rows.loc[:, ~rows.columns.duplicated()].assign(
        **{column: np.array(names)[codes], SPLIT_GROUP_COLUMN: groups + 1}
    )
    parts = {
        names[code]: Part(
            len(part), len(part) / len(rows), part[SPLIT_GROUP_COLUMN].nunique(), _class_sizes(part)
        )
        for code, part in enumerate(part for _, part in rows[["label", SPLIT_GROUP_COLUMN]].groupby(codes))
    }
    findings = [
        *source.findings,
        *inspection.findings,
        *joined_findings(table, links, groups),
        *unheard_findings(inspection, audio_match),
        *(_shortfalls(table, parts, shares) if column == "split" else ()),
    ]
    result = Split(replace(table, rows=rows), column, parts, worst_first(findings))
    if out is not None:
        result.table.save(out)
    return result


def _class_sizes(part: pd.DataFrame) -> dict[str, int]:
    return {str(label): int(size) for label, size in part["label"].value_counts().sort_index().items()}


def _shares(
    validation: float | None, test: float | None, folds: int | None, leave_one_out: bool
) -> dict[str, float]:
    is_sized = validation is not None or test is not None
    if is_sized + (folds is not None) + leave_one_out > 1:
        raise InputError("Shares, --folds and --leave-one-out are three kinds of split. Ask for one.")
    if folds is not None and not 2 <= folds <= 10_000:
        raise InputError(f"folds is {folds}. Use a number from 2 to 10,000.")
    if folds is not None or leave_one_out:
        return {str(number + 1): 1.0 for number in range(folds or 0)}
    return (
        holdout_shares(validation or 0, test or 0)
        if is_sized
        else holdout_shares(_DEFAULT_SHARE, _DEFAULT_SHARE)
    )


def _shortfalls(table: Table, parts: dict[str, Part], shares: dict[str, float]) -> Iterator[Finding]:
    classes = set(table.rows["label"].unique())
    for name, part in parts.items():
        if lacking := sorted(classes - set(part.classes)):
            message = f"The {name} part has no clip of {listing(map(repr, lacking))}."
            remedy = "Add those classes from more groups, or use --folds."
            yield Finding(
                "class-missing-from-part", "warning", message, remedy, table.place(), {"classes": lacking}
            )
        if not 2 / 3 < part.share / shares[name] < 3 / 2:
            message = f"The {name} part has {part.share:.0%} of the clips instead of {shares[name]:.0%}."
            yield Finding("share-missed", "warning", message, "Whole groups come no closer.", table.place())
