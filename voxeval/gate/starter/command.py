"""Write a first ``voxeval.toml``, its baseline, and any test that is needed for pytest to reach it."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from voxeval.data.folders import fitting_layout
from voxeval.data.options import Names, listed
from voxeval.errors import listing
from voxeval.findings import Finding, Result
from voxeval.gate.baselines import usual_metrics, write_baseline
from voxeval.gate.config import Gate
from voxeval.gate.plugin import FILE_NAME
from voxeval.gate.starter.audio import audio_folder
from voxeval.gate.starter.reach import gate_tests, repository_root
from voxeval.gate.starter.tables import Roles, predictions_among, roles_of, tables_here, training_among
from voxeval.gate.starter.text import gate_lines
from voxeval.gate.subject import Subject
from voxeval.leakage.gaps import is_grouped
from voxeval.leakage.links import recorded_links
from voxeval.scoring.runs import run_sources
from voxeval.storage import check_output, write_text

_BASELINE = Path("voxeval-baseline.json")
Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Starter(Result):
    """What :func:`init` wrote.

    Attributes
    ----------
    file : pathlib.Path
        The ``voxeval.toml``.
    text : str
        Its contents.
    written : tuple of pathlib.Path
        That file, the baseline and any test module.
    findings : tuple of Finding
        What the gate still needs, or does not check.
    """

    file: Path
    text: str
    written: tuple[Path, ...]
    findings: tuple[Finding, ...]


def init(
    predictions: str | os.PathLike[str] | None = None,
    train: str | os.PathLike[str] | None = None,
    *,
    label: str | None = None,
    prediction: str | None = None,
    path: str | None = None,
    group: Names = (),
    independent: bool = False,
    audio_dir: str | os.PathLike[str] | None = None,
    train_audio_dir: str | os.PathLike[str] | None = None,
) -> Starter:
    """Write a first ``voxeval.toml`` and its baseline in the working directory. What is not given is looked for.

    Parameters
    ----------
    predictions, train : path, optional
        The table of validation predictions, or a glob of several runs; and the training table or folder.
    label, prediction, path : str, optional
        The columns that hold these.
    group : str or list of str, optional
        The columns whose values must stay on one side.
    independent : bool
        Declare that no two clips share a speaker or a recording.
    audio_dir, train_audio_dir : path, optional
        What each table's paths are relative to.

    Returns
    -------
    Starter

    Examples
    --------
    >>> init("validation.csv", "train.csv").file.name
    'voxeval.toml'
    """
    file, repository = Path(FILE_NAME), repository_root()
    check_output(file)
    named = {"label": label, "prediction": prediction, "path": path}
    given = {role: name for role, name in named.items() if name}
    found = tables_here(given) if predictions is None or train is None else {}
    predictions = predictions or predictions_among(found)
    roles = roles_of(Path(str(run_sources(predictions)[0])), given) | given
    keys: dict[str, Any] = {"predictions": _relative(predictions)}
    keys |= {role: roles[role] for role in named if roles.get(role, role).lower() != role}
    keys |= {"independent": True} if independent else {}
    keys |= _group_keys(keys, listed(group))
    has_own_split = _subject(keys).has_own_split()
    if train is None and not has_own_split:
        train = training_among(found)
    if train is not None:
        keys |= _train_keys(train, roles, given)
        keys |= {} if group else _shared_groups(keys)
    keys |= _audio_keys(_subject(keys), repository, audio_dir, train_audio_dir)

    subject = _subject(keys)
    read = subject.predictions()
    runs = read.scored(None, recorded_links(next(iter(read.runs.values()))).groups())
    missing = ["train"] if train is None and not has_own_split else []
    missing += [] if independent or is_grouped(read.whole) else ["group"]
    if (trained := subject.trained_classes()) and set(trained) == set(runs[0].table.strata):
        keys["min_support"] = 1
    keys["baseline"] = _BASELINE.name
    text = "\n".join(gate_lines(keys, runs, missing)) + "\n"
    tests, unreached = gate_tests(file, repository)

    is_new = not _BASELINE.exists()
    if is_new:
        write_baseline(_BASELINE, runs, usual_metrics(runs))
    for target, content in {file: text, **tests}.items():
        write_text(target, content)
    written = (file, *([_BASELINE] if is_new else []), *tests)
    return Starter(file, text, written, (*_gaps(keys, missing, subject), *unreached))


def _subject(keys: Mapping[str, Any]) -> Subject:
    return Subject(Gate.model_validate(keys))


def _relative(path: Location) -> str:
    return Path(os.path.relpath(path)).as_posix()


def _group_keys(keys: Mapping[str, Any], asked: list[str]) -> dict[str, Any]:
    table = _subject({**keys, "group": asked}).table()
    if (
        not is_grouped(table)
        and not asked
        and "path" in table
        and (layout := fitting_layout(table.rows["path"].tolist()))
    ):
        return {"layout": layout, "group": list(_subject({**keys, "layout": layout}).table().groups)}
    return {"group": list(table.groups)} if table.groups else {}


def _train_keys(train: Location, roles: Roles, given: Mapping[str, str]) -> dict[str, Any]:
    theirs = {} if Path(train).is_dir() else roles_of(Path(train), given)
    renamed = {name: roles[role] for role, name in theirs.items() if name != roles.get(role, name)}
    renamed = {old: new for old, new in renamed.items() if old.lower() != new.lower()}
    return {"train": _relative(train), **({"train_columns": renamed} if renamed else {})}


def _shared_groups(keys: Mapping[str, Any]) -> dict[str, Any]:
    """A training table that has the speakers need not have their recordings too."""
    groups, train = keys.get("group", []), _subject({**keys, "group": []}).train()
    return {"group": groups[:1]} if len(groups) > 1 and train is not None and groups[1] not in train else {}


def _audio_keys(
    subject: Subject, repository: Path, audio_dir: Location | None, train_audio_dir: Location | None
) -> dict[str, Any]:
    """Name only the folders that are not the defaults."""
    table, train, keys = subject.table(), subject.train(), dict[str, Any]()
    folders = [ours := audio_dir or audio_folder(table, repository, training=False)]
    if ours is not None and _relative(ours) != _relative(table.root):
        keys["audio_dir"] = _relative(ours)
    if train is not None and not train.from_folder:
        folders.append(theirs := train_audio_dir or audio_folder(train, repository, training=True))
        if theirs is not None and _relative(theirs) != keys.get("audio_dir", _relative(train.root)):
            keys["train_audio_dir"] = _relative(theirs)
    return keys | ({"audio_match": False} if None in folders else {})


def _gaps(keys: Mapping[str, Any], missing: list[str], subject: Subject) -> Iterator[Finding]:
    if "group" in missing:
        message = (
            "No column seems to hold the clips of a speaker or a recording together, so the gate will fail."
        )
        yield Finding(
            "groups-not-checked", "warning", message, f"Set group, pattern or independent in {FILE_NAME}."
        )
    if "train" in missing:
        message = "No training table was found, so the leakage rule will fail."
        yield Finding("leakage-not-checked", "warning", message, f"Set train in {FILE_NAME}.")
    if "audio_match" in keys:
        message = (
            "The audio was not found, so audio_match = false was written: copies of training clips go unseen."
        )
        remedy = f"Where the audio is at hand, set audio_dir in {FILE_NAME} and remove that line."
        yield Finding("audio-not-checked", "warning", message, remedy)
    if absent := [label for label in subject.trained_classes() if label not in set(subject.table().strata)]:
        message = f"{listing(map(repr, absent))} was trained on, but has no validation clips."
        yield Finding("class-missing-from-part", "warning", message, "Add clips of each class.")
