"""Is a score above chance? Each test's interval excludes chance exactly when its p-value is under 0.05."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from voxeval.metrics import formulas
from voxeval.metrics.counts import Counts
from voxeval.metrics.inputs import Array
from voxeval.stats.comparisons import Comparison, comparison_of, within_bounds
from voxeval.stats.counts import GroupedCounts
from voxeval.stats.intervals import interval_of
from voxeval.stats.jackknife import Jackknife

FEW_GROUPS, NO_DOUBT = 6, 4
_LEVEL, _HALVINGS = 0.05, 16


def against_constant(
    model: Jackknife, value: float, bounds: tuple[float, float], confidence: float = 0.95
) -> Comparison:
    """Compare a score with what any model that knows nothing gets. The score's own interval must exclude that too."""
    test = comparison_of(model, model.constant(value), bounds, confidence)
    interval = interval_of(model, bounds, confidence)
    low, high = min(test.low, interval.low - value), max(test.high, interval.high - value)
    p_value = _level_that_excludes(model, value, bounds, test) if test.p_value < 1 else test.p_value
    return within_bounds(replace(test, low=low, high=high, p_value=p_value), bounds)


def _level_that_excludes(
    model: Jackknife, value: float, bounds: tuple[float, float], test: Comparison
) -> float:
    """Return the least p-value, from the test's on, at which the score's own interval excludes the value."""

    def excludes(level: float) -> bool:
        interval = interval_of(model, bounds, 1 - level)
        return not interval.low <= value <= interval.high

    least, shown = test.p_value, round(1 - test.confidence, 12)
    low, high = max(least, 1e-12), 1.0
    if excludes(low):
        return least
    for step in range(_HALVINGS):
        # The first cut is at the level of the interval that is shown, so that no rounding sets the two apart.
        middle = shown if step == 0 and low < shown else math.sqrt(low * high)
        low, high = (low, middle) if excludes(middle) else (middle, high)
    return math.sqrt(low * high)


def ranking_versus_chance(
    test: Comparison, truth: Array, scores: Array, groups: Array, null_error: float
) -> Comparison:
    """Where the groups are too few to show a score to be above chance, look at the ranking within each.

    ``null_error`` is the score's standard error if the model knows nothing.
    """
    if test.low > 0 or test.n_groups >= FEW_GROUPS or not _rank_agreement(truth, scores, groups) > NO_DOUBT:
        return test
    return _against_guessing(decided_within_groups(test), null_error, 0)


def against_draws(
    model: Jackknife, draws: Array, bounds: tuple[float, float], confidence: float
) -> Comparison:
    """Compare a score with the ``draws`` of a model that knows nothing, which vary at least as a share of its rows."""
    level = float(draws.mean())
    test = against_constant(model, level, bounds, confidence)
    if math.isnan(test.difference):
        return test
    rows = min(model.n_rows, model.allowance.rows)
    share = (min(level, 1) * rows + 1) / (rows + 2)
    null_error = max(float(draws.std()), math.sqrt(share * (1 - share) / rows))
    if test.n_groups < FEW_GROUPS and abs(test.difference) > NO_DOUBT * null_error:
        test = decided_within_groups(test)
    return _against_guessing(test, null_error, 0, bounds)


def is_reversed(truth: Array, scores: Array, speakers: "pd.Series[str] | None") -> bool:
    """Tell whether the scores fall as the truth rises, beyond doubt."""
    if speakers is not None:
        codes = pd.factorize(speakers)[0]
        if _rank_agreement(truth, scores, codes) < -NO_DOUBT:
            return True
        # A few voices may go against their labels by luck, however many clips they have.
        truth, scores = (np.bincount(codes, each) / np.bincount(codes) for each in (truth, scores))
    return _rank_agreement(truth, scores, np.zeros(len(truth), np.intp)) < -NO_DOUBT


