"""What the registry's properties leave out: settings, long curves, edges and refusals."""

import inspect

import numpy as np
import pytest
from detection_definitions import DEFAULTS, DETECTION, NAMES, by_sklearn, exactly
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

from voxeval import InputError, metrics
from voxeval.errors import UndefinedMetricWarning
from voxeval.metrics import score_formulas
from voxeval.metrics.registry import lookup, needs_scores, settings_of
from voxeval.metrics.scores import read_scored
from voxeval.metrics.tradeoffs import RocCounts, convex_hull

RATES = st.sampled_from([0, 0.1, 0.25, 0.5, 1])
SETTINGS = {
    "p_target": st.sampled_from([0.01, 0.5, 0.95]),
    "c_miss": st.sampled_from([0.5, 1, 10]),
    "c_fa": st.sampled_from([0.5, 1, 10]),
    "false_alarm_rate": RATES,
    "miss_rate": RATES,
    "max_false_alarm_rate": RATES.filter(bool),
    "bins": st.sampled_from([1, 4, 10]),
    "k": st.integers(1, 3),
}


def close(expected):
    return pytest.approx(expected, rel=1e-12, abs=1e-12)


@pytest.mark.parametrize("name", NAMES)
@given(data=st.data())
def test_any_settings_agree_with_the_definition_and_with_scikit_learn(name, data):
    settings = {key: data.draw(SETTINGS[key]) for key in settings_of(name)}
    score = st.integers(-5, 5) if name in DETECTION else st.integers(0, 10).map(lambda n: n / 10)
    rows = [(0, data.draw(score), 1), (1, data.draw(score), 2)]
    rows += data.draw(st.lists(st.tuples(st.integers(0, 1), score, st.integers(0, 3)), max_size=20))
    t, s, w = map(np.array, zip(*rows, strict=True))
    expected, function = float(exactly(name, rows, **settings)), getattr(metrics, name)
    assert function(t, s, sample_weight=w, **settings) == close(expected)
    assert by_sklearn(name, t, s, w, **settings) == close(expected)
    assert function(t.repeat(w)[::-1], s.repeat(w)[::-1], **settings) == close(expected)
    assert function(1 - t, s, pos_label=0, sample_weight=w, **settings) == close(expected)
    if name in DETECTION:
        entry = lookup(f"{name}({', '.join(f'{key}={value}' for key, value in settings.items())})").formula
        assert entry.area(read_scored(t, s, sample_weight=w)) == close(expected)


@pytest.mark.parametrize("name", [*DETECTION, "equal_error_rate"])
@pytest.mark.parametrize(("rows", "digits"), [(700, 1), (3000, 9), (70_000, 3)])
def test_long_curves(name, rows, digits):
    rng = np.random.default_rng(rows)
    t = rng.random(rows) < 0.4
    s = (rng.normal(size=rows) + 2 * t).round(digits)
    value = getattr(metrics, name)(t, s)
    assert value == close(getattr(metrics, name)(t, s, sample_weight=np.ones(rows)))
    assert name not in DETECTION or value == close(by_sklearn(name, t, s))


def test_the_best_threshold_is_found_in_any_stretch():
    for cut in range(200):
        t, s = np.arange(260) < 200, np.append(np.arange(200), np.full(60, cut - 0.5))
        assert metrics.min_dcf(t, s, p_target=0.5) == close(cut / 200)


def test_one_late_violator_undoes_a_long_convex_stretch():
    tp, fp = np.append(0.0, np.arange(100, 0, -1)).cumsum(), np.arange(101.0)
    hull = convex_hull(RocCounts(np.append(tp, 1e6), np.append(fp, 101)))
    assert np.array(hull).tolist() == [[0, 1e6], [0, 101]]


def test_a_minimum_is_never_above_the_actual_cost_and_ignores_calibration():
    rng = np.random.default_rng(0)
    t = rng.random(200) < 0.5
    s = rng.normal(size=200) + 3 * t
    assert metrics.min_dcf(t, s) == metrics.min_dcf(t, np.exp(s)) <= metrics.act_dcf(t, s)
    assert metrics.min_cllr(t, s) == metrics.min_cllr(t, np.exp(s)) <= metrics.cllr(t, s)


