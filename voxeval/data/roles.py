"""Give each column its role: path, label, prediction, group or feature."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_text, canonical
from voxeval.columns.groups import labels_are, usual_groups
from voxeval.columns.sheet import Kind
from voxeval.columns.standard import SCORE_PREFIX, STANDARD_COLUMNS
from voxeval.columns.usual_names import usual_column
from voxeval.data.columns import column_named
from voxeval.data.feature_columns import find_features
from voxeval.data.keys import key_of
from voxeval.data.options import Names, Values, pairs_in
from voxeval.data.table import Table
from voxeval.errors import InputError, counted, listing, option
from voxeval.findings import Finding


def with_standard_names(table: Table, rename: Mapping[str, str] | Names | None) -> Table:
    def standard(name: str) -> str:
        if name.casefold().startswith(SCORE_PREFIX):
            return SCORE_PREFIX + name[len(SCORE_PREFIX) :]
        return name.casefold() if name.casefold() in STANDARD_COLUMNS else name

    table = replace(table, rows=table.rows.rename(columns=standard))
    new = {column_named(table, old): standard(name) for old, name in renamings(rename).items()}
    rows = table.rows.rename(columns=new)
    if rows.columns.has_duplicates:
        twice = listing(map(repr, rows.columns[rows.columns.duplicated()].unique()))
        raise InputError(
            f"{table.name} has more than one column named {twice}. Rename or remove the extra ones."
        )
    groups, features = (
        tuple(new.get(name, name) for name in names) for names in (table.groups, table.features)
    )
    return replace(table, rows=rows, groups=groups, features=features)


def renamings(rename: Mapping[str, str] | Names | None) -> dict[str, str]:
    return pairs_in(rename, "rename", "spk=speaker")


def with_values(table: Table, role: str, values: Values) -> tuple[Table, str]:
    """Make a column of values that were given in place of its name, unless they are a column already."""
    if np.ndim(values) != 1 or len(values) != len(table):
        raise InputError(f"{role} must name a column, or hold one value for each of the {len(table):,} rows.")
    column = pd.Series(values).set_axis(table.rows.index)
    for name in (str(column.name), role):
        if name in table and as_text(table.rows[name]).equals(as_text(column)):
            return table, name
    if role in table:
        raise InputError(f"{table.name} has a column {role!r}, and other values were given for it. Keep one.")
    return replace(table, rows=table.rows.assign(**{role: column})), role


def with_role(table: Table, role: str, name: str | None) -> Table:
    return table if name is None else table.with_role(role, column_named(table, name))


def with_named_path(table: Table, name: str | None) -> Table:
    """``a+b`` is one id that is made of two columns."""
    if name is not None and "+" in name and name not in table:
        columns = [column_named(table, part.strip()) for part in name.split("+")]
        for column in columns:
            if (is_empty := (as_text(table.rows[column]) == "").to_numpy(bool)).any():
                raise table.refusal(column, is_empty, "is not an id", "Fill it in, or drop the row.")
        table = table.with_columns({name: key_of(table, columns, "+").array})
        table = replace(table, non_features=(*table.non_features, *columns))
    return with_role(table, "path", name)


def with_groups(table: Table, asked: Sequence[str], label: str | None) -> Table:
    """Unless others are asked for, the table keeps the groups that it has."""
    for name in asked:
        table = _with_compound_key(table, name) if "+" in name and name not in table else table
    groups = [column_named(table, name) for name in asked]
    if {"label", label and column_named(table, label)} & set(groups):
        raise InputError(
            f"{table.name}: {label or 'label'!r} is the label, so it cannot be kept apart. "
            "Group by speaker or recording."
        )
    if not groups:
        groups = [name for name in table.groups if not (label and labels_are(table, name))]
        if not groups or len(groups) < len(table.groups):
            groups += usual_groups(table)
            table = table.with_findings(list(_speakers_in_two_corpora(table, groups)))
    return replace(table, groups=tuple(dict.fromkeys(groups)))


def _with_compound_key(table: Table, name: str) -> Table:
    """Add a column such as ``corpus+speaker``. Where one of its parts is empty, so is the key."""
    columns = [column_named(table, part.strip()) for part in name.split("+")]
    first, *others = (as_text(table.rows[column]) for column in columns)
    parts = [
        cells.map({cell: canonical(cell) for cell in cells.unique()}).astype(str)
        for cells in (first, *others)
    ]
    keys = (
        parts[0]
        .str.cat(pd.concat(parts[1:], axis=1), sep="+")
        .mask(np.any([cells == "" for cells in parts], axis=0), "")
    )
    return replace(table.with_columns({name: keys}), non_features=(*table.non_features, *columns))


def _speakers_in_two_corpora(table: Table, groups: list[str]) -> Iterator[Finding]:
    """They may be one person or two. Joining them is safe, unless that would overrule a given split."""
    speaker, corpus = usual_column(groups, "speaker"), usual_column(table.rows.columns, "corpus")
    if speaker is None or corpus is None or table.reading.roles.get("split") == corpus:
        return
    pairs = table.rows[[speaker, corpus]].apply(as_text).drop_duplicates().map(canonical).drop_duplicates()
    if not (shared := pairs[speaker][pairs[speaker].duplicated()].unique().tolist()):
        return
    subject = counted(len(shared), "speaker id is", "speaker ids are")
    message = f"{subject} in more than one {corpus}: {listing(shared, 3)}."
    remedy = (
        f"If those are different people, use {option('group', f'{corpus}+{speaker}')}; "
        f"if they are the same, {option('group', speaker)}."
    )
    if any(name in table and table.rows[name].nunique() > 1 for name in ("split", "fold")):
        raise InputError(f"{table.name}: {message} {remedy}")
    yield Finding(
        "speakers-joined", "warning", f"{message} Each was taken for one person.", remedy, table.place()
    )


def with_feature_columns(table: Table, kind: Kind | None, feature_columns: Sequence[str]) -> Table:
    """Tell a clips table from a feature table, unless the kind is given, and find the features."""
    if kind == "clips" or (table.from_folder and table.kind == "clips"):
        return replace(table, kind="clips", features=())
    features, findings = find_features(table, feature_columns)
    if kind == "features" and not features:
        raise InputError(
            f"{table.name} has no numeric feature columns. Name them with {option('feature_columns')}."
        )
    return replace(table, kind="features" if features else "clips", features=tuple(features)).with_findings(
        findings
    )
