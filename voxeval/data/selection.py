"""Choose rows: join a table of speakers, filter, and draw a balanced sample."""

import operator
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_text, canonical
from voxeval.data.columns import column_named, numbers_in
from voxeval.data.options import Names, listed
from voxeval.data.table import Table
from voxeval.errors import InputError, counted, listing, unknown
from voxeval.findings import Finding
from voxeval.metrics.inputs import Array

_CONDITION = re.compile(r"(?s)([^=<>!]+)(<=|>=|!=|==|=|<|>)(.*)")
_NUMBER = r"-?\d+(?:\.\d+)?"
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Criterion(NamedTuple):
    column: str
    sign: str
    value: str


def parse_filter(text: str) -> list[list[Criterion]]:
    """Return alternatives, each a list of conditions that must all hold.

    >>> [[" ".join(each) for each in both] for both in parse_filter("sex=f & age<30 | genre=R&B")]
    [['sex = f', 'age < 30'], ['genre = R&B']]
    """

    def pieces(whole: str, sign: str) -> list[str]:
        return re.split(rf"[{sign}](?=[^=<>&|]+[=<>])", whole)  # only where another condition follows

    def condition(piece: str) -> Criterion:
        if not (match := _CONDITION.fullmatch(piece)):
            raise InputError(
                f"The filter {text!r} cannot be read. Write it as in sex=female, age=20..30 or age>=40."
            )
        return Criterion(match[1].strip(), match[2].replace("==", "="), match[3].strip())

    return [[condition(piece) for piece in pieces(alternative, "&")] for alternative in pieces(text, "|")]


def filtered(table: Table, where: Mapping[str, Any] | Sequence[str]) -> Table:
    """All filters must hold, but plain ``COLUMN=VALUE`` filters on one column are alternatives."""
    if isinstance(where, Mapping):
        filters = []
        for name, wanted in where.items():
            values = wanted if isinstance(wanted, list | tuple | set) else [wanted]
            filters.append([[Criterion(name, "=", str(value))] for value in values])
    else:
        merged: dict[str | int, list[list[Criterion]]] = {}
        for position, text in enumerate([where] if isinstance(where, str) else where):
            (first, *more), *others = parsed = parse_filter(text)
            is_plain = first.sign == "=" and not more and not others
            merged.setdefault(first.column.casefold() if is_plain else position, []).extend(parsed)
        filters = list(merged.values())
    if not filters:
        return table
    kept = np.ones(len(table), bool)
    for alternatives in filters:
        met = [reduce(operator.and_, (_holds(table, each) for each in both)) for both in alternatives]
        kept &= np.any(met, axis=0)
    if not kept.any():
        raise InputError(f"{table.name}: no row meets all the filters at once. Drop or widen one of them.")
    message = f"The filters kept {kept.sum():,} of {len(table):,} rows."
    finding = Finding("rows-filtered", "info", message, place=table.place())
    return _chosen(table, np.flatnonzero(kept), finding)


def split_filters(where: Mapping[str, Any] | Names, columns: Collection[str]) -> tuple[Any, Any]:
    """Return the filters that name only these columns, and the others."""
    own = set(map(str.casefold, columns))
    if isinstance(where, Mapping):
        mine = {name: wanted for name, wanted in where.items() if name.casefold() in own}
        return mine, {name: wanted for name, wanted in where.items() if name not in mine}
    named = {
        text: {each.column.casefold() for both in parse_filter(text) for each in both}
        for text in listed(where)
    }
    return [text for text in named if named[text] <= own], [text for text in named if not named[text] <= own]


def _holds(table: Table, condition: Criterion) -> Array:
    column, sign, value = condition
    cells = as_text(table.rows[column_named(table, column)])
    span = re.fullmatch(rf"({_NUMBER})?\.\.({_NUMBER})?", value)
    if sign not in _ORDERS and not span:
        spellings = [cell for cell in cells.unique() if canonical(cell) == canonical(value)]
        if not spellings:
            place = table.place(column=column)
            raise InputError(f"{place}: {unknown('value', value, sorted(cells.unique()))}")
        return np.asarray(cells.isin(spellings) == (sign == "="), bool)
    numbers = numbers_in(table, column, cells, "List the values to keep instead.")
    if span and sign not in _ORDERS:
        inside: Array = (numbers >= float(span[1] or "-inf")) & (numbers <= float(span[2] or "inf"))
        return inside if sign == "=" else ~inside & ~np.isnan(numbers)
    if not re.fullmatch(_NUMBER, value):
        raise InputError(f"The filter {column}{sign}{value} compares with {value!r}. Give a number.")
    meets: Array = _ORDERS[sign](numbers, float(value))
    return meets


def joined(table: Table, own: str, other: Table, theirs: str) -> Table:
    """Add the columns of a table that has one row for each value of a key, such as the speaker."""
    own, theirs = column_named(table, own), column_named(other, theirs)
    keys = pd.Index(as_text(other.rows[theirs]).map(canonical))
    if keys.has_duplicates:
        place = other.place(int(other.rows.index[keys.duplicated()][0]), theirs)
        repeated = keys[keys.duplicated()][0]
        raise InputError(f"{place}: {repeated!r} has more than one row. Keep one row for each.")
    wanted = as_text(table.rows[own])
    rows = keys.get_indexer(pd.Index(wanted.map({value: canonical(value) for value in wanted.unique()})))
    if rows.min(initial=0) < 0:
        lacking = listing(wanted[rows < 0].unique())
        raise InputError(f"{other.name} has no row for {own} {lacking}. Add those rows.")
    added = other.rows.drop(columns=theirs).iloc[rows].set_axis(table.rows.index)
    present = {name.casefold() for name in table.rows.columns}
    if twice := present & {name.casefold() for name in added.columns}:
        names = listing(map(repr, sorted(twice)))
        raise InputError(f"{table.name} and {other.name} both have {names}. Rename one.")
    return replace(
        table,
        rows=pd.concat([table.rows, added], axis=1),
        non_features=(*table.non_features, *added.columns),
        read_from=(*table.read_from, *other.read_from),
    )


def sampled(table: Table, size: int, seed: int) -> Table:
    """Draw so many rows of each class, taking the groups in turn so that no speaker dominates."""
    column_named(table, "label")
    labels = table.strata
    sizes = labels.value_counts()
    if not 0 < size <= sizes.min():
        raise InputError(
            f"{table.name}: a sample of {size:,} a class cannot be drawn, as {sizes.idxmin()!r} has "
            f"{counted(int(sizes.min()), 'clip')}. Ask for 1 to {sizes.min():,}."
        )
    order = np.random.default_rng(abs(seed)).permutation(table.canonical_order())
    turn = table.rows.iloc[order].groupby([labels.iloc[order], *table.groups[:1]]).cumcount().to_numpy()
    order = order[turn.argsort(kind="stable")]
    in_turn = labels.iloc[order]
    drawn = np.sort(order[in_turn.groupby(in_turn.to_numpy()).cumcount().to_numpy() < size])
    message = f"A sample of {size:,} a class kept {len(drawn):,} of {len(table):,} rows (seed {seed})."
    return _chosen(table, drawn, Finding("rows-sampled", "info", message, place=table.place()))


def _chosen(table: Table, positions: Array, finding: Finding) -> Table:
    """A row that is not scored may still have been trained on, so the table keeps them all at hand."""
    return replace(table.take(positions), unfiltered=table.unfiltered or table).with_findings([finding])
