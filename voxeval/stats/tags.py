"""Jackknives of the metrics of tags. Each tag is sorted once, and a unit's rows are then counted out."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from voxeval.metrics import steps, tagwise
from voxeval.metrics.formulas import divide
from voxeval.metrics.inputs import Array, Floats
from voxeval.metrics.kinds import TagFormula
from voxeval.metrics.steps import Steps
from voxeval.metrics.tagwise import Tallies
from voxeval.stats import tag_allowances
from voxeval.stats.allowances import Allowance
from voxeval.stats.intervals import interval_of, t_quantile
from voxeval.stats.jackknife import MAX_RECOMPUTED, Jackknife, in_blocks, whole_then_without


class TagAreas(NamedTuple):
    """Each tag's areas, of all rows and then without each unit. One sort of its scores gives them all."""

    precisions: Floats
    aucs: Floats
    held_out_precisions: Floats

    @classmethod
    def of(cls, truth: Array, scores: Array, groups: Array) -> "TagAreas":
        each = [
            (steps.average_precision(tag), steps.roc_auc(tag), tag_allowances.held_out_precision(tag))
            for tag in _steps_without_units(truth, scores, in_blocks(groups, MAX_RECOMPUTED))
        ]
        return cls(*(np.stack(values, axis=-1) for values in zip(*each, strict=True)))


def jackknife_tags(
    formula: TagFormula, truth: Array, outputs: Array, groups: Array, areas: TagAreas | None = None
) -> Jackknife:
    """``truth`` and ``outputs`` have a column a tag, and ``groups`` are numbered from 0.

    ``areas`` are theirs, if known. The units depend on the groups alone, so any two results can be paired.
    """
    units = in_blocks(groups, MAX_RECOMPUTED)
    sizes = np.bincount(units)
    if formula.ratio is not None:
        each = Tallies(*(_by_unit(cells, units) for cells in (truth & outputs, truth, outputs)))
        values, allowance = of_tallies(formula.ratio, formula.is_pooled, each)
    elif formula.area is not None:
        values, allowance = _of_area(
            formula, areas or TagAreas.of(truth, outputs, groups), _by_unit(truth, units), sizes
        )
    else:
        values, allowance = _of_lwlrap(truth, outputs, units)
    n_groups = int(groups.max()) + 1
    jackknife = Jackknife(float(values[0]), values[1:], sizes, np.ones_like(sizes), n_groups, allowance)
    return _as_d_prime(jackknife) if formula.is_distance else jackknife


def _of_area(
    formula: TagFormula, areas: TagAreas, positives: Array, sizes: Array
) -> tuple[Floats, Allowance]:
    if formula.area is steps.roc_auc:
        return tagwise.mean_of_defined(areas.aucs), tag_allowances.of_roc_auc(positives, sizes)
    values = tagwise.mean_of_defined(areas.precisions)
    pessimistic = float(tagwise.mean_of_defined(areas.held_out_precisions))
    return values, tag_allowances.of_average_precision(values[0] - pessimistic, positives)


def _of_lwlrap(truth: Array, scores: Array, units: Array) -> tuple[Floats, Allowance]:
    rows, precisions = tagwise.label_precisions(truth, scores)
    sums, counts = (np.bincount(units[rows], each, units.max() + 1) for each in (precisions, None))
    values = divide(whole_then_without(sums), whole_then_without(counts), np.nan)
    return values, tag_allowances.of_share(counts)


def of_tallies(
    ratio: Callable[[Tallies], Floats], is_pooled: bool, each: Tallies
) -> tuple[Floats, Allowance]:
    """Return the score, and then the score without each unit. ``each`` has a row a unit."""
    values = tagwise.overall(ratio, is_pooled, Tallies(*map(whole_then_without, each)))
    if is_pooled:
        return values, tag_allowances.of_pooled_ratio(ratio, each)
    return values, tag_allowances.of_mean_ratio(ratio, each, values)


def _as_d_prime(auc: Jackknife) -> Jackknife:
    """Carry a jackknife over to d', whose interval then reaches as far toward chance as the area's."""
    value = tagwise.d_prime(auc.value)
    if not math.isfinite(value):
        return auc._replace(value=value, left_out=np.full_like(auc.left_out, np.nan), allowance=Allowance())
    # A unit that holds every error would leave an infinite d'. A tenth of the errors is kept instead.
    areas = auc.left_out.clip(auc.value / 10, 1 - (1 - auc.value) / 10)
    left_out = np.array([tagwise.d_prime(area) for area in areas])
    limits = interval_of(auc)
    margin = value - tagwise.d_prime(limits.low if value > 0 else limits.high)
    error = margin / t_quantile(auc.effective_units - 1, limits.confidence)
    return auc._replace(value=value, left_out=left_out, allowance=Allowance(), least_variance=error**2)


def _steps_without_units(truth: Array, scores: Array, units: Array) -> Iterator[Steps]:
    """Yield each tag's steps: first of all rows, and then without each unit."""
    sizes = np.bincount(units)
    for positives, column in zip(steps.positive_rows(truth), steps.columns(scores), strict=True):
        thresholds, level = np.unique(column[positives], return_inverse=True)
        gained = _crossed(units[positives], len(thresholds) - 1 - level, len(sizes), len(thresholds))
        # Sorted rows fall into bands: below the lowest threshold, tied with it, below the next, and so on.
        order = column.argsort()
        edges = np.stack([column.searchsorted(thresholds, side, order) for side in ("left", "right")], 1)
        widths = np.diff(edges.ravel(), prepend=0, append=len(column))
        bands = _crossed(units[order], np.arange(len(widths)).repeat(widths), len(sizes), len(widths))
        above, tied = bands[:, :0:-2], bands[:, -2::-2] - gained
        each = (gained, tied, (above + tied).cumsum(axis=1), sizes - gained.sum(axis=1))
        yield Steps(*map(whole_then_without, each))


def _by_unit(cells: Array, units: Array) -> Array:
    """Count each tag's true cells in each unit."""
    rows, tags = np.divmod(np.flatnonzero(cells), cells.shape[1])
    return _crossed(units[rows], tags, int(units.max()) + 1, cells.shape[1])


def _crossed(rows: Array, columns: Array, height: int, width: int) -> Array:
    return np.bincount(rows * width + columns, minlength=height * width).reshape(height, width)
