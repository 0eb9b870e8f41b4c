"""Lowest scores that suit the data: an equally good model all but never falls under them, and a useless one does."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from voxeval.gate.regressions.standards import Standards, label_parts
from voxeval.metrics.count_formulas import COUNT_FORMULAS
from voxeval.metrics.resolving import as_metric
from voxeval.scoring.scored import ScoredTable
from voxeval.stats.drops import LEAST_GROUP_DRIFT

_LEVEL = 0.002
_RARE = 0.4  # of the share that a class would have if all were even
_MOST_RARE, _LEAST_USEFUL = 5, 0.1


def overall_floors(runs: Sequence[ScoredTable]) -> dict[str, float]:
    """For a metric in which lower is better, the floor is a ceiling. One that guessing would meet is left out."""
    task, scorer = runs[0].table.task, runs[0].scorer
    standards, floors = Standards([run.scorer for run in runs]), {}
    if task.headline in COUNT_FORMULAS:
        names, guessing = [task.headline, task.scoring.companion], scorer.versus_chance().b
    else:
        names, guessing = [task.headline], scorer.versus_null().b
    for metric in map(as_metric, names):
        sign, noise = standards.sign(metric), standards.noise(metric)
        # A floor outlives many models, so it allows for the drift of a single group, however many there are.
        noise = replace(noise, drift=max(noise.drift, LEAST_GROUP_DRIFT))
        floor = sign * _rounded(sign * standards.values(metric).mean() - noise.by_chance(_LEVEL)[0])
        if sign * floor > sign * guessing:
            floors[metric.name] = floor
    return floors


def rare_class_floors(runs: Sequence[ScoredTable]) -> dict[str, float]:
    """The recall of the rarest classes, which the other scores hardly feel."""
    scorer = runs[0].scorer
    # Recall needs classes, and decisions that were not chosen on these rows.
    if not {"recall", "recall_macro"} & set(scorer.usual_metrics()):
        return {}
    (classes,), (test,) = scorer.label_parts(), Standards([run.scorer for run in runs]).of_parts(label_parts)
    assert classes.labels is not None
    floors = [_rounded(floor) for floor in test.noise.shares.mean(axis=0) - test.allowed()]
    rare = (
        at
        for at in np.argsort(classes.sizes, kind="stable")
        if classes.sizes[at] < _RARE * classes.sizes.mean()
    )
    useful = [at for at in rare if floors[at] >= _LEAST_USEFUL]
    return {classes.labels[at]: floors[at] for at in useful[:_MOST_RARE]}


def _rounded(floor: float) -> float:
    """Round down, with a third decimal near a perfect score, which is 1 or else 0."""
    steps = 1000 if floor > 0.95 or -0.05 < floor < 0 else 100
    return math.floor(steps * floor) / steps
