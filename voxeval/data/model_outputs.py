"""Bring a model's outputs, as it wrote them, to ``score_<class>`` columns."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from voxeval.data.cells import as_numbers, as_text, is_measured
from voxeval.data.columns import column_named
from voxeval.data.readers.frames import flattened
from voxeval.data.role_names import KNOWN_NAMES, USUAL_NAMES, plain_name, usual_columns
from voxeval.data.roles import STANDARD_COLUMNS
from voxeval.data.table import Table
from voxeval.errors import InputError, listing, option, refuse_unknown
from voxeval.metrics.inputs import Array
from voxeval.metrics.registry import needs_scores
from voxeval.tasks.base import SCORE_PREFIX, are_probabilities
from voxeval.tasks.class_names import canonical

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


class _Scores(NamedTuple):
    """``columns`` has the column of each class, and ``word`` is what their names share."""

    word: str
    columns: dict[str, str]


def with_model_scores(table: Table, asked: str | None) -> Table:
    """``asked`` is the column of scores, or a pattern in which * is the class."""
    if "label" not in table or not len(table) or not table.task.has_labels:
        return table
    table = _with_vector_spread(table)
    classes = {canonical(name): name for name in [*table.task.labels_in(table.rows), *table.classes.values()]}
    scores = _of_each_class(table, classes, asked) if asked is None or "*" in asked else None
    scores = scores or (_of_one_class(table, asked, table.positive) if table.task.is_exclusive else None)
    if scores is not None and not scores.word and asked is None and not table.classes:
        scores = _with_absent_classes(table, scores)
    return table if scores is None else _with_scores(table, scores)


def _with_absent_classes(table: Table, scores: _Scores) -> _Scores:
    """A column of fractions next to those named by a class may be of a class that no clip has."""
    columns = [name for name in table.rows.columns if plain_name(name) not in KNOWN_NAMES]
    is_score = [name in scores.columns.values() or is_measured(table.rows[name]) for name in columns]
    runs = [
        [name for name, _ in run]
        for has, run in groupby(zip(columns, is_score, strict=True), itemgetter(1))
        if has
    ]
    beside = [
        name
        for run in runs
        if set(run) & set(scores.columns.values())
        for name in run
        if name not in scores.columns.values()
    ]

    def add_up(names: list[str]) -> bool:
        return bool(np.allclose(table.rows[names].iloc[:200].apply(as_numbers).sum(axis=1), 1, atol=0.01))

    if not beside or add_up(list(scores.columns.values())):
        return scores
    if add_up([*scores.columns.values(), *beside]):
        return scores._replace(columns=scores.columns | {name: name for name in beside})
    if "prediction" in table or not table.task.is_exclusive:
        return scores
    raise InputError(
        f"{table.name}: {beside[0]!r} stands beside the classes' scores, but no clip has that label. If it is a class, "
        f"name all with {option('classes')}; if not, use {option('ignore', beside[0])}."
    )


def _with_vector_spread(table: Table) -> Table:
    """In a CSV, a vector is text in brackets."""
    for name in [*usual_columns(table.rows.columns, "score")]:
        if str(table.rows[name].iloc[0]).startswith("["):
            vectors = table.rows[name].map(lambda text: re.findall(r"[^\s,\[\]]+", str(text)))
            return replace(table, rows=flattened(table.rows.assign(**{name: vectors})))
    return table


def _of_each_class(table: Table, classes: dict[str, str], asked: str | None) -> _Scores | None:
    families = _families(table, classes, asked)
    usable = [
        _Scores(word, named)
        for word, columns in families.items()
        if (named := _by_class(table, columns, classes))
    ]
    if asked is None and "score" in families and not any(each.word == "score" for each in usable):
        usable = (
            [_Scores("score", families["score"])]
            if "prediction" in table or not table.task.is_exclusive
            else usable
        )
    if usable:
        return max(
            usable, key=lambda each: (each.word == "score", len(each.columns), "logit" not in each.word)
        )
    numbered = [columns for columns in families.values() if _count_from_0(columns)]
    if numbered and ("prediction" not in table or asked):
        names = listing(map(repr, numbered[0].values()), 2)
        raise InputError(
            f"{table.name}: the scores are numbered ({names}), but the labels are names. "
            f"Give the names in the model's order with {option('classes')}."
        )
    if asked:
        raise InputError(
            f"{table.name}: no columns fit {asked!r} with a class in place of the *. Check the pattern."
        )
    return None


def _families(table: Table, classes: dict[str, str], asked: str | None) -> dict[str, dict[str, str]]:
    """Gather the columns by the word that their names share. Those named by a class alone share none."""
    families: dict[str, dict[str, str]] = defaultdict(dict)
    patterns = (
        _PATTERNS
        if asked is None
        else [re.compile("(?P<word>)" + re.escape(asked).replace(r"\*", "(?P<name>.+)", 1))]
    )
    taken = {*STANDARD_COLUMNS, *table.groups, *table.played_by.values()}
    for column in (name for name in table.rows.columns if name not in taken):
        if column.startswith(SCORE_PREFIX) and asked is None:
            families["score"][column.removeprefix(SCORE_PREFIX)] = column
        elif asked is None and (canonical(column) in classes or column.isdecimal()):
            families[""][column] = column
        elif (match := next(filter(None, (each.fullmatch(column) for each in patterns)), None)) is not None:
            families[f"{match['word'].lower()}_"][match["name"]] = column
    if (
        "" in families
        and asked is None
        and not any(is_measured(table.rows[name]) for name in families[""].values())
    ):
        del families[""]  # noughts and ones under the classes' names may well be the labels
    return families


def _count_from_0(names: Collection[str]) -> bool:
    return len(names) > 1 and set(names) == {str(number) for number in range(len(names))}


def _by_class(table: Table, columns: dict[str, str], classes: dict[str, str]) -> dict[str, str]:
    if _count_from_0(columns) and table.classes.keys() == {str(number + 1) for number in range(len(columns))}:
        columns = {str(int(name) + 1): column for name, column in columns.items()}  # the map counts from 1
    if table.classes and all(name in table.classes for name in columns):
        if 1 < len(columns) != len(table.classes):
            raise InputError(
                f"{table.name} has scores for {len(columns)} classes, but {len(table.classes)} were named. "
                f"Check {option('classes')}."
            )
        return {table.classes[name]: column for name, column in columns.items()}
    if not any(canonical(name) in classes for name in columns):
        return {}
    # A class that the model knows need not be among the labels.
    numeric = {
        name: column
        for name, column in columns.items()
        if table.rows[column].dtype.kind == "f" or as_numbers(table.rows[column].iloc[:50]).notna().any()
    }
    return {classes.get(canonical(name), name): column for name, column in numeric.items()}


def _of_one_class(table: Table, asked: str | None, positive: str | None) -> _Scores | None:
    """A lone score is of one of two classes, unless it says how sure the model was of its own prediction."""
    fractions = [name for name in usual_columns(table.rows.columns, "prediction") if name != "prediction"]
    usual = [
        *usual_columns(table.rows.columns, "score"),
        *(name for name in fractions if is_measured(table.rows[name])),
    ]
    column = column_named(table, asked) if asked else next(iter(usual), None)
    if column is None:
        return None
    labels = sorted(set(as_text(table.rows["label"]).unique()) - {""})
    if len(labels) != 2:
        if asked or "prediction" not in table:
            raise InputError(
                f"{table.name}: {column!r} is one score a clip, but there are {len(labels)} classes. Give a score "
                f"for each class, or name the predicted class with {option('prediction')}."
            )
        return None
    ones = [label for label in labels if canonical(label) in ("1", "true") or table.classes.get("1") == label]
    owner = positive
    if "prediction" in table and not asked and not needs_scores(table.task.headline):
        values, favoured = as_numbers(table.rows[column]), _favoured(table, column)
        is_confidence = favoured is None and values.between(0.5, 1).all()
        owner = None if is_confidence else owner or favoured
        return None if owner not in labels else _Scores(plain_name(column), {str(owner): column})
    owner = owner or ("prediction" in table and _favoured(table, column)) or None
    if owner is None and len(ones) != 1:
        raise InputError(
            f"{table.name}: nothing says whether a high {column!r} means {labels[0]!r} or {labels[1]!r}. "
            f"Name that class with {option('positive')}."
        )
    refuse_unknown("class", [owner or ones[0]], labels, table.name)
    return _Scores(plain_name(column), {owner or ones[0]: column})


def _favoured(table: Table, column: str) -> str | None:
    """Return the class that is predicted exactly where the score is over some threshold."""
    spans = (
        as_numbers(table.rows[column])
        .groupby(as_text(table.rows["prediction"]))
        .agg(["min", "max"])
        .sort_values("max")
    )
    return str(spans.index[1]) if len(spans) == 2 and spans["max"].iloc[0] <= spans["min"].iloc[1] else None


def _with_scores(table: Table, scores: _Scores) -> Table:
    """Logits become probabilities, as a class's logit means nothing without the others."""
    originals, names = list(scores.columns.values()), [SCORE_PREFIX + label for label in scores.columns]
    if originals == names:
        return table
    rest = table.rows.drop(columns=originals).rename(
        columns=lambda name: f"other_{name}" if name.startswith(SCORE_PREFIX) else name
    )
    cells, kind = table.rows[originals].set_axis(names, axis=1), "scores"
    values = np.column_stack([as_numbers(cells[name]) for name in names])
    if len(names) > 1 and len(values) >= _MANY_ROWS and (np.diff(values, axis=1) <= 0).all():
        raise InputError(
            f"{table.name}: each row's scores are ranked, not in one order of classes. Give a column a class."
        )
    if "logit" not in scores.word and _are_percentages(values, scores.word):
        values, kind = values / 100, "percentages"
    elif "log" in scores.word and "prob" in scores.word:
        values, kind = np.exp(values), "log-probabilities"
    elif "logit" in scores.word or not (
        "score" in scores.word or len(names) == 1 or are_probabilities(values)
    ):
        values, kind = _of_logits(values, table.task.is_exclusive), "logits"
    if np.isfinite(values).all():  # else validation names the cell as it was written
        cells = pd.DataFrame(values, cells.index, names)
    table = replace(table, rows=pd.concat([rest, cells], axis=1))
    return table.telling(
        f"the {kind} of {listing(scores.columns, 3)} are in {listing(map(repr, originals), 3)}"
    )


def _are_percentages(values: Array, word: str) -> bool:
    if are_probabilities(values) or not are_probabilities(values / 100):
        return False
    return "prob" in word or (values.shape[1] > 1 and bool(np.allclose(values.sum(axis=1), 100, atol=1)))


def _of_logits(logits: Array, is_exclusive: bool) -> Array:
    """Logits that are so large that their probabilities would all be 1 stay as they are, and keep their order."""
    if is_exclusive and logits.shape[1] > 1:
        return np.asarray(softmax(logits, axis=1))
    return logits if logits.max() > _SATURATING else np.asarray(expit(logits))
