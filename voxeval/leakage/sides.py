"""The sides of a split, whether a column names them or they come as two tables."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers, as_text, canonical
from voxeval.columns.groups import labels_are
from voxeval.columns.standard import AUDIO_GROUP_COLUMN, FILE_COLUMN, NAMED_SPEAKER_COLUMN, SPLIT_NAMES
from voxeval.columns.usual_names import usual_column
from voxeval.data.roles import with_standard_names
from voxeval.data.several import concatenated, have_same_roles
from voxeval.data.table import Table
from voxeval.errors import counted, how_to_accept, listing, option
from voxeval.findings import Finding
from voxeval.leakage.crossings import leak_findings, straddling
from voxeval.leakage.links import Links, codes_of
from voxeval.leakage.names import file_names
from voxeval.metrics.inputs import Array
from voxeval.metrics.labels import positions

_TRAINING = ("train",)
_HELD_OUT = ("test", "validation")  # the first that a table has is scored


def side_columns(table: Table) -> list[str]:
    """Name the columns that say how the rows were split. One that holds a single value says nothing."""
    return [name for name in ("fold", "split") if name in table and sides_of(table, name)[0].any()]


def sides_of(table: Table, column: str) -> tuple[Array, list[str]]:
    """Number each row's part, and name the parts. Spellings of one part, such as val and Validation, are one."""
    codes, spellings = pd.factorize(table.rows[column])
    names = [SPLIT_NAMES.get(name, name) for name in map(canonical, spellings.tolist())]
    ordered = sorted(set(names), key=lambda name: (name.isdecimal() and len(name), name))
    return positions(names, ordered)[codes], ordered


def held_out_rows(table: Table) -> Table:
    """Of a table that also holds training rows, keep the test rows, or else the validation rows."""
    if "split" not in table:
        return table
    codes, names = sides_of(table, "split")
    if (
        "fold" in side_columns(table)
        and pd.Series(codes).groupby(table.rows["fold"].to_numpy()).nunique().max() > 1
    ):
        return table  # the folds cut across the split, so each row was held out once
    place = table.place(column="split")
    scored = next((name for name in _HELD_OUT if name in names), None)
    if "train" not in names or scored is None:
        if _are_all_held_out(names):
            return table
        message = (
            f"The split's parts are {listing(map(repr, names))}, which does not say which rows were held out."
        )
        remedy = (
            f"Keep the held-out rows with {option('where')} or, if all are, give {option('ignore', 'split')}."
        )
        return table.with_findings([Finding("split-unclear", "error", message, remedy, place)])
    kept = np.flatnonzero(codes == names.index(scored))
    message = (
        f"The {len(kept):,} {scored} rows were scored. The other {len(table) - len(kept):,} were not used."
    )
    return table.take(kept).with_findings([Finding("rows-unused", "info", message, place=place)])


def training_mark_findings(table: Table) -> Iterator[Finding]:
    if "split" in table and sides_of(table, "split")[1] == ["train"]:
        message, place = "Every row is marked as a training row.", table.place(column="split")
        yield Finding("scored-on-train", "warning", message, "Predict held-out clips.", place)


def _are_all_held_out(names: list[str]) -> bool:
    """One part is the whole table, many numbered parts are folds, and a name such as dev-clean speaks for itself."""
    if len(names) == 1 or (len(names) > 3 and all(map(str.isdecimal, names))):
        return True
    words = [{SPLIT_NAMES.get(word) for word in re.findall("[a-z]+", name)} for name in names]
    return all("train" not in each and not each.isdisjoint(_HELD_OUT) for each in words)


def _is_marked(table: Table, parts: tuple[str, ...]) -> Array:
    """Mark the rows of exactly these parts. A mark such as "test-copies" may be of rows that were trained on."""
    if "split" not in table:
        return np.zeros(len(table), bool)
    codes, names = sides_of(table, "split")
    return np.isin(names, parts)[codes]


def _is_listed(table: Table, other: Table) -> Array | None:
    """Mark the rows that ``other`` has too, by file name, group and time. None if neither name nor group can tell."""
    keys = []
    if "path" in table and "path" in other:
        keys.append(pd.factorize(pd.concat([file_names(each.rows["path"]) for each in (table, other)]))[0])
    if column := next((name for name in table.groups if name in other.groups), None):
        keys.append(1 + codes_of(pd.concat([table.rows[column], other.rows[column]])))
    if not keys:
        return None
    codes = np.ravel_multi_index(keys, [each.max() + 1 for each in keys])
    ours, theirs = codes[: len(table)], codes[len(table) :]
    if not ("path" in table and "path" in other and table.has_times and other.has_times):
        return np.isin(ours, theirs)
    return _overlap_any(ours, table.segments, theirs, other.segments)


