"""Time the detection metrics on 680,000 trials.

Usage: python -m benchmarks detection [FOLDER]

FOLDER is evaluation-package in a checkout of github.com/asvspoof-challenge/asvspoof5. With it, that
package is timed too. Times are the least CPU time of several runs.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.intervals.detectors import Detector
from benchmarks.timing import duration, header, row
from voxeval import metrics
from voxeval.metrics.registry import lookup
from voxeval.metrics.scores import Scored
from voxeval.stats import blocks
from voxeval.stats.intervals import interval_of
from voxeval.stats.scores import jackknife_scores

COSTS = {"p_target": 0.95, "c_miss": 1, "c_fa": 10}
NAMES = ["equal_error_rate", "roc_auc", "average_precision", "min_dcf", "act_dcf", "cllr", "min_cllr"]


def cpu_time(work, *arguments):
    times = []
    for _ in range(5):
        start = time.process_time()
        work(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def four_metrics(truth, scores):
    return (
        metrics.min_dcf(truth, scores, **COSTS),
        metrics.equal_error_rate(truth, scores),
        metrics.cllr(truth, scores),
        metrics.act_dcf(truth, scores, **COSTS),
    )


def seven_intervals(truth, scores, groups):
    blocks._latest.clear()  # each run pays for its own sort
    for metric in map(lookup, NAMES):
        interval_of(jackknife_scores(metric.formula, Scored(truth, scores, None), groups), metric.bounds)


rng = np.random.default_rng(0)
rows = Detector(0.1, 1000, prevalence=0.2).sample(rng, 680)
order = rng.permutation(680_000)
truth, scores, speakers = (rows[key][order] for key in ("y_true", "y_pred", "groups"))
keys = np.where(truth, "bonafide", "spoof")

header("680,000 trials", "CPU time")
row("Equal error rate, both DCFs and Cllr", duration(cpu_time(four_metrics, truth, scores)))
if sys.argv[1:]:
    sys.path.insert(0, sys.argv[1])
    from calculate_metrics import calculate_minDCF_EER_CLLR_actDCF as theirs

    assert np.allclose(theirs(scores, keys, "", False), four_metrics(truth, scores), atol=1e-5)
    row("The same by the ASVspoof 5 package", duration(cpu_time(theirs, scores, keys, "", False)))
row("Seven intervals, 680 speakers", duration(cpu_time(seven_intervals, truth, scores, speakers)))
row("Seven intervals, no groups", duration(cpu_time(seven_intervals, truth, scores, np.arange(len(truth)))))
with tempfile.TemporaryDirectory() as folder:
    table = {"path": [f"E_{each:010}" for each in order], "speaker": speakers, "label": keys, "score": scores}
    pd.DataFrame(table).to_csv(file := Path(folder, "scores.csv"), index=False)
    row("pandas reads the table", duration(cpu_time(pd.read_csv, file)))
