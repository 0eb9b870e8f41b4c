import numpy as np
import pytest
from scipy.stats import t as student
from scipy.stats import ttest_rel

from benchmarks.intervals.speakers import POPULATIONS
from voxeval import metrics, stats

EQUAL = POPULATIONS["equal speakers"]


def test_with_equal_speakers_it_is_the_paired_t_test_with_headroom():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(8), 20_000)
    a, b = (rng.random(len(groups)) < rng.uniform(low, 0.9, 8)[groups] for low in (0.7, 0.5))
    result = stats.compare(np.ones(len(groups), bool), a, b, groups=groups)
    expected = ttest_rel(a.reshape(8, -1).mean(axis=1), b.reshape(8, -1).mean(axis=1))
    headroom = np.sqrt(8 / 7)
    assert result.high - result.low == pytest.approx(
        np.ptp(expected.confidence_interval()) * headroom, abs=1e-4
    )
    assert result.p_value == pytest.approx(2 * student.sf(abs(expected.statistic) / headroom, 7), rel=1e-2)


@pytest.mark.parametrize("setting", POPULATIONS)
@pytest.mark.slow
def test_false_alarms(setting):
    rng = np.random.default_rng(0)
    samples = (POPULATIONS[setting].two_equal_models(rng, (6, 12, 24)[run % 3]) for run in range(1200))
    assert (
        np.mean([stats.compare(t, a, b, groups=groups).p_value < 0.05 for t, a, b, groups in samples]) <= 0.05
    )


def test_pairing_finds_what_overlapping_intervals_hide():
    rng = np.random.default_rng(0)
    groups, t, skill = EQUAL.speakers(rng, 24)
    a, b = EQUAL.predict(rng, t, skill), EQUAL.predict(rng, t, skill - 0.4)
    assert stats.interval(t, a, groups=groups).low < stats.interval(t, b, groups=groups).high
    forward, backward = stats.compare(t, a, b, groups=groups), stats.compare(t, b, a, groups=groups)
    assert forward.low > 0
    assert forward.p_value < 0.05
    assert backward.low == -forward.high
    assert backward.p_value == forward.p_value


def test_nothing_to_tell():
    t, p, groups = EQUAL.sample(np.random.default_rng(0), 6)
    assert stats.compare(t, p, p, groups=groups).p_value == 1
    assert stats.compare(t, t, p, groups=0 * groups).p_value == 1


def test_scores_can_be_compared():
    rng = np.random.default_rng(0)
    t = np.arange(600) % 2
    a, b = (t * gap + rng.normal(size=600) for gap in (2, 0.5))
    result = stats.compare(t, a, b, metric="roc_auc", groups=np.arange(600) // 50)
    assert result.low > 0
    assert result.difference == pytest.approx(metrics.roc_auc(t, a) - metrics.roc_auc(t, b))


def test_against_the_null_model():
    rng = np.random.default_rng(0)
    t, p, groups = EQUAL.sample(rng, 12)
    skilled = stats.compare_to_null(t, p, groups=groups)
    assert skilled.b == metrics.null_accuracy(t)
    assert skilled.low > 0
    guesses = (stats.compare_to_null(t, rng.permutation(p), groups=groups) for _ in range(200))
    assert np.mean([guess.low > 0 for guess in guesses]) <= 0.025
