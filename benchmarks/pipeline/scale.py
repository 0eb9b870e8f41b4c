"""Time and peak memory of whole commands, at the usual size and at ten times that.

Usage: python -m benchmarks scale
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import duration, header, row

# Inputs are made in a child, since a process inherits its parent's peak memory.
MAKE = """
import sys, numpy as np, pyarrow as pa, pyarrow.csv, soundfile
from pathlib import Path
from voxeval.audio.synthetic import write_corpus
kind, size, rng = sys.argv[1], int(sys.argv[2]), np.random.default_rng(0)
if kind == "clips":
    write_corpus(Path("clips"), speakers=size // 100, takes=25)
elif kind == "minutes":
    Path("long").mkdir()
    with soundfile.SoundFile("long/a.wav", "w", 48_000, 1) as file:
        for _ in range(size):
            file.write(rng.normal(0, 0.1, 60 * 48_000))
else:
    names, truth = pa.array(list("abcdefgh")), rng.integers(8, size=size)
    for name in ("a.csv", "b.csv"):
        guess = np.where(rng.random(size) < 0.7, truth, 0)
        columns = {"path": np.arange(size), "speaker": np.arange(size) % 500}
        columns |= {"label": names.take(truth), "prediction": names.take(guess)}
        pyarrow.csv.write_csv(pa.table(columns), name)
"""
CLIPS = "clips --pattern {label}/{speaker}_* --cache-dir cache"
WORK = {
    ("clips", 5000): [
        f"features {CLIPS} --out f.parquet",
        f"split {CLIPS} --out s.csv",
        "evaluate f.parquet --model knn --no-inflation",
    ],
    ("predictions", 10**6): ["validate a.csv", "score a.csv", "compare a.csv b.csv"],
    ("minutes", 6): ["features long --cache-dir cache --out f.parquet"],
}


def measured(command, folder):
    start = time.perf_counter()
    run = subprocess.Popen(
        [sys.executable, "-m", "voxeval", *command.split()], cwd=folder, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(run.pid, 0)
    assert status == 0, command
    return f"{duration(time.perf_counter() - start)}, {usage.ru_maxrss / 1024:,.0f} MB"


header("Command", "Usual size", "Time, memory", "At ten times that")
for (kind, size), commands in WORK.items():
    results = []
    for factor in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(
                [sys.executable, "-c", MAKE, kind, str(size * factor)], cwd=Path(folder), check=True
            )
            results.append([measured(command, folder) for command in commands])
    for command, *cells in zip(commands, *results, strict=True):
        row(f"`{command.split()[0]}`", f"{size:,} {kind}", *cells)
