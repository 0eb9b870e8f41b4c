"""Allowances for the metrics that rank positives against negatives.

Such a score rests on its scarcer side. A few positives, or a few speakers of them, often hold no hard
case, and then the score is high and its jackknife narrow at the same time.
"""

import numpy as np

from voxeval.metrics import areas
from voxeval.metrics.inputs import Array, Floats
from voxeval.metrics.kinds import RankFormula
from voxeval.metrics.scores import Scored
from voxeval.stats.allowances import Allowance, degrees_of
from voxeval.stats.blocks import ranking_of

_PLENTY = 30  # of independent positives: from about here on, the jackknife sees their spread for itself
_OPTIMISM = 2.0  # standard errors on a single row; set by simulation
_SLOW_BIAS = 1.5  # Quenouille's estimate is for a bias of 1/n, and finds only part of one of log(n)/n


def allowance_of_ranking(
    formula: RankFormula, problems: list[Scored], groups: Array, values: Floats
) -> Allowance:
    """``problems`` set each class against the rest. ``values`` are the score, then the score without each unit."""
    sizes = np.bincount(groups)
    weights, rows, holders = [], [], []
    for binary in problems:
        positives = np.bincount(groups.compress(binary.truth), minlength=len(sizes))
        negatives = sizes - positives
        if not (positives.any() and negatives.any()):
            continue
        scarce = _effective_size(binary, groups, positives, negatives)
        # Average precision varies like a share of the positives (Boyd, Eng and Page). The others
        # vary less (Hanley and McNeil): twice as many rows leaves headroom for skewed scores.
        if formula.leverage is None:
            rows.append(
                scarce * (1 if formula.area is areas.average_precision else 2) * (1 + scarce / _PLENTY)
            )
        else:
            steps = 1 / np.array([positives.sum(), negatives.sum()])
            scarce *= float(steps.sum() / (steps @ formula.leverage))
            rows.append(scarce * (1 + scarce / _PLENTY))
        weights.append(float(positives.sum()) if formula.average == "weighted" else 1.0)
        holders += [np.count_nonzero(positives), np.count_nonzero(negatives)]
    if not rows:
        return Allowance()
    shares = np.array(weights) / sum(weights)
    least_rows = 1 / float(shares**2 @ np.reciprocal(rows))
    if formula.area is not areas.average_precision:
        above = _optimism(values, least_rows) if formula.is_minimum else 0.0
        return Allowance(above=above, rows=least_rows, degrees=degrees_of(np.array(holders)))
    # Average precision is too high on few positives, in every class alike. It keeps its degrees of
    # freedom: losing a positive group also moves the prevalence, so its jackknife is wide already.
    return Allowance(below=max(_SLOW_BIAS * _quenouille_bias(values[0], values[1:]), 0), rows=least_rows)


def _optimism(values: Floats, rows: float) -> float:
    """How far a minimum may be too low, having been fitted to these very rows.

    Quenouille's estimate is 0 whenever no unit moves the best threshold. But the bias is there all the
    same: it falls as n^(-2/3), and so hardly faster than the standard error. ``rows`` grow as n squared.
    """
    left_out = values[1:]
    error = float(np.nan_to_num(np.sqrt((len(left_out) - 1) * left_out.var())))
    expected = _OPTIMISM * error * float(rows ** (-1 / 12))
    return max(-_SLOW_BIAS * _quenouille_bias(values[0], left_out), expected)


def _quenouille_bias(value: float, left_out: Floats) -> float:
    """Estimate a score's bias from how it drifts as the sample loses a unit."""
    return float(np.nan_to_num((len(left_out) - 1) * (left_out.mean() - value)))


def _effective_size(binary: Scored, groups: Array, positives: Array, negatives: Array) -> float:
    """Count the independent positives that would be as informative, given endless negatives.

    This is Kish's design effect for a difference of two means. What a speaker adds to all of their
    scores cancels out as far as they have rows on both sides.
    """
    by_row = float(1 / positives.sum() + 1 / negatives.sum())
    if len(positives) == len(groups):
        return 1 / by_row
    contrast = positives / positives.sum() - negatives / negatives.sum()
    by_group = float(contrast @ contrast)
    # Spare the sorting where the sides are about as mixed as by chance, or both have plenty of groups.
    if by_group < max(1.5 * by_row, 1 / _PLENTY):
        return 1 / by_row
    return 1 / (by_row + _intraclass_correlation(binary, groups) * (by_group - by_row))


def _intraclass_correlation(binary: Scored, groups: Array) -> float:
    """Return the groups' share in the variance of ranks within each side, by one-way analysis of variance."""
    ranks = ranking_of(binary).centred_ranks
    cells = 2 * groups + binary.truth
    sizes = np.bincount(cells)
    sums, sizes = np.bincount(cells, ranks)[sizes > 0], sizes[sizes > 0]
    total, between = float(ranks @ ranks), float(np.sum(sums**2 / sizes))
    if not total or len(sizes) <= 2:
        return 0.0
    within = max(total - between, 0) / (len(ranks) - len(sizes))
    excess = max(between / (len(sizes) - 2) - within, 0) / float(sizes.mean())
    return excess / (excess + within)
