"""Join a model's outputs to the table of the clips that they are of: by id or, without one, in order."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from voxeval.columns.cells import are_distinct, as_numbers, as_text, is_among, is_measured
from voxeval.columns.standard import SCORE_PREFIX
from voxeval.columns.usual_names import USUAL_NAMES, run_columns, usual_column, usual_columns
from voxeval.data.keys import (
    counts_rows,
    describing_columns,
    key_of,
    refuse_disagreement,
    shared_columns,
    shared_key,
)
from voxeval.data.row_order import clips_in_order
from voxeval.data.table import Table
from voxeval.errors import InputError, counted, listing, option, shortened
from voxeval.findings import Finding
from voxeval.metrics.inputs import Array
from voxeval.tasks.tagging.cells import SEPARATOR, harmonised_tags, tags_in


class _Keys(NamedTuple):
    """One way to name the rows of the outputs, which are ``ours``, and those of the clips."""

    columns: tuple[str, ...]  # of the outputs
    ours: "pd.Index[str]"
    theirs: "pd.Index[str]"


def with_clips(outputs: Table, clips: Table, answers: Collection[str] = ()) -> Table:
    """The result has the clips' folder and labels, and the outputs' name and row numbers.

    ``answers`` are the columns that the options name as labels or outputs.
    """
    shared = shared_columns(outputs, clips, answers)
    if (keys := _keys(outputs, clips, shared, answers)) is None:
        clips, findings = clips_in_order(outputs, clips, shared), []
    else:
        # Row numbers that stand alike in both say no more than the order does.
        if keys.ours.equals(keys.theirs) and counts_rows(keys.ours.to_series()):
            refuse_disagreement(outputs, clips, shared)
        rows = keys.theirs.get_indexer(keys.ours)
        findings = list(_unjoined(outputs, clips, rows, keys.ours, keys.theirs))
        findings += [] if "path" in outputs or "path" in clips else _repeated_ids(outputs, keys)
        outputs, clips = outputs.take(np.flatnonzero(rows >= 0)), clips.take(rows[rows >= 0])
    return side_by_side(outputs, clips, answers, keys.columns if keys else ()).with_findings(findings)


def side_by_side(outputs: Table, clips: Table, answers: Collection[str], joined_by: tuple[str, ...]) -> Table:
    """Make one table of two whose rows are matched."""
    checked = _checked_labels(outputs, clips)
    described = clips.rows.drop(columns=_outputs_among(clips, outputs, answers)).set_axis(outputs.rows.index)
    own = outputs.rows.drop(columns=described.columns, errors="ignore")
    roles = {**outputs.reading.roles, **clips.reading.roles}
    joint = replace(
        outputs,
        rows=pd.concat([described, own], axis=1),
        root=clips.root,
        opinions=outputs.opinions or clips.opinions,
        classes=outputs.classes or clips.classes,
        column_classes={**clips.column_classes, **outputs.column_classes},
        non_features=(*outputs.non_features, *described.columns),
        verified_labels=checked,
        read_from=(*outputs.read_from, *clips.read_from),
    ).read_with(roles=roles, of_clips=tuple(described.columns), joined_by=joined_by)
    how = f"by {' and '.join(joined_by)}" if joined_by else "in order"
    how += f", and their labels agree with {checked!r}" if checked else ""
    return joint.with_note(f"the clips are those of {clips.name}, joined {how}")


def _outputs_among(clips: Table, outputs: Table, answers: Collection[str]) -> list[str]:
    """A table of clips may hold a placeholder for the outputs, or another model's. Those are never scored."""
    columns = [name for name in clips.rows.columns if name != "label"]
    in_both = [name for name in columns if name in outputs]
    described = {
        name for role in USUAL_NAMES.keys() - {"prediction", "score"} for name in usual_columns(in_both, role)
    }
    return [
        name
        for name in columns
        if name == "prediction"
        or name.startswith(SCORE_PREFIX)
        or (name in in_both and name not in described and (name in answers or _is_output(outputs, name)))
    ]


def _is_output(table: Table, name: str) -> bool:
    is_named_so = any(usual_columns([name], role) for role in ("prediction", "score"))
    return is_named_so or is_measured(table.rows[name])


def _keys(outputs: Table, clips: Table, shared: dict[str, str], answers: Collection[str]) -> _Keys | None:
    """Of the ways to name a clip, choose the one that joins the most rows. None if a table has no ids."""
    ours, theirs = _names(outputs), _names(clips)
    ways = [_Keys((str(own.name),), own, other) for own in ours for other in theirs]
    best = _joining_most(ways)
    is_named = "path" in outputs and "path" in clips and best is not None
    if not is_named and (key := shared_key(outputs, clips, shared)):
        return _Keys(tuple(key), key_of(outputs, list(key)), key_of(clips, list(key.values())))
    if not ours and (found := _unnamed_ids(outputs, theirs, answers)) is not None:
        return _keys(outputs.with_role("path", found), clips, {}, answers)
    if ours and not theirs and (found := _unnamed_ids(clips, ours, answers)) is not None:
        return _keys(outputs, clips.with_role("path", found), {}, answers)
    if ways and best is None:
        raise _unmatched(outputs, clips, ways)
    return best


def _joining_most(ways: list[_Keys]) -> _Keys | None:
    best, most = None, 0
    for way in ways:
        if (
            most < len(way.ours)
            and are_distinct(way.theirs)
            and (n_joined := is_among(way.ours, way.theirs).sum()) > most
        ):
            best, most = way, n_joined
    return best