def test_edges():
    assert metrics.cllr([1, 0], [-1000, 1000]) == close(1000 / np.log(2))
    assert metrics.cllr([1, 0], np.array([0, 0], np.uint8)) == 1
    assert metrics.act_dcf([1, 0, 0], [0, 0, -1], p_target=0.5) == 0.5  # the threshold itself accepts
    t, s = np.arange(101) == 100, np.append(np.arange(100), 70.5)
    assert metrics.miss_rate_at(t, s, false_alarm_rate=0.29) == 0
    assert metrics.false_alarm_rate_at(~t, -s, miss_rate=0.71) == 0
    edge = np.array([0.3, 0.25], np.float32)
    assert metrics.expected_calibration_error([1, 0], edge, bins=10) == pytest.approx(0.225)


@pytest.mark.parametrize("k", [1, 2, 4])
def test_top_k_without_ties_is_scikit_learns(k):
    rng = np.random.default_rng(0)
    t, s = rng.integers(6, size=100), rng.normal(size=(100, 6))
    assert metrics.top_k_accuracy(t, s, k=k) == close(sk.top_k_accuracy_score(t, s, k=k))


def test_two_columns_have_the_brier_score_of_one():
    assert metrics.brier_score([0, 1], [[0.5, 0.5], [0, 1]]) == metrics.brier_score([0, 1], [0.5, 1]) == 0.125


@pytest.mark.parametrize("name", DETECTION)
@pytest.mark.parametrize(("t", "w"), [([1, 1], None), ([0, 0], None), ([0, 1], [0, 1]), ([0, 1], [1, 0])])
def test_one_class_is_undefined(name, t, w):
    with pytest.warns(UndefinedMetricWarning, match="^A class has no positive") as caught:
        assert np.isnan(getattr(metrics, name)(t, [0.1, 0.2], sample_weight=w))
    assert [each.filename for each in caught] == [__file__]


def test_false_alarms_per_hour():
    t, p, seconds = ["word", "no", "no", "no"], ["no", "word", "word", "no"], [900, 600, 1200, 0]
    assert metrics.false_alarms_per_hour(t, p, seconds, pos_label="word") == 4
    assert metrics.false_alarms_per_hour(t, p, seconds, pos_label="no") == 4
    assert metrics.false_alarms_per_hour([0, 0], [0, 0], [1, 1]) == 0
    assert metrics.false_alarms_per_hour([0, 0], [1, 1], [1800, 1800]) == 2
    with pytest.warns(UndefinedMetricWarning, match="^The negative clips last no time") as caught:
        assert np.isnan(metrics.false_alarms_per_hour([1], [1], [5]))
    assert caught[0].filename == __file__


@pytest.mark.parametrize("name", NAMES)
def test_a_bare_name_has_the_functions_defaults(name):
    for function in (getattr(metrics, name), getattr(score_formulas, name)):
        parameters = inspect.signature(function).parameters
        assert all(parameters[key].default == DEFAULTS[key] for key in settings_of(name))


@pytest.mark.parametrize("name", NAMES)
def test_labels_name_the_columns(name):
    t, s = [0, 1, 2, 2], np.array([[0.98, 0.01, 0.01], [0.1, 0.8, 0.1], [0.1, 0.2, 0.7], [0.3, 0.1, 0.6]])
    function, settings = getattr(metrics, name), {"p_target": 0.4} if name == "act_dcf" else {}
    assert function(t, s[:, ::-1], labels=[2, 1, 0], **settings) == close(function(t, s, **settings))


def test_corners_keep_turns_and_ties():
    curve = RocCounts(np.array([0.0, 1, 2, 2, 2, 3, 4, 5, 6]), np.array([0.0, 0, 0, 1, 2, 3, 5, 5, 5]))
    assert np.array(curve.corners()).tolist() == [[0, 2, 2, 3, 4, 6], [0, 0, 2, 3, 5, 5]]


