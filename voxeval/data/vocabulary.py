"""Make labels, predictions and score columns speak of the same classes, or say why they cannot."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from voxeval.data.schemas import SCORE_PREFIX
from voxeval.data.table import Table
from voxeval.errors import listing
from voxeval.findings import Finding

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


def _classes(table: Table) -> dict[str, list[str]]:
    columns = ("label", "prediction") if table.kind == "predictions" else ("label",)
    return {column: table.rows[column].unique().tolist() for column in columns if column in table}


def harmonised(table: Table) -> Table:
    """Read ``1.0`` as ``1``, ``True`` as ``1`` beside 0 and 1, and ``score_CALM`` as the class ``calm``'s."""
    classes, rows = _classes(table), table.rows
    if any(len(values) > MAX_CLASSES for values in classes.values()):
        return table
    spelt = {
        value: re.sub(r"^(-?\d+)[.,]0+$", r"\1", value) for values in classes.values() for value in values
    }
    plain = {value.casefold() for value in spelt.values()}
    if plain <= {*_TRUTH_VALUES, "0", "1"} and (plain & {"0", "1"} or len(plain) < len(spelt)):
        spelt = {value: _TRUTH_VALUES.get(value.casefold(), same) for value, same in spelt.items()}
    for column, values in classes.items():
        if changed := {value: spelt[value] for value in values if spelt[value] != value}:
            rows = rows.assign(**{column: rows[column].replace(changed)})
    known = {canonical(value): same for value, same in spelt.items()}
    scored = {each: known.get(canonical(each), each) for each in table.scored_classes}
    if len(set(scored.values())) == len(scored):
        rows = rows.rename(columns={SCORE_PREFIX + old: SCORE_PREFIX + new for old, new in scored.items()})
    return replace(table, rows=rows)


def vocabulary_failures(table: Table) -> Iterator[Finding]:
    classes = {column: [value for value in values if value] for column, values in _classes(table).items()}

    def failure(code: str, column: str, value: str, message: str, remedy: str) -> Finding:
        return Finding(
            code,
            "error",
            message,
            remedy,
            table.place(int(table.rows.index[table.rows[column] == value][0]), column),
        )

    labels, predicted = classes.get("label", []), classes.get("prediction", [])
    strange = sorted(set(predicted) - set(labels)) if labels else []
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
            yield failure(
                "invalid-value",
                column,
                gap,
                f"{gap!r} looks like a missing value.",
                "Fill it in, or drop the row.",
            )
        for value in values:
            spellings[canonical(value)].setdefault(value, column)
    lookalikes = [found for found in spellings.values() if len(found) > 1]
    for found in lookalikes:
        value, column = list(found.items())[1]
        message = f"The labels {listing(map(repr, found))} look like one class, but would be scored as {len(found)}."
        remedy = "Spell them alike or, if they are different classes, give them different names."
        yield failure("lookalike-labels", column, value, message, remedy)
    if strange and len(strange) == len(predicted) and not lookalikes:
        guessed, true = (listing(map(repr, values), 3) for values in (predicted, labels))
        message = f"No prediction ({guessed}) is among the labels ({true})."
        yield failure(
            "labels-disjoint",
            "prediction",
            predicted[0],
            message,
            "Write both columns with the same class names.",
        )
