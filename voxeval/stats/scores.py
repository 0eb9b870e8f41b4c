"""Jackknives of the metrics of scores."""

from collections.abc import Callable

import numpy as np

from voxeval.metrics import areas, formulas
from voxeval.metrics.costs import OfCosts
from voxeval.metrics.inputs import Array, Floats
from voxeval.metrics.kinds import CalibrationFormula, Formula, LossFormula, RankFormula, ScoreFormula
from voxeval.metrics.scores import Scored
from voxeval.metrics.tradeoffs import OfCurve
from voxeval.stats import blocks
from voxeval.stats.allowances import Allowance
from voxeval.stats.calibration import jackknife_calibration
from voxeval.stats.jackknife import Jackknife, whole_then_without
from voxeval.stats.ranking_allowances import allowance_of_ranking


def jackknife_scores(
    formula: ScoreFormula, scored: Scored, groups: Array, folds: Array | None = None
) -> Jackknife:
    """``groups`` and ``folds`` are numbered from 0. Scores are ranked within each fold, never across.

    Metrics that take scores at face value, as probabilities or likelihood ratios, pool the folds.
    """
    if isinstance(formula, CalibrationFormula):
        return jackknife_calibration(scored, formula.bins, groups)
    n_groups = int(groups.max()) + 1
    units = groups if _leaves_out_each_group(formula) else blocks.block_of_each(n_groups)[groups]
    sizes = np.bincount(units)
    if isinstance(formula, LossFormula):
        values = _means(formula.losses(scored), units, len(sizes))
        allowance = (
            Allowance() if formula.rare_loss is None else Allowance(rows=len(units) / formula.rare_loss)
        )
    else:
        problems, folds = scored.one_versus_rest(), None if isinstance(formula.area, OfCosts) else folds
        by_class = [_mean_over_folds(formula.area, each, units, len(sizes), folds) for each in problems]
        values = (
            by_class[0]
            if len(problems) == 1
            else _mean_over_classes(by_class, problems, units, formula.average)
        )
        allowance = allowance_of_ranking(formula, problems, groups, values)
    return Jackknife(float(values[0]), values[1:], sizes, np.ones_like(sizes), n_groups, allowance)


def _leaves_out_each_group(formula: Formula | None) -> bool:
    """A sum over rows or pairs can lose each of any number of groups, and needs no blocks."""
    if isinstance(formula, RankFormula):
        return isinstance(formula.area, OfCosts) or formula.area is areas.roc_auc
    return isinstance(formula, LossFormula)


def _mean_over_classes(by_class: list[Array], problems: list[Scored], units: Array, average: str) -> Array:
    stacked = np.stack(by_class, 1)
    support = np.stack([whole_then_without(np.bincount(units, each.truth)) for each in problems], 1)
    values = formulas.mean(stacked, support if average == "weighted" else None)
    if np.isnan(stacked[0, support[0] > 0]).any():
        values[0] = np.nan
    return values


def _means(losses: Floats, units: Array, n_units: int) -> Array:
    sums, sizes = np.bincount(units, losses, n_units), np.bincount(units, minlength=n_units)
    return formulas.divide(whole_then_without(sums), whole_then_without(sizes), np.nan)


def _mean_over_folds(
    area: Callable[[Scored], float], binary: Scored, units: Array, n_units: int, folds: Array | None
) -> Array:
    if folds is None:
        return _areas(area, binary, units, n_units)
    members = [np.flatnonzero(folds == fold) for fold in range(folds.max() + 1)]
    return formulas.mean(
        np.stack([_areas(area, _rows(binary, rows), units[rows], n_units) for rows in members], 1)
    )


def _rows(binary: Scored, chosen: Array) -> Scored:
    return Scored(binary.truth[chosen], binary.scores[chosen], None)


def _areas(area: Callable[[Scored], float], binary: Scored, units: Array, n_units: int) -> Array:
    """Return the area of all rows, and then without each unit."""
    if area is areas.roc_auc:
        return blocks.roc_aucs(binary, units, n_units)
    if area is areas.average_precision:
        return blocks.average_precisions(binary, units, n_units)
    if isinstance(area, OfCurve):
        return blocks.of_curves(area, binary, units, n_units)
    if isinstance(area, OfCosts):
        positives, negatives = (
            _means(cost(binary.scores.compress(side)), units.compress(side), n_units)
            for side, cost in ((binary.truth, area.of_positives), (~binary.truth, area.of_negatives))
        )
        return np.asarray(positives + negatives)
    values = np.full(1 + n_units, area(binary))
    for unit in np.unique(units):
        rest = units != unit
        values[1 + unit] = area(_rows(binary, rest)) if rest.any() else np.nan
    return values
