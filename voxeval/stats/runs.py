"""Several training runs of one recipe: their mean, and how much the luck of training adds to its uncertainty."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from voxeval.stats.comparisons import Comparison, comparison_of
from voxeval.stats.intervals import Interval, interval_of, t_quantile
from voxeval.stats.jackknife import Jackknife

Runs: TypeAlias = Sequence[Jackknife]
"""One jackknife for each run, all over the same groups."""


def mean_of(runs: Runs) -> Jackknife:
    if len(runs) == 1:
        return runs[0]
    value, left_out = np.mean([run.value for run in runs]), np.mean([run.left_out for run in runs], axis=0)
    return runs[0]._replace(value=float(value), left_out=left_out, least_variance=0.0)


def with_training_noise(margin: float, confidence: float, *recipes: Runs) -> float:
    """Widen a margin over groups, of one recipe's mean or of two recipes' difference, by the spread of the runs.

    The recipes are taken to be equally noisy. Luck on single clips is part of both spreads, and is counted once.
    """
    degrees = sum(len(runs) - 1 for runs in recipes)
    if not degrees:
        return margin
    deviations = [
        run.minus(mean) for runs, mean in zip(recipes, map(mean_of, recipes), strict=True) for run in runs
    ]
    between_runs = sum(each.value**2 for each in deviations) / degrees
    by_clips = float(np.nansum([each.variance for each in deviations])) / degrees
    scale = t_quantile(degrees, confidence) * math.sqrt(sum(1 / len(runs) for runs in recipes))
    return max(
        math.hypot(margin, scale * math.sqrt(max(between_runs - by_clips, 0))),
        scale * math.sqrt(between_runs),
    )


def interval_over_runs(runs: Runs, bounds: tuple[float, float]) -> Interval:
    mean = interval_of(mean_of(runs), bounds)
    if len(runs) == 1 or math.isnan(mean.value):
        return mean
    below, above = (
        with_training_noise(abs(end - mean.value), mean.confidence, runs) for end in (mean.low, mean.high)
    )
    return replace(mean, low=max(mean.value - below, bounds[0]), high=min(mean.value + above, bounds[1]))


def comparison_over_runs(a: Runs, b: Runs, bounds: tuple[float, float]) -> Comparison:
    means = mean_of(a), mean_of(b)
    test = comparison_of(*means, bounds)
    if len(a) == len(b) == 1 or not test.p_value < 1:
        return test
    from scipy.optimize import bisect

    def margin(confidence: float) -> float:
        over_groups = comparison_of(*means, (-math.inf, math.inf), confidence).high - test.difference
        return with_training_noise(over_groups, confidence, a, b)

    def surplus(p_value: float) -> float:
        return margin(1 - p_value) - abs(test.difference)

    least, most, span = 1e-12, 1 - 1e-9, bounds[1] - bounds[0]
    p_value = least if surplus(least) < 0 else 1.0 if surplus(most) > 0 else bisect(surplus, least, most)
    low, high = test.difference - margin(test.confidence), test.difference + margin(test.confidence)
    return replace(test, low=max(low, -span), high=min(high, span), p_value=float(p_value))
