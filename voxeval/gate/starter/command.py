"""Write a first ``voxeval.toml``, its baseline, and any test that is needed for pytest to reach it."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

from voxeval.columns.usual_names import usual_column
from voxeval.data.folders import fitting_layout
from voxeval.data.locating import has_audio
from voxeval.data.options import TableOptions, refuse_unknown_keywords
from voxeval.data.readings import reading_of, written_out
from voxeval.data.table import Table
from voxeval.errors import InputError, listing, option, refuse_unknown
from voxeval.findings import Finding, Result
from voxeval.gate.baselines import Stored, usual_metrics, write_baseline
from voxeval.gate.config import Gate, read_gates
from voxeval.gate.drill.drops import Drops
from voxeval.gate.drill.trials import OF_SCORES, GateTrials, cells_of_outputs
from voxeval.gate.marks import FILE_NAME
from voxeval.gate.starter.audio import audio_folder
from voxeval.gate.starter.reach import gate_tests, repository_root
from voxeval.gate.starter.tables import Files
from voxeval.gate.starter.text import gate_lines
from voxeval.gate.starter.workflow import SERVICES, workflow, workflow_file
from voxeval.gate.subject import Subject
from voxeval.leakage.gaps import has_inferred_groups, is_grouped
from voxeval.leakage.links import recorded_links
from voxeval.probes.drill.results import main_line
from voxeval.scoring.scored import ScoredTable
from voxeval.splits.grouping import groups_by_name
from voxeval.storage import check_output, relative_path, write_text

_BASELINE = Path("voxeval-baseline.json")
_MOST_DRILLED = 2_000_000  # cells of outputs; with more, the drill would take far longer than the rest
Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Starter(Result):
    """What :func:`init` wrote.

    Attributes
    ----------
    file : pathlib.Path
        The ``voxeval.toml``.
    text : str
        Its contents, if it is new.
    written : tuple of pathlib.Path
        That file, the baseline, and any test module and workflow.
    findings : tuple of Finding
        What the gate still needs, or does not check.
    main_line : str
        The smallest drop that the gate catches, as :func:`drill` says it.
    """

    file: Path
    text: str
    written: tuple[Path, ...]
    findings: tuple[Finding, ...]
    read_as: tuple[str, ...] = ()
    main_line: str = ""


def init(
    predictions: str | os.PathLike[str] | None = None,
    train: str | os.PathLike[str] | None = None,
    *,
    train_audio_dir: str | os.PathLike[str] | None = None,
    ci: str | None = None,
    ci_command: str | None = None,
    **options: Unpack[TableOptions],
) -> Starter:
    """Write a first ``voxeval.toml`` and its baseline in the working directory. What is not given is looked for.

    Parameters
    ----------
    predictions, train : path, optional
        The table of validation predictions, or a glob of several runs; and the training table or folder.
    train_audio_dir : path, optional
        What the training table's paths are relative to.
    ci : {"github"}, optional
        Also write a workflow that runs the gate on each pull request. If there is a gate already, write only that.
    ci_command : str, optional
        The command with which the workflow makes the predictions, if they are not committed.
    **options
        How to read the predictions; see :class:`TableOptions`. They become keys of the gate.

    Returns
    -------
    Starter

    Examples
    --------
    >>> init("validation.csv", "train.csv").file.name
    'voxeval.toml'
    """
    refuse_unknown_keywords(init, options)
    file, repository, given = Path(FILE_NAME), repository_root(), _given_keys(options)
    if ci is not None:
        refuse_unknown("CI service", [ci], SERVICES)
        check_output(workflow_file(repository))
    elif ci_command is not None:
        raise InputError(f"{option('ci_command')} is for a workflow. Give {option('ci', 'github')} too.")
    if not (file.exists() and file.stat().st_size):
        starter = _first_gate(file, repository, predictions, train, train_audio_dir, given)
    elif ci is None or predictions or train or train_audio_dir or given:
        raise InputError(f"{file} already exists. Edit it, or delete it to start again.")
    else:
        read_gates(file)
        starter = Starter(file, "", (), ())
    if ci is None:
        return starter
    text, lacking = workflow(file, repository, ci_command)
    write_text(target := workflow_file(repository), text)
    return replace(starter, written=(*starter.written, target), findings=(*starter.findings, *lacking))


def _first_gate(
    file: Path,
    repository: Path,
    predictions: Location | None,
    train: Location | None,
    train_audio_dir: Location | None,
    given: dict[str, Any],
) -> Starter:
    check_output(file)
    subjects = _Subjects()
    files = Files([name for name in given.values() if isinstance(name, str)])
    keys: dict[str, Any] = {"predictions": relative_path(predictions or files.predictions()), **given}
    keys |= files.companions(keys, lambda keys: subjects.of(keys).job.table)
    keys |= files.names_of_ids(subjects.of(keys).job.table)
    task = subjects.of(keys).job.table.task
    keys["task"] = task.name
    keys |= _group_keys(keys, subjects)
    has_own_split = subjects.of(keys).job.has_sides
    if train is None and not has_own_split:
        train = files.training()
    if train is not None:
        keys["train"] = relative_path(train)
        keys |= {} if "group" in given else _keys_for_both(keys, subjects)
    keys |= _audio_keys(subjects.of(keys), repository, train_audio_dir)

    subject = subjects.of(keys)
    table, held_out = subject.job.table, list(subject.job.predictions.values())
    groups = groups_by_name(
        held_out[0], recorded_links(held_out[0])
    )  # the gate may yet need to be told the real ones
    runs = [ScoredTable.of(run, groups) for run in held_out]
    missing = ["train"] if train is None and not has_own_split else []
    missing += [] if table.independent or is_grouped(table) else ["group"]
    if subject.job.trained_labels and task.target.needs_every_label:
        keys["min_support"] = 1
    keys["reading"] = written_out(table)
    if subject.job.train is not None:
        keys["train_reading"] = written_out(subject.job.train)
    keys["baseline"] = _BASELINE.name
    text = "\n".join(gate_lines(keys, runs, missing)) + "\n"
    tests, unreached = gate_tests(file, repository)

    is_new = not _BASELINE.exists()
    if is_new:
        write_baseline(_BASELINE, Stored.first(runs, usual_metrics(runs)))
    for target, content in {file: text, **tests}.items():
        write_text(target, content)
    written = (file, *([_BASELINE] if is_new else []), *tests)
    tables = [each for each in (table, subject.job.train) if each is not None]
    doubts = [each for each in subject.job.table_findings if each.severity != "info"]
    findings = (
        *(replace(each, severity="warning") for each in doubts),
        *_gaps(keys, missing, subject),
        *unreached,
    )
    return Starter(file, text, written, findings, tuple(map(reading_of, tables)), _main_line(text, subjects))


def _main_line(text: str, subjects: "_Subjects") -> str:
    """Say what the gate catches, unless it cannot run yet or is too large to drill in passing."""
    (keys,) = tomllib.loads(text)["gates"].values()
    subject = subjects.of(keys | {"audio_match": False})
    with suppress(InputError):
        if (
            cells_of_outputs(subject) <= _MOST_DRILLED
            and not (trials := GateTrials(subject, OF_SCORES)).failing
        ):
            drops = Drops(trials)
            return f"{main_line(drops.metric.name, drops.smallest_caught())} For more, run 'voxeval drill'."
    return "Once the gate passes, 'voxeval drill' shows which faults and drops it catches."


class _Subjects:
    """The gate is tried with ever more keys. A table is read again only if a key that it depends on has changed."""

    def __init__(self) -> None:
        self._latest: Subject | None = None

    def of(self, keys: Mapping[str, Any]) -> Subject:
        subject = Subject(Gate.model_validate(keys))
        if self._latest is not None:
            subject.job.reuse_tables_of(self._latest.job)
        self._latest = subject
        return subject


def _given_keys(options: Mapping[str, Any]) -> dict[str, Any]:
    keys = {
        "class_names" if name == "classes" else name: value
        for name, value in options.items()
        if value is not None and value is not False
    }
    return {
        name: relative_path(value) if isinstance(value, os.PathLike) else value
        for name, value in keys.items()
    }


def _group_keys(keys: Mapping[str, Any], subjects: _Subjects) -> dict[str, Any]:
    table = subjects.of(keys).job.table
    may_have_layout = (
        not is_grouped(table) and "path" in table and not keys.keys() & {"group", "pattern", "layout"}
    )
    if may_have_layout and (layout := fitting_layout(table.rows["path"].tolist())):
        return {"layout": layout, "group": list(subjects.of({**keys, "layout": layout}).job.table.groups)}
    return {"group": list(table.groups)} if table.groups else {}


def _keys_for_both(keys: Mapping[str, Any], subjects: _Subjects) -> dict[str, Any]:
    """The training table may have its own names for the groups and, if it has the speakers, lack the recordings."""
    groups, train = keys.get("group", []), subjects.of({**keys, "group": []}).job.train
    assert train is not None
    renamed: dict[str, str] = {}
    for role in ("speaker", "recording"):
        ours, theirs = usual_column(groups, role), usual_column(train.rows.columns, role)
        renamed |= {theirs: ours} if ours and theirs and ours not in train else {}
    shared = [*groups[:1], *(name for name in groups[1:] if name in train or name in renamed.values())]
    return ({"group": shared} if shared else {}) | ({"train_columns": renamed} if renamed else {})


def _audio_keys(subject: Subject, repository: Path, train_audio_dir: Location | None) -> dict[str, Any]:
    """Name each folder that is not the table's own, so that the gate does not depend on a search."""
    table, train, keys = subject.job.table, subject.job.train, dict[str, Any]()
    folders = [ours := subject.gate.audio_dir or audio_folder(table, repository, training=False)]
    if ours is not None and relative_path(ours) != _own_folder(table):
        keys["audio_dir"] = relative_path(ours)
    if train is not None and not Path(subject.gate.train).is_dir():
        if subject.gate.audio_dir is not None and not has_audio(train):
            train = replace(train, root=Path(subject.gate.train).parent)
        folders.append(theirs := train_audio_dir or audio_folder(train, repository, training=True))
        if theirs is not None and relative_path(theirs) != keys.get("audio_dir", _own_folder(train)):
            keys["train_audio_dir"] = relative_path(theirs)
    return keys | ({"audio_match": False} if None in folders else {})


