"""Folders whose labels are in tables: Hugging Face's audio folders and Parquet shards, and annotated recordings."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from voxeval.columns.standard import FILE_COLUMN, SPLIT_NAMES
from voxeval.columns.usual_names import usual_column
from voxeval.data.folders import columns_from_folders
from voxeval.data.readers.annotations import is_audacity, is_raven, recording_of
from voxeval.data.readers.files import read_file
from voxeval.data.readers.frames import numbered
from voxeval.data.readers.headers import columns_named_by
from voxeval.data.readers.text import first_lines
from voxeval.data.readers.timed_tables import read_timed_tables
from voxeval.data.table import Table
from voxeval.data.writing import PARQUET_SUFFIXES
from voxeval.errors import counted, listing
from voxeval.findings import Finding
from voxeval.storage import short_path

_METADATA = ("metadata.csv", "metadata.jsonl", "metadata.parquet")


def read_corpus(
    root: Path, expected: Collection[str], audio: list[str], others: list[str], separator: str | None
) -> Table | None:
    """``audio`` and ``others`` are the folder's files. Return None if none of them describes the clips."""

    def read(names: Iterable[str]) -> list[tuple[str, Table]]:
        with columns_named_by(None):
            return [(name, read_file(root / name, expected, (), separator)) for name in names]

    tables = read(name for name in others if Path(name).name in _METADATA)
    tables = [(name, table) for name, table in tables if _audio_column(table)]
    if not tables and not audio:
        tables = read(name for name in others if name.endswith(PARQUET_SUFFIXES))
    if not tables and not any(
        "/" in path and Path(path).parent.name.lower() not in SPLIT_NAMES for path in audio
    ):
        tables = read(name for name in others if _is_annotation(root / name))
    if not tables:
        return None if audio else read_timed_tables(root, others, expected, separator)
    rows = numbered(pd.concat([_placed(table, name) for name, table in tables], ignore_index=True))
    points = [
        _placed(replace(table, rows=table.points), name) for name, table in tables if table.points is not None
    ]
    annotated = [(Path(name).parent / each).as_posix() for name, table in tables for each in table.annotated]
    annotated += _with_empty_annotations(root, audio, others) if annotated else []
    paths = rows["path"].tolist() if "path" in rows else []
    if audio and not usual_column(rows.columns, "label"):
        labels = columns_from_folders(paths).get("label")
        rows = rows.assign(label=labels) if labels else rows
    first = tables[0][1]
    joint = replace(
        first,
        rows=rows,
        name=short_path(root),
        root=root,
        annotated=tuple(annotated),
        points=pd.concat(points) if points else None,
        read_from=tuple(root / name for name, _ in tables),
        findings=tuple(finding for _, table in tables for finding in table.findings),
        # Where shards order the classes differently, none shows the order of a model's outputs.
        column_classes={
            column: names
            for column, names in first.column_classes.items()
            if all(table.column_classes.get(column) == names for _, table in tables)
        },
    )
    joint = joint.with_note(f"the rows are from {listing((name for name, _ in tables), 3)}")
    if unlisted := sorted(set(audio) - {*paths, *annotated}):
        message = f"{counted(len(unlisted), 'audio file is', 'audio files are')} in no table: {listing(unlisted, 3)}."
        return joint.with_findings(
            [Finding("ignored-files", "warning", message, "Add their rows.", joint.place())]
        )
    return joint


def _with_empty_annotations(root: Path, audio: list[str], others: list[str]) -> list[str]:
    """Audacity writes an empty file for a recording in which nothing was marked."""
    by_stem = {name.rpartition(".")[0]: name for name in audio}
    empty = (
        recording_of(name) for name in others if name.endswith(".txt") and (root / name).stat().st_size < 3
    )
    return [by_stem.get(name, name) for name in empty]


def _is_annotation(file: Path) -> bool:
    if file.suffix.lower() in (".textgrid", ".rttm") and not file.name.startswith("."):
        return True
    if file.suffix.lower() == ".txt":
        with suppress(UnicodeDecodeError), file.open("rb") as stream:
            lines = first_lines(stream)
            return is_raven(lines) or is_audacity(lines)
    return False


def _audio_column(table: Table) -> str | None:
    """Hugging Face takes ``file_name``, or a name that ends so, for the path of a file."""
    names = [name for name in table.rows.columns if f"_{name}".endswith("_file_name")]
    return usual_column(names, "path") or next(iter(names), None)


def _placed(table: Table, name: str) -> pd.DataFrame:
    """Make the paths start from the corpus's root. The split is in the name of the table's folder, or its own."""
    rows, folder = table.rows, Path(name).parent.as_posix()
    if column := (Path(name).name in _METADATA and _audio_column(table)) or usual_column(
        rows.columns, "path"
    ):
        paths = rows[column].astype(str).str.replace("\\", "/").str.removeprefix("./")
        is_inside = FILE_COLUMN not in table and folder != "."
        rows = rows.drop(columns=column).assign(path=f"{folder}/" + paths if is_inside else paths)
    parts = [word for word in re.split(r"[\W_\d]+", name.lower()) if word in SPLIT_NAMES]
    return rows.assign(split=parts[-1]) if parts and "split" not in rows else rows
