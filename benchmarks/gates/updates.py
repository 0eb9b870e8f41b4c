"""How often a team's gate fails over twenty updates of its baseline.

Usage: python -m benchmarks updates
"""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.gates.simulated_gates import clips_of, trained
from benchmarks.timing import header, row
from voxeval.gate.config import read_gates
from voxeval.gate.rules import rules_of
from voxeval.gate.subject import Subject
from voxeval.tasks import TASKS

GATE = '[gates.g]\npredictions = "validation.csv"\ntask = "{}"\nleakage = false\nbaseline = "baseline.json"\n'
N_TEAMS, N_UPDATES = 60, 20


def failures(task, seed):
    """Every model is as good as the first, and the team updates the baseline whatever the verdict."""
    rng, failed = np.random.default_rng(seed), []
    clips = clips_of(TASKS[task], range(12), 100, rng)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("voxeval.toml").write_text(GATE.format(task))
        for _ in range(N_UPDATES + 1):
            clips.join(trained(TASKS[task], clips, 2.0, rng)).to_csv("validation.csv", index=False)
            subject = Subject(read_gates(Path("voxeval.toml"))["g"], update=True)
            verdicts = [rule.judge(subject) for rule in rules_of(subject) if rule.kind == "regression"]
            assert all(verdict.outcome != "failed" for verdict in verdicts)
            failed.append(any(each.code == "fall-accepted" for one in verdicts for each in one.findings))
    return failed[1:]


if __name__ == "__main__":
    header("Task", "Updates 1 to 5", "6 to 10", "11 to 15", "16 to 20")
    with ProcessPoolExecutor() as pool:
        for task in TASKS:
            failed = np.array(list(pool.map(partial(failures, task), range(N_TEAMS))))
            row(task, *(f"{share:.1%}" for share in failed.reshape(N_TEAMS, 4, -1).mean(axis=(0, 2))))
