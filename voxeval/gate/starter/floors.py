"""Lowest scores that suit the data: an equally good model all but never falls under them."""

import math
from collections.abc import Sequence

import numpy as np

from voxeval.metrics.count_formulas import COUNT_FORMULAS
from voxeval.metrics.registry import lookup
from voxeval.scoring.scored import ScoredTable
from voxeval.stats.drops import CLASS_NOISE, GROUP_NOISE, floor_under

_LEVEL, _RARE_LEVEL = 0.0005, 0.004
_RARE = 0.4  # of the share that a class would have if all were even
_MOST_RARE, _LEAST_USEFUL = 5, 0.1


def overall_floors(runs: Sequence[ScoredTable]) -> dict[str, float]:
    """For a metric in which lower is better, the floor is a ceiling."""
    task, scorer = runs[0].table.task, runs[0].scorer
    if task.headline not in COUNT_FORMULAS:
        return {task.headline: _beyond_the_interval(runs, task.headline)}
    sizes = np.array([size for size in scorer.support().values() if size])
    # A mean over classes is as unsteady as a share of this many clips.
    clips = {task.headline: len(scorer), task.scoring.companion: int(len(sizes) ** 2 / (1 / sizes).sum())}
    noise = CLASS_NOISE / len(sizes) + GROUP_NOISE / (scorer.groups.max() + 1)
    return {
        name: _rounded(floor_under(_weakest(runs, name), size, noise, _LEVEL)) for name, size in clips.items()
    }


def _beyond_the_interval(runs: Sequence[ScoredTable], metric: str) -> float:
    """Two models differ by more than one varies, so the floor lies twice as far out as the interval's end."""
    (least, most), scores = lookup(metric).bounds, [run.scorer.interval(metric) for run in runs]
    if lookup(metric).higher_is_better:
        return max(least, min(_rounded(2 * score.low - score.value) for score in scores))
    return min(most, max(math.ceil(1000 * (2 * score.high - score.value)) / 1000 for score in scores))


def rare_class_floors(runs: Sequence[ScoredTable]) -> dict[str, float]:
    """The recall of the rarest classes, which the other scores hardly feel."""
    scorer = runs[0].scorer
    # Recall needs classes, and decisions that were not chosen on these rows.
    if not {"recall", "recall_macro"} & set(scorer.usual_metrics()):
        return {}
    sizes = {label: size for label, size in scorer.support().items() if size}
    rare = sorted(
        (label for label in sizes if sizes[label] < _RARE * len(scorer) / len(sizes)), key=sizes.__getitem__
    )
    recalls = {label: _weakest(runs, "recall", label) for label in rare}
    level = _RARE_LEVEL / max(1, min(len(rare), _MOST_RARE))
    floors = {
        label: _rounded(floor_under(recalls[label], sizes[label], CLASS_NOISE, level)) for label in rare
    }
    useful = [label for label in rare if floors[label] >= _LEAST_USEFUL]
    return {label: floors[label] for label in useful[:_MOST_RARE]}


def _weakest(runs: Sequence[ScoredTable], metric: str, label: str | None = None) -> float:
    return min(run.scorer.jackknife(metric, label).value for run in runs)


def _rounded(floor: float) -> float:
    steps = 1000 if floor > 0.95 else 100
    return math.floor(steps * floor) / steps