def _overlap_any(files: Array, segments: Array, other_files: Array, other_segments: Array) -> Array:
    """Mark the segments that overlap one of the others in their file."""
    others = pd.DataFrame({"file": other_files, "time": other_segments[:, 0], "reach": other_segments[:, 1]})
    others = others.sort_values("time")
    others["reach"] = others.groupby("file")["reach"].cummax()
    ends = pd.DataFrame({"file": files, "time": segments[:, 1]}).sort_values("time")
    begun = pd.merge_asof(ends, others, on="time", by="file", allow_exact_matches=False).set_axis(ends.index)
    return np.asarray(begun["reach"].sort_index() > segments[:, 0])


def _with_current_marks(train: Table, validation: Table) -> Table:
    """A table that marks no validation clip as held out has its marks from an earlier split, or has none."""
    is_held_out = _is_marked(train, _HELD_OUT)
    is_marked = _is_listed(validation, train.take(np.flatnonzero(is_held_out))) if is_held_out.any() else None
    is_current = is_held_out.any() and (is_marked is None or is_marked.any())
    return train if is_current else train.with_columns({"split": "train"})


def training_rows(train: Table, validation: Table) -> Table:
    """Of a manifest of all the clips, leave out the rows that are marked as held out."""
    tables = [_with_current_marks(each, validation) for each in train.sources or [train]]
    train = concatenated(tables) if train.sources else tables[0]
    is_held_out = _is_marked(train, _HELD_OUT)
    if is_held_out.all() or not is_held_out.any():
        return train
    is_marked = _is_listed(validation, train.take(np.flatnonzero(is_held_out)))
    place = train.place(column="split")
    message = f"Left out the {is_held_out.sum():,} of {len(train):,} rows that are marked as validation or test rows."
    finding = Finding("rows-unused", "info", message, place=place)
    if (
        is_marked is not None
        and (is_listed := _is_listed(validation, train)) is not None
        and not is_listed.all()
    ):
        message = (
            f"The training table marks {is_marked.sum():,} of the {counted(len(validation), 'validation clip')} as "
            f"held out, and lacks {(~is_listed).sum():,}. If its split is an old one, marked clips were trained on."
        )
        remedy = (
            "Give a table of just the rows that were trained on, or one that lists every validation clip."
        )
        finding = Finding("split-unclear", "error", message, remedy, place)
    return train.take(np.flatnonzero(~is_held_out)).with_findings([finding])


def with_all_training_rows(table: Table, unfiltered: Table | None) -> Table:
    """Put back the table's own training rows, which were trained on whatever rows were chosen to be scored."""
    if unfiltered is None or "split" not in table or "fold" in side_columns(table):
        return table
    chosen, own = table.take(np.flatnonzero(~_is_marked(table, _TRAINING))), _is_marked(unfiltered, _TRAINING)
    if not (len(chosen) and own.any()):
        return table
    if not _is_marked(chosen, _HELD_OUT).any():  # the filter has said which part is held out
        chosen = chosen.with_columns({"split": "test"})
    training = replace(unfiltered.take(np.flatnonzero(own)), features=table.features, findings=())
    return replace(concatenated([chosen, training]), name=table.name)


def two_sides(train: Table, table: Table) -> tuple[Table, Table]:
    """Return the training rows and the held-out rows. Training rows that only ``table`` lists count too."""
    held_out = held_out_rows(table)
    train = training_rows(train, held_out)
    if len(held_out) == len(table):
        return train, held_out
    own = table.take(np.flatnonzero(~_is_marked(table, _HELD_OUT)))
    if (is_listed := _is_listed(own, train)) is not None:
        own = own.take(np.flatnonzero(~is_listed))
    if not len(own):
        return train, held_out
    told = f"{counted(len(own), 'row')} that {table.name} does not mark as held out"
    if have_same_roles(train, own):
        joint = concatenated([train, replace(own, findings=())])
        return replace(joint, name=train.name).with_note(f"with {told}"), held_out
    message = f"{train.name} lacks {told}, so those were not compared."
    remedy = "Add them to the training table or, if they were not trained on, remove them."
    return train, held_out.with_findings(
        [Finding("split-unclear", "error", message, remedy, table.place(column="split"))]
    )


