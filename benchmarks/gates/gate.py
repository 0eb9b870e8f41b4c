"""Time a gate of 100,000 predictions, and what the plugin costs an unrelated run.

Usage: python -m benchmarks gate
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import duration, header, row, seconds
from voxeval.gate.config import read_gates
from voxeval.gate.rules import rules_of
from voxeval.gate.subject import Subject

GATE = """
[gates.large]
predictions = "validation.csv"
train = "train.csv"
min = { accuracy = 0.6, f1_macro = 0.6, roc_auc = 0.6 }
baseline = "baseline.json"
audio_match = false
classes."*".min = { recall = 0.5 }
slices.sex.max_gap = { accuracy = 0.1 }
slices.speaker.min = { accuracy = 0.5 }
"""


def write(folder, seed=1, rows=100_000):
    rng, names = np.random.default_rng(0), np.array(list("abcdefgh"))
    truth, speakers = rng.integers(8, size=rows), rng.integers(200, size=rows)
    scores = np.random.default_rng(seed).normal(size=(rows, 8)) + 2 * np.eye(8)[truth]
    clips = pd.DataFrame(
        {"path": [f"{n}.wav" for n in range(rows)], "label": names[truth], "speaker": speakers}
    )
    clips.assign(path="train/t" + clips.path, speaker=speakers + 200).to_csv(
        folder / "train.csv", index=False
    )
    columns = dict(zip("score_" + names, scores.T, strict=True))
    clips.assign(sex=speakers % 2, prediction=names[scores.argmax(axis=1)], **columns).to_csv(
        folder / "validation.csv", index=False
    )
    (folder / "voxeval.toml").write_text(GATE)


def judge(folder, update=False):
    gate = read_gates(folder / "voxeval.toml")["large"]
    subject = Subject(gate, update=update)
    assert "failed" not in [rule.judge(subject).outcome for rule in rules_of(subject)]


def run_pytest(folder, *arguments):
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    subprocess.run(
        [sys.executable, "-m", "pytest", *arguments],
        cwd=folder,
        env=environment,
        check=True,
        capture_output=True,
    )


with tempfile.TemporaryDirectory() as large, tempfile.TemporaryDirectory() as unrelated:
    write(Path(large))
    judge(Path(large), update=True)
    Path(unrelated, "test_one.py").write_text("def test_one(): assert True")
    header("Work", "Time")
    row("All rules on 100,000 predictions, beyond imports", duration(seconds(lambda: judge(Path(large)), 2)))
    write(Path(large), seed=2)
    judge(Path(large), update=True)
    write(Path(large), seed=3)
    row("The same after an update, with a reference too", duration(seconds(lambda: judge(Path(large)), 2)))
    row(
        "The same as a whole pytest process",
        duration(seconds(lambda: run_pytest(large, "-p", "voxeval.gate.plugin"), 4)),
    )
    without, with_plugin = (
        seconds(lambda more=more: run_pytest(unrelated, *more), 4)
        for more in ([], ["-p", "voxeval.gate.plugin"])
    )
    row("Added to an unrelated pytest run", f"{(with_plugin - without) * 1000:.0f} ms")
