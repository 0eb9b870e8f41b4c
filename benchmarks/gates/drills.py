"""What the gate that `init` writes catches, and how often it fails an equally good model.

Usage: python -m benchmarks drills [DATA]

It drills simulated projects or, with DATA, the folder of the corpora, sets the drill against real retrainings.
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from pathlib import Path

import numpy as np

import voxeval
from benchmarks.gates.retrained import write_all
from benchmarks.gates.simulated_gates import write_project
from benchmarks.timing import header, row
from voxeval.gate.config import read_gates
from voxeval.gate.drill.trials import OF_SCORES, GateTrials
from voxeval.gate.subject import Subject
from voxeval.tasks import TASKS

SIZES = ((2, 100), (3, 100), (6, 60), (12, 200), (24, 60), (40, 60))  # groups, and the clips of each
THRESHOLD = 0.3


def simulated(task, size):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_project(TASKS[task], *size)
        voxeval.init(task=task)
        return voxeval.drill(drop=0.05).gates["model"]


def real(folder):
    """Each seed is the baseline once. Return how often the other seeds fail, and the drill of the first."""
    task, files = folder.name.split()[1], sorted(folder.glob("*.csv"))
    reading = {"task": task, **({"threshold": THRESHOLD} if task == "detection" else {})}
    tables, failures = [voxeval.load(file, "predictions", **reading) for file in files], []
    for file, own in zip(files, tables, strict=True):
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            Path("validation.csv").write_bytes(file.read_bytes())
            Path("train.csv").write_text("path,speaker\nother.wav,other\n")
            voxeval.init("validation.csv", "train.csv", **reading)
            trials = GateTrials(Subject(read_gates(Path("voxeval.toml"))["model"]), OF_SCORES)
            others = (trials.with_runs([table]) for table in tables if table is not own)
            failures += [any(trials.failures(other, OF_SCORES)) for other in others]
            if own is tables[0]:
                drilled = voxeval.drill().gates["model"]
    return np.mean(failures), drilled


def least_caught(drills):
    faults = {
        name: np.mean([each.faults[name].share for each in drills if name in each.faults])
        for one in drills
        for name in one.faults
    }
    name = min(faults, key=faults.get)
    return "all in 100%" if faults[name] == 1 else f"`{name}` in {faults[name]:.0%}"


def print_simulated(pool):
    header(
        "Task",
        *(f"{groups} groups of {clips}" for groups, clips in SIZES),
        "At 12 groups, least caught",
        "At 24, 5 points",
    )
    for task in TASKS:
        drills = list(pool.map(simulated, [task] * len(SIZES), SIZES))
        row(
            task,
            *(f"{each.false_alarms:.1%}" for each in drills),
            least_caught([drills[3]]),
            f"{drills[4].need.today.share:.0%}",
        )


def print_real(pool, data):
    with tempfile.TemporaryDirectory() as out:
        write_all(data, out)
        folders = sorted(Path(out).iterdir())
        results = {}
        for folder, result in zip(folders, pool.map(real, folders), strict=True):
            results.setdefault(folder.name.rpartition(" ")[0], []).append(result)
    header(
        "Corpus and task",
        "Real retrainings that fail: forest, linear, network",
        "The drill's estimate",
        "Least caught",
    )
    for name, of_recipes in results.items():
        rates, drills = zip(*of_recipes, strict=True)
        row(
            name,
            ", ".join(f"{each:.1%}" for each in rates),
            ", ".join(f"{each.false_alarms:.1%}" for each in drills),
            least_caught(drills),
        )


if __name__ == "__main__":
    with ProcessPoolExecutor() as processes:
        if sys.argv[1:]:
            print_real(processes, Path(sys.argv[1]).resolve())
        else:
            print_simulated(processes)
