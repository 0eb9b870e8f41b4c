"""Coverage of the detection and probability metrics.

Usage: python -m benchmarks coverage_of_detection [RUNS]
"""

import sys

import numpy as np

from benchmarks.intervals.detectors import (
    CLASSIFIERS,
    DETECTORS,
    OF_DETECTORS,
    OF_PROBABILITIES,
    STREAMS,
    coverage,
)
from benchmarks.timing import header, row

RUNS = int(sys.argv[1]) if sys.argv[1:] else 1000

for populations, names in (
    (DETECTORS, OF_DETECTORS),
    (CLASSIFIERS, OF_PROBABILITIES),
    (STREAMS, ["false_alarms_per_hour"]),
):
    header("Coverage at 12 and 24 groups (width at 24)", *populations)
    for name in names:
        cells = []
        for population in populations.values():
            (few, _), (more, width) = coverage(population, name, (12, 24), RUNS, np.random.default_rng(2))
            cells.append(f"{few:.1%}, {more:.1%} ({width:.2f})")
        row(f"`{name}`", *cells)
    print()
