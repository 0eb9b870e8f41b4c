"""Time the metrics against their peers, validation included.

Usage: python -m benchmarks metrics [ROWS...]

Each cell gives our time, how many times faster that is than scikit-learn, and than the fastest other peer.
Peers get their own array types ready-made, and must return our value.
"""

import sys
import warnings
from functools import partial

import audmetric
import numpy as np
import pandas as pd
import polars as pl
import pycm
import rapidstats
import scors
import torch
from sklearn import metrics as sk
from torchmetrics.functional import classification as tm

from benchmarks.timing import duration, header, row, seconds
from voxeval import metrics, stats

warnings.simplefilter("ignore")
EMOTIONS = np.array(["neutral", "calm", "happy", "sad", "angry", "fearful", "disgust", "surprised"])
LOOPS_IN_PYTHON = ("PyCM", "audmetric")  # a second or more for a million rows: never the fastest past that


def labels(rows, classes):
    rng = np.random.default_rng(0)
    true = rng.integers(classes, size=rows)
    return true, np.where(rng.random(rows) < 0.7, true, rng.integers(classes, size=rows))


def binary_f1(rows, dtype):
    t, p = (column.astype(dtype) for column in labels(rows, 2))
    as_polars, as_torch = (pl.Series(t), pl.Series(p)), (torch.tensor(p), torch.tensor(t))
    return partial(metrics.f1, t, p), {
        "scikit-learn": partial(sk.f1_score, t, p),
        "rapidstats": lambda: rapidstats.metrics.confusion_matrix(*as_polars).fbeta,
        "torchmetrics": partial(tm.binary_f1_score, *as_torch),
        "PyCM": lambda: pycm.ConfusionMatrix(t, p).F1[t.dtype.type(1)],
        "audmetric": lambda: audmetric.fscore_per_class(t, p)[1],
    }


def macro_f1(rows, classes=8):
    t, p = labels(rows, classes)
    return partial(metrics.f1, t, p, average="macro"), {
        "scikit-learn": partial(sk.f1_score, t, p, average="macro"),
        "torchmetrics": partial(tm.multiclass_f1_score, torch.tensor(p), torch.tensor(t), classes),
        "PyCM": lambda: pycm.ConfusionMatrix(t, p).F1_Macro,
        "audmetric": partial(audmetric.unweighted_average_fscore, t, p),
    }


def accuracy(rows):
    t, p = labels(rows, 8)
    return partial(metrics.accuracy, t, p), {
        "scikit-learn": partial(sk.accuracy_score, t, p),
        "torchmetrics": partial(tm.multiclass_accuracy, torch.tensor(p), torch.tensor(t), 8, "micro"),
        "PyCM": lambda: pycm.ConfusionMatrix(t, p).Overall_ACC,
        "audmetric": partial(audmetric.accuracy, t, p),
    }


def confusion_matrix(rows):
    t, p = labels(rows, 8)
    return partial(metrics.confusion_matrix, t, p), {
        "scikit-learn": partial(sk.confusion_matrix, t, p),
        "torchmetrics": partial(tm.multiclass_confusion_matrix, torch.tensor(p), torch.tensor(t), 8),
        "PyCM": lambda: pycm.ConfusionMatrix(t, p).to_array(),
        "audmetric": partial(audmetric.confusion_matrix, t, p),
    }


def on_text(rows, container, ours, theirs, **options):
    if rows > 10**6:
        return None
    t, p = (container(EMOTIONS[column]) for column in labels(rows, 8))
    return partial(ours, t, p, **options), {"scikit-learn": partial(theirs, t, p, **options)}


def roc_auc(rows):
    t = labels(rows, 2)[0]
    s = t + np.random.default_rng(1).normal(size=rows)
    return partial(metrics.roc_auc, t, s), {
        "scikit-learn": partial(sk.roc_auc_score, t, s),
        "rapidstats": partial(rapidstats.metrics.roc_auc, pl.Series(t), pl.Series(s)),
        "scors": partial(scors.roc_auc, t.astype(np.uint8), s),
    }


CONTAINERS = {"list": np.ndarray.tolist, "numpy": np.asarray, "pandas": pd.Series}
WORK = {
    "Binary F1, booleans": partial(binary_f1, dtype=bool),
    "Binary F1, integers": partial(binary_f1, dtype=int),
    "Macro F1, 8 classes": macro_f1,
    "Accuracy, 8 classes": accuracy,
    "Confusion matrix, 8 classes": confusion_matrix,
    **{
        f"Macro F1, text in {name}": partial(
            on_text, container=container, ours=metrics.f1, theirs=sk.f1_score, average="macro"
        )
        for name, container in CONTAINERS.items()
    },
    **{
        f"Accuracy, text in {name}": partial(
            on_text, container=container, ours=metrics.accuracy, theirs=sk.accuracy_score
        )
        for name, container in CONTAINERS.items()
    },
    "ROC AUC": roc_auc,
}


def cell(work, rows):
    if (made := work(rows)) is None:
        return ""
    ours, peers = made
    times, value = {}, np.asarray(ours())
    for name, peer in peers.items():
        if rows < 10**6 or name not in LOOPS_IN_PYTHON:
            results = []
            times[name] = seconds(lambda peer=peer, results=results: results.append(peer()), 0.1)
            np.testing.assert_allclose(np.asarray(results[0]), value, atol=1e-5, err_msg=name)
    own, reference = seconds(ours, 0.1), times.pop("scikit-learn")
    rival = f", {min(times.values()) / own:.1f}x {min(times, key=times.get)}" if times else ""
    return f"{duration(own)}: {reference / own:.0f}x{rival}"


def intervals(rows=100_000):
    t, p = (column.astype(bool) for column in labels(rows, 2))
    rng = np.random.default_rng(1)
    s, speakers = t + rng.normal(size=rows), rng.integers(100, size=rows)
    bootstrap = rapidstats.Bootstrap(1000)
    header(f"Interval, {rows:,} rows", "Independent rows", "100 speakers")
    for metric, output, peer in (("f1", p, bootstrap.confusion_matrix), ("roc_auc", s, bootstrap.roc_auc)):
        theirs = seconds(partial(peer, t, output))
        ours = [
            seconds(partial(stats.interval, t, output, metric=metric, groups=each))
            for each in (None, speakers)
        ]
        row(metric, *(f"{duration(own)}: {theirs / own:.0f}x rapidstats" for own in ours))


if __name__ == "__main__":
    sizes = [int(size) for size in sys.argv[1:]] or [100, 10**4, 10**6, 10**7]
    header("Rows", *(f"{size:,}" for size in sizes))
    for title, work in WORK.items():
        row(title, *(cell(work, size) for size in sizes))
    print()
    intervals()
