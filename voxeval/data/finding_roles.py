"""Find the path, the label, the prediction and the split by their usual names. Where two readings differ, ask."""

import re
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers, as_text, is_measured
from voxeval.columns.standard import SPLIT_GROUP_COLUMN, SPLIT_NAMES
from voxeval.columns.usual_names import TRUTH, plain_name, usual_column, usual_columns
from voxeval.data.roles import with_role
from voxeval.data.table import Table
from voxeval.errors import InputError, option
from voxeval.findings import Finding

_SAMPLE, _MOST_COLUMNS = 200, 100
_MARKS_A_PART = re.compile(rf"(?i)(?:is|in)?[ _-]?({'|'.join(SPLIT_NAMES)})")
_PERSON = re.compile(
    r"(?i)^(\w*[ _-])?(speaker|spkr?|talker|patient|participant|subject)s?([ _-]?(id|key|hash|uuid|code))?$"
)
_SIDE = re.compile(r"(?i)(?<![a-z])(split|is[ _-]?(train|test|val))")
_TIME = re.compile(r"(?i)(?<![a-z])(start|begin|onset|offset)")


def with_path(table: Table) -> Table:
    """Without a column of files, one of names, such as utterance ids, tells the clips apart."""
    if "path" in table:
        return table
    columns = [*usual_columns(table.rows.columns, "path"), *usual_columns(table.rows.columns, "id")]
    for column in columns:
        cells = as_text(table.rows[column].iloc[:_SAMPLE])
        is_file = column in usual_columns([column], "path")
        if (cells != "").any() and as_numbers(cells).isna().any() and (is_file or cells.is_unique):
            return with_role(table, "path", column)
    return table


def with_prediction(table: Table) -> Table:
    if "prediction" in table:
        return table
    return with_role(
        table, "prediction", _only_reading(table, "prediction", _of_classes(table, "prediction"))
    )


def with_label(table: Table, *, required: bool) -> Table:
    columns = _of_classes(table, "label") or [
        name for name in table.rows.columns if plain_name(name) in (*TRUTH, "target", "rating", "mos")
    ]
    truths = [name for name in columns if plain_name(name) in TRUTH]
    if "label" in table:
        differing = [name for name in truths if not _say_the_same(table, "label", name)]
        if differing and "prediction" not in table and required:
            raise InputError(
                f"{table.name}: both 'label' and {differing[0]!r} could be the true class. Name it with "
                f"{option('label')}, and any predicted class with {option('prediction')}."
            )
        return table
    try:
        return with_role(table, "label", _only_reading(table, "label", truths or columns))
    except InputError:
        if required:
            raise
        return table


def with_sides(table: Table) -> Table:
    """The split is any column that holds the names of a split's parts, or marks one part, as is_train does."""
    table = with_role(table, "fold", usual_column(table.rows.columns, "fold"))
    usual = usual_columns(table.rows.columns, "split")
    candidates = (
        [table.reading.roles.get("split", "split")]
        if "split" in table
        else [*usual, *table.rows.columns[:_MOST_COLUMNS]]
    )
    for column in (name for name in candidates if name not in ("label", "prediction") and len(table)):
        first = str(table.rows[column].iloc[0]).strip().lower()
        may_mark = first in ("0", "1", "0.0", "1.0", "false", "true") and _MARKS_A_PART.fullmatch(column)
        if column not in usual and first not in SPLIT_NAMES and not may_mark:
            continue
        values = {name.lower() for name in as_text(table.rows[column]).unique()}
        named = {SPLIT_NAMES[name] for name in values & SPLIT_NAMES.keys()}
        is_plain = values <= SPLIT_NAMES.keys() and (column in usual or "train" in named)
        # A further part, such as "augmented", must not hide that some rows were trained on.
        if is_plain or (column in usual and named > {"train"} and "" not in values):
            return with_role(table, "split", column)
        if (match := _MARKS_A_PART.fullmatch(column)) and values in ({"0", "1"}, {"false", "true"}):
            part = SPLIT_NAMES[match[1].lower()]
            is_marked = as_text(table.rows[column]).str.lower().isin(["1", "true"])
            parts = np.where(is_marked, part, "test" if part == "train" else "train")
            return with_role(table, "split", column).with_columns({"split": parts})
    return table


def _of_classes(table: Table, role: str) -> list[str]:
    columns = table.own_columns if role == "prediction" else list(table.rows.columns)
    return [name for name in usual_columns(columns, role) if not is_measured(table.rows[name])]


def _only_reading(table: Table, role: str, columns: list[str]) -> str | None:
    """Of columns that say the same, take the one that is spelt as the predictions are, or else names before ids."""
    if not columns:
        return None
    if differing := [name for name in columns[1:] if not _say_the_same(table, columns[0], name)]:
        raise InputError(
            f"{table.name}: both {columns[0]!r} and {differing[0]!r} could be the {role}. Name it with {option(role)}."
        )
    predicted = set(as_text(table.rows["prediction"]).unique()) if "prediction" in table else set()

    def preference(name: str) -> tuple[bool, bool]:
        values = as_text(table.rows[name]).drop_duplicates()
        return bool(predicted & set(values)), bool(as_numbers(values).isna().any())

    return max(columns, key=preference)


def _say_the_same(table: Table, a: str, b: str) -> bool:
    first, second = (pd.factorize(as_text(table.rows[name]))[0] for name in (a, b))
    return np.array_equal(first, second)


def rival_columns(table: Table, given: Collection[str]) -> Iterator[Finding]:
    """Warn of columns that look like a role and were not taken for it, unless the user has ``given`` that role."""
    columns, used = (
        list(table.rows.columns),
        {"prediction", *table.reading.roles.values(), *table.groups, *table.non_features, *table.features},
    )
    free = [name for name in columns if name not in used]
    speaker = usual_column(columns, "speaker")
    rivals = {
        "label": [name for name in usual_columns(free, "label") if plain_name(name) in TRUTH],
        "prediction": [name for name in usual_columns(free, "prediction") if name in table.own_columns],
        "speaker": [name for name in free if _PERSON.search(name)] if speaker is None else [],
        "split": [name for name in free if _SIDE.search(name) and name != SPLIT_GROUP_COLUMN]
        if "split" not in table
        else [],
        "start": [name for name in free if _TIME.search(name)]
        if "path" in table and not table.has_times
        else [],
    }
    for role, names in rivals.items():
        if role in given or (role == "speaker" and "group" in given):
            continue
        for name in names:
            if role not in table or not _say_the_same(table, role, name):
                taken = f"{table.reading.roles.get(role, role)!r} was" if role in table else "it was not"
                message = f"{name!r} looks like the {role}, but {taken} taken for that."
                remedy = (
                    f"If it is, use {option(role, name)}. If not, {option('ignore', name)} ends this warning."
                )
                yield Finding("column-not-taken", "warning", message, remedy, table.place(column=name))
