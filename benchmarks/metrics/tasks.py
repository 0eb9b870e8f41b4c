"""Time `score`, with all its intervals, against reading the file with pandas.

Usage: python -m benchmarks tasks
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import voxeval
from benchmarks.timing import duration, header, row, seconds

rng = np.random.default_rng(0)


def clips(size, n_groups):
    return pd.DataFrame(
        {"path": [f"{n}.wav" for n in range(size)], "speaker": rng.integers(n_groups, size=size)}
    )


def trials(size=680_000):
    is_target = rng.random(size) < 0.2
    labels = np.where(is_target, "bonafide", "spoof")
    return clips(size, 700).assign(label=labels, score_bonafide=rng.normal(3 * is_target - 1.5))


def tags(size=20_000, n_tags=527):
    names = np.array([f"tag{n}" for n in range(n_tags)])
    truth = rng.random((size, n_tags)) < 0.3 / np.arange(1, n_tags + 1) + 0.002
    scores = pd.DataFrame(expit(rng.normal(3 * truth - 4)).astype(np.float32), columns=names).add_prefix(
        "score_"
    )
    return clips(size, 2000).assign(label=[",".join(names[marks]) for marks in truth]).join(scores)


def ratings(size=680_000):
    true = rng.uniform(1, 5, size).round(1)
    return clips(size, 700).assign(label=true, prediction=rng.normal(true))


if __name__ == "__main__":
    header("Table", "`score`, beyond imports", "`pandas.read_csv`", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "predictions.csv")
        for name, make in {
            "680,000 trials": trials,
            "20,000 clips by 527 tags": tags,
            "680,000 ratings": ratings,
        }.items():
            make().to_csv(file, index=False)
            ours, theirs = (seconds(partial(job, file), 2) for job in (voxeval.score, pd.read_csv))
            row(name, duration(ours), duration(theirs), f"{ours / theirs:.1f}")
