"""A team's git repository, with a gate of any task."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.gates.simulated_gates import clips_of, trained

BASELINE = Path("baseline.json")


def git(*arguments, check=True):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *arguments], capture_output=True, text=True, check=check)


class Repository:
    """``clips`` is the validation set. The first commit on main has a baseline."""

    def __init__(self, pytester, task, n_clips=100):
        self.pytester, self.task, self.rng = pytester, task, np.random.default_rng(0)
        self.clips = clips_of(task, range(12), n_clips, self.rng)
        keys = f'task = "{task.name}"\nleakage = false\nbaseline = "{BASELINE}"'
        Path("voxeval.toml").write_text(f'[gates.g]\npredictions = "validation.csv"\n{keys}\n')
        Path(".gitignore").write_text("report.*\n")
        git("init", "-b", "main")
        self.train()
        self.update()

    def add_clips(self, speakers, n_clips):
        self.clips = pd.concat(
            [self.clips, clips_of(self.task, speakers, n_clips, self.rng)], ignore_index=True
        )

    def train(self, skill=2.0):
        self.outputs = trained(self.task, self.clips, skill, self.rng)
        self.save()

    def save(self):
        self.clips.join(self.outputs).to_csv("validation.csv", index=False)

    def gate(self, *arguments):
        """Return the codes of the errors. ``report``, ``summary`` and ``printed`` hold the rest."""
        reports = ["--voxeval-report=report.json", "--voxeval-report=report.md"]
        result = self.pytester.runpytest("-p", "no:cacheprovider", *reports, *arguments)
        self.report, self.summary = json.loads(Path("report.json").read_text()), Path("report.md").read_text()
        self.printed = result.stdout.str()
        errors = {each["code"] for each in self.report["findings"] if each["severity"] == "error"}
        assert (result.ret == 0) == (not errors)
        return errors

    def update(self):
        assert not self.gate("--voxeval-update")
        self.commit()

    def commit(self):
        git("add", "-A")
        git("commit", "--allow-empty", "-m", "Work")

    @property
    def history(self):
        return json.loads(BASELINE.read_text())["history"]