def crossing_findings(table: Table, links: Links) -> Iterator[Finding]:
    for column in side_columns(table):
        yield from leak_findings(table, links, sides_of(table, column)[0], column)


def stacked(train: Table, validation: Table) -> Table:
    """Make one table, with a ``split`` column, of the columns that both have."""
    # Each table may number its own speakers, while the files' names spell them alike.
    train, validation = (
        each.with_columns({"speaker": each.rows[NAMED_SPEAKER_COLUMN]})
        if NAMED_SPEAKER_COLUMN in each and NAMED_SPEAKER_COLUMN not in other
        else each
        for each, other in ((train, validation), (validation, train))
    )
    for role in ("speaker", "recording"):  # each table may have its own name for these
        theirs, ours = (usual_column(table.rows.columns, role) for table in (train, validation))
        if theirs is not None and ours is not None and ours not in train and theirs not in validation:
            train = with_standard_names(train, {theirs: ours})
    shared = [
        name
        for name in train.rows.columns
        if name in validation and name not in (AUDIO_GROUP_COLUMN, FILE_COLUMN, "fold")
    ]
    kept = list(dict.fromkeys([*shared, "start", "end"]))
    parts = [
        table.rows.reindex(columns=kept).assign(
            split=side, **({"path": table.located} if "path" in shared else {})
        )
        for side, table in (("train", train), ("validation", validation))
    ]
    rows = pd.concat(parts, ignore_index=True)
    joint = Table(
        rows,
        "clips",
        f"{train.name} and {validation.name}",
        Path(),
        groups=tuple(name for name in train.groups if name in validation.groups),
        parts=(train, validation),
        task=validation.task,
        independent=validation.independent,
        skip_unreadable=train.skip_unreadable,
        accepted=validation.accepted,
    )
    if not (train.features and validation.features):  # a predictions table names no features
        numbers = {
            name: as_numbers(rows[name]) for name in shared if name in (*train.features, *validation.features)
        }
        numbers = {name: values for name, values in numbers.items() if np.isfinite(values).all()}
        rows = pd.DataFrame({name: numbers.get(name, rows[name]) for name in rows.columns})
        return replace(joint, rows=rows, features=tuple(numbers))
    return replace(joint, features=tuple(name for name in train.features if name in validation.features))


def shared_speakers(table: Table, sides: Array) -> Iterator[Finding]:
    """Report a column of speakers that is not among the groups, if it crosses the sides."""
    column = usual_column(table.rows.columns, "speaker")
    keys = [part.strip().casefold() for name in table.groups for part in name.split("+")]
    if column is None or {column.casefold(), "speaker"} & set(keys) or labels_are(table, column):
        return
    if (shared := straddling(codes_of(as_text(table.rows[column])), sides)).any():
        message = (
            f"{column!r} is not among the groups, and {shared.sum():,} of {counted(len(table), 'clip')} are by "
            "speakers who are on both sides of the split. The score then says nothing about new speakers."
        )
        remedy = (
            f"Add the column to {option('group')} and split again or, if that is meant, accept this with "
            f"{how_to_accept('shared-speaker')}."
        )
        yield Finding("shared-speaker", "warning", message, remedy, table.place(column=column))


def respelt_speakers(table: Table, sides: Array) -> Iterator[Finding]:
    """Report speakers who are a bare number on one side, such as 7, and a name on the other, such as Actor_07."""
    if (column := usual_column(table.groups, "speaker")) is None or not sides.any():
        return
    ids = [table.rows[column][is_side].unique().tolist() for is_side in (sides == 0, sides > 0)]
    bare, named = sorted(ids, key=lambda names: not all(map(str.isdecimal, names)))
    matches = [re.fullmatch(r"(\D+)(\d+)", name) for name in named]
    if not all(map(str.isdecimal, bare)) or len({match and match[1] for match in matches}) != 1:
        return
    numbers = {int(name): name for name in bare}
    if pairs := [
        f"{match[0]} and {numbers[int(match[2])]}" for match in matches if match and int(match[2]) in numbers
    ]:
        message = f"The sides spell {column!r} differently, and may share speakers: {listing(pairs, 3)}."
        remedy = (
            "Spell the ids alike or, if they are different people, accept this with "
            f"{how_to_accept('shared-speaker')}."
        )
        yield Finding("shared-speaker", "warning", message, remedy, table.place(column=column))
