"""The tests that a baseline sets for each metric and each part. Nothing here looks at the model on trial."""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from voxeval.metrics import Metric
from voxeval.metrics.inputs import Array
from voxeval.stats.drops import GROSS_DROP, BaselineNoise, DropTest
from voxeval.tasks.parts import Parts
from voxeval.tasks.scorer import Scorer

# How often each test may fail an equally good model. Together they stay within 5%: docs/benchmarks.md.
MAIN_LEVEL, EXTRA_LEVEL, PART_LEVEL = 0.04, 0.001, 0.003
_WIDEST_MARGIN, _SHARE_OF_ERROR = 0.025, 0.25

PartsOf = Callable[[Scorer], list[Parts]]


class Standards:
    """``runs`` are the baseline's. ``margin`` is the gate's own, if it has one."""

    def __init__(self, runs: Sequence[Scorer], margin: float | None = None) -> None:
        self.runs, self.margin = runs, margin
        self._noises: dict[object, BaselineNoise] = {}
        self.of_parts = cache(self._of_parts)

    def values(self, metric: Metric, runs: Sequence[Scorer] | None = None) -> Array:
        return np.array([run.jackknife(metric).value for run in runs or self.runs])

    def sign(self, metric: Metric) -> int:
        return 1 if self.runs[0].higher_is_better(metric) else -1

    def noise(self, metric: Metric) -> BaselineNoise:
        if metric.key not in self._noises:
            by_group = [run.jackknife(metric) for run in self.runs]
            by_row = [run.ungrouped().jackknife(metric) for run in self.runs]
            sizes = np.bincount(self.runs[0].groups)
            worst, best = metric.bounds[:: self.sign(metric)]
            self._noises[metric.key] = BaselineNoise.of_metric(by_group, by_row, sizes, (worst, best))
        return self._noises[metric.key]

    def of_metric(self, metric: Metric, level: float) -> DropTest:
        noise, ceiling = self.noise(metric), float(self.noise(metric).gross()[0])
        if level > EXTRA_LEVEL and math.isfinite(sum(metric.bounds)):
            ceiling = min(ceiling, GROSS_DROP)  # of a main metric, however few the clips
        usual = min(_WIDEST_MARGIN, _SHARE_OF_ERROR * float(noise.errors[0]))
        return DropTest(noise, level, usual if self.margin is None else self.margin, ceiling)

    def _of_parts(self, parts_of: PartsOf) -> list[DropTest]:
        """Give a test for each kind of part."""
        kinds = list(zip(*map(parts_of, self.runs), strict=True))
        noises = (
            BaselineNoise.of_parts(np.array([run.shares for run in runs]), runs[0].sizes) for runs in kinds
        )
        return [DropTest(noise, PART_LEVEL, self.margin or 0.0) for noise in noises]


def label_parts(scorer: Scorer) -> list[Parts]:
    return scorer.label_parts()


def group_parts(scorer: Scorer) -> list[Parts]:
    return scorer.group_parts()
