"""Tables with a row for each clip and rater. They become a row a clip, and keep each rater's label beside it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from voxeval.catalogue import CODES
from voxeval.columns.cells import as_numbers, as_text
from voxeval.columns.standard import score_columns
from voxeval.columns.usual_names import edge_columns, run_columns, usual_columns
from voxeval.data.columns import column_named
from voxeval.data.finding_roles import with_label
from voxeval.data.locating import tidy_paths
from voxeval.data.options import TableOptions, comma_listed, listed
from voxeval.data.selection import filtered, split_filters
from voxeval.data.table import Opinions, Table
from voxeval.data.types import typed
from voxeval.data.validation import validated
from voxeval.errors import InputError, counted, listing, option
from voxeval.findings import Finding, Place
from voxeval.metrics.inputs import Array

CLIP = "rated clip"  # numbers the clips, from when their rows are gathered until their labels are settled
_ODD_VOTE = 3  # times the width of the scale, past its end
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
            rater, (raters == "").to_numpy(bool), "does not name a rater", "Fill it in, or drop the row."
        )
    key = _key_columns(table, options.get("path"), {rater, label}, options)
    ids = table.rows[key].assign(**{key[0]: tidy_paths(table.rows[key[0]]).str.removeprefix("./")})
    clips = ids.groupby(key, sort=False, dropna=False).ngroup().to_numpy()
    settled = (rater, label, key[0], *listed(options.get("ignore")))
    of_raters = [name for name in _varying(table, clips) if name not in settled]
    if unexplained := _varying(table, pd.factorize(raters)[0], of_raters):
        raise _unsteady(table, unexplained, key[0])
    own_filters, others = split_filters(options.get("where") or (), [rater, *of_raters])
    chosen = filtered(table.with_columns({CLIP: clips}), own_filters).rows
    opinions = pd.DataFrame({"clip": chosen[CLIP], "rater": as_text(chosen[rater]), "label": chosen[label]})
    rows = chosen.drop(columns=[rater, *of_raters]).drop_duplicates(CLIP)
    gathered = replace(table, rows=rows, opinions=Opinions(opinions, table.name, rater))
    return gathered, options | {"where": others}


def _key_columns(table: Table, path: object, taken: set[str], options: TableOptions) -> list[str]:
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
    return list(dict.fromkeys([*key, *edges, *edge_columns(columns), *run_columns(columns)]))


def _unsteady(table: Table, columns: list[str], key: str) -> InputError:
    outputs = [
        *usual_columns(columns, "prediction"),
        *usual_columns(columns, "score"),
        *score_columns(columns),
    ]
    if outputs:
        remedy = "Give each clip the same output in all of its rows."
    else:
        ignoring = " ".join(option("ignore", name) for name in columns)
        remedy = (
            f"Leave out what belongs to one vote, such as its time, with {ignoring}. "
            f"Only if {key!r} alone does not say which clip was heard, give {option('path', f'{columns[0]}+{key}')}."
        )
    return InputError(
        f"{table.name}: the rows of one clip differ in {listing(map(repr, outputs or columns))}. {remedy}"
    )


def _varying(table: Table, units: Array, columns: Sequence[str] | None = None) -> list[str]:
    """Name the columns that have several values within some unit."""
    rows = table.rows if columns is None else table.rows[list(columns)]
    return [
        str(name)
        for name, n_values in rows.groupby(units).nunique(dropna=False).max().items()
        if n_values > 1
    ]


def _from_counts(table: Table, names: list[str]) -> Table:
    """A column for each class counts its votes. The raters have no names."""
    columns = [column_named(table, name) for name in names]
    counts = np.column_stack([as_numbers(table.rows[name]).to_numpy() for name in columns])
    for name, votes in zip(columns, counts.T, strict=True):
        if (is_bad := ~np.isin(votes, np.arange(_MOST_VOTES + 1))).any():
            raise table.refusal(
                name, is_bad, "is not a number of votes", f"Write a whole number up to {_MOST_VOTES:,}."
            )
    if not counts.any(axis=1).all():
        raise table.refusal(columns[0], counts.sum(axis=1) == 0, "is in a row without votes", "Drop the row.")
    clips, classes = (np.repeat(each, counts.ravel().astype(int)) for each in np.indices(counts.shape))
    opinions = pd.DataFrame(
        {"clip": clips, "rater": "", "label": np.array(columns)[classes]}, table.rows.index[clips]
    )
    labels = np.array(columns)[counts.argmax(axis=1)]
    earlier = {"label_original": table.rows["label"]} if "label" in table else {}
    rows = table.rows.assign(**earlier, label=labels, **{CLIP: np.arange(len(table))})
    return replace(
        table,
        rows=rows,
        non_features=(*table.non_features, *columns, *earlier),
        opinions=Opinions(opinions, table.name, None),
    )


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
    rows = table.rows.drop(columns=CLIP).assign(label=labels)
    if (column := table.reading.roles.get("label")) in rows:  # it still has the first rater's
        rows[column] = rows["label"]
    note = f"each label is the {reviewer.rule} of its clip's votes, of which there are {len(kept):,}"
    if len(opinions) < len(table.opinions.rows):
        note += f"; {counted(len(table.opinions.rows) - len(opinions), 'row')} that only repeated a vote counted once"
    agreed = replace(
        table, rows=rows, opinions=table.opinions._replace(rows=kept, tied=tuple(rows.index[is_tied]))
    )
    return agreed.with_note(note).with_findings(list(_second_votes(table.opinions._replace(rows=opinions))))


def _second_votes(opinions: Opinions) -> Iterator[Finding]:
    if opinions.column and (is_second := opinions.rows.duplicated(["clip", "rater"])).any():
        message = f"A rater gave one clip two labels, {counted(is_second.sum(), 'time')}. Both count."
        place = Place(opinions.source, int(opinions.rows.index[is_second][0]), opinions.column)
        yield Finding("repeated-rows", "warning", message, "If one is a correction, keep only that.", place)


def _refuse_codes(sheet: Table, votes: Array) -> None:
    """A mean would hide a code such as 99 among the few grades of a scale."""
    least, most = np.quantile(votes, [0.02, 0.98])
    is_odd = np.maximum(least - votes, votes - most) > _ODD_VOTE * (most - least)
    if least < most and is_odd.any() and len(np.unique(votes)) <= 20:
        problem = f"lies far outside the scale of the other votes, {least:g} to {most:g}"
        raise sheet.refusal("label", is_odd, problem, "If it stands for no answer, drop the row.")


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
    if typed_rows["label"].dtype.kind == "f":
        _refuse_codes(sheet, typed_rows["label"].to_numpy())
    votes = rows.assign(label=typed_rows["label"].array)
    return votes.drop_duplicates() if opinions.column else votes


def without_ties(table: Table) -> Table:
    """Leave out the clips on which the raters are tied, whether that was counted here or is written as the label."""
    if table.opinions is not None:
        is_tied = table.rows.index.isin(table.opinions.tied)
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
    return replace(untied, tied=table.rows[is_tied], opinions=opinions, unfiltered=table.unfiltered or table)
