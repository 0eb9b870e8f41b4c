"""Scores that have a row for each clip and tag, and not a column for each tag."""

from dataclasses import replace

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers, as_text
from voxeval.columns.reading import are_few
from voxeval.columns.usual_names import plain_name, usual_column, usual_columns
from voxeval.data.table import Table
from voxeval.errors import InputError, counted
from voxeval.metrics.inputs import Array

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


def with_a_row_a_clip(table: Table, scores: str | None, *, has_clips: bool) -> Table:
    """Any other table stays as it is. Where another table ``has_clips`` and their labels, 'label' may name the tag."""
    columns = list(table.rows.columns)
    score = scores if scores in columns else usual_column(columns, "score")
    names = (*_NAMES_OF_TAGS, "label") if has_clips else _NAMES_OF_TAGS
    tags = [name for name in columns if plain_name(name) in names]
    clip = next((name for role in ("path", "id") for name in usual_columns(columns, role)), None)
    if score is None or clip is None or not tags:
        return table
    times = [name for role in ("start", "end", "offset") for name in usual_columns(columns, role)]
    key = [clip, *times, *(name for name in columns if name.casefold() in ("run", "seed"))]
    clips = table.rows.groupby(key, sort=False, dropna=False).ngroup().to_numpy()
    for tag in tags:
        codes, spelt = pd.factorize(as_text(table.rows[tag]))
        n_cells = len(np.unique(clips * len(spelt) + codes))
        if len(table) > 1 and n_cells >= 1.5 * (clips.max() + 1):  # most clips have several tags
            return _spread(table, clips, tag, score)
    return table


def _spread(table: Table, clips: Array, tag: str, score: str) -> Table:
    """Each clip keeps the number of its first row. A label of 0 or 1 that varies within a clip is of the row's tag."""
    rows = table.rows
    codes, names = pd.factorize(as_text(rows[tag]))
    if (is_bad := ~np.isfinite(as_numbers(rows[score]).to_numpy())).any():
        raise table.refusal(score, is_bad, "is not a finite number", "Give each clip a score for each tag.")
    if (is_repeated := pd.Index(clips * len(names) + codes).duplicated()).any():
        raise table.refusal(
            tag, is_repeated, "has a second score for this clip", "Keep one row for each clip and tag."
        )
    source = np.full((clips.max() + 1, len(names)), -1)
    source[clips, codes] = np.arange(len(rows))
    first = np.unique(clips, return_index=True)[1]
    if (source < 0).any():
        _refuse_gaps(table, tag, source < 0, first, codes, names.tolist())
    varying = [name for name in rows.columns if (rows[name].groupby(clips).nunique(dropna=False) > 1).any()]
    spread = {score: score}
    if (truth := usual_column([name for name in varying if name != tag], "label")) is not None:
        spread[truth] = "label"
    wide = [
        pd.DataFrame(rows[column].to_numpy()[source], rows.index[first], [f"{word}_{name}" for name in names])
        for column, word in spread.items()
    ]
    kept = rows.iloc[first].drop(columns=list({*varying, tag, score}))
    table = replace(table, rows=pd.concat([kept, *wide], axis=1))
    return table.with_note(f"its {counted(len(rows), 'row')} give each clip a {score!r} for each {tag!r}")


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
