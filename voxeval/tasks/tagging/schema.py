"""The rules for tables of tags."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pandera.pandas as pa

from voxeval.columns.cells import as_text, canonical, distinct_text
from voxeval.columns.standard import scored_labels
from voxeval.errors import listing, option
from voxeval.tasks.checks import FINITE_SCORES, Fault, no_outputs, table_check, text_column
from voxeval.tasks.tagging.cells import harmonised_tags, multi_hot, names_in_header, tags_in


def _tags(rows: pd.DataFrame, column: str) -> list[str]:
    if column not in rows:
        return []
    return tags_in(harmonised_tags(distinct_text(rows[column]), names_in_header(rows)))


def _place_of_rarest(rows: pd.DataFrame, columns: Sequence[str], tags: Sequence[str]) -> tuple[str, int]:
    """Return the first column and row that have the rarest of these tags, which is the likeliest slip."""
    scored = names_in_header(rows)
    marks = np.stack([multi_hot(harmonised_tags(as_text(rows[name]), scored), tags) for name in columns])
    column, row = np.argwhere(marks[..., marks.sum(axis=(0, 1)).argmin()])[0]
    return columns[column], int(row)


@table_check
def tag_names(rows: pd.DataFrame, *, predicted: bool = False) -> Iterator[Fault]:
    """Some clip has a tag, and each tag is spelt in one way. A model gives such tags, or scores for all."""
    scored = scored_labels(rows.columns) if predicted else []
    if predicted and not scored and "prediction" not in rows:
        yield no_outputs(rows)
    if "label" not in rows:
        return
    tags, guessed = _tags(rows, "label"), _tags(rows, "prediction") if predicted else []
    spellings = pd.Series(sorted({*tags, *guessed}), dtype=object)
    if not tags:
        yield Fault("invalid-value", "No clip has a tag.", "Check the labels.", "label")
    if len(alike := spellings[spellings.map(canonical).duplicated(keep=False)]):
        message = f"The tags {listing(map(repr, alike))} look alike, but would be scored apart."
        place = _place_of_rarest(rows, ["label", "prediction"] if guessed else ["label"], alike.tolist())
        yield Fault("lookalike-labels", message, "Spell them alike.", *place)
    if scored and (lacking := sorted(set(tags) - {*scored, *alike})):
        message = f"There are no scores for the tags {listing(map(repr, lacking))}."
        remedy = f"Add their columns, check the commas between tags, or name them with {option('classes')}."
        yield Fault("missing-column", message, remedy, *_place_of_rarest(rows, ["label"], lacking))
    if guessed and not set(guessed) & set(tags) and not scored:
        message = f"No predicted tag ({listing(map(repr, guessed), 3)}) is among the true ones."
        yield Fault("labels-disjoint", message, "Use the same names.", "prediction")


_LABEL = {"label": text_column("The true tags, as in dog|rain. There may be none.", required=True)}
LABELS = pa.DataFrameSchema(_LABEL, tag_names(predicted=False))
PREDICTIONS = pa.DataFrameSchema(
    {**_LABEL, "prediction": text_column("The predicted tags.")}, [FINITE_SCORES, tag_names(predicted=True)]
)
