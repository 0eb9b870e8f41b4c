"""Bring a model's outputs, as it wrote them, to ``prediction`` and ``score_<class>``."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from voxeval.data.cells import as_numbers, as_text
from voxeval.data.columns import column_named
from voxeval.data.finding_roles import is_measured
from voxeval.data.readers.frames import flattened
from voxeval.data.role_names import USUAL_NAMES, plain_name, usual_columns
from voxeval.data.roles import STANDARD_COLUMNS
from voxeval.data.table import Table
from voxeval.errors import InputError, listing, option, refuse_unknown
from voxeval.metrics.inputs import Array
from voxeval.tasks.base import SCORE_PREFIX
from voxeval.tasks.class_names import canonical

_WORDS = "|".join(
    sorted(
        [
            *USUAL_NAMES["score"],
            "p",
            "pred",
            "preds",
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


class _Scores(NamedTuple):
    """``columns`` has the column of each class, and ``word`` is what their names share."""

    word: str
    columns: dict[str, str]


def with_model_outputs(table: Table, asked: str | None, positive: str | None) -> Table:
    """``asked`` is the column of scores, or a pattern in which * is the class."""
    if "label" not in table or not len(table):
        return table
    table = _with_vector_spread(table)
    known = [*as_text(table.rows["label"]).unique(), *table.classes.values()]
    classes = {canonical(name): name for name in known}
    scores = _of_each_class(table, classes, asked) if asked is None or "*" in asked else None
    scores = scores or _of_one_class(table, asked, positive)
    if scores is not None:
        table = _with_scores(table, scores)
    if "prediction" in table or scores is None:
        return table
    return _with_prediction(table, list(scores.columns))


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
        usable = [_Scores("score", families["score"])] if "prediction" in table else usable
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
        if as_numbers(table.rows[column].iloc[:50]).notna().any()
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
    labels = sorted(set(as_text(table.rows["label"]).unique()) - {""})
    if column is None:
        return None
    if len(labels) != 2:
        if asked or "prediction" not in table:
            raise InputError(
                f"{table.name}: {column!r} is one score a clip, but there are {len(labels)} classes. Give a score "
                f"for each class, or name the predicted class with {option('prediction')}."
            )
        return None
    ones = [label for label in labels if canonical(label) in ("1", "true") or table.classes.get("1") == label]
    owner = None if positive is None else str(positive)
    if "prediction" in table and not asked:
        values, favoured = as_numbers(table.rows[column]), _favoured(table, column)
        is_confidence = favoured is None and values.between(0.5, 1).all()
        owner = None if is_confidence else owner or favoured
        return None if owner not in labels else _Scores(plain_name(column), {str(owner): column})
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
    if "score" not in scores.word and (len(names) > 1 or "logit" in scores.word):
        values = cells.apply(as_numbers).to_numpy(np.float64)
        if np.isfinite(values).all() and ("logit" in scores.word or not _are_probabilities(values)):
            shares = softmax(values, axis=1) if len(names) > 1 else expit(values)
            cells, kind = pd.DataFrame(shares, cells.index, names), "logits"
    table = replace(table, rows=pd.concat([rest, cells], axis=1))
    return table.telling(
        f"the {kind} of {listing(scores.columns, 3)} are in {listing(map(repr, originals), 3)}"
    )


def _are_probabilities(values: Array) -> bool:
    return bool(((values >= 0) & (values <= 1)).all())


def _with_prediction(table: Table, scored: list[str]) -> Table:
    values = table.rows[[SCORE_PREFIX + label for label in scored]].apply(as_numbers).to_numpy(np.float64)
    labels = [label for label in as_text(table.rows["label"]).unique() if label]
    lacking = [label for label in labels if canonical(label) not in map(canonical, scored)]
    if len(scored) == len(lacking) == 1:
        threshold = 0.5 if _are_probabilities(values[~np.isnan(values)]) else 0
        table = table.with_columns({"prediction": np.where(values[:, 0] > threshold, scored[0], lacking[0])})
        return table.telling(
            f"there is no prediction column, so a score over {threshold} predicts {scored[0]!r}"
        )
    if lacking or len(scored) == 1:
        raise InputError(
            f"{table.name} has no prediction column, and no scores for "
            f"{listing(map(repr, lacking)) or 'a second class'}. "
            f"Check the names of the score columns, or give the classes in the model's order with {option('classes')}."
        )
    table = table.with_columns({"prediction": np.array(scored)[values.argmax(axis=1)]})
    return table.telling("the highest score predicts")