def _rank_agreement(truth: Array, scores: Array, groups: Array) -> float:
    """Return by how many standard errors the ranks agree better than if the scores were shuffled within each group."""
    ranks = pd.DataFrame({"truth": truth, "scores": scores}, dtype=float).groupby(groups).rank(pct=True)
    true, scored = (ranks - ranks.groupby(groups).transform("mean")).to_numpy().T
    variances = (
        np.bincount(groups, true**2) * np.bincount(groups, scored**2) / (np.bincount(groups) - 1).clip(1)
    )
    return float(true @ scored / np.sqrt(variances.sum() + 1e-12))


def decided_within_groups(test: Comparison, p_value: float = 0.0) -> Comparison:
    """Set the test over groups aside, so that the one against guessing alone decides."""
    return replace(test, low=test.difference, high=test.difference, p_value=p_value, within_groups=True)


def _against_guessing(
    test: Comparison, null_error: float, step: float, bounds: tuple[float, float] = (0.0, 1.0)
) -> Comparison:
    """Widen a test to what guessing with this standard error could give. ``step`` is the continuity correction."""
    margin = float(ndtri(1 - _LEVEL / 2) * null_error + step)
    p_value = max(test.p_value, min(1.0, float(2 * ndtr((step - abs(test.difference)) / null_error))))
    low, high = min(test.low, test.difference - margin), max(test.high, test.difference + margin)
    return within_bounds(replace(test, low=low, high=high, p_value=p_value), bounds)


def versus_chance(counts: GroupedCounts) -> Comparison:
    """Test the mean recall, in which any model that ignores the label gets 1 / classes, however rare a class is.

    The test over groups must hold, and so must one against the luck that such a model could have.
    The second is needed where a class has so few clips, or groups, that all of them may be found by luck.
    """
    classes = [label for label, size in zip(counts.whole.labels, counts.whole.true, strict=True) if size]
    whole, each, without = (side.select(classes) for side in (counts.whole, counts.each, counts.without))
    recall, chance = whole.tp / whole.true, 1 / len(classes)
    left_out = np.where(without.true > 0, formulas.divide(without.tp, without.true, 0.0), recall).mean(axis=1)
    model = Jackknife(float(recall.mean()), left_out, each.total, counts.repeats, counts.n_groups)
    test = comparison_of(model, model.constant(chance))

    guessed, sizes = whole.predicted / whole.total, each.true
    design_effect = (
        counts.repeats @ (sizes * (1 + (sizes - 1) * _correlation(each.tp, sizes, recall))) / whole.true
    )
    null_error = chance * np.sqrt((guessed * (1 - guessed) * design_effect / whole.true).sum()) + 1e-12
    step = chance / 2 / whole.true.min()  # half of what one clip of the rarest class is worth
    if counts.n_groups < FEW_GROUPS and _within_groups(each, counts.repeats) > NO_DOUBT:
        test = decided_within_groups(test)
    return _against_guessing(test, null_error, step)


def _within_groups(each: Counts, repeats: Array) -> float:
    """Return by how many standard errors the hits exceed those of predictions that are shuffled within each group.

    Knowing the voice cannot help there, so this holds where the groups are too few to test over.
    """
    true, guessed = each.true / each.total[:, None], each.predicted / each.total[:, None]
    expected = (true * guessed).sum(axis=1)
    variance = each.total * (expected + expected**2 - (true * guessed * (true + guessed)).sum(axis=1))
    surplus = repeats @ (each.tp.sum(axis=1) - each.total * expected)
    return float((surplus - 1) / np.sqrt(repeats @ variance + 1))


def _correlation(hits: Array, sizes: Array, recall: Array) -> float:
    """Estimate how far clips of one class in one group are right or wrong together, by the method of moments."""
    spread = recall * (1 - recall)
    excess = ((hits - sizes * recall) ** 2 - sizes * spread).sum()
    pairs = (sizes * (sizes - 1) * spread).sum()
    has_one_class_a_group = bool((np.count_nonzero(sizes, axis=1) == 1).all())
    return float(np.clip(excess / pairs, 0, 1)) if pairs else float(has_one_class_a_group)
