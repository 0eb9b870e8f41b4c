"""Read lists of trials, in which each row names two clips."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from voxeval.columns.cells import NUMBER, as_text, is_among, is_measured
from voxeval.columns.standard import TEST_COLUMN, TEST_PREFIX
from voxeval.columns.usual_names import ENROL_WORDS, TRIAL_NAMES, plain_name, usual_column
from voxeval.data.locating import tidy_paths
from voxeval.data.options import TableOptions
from voxeval.data.readers.frames import numbered, opened
from voxeval.data.readers.text import first_lines
from voxeval.data.saved_settings import saved_settings
from voxeval.data.table import Table
from voxeval.tasks import TASKS
from voxeval.tasks.task import Task
from voxeval.tasks.verification.target import IMPOSTOR_WORDS, TARGET_WORDS


def task_of_trials(source: Table, clips: Table | None, options: TableOptions) -> Task | None:
    """Return the task of pairs, if it is asked for, or else if some table has a usual name for both clips."""
    if (name := options.get("task") or saved_settings(source).task) is not None:
        return task if (task := TASKS.get(name)) and task.rows.is_pair else None
    named = [columns for table in (source, clips) if table is not None and (columns := _pair_columns(table))]
    path = options.get("path")
    is_paired = source.task.rows.is_pair or any(
        path is None or (isinstance(path, str) and path == enrol) for enrol, _ in named
    )
    return next(task for task in TASKS.values() if task.rows.is_pair) if is_paired else None


def _pair_columns(table: Table) -> tuple[str, str] | None:
    by_plain_name = {plain_name(name): name for name in table.rows.columns}
    enrol, test = (
        next((by_plain_name[name] for name in names if name in by_plain_name), None) for names in TRIAL_NAMES
    )
    return (
        (enrol, test)
        if enrol and test and not (is_measured(table.rows[enrol]) or is_measured(table.rows[test]))
        else None
    )


def with_trial_roles(table: Table, task: Task) -> Table:
    """What is known of the enrolment clip, such as ``enrol_speaker``, stands under its plain name."""
    if (columns := _pair_columns(table)) and not ("path" in table and TEST_COLUMN in table):
        table = table.with_role("path", columns[0]).with_role(TEST_COLUMN, columns[1])
    for name in table.rows.columns:
        if (match := re.fullmatch(f"(?i)({'|'.join(ENROL_WORDS)}|test)[ _.-]?(.+)", name)) and name not in (
            columns or ()
        ):
            own = "speaker" if usual_column([match[2]], "speaker") else match[2]
            standard = TEST_PREFIX + own if match[1].lower() == "test" else own
            if standard not in table and plain_name(own) in (
                "speaker",
                "recording",
                "session",
                "sex",
                "gender",
            ):
                table = table.with_role(standard, name)
    if (speaker := usual_column(table.rows.columns, "speaker")) is not None and "speaker" not in table:
        table = table.with_role("speaker", speaker)
    tidy = {name: tidy_paths(table.rows[name]) for name in ("path", TEST_COLUMN) if name in table}
    return replace(table.with_columns(tidy), task=task)


def for_both_clips(table: Table, with_more: Callable[[Table], Table]) -> Table:
    """Add the columns that describe a clip, for each clip that a row names."""
    if not (table.task.rows.is_pair and TEST_COLUMN in table):
        return with_more(table)
    both = numbered(pd.concat([table.rows, table.test_side().rows], join="inner"))
    described = with_more(replace(table, rows=both))
    added = described.rows.drop(columns=both.columns)
    sides = added.iloc[: len(table)], added.iloc[len(table) :].add_prefix(TEST_PREFIX)
    new = {name: side[name].array for side in sides for name in side.columns if name not in table}
    return replace(described, rows=table.rows.assign(**new), non_features=(*table.non_features, *new))


def with_enrolled_speakers(clips: Table, key: str) -> Table:
    """Kaldi's trials may name a speaker in place of an enrolment clip, so each speaker gets a row as if it were one."""
    if (speaker := usual_column(clips.rows.columns, "speaker")) is None or key not in clips:
        return clips
    rows = clips.rows.rename(columns={speaker: "speaker"})
    enrolled = rows.drop_duplicates("speaker").assign(**{key: lambda own: own["speaker"]})
    return replace(
        clips, rows=pd.concat([rows, enrolled[~is_among(as_text(enrolled[key]), as_text(rows[key]))]])
    )


def trial_columns(source: Any, options: TableOptions) -> list[str]:
    """Name the columns of a list of trials without a header, as VoxCeleb, Kaldi and SpeechBrain write them."""
    is_asked = "task" in options and TASKS[str(options["task"])].rows.is_pair
    if not (is_asked and isinstance(source, str | os.PathLike) and os.path.isfile(source)):
        return []
    with suppress(UnicodeDecodeError, ValueError), opened(Path(source)) as stream:
        rows = [re.split(r"\s+|,", line.strip()) for line in first_lines(stream) if line.strip()]
        kinds = [_kind_of(set(cells)) for cells in zip(*rows, strict=True)]
        if sorted(kinds) in (["id", "id", "label"], ["id", "id", "score"], ["id", "id", "label", "score"]):
            ids = iter(["enrol", "test"])
            return [next(ids) if kind == "id" else kind for kind in kinds]
    return []


def _kind_of(cells: set[str]) -> str:
    if {cell.lower() for cell in cells} <= TARGET_WORDS | IMPOSTOR_WORDS:
        return "label"
    return "score" if all(re.fullmatch(f"{NUMBER}|(?i:nan|-?inf)", cell) for cell in cells) else "id"
