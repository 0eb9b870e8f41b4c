"""Join a model's outputs to the table of the clips that they are of: by id or, without one, in order."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers, as_text, is_among, is_measured
from voxeval.columns.standard import SPLIT_NAMES
from voxeval.columns.usual_names import usual_column, usual_columns
from voxeval.data.table import Table
from voxeval.errors import InputError, counted, listing, option, shortened
from voxeval.findings import Finding
from voxeval.metrics.inputs import Array

_MOST_COLUMNS = 50


def with_clips(outputs: Table, clips: Table) -> Table:
    """The result has the clips' folder and columns, and the outputs' name and row numbers."""
    keys = _keys(outputs, clips)
    if keys is None:
        clips, rows, findings = _of_the_same_size(outputs, clips), np.arange(len(outputs)), []
    else:
        rows = keys[1].get_indexer(keys[0])
        findings = list(_unjoined(outputs, clips, rows, *keys))
        outputs, rows = outputs.take(np.flatnonzero(rows >= 0)), rows[rows >= 0]
    described = clips.rows.iloc[rows].set_axis(outputs.rows.index)
    checked = _checked_labels(outputs, clips, described)
    own = outputs.rows.drop(
        columns=outputs.rows.columns.intersection(described.columns).difference(["prediction"])
    )
    joint = replace(
        outputs,
        rows=pd.concat([described.drop(columns=own.columns, errors="ignore"), own], axis=1),
        root=clips.root,
        classes=outputs.classes or clips.classes,
        column_classes={**clips.column_classes, **outputs.column_classes},
        reading=outputs.reading._replace(roles={**outputs.reading.roles, **clips.reading.roles}),
        non_features=(*outputs.non_features, *described.columns),
        verified_labels=checked,
        read_from=(*outputs.read_from, *clips.read_from),
    )
    how = "in order" if keys is None else "by id"
    how += f", and their labels agree with {checked!r}" if checked else ""
    return joint.with_findings(findings).with_note(f"the clips are those of {clips.name}, joined {how}")


def _keys(outputs: Table, clips: Table) -> tuple["pd.Index[str]", "pd.Index[str]"] | None:
    """Of the ways to name a clip, choose the one that joins the most rows."""
    ours, theirs = _names(outputs), _names(clips)
    if not ours:
        ours = _names_by_content(outputs, theirs)
    if not ours:
        return None
    pairs = [(own, other) for own in ours for other in theirs if other.is_unique]
    best = max(pairs, key=lambda pair: int(is_among(*pair).sum()), default=None)
    if best is None or not is_among(*best).any():
        raise InputError(
            f"No id of {outputs.name}, such as {shortened(ours[0][0])!r}, names one clip of {clips.name}. "
            f"Check that they belong together, and name the ids' column with {option('path')}."
        )
    return best


def _names(table: Table) -> list["pd.Index[str]"]:
    columns = [*(["path"] if "path" in table else []), *usual_columns(table.rows.columns, "id")]
    names = [as_text(table.rows[column]) for column in columns]
    if "path" in table:
        names.append(names[0].str.replace(r"^.*/|\.[A-Za-z]\w{1,3}$", "", regex=True))
        if (
            start := usual_column(table.rows.columns, "start") or usual_column(table.rows.columns, "offset")
        ) is not None:
            names.insert(0, names[0] + " from " + as_numbers(table.rows[start]).fillna(0).astype(str))
    return [pd.Index(each) for each in names] if len(table) else []


def _names_by_content(outputs: Table, known: list["pd.Index[str]"]) -> list["pd.Index[str]"]:
    """Find the clips' names under any heading. Shuffled row numbers could be of any order, and stop the run."""
    for column in (
        name for name in outputs.rows.columns[:_MOST_COLUMNS] if not is_measured(outputs.rows[name])
    ):
        cells = as_text(outputs.rows[column])
        if len(cells) < 3 or not cells.is_unique:
            continue
        if (numbers := as_numbers(cells)).isna().any():
            names = _names(outputs.with_columns({"path": cells}))
            if any(is_among(own, other).mean() > 0.5 for own in names for other in known):
                return names
        elif not numbers.is_monotonic_increasing:
            raise InputError(
                f"{outputs.place(column=column)}: these numbers suggest that the rows are not in the clips' order. "
                f"Sort the rows, or give both tables ids; if the order is right, use {option('ignore', column)}."
            )
    return []


def _of_the_same_size(outputs: Table, clips: Table) -> Table:
    """Outputs are often of one part of a table that has all the clips."""
    if len(clips) == len(outputs):
        return clips
    sizes = clips.rows["split"].value_counts() if "split" in clips else pd.Series()
    parts = [
        name
        for name, size in sizes.items()
        if size == len(outputs) and SPLIT_NAMES.get(str(name).lower()) != "train"
    ]
    if len(parts) != 1:
        raise InputError(
            f"{outputs.name} has {counted(len(outputs), 'row')} and no ids, but {clips.name} has {len(clips):,}. "
            "Give the clips that the model was run on, in that order."
        )
    return clips.take(np.flatnonzero(clips.rows["split"] == parts[0]))


def _unjoined(
    outputs: Table, clips: Table, rows: Array, ours: "pd.Index[str]", theirs: "pd.Index[str]"
) -> Iterator[Finding]:
    is_missing = ~is_among(theirs, ours)
    if "split" in clips:  # a part of which nothing was scored is not missed
        is_missing &= is_among(clips.rows["split"], clips.rows["split"][~is_missing])
    if is_missing.any():
        missing = theirs[is_missing]
        message = f"{counted(len(missing), 'clip')} of {clips.name} got no output: {listing(missing, 3)}."
        remedy = "Score every clip: those that a model skips are often the hard ones."
        yield Finding(
            "ids-missing", "error", message, remedy, outputs.place(), {"n_ids": int(is_missing.sum())}
        )
    if (rows < 0).any():
        extra = ours[rows < 0]
        message = f"Left out {counted(len(extra), 'id')} that {clips.name} lacks: {listing(extra, 3)}."
        yield Finding(
            "ids-extra",
            "warning",
            message,
            "Check that the files belong together.",
            outputs.place(),
            {"n_ids": int((rows < 0).sum())},
        )


def _checked_labels(outputs: Table, clips: Table, described: pd.DataFrame) -> str | None:
    """Labels that were saved with the outputs, as names or ids, show if the rows are in order. Name their column."""
    ours, theirs = (usual_column(rows.columns, "label") for rows in (outputs.rows, described))
    if ours is None or theirs is None:
        return None
    codes = [pd.factorize(as_text(cells))[0] for cells in (outputs.rows[ours], described[theirs])]
    if len(differing := np.flatnonzero(codes[0] != codes[1])):
        place = outputs.place(int(outputs.rows.index[differing[0]]), ours)
        remedy = "Give the clips in the model's order."
        if ours == "label":
            remedy += f" If that column is the prediction, use {option('rename', 'label=prediction')}."
        raise InputError(f"{place}: the labels differ from those of {clips.name}. {remedy}")
    return ours
