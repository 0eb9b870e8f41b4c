"""Faults that are in the tables and not in the model: mistakes that were dropped, and leaks."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from voxeval.data.joining import missing_ids_finding
from voxeval.data.table import Table
from voxeval.gate.drill.trials import OF_PREDICTIONS, OF_SIDES, Draw, GateTrials
from voxeval.gate.subject import Subject
from voxeval.leakage.sides import side_columns, sides_of


class TableFault(NamedTuple):
    """``kinds`` are those of the rules that could notice it."""

    name: str
    meaning: str
    draw: Draw
    kinds: tuple[str, ...]


def table_faults(trials: GateTrials) -> Iterator[TableFault]:
    """A gate that trains its model makes its own table and its own folds, so it can have none of these."""
    job = trials.subject.job
    if job.trains:
        return
    if (trials.subject.clips[0].scorer.hits() < 1).any():
        meaning = "half of the mistakes are missing from the table"
        yield TableFault(
            "mistakes-dropped", meaning, lambda rng: _without_mistakes(trials, rng), OF_PREDICTIONS
        )
    if groups := job.table.groups:
        meaning = f"a {groups[0]} of the validation rows was trained on"
        yield TableFault("speaker-leaked", meaning, lambda rng: _leaked(trials, [groups[0]], rng), OF_SIDES)
    if "path" in job.table:
        meaning = "a file of the validation rows was trained on"
        yield TableFault(
            "file-leaked", meaning, lambda rng: _leaked(trials, ["path", "start", "end"], rng), OF_SIDES
        )


def _without_mistakes(trials: GateTrials, rng: np.random.Generator) -> Subject:
    table, scorer = trials.subject.clips[0]
    wrong = np.flatnonzero(scorer.hits() < 1)
    dropped = rng.choice(wrong, (len(wrong) + 1) // 2, replace=False)
    runs = [run.table for run in trials.subject.clips]
    if (clips := trials.subject.gate.clips) is not None:  # as joining the outputs to them would say
        missing = missing_ids_finding(table, str(clips), table.take(dropped).clip_names)
        runs = [run.with_findings([missing]) for run in runs]
    return trials.with_runs(runs, np.setdiff1d(np.arange(len(table)), dropped))


def _leaked(trials: GateTrials, columns: list[str], rng: np.random.Generator) -> Subject:
    """Give a training row these cells of a held-out row. A gate that knows no training rows stays as it is."""
    job = trials.subject.job
    if not job.has_sides or columns[0] not in job.sides:
        return trials.subject
    sides: Table = job.sides
    codes, names = sides_of(sides, side_columns(sides)[0])
    is_trained = codes == (names.index("train") if "train" in names else 0)
    source = np.arange(len(sides))
    source[rng.choice(np.flatnonzero(is_trained))] = rng.choice(np.flatnonzero(~is_trained))
    leaked = {name: sides.rows[name].array.take(source) for name in columns if name in sides}
    return trials.with_sides(replace(sides, rows=sides.rows.assign(**leaked)))