def _unmatched(outputs: Table, clips: Table, ways: list[_Keys]) -> InputError:
    for _, ours, theirs in ways:
        if is_among(ours, theirs).any():
            at = int(theirs.duplicated().argmax())
            return InputError(
                f"{clips.place(int(clips.rows.index[at]))}: {shortened(theirs[at])!r} has more than one row, so an "
                f"output cannot be joined to it. If each row is one rater's, name their column with {option('rater')}. "
                "If not, keep one row a clip, with any tags in one cell, or name all the "
                f"columns of its id, as in {option('path', 'video+utterance')}."
            )
    return InputError(
        f"No id of {outputs.name}, such as {shortened(ways[0].ours[0])!r}, is among those of {clips.name}, such as "
        f"{shortened(ways[0].theirs[0])!r}. Write the ids alike, or name their column with {option('path')}. "
        f"If the rows are in the same order, leave the ids out with {option('ignore', ways[0].columns[0])}."
    )


def _names(table: Table) -> list["pd.Index[str]"]:
    """Return each way to name the rows, under the name of its column."""
    columns = list(table.rows.columns)
    ids = [pd.Index(as_text(table.rows[column])) for column in usual_columns(columns, "id")]
    if "path" not in table or not len(table):
        return ids if len(table) else []
    paths = as_text(table.rows["path"])
    names = [paths, paths.str.replace(r"^.*/|\.[A-Za-z]\w{1,3}$", "", regex=True)]
    if (start := usual_column(columns, "start") or usual_column(columns, "offset")) is not None:
        names.insert(0, paths + " from " + as_numbers(table.rows[start]).fillna(0).round(6).astype(str))
    *whole, stems = (pd.Index(each, name=table.reading.roles.get("path", "path")) for each in names)
    return [*whole, *ids, stems]


def _unnamed_ids(table: Table, known: list["pd.Index[str]"], answers: Collection[str]) -> str | None:
    """A column that gives each row a text of its own holds ids, whatever its heading. Prefer one with ``known`` ids."""
    described = {
        *describing_columns(table, answers),
        *(name for name in table.rows.columns if "Unnamed: " in name),
    }
    texts = {
        name: as_text(table.rows[name]) for name in table.rows.columns if name in described and len(table) > 2
    }
    columns = [name for name, cells in texts.items() if cells.is_unique and as_numbers(cells).isna().any()]

    def n_known(column: str) -> int:
        names = _names(table.with_columns({"path": texts[column]}))
        return max((int(is_among(own, other).sum()) for own in names for other in known), default=0)

    return max(columns, key=n_known, default=None)


def _unjoined(
    outputs: Table, clips: Table, rows: Array, ours: "pd.Index[str]", theirs: "pd.Index[str]"
) -> Iterator[Finding]:
    is_missing = ~is_among(theirs, ours)
    if "split" in clips:  # a part of which nothing was scored is not missed
        is_missing &= is_among(clips.rows["split"], clips.rows["split"][~is_missing])
    if is_missing.any():
        yield missing_ids_finding(outputs, clips.name, theirs[is_missing])
    if (rows < 0).any():
        yield extra_ids_finding(outputs, clips.name, ours[rows < 0])


def extra_ids_finding(outputs: Table, clips: str, extra: Collection[str]) -> Finding:
    message = f"Left out {counted(len(extra), 'id')} that {clips} lacks: {listing(extra, 3)}."
    remedy = "Check that the files belong together."
    return Finding("ids-extra", "warning", message, remedy, outputs.place(), {"n_ids": len(extra)})


def missing_ids_finding(outputs: Table, clips: str, missing: Collection[str]) -> Finding:
    message = f"{counted(len(missing), 'clip')} of {clips} got no output: {listing(missing, 3)}."
    remedy = "Score every clip: those that a model skips are often the hard ones."
    return Finding("ids-missing", "error", message, remedy, outputs.place(), {"n_ids": len(missing)})


def _repeated_ids(outputs: Table, keys: _Keys) -> list[Finding]:
    """Rows without a path get no later check for repeats."""
    is_repeated = outputs.rows.duplicated([*keys.columns, *run_columns(outputs.rows.columns)])
    if not is_repeated.any():
        return []
    message = f"{shortened(keys.ours[is_repeated.to_numpy()][0])!r} has an output in an earlier row."
    rows = outputs.rows.index[is_repeated].tolist()
    remedy = (
        "Keep one row for each clip. If each row is one rater's label, put the labels and the outputs in one "
        f"table, and name the column of raters with {option('rater')}."
    )
    return [outputs.finding_at("repeated-rows", keys.columns[0], rows, message, remedy)]


def _checked_labels(outputs: Table, clips: Table) -> str | None:
    """Labels that were saved with the outputs, as names or ids, show if the rows are matched. Name their column."""
    columns = [
        name
        for name in outputs.rows.columns
        if name not in ("prediction", outputs.reading.roles.get("prediction"))
    ]
    named = clips.reading.roles.get("label")
    ours = (
        named
        if named in columns and named not in usual_columns(columns, "score")
        else usual_column(columns, "label")
    )
    if ours is None or (theirs := usual_column(clips.rows.columns, "label")) is None:
        return None
    own, other = (harmonised_tags(as_text(cells), ()) for cells in (outputs.rows[ours], clips.rows[theirs]))
    if own.str.contains(SEPARATOR, regex=False).any() and set(tags_in(own)) & set(tags_in(other)):
        is_different = own.to_numpy() != other.to_numpy()
    else:
        is_different = pd.factorize(own)[0] != pd.factorize(other)[0]
    if len(differing := np.flatnonzero(is_different)):
        raise InputError(
            f"{outputs.place(int(outputs.rows.index[differing[0]]), ours)}: the labels differ from those of "
            f"{clips.name}. If this column is the prediction, give {option('prediction', ours)}. If not, check that "
            "the tables belong together, row for row."
        )
    return ours
