"""Bring a model's outputs, as it wrote them, to ``score_<class>`` columns."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers, canonical, is_measured
from voxeval.columns.nested import flattened
from voxeval.columns.reading import ScoreKind
from voxeval.columns.sheet import AnySheet, Sheet
from voxeval.columns.standard import SCORE_PREFIX, STANDARD_COLUMNS
from voxeval.columns.usual_names import KNOWN_NAMES, USUAL_NAMES, plain_name, usual_columns
from voxeval.errors import InputError, listing, option
from voxeval.metrics.inputs import Array
from voxeval.tasks.score_kinds import settled_scores

_WORDS = "|".join(
    sorted(
        [
            *USUAL_NAMES["score"],
            "p",
            "pred",
            "preds",
            "prediction",
            "predictions",
            "y_pred",
            "y_prob",
            "y_score",
            "log_probs",
            "log_prob",
            "logprob",
        ],
        key=len,
        reverse=True,
    )
)
_PATTERNS = (
    re.compile(rf"(?i)(?P<word>{_WORDS})[ _.:-]?(?P<name>.+)"),
    re.compile(rf"(?i)(?P<name>.+)[ _.:-](?P<word>{_WORDS})"),
)
_MANY_ROWS = 20
Merge: TypeAlias = Callable[[Array, ScoreKind], Array]


class ScoreColumns(NamedTuple):
    """``columns`` has the column of each class, and ``word`` is what their names share."""

    word: str
    columns: dict[str, str]


def scores_by_class(sheet: Sheet, labels: Sequence[str], asked: str | None) -> ScoreColumns | None:
    """Find a column for each class or tag. ``asked`` is a pattern in which * is the class, or one column."""
    if asked is not None and "*" not in asked:
        return None
    known = [*sheet.classes.values(), *sheet.reading.new_names, *labels]
    classes = {spelling(name): name for spelling in (_with_underscores, canonical) for name in known}
    families = _families(sheet, classes, asked)
    usable = [
        ScoreColumns(word, named)
        for word, columns in families.items()
        if (named := _by_class(sheet, columns, classes))
    ]
    if "score" in families and not any(each.word == "score" for each in usable) and "prediction" in sheet:
        return ScoreColumns("score", families["score"])
    if usable:
        best = max(
            usable, key=lambda each: (each.word == "score", len(each.columns), "logit" not in each.word)
        )
        return best if asked else _with_absent_classes(sheet, best)
    numbered = [columns for columns in families.values() if _count_from_0(columns)]
    if numbered and ("prediction" not in sheet or asked):
        names = listing(map(repr, numbered[0].values()), 2)
        raise InputError(
            f"{sheet.name}: the scores are numbered ({names}), but the labels are names. "
            f"Give the names in the model's order with {option('classes')}."
        )
    if asked:
        raise InputError(
            f"{sheet.name}: no columns fit {asked!r} with a class in place of the *. Check the pattern or, if the "
            f"labels are ids, name the classes in order with {option('classes')}."
        )
    return None


def _with_underscores(name: str) -> str:
    """Spell a class as the name of a column often does."""
    return canonical(name).replace(" ", "_")


def numbered_scores(sheet: Sheet) -> Array | None:
    """Return any scores that are numbered from 0, in that order."""
    sheet = with_vector_spread(sheet)
    for columns in _families(sheet, {}, None).values():
        if _count_from_0(columns):
            return np.column_stack([as_numbers(sheet.rows[columns[str(at)]]) for at in range(len(columns))])
    return None


def columns_beside(sheet: Sheet, scores: ScoreColumns) -> list[str]:
    """A column of fractions next to those that are named by a class alone may be of a class that no clip has."""
    own = list(scores.columns.values())
    if scores.word or sheet.classes or _add_up_to_one(sheet, own):
        return []
    columns = [name for name in sheet.own_columns if plain_name(name) not in KNOWN_NAMES]
    is_score = {name: name in own or is_measured(sheet.rows[name]) for name in columns}
    runs = (list(run) for _, run in groupby(columns, is_score.get))
    return [name for run in runs if set(run) & set(own) for name in run if name not in own]


def _with_absent_classes(sheet: Sheet, scores: ScoreColumns) -> ScoreColumns:
    beside = columns_beside(sheet, scores)
    if beside and _add_up_to_one(sheet, [*scores.columns.values(), *beside]):
        return scores._replace(columns=scores.columns | {name: name for name in beside})
    return scores


def _add_up_to_one(sheet: Sheet, columns: list[str]) -> bool:
    return bool(np.allclose(sheet.rows[columns].iloc[:200].apply(as_numbers).sum(axis=1), 1, atol=0.01))


def with_vector_spread(sheet: AnySheet) -> AnySheet:
    """In a CSV, a vector is text in brackets."""
    for name in [*usual_columns(sheet.own_columns, "score")]:
        if str(sheet.rows[name].iloc[0]).startswith("["):
            vectors = sheet.rows[name].map(lambda text: re.findall(r"[^\s,\[\]]+", str(text)))
            return replace(sheet, rows=flattened(sheet.rows.assign(**{name: vectors})))
    return sheet


def _families(sheet: Sheet, classes: dict[str, str], asked: str | None) -> dict[str, dict[str, str]]:
    """Gather the columns by the word that their names share. Those named by a class alone share none."""
    families: dict[str, dict[str, str]] = defaultdict(dict)
    patterns = (
        _PATTERNS
        if asked is None
        else [re.compile("(?P<word>)" + re.escape(asked).replace(r"\*", "(?P<name>.+)", 1))]
    )
    taken = {*STANDARD_COLUMNS, *sheet.groups, *sheet.reading.roles.values()}
    for column in (name for name in sheet.own_columns if name not in taken):
        if column.startswith(SCORE_PREFIX) and asked is None:
            families["score"][column.removeprefix(SCORE_PREFIX)] = column
        elif asked is None and (canonical(column) in classes or column.isdecimal()):
            families[""][column] = column
        elif (match := next(filter(None, (each.fullmatch(column) for each in patterns)), None)) is not None:
            families[f"{(asked or match['word']).lower()}_"][match["name"]] = column
    if (
        "" in families
        and asked is None
        and not any(is_measured(sheet.rows[name]) for name in families[""].values())
    ):
        del families[""]  # noughts and ones under the classes' names may well be the labels
    return families


def _count_from_0(names: Collection[str]) -> bool:
    return len(names) > 1 and set(names) == {str(number) for number in range(len(names))}


def _by_class(sheet: Sheet, columns: dict[str, str], classes: dict[str, str]) -> dict[str, str]:
    if _count_from_0(columns) and sheet.classes.keys() == {str(number + 1) for number in range(len(columns))}:
        columns = {str(int(name) + 1): column for name, column in columns.items()}  # the map counts from 1
    if sheet.classes and all(name in sheet.classes for name in columns):
        if 1 < len(columns) != len(sheet.classes):
            raise InputError(
                f"{sheet.name} has scores for {len(columns)} classes, but {len(sheet.classes)} were named. "
                f"Check {option('classes')}."
            )
        return {sheet.classes[name]: column for name, column in columns.items()}
    if not any(canonical(name) in classes for name in columns):
        return {}
    # A class that the model knows need not be among the labels.
    numeric = {
        name: column
        for name, column in columns.items()
        if sheet.rows[column].dtype.kind == "f" or as_numbers(sheet.rows[column].iloc[:50]).notna().any()
    }
    return {classes.get(canonical(name), name): column for name, column in numeric.items()}


def with_scores(sheet: AnySheet, scores: ScoreColumns, merge: Merge) -> AnySheet:
    """Give the columns their standard names and their kind. ``merge`` makes one score of several classes'."""
    originals = list(scores.columns.values())
    cells = sheet.rows[originals]
    is_numeric = all(dtype.kind == "f" for dtype in set(cells.dtypes))
    values = (
        cells.to_numpy() if is_numeric else np.column_stack([as_numbers(cells[name]) for name in originals])
    )
    names = [SCORE_PREFIX + sheet.reading.new_names.get(label, label) for label in scores.columns]
    is_standard = originals == names
    if (
        not is_standard
        and len(names) > 1
        and len(values) >= _MANY_ROWS
        and (np.diff(values, axis=1) <= 0).all()
    ):
        raise InputError(
            f"{sheet.name}: each row's scores are ranked, not in one order of classes. Give a column a class."
        )
    is_new = not sheet.reading.scores
    settled, kind = settled_scores(sheet, scores.word, originals, values)
    sheet = sheet.read_with(score_kind=kind, scores=sheet.reading.scores or tuple(originals))
    new_names = sheet.reading.new_names
    unscored = [old for old, new in new_names.items() if new in scores.columns and old not in scores.columns]
    if unscored and is_new:
        sheet = sheet.with_note(f"there are no scores of {listing(map(repr, unscored))} to merge")
    if is_standard and settled is values:
        return sheet
    if len(bad := np.flatnonzero(~np.isfinite(settled).all(axis=0))):
        is_bad = ~np.isfinite(settled[:, bad[0]])
        raise sheet.refusal(
            originals[bad[0]], is_bad, "is not a finite number", "Correct it, or drop the row."
        )
    cells = pd.DataFrame(settled, cells.index, names)
    if cells.columns.has_duplicates:
        merged = {name: merge(cells[[name]].to_numpy(), kind) for name in dict.fromkeys(names)}
        cells = pd.DataFrame(merged, cells.index)
    rest = sheet.rows.drop(columns=originals).rename(
        columns=lambda name: f"other_{name}" if name.startswith(SCORE_PREFIX) else name
    )
    return replace(sheet, rows=pd.concat([rest, cells], axis=1))
