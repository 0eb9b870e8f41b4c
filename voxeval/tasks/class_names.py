"""Make labels, predictions and score columns speak of the same classes, or say why they cannot."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from voxeval.errors import listing
from voxeval.findings import Finding
from voxeval.tasks.base import SCORE_PREFIX, Locate, score_columns

MAX_CLASSES = 10_000
_TRUTH_VALUES = {"false": "0", "true": "1"}
_MISSING = {"na", "n/a", "nan", "null", "none", "#n/a", "<na>"}


def canonical(name: str) -> str:
    """Reduce a label or an id to what a person would read it as.

    >>> canonical(" Dog  Bark"), canonical("007"), canonical("7.0")
    ('dog bark', '7', '7')
    """
    name = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    if not name.isprintable():
        name = "".join(filter(str.isprintable, name))
    number = re.fullmatch(r"(?:(-)|\+)?0*(\d+)(?:[.,]0*)?", name)
    return "".join(number.groups("")) if number else name


def _classes(rows: pd.DataFrame, predicted: bool) -> dict[str, list[str]]:
    columns = ("label", "prediction") if predicted else ("label",)
    return {column: rows[column].unique().tolist() for column in columns if column in rows}


def harmonised(rows: pd.DataFrame, predicted: bool) -> pd.DataFrame:
    """Read ``1.0`` as ``1``, ``True`` as ``1`` beside 0 and 1, and ``score_CALM`` as the class ``calm``'s."""
    classes = _classes(rows, predicted)
    if any(len(values) > MAX_CLASSES for values in classes.values()):
        return rows
    spelt = {
        value: re.sub(r"^(-?\d+)[.,]0+$", r"\1", unicodedata.normalize("NFC", value))
        for values in classes.values()
        for value in values
    }
    plain = {value.casefold() for value in spelt.values()}
    if plain <= {*_TRUTH_VALUES, "0", "1"} and (plain & {"0", "1"} or len(plain) < len(spelt)):
        spelt = {value: _TRUTH_VALUES.get(value.casefold(), same) for value, same in spelt.items()}
    for column, values in classes.items():
        if changed := {value: spelt[value] for value in values if spelt[value] != value}:
            rows = rows.assign(**{column: rows[column].replace(changed)})
    known = {canonical(value): SCORE_PREFIX + same for value, same in spelt.items()}
    scored = {
        name: known.get(canonical(name.removeprefix(SCORE_PREFIX)), name)
        for name in score_columns(rows.columns)
    }
    return rows.rename(columns=scored) if predicted and len(set(scored.values())) == len(scored) else rows


def failures(rows: pd.DataFrame, place: Locate, predicted: bool) -> Iterator[Finding]:
    classes = {
        column: [value for value in values if value] for column, values in _classes(rows, predicted).items()
    }

    def failure(code: str, column: str, value: str, message: str, remedy: str) -> Finding:
        return Finding(
            code, "error", message, remedy, place(int(rows.index[rows[column] == value][0]), column)
        )

    labels, guesses = classes.get("label", []), classes.get("prediction", [])
    strange = sorted(set(guesses) - set(labels)) if labels else []
    if fraction := next(
        (value for value in strange if re.fullmatch(r"-?\d*[.,]\d+([eE][+-]?\d+)?", value)), None
    ):
        message = f"{fraction!r} is no label, and looks like a probability or a score."
        remedy = f"Put the predicted class here, and scores in '{SCORE_PREFIX}<class>' columns."
        yield failure("invalid-value", "prediction", fraction, message, remedy)
        return
    spellings: dict[str, dict[str, str]] = defaultdict(dict)
    for column, values in classes.items():
        if len(values) > MAX_CLASSES:
            message = f"There are {len(values):,} classes, and the limit is {MAX_CLASSES:,}."
            yield failure(
                "too-many-classes", column, values[0], message, "Check that this column is not an id."
            )
            return
        gaps = [value for value in values if value.casefold() in _MISSING]
        among_numbers = len(gaps) < len(values) and all(
            re.fullmatch(r"-?\d+", value) for value in set(values) - set(gaps)
        )
        for gap in (value for value in gaps if among_numbers or value in strange):
            message = f"{gap!r} looks like a missing value."
            yield failure("invalid-value", column, gap, message, "Fill it in, or drop the row.")
        for value in values:
            spellings[canonical(value)].setdefault(value, column)
    lookalikes = [found for found in spellings.values() if len(found) > 1]
    for found in lookalikes:
        value, column = list(found.items())[1]
        message = f"The labels {listing(map(repr, found))} look like one class, but would be scored as {len(found)}."
        remedy = "Spell them alike or, if they are different classes, give them different names."
        yield failure("lookalike-labels", column, value, message, remedy)
    if strange and len(strange) == len(guesses) and not lookalikes:
        guessed, true = (listing(map(repr, values), 3) for values in (guesses, labels))
        message = f"No prediction ({guessed}) is among the labels ({true})."
        remedy = "Write both columns with the same class names."
        yield failure("labels-disjoint", "prediction", guesses[0], message, remedy)
