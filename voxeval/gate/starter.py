"""Write a first ``voxeval.toml`` from what a team's tables look like."""

import json
import math
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from voxeval.data.columns import column_named
from voxeval.data.files import PARQUET_SUFFIXES, read_table
from voxeval.data.folders import fitting_layout
from voxeval.data.loading import load
from voxeval.data.options import Names, TableOptions, listed
from voxeval.data.roles import labels_are
from voxeval.errors import InputError, listing
from voxeval.findings import Finding, Result
from voxeval.gate.plugin import FILE_NAME
from voxeval.leakage.links import recorded_links
from voxeval.scoring.scored import ScoredTable
from voxeval.storage import check_output, write_text

# What teams call each column, likeliest first. Case and punctuation are ignored.
_USUAL_NAMES = {
    "label": "label ytrue truelabel true target truth groundtruth gt actual "
    "gold reference trueclass labels class y emotion category",
    "prediction": "prediction ypred pred predicted predictedlabel predlabel "
    "predictedclass predclass yhat preds predictions hypothesis",
    "path": "path filepath audiofilepath audiopath wavpath file filename audiofile "
    "wavfile wav audio fname slicefilename clip",
    "speaker": "speaker speakerid spk spkid spkr actor actorid clientid subject "
    "subjectid participant participantid talker patientid userid",
    "recording": "recording recordingid recid srcfile fsid videoid",
}
_COMMENTS = {
    "train": "The validation rows are checked against these for leakage.",
    "group": "Clips that share one of these are not independent, and must not be in training too.",
}
_SLICES = ("sex", "gender", "device", "accent", "language", "age_group")
_NOT_THE_TEAMS = ("node_modules", "site-packages", "venv", "__pycache__")
_TRAINING = re.compile(r"(?<![a-z])train(ing|set)?(?![a-z])")
_DEPTH, _MOST_TABLES = 4, 200


@dataclass(frozen=True)
class Starter(Result):
    """What :func:`init` wrote.

    Attributes
    ----------
    file : pathlib.Path
    text : str
        The file's contents.
    findings : tuple of Finding
        What the gate still needs.
    """

    file: Path
    text: str
    findings: tuple[Finding, ...]


def init(
    predictions: str | os.PathLike[str] | None = None,
    train: str | os.PathLike[str] | None = None,
    *,
    label: str | None = None,
    prediction: str | None = None,
    path: str | None = None,
    group: Names = (),
) -> Starter:
    """Write a first ``voxeval.toml`` in the working directory. What is not given is looked for.

    Parameters
    ----------
    predictions, train : path, optional
        The table of validation predictions, and the training table or folder.
    label, prediction, path : str, optional
        The columns that hold these.
    group : str or list of str, optional
        The columns whose values must stay on one side.

    Returns
    -------
    Starter

    Examples
    --------
    >>> init("validation.csv", "train.csv").file.name
    'voxeval.toml'
    """
    file = Path(FILE_NAME)
    check_output(file)
    given = {
        role: name for role, name in (("label", label), ("prediction", prediction), ("path", path)) if name
    }
    found = (
        {table: _roles(table, given) for table in _tables()} if predictions is None or train is None else {}
    )
    if predictions is None:
        predictions = _only([table for table, roles in found.items() if "prediction" in roles], "predictions")
    if predictions is None:
        raise InputError(
            "No predictions table was found below this folder. Name it: voxeval init PREDICTIONS TRAIN."
        )
    if train is None:
        others = [
            table
            for table, roles in found.items()
            if "prediction" not in roles and roles.keys() & {"path", "speaker"}
        ]
        train = _only(
            [
                table
                for table in others
                if _TRAINING.search(table.stem.lower()) or table.parent.name == "train"
            ],
            "training files",
        )
    roles = _roles(Path(predictions), given) | given
    keys: dict[str, Any] = {"predictions": _relative(predictions)}
    keys |= {
        role: roles[role] for role in ("label", "prediction", "path") if roles.get(role, role).lower() != role
    }
    named = TableOptions(label=keys.get("label"), prediction=keys.get("prediction"), path=keys.get("path"))
    groups = listed(group) or [roles[role] for role in ("speaker", "recording") if role in roles]
    table = load(predictions, "predictions", **named)
    groups = [name for name in groups if group or not labels_are(table, column_named(table, name))]
    table = load(predictions, "predictions", **named | TableOptions(group=groups))
    if not groups and "path" in table and (layout := fitting_layout(table.rows["path"].tolist())):
        keys["layout"] = layout
        table = load(predictions, "predictions", **named | TableOptions(layout=layout))
    keys |= {"group": list(table.groups)} if table.groups else {}
    if train is not None:
        theirs = {} if Path(train).is_dir() else _roles(Path(train), given)
        renamed = {
            name: roles[role]
            for role, name in theirs.items()
            if name.lower() != roles.get(role, name).lower()
        }
        keys |= {"train": _relative(train), **({"train_columns": renamed} if renamed else {})}
    text = "\n".join(_lines(keys, ScoredTable.of(table, recorded_links(table).groups()))) + "\n"
    write_text(file, text)
    return Starter(file, text, tuple(_still_needed(keys)))


