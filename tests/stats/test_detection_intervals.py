from functools import partial

import numpy as np
import pytest
from detection_definitions import DETECTION
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2
from sklearn import metrics as sk

from benchmarks.intervals.detectors import CLASSIFIERS, DETECTORS, STREAMS, coverage
from voxeval import InputError, metrics, stats
from voxeval.metrics.registry import lookup
from voxeval.metrics.scores import Scored
from voxeval.stats.false_alarms import jackknife_false_alarms
from voxeval.stats.intervals import interval_of
from voxeval.stats.scores import jackknife_scores

RANKED = [*DETECTION, "equal_error_rate", "roc_auc", "average_precision"]


def trials(groups=12):
    return DETECTORS["EER 15%, 40 clips a group"].sample(np.random.default_rng(0), groups).values()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(st.lists(st.tuples(st.booleans(), st.integers(-4, 4), st.integers(0, 3)), min_size=1, max_size=25))
def test_subtracting_counts_equals_ranking_anew(rows):
    t, s, groups = map(np.array, zip(*rows, strict=True))
    groups = np.unique(groups, return_inverse=True)[1]
    rests = [groups != group for group in range(-1, groups.max() + 1)]
    for formula in (lookup(name).formula for name in RANKED):
        jackknife = jackknife_scores(formula, Scored(t, s, None), groups)
        expected = [formula.area(Scored(t[rest], s[rest], None)) if rest.any() else np.nan for rest in rests]
        assert [jackknife.value, *jackknife.left_out] == pytest.approx(expected, nan_ok=True)


def test_the_shared_sort_notices_any_change():
    t, s, groups = trials()
    for column in (t, s, groups):
        stats.interval(t, s, metric="min_cllr", groups=groups)
        column[:] = np.roll(column, 7)
        jackknife = jackknife_scores(lookup("min_cllr").formula, Scored(t, s, None), groups)
        assert jackknife.left_out[0] == pytest.approx(metrics.min_cllr(t[groups > 0], s[groups > 0]))


@pytest.mark.parametrize("name", DETECTION)
def test_pos_label(name):
    t, s, groups = trials()
    named = stats.interval(np.where(t, "a", "b"), s, metric=name, groups=groups, pos_label="a")
    assert named == stats.interval(t, s, metric=name, groups=groups)


def test_likelihood_ratios_are_pooled_over_folds():
    t, s, groups = trials()
    assert stats.interval(t, s, metric="cllr", folds=groups) == stats.interval(t, s, metric="cllr")


@pytest.mark.parametrize("events", [0, 1, 3])
def test_few_independent_events_get_about_poissons_limits(events):
    jackknife = jackknife_false_alarms(np.arange(1000) < events, np.full(1000, 36.0), np.arange(1000))
    result = interval_of(jackknife, lookup("false_alarms_per_hour").bounds)
    low = chi2.ppf(0.025, 2 * events) / 20 if events else 0
    expected = events / 10, low, chi2.ppf(0.975, 2 * events + 2) / 20
    assert (result.value, result.low, result.high) == pytest.approx(expected, rel=0.02)


@pytest.mark.filterwarnings("error")
def test_a_rate_in_a_burst_in_one_group_or_in_no_time():
    def rate(predicted, groups, truth=0):
        options = {"metric": "false_alarms_per_hour", "groups": groups, "seconds": [60] * 120}
        return stats.interval([truth] * 120, predicted, **options)

    rows = np.arange(120)
    assert rate(rows < 6, rows // 10).high > 2 * rate(rows < 6, rows % 12).high
    assert rate(rows < 6, rows * 0).high == np.inf
    assert str(rate(rows < 6, None, truth=1)) == "undefined"


def test_the_calibration_errors_interval_reaches_0_only_for_a_calibrated_model():
    for population, reaches in (("6 classes, calibrated", True), ("6 classes, overconfident", False)):
        rows = CLASSIFIERS[population].sample(np.random.default_rng(0), 60)
        assert (stats.interval(**rows, metric="expected_calibration_error").low == 0) == reaches


def test_our_own_functions_stand_for_their_names():
    t, s, groups = trials()
    for function, name in ((metrics.cllr, "cllr"), (partial(metrics.min_dcf, c_fa=0.1), "min_dcf(c_fa=0.1)")):
        assert stats.interval(t, s, metric=function, groups=groups) == stats.interval(
            t, s, metric=name, groups=groups
        )


def test_any_function_of_labels():
    t, s, groups = trials()
    for call, outputs in (
        (stats.interval, [s > 0]),
        (stats.compare, [s > 0, s > 1]),
        (stats.compare_to_null, [s > 0]),
    ):
        given, named = (
            call(t, *outputs, metric=each, groups=groups) for each in (sk.accuracy_score, "accuracy")
        )
        assert given.to_dict() == pytest.approx(named.to_dict())


def test_any_function_of_scores_or_ratings():
    t, s, groups = trials()
    options = {"groups": groups, "pos_label": "a"}
    given, named = (
        stats.compare_to_null(np.where(t, "a", "b"), s, metric=each, **options)
        for each in (sk.roc_auc_score, "roc_auc")
    )
    assert given.to_dict() == pytest.approx(named.to_dict())
    result = stats.interval([0.5, 0.5, 0.5, 4], [1.0, 1.5, 1.5, 5], metric=sk.mean_absolute_error)
    assert result.value < 1 < result.high


def test_the_null_of_scores_knows_only_the_shares():
    t, p = [0, 0, 0, 1] * 10, [0.1, 0.1, 0.2, 0.9] * 10
    assert stats.compare_to_null(t, p, metric="cllr").b == pytest.approx(1)
    assert stats.compare_to_null(t, p, metric="brier_score").b == pytest.approx(0.25 * 0.75)
    assert stats.compare_to_null([0, 0, 1, 2], np.eye(3)[[0, 0, 1, 2]], metric="top_k_accuracy(k=1)").b == 0.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": 3}, "name or a function"),
        ({"metric": "false_alarms_per_hour"}, "needs seconds"),
        ({"seconds": [1, 1]}, "no other metric"),
        ({"metric": sk.jaccard_score, "pos_label": 0}, "functools.partial"),
        ({"metric": sk.jaccard_score, "folds": [0, 1]}, "Leave folds out"),
        ({"metric": sk.confusion_matrix, "groups": [0, 0]}, "Return one number"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        stats.interval([0, 1], [0, 1], **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("population", "name"),
    [
        *((DETECTORS["EER 15%, 40 clips a group"], name) for name in DETECTION),
        (CLASSIFIERS["6 classes, calibrated"], "expected_calibration_error"),
        (CLASSIFIERS["6 classes, overconfident"], "brier_score"),
        (CLASSIFIERS["6 classes, overconfident"], "top_k_accuracy"),
        (STREAMS["3 an hour, in bursts"], "false_alarms_per_hour"),
    ],
)
def test_coverage(population, name):
    for covered, _ in coverage(population, name, (12, 24), 600, np.random.default_rng(1)):
        assert covered >= 0.92