def test_the_declarations():
    assert not needs_scores("false_alarms_per_hour")
    for name in NAMES:
        assert lookup(name).takes == ("scores" if name in DETECTION else "all_scores")
        assert lookup(name).higher_is_better == (name in ("partial_auc", "top_k_accuracy"))
        assert lookup(name).bounds == (0, np.inf if name in ("act_dcf", "cllr", "brier_score") else 1)
    assert lookup("min_dcf()").formula is lookup("min_dcf").formula
    assert lookup(" min_dcf ( p_target = 0.5, c_fa=1e1, ) ").formula.leverage == (1, 10)
    assert score_formulas.miss_rate_at(0.05)[2:] == ((1, 5), True)
    assert score_formulas.false_alarm_rate_at(0)[2:] == ((250_000, 1), True)
    assert score_formulas.partial_auc(0.5)[2:] == ((0.5, 0.5), False)
    assert score_formulas.min_dcf(0.5)[2:] == score_formulas.min_cllr()[2:] == ((1, 1), True)
    assert score_formulas.act_dcf(0.5)[2:] == score_formulas.cllr()[2:] == ((1, 1), False)
    assert (score_formulas.brier_score().rare_loss, score_formulas.top_k_accuracy().rare_loss) == (1, None)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("min_dfc(c_fa=1)", "Did you mean 'min_dcf'"),
        (
            "min_dcf(ptarget=0.5)",
            r"^min_dcf\(ptarget=0.5\): There is no setting 'ptarget'. Did you mean 'p_t",
        ),
        ("min_dcf(p_target=1)", r"^min_dcf\(p_target=1\): p_target is 1. Use a share"),
        ("act_dcf(p_target=0)", "p_target is 0"),
        ("min_dcf(c_fa=ten)", "c_fa is 'ten'. Use a number above 0"),
        ("min_dcf(c_fa=inf)", "c_fa is inf"),
        ("act_dcf(c_fa=0)", "c_fa is 0"),
        ("min_dcf(c_miss=nan)", "c_miss is nan"),
        ("act_dcf(c_miss=-1)", "c_miss is -1"),
        ("min_dcf(0.5)", "'0.5' is not key=value. The keys are p_target, c_miss, c_fa"),
        ("min_dcf(c_fa=1, c_fa=2)", "c_fa is given twice"),
        ("min_dcf(c_fa=1", "one pair of brackets"),
        ("min_dcf(c_fa=1)x", "one pair of brackets"),
        ("eer(k=1)", "eer has no settings"),
        ("miss_rate_at(false_alarm_rate=5)", "from 0 to 1"),
        ("false_alarm_rate_at(miss_rate=-0.1)", "from 0 to 1"),
        ("partial_auc(max_false_alarm_rate=0)", "above 0"),
        ("top_k_accuracy(k=1.5)", "whole number"),
        ("expected_calibration_error(bins=0)", "whole number"),
    ],
)
def test_bad_settings(name, message):
    with pytest.raises(InputError, match=message):
        lookup(name)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: metrics.min_dcf([0, 1], [0, 1], c_fa="1"), "c_fa is '1'"),
        (lambda: metrics.top_k_accuracy([0, 1], [0, 1], k=True), "k is True"),
        (lambda: metrics.top_k_accuracy([0, 1], [0, 2]), "Row 1 of y_score "),
        (lambda: metrics.brier_score([0, 1], [0, 2]), "Row 1 of y_probability "),
        (lambda: metrics.expected_calibration_error([0, 1], [[1, 1], [0, 1]]), "Row 0 of y_probability "),
        (lambda: metrics.cllr(["a", "b"], [0, 1]), "pos_label"),
        (lambda: metrics.register("min_dcf", max), "built-in"),
        (lambda: metrics.false_alarms_per_hour([0, 1], [0, 2], [1, 1]), "two classes, but there are 0, 1, 2"),
        (lambda: metrics.false_alarms_per_hour([0, 1], [0, 1], [1, -1]), "^seconds must hold one duration"),
        (lambda: metrics.false_alarms_per_hour([0, 1], [0, 1], np.ones((2, 2))), "^seconds must hold one"),
        (lambda: metrics.false_alarms_per_hour([0, 1], [0, 1], [1]), "but seconds has 1"),
        (lambda: metrics.false_alarms_per_hour([0, 1], [0, 1], [1, np.nan]), "^seconds is missing"),
        (lambda: metrics.false_alarms_per_hour(np.eye(2), np.eye(2), [1, 1]), "^y_true looks like one-hot"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()