def _tables() -> list[Path]:
    tables = []
    for folder, folders, names in os.walk("."):
        deeper = len(Path(folder).parts) < _DEPTH and "pyvenv.cfg" not in names
        folders[:] = sorted(
            name for name in folders if deeper and name[0] != "." and name not in _NOT_THE_TEAMS
        )
        tables += [
            Path(folder, name)
            for name in sorted(names)
            if name.lower().endswith((".csv", ".tsv", ".jsonl", ".xlsx", *PARQUET_SUFFIXES))
        ]
    return tables[:_MOST_TABLES]


def _roles(table: Path, given: dict[str, str]) -> dict[str, str]:
    """Map each role to the table's column for it. A table that cannot be read has none."""
    roles = {}
    with suppress(InputError, OSError):
        columns = read_table(table, [*" ".join(_USUAL_NAMES.values()).split(), *given.values()]).columns
        plain = {_plain(column): column for column in columns}
        for role, usual in _USUAL_NAMES.items():
            if names := [
                plain[name] for name in (_plain(given.get(role, role)), *usual.split()) if name in plain
            ]:
                roles[role] = names[0]
    return roles


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _only(tables: list[Path], what: str) -> Path | None:
    if len(tables) > 1:
        raise InputError(
            f"Several tables could be the {what}: {listing(tables)}. Name them: voxeval init PREDICTIONS TRAIN."
        )
    return tables[0] if tables else None


def _relative(path: str | os.PathLike[str]) -> str:
    return Path(os.path.relpath(path)).as_posix()


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)


def _lines(keys: dict[str, Any], scored: ScoredTable) -> Iterator[str]:
    yield "# Plain pytest runs each rule below as a test. Paths are relative to this file.\n\n[gates.model]"
    for key, value in keys.items():
        if key in _COMMENTS:
            yield f"# {_COMMENTS[key]}"
        yield f"{key} = {_toml(value)}"
    if "train" not in keys:
        yield '# train = "train.csv"  # needed to check for leakage'
    if "group" not in keys:
        yield '# group = ["speaker"]  # needed: the column that says whose voice, or which recording, a clip is'
        yield '# pattern = "{speaker}_*"  # or read it from the file names'
        yield "# independent = true  # or declare that no two clips share a source"
    task = scored.table.task
    scores = {name: scored.scorer.interval(name) for name in (task.headline, task.companion)}
    # A few speakers give a wide interval, but the same speakers are scored in every run.
    floors = {
        name: math.floor(100 * max(score.low, score.value - 0.04)) / 100 for name, score in scores.items()
    }
    yield f"\n# A little under today's scores: {', '.join(f'{name} {score}' for name, score in scores.items())}."
    yield f"min = {_toml(floors)}"
    yield "\n# To catch smaller drops, uncomment this, run 'pytest --voxeval-update' and commit the file."
    yield '# baseline = "voxeval-baseline.json"'
    yield '\n# [gates.model.classes."*"]  # each class, or name one\n# min = { recall = 0.5 }\n# min_support = 20'
    column = next((name for name in scored.table.rows.columns if name.lower() in _SLICES), None)
    yield f"\n# [gates.model.slices.{_key(column or keys.get('group', ['speaker'])[0])}]"
    yield f"# min = {_toml({task.headline: 0.5})}\n# max_gap = {_toml({task.headline: 0.15})}"


def _still_needed(keys: dict[str, Any]) -> Iterator[Finding]:
    if "group" not in keys:
        message = "No column seems to name the speaker or the recording, so the gate will fail."
        yield Finding(
            "groups-not-checked", "warning", message, f"Set group, pattern or independent in {FILE_NAME}."
        )
    if "train" not in keys:
        message = "No training table was found, so the leakage rule will fail."
        yield Finding("leakage-not-checked", "warning", message, f"Set train in {FILE_NAME}.")
