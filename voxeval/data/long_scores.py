"""Scores that have a row for each clip and tag, and not a column for each tag."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers, as_text
from voxeval.columns.reading import are_few
from voxeval.columns.usual_names import edge_columns, plain_name, run_columns, usual_column, usual_columns
from voxeval.data.table import Table
from voxeval.errors import InputError, counted, listing
from voxeval.metrics.inputs import Array
from voxeval.tasks.score_kinds import settled_scores
from voxeval.tasks.tagging.cells import cells_of
from voxeval.tasks.tagging.indicator_columns import marks_in

_NAMES_OF_TAGS = (
    "tag",
    "tagname",
    "class",
    "classname",
    "category",
    "species",
    "speciescode",
    "event",
    "eventlabel",
)


def with_a_row_a_clip(
    table: Table, scores: str | None, answers: Collection[str], *, has_clips: bool
) -> Table:
    """Any other table stays as it is. Where another table ``has_clips`` and their labels, 'label' may name the tag.

    ``answers`` are any columns that the options name as the label or the prediction.
    """
    columns = list(table.rows.columns)
    score = scores if scores in columns else usual_column(columns, "score")
    names = (*_NAMES_OF_TAGS, "label") if has_clips else _NAMES_OF_TAGS
    tags = [name for name in columns if plain_name(name) in names]
    clip = next((name for role in ("path", "id") for name in usual_columns(columns, role)), None)
    if score is None or clip is None or not tags:
        return table
    key = [clip, *edge_columns(columns), *run_columns(columns)]
    clips = table.rows.groupby(key, sort=False, dropna=False).ngroup().to_numpy()
    for tag in tags:
        codes, spelt = pd.factorize(as_text(table.rows[tag]))
        n_cells = len(np.unique(clips * len(spelt) + codes))
        if len(table) > 1 and n_cells >= 1.5 * (clips.max() + 1):  # most clips have several tags
            return _spread(table, clips, tag, score, answers)
    return table


def _spread(table: Table, clips: Array, tag: str, score: str, answers: Collection[str]) -> Table:
    """Each clip keeps the number of its first row. A label or a prediction of 0 or 1 is of the row's tag."""
    rows = table.rows
    codes, names = pd.factorize(as_text(rows[tag]))
    numbers = as_numbers(rows[score]).to_numpy()
    if (is_bad := ~np.isfinite(numbers)).any():
        raise table.refusal(score, is_bad, "is not a finite number", "Give each clip a score for each tag.")
    # A value that its kind rules out is named now, while it has its own row.
    settled_scores(table, score.lower(), [score], numbers[:, None])
    if (is_repeated := pd.Index(clips * len(names) + codes).duplicated()).any():
        raise table.refusal(
            tag, is_repeated, "has a second score for this clip", "Keep one row for each clip and tag."
        )
    source = np.full((clips.max() + 1, len(names)), -1)
    source[clips, codes] = np.arange(len(rows))
    first = np.unique(clips, return_index=True)[1]
    if (source < 0).any():
        _refuse_gaps(table, tag, source < 0, first, codes, names.tolist())
    scores = pd.DataFrame(
        rows[score].to_numpy()[source], rows.index[first], [f"{score}_{name}" for name in names]
    )
    kept, left_out = rows.iloc[first].drop(columns=[tag, score]), []
    marks = {
        *answers,
        *(name for role in ("label", "prediction") for name in usual_columns(kept.columns, role)),
    }
    for column in list(kept.columns):
        values = pd.factorize(as_text(rows[column]))[0][source]
        is_varying = (values != values[:, :1]).any(axis=1)
        if are_few(is_varying.sum(), len(first)) and (column not in marks or values.max() > 1):
            is_odd = np.isin(np.arange(len(rows)), source[is_varying])
            raise table.refusal(
                column, is_odd, "differs among the rows of one clip", "Give all its rows the same."
            )
        if is_varying.any() and column in marks:
            kept[column] = cells_of(marks_in(table, column)[source], names.tolist())
        elif is_varying.any():
            left_out.append(column)
    table = replace(table, rows=pd.concat([kept.drop(columns=left_out), scores], axis=1))
    note = f"its {counted(len(rows), 'row')} give each clip a {score!r} for each {tag!r}"
    return table.with_note(f"{note}, and {listing(map(repr, left_out))} went unused" if left_out else note)


def _refuse_gaps(
    table: Table, tag: str, is_missing: Array, first: Array, codes: Array, names: list[str]
) -> None:
    """A tag that hardly any clip has a score for is a slip in its own row."""
    remedy = "Give each clip a score for each tag, however low."
    sizes = np.bincount(codes)
    if are_few(sizes.min(), len(first)) and len(first) > 2:
        raise table.refusal(tag, codes == sizes.argmin(), "has no score in the other clips", remedy)
    clip, code = np.argwhere(is_missing)[0]
    raise InputError(
        f"{table.place(int(table.rows.index[first[clip]]))}: this clip has no score for {names[code]!r}. In all, "
        f"{is_missing.sum():,} of {counted(is_missing.size, 'score')} are missing. {remedy}"
    )
