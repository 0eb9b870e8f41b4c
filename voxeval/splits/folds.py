"""Decide which rows train and which are held out: by the table's own column if it is sound, or anew."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from voxeval.columns.group_names import counted_groups
from voxeval.columns.standard import SPLIT_NAMES
from voxeval.data.table import Table
from voxeval.errors import InputError, counted, unknown
from voxeval.findings import Finding
from voxeval.leakage.links import Links
from voxeval.leakage.sides import crossing_findings, side_columns, sides_of
from voxeval.metrics.inputs import Array
from voxeval.splits.assignment import assign
from voxeval.splits.grouping import require_enough

DEFAULT_FOLDS = 10
_MOST_PURGED = 0.2  # of a training fold; a split that leaks more is replaced instead


class Fold(NamedTuple):
    """Row positions, in the table's canonical order."""

    name: str
    train: Array
    test: Array


class Plan(NamedTuple):
    """The honest folds, and the leaky ones whose score is shown beside them."""

    folds: list[Fold]
    method: str
    leaky: list[Fold]
    leaky_method: str
    findings: list[Finding]

    def sides(self, n_rows: int) -> Array:
        """Number each row's fold from 1. A row that is never held out gets 0."""
        sides = np.zeros(n_rows, np.intp)
        for number, fold in enumerate(self.folds, 1):
            sides[fold.test] = number
        return sides

    def table_of(self, table: Table) -> Table:
        """Return the clips with each one's fold. A single holdout is in the table already."""
        clips = table.without_features()
        names = np.array(["", *(fold.name for fold in self.folds)], object)[self.sides(len(table))]
        return replace(clips, rows=clips.rows.assign(fold=names)) if len(self.folds) > 1 else clips


def plan_folds(
    table: Table, links: Links, groups: Array, order: Array, n_folds: int | None, seed: int
) -> Plan:
    strata = pd.factorize(table.strata, sort=True)[0]
    if n_folds is not None and n_folds < 2:
        raise InputError(f"folds is {n_folds}. Use 2 or more.")
    column = next(iter(side_columns(table)), None)
    if column is None:
        plan = _new_plan(table, links, strata, groups, order, n_folds, seed)
    elif n_folds is not None:
        plan = _new_plan(table, links, strata, groups, order, n_folds, seed)
        message = f"The column was ignored, as {n_folds} new folds were asked for."
        plan.findings.append(Finding("split-replaced", "info", message, place=table.place(column=column)))
    else:
        plan = _given_plan(table, links, strata, groups, order, column, seed)
    return plan


def _new_plan(
    table: Table, links: Links, strata: Array, groups: Array, order: Array, asked: int | None, seed: int
) -> Plan:
    require_enough(table, links, groups, 2)
    n_folds = min(asked or DEFAULT_FOLDS, int(groups.max()) + 1)
    findings = []
    if asked is not None and n_folds < asked:
        message = f"There are only {counted_groups(table, n_folds)}, so {n_folds} folds were made instead of {asked}."
        findings.append(Finding("fewer-folds", "warning", message, place=table.place()))
    honest, by_clip = (
        _folds(assign(strata, each, [1] * n_folds, seed) + 1, order) for each in (groups, order.argsort())
    )
    return Plan(honest, f"{n_folds} folds", by_clip, "split by clip", findings)


def _given_plan(
    table: Table, links: Links, strata: Array, groups: Array, order: Array, column: str, seed: int
) -> Plan:
    names, findings = table.rows[column].to_numpy(str), []
    if column == "fold":
        codes, parts_named = sides_of(table, column)
        given = _folds(np.array(parts_named)[codes], order)
    else:
        names = np.array([_split_name(table, name) for name in names.tolist()])
        given = [_holdout(table, names, order)]
        if unused := len(table) - len(given[0].train) - len(given[0].test):
            message = (
                f"The test rows were scored. The {counted(unused, 'validation row')} "
                f"{'was' if unused == 1 else 'were'} not used."
            )
            findings.append(Finding("rows-unused", "info", message, place=table.place(column=column)))
    findings += crossing_findings(table, links)
    purged = [
        fold._replace(train=fold.train[~np.isin(groups[fold.train], groups[fold.test])]) for fold in given
    ]
    lost = [1 - len(new.train) / len(old.train) for new, old in zip(purged, given, strict=True)]
    method = f"the {len(given)} given folds" if column == "fold" else "the given split"
    if max(lost) <= _MOST_PURGED:
        parts = assign(strata, order.argsort(), [1] * len(given), seed) if column == "fold" else None
        by_clip = [_holdout_by_clip(given[0], strata, seed)] if parts is None else _folds(parts + 1, order)
        plan = Plan(purged, method, by_clip, "split by clip", findings)
        if not any(lost):
            return plan
        message = (
            "Training rows that share a group or audio with held-out rows were left out of training, so the scores "
            "have no leak."
        )
    else:
        plan = _new_plan(table, links, strata, groups, order, None, seed)
        plan = plan._replace(leaky=given, leaky_method="as given", findings=findings)
        message = f"The given split leaks too much to repair, so it was replaced with {plan.method} that do not leak."
    findings.append(Finding("split-replaced", "info", message, place=table.place(column=column)))
    return plan


def _folds(names: Array, order: Array) -> list[Fold]:
    ordered = names[order]
    distinct = sorted(set(names.tolist()), key=lambda name: (len(str(name)), name))
    return [Fold(str(name), order[ordered != name], order[ordered == name]) for name in distinct]


def _split_name(table: Table, name: str) -> str:
    if name.casefold() not in SPLIT_NAMES:
        raise InputError(
            f"{table.place(column='split')}: {unknown('split', name, ['train', 'validation', 'test'])}"
        )
    return SPLIT_NAMES[name.casefold()]


def _holdout(table: Table, names: Array, order: Array) -> Fold:
    held_out = "test" if "test" in names else "validation"
    if "train" not in names or held_out not in names:
        raise InputError(
            f"{table.place(column='split')}: a split needs 'train' rows, and 'validation' or 'test' rows."
        )
    return Fold(held_out, order[names[order] == "train"], order[names[order] == held_out])


def _holdout_by_clip(fold: Fold, strata: Array, seed: int) -> Fold:
    rows = np.concatenate([fold.train, fold.test])
    parts = assign(strata[rows], np.arange(len(rows)), [len(fold.train), len(fold.test)], seed)
    return Fold(fold.name, rows[parts == 0], rows[parts == 1])
