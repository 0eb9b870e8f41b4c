"""CPU time of the metrics of tags, and of their jackknives, on 20,000 clips by 527 tags.

Usage: python -m benchmarks speed_of_tags
"""

import time
from functools import partial
from importlib.util import find_spec

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.timing import duration, header, row
from voxeval import stats
from voxeval.metrics import average_precision
from voxeval.metrics.registry import lookup
from voxeval.metrics.tags import TAG_FORMULAS
from voxeval.stats.tags import jackknife_tags


def cpu_time(work, calls=3):
    spent = []
    for _ in range(calls):
        start = time.process_time()
        work()
        spent.append(time.process_time() - start)
    return duration(min(spent))


def main():
    random = np.random.default_rng(0)
    truth = random.random((20_000, 527)) < np.maximum(0.25 / np.arange(1, 528), 0.003)  # about AudioSet's
    scores = (1 / (1 + np.exp(4 - 2.5 * truth - random.normal(size=truth.shape)))).astype(np.float32)
    labels, groups = truth.astype(np.int64), np.arange(len(truth))
    header("20,000 clips by 527 tags", "CPU time")
    row("`average_precision`", cpu_time(partial(average_precision, labels, scores), 5))
    row("scikit-learn", cpu_time(partial(average_precision_score, labels, scores), 2))
    if find_spec("torchmetrics"):
        import torch
        from torchmetrics.functional.classification import multilabel_average_precision

        torch.set_num_threads(1)
        tensors = torch.from_numpy(scores), torch.from_numpy(labels)
        row("torchmetrics", cpu_time(partial(multilabel_average_precision, *tensors, 527), 2))
    for name in ("mean_average_precision", "roc_auc", "d_prime", "lwlrap", "f1_macro"):
        outputs = scores if lookup(name).needs_scores else scores >= 0.2
        row(
            f"Jackknife of `{name}`",
            cpu_time(partial(jackknife_tags, TAG_FORMULAS[name], truth, outputs, groups)),
        )
    row(
        "The null test",
        cpu_time(
            partial(stats.compare_to_null, truth, scores, metric="mean_average_precision", groups=groups), 1
        ),
    )


if __name__ == "__main__":
    main()
