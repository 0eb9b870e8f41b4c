"""The time and memory that a large list of trials takes.

Usage: python -m benchmarks trials

It has as many synthetic trials, speakers and clips as VoxCeleb1-E, in VoxCeleb's form.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import header, row

N_TRIALS, N_SPEAKERS, CLIPS_EACH = 580_000, 1251, 116
MEASURED = """
import re, sys, time
import scipy.sparse.csgraph, voxeval.schemas, voxeval.workflows.score
start = time.perf_counter()
voxeval.score(sys.argv[1], clips="trials.txt", task="verification", pattern="{speaker}/*/*")
seconds, peak = time.perf_counter() - start, int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
print(f"{seconds:.2f} s;{peak >> 10} MB")
"""


def write_files(folder, rng):
    speakers = np.arange(N_SPEAKERS).repeat(CLIPS_EACH)
    paths = np.array(
        [f"id{10000 + each}/video{at // 8:06}/{at % 8:05}.wav" for at, each in enumerate(speakers)]
    )
    enrol, is_target = rng.integers(len(paths), size=N_TRIALS), np.arange(N_TRIALS) % 2
    others = (speakers[enrol] + (1 - is_target) * rng.integers(1, N_SPEAKERS, N_TRIALS)) % N_SPEAKERS
    test = others * CLIPS_EACH + (enrol + rng.integers(1, CLIPS_EACH, N_TRIALS)) % CLIPS_EACH
    trials = pd.DataFrame({"label": is_target, "enrol": paths[enrol], "test": paths[test]}).drop_duplicates()
    scores = (
        trials[["enrol", "test"]]
        .assign(score=rng.normal(4 * trials["label"]).round(5))
        .sample(frac=1, random_state=0)
    )
    for name, rows in (("trials.txt", trials), ("scores.txt", scores.sort_index()), ("shuffled.txt", scores)):
        rows.to_csv(folder / name, sep=" ", header=False, index=False)
    vectors = rng.normal(size=(N_SPEAKERS, 192))[speakers] + rng.normal(0, 1.5, (len(paths), 192))
    np.savez(folder / "embeddings.npz", path=paths, embedding=vectors.astype(np.float32))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), np.random.default_rng(0))
        header("Input", "Time beyond imports", "Peak memory")
        for name in ("scores.txt", "shuffled.txt", "embeddings.npz"):
            run = subprocess.run(
                [sys.executable, "-c", MEASURED, name],
                cwd=folder,
                stdout=subprocess.PIPE,
                text=True,
                check=True,
            )
            row(name, *run.stdout.strip().split(";"))
