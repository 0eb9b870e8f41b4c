"""What mean average precision do scores get that know nothing? Set them beside other clips' tags, and see.

That is more than the share of positives: a positive counts itself among the hits, and a group whose
clips share their tags and their scores rises as one. So whole groups swap their tags.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from voxeval.metrics import steps
from voxeval.metrics.inputs import Array, Floats
from voxeval.stats.chance import FEW_GROUPS, NO_DOUBT, decided_within_groups
from voxeval.stats.comparisons import Comparison, comparison_of, within_bounds
from voxeval.stats.jackknife import Jackknife

_DRAWS = 199  # with the model itself 200, among whose 4 best a useless one is in 2% of runs


def permutation_test(
    model: Jackknife, truth: Array, scores: Array, groups: Array, confidence: float = 0.95
) -> Comparison:
    """Compare the mean average precision, ``model``, with that of the same scores beside other clips' tags.

    The gain must hold over groups, and also exceed what such scores could get by chance.
    """
    if math.isnan(model.value):
        return comparison_of(model, model, confidence=confidence)
    draws = permuted_precisions(truth, scores, groups)
    if not len(draws):  # every draw thinned out the few positives of a very large group
        draws = np.array([model.value])
    test = comparison_of(model, model.constant(float(draws.mean())), confidence=confidence)
    return _against_draws(test, draws)


def permuted_precisions(truth: Array, scores: Array, groups: Array) -> Floats:
    """Return the mean average precision of each draw that leaves some clip a tag."""
    ranks = np.concatenate([_rows_as_high(column) for column in steps.columns(scores)])
    order = _by_content(truth, ranks, groups)
    tags, counts = np.flatnonzero(truth) % truth.shape[1], np.count_nonzero(truth, axis=1)
    # Each draw reads the ranks row by row, which is several times as fast if they are stored so, and narrow.
    by_row = ranks.astype(np.min_scalar_type(len(truth))).reshape(truth.shape[::-1]).T.ravel()
    ends, values = counts.cumsum(), []
    for donors in _donors(groups, order):
        taken = counts[donors]
        row_starts = np.arange(0, truth.size, truth.shape[1]).repeat(taken)
        if len(row_starts):
            given = tags.take(np.arange(len(row_starts)) + (ends[donors] - taken.cumsum()).repeat(taken))
            values.append(_mean_average_precision(given, by_row.take(row_starts + given), len(truth)))
    return np.array(values)


def _against_draws(test: Comparison, draws: Floats) -> Comparison:
    """Widen the test over groups to the range of the draws. With too few groups to swap, they alone decide."""
    highest = np.quantile(np.append(draws, test.a), (1 + test.confidence) / 2, method="higher")
    margin = max(float(highest) - test.b, 0) + 1e-12
    gain, spread = test.difference, float(draws.std()) + 1e-12
    if test.n_groups < FEW_GROUPS and gain > NO_DOUBT * spread:
        test = decided_within_groups(test, float(2 * ndtr(-gain / spread)))
    as_far = min(np.sum(draws >= test.a - 1e-12), np.sum(draws <= test.a + 1e-12))
    widened = replace(
        test,
        low=min(test.low, gain - margin),
        high=max(test.high, gain + margin),
        p_value=max(test.p_value, min(1.0, float(2 * (1 + as_far) / (1 + len(draws))))),
    )
    return within_bounds(widened)


def _by_content(truth: Array, ranks: Array, groups: Array) -> Array:
    """Order the rows by group and then by what they hold, whatever the order of the rows and of the tags."""
    by_tag = ranks.reshape(truth.shape[::-1])
    rows, tags = np.nonzero(truth)
    own = by_tag[tags, rows].astype(np.float64)
    of_tags = (np.bincount(rows, weights, len(truth)) for weights in (own, own * truth.sum(axis=0)[tags]))
    keys = [*of_tags, np.einsum("ij,ij->j", by_tag, by_tag, dtype=np.int64), by_tag.sum(axis=0), groups]
    # Coarse scores tie in all those sums. A weight for each tag, hashed from its rows, tells such rows apart.
    hashes = np.sin(sum(key * np.sqrt(2 + at) for at, key in enumerate(keys)))
    weights = np.einsum("ij,j->i", by_tag, hashes) + np.bincount(tags, np.cos(hashes)[rows], len(by_tag))
    weighted = np.bincount(rows, weights[tags], len(truth)), np.einsum("i,ij->j", weights, by_tag)
    return np.lexsort((*weighted, *keys))


def _donors(groups: Array, order: Array) -> Iterator[Array]:
    """For each draw, yield the row whose tags each row gets. ``order`` sorts the rows by their group."""
    random, sizes = np.random.default_rng(0), np.bincount(groups)
    starts, positions = sizes.cumsum() - sizes, order.argsort()
    places = positions - starts[groups]
    for _ in range(_DRAWS):
        # Speakers often record the same items in the same order, so a row's place in its group must mean nothing.
        shuffled = (groups + random.random(len(groups))[positions]).argsort()
        if len(sizes) < FEW_GROUPS:  # stay within each, where knowing the voice cannot help
            yield shuffled[starts[groups] + places]
        else:  # a group of another size is stretched or thinned to fit
            other = random.permutation(len(sizes))[groups]
            offsets = random.integers(sizes)[other]
            yield shuffled[starts[other] + (places * sizes[other] + offsets) // sizes[groups]]


def _rows_as_high(column: Array) -> Array:
    order, ranks = column.argsort(), np.empty(len(column), np.int32)
    ranked = column[order]
    ranks[order] = len(column) - _run_starts(ranked)
    return ranks


def _mean_average_precision(tags: Array, ranks: Array, n_rows: int) -> float:
    """Take each positive's tag, and the number of rows that score as high for that tag."""
    support = np.bincount(tags)
    firsts = np.arange(len(support)) * (n_rows + 1)
    keys = np.sort(
        (firsts[tags] + ranks).astype(np.min_scalar_type(firsts[-1] + n_rows))
    )  # narrow keys sort faster
    ranks, before = keys - firsts.repeat(support), (support.cumsum() - support).repeat(support)
    hits = len(keys) - _run_starts(keys[::-1])[::-1] - before
    return float(np.sum(hits / (ranks * support.repeat(support))) / np.count_nonzero(support))


def _run_starts(ranked: Array) -> Array:
    """Return where each value's run of equal values starts."""
    is_new = np.append(True, ranked[1:] != ranked[:-1])
    return np.maximum.accumulate(np.arange(len(ranked)) * is_new)
