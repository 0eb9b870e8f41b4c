"""Run a gate's rules on many altered copies of its own predictions."""

import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from voxeval.columns.standard import FRAMES_COLUMN
from voxeval.data.table import Table
from voxeval.gate.gate_rule import GateRule
from voxeval.gate.rules import rules_of
from voxeval.gate.subject import Subject
from voxeval.metrics.inputs import Array
from voxeval.probes.drill.mutations import Injection, Mutations
from voxeval.probes.drill.results import Tally

# The kinds of rule, in the order in which they are tried. The others need the audio, the model or the code.
OF_SCORES = ("regression", "limit", "class", "slice")
OF_PREDICTIONS = (*OF_SCORES, "support", "null", "schema")
OF_SIDES = ("leakage",)

_FULL_CELLS = 150_000  # of outputs; a larger table gets fewer trials, and needs fewer, as its noise is less
_LEAST_EFFORT = 0.1
_EVERY_RULE = (
    2  # trials in which all rules are run, to name them; in the others, the first that fails is enough
)
_BEFORE_PREDICTING = (
    "stored",
    "table",
    "train",
    "trained_labels",
    "models",
    "trained_models",
    "linked",
    "groups",
)

Draw = Callable[[np.random.Generator], Subject]


class GateTrials:
    """Rules that fail on the gate's own predictions are ``failing``, and take no part: they would catch anything."""

    def __init__(self, subject: Subject, kinds: Sequence[str] = (*OF_PREDICTIONS, *OF_SIDES)) -> None:
        self.subject, self.mutations = subject, Mutations(subject.clips)
        rules = [rule for kind in kinds for rule in rules_of(subject) if rule.kind == kind]
        verdicts = {rule: rule.judge(subject) for rule in rules}
        self.failing = {rule.name: each for rule, each in verdicts.items() if each.outcome == "failed"}
        self._rules = [rule for rule, each in verdicts.items() if each.outcome == "passed"]
        self.n_runs, self.effort = len(subject.clips), min(1.0, _FULL_CELLS / cells_of_outputs(subject))

    def fewer_if_large(self, n_trials: int) -> int:
        return max(round(n_trials * max(self.effort, _LEAST_EFFORT)), 1)

    def failures(self, trial: Subject, kinds: Collection[str]) -> Iterator[GateRule]:
        return (rule for rule in self._rules if rule.kind in kinds and rule.judge(trial).outcome == "failed")

    def tally(
        self, meaning: str, draw: Draw, n_trials: int, kinds: Collection[str] = OF_PREDICTIONS
    ) -> Tally:
        rng, n_trials = generator(meaning), self.fewer_if_large(n_trials)
        rules, n_failed = Counter[str](), 0
        for _ in range(n_trials):
            failures = self.failures(draw(rng), kinds)
            if (first := next(failures, None)) is not None:
                n_failed += 1
                rules.update(rule.name for rule in (first, *(failures if n_failed <= _EVERY_RULE else ())))
        return Tally(meaning, n_trials, n_failed, [name for name, _ in rules.most_common()])

    def retrained(self, inject: Injection | None = None) -> Draw:
        """Every run is trained anew, and has the fault."""
        return self.of_runs([inject] * self.n_runs)

    def of_runs(self, injections: Sequence[Injection | None]) -> Draw:
        return lambda rng: self.with_runs(self.mutations.drawn(injections, rng))

    def with_runs(self, runs: Sequence[Table], kept: Array | None = None) -> Subject:
        """Return the gate as it would be with these predictions, or with only the ``kept`` rows of them."""
        job, names = self.subject.job, list(self.subject.job.predictions)
        if len(runs) != len(names):
            names = [f"run {number + 1}" for number in range(len(runs))]
            runs = [replace(run, name=name) for name, run in zip(names, runs, strict=True)]
        if kept is None:
            job = job.supposing(_BEFORE_PREDICTING, predictions=dict(zip(names, runs, strict=True)))
            return self.subject.supposing(("metrics", "baseline", "matched"), job=job)
        predictions = {name: run.take(kept) for name, run in zip(names, runs, strict=True)}
        job = job.supposing(_BEFORE_PREDICTING, predictions=predictions, groups=job.groups[kept])
        return self.subject.supposing(("metrics", "baseline"), job=job)

    def with_sides(self, sides: Table) -> Subject:
        job = self.subject.job.supposing((*_BEFORE_PREDICTING, "predictions"), sides=sides)
        return self.subject.supposing((), job=job)


def cells_of_outputs(subject: Subject) -> int:
    """Count the numbers that each trial scores. A cell of frames holds one for every five characters or so."""
    tables = [run.table for run in subject.clips]
    of_frames = sum(
        table.rows[FRAMES_COLUMN].str.len().sum() // 5 for table in tables if FRAMES_COLUMN in table
    )
    return int(of_frames) + sum(len(table) * (1 + len(table.score_columns)) for table in tables)


def generator(purpose: str) -> np.random.Generator:
    """Each figure has its own seed, so that it is the same whatever else is asked."""
    return np.random.default_rng(zlib.crc32(purpose.encode()))
