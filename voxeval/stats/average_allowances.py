"""Allowances for averages over classes.

A class of few rows gives a biased ratio, and one of none gives no ratio. Averaging many classes shrinks
the spread but not these faults, so the population's value can lie many standard errors away.
"""

import math
from itertools import product

import numpy as np

from voxeval.metrics import formulas
from voxeval.metrics.count_formulas import COUNT_FORMULAS
from voxeval.metrics.counts import Counts
from voxeval.metrics.inputs import Array, Floats
from voxeval.metrics.kinds import CountFormula
from voxeval.stats.allowances import Allowance, degrees_of

_STAND_INS = 10  # at least so many of the rarest classes stand in for those without rows

# What one hit, one miss and one false alarm add to a class's counts.
_ONE_ROW = Counts(
    ("hit", "miss", "false alarm"),
    tp=np.array([1, 0, 0]),
    true=np.array([1, 1, 0]),
    predicted=np.array([1, 0, 1]),
    total=np.array(0),
    correct=np.array(0),
)


def allowance_of_average(
    formula: CountFormula, value: float, whole: Counts, each: Counts, repeats: Array
) -> Allowance:
    """Return the allowance of a macro or weighted average, and none for any other metric."""
    is_weighted = formula.average == "weighted"
    if formula is COUNT_FORMULAS["unweighted_average_recall"]:
        ratios: list[formulas.Ratio] = [formulas.recall]
    elif is_weighted or formula.average == "macro":
        ratios = [formula.ratio] if formula.ratio else [formulas.precision, formulas.recall]
    else:
        return Allowance()
    weights = whole.true if is_weighted else np.ones(len(whole.labels))
    if not all(weights @ ratio(whole)[1] for ratio in ratios):
        return Allowance()
    is_true = each.true > 0
    holders = repeats @ is_true
    unseen = 0.0 if is_weighted else _unseen_classes(repeats @ (is_true | (each.predicted > 0)))
    ends = np.array([_population_range(ratio, whole, is_weighted, unseen) for ratio in ratios])
    if not is_weighted and not holders.all():
        ends += [_lost_with_groups(ratio, whole, holders) for ratio in ratios]
    low, high = ends[0] if len(ends) == 1 else formulas.divide(2 * ends.prod(axis=0), ends.sum(axis=0), 0.0)
    return Allowance(
        below=max(value - float(low), 0),
        above=max(float(high) - value, 0),
        rows=sum(_effective_rows(ratio, whole, weights) for ratio in ratios),
        degrees=math.inf if is_weighted else degrees_of(holders),
    )


def _unseen_classes(holders: Array) -> float:
    """Estimate how many classes the sample missed, from those that only one or two groups hold."""
    once, twice = int(np.sum(holders == 1)), int(np.sum(holders == 2))
    # Chao's estimate and the first-order jackknife both fall short on a long tail: take the greater.
    return max(once * (once - 1) / (2 * (twice + 1)), once)


def _effective_rows(ratio: formulas.Ratio, counts: Counts, weights: Array) -> float:
    """Kish's count: in an average over classes, a row of a rare class weighs more."""
    rows = ratio(counts)[1] / np.abs(ratio(_ONE_ROW)[1][1:]).max()
    weights, rows = weights[rows > 0], rows[rows > 0]
    return float(weights.sum() ** 2 / np.sum(weights**2 / rows))


def _population_range(
    ratio: formulas.Ratio, counts: Counts, is_weighted: bool, unseen: float
) -> tuple[float, float]:
    """Return the least and the greatest average that is left once the bias is taken out."""
    numerator, denominator = ratio(counts)
    measured = denominator > 0
    weights = counts.true if is_weighted else np.ones(len(measured))
    known = float(weights[measured] @ (numerator[measured] / denominator[measured]))
    biases = [float(weights[measured] @ bias[measured]) for bias in _ratio_biases(ratio, counts, is_weighted)]
    missing, total = float(weights[~measured].sum()) + unseen, float(weights.sum()) + unseen
    guesses = _unmeasured_range(ratio, counts) if missing else (0.0,)
    averages = [(known - bias + missing * guess) / total for bias, guess in product(biases, guesses)]
    return max(min(averages), 0), min(max(averages), 1)


