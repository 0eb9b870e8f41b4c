"""The rules for tables of classes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pandera.pandas as pa

from voxeval.columns.cells import as_text, canonical, distinct_text
from voxeval.columns.standard import SCORE_PREFIX, score_columns, scored_labels
from voxeval.errors import listing, option
from voxeval.tasks.checks import FINITE_SCORES, Fault, filled_column, no_outputs, table_check
from voxeval.tasks.classification.target import MAX_CLASSES, classes_in, spelt_alike

_MISSING = {"na", "n/a", "nan", "null", "none", "#n/a", "<na>"}
_MANY_LABELS, _SENTENCE = 20, 5  # words
_FRACTION = r"-?\d*[.,]\d+([eE][+-]?\d+)?"


@table_check
def class_names(rows: pd.DataFrame, *, columns: Sequence[str] = ()) -> Iterator[Fault]:
    """These columns name the same classes, each in one way, and nothing that looks like a missing value."""
    cells = {column: distinct_text(rows[column]) for column in columns if column in rows}
    spelt = spelt_alike(pd.DataFrame(cells), list(cells))
    classes = {
        column: [value for value in spelt[column].dropna().unique().tolist() if value] for column in cells
    }

    def fault(code: str, column: str, value: str, message: str, remedy: str) -> Fault:
        written = cells[column][spelt[column].isin([value])].iloc[0]
        return Fault(code, message, remedy, column, int(np.argmax(as_text(rows[column]) == written)))

    def count(value: str) -> int:
        written = {column: cells[column][spelt[column].isin([value])] for column in cells}
        return sum(int(as_text(rows[column]).isin(written[column]).sum()) for column in cells)

    labels, guesses = classes.get("label", []), classes.get("prediction", [])
    strange = sorted(set(guesses) - set(labels)) if labels else []
    if fraction := next((value for value in strange if re.fullmatch(_FRACTION, value)), None):
        message = f"{fraction!r} is not a label, and looks like a probability or a score."
        remedy = (
            f"Put the predicted class here. Name scores with {option('scores')}, or '{SCORE_PREFIX}<class>'."
        )
        remedy += f" If the labels are ratings, give {option('task', 'rating')}."
        yield fault("invalid-value", "prediction", fraction, message, remedy)
        return
    if guesses and len(labels) > max(_MANY_LABELS, 0.9 * len(rows)) and _are_sentences(labels):
        message = "Nearly every label is a sentence of its own, so these look like transcripts, not classes."
        remedy = "Score transcripts by their word error rate, with a tool for speech recognition."
        yield fault("invalid-value", "label", labels[0], message, remedy)
        return
    spellings: dict[str, dict[str, str]] = defaultdict(dict)
    for column, values in classes.items():
        if len(values) > MAX_CLASSES:
            message = f"There are {len(values):,} classes, and the limit is {MAX_CLASSES:,}."
            yield fault(
                "too-many-classes", column, values[0], message, "Check that this column is not an id."
            )
            return
        for gap in _missing_values(values, strange):
            message = f"{gap!r} looks like a missing value."
            yield fault("invalid-value", column, gap, message, "Fill it in, or drop the row.")
        for value in values:
            spellings[canonical(value)].setdefault(value, column)
    lookalikes = [found for found in spellings.values() if len(found) > 1]
    for found in lookalikes:
        rarest = min(reversed(found), key=count)
        message = f"The labels {listing(map(repr, found))} look like one class, but would be scored as {len(found)}."
        remedy = "Spell them alike or, if they are different classes, give them different names."
        yield fault("lookalike-labels", found[rarest], rarest, message, remedy)
    if strange and len(strange) == len(guesses) and not lookalikes:
        guessed, true = (listing(map(repr, values), 3) for values in (guesses, labels))
        message = f"No prediction ({guessed}) is among the labels ({true})."
        remedy = "Write both columns with the same class names."
        yield fault("labels-disjoint", "prediction", guesses[0], message, remedy)


def _are_sentences(labels: list[str]) -> bool:
    return bool(np.median([len(label.split()) for label in labels]) >= _SENTENCE)


def _missing_values(values: list[str], strange: list[str]) -> list[str]:
    """A word such as "none" may be a class, unless it stands among numbers or is only ever predicted."""
    gaps = [value for value in values if value.casefold() in _MISSING]
    others = set(values) - set(gaps)
    among_numbers = bool(others) and all(re.fullmatch(r"-?\d+", value) for value in others)
    return [value for value in gaps if among_numbers or value in strange]


@table_check
def class_outputs(rows: pd.DataFrame) -> Iterator[Fault]:
    """There is a prediction, or a score for every class."""
    if "prediction" in rows:
        return
    if not score_columns(rows.columns):
        yield no_outputs(rows)
    elif "label" in rows:
        scores = dict.fromkeys(score_columns(rows.columns))
        written = distinct_text(rows["label"])
        spelt = spelt_alike(pd.DataFrame({"label": written, **scores}), ["label"])
        scored, classes = scored_labels(spelt.columns), classes_in(spelt["label"])
        # A second spelling of a class that has scores is a fault of its own.
        covered = set(map(canonical, set(classes) & set(scored)))
        if (lacking := [name for name in classes if canonical(name) not in covered]) or len(scored) < 2:
            unscored = listing(map(repr, lacking)) or "a second class"
            remedy = (
                "Check the names of the score columns, or give the classes in the model's order with "
                f"{option('classes')}."
            )
            is_unscored = as_text(rows["label"]).isin(written[spelt["label"].isin(lacking)])
            message = f"There is no prediction column, and no scores for {unscored}."
            yield Fault(
                "missing-column", message, remedy, "label", int(np.argmax(is_unscored)) if lacking else None
            )


_LABEL = {"label": filled_column("The true class.", required=True)}
LABELS = pa.DataFrameSchema(_LABEL, class_names(columns=["label"]))
PREDICTIONS = pa.DataFrameSchema(
    {**_LABEL, "prediction": filled_column("The predicted class.")},
    [class_outputs(), FINITE_SCORES, class_names(columns=["label", "prediction"])],
)
