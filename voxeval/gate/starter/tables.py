"""Find a team's tables, and what their columns are for."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from voxeval.data.files import PARQUET_SUFFIXES, read_table
from voxeval.data.folders import AUDIO_SUFFIXES
from voxeval.data.roles import plain_name, usual_column
from voxeval.errors import InputError, listing
from voxeval.gate.searching import folders_under

# What teams call each column, likeliest first. Case and punctuation are ignored.
_USUAL_NAMES = {
    "label": "label ytrue truelabel true target truth groundtruth gt actual "
    "gold reference trueclass labels class y emotion category",
    "prediction": "prediction ypred pred predicted predictedlabel predlabel "
    "predictedclass predclass yhat preds predictions hypothesis",
    "path": "path filepath audiofilepath audiopath wavpath file filename audiofile "
    "wavfile wav audio fname slicefilename clip",
}
TRAINING = re.compile(r"(?i)(?<![a-z])train(ing|set)?(?![a-z])")
_RUN = re.compile(r"(?i)(?<![a-z])((?:seed|run)[-_=]?)\d+")
_SUFFIXES = (".csv", ".tsv", ".jsonl", ".xlsx", *PARQUET_SUFFIXES)
_MOST_FOLDERS, _MOST_TABLES = 2000, 200
_NAME_THEM = "Name them: voxeval init PREDICTIONS TRAIN."

Roles = dict[str, str]


def tables_here(given: Mapping[str, str]) -> dict[Path, Roles]:
    tables: list[Path] = []
    for folder in folders_under(Path(), _MOST_FOLDERS):
        with suppress(OSError):
            tables += [
                folder / name for name in sorted(os.listdir(folder)) if name.lower().endswith(_SUFFIXES)
            ]
    return {table: roles_of(table, given) for table in tables[:_MOST_TABLES]}


def roles_of(table: Path, given: Mapping[str, str]) -> Roles:
    """Map each role to the table's column for it. A table that cannot be read has none."""
    roles = {}
    with suppress(InputError, OSError):
        rows = read_table(table, [*" ".join(_USUAL_NAMES.values()).split(), *given.values()])
        plain = {plain_name(column): column for column in rows.columns}
        for role, usual in _USUAL_NAMES.items():
            if names := [
                name for name in (plain_name(given.get(role, role)), *usual.split()) if name in plain
            ]:
                roles[role] = plain[names[0]]
        roles |= {
            role: name for role in ("speaker", "recording") if (name := usual_column(rows.columns, role))
        }
        if "split" in plain and any(TRAINING.search(str(part)) for part in rows[plain["split"]].unique()):
            roles["split"] = plain["split"]
    return roles


def predictions_among(found: Mapping[Path, Roles]) -> Path:
    """Tables whose paths differ only in the number of a seed or a run are one glob."""
    tables = [table for table, roles in found.items() if roles.keys() >= {"label", "prediction"}]
    tables = tables or [table for table, roles in found.items() if "prediction" in roles]
    if len(tables) > 1 and len(globs := {_RUN.sub(r"\1*", table.as_posix()) for table in tables}) == 1:
        return Path(globs.pop())
    if (table := _only(tables, "predictions")) is None:
        raise InputError(
            "No predictions table was found below this folder. Name it: voxeval init PREDICTIONS TRAIN."
        )
    return table


def training_among(found: Mapping[Path, Roles]) -> Path | None:
    """A table that is named so; or else a manifest with training rows; or else a folder of audio that is named so."""
    others = [
        table
        for table, roles in found.items()
        if "prediction" not in roles and roles.keys() & {"path", "speaker"}
    ]
    named = [table for table in others if TRAINING.search(table.stem) or table.parent.name == "train"]
    if tables := named or [table for table in others if "split" in found[table]]:
        return _only(tables, "training files")
    folders = [each for each in folders_under(Path(), _MOST_FOLDERS) if TRAINING.fullmatch(each.name)]
    return _only([each for each in folders if _holds_audio(each)], "training files")


def _holds_audio(folder: Path) -> bool:
    return any(file.suffix.lower() in AUDIO_SUFFIXES for file in folder.rglob("*"))


def _only(tables: list[Path], what: str) -> Path | None:
    if len(tables) > 1:
        raise InputError(f"Several tables could be the {what}: {listing(tables)}. {_NAME_THEM}")
    return tables[0] if tables else None