def _own_folder(table: Table) -> str:
    return relative_path(table.read_from[-1].parent if table.read_from else table.root)


def _gaps(keys: Mapping[str, Any], missing: list[str], subject: Subject) -> Iterator[Finding]:
    if "group" in missing:
        message = "No column seems to say which clips share a speaker or a recording, so the gate will fail."
        yield Finding(
            "groups-not-checked",
            "warning",
            message,
            f"Set group, pattern, independent or infer_groups in {FILE_NAME}.",
        )
    elif has_inferred_groups(subject.job.table):
        message = (
            "The groups were inferred from the sound, so the gate will fail unless it allows inferred groups."
        )
        yield Finding("groups-inferred", "warning", message, f"Add infer_groups = true to {FILE_NAME}.")
    if "train" in missing:
        message = "No training table was found, so the leakage rule will fail."
        yield Finding("leakage-not-checked", "warning", message, f"Set train in {FILE_NAME}.")
    if "audio_match" in keys:
        message = (
            "The audio was not found, so audio_match = false was written: copies of training clips will not be "
            "detected."
        )
        remedy = f"Where the audio is at hand, set audio_dir in {FILE_NAME} and remove that line."
        yield Finding("audio-not-checked", "warning", message, remedy)
    table = subject.job.table
    absent = sorted(set(subject.job.trained_labels) - set(table.label_names))
    if absent and table.task.target.needs_every_label:
        message = f"The gate will fail, as there are no validation clips of {listing(map(repr, absent))}."
        yield Finding("class-missing-from-part", "warning", message, "Add clips of each class.")
