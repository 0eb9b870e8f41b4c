"""Tables with a row for each clip and rater. They become a row a clip, and keep each rater's label beside it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from voxeval.catalogue import CODES
from voxeval.columns.cells import as_numbers, as_text
from voxeval.columns.usual_names import edge_columns, run_columns, usual_columns
from voxeval.data.columns import column_named
from voxeval.data.finding_roles import with_label
from voxeval.data.options import TableOptions, comma_listed, listed
from voxeval.data.selection import filtered, split_filters
from voxeval.data.table import Opinions, Table
from voxeval.data.types import typed
from voxeval.data.validation import validated
from voxeval.errors import InputError, counted, listing, option
from voxeval.findings import Finding
from voxeval.metrics.inputs import Array

CLIP = "rated clip"  # numbers the clips, from when their rows are gathered until their labels are settled
_TIED = "raters tied"
_MOST_VOTES = 1000


def with_a_row_a_rated_clip(table: Table, options: TableOptions) -> tuple[Table, TableOptions]:
    """Keep each clip's first row, and set all aside as ``opinions``. Also return the options that are left."""
    if "vote_counts" in options:
        return _from_counts(table, comma_listed(options["vote_counts"])), options
    rater, named = column_named(table, str(options["rater"])), options.get("label")
    if isinstance(named, str):
        label = column_named(table, named)
    elif "label" in (labelled := with_label(table, required=True)):
        label = labelled.reading.roles.get("label", "label")
    else:
        raise InputError(f"{table.name}: name the column of the raters' labels with {option('label')}.")
    raters = as_text(table.rows[rater])
    if (raters == "").any():
        raise table.refusal(
            rater, (raters == "").to_numpy(bool), "is no rater", "Fill it in, or drop the row."
        )
    clips = _clip_numbers(table, options.get("path"), {rater, label}, options)
    settled = (rater, label, *listed(options.get("ignore")))
    of_raters = [name for name in _varying(table, clips) if name not in settled]
    if unexplained := _varying(table, pd.factorize(raters)[0], of_raters):
        raise InputError(
            f"{table.place(column=unexplained[0])}: the rows of one clip differ in this column. If it is part of a "
            f"clip's id, name both parts as in {option('path', f'{unexplained[0]}+file')}. If it is of one rating, "
            f"as a time is, leave it out with {option('ignore', unexplained[0])}."
        )
    own_filters, others = split_filters(options.get("where") or (), [rater, *of_raters])
    chosen = filtered(table.with_columns({CLIP: clips}), own_filters).rows
    opinions = pd.DataFrame({"clip": chosen[CLIP], "rater": as_text(chosen[rater]), "label": chosen[label]})
    rows = chosen.drop(columns=[rater, *of_raters]).drop_duplicates(CLIP)
    gathered = replace(table, rows=rows, opinions=Opinions(opinions, table.name, rater))
    return gathered, options | {"where": others}


def _clip_numbers(table: Table, path: object, taken: set[str], options: TableOptions) -> Array:
    columns = [name for name in table.rows.columns if name not in taken]
    if isinstance(path, str) and all(part.strip() in table for part in path.split("+")):
        key = [part.strip() for part in path.split("+")]
    else:
        key = [*usual_columns(columns, "path"), *usual_columns(columns, "id")][:1]
    if not key:
        raise InputError(
            f"{table.name}: name the column that says which clip was rated with {option('path')}."
        )
    edges = [
        name for role in ("start", "end") if isinstance(name := options.get(role), str) and name in table
    ]
    key = list(dict.fromkeys([*key, *edges, *edge_columns(columns), *run_columns(columns)]))
    return table.rows[key].groupby(key, sort=False, dropna=False).ngroup().to_numpy()


def _varying(table: Table, units: Array, columns: Sequence[str] | None = None) -> list[str]:
    """Name the columns that have several values within some unit."""
    rows = table.rows if columns is None else table.rows[list(columns)]
    return [
        name for name, n_values in rows.groupby(units).nunique(dropna=False).max().items() if n_values > 1
    ]


