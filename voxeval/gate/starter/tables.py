"""Find a team's predictions, the clips and classes that they are of, and the training set."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from voxeval.columns.cells import as_text
from voxeval.columns.standard import SPLIT_NAMES
from voxeval.columns.usual_names import usual_column
from voxeval.data.class_maps import read_classes
from voxeval.data.finding_roles import with_path, with_sides
from voxeval.data.folders import AUDIO_SUFFIXES
from voxeval.data.readers.arrays import ARRAY_SUFFIXES
from voxeval.data.readers.files import read_file
from voxeval.data.readers.frames import ending_of
from voxeval.data.roles import with_standard_names
from voxeval.data.table import Table
from voxeval.data.writing import PARQUET_SUFFIXES
from voxeval.errors import InputError, listing, option
from voxeval.findings import errors_in
from voxeval.gate.searching import folders_under
from voxeval.leakage.gaps import is_grouped
from voxeval.leakage.names import file_names

TRAINING = re.compile(r"(?i)(?<![a-z])train(ing|set)?(?![a-z])")
_HELD_OUT = re.compile(r"(?i)(?<![a-z])(val(id(ation)?)?|dev(el)?|test|eval)(?![a-z])")
_RUN = re.compile(r"(?i)(?<![a-z])((?:seed|run|fold)[-_=]?)\d+")
_CLASS_FILE = re.compile(r"(?i)config\.json|.*(label|class).*\.(json|txt)")
_ENDINGS = (".csv", ".tsv", ".json", ".jsonl", ".arff", ".xlsx", ".txt", *PARQUET_SUFFIXES, *ARRAY_SUFFIXES)
_MOST_FOLDERS, _MOST_TABLES = 2000, 200
_NAME_THEM = "Name them: voxeval init PREDICTIONS TRAIN."

Keys = dict[str, Any]
Read = Callable[[Keys], Table]


class Files:
    """The tables below the working directory, each read once and without roles."""

    def __init__(self, expected: list[str]) -> None:
        self.expected = expected

    @cached_property
    def paths(self) -> list[Path]:
        files: list[Path] = []
        for folder in folders_under(Path(), _MOST_FOLDERS):
            with suppress(OSError):
                files += [
                    folder / name for name in sorted(os.listdir(folder)) if ending_of(Path(name)) in _ENDINGS
                ]
        return [file for file in files if not file.name.startswith("voxeval-")]

    @cached_property
    def tables(self) -> dict[Path, Table]:
        tables = {}
        for file in sorted(self.paths, key=lambda file: file.suffix == ".txt")[:_MOST_TABLES]:
            with suppress(InputError, OSError):
                tables[file] = with_sides(with_standard_names(read_file(file, self.expected), None))
        return {file: table for file, table in tables.items() if len(table)}

    def naming(self, *roles: str) -> list[Path]:
        return [
            file
            for file, table in self.tables.items()
            if any(usual_column(table.rows.columns, role) for role in roles)
        ]

    @cached_property
    def outputs(self) -> list[Path]:
        """The files that hold what a model gave."""
        return [file for file, table in self.tables.items() if _has_outputs(table)]

    @cached_property
    def manifests(self) -> list[Path]:
        return [file for file in self.naming("path", "id", "speaker") if file not in self.outputs]

    def predictions(self) -> Path:
        """Files whose paths differ only in the number of a seed, a run or a fold are one glob."""
        files = [file for file in self.outputs if not TRAINING.search(file.stem)]
        files = [file for file in files if file in self.naming("label")] or [
            file for file in files if not re.search("(?i)label|true|target|embed|feat", file.stem)
        ]
        if len(files) > 1 and len(globs := {_RUN.sub(r"\1*", file.as_posix()) for file in files}) == 1:
            return Path(globs.pop())
        if (file := _only(files, "predictions", _NAME_THEM)) is None:
            raise InputError(
                "No predictions table was found below this folder. Name it: voxeval init PREDICTIONS TRAIN."
            )
        return file

    def training(self) -> Path | None:
        """A table that is named so; or else a manifest with training rows; or else a folder that is named so."""
        named = [file for file in self.manifests if TRAINING.search(file.stem) or file.parent.name == "train"]
        named = named or [
            file
            for file in self.outputs
            if TRAINING.search(file.stem) and file in self.naming("path", "speaker")
        ]
        if len(named) > 1:  # as a manifest beside the features made from it: the features allow more checks
            named = _distinct(named, self.tables)
        split = [file for file in self.manifests if "split" in self.tables[file]]
        if files := named or [
            file
            for file in split
            if any(TRAINING.search(str(part)) for part in self.tables[file].rows["split"].unique())
        ]:
            return _only(
                files, "training files", f"{_NAME_THEM} A quoted glob, such as 'train*.csv', names several."
            )
        folders = [each for each in folders_under(Path(), _MOST_FOLDERS) if TRAINING.fullmatch(each.name)]
        return _only([each for each in folders if _holds_audio(each)], "training files", _NAME_THEM)

    def companions(self, keys: Keys, read: Read) -> Keys:
        """Return the keys ``clips`` and ``class_names``, where the predictions need them and only one reading fits."""
        alone, first_error = _attempt(read, keys)
        held_out = [
            file for file in self.manifests if not TRAINING.search(file.stem) and file.parent.name != "train"
        ]
        candidates = [] if "clips" in keys else _distinct(held_out, self.tables)
        if alone is not None and is_grouped(alone) and "path" in alone:
            return self._list_of_all_clips(keys, read, candidates, alone)
        fitting = {
            file: added
            for file in [None, *candidates]
            if (added := self._fit(keys, read, file, alone)) is not None
        }
        if len(fitting) > 1:  # such as a validation and a test manifest of one size
            part = _part_named(Path(keys["predictions"]))
            fitting = {
                file: added for file, added in fitting.items() if file and _part_named(file) == part
            } or fitting
        _only([file for file in fitting if file], "clips", f"Name one with {option('clips')}.")
        if not fitting and first_error is not None:
            raise first_error
        return next(reversed(fitting.values()), {})

    def _fit(self, keys: Keys, read: Read, clips: Path | None, alone: Table | None) -> Keys | None:
        """Return the keys with which these clips can be read, if any."""
        added = {} if clips is None else {"clips": clips.as_posix()}

        def fits(more: Keys) -> bool:
            table = _attempt(read, keys | added | more)[0]
            return table is not None and (alone is None or is_grouped(table))

        if fits({}):
            return added
        files = [] if "class_names" in keys else self.class_files
        named = [{"class_names": file.as_posix()} for file in files if fits({"class_names": file.as_posix()})]
        if len(named) > 1:
            files_named = listing(each["class_names"] for each in named)
            raise InputError(
                f"Several files could name the classes: {files_named}. Name one with {option('classes')}."
            )
        return added | named[0] if named else None

    def names_of_ids(self, table: Table) -> Keys:
        """Labels that are ids can be scored as they are, but names are better in every message."""
        labels = set(table.label_names)
        files = (
            [file for file in self.class_files if read_classes(file).keys() == labels]
            if not table.classes
            else []
        )
        return {"class_names": files[0].as_posix()} if len(files) == 1 else {}

    def _list_of_all_clips(self, keys: Keys, read: Read, candidates: list[Path], alone: Table) -> Keys:
        """A list of the validation clips shows if the script has dropped some."""
        for file in candidates:
            if _part_named(file) or "split" in self.tables[file]:
                table = _attempt(read, keys | {"clips": file.as_posix()})[0]
                if table is not None and len(table) == len(alone) and errors_in(table.findings):
                    return {"clips": file.as_posix()}
        return {}

    @cached_property
    def class_files(self) -> list[Path]:
        """One file for each naming of the classes, as every checkpoint has a copy."""
        by_names: dict[tuple[tuple[str, str], ...], Path] = {}
        for file in self.paths:
            with suppress(InputError):
                if _CLASS_FILE.fullmatch(file.name):
                    by_names.setdefault(tuple(sorted(read_classes(file).items())), file)
        return list(by_names.values())


def _attempt(read: Read, keys: Keys) -> tuple[Table | None, InputError | None]:
    try:
        return read(keys), None
    except InputError as error:
        return None, error


def _has_outputs(table: Table) -> bool:
    columns = table.rows.columns
    if usual_column(columns, "prediction") or usual_column(columns, "score"):
        return True
    stems = [re.sub(r"[ _.-][^ _.-]+$|\d+$", "", name) for name in columns]
    if usual_column(stems, "score") or usual_column(stems, "prediction"):
        return True
    label = usual_column(columns, "label")
    return label is not None and set(as_text(table.rows[label]).unique()) <= set(columns)


def _distinct(files: list[Path], tables: Mapping[Path, Table]) -> list[Path]:
    """Of tables that list the same clips, keep the one that has speakers, or else the most columns."""

    def clips(file: Path) -> object:
        table = with_path(tables[file])
        return tuple(file_names(as_text(table.rows["path"]))) if "path" in table else file

    def worth(file: Path) -> tuple[bool, int]:
        return usual_column(tables[file].rows.columns, "speaker") is not None, tables[file].rows.shape[1]

    return list({clips(file): file for file in sorted(files, key=worth)}.values())


def _part_named(file: Path) -> str | None:
    found = _HELD_OUT.findall(file.as_posix())
    return SPLIT_NAMES[found[-1][0].lower()] if found else None


def _holds_audio(folder: Path) -> bool:
    return any(file.suffix.lower() in AUDIO_SUFFIXES for file in folder.rglob("*"))


def _only(files: list[Path], what: str, remedy: str) -> Path | None:
    if len(files) > 1:
        raise InputError(f"Several tables could be the {what}: {listing(sorted(files))}. {remedy}")
    return files[0] if files else None
