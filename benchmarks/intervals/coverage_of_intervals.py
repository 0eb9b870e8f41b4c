"""Measure coverage and false alarms by simulation.

Usage: python -m benchmarks coverage_of_intervals [RUNS]
"""

import sys

import numpy as np

from benchmarks.intervals.scarce import SCARCE, output_for, population_value
from benchmarks.intervals.speakers import POPULATIONS, plain_jackknife
from benchmarks.timing import header, row
from voxeval import metrics, stats
from voxeval.metrics.registry import lookup
from voxeval.stats.allowances import Allowance
from voxeval.stats.arrays import Arguments
from voxeval.stats.counts import count_by_group
from voxeval.stats.estimates import jackknives_of
from voxeval.stats.intervals import interval_of

SPEAKERS = (6, 12, 24)
RUNS = int(sys.argv[1]) if sys.argv[1:] else 4000
rng = np.random.default_rng(0)


def coverage(population, name, speakers):
    truth = metrics.confusion_matrix(*population.sample(rng, 100_000)[:2]).score(name)
    limits = []
    for _ in range(RUNS):
        t, p, groups = population.sample(rng, speakers)
        jackknife = count_by_group(t, [p], groups)[0].jackknife(metrics.REGISTRY[name].formula)
        ours = interval_of(jackknife)
        limits.append([(ours.low, ours.high), plain_jackknife(jackknife)])
    low, high = np.transpose(limits)
    covered, width = ((low <= truth) & (truth <= high)).mean(axis=1), (high - low).mean(axis=1)
    return f"{covered[0]:.1%} ({covered[1]:.1%}), {width[0] / width[1]:.2f}x"


def scarce_coverage(population, name):
    truth, limits = population_value(population, name, rng), []
    for _ in range(RUNS // 5):
        t, output, groups = population.sample(rng)
        (jackknife,) = jackknives_of(Arguments(lookup(name), t, [output_for(name, output)], groups, None))
        both = interval_of(jackknife), interval_of(jackknife._replace(allowance=Allowance()))
        limits.append([(each.low, each.high) for each in both])
    low, high = np.transpose(limits)
    covered, width = ((low <= truth) & (truth <= high)).mean(axis=1), (high - low).mean(axis=1)
    return f"{covered[0]:.1%} ({covered[1]:.1%})", f"{width[0]:.2f}", f"{width[0] / width[1]:.2f}x"


def false_alarms(population, name, speakers):
    samples = (population.two_equal_models(rng, speakers) for _ in range(RUNS))
    return f"{np.mean([stats.compare(*each[:3], metric=name, groups=each[3]).p_value < 0.05 for each in samples]):.1%}"


for title, measure in (
    ("Coverage (plain jackknife), relative width", coverage),
    ("False alarms", false_alarms),
):
    header(title, *(f"{count} speakers" for count in SPEAKERS))
    for setting, population in POPULATIONS.items():
        for name in ("accuracy", "f1_macro"):
            row(f"{setting}: `{name}`", *(measure(population, name, count) for count in SPEAKERS))
    print()

header("Scarce classes", "Coverage (without allowances)", "Mean width", "Relative width")
for setting, (population, names) in SCARCE.items():
    for name in names:
        row(f"{setting}: `{name}`", *scarce_coverage(population, name))
