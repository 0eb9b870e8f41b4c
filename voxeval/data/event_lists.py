"""Read one table that lists events or frames, a row each."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

import pandas as pd

from voxeval.columns.cells import as_numbers, as_text, distinct_text, is_measured
from voxeval.columns.standard import SCORE_PREFIX
from voxeval.columns.usual_names import KNOWN_NAMES, plain_name, run_columns, usual_column, usual_columns
from voxeval.data.locating import with_tidy_paths
from voxeval.data.options import TableOptions, listed
from voxeval.data.table import Table
from voxeval.data.times import with_times
from voxeval.data.types import as_times
from voxeval.errors import InputError, option
from voxeval.findings import FindingsError, Place

_OF_BIRDNET = ("commonname", "scientificname")
_NO_EVENT = "nocall"  # BirdNET's row for a recording in which it found nothing
CONFIDENCE = f"{SCORE_PREFIX}confidence"


def time_columns(table: Table, options: TableOptions) -> tuple[str | None, str | None]:
    columns = table.rows.columns
    start, end = (
        name if name and name in table else None
        for name in (options.get("start", ""), options.get("end", ""))
    )
    start = start or usual_column(columns, "start")
    return start, end or usual_column(columns, "end") or (start and usual_column(columns, "offset"))


def label_column(table: Table, asked: object, true_labels: Collection[str] = ()) -> str | None:
    """Of several that could be it, take the one that spells the most labels as the truth does."""
    if isinstance(asked, str) and asked in table:
        return asked
    columns = list(table.rows.columns)
    candidates = [*usual_columns(columns, "label"), *usual_columns(columns, "prediction")]
    candidates += [name for name in columns if plain_name(name) in (*_OF_BIRDNET, "event", "tag", "keyword")]
    spelt = {
        name: set(distinct_text(table.rows[name])) for name in candidates if not is_measured(table.rows[name])
    }
    return max(spelt, key=lambda name: len(spelt[name].intersection(true_labels)), default=None)


def with_event_roles(table: Table, options: TableOptions, label: str | None) -> Table:
    """Give the columns their standard names and types. Those of a recording without events are left empty."""
    if table.points is not None:
        rows = pd.concat([table.rows, table.points])
        findings = tuple(each for each in table.findings if each.code != "point-labels")
        table = replace(
            table,
            rows=rows.sort_index() if rows.index.is_unique else rows.reset_index(drop=True),
            findings=findings,
        )
    table = replace(table, rows=table.rows.drop(columns=listed(options.get("ignore")), errors="ignore"))
    for column in run_columns(table.rows.columns):
        if table.rows[column].nunique() > 1:
            raise InputError(
                f"{table.place(column=column)}: the table holds several runs. Give each a file of its own."
            )
    asked = options.get("path")
    path = asked if isinstance(asked, str) and asked in table else path_column(table)
    start, end = time_columns(table, options)
    if path is None or start is None:
        role, what = ("path", "recordings") if path is None else ("start", "onsets")
        raise InputError(f"{table.name}: no column names the {what}. Name it with {option(role)}.")
    table = with_tidy_paths(table.with_role("path", path).with_role("label", label))
    table = (
        with_times(table, start, end, options.get("times"))
        if len(table)
        else table.with_columns({"start": [], "end": []})
    )
    if "end" not in table:
        raise InputError(f"{table.name}: no column gives the offsets. Name it with {option('end')}.")
    return table.with_columns({"label": as_text(table.rows["label"])}) if label else table


def path_column(table: Table) -> str | None:
    found = (name for role in ("path", "recording", "id") for name in usual_columns(table.rows.columns, role))
    return next(found, None)


def are_events(table: Table, true_labels: Collection[str] = ()) -> "pd.Series[bool]":
    """Mark the rows other than those that only say that a recording has no event."""
    is_blank = (table.rows[["start", "end", "label"]].apply(as_text) == "").all(axis=1)
    return ~is_blank & ((table.rows["label"] != _NO_EVENT) | (_NO_EVENT in true_labels))


def typed_list(table: Table, scores: Mapping[str, str]) -> Table:
    """``scores`` gives the table's own column for each standard one. Only they and the roles are kept."""
    rows = table.rows[table.rows.columns.intersection(["path", "label", "duration"])]
    numbers = {name: as_times(table.rows[name]) for name in ("start", "end")}
    numbers |= {name: as_numbers(table.rows[column]) for name, column in scores.items()}
    return replace(table, rows=pd.concat([rows, pd.DataFrame(numbers)], axis=1))


def frame_columns(table: Table, true_labels: Collection[str]) -> dict[str, str]:
    """Name each label's column of scores. A label that is never true is known by its fractions."""
    used = {"path", "start", "end", *table.reading.roles.values(), *table.non_features}
    free = [name for name in table.rows.columns if name not in used]
    if len(true_labels) == 1 and (lone := usual_column(free, "score")):
        return dict.fromkeys(true_labels, lone)
    labels = {name if name in true_labels else name.removeprefix(SCORE_PREFIX): name for name in free}
    return {
        label: name
        for label, name in labels.items()
        if label in true_labels or (plain_name(name) not in KNOWN_NAMES and is_measured(table.rows[name]))
    }


@contextmanager
def placed_in_files(table: Table) -> Iterator[None]:
    """Where a folder's tables were read as one, name the file and its own row in each finding."""
    try:
        yield
    except FindingsError as error:
        if not (firsts := sorted(table.first_rows)):
            raise
        findings = []
        for finding in error.findings:
            if (row := finding.place.row) is not None:
                first = firsts[bisect_right(firsts, row) - 1]
                place = Place(
                    f"{table.name}/{table.first_rows[first]}", row - first + 2, finding.place.column
                )
                message = finding.message.partition(" The same")[0]
                finding = replace(finding, place=place, message=message)
            findings.append(finding)
        raise FindingsError(findings) from None
