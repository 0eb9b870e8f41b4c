"""Wrong labels: the ranking and the flagged list, against cleanlab; and the time of a check.

Usage: python -m benchmarks labels CORPORA [accuracy] [speed]

CORPORA is a folder with ravdess, fsdd and esc10. The settings were chosen on the seeds 0 to 5.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, confusion_matrix
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import voxeval
from benchmarks.timing import duration, header, row

READING = {
    "ravdess": {"layout": "ravdess"},
    "fsdd": {"layout": "fsdd"},
    "esc10": {"pattern": "{label}/{fold}-{recording}-{take}"},
}
SEEDS, RATE = range(100, 105), 0.05


def probabilities(features, labels):
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    return cross_val_predict(
        model, features, labels, cv=StratifiedKFold(5, shuffle=True, random_state=0), method="predict_proba"
    )


def ours(table, labels):
    rows = table.rows[[*table.features, *table.groups]].assign(label=labels)
    doubt = voxeval.check(rows, task="classification").table.rows["label_doubt"].to_numpy()
    return doubt, doubt > 0.5


def theirs(table, labels):
    scores = probabilities(table.feature_matrix(), labels)
    return -get_label_quality_scores(labels, scores), find_label_issues(labels, scores, n_jobs=1)


def measured(method, table, true, wrong_of):
    figures = []
    for rng in map(np.random.default_rng, SEEDS):
        is_flipped = rng.permutation(len(true)) < RATE * len(true)
        doubt, is_flagged = method(table, np.where(is_flipped, wrong_of(rng), true))
        found = (is_flagged & is_flipped).sum()
        figures.append(
            [
                average_precision_score(is_flipped, doubt),
                found / max(1, is_flagged.sum()),
                found / is_flipped.sum(),
            ]
        )
    return np.mean(figures, axis=0)


def accuracy(corpora):
    header(
        "Corpus",
        "Flips",
        "Tool",
        "Average precision",
        "Flagged that are flips",
        "Flips flagged",
        "Flagged of clean",
    )
    for name, reading in READING.items():
        table = voxeval.extract_features(
            corpora / name, **reading, **({"sample": 120} if name == "fsdd" else {})
        )
        true = pd.factorize(table.rows["label"])[0]
        confusions = confusion_matrix(true, probabilities(table.feature_matrix(), true).argmax(axis=1))
        np.fill_diagonal(confusions, -1)
        flips = {
            "at random": lambda rng, true=true: (
                (true + rng.integers(1, true.max() + 1, len(true))) % (true.max() + 1)
            ),
            "to the likest class": lambda _, likest=confusions.argmax(axis=1)[true]: likest,  # noqa: B008
        }
        for kind, wrong_of in flips.items():
            for tool, method in {"voxeval": ours, "cleanlab": theirs}.items():
                precision, *shares = measured(method, table, true, wrong_of)
                clean = method(table, true)[1].mean()
                row(name, kind, tool, f"{precision:.3f}", *(f"{each:.1%}" for each in (*shares, clean)))


def cold_seconds(command, folder, reading):
    with tempfile.TemporaryDirectory() as scratch:
        flags = [word for key, value in reading.items() for word in (f"--{key}", value)]
        flags += ["--cache-dir", scratch, "--out", f"{scratch}/out.parquet"]
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "voxeval", command, folder, *flags], check=True, capture_output=True
        )
        return time.perf_counter() - start


def speed(corpora):
    header("Corpus", "features", "check", "Ratio")
    for name, reading in READING.items():
        rounds = [
            [cold_seconds(each, corpora / name, reading) for each in ("features", "check")] for _ in range(2)
        ]
        features, check = np.min(rounds, axis=0)
        row(name, duration(features), duration(check), f"{check / features:.2f}")
    header("Clips with 200 features", "Time", "Peak memory")
    for n_clips in (10_000, 30_000, 100_000):
        rng = np.random.default_rng(0)
        classes, speakers = rng.integers(0, 10, n_clips), rng.integers(0, 500, n_clips)
        values = 0.3 * rng.normal(size=(10, 200))[classes] + rng.normal(size=(500, 200))[speakers]
        rows = pd.DataFrame(values + rng.normal(size=values.shape), dtype=np.float32).add_prefix("f_")
        start = time.perf_counter()
        voxeval.check(rows.assign(label=classes, speaker=speakers))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        row(f"{n_clips:,}", duration(time.perf_counter() - start), f"{peak:.1f} GB")


if __name__ == "__main__":
    for part in sys.argv[2:] or ["accuracy", "speed"]:
        {"accuracy": accuracy, "speed": speed}[part](Path(sys.argv[1]))