def _from_counts(table: Table, names: list[str]) -> Table:
    """A column for each class counts its votes. The raters have no names."""
    columns = [column_named(table, name) for name in names]
    counts = np.column_stack([as_numbers(table.rows[name]).to_numpy() for name in columns])
    for name, votes in zip(columns, counts.T, strict=True):
        if (is_bad := ~np.isin(votes, np.arange(_MOST_VOTES + 1))).any():
            raise table.refusal(
                name, is_bad, "is no number of votes", f"Write a whole number up to {_MOST_VOTES:,}."
            )
    if not counts.any(axis=1).all():
        raise table.refusal(columns[0], ~counts.any(axis=1), "is in a row without votes", "Drop the row.")
    clips, classes = (np.repeat(each, counts.ravel().astype(int)) for each in np.indices(counts.shape))
    opinions = pd.DataFrame(
        {"clip": clips, "rater": "", "label": np.array(columns)[classes]}, table.rows.index[clips]
    )
    labels = np.array(columns)[counts.argmax(axis=1)]
    rows = table.rows.drop(columns=columns).assign(label=labels, **{CLIP: np.arange(len(table))})
    return replace(table, rows=rows, opinions=Opinions(opinions, table.name, None))


def with_agreed_labels(table: Table, options: TableOptions) -> Table:
    """Give each clip the label that its raters agree on, and mark those on which they are tied."""
    if CLIP not in table:
        return table
    reviewer, guesser = table.task.reviewer, table.task.guesser
    assert table.opinions is not None
    if reviewer is None or guesser is None:
        raise InputError(f"voxeval cannot join several raters' labels for {table.task.name}. Give one set.")
    opinions = _read_as(table, table.opinions, options)
    means = guesser.indicators(opinions).groupby(opinions["clip"].to_numpy()).mean()
    labels, is_tied = reviewer.consensus(means.loc[table.rows[CLIP].to_numpy()])
    row_of = pd.Series(table.rows.index, table.rows[CLIP]).groupby(level=0).first()
    kept = opinions[opinions["clip"].isin(row_of.index)]
    kept = kept.assign(clip=row_of[kept["clip"]].to_numpy())
    rows = table.rows.drop(columns=CLIP).assign(label=labels, **{_TIED: is_tied})
    if (column := table.reading.roles.get("label")) in rows:  # it still has the first rater's
        rows[column] = rows["label"]
    note = f"each label is the {reviewer.rule} of its clip's votes, of which there are {len(kept):,}"
    return replace(table, rows=rows, opinions=table.opinions._replace(rows=kept)).with_note(note)


def _read_as(table: Table, opinions: Opinions, options: TableOptions) -> pd.DataFrame:
    """Read and validate each rater's labels as the table's own were."""
    target, rows = table.task.target, opinions.rows
    cells = pd.DataFrame({"path": rows["clip"].astype(str), "label": rows["label"]})
    sheet = replace(table, rows=cells, name=opinions.source, kind="clips", groups=(), features=())
    sheet = target.harmonised(target.read(sheet.read_with(roles={})))
    typed_rows = validated(typed(sheet), cells=sheet.rows).rows
    names = target.names(typed_rows)
    may_be_ratings = len(names) > 2 and opinions.column and as_numbers(pd.Series(names)).notna().all()
    if may_be_ratings and "task" not in options:
        raise InputError(
            f"{opinions.source}: the labels are numbers. Say whether to take their mean, with "
            f"{option('task', 'rating')}, or their majority, with {option('task', 'classification')}."
        )
    return rows.assign(label=typed_rows["label"].array)


def without_ties(table: Table) -> Table:
    """Leave out the clips on which the raters are tied, whether that was counted here or is written as the label."""
    if _TIED in table:
        is_tied = table.rows[_TIED].to_numpy(bool)
        table = replace(table, rows=table.rows.drop(columns=_TIED))
    elif table.task.reviewer is not None and "label" in table:
        is_tied = table.task.reviewer.written_ties(table.rows)
    else:
        return table
    if not is_tied.any():
        return table
    if is_tied.all():
        raise InputError(f"{table.name}: the raters are tied on every clip. Have another rater decide.")
    rows = table.rows.index[is_tied].tolist()
    message = (
        f"Left out {len(rows):,} of {counted(len(table), 'clip')}, on which the raters are tied: "
        f"{listing(table.take(np.flatnonzero(is_tied)).clip_names, 3)}."
    )
    evidence = {"rows": rows[:1000], "n_rows": len(rows)}
    finding = Finding("tied-votes", "warning", message, CODES["tied-votes"].remedy, table.place(), evidence)
    untied = table.take(np.flatnonzero(~is_tied)).with_findings([finding])
    opinions = table.opinions and table.opinions._replace(tied=tuple(rows))
    return replace(untied, opinions=opinions, unfiltered=table.unfiltered or table)
