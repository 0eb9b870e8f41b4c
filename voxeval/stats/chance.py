"""Is the mean recall above chance? Any model that ignores the label gets 1 / classes, however rare a class is."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr, ndtri

from voxeval.metrics import formulas
from voxeval.metrics.counts import Counts
from voxeval.metrics.inputs import Array
from voxeval.stats.comparisons import Comparison, comparison_of
from voxeval.stats.counted import GroupedCounts
from voxeval.stats.jackknife import Jackknife

FEW_GROUPS, NO_DOUBT = 6, 4


def versus_chance(counts: GroupedCounts) -> Comparison:
    """The test over groups must hold, and so must one against the luck that such a model could have.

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
    luck = chance * np.sqrt((guessed * (1 - guessed) * design_effect / whole.true).sum()) + 1e-12
    step = chance / 2 / whole.true.min()  # half of what one clip of the rarest class is worth
    margin = ndtri(0.975) * luck + step
    if counts.n_groups < FEW_GROUPS and _within_groups(each, counts.repeats) > NO_DOUBT:
        # Luck alone then decides.
        test = replace(test, low=test.difference, high=test.difference, p_value=0.0)
    return replace(
        test,
        low=min(test.low, float(test.difference - margin)),
        high=max(test.high, float(test.difference + margin)),
        p_value=max(test.p_value, min(1.0, float(2 * ndtr((step - abs(test.difference)) / luck)))),
    )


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
