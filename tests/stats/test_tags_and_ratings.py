"""The shortcuts of the jackknives give what scoring anew would, and the null test tells skill from luck."""

import math

import numpy as np
import pytest

from benchmarks.intervals import coverage_of_tags_and_ratings as simulated
from voxeval.metrics.ratings import RATING_FORMULAS
from voxeval.metrics.registry import lookup
from voxeval.metrics.tags import TAG_FORMULAS
from voxeval.stats import compare_to_null, permutation
from voxeval.stats.intervals import interval_of
from voxeval.stats.jackknife import recomputed
from voxeval.stats.ratings import jackknife_ratings
from voxeval.stats.tags import jackknife_tags

pytestmark = pytest.mark.filterwarnings("error")


def table(seed, n_tags, n_groups, skill=1.0, n_rows=150):
    random = np.random.default_rng(seed)
    truth = random.random((n_rows, n_tags)) < np.geomspace(0.3, 0.003, n_tags)
    groups = random.permutation(
        np.append(np.arange(n_groups), random.integers(n_groups, size=n_rows))[:n_rows]
    )
    return truth, (skill * truth + random.normal(size=truth.shape)).round(1), groups


def versus_chance(truth, scores, groups):
    return compare_to_null(truth, scores, metric="mean_average_precision", groups=groups)


def assert_same(jackknife, expected):
    assert jackknife.value == pytest.approx(expected.value, abs=1e-12)
    assert jackknife.left_out == pytest.approx(expected.left_out, abs=1e-12, nan_ok=True)
    assert (jackknife.sizes.tolist(), jackknife.n_groups) == (expected.sizes.tolist(), expected.n_groups)


@pytest.mark.parametrize("name", TAG_FORMULAS)
@pytest.mark.parametrize(("n_tags", "n_groups"), [(1, 5), (20, 7), (3, 150), (3, 1)])
def test_a_jackknife_of_tags_is_that_of_scoring_anew(name, n_tags, n_groups):
    metric, (truth, scores, groups) = TAG_FORMULAS[name], table(0, n_tags, n_groups)
    outputs = scores if lookup(name).needs_scores else scores > 1
    jackknife = jackknife_tags(metric, truth, outputs, groups)
    assert_same(jackknife, recomputed(lambda rows: metric.of_rows(truth[rows], outputs[rows]), groups))
    interval = interval_of(jackknife, lookup(name).bounds)
    assert lookup(name).bounds[0] <= interval.low <= interval.value <= interval.high <= lookup(name).bounds[1]


@pytest.mark.parametrize("name", TAG_FORMULAS)
def test_tags_without_positives_are_undefined_and_perfect_ones_uncertain(name):
    metric, (truth, _, groups) = TAG_FORMULAS[name], table(0, 3, 8)
    assert math.isnan(
        interval_of(jackknife_tags(metric, truth & False, truth, groups), lookup(name).bounds).low
    )
    perfect = interval_of(jackknife_tags(metric, truth, truth, groups), lookup(name).bounds)
    assert perfect.low < perfect.value == lookup(name).bounds[1]


@pytest.mark.parametrize("name", RATING_FORMULAS)
def test_a_jackknife_of_ratings_is_that_of_scoring_anew(name):
    metric, (_, scores, groups) = RATING_FORMULAS[name], table(0, 2, 9)
    true, predicted = scores[:, 0], scores.sum(axis=1)
    expected = recomputed(lambda rows: metric.of_rows(true[rows], predicted[rows]), groups)
    assert_same(jackknife_ratings(metric, true, predicted, groups), expected)


@pytest.mark.parametrize("n_groups", [3, 8, 150])
def test_a_draw_is_the_mean_average_precision_of_other_clips_tags(n_groups):
    truth, scores, groups = table(1, 6, n_groups)
    formula = TAG_FORMULAS["mean_average_precision"].of_rows
    ranks = np.concatenate([permutation._rows_as_high(column) for column in scores.T])
    order = permutation._by_content(truth, ranks, groups)
    expected = [formula(truth[donors], scores) for donors in permutation._donors(groups, order)]
    assert permutation.permuted_precisions(truth, scores, groups) == pytest.approx(expected)


@pytest.mark.parametrize("n_groups", [1, 3, 12, 150])
def test_skill_beats_chance_and_noise_does_not(n_groups):
    assert versus_chance(*table(2, 4, n_groups, skill=3)).low > 0
    truth, scores, groups = table(2, 4, n_groups, skill=0)
    for useless in (scores, np.zeros_like(scores)):
        test = versus_chance(truth, useless, groups)
        assert test.low < 0 < test.high
        assert test.p_value > 0.05
    assert math.isnan(versus_chance(truth & False, scores, groups).low)


def test_a_voice_that_holds_every_positive_is_no_evidence():
    groups = np.arange(8).repeat(20)
    truth = (groups == 0)[:, None]
    assert versus_chance(truth, truth * 1.0, groups).low <= 0


def test_one_positive_in_a_very_large_group_is_no_evidence():
    groups = np.append(np.zeros(3000, int), np.arange(3000))
    truth = (np.arange(6000) == 7)[:, None]
    assert versus_chance(truth, truth * 1.0, groups).low <= 0


def test_the_room_of_unbounded_scores_has_no_part_in_comparisons():
    truth, scores, groups = table(0, 2, 9, skill=2)
    for jackknife in (
        jackknife_tags(TAG_FORMULAS["d_prime"], truth, scores, groups),
        jackknife_ratings(RATING_FORMULAS["mean_absolute_error"], *scores.T, groups),
    ):
        assert jackknife.variance > jackknife._replace(least_variance=0).variance
        assert jackknife.minus(jackknife).variance == 0


def test_mean_average_precision_leaves_room_for_its_optimism_only_with_few_positives():
    metric = TAG_FORMULAS["mean_average_precision"]
    few, many = (jackknife_tags(metric, *table(0, 20, 12, n_rows=rows)) for rows in (150, 20_000))
    assert few.value - few.allowance.below < many.value < few.value
    assert many.allowance.below < 0.01


@pytest.mark.slow
@pytest.mark.parametrize("title", [*simulated.TAGS, *simulated.RATINGS])
def test_coverage(title):
    if title in simulated.TAGS:
        cells = simulated.coverage(simulated.TAGS[title], TAG_FORMULAS, jackknife_tags, 1000)
    else:
        cells = simulated.coverage(simulated.RATINGS[title], RATING_FORMULAS, jackknife_ratings, 1000)
    assert min(covered for cell in cells for covered, _ in cell.values()) >= 0.92


@pytest.mark.slow
@pytest.mark.parametrize("title", simulated.USELESS)
def test_a_useless_model_seldom_beats_chance(title):
    assert simulated.passes(simulated.USELESS[title], 12, 200) <= 0.025
