"""What classes and tags share: they are text, which a model may know by ids, and a user may merge or rename."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from difflib import get_close_matches

import pandas as pd

from voxeval.columns.cells import as_text, canonical
from voxeval.columns.sheet import AnySheet, Sheet
from voxeval.errors import option
from voxeval.findings import Finding
from voxeval.tasks.score_columns import numbered_scores

WITHHELD_NAMES = frozenset({"", "?", "-1", "-1.0", "-100", "unknown", "nan", "none"})
TRUTH_VALUES = {"false": "0", "true": "1"}


def label_columns(sheet: Sheet) -> list[str]:
    return [name for name in ("label", "prediction") if name in sheet]


def with_text(sheet: AnySheet) -> AnySheet:
    return sheet.with_columns({name: as_text(sheet.rows[name]) for name in label_columns(sheet)})


def with_class_names(sheet: AnySheet, separator: str | None = None) -> AnySheet:
    """A column whose values are names already is left alone. ``separator`` stands between the tags of a cell."""
    names = {**sheet.classes, **{f"LABEL_{number}": name for number, name in sheet.classes.items()}}
    written = sheet
    for column in label_columns(sheet) if names else ():
        cells = as_text(sheet.rows[column])
        parts = {part for cell in cells.unique() for part in _parts(cell, separator)} - {"", "-1"}
        ids = {part: part if part in names else canonical(part) for part in parts}
        are_names = ids.keys() <= set(names.values())
        if are_names and ids.keys() <= names.keys():
            are_names = _digits_are_names(written, column)
        if are_names or not all(each.isdecimal() or each in names for each in ids.values()):
            continue
        if strange := [part for part in sorted(parts) if ids[part] not in names]:
            is_bad = cells.map(lambda cell: strange[0] in _parts(cell, separator)).to_numpy(bool)
            problem = f"has an id that is not among the {len(sheet.classes)} classes that were named"
            raise sheet.refusal(column, is_bad, problem, f"Check {option('classes')}.")
        named = _renamed(cells, {part: names[ids[part]] for part in parts}, separator)
        sheet = sheet.with_columns({column: named}).with_note(
            f"the ids in {sheet.reading.roles.get(column, column)!r} were given their class names"
        )
    return sheet


def _digits_are_names(sheet: Sheet, column: str) -> bool:
    """Where digits name the classes, a model's are ids. The labels are too, unless they agree with those as names."""
    if column == "prediction":
        return False
    if "label" in sheet and "prediction" in sheet:
        guessed = as_text(sheet.rows["prediction"])
    elif (scores := numbered_scores(sheet)) is not None:
        guessed = pd.Series(scores.argmax(axis=1).astype(str), sheet.rows.index)
    else:
        return True
    labels = as_text(sheet.rows["label"])
    return bool((guessed.map(sheet.classes) == labels).sum() > (guessed == labels).sum())


def with_new_names(sheet: AnySheet, separator: str | None = None) -> AnySheet:
    """Merge or rename the classes or tags as the reading says, in the labels and the predictions."""
    if not (new_names := sheet.reading.new_names):
        return sheet
    by_spelling = {canonical(old): new for old, new in new_names.items()}
    sheet = replace(
        sheet, positive=sheet.positive and by_spelling.get(canonical(sheet.positive), sheet.positive)
    )
    for column in label_columns(sheet):
        cells = as_text(sheet.rows[column])
        parts = {part for cell in cells.unique() for part in _parts(cell, separator)}
        renamed = _renamed(cells, {part: by_spelling.get(canonical(part), part) for part in parts}, separator)
        if column == "label" and "label_original" not in sheet:
            sheet = replace(sheet, non_features=(*sheet.non_features, "label_original"))
            sheet = sheet.with_columns({"label_original": cells})
        sheet = sheet.with_columns({column: renamed})
    return sheet


def _parts(cell: str, separator: str | None) -> list[str]:
    return cell.split(separator) if separator else [cell]


def _renamed(cells: "pd.Series[str]", names: Mapping[str, str], separator: str | None) -> "pd.Series[str]":
    codes, distinct = pd.factorize(cells)
    renamed = [
        (separator or "").join(sorted({names.get(part, part) for part in _parts(cell, separator)}))
        for cell in distinct.tolist()
    ]
    return pd.Series(pd.array(renamed, "string[pyarrow]")[codes], cells.index)


def as_spelt(name: str, names: Collection[str]) -> str:
    """Find a class that a user named, as the table spells it.

    >>> as_spelt("1.0", ["1", "2"]), as_spelt("1", ["False", "True"]), as_spelt("cat", ["dog"])
    ('1', 'True', 'cat')
    """

    def plain(text: str) -> str:
        return TRUTH_VALUES.get(canonical(text), canonical(text))

    return name if name in names else next((each for each in names if plain(each) == plain(name)), name)


def misspelt_name(sheet: Sheet, true: set[str], predicted: set[str], likeness: float = 1) -> Finding | None:
    """A model may rightly give a name that these clips lack. Beside a like label that it never gives, it cannot."""

    def letters(name: str) -> str:
        return re.sub(r"(?<=.)[\W_]", "", canonical(name))

    missed, strange = {letters(label): label for label in true - predicted}, sorted(predicted - true)
    for name in strange[:100]:
        if near := get_close_matches(letters(name), missed, 1, likeness if letters(name).isalpha() else 1):
            label = missed[near[0]]
            message = (
                f"{name!r} is predicted, but is not a label, while the label {label!r} is never predicted."
            )
            remedy = f"Write both columns with the same names, or give {option('map', f'{name}={label}')}."
            place = sheet.place(None, "prediction")
            return Finding("unknown-class", "error", message, remedy, place, {"classes": strange})
    return None