def _lost_with_groups(ratio: formulas.Ratio, counts: Counts, holders: Array) -> tuple[float, float]:
    """Return how far down and up the average may move for classes that are only predicted.

    Where a group brings many rows of a class at once, as when a speaker has one label, such a class
    scores 0 for want of one group, and may be as good as those that have one.
    """
    numerator, denominator = ratio(counts)
    rarest = holders == holders[holders > 0].min()
    guess = formulas.divide(numerator, denominator, 0.0)[rarest].mean()
    lacking = (holders == 0) & (denominator > 0)
    at_once = 1 - holders[rarest].sum() / counts.true[rarest].sum()  # 0 if a class's rows come one by one
    shift = float(at_once * np.sum(guess - numerator[lacking] / denominator[lacking]) / len(holders))
    return min(shift, 0), max(shift, 0)


def _ratio_biases(ratio: formulas.Ratio, counts: Counts, is_weighted: bool) -> tuple[Floats, Floats]:
    """Return each class's bias by the delta method: if class sizes are drawn, and if they are fixed.

    A table does not say which it is, and the two differ: F1 is biased down by the first, and precision
    up by the second.
    """
    kinds = _smoothed(np.column_stack([counts.tp, counts.fn, counts.fp]))
    hits, true, predicted = (kinds @ side for side in _ONE_ROW[1:4])
    numerator, denominator = ratio(counts._replace(tp=hits, true=true, predicted=predicted))
    inverse = formulas.divide(np.ones(len(hits)), denominator, 0.0)[:, None]
    to_numerator, to_denominator = ratio(_ONE_ROW)
    # How far the rows of each kind move the ratio, and how far one such row moves its denominator.
    influence = kinds * (to_numerator - numerator[:, None] * inverse * to_denominator) * inverse
    leverage = to_denominator * inverse
    drawn = -(influence * leverage).sum(axis=1)
    of_true_row = formulas.divide(influence @ _ONE_ROW.true, true, 0.0)
    fixed = drawn + of_true_row * ((kinds * leverage) @ _ONE_ROW.true)
    # A weight that is drawn rises and falls with its class's ratio.
    return drawn + of_true_row * is_weighted, fixed


def _smoothed(kinds: Array) -> Floats:
    """Split each class's rows as in all classes of about its size: one row alone shows no spread."""
    rows = kinds.sum(axis=1)
    octave = np.log2(rows).astype(np.intp)
    pooled = np.column_stack([np.bincount(octave, kind) for kind in kinds.T])[octave]
    smoothed: Floats = pooled * (rows / pooled.sum(axis=1))[:, None]
    return smoothed


def _unmeasured_range(ratio: formulas.Ratio, counts: Counts) -> tuple[float, float]:
    """Guess the ratio of classes without rows from the rarest classes with some, after Good and Turing."""
    numerator, denominator = ratio(counts)
    rows = np.column_stack([counts.tp, counts.fn, counts.fp]) @ (ratio(_ONE_ROW)[1] != 0)
    numerator, denominator, rows = (side[denominator > 0] for side in (numerator, denominator, rows))
    rarest = rows <= np.sort(rows)[:_STAND_INS][-1]
    scaled = 1 / np.maximum(rows[rarest], 1)  # each class counts once
    guess = float(numerator[rarest] @ scaled / (denominator[rarest] @ scaled))
    by_class = numerator / denominator
    error = float(by_class[rarest].std()) / math.sqrt(rarest.sum())
    # If rare classes differ from the others, the still rarer ones may differ by as much again.
    trend = guess - float(by_class.mean())
    return max(guess - error + min(trend, 0), 0), min(guess + error + max(trend, 0), 1)
