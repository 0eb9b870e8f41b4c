"""Bring a model's outputs, as it wrote them, to ``score_<class>`` columns."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from voxeval.columns.cells import as_numbers, canonical, is_measured
from voxeval.columns.nested import flattened
from voxeval.columns.sheet import AnySheet, Sheet
from voxeval.columns.standard import SCORE_PREFIX, STANDARD_COLUMNS
from voxeval.columns.usual_names import KNOWN_NAMES, USUAL_NAMES, plain_name, usual_columns
from voxeval.errors import InputError, listing, option
from voxeval.metrics.inputs import Array
from voxeval.tasks.scales import are_probabilities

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
        ],
        key=len,
        reverse=True,
    )
)
_PATTERNS = (
    re.compile(rf"(?i)(?P<word>{_WORDS})[ _.:-]?(?P<name>.+)"),
    re.compile(rf"(?i)(?P<name>.+)[ _.:-](?P<word>{_WORDS})"),
)
_MANY_ROWS, _SATURATING = 20, 35


class ScoreColumns(NamedTuple):
    """``columns`` has the column of each class, and ``word`` is what their names share."""

    word: str
    columns: dict[str, str]


def scores_by_class(sheet: Sheet, labels: Sequence[str], asked: str | None) -> ScoreColumns | None:
    """Find a column for each class or tag. ``asked`` is a pattern in which * is the class, or one column."""
    if asked is not None and "*" not in asked:
        return None
    classes = {canonical(name): name for name in [*labels, *sheet.classes.values()]}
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
            f"{sheet.name}: no columns fit {asked!r} with a class in place of the *. Check the pattern."
        )
    return None


def columns_beside(sheet: Sheet, scores: ScoreColumns) -> list[str]:
    """A column of fractions next to those that are named by a class alone may be of a class that no clip has."""
    own = list(scores.columns.values())
    if scores.word or sheet.classes or _add_up_to_one(sheet, own):
        return []
    columns = [name for name in sheet.rows.columns if plain_name(name) not in KNOWN_NAMES]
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
    for name in [*usual_columns(sheet.rows.columns, "score")]:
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
    for column in (name for name in sheet.rows.columns if name not in taken):
        if column.startswith(SCORE_PREFIX) and asked is None:
            families["score"][column.removeprefix(SCORE_PREFIX)] = column
        elif asked is None and (canonical(column) in classes or column.isdecimal()):
            families[""][column] = column
        elif (match := next(filter(None, (each.fullmatch(column) for each in patterns)), None)) is not None:
            families[f"{match['word'].lower()}_"][match["name"]] = column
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


def with_scores(sheet: AnySheet, scores: ScoreColumns, of_logits: Callable[[Array], Array]) -> AnySheet:
    """Give the columns their standard names. ``of_logits`` turns logits into probabilities."""
    originals, names = list(scores.columns.values()), [SCORE_PREFIX + label for label in scores.columns]
    if originals == names:
        return sheet
    rest = sheet.rows.drop(columns=originals).rename(
        columns=lambda name: f"other_{name}" if name.startswith(SCORE_PREFIX) else name
    )
    cells, kind = sheet.rows[originals].set_axis(names, axis=1), "scores"
    values = np.column_stack([as_numbers(cells[name]) for name in names])
    if len(names) > 1 and len(values) >= _MANY_ROWS and (np.diff(values, axis=1) <= 0).all():
        raise InputError(
            f"{sheet.name}: each row's scores are ranked, not in one order of classes. Give a column a class."
        )
    if "logit" not in scores.word and _are_percentages(values, scores.word):
        values, kind = values / 100, "percentages"
    elif "log" in scores.word and "prob" in scores.word:
        values, kind = np.exp(values), "log-probabilities"
    elif "logit" in scores.word or not (
        "score" in scores.word or len(names) == 1 or are_probabilities(values)
    ):
        values, kind = of_logits(values), "logits"
    if np.isfinite(values).all():  # else validation names the cell as it was written
        cells = pd.DataFrame(values, cells.index, names)
    sheet = replace(sheet, rows=pd.concat([rest, cells], axis=1))
    return sheet.with_note(
        f"the {kind} of {listing(scores.columns, 3)} are in {listing(map(repr, originals), 3)}"
    )


def _are_percentages(values: Array, word: str) -> bool:
    if are_probabilities(values) or not are_probabilities(values / 100):
        return False
    return "prob" in word or (values.shape[1] > 1 and bool(np.allclose(values.sum(axis=1), 100, atol=1)))


def sigmoid(logits: Array) -> Array:
    """Logits that are so large that their probabilities would all be 1 stay as they are, and keep their order."""
    return logits if logits.max() > _SATURATING else np.asarray(expit(logits))
