"""scikit-learn's keywords mean the same here."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn import metrics as sk
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from voxeval import metrics
from voxeval.errors import UndefinedMetricWarning

pytestmark = pytest.mark.filterwarnings("ignore")


def close(expected):
    return pytest.approx(expected, abs=1e-12, rel=0, nan_ok=True)


def columns(*cells):
    return st.lists(st.tuples(*cells), min_size=2, max_size=12).map(
        lambda rows: list(map(list, zip(*rows, strict=True)))
    )


label, weight = st.integers(0, 3), st.sampled_from([0.5, 1, 2])
chosen = st.none() | st.lists(st.integers(0, 4), min_size=1, unique=True)
indicators = st.lists(st.integers(0, 1), min_size=5, max_size=5)
zero_division = st.sampled_from(["warn", 0, 1, np.nan])


def check_ratios(t, p, beta, **options):
    expected = sk.precision_recall_fscore_support(t, p, beta=beta, **options)
    assert metrics.precision(t, p, **options) == close(expected[0])
    assert metrics.recall(t, p, **options) == close(expected[1])
    assert metrics.fbeta(t, p, beta=beta, **options) == close(expected[2])
    assert metrics.f1(t, p, **options) == close(sk.f1_score(t, p, **options))


@pytest.mark.parametrize("average", ["micro", "macro", "weighted", None])
@given(columns(label, label, weight), chosen, zero_division, st.sampled_from([0, 0.5, 3, np.inf]))
def test_labels_and_zero_division(average, rows, labels, zero, beta):
    check_ratios(*rows[:2], beta, average=average, labels=labels, zero_division=zero, sample_weight=rows[2])


@pytest.mark.parametrize("average", ["micro", "macro", "weighted", "samples", None])
@given(columns(indicators, indicators, weight), chosen, zero_division, st.booleans())
def test_indicator_rows(average, rows, labels, zero, weighted):
    t, p, w = np.array(rows[0]), np.array(rows[1]), rows[2] if weighted else None
    check_ratios(t, p, 2, average=average, labels=labels, zero_division=zero, sample_weight=w)
    assert metrics.accuracy(csr_array(t), csr_array(p), sample_weight=w) == close(
        sk.accuracy_score(t, p, sample_weight=w)
    )


def test_more_of_indicator_rows():
    t, p, w = [[1, 0], [1, 0], [1, 1], [0, 1]], [[1, 0], [1, 1], [1, 1], [1, 1]], [1, 1, 1, 5]
    assert metrics.specificity(t, p, average=None).tolist() == [0, 0.5]
    assert metrics.support(t) == {0: 3, 1: 2}
    assert metrics.null_accuracy(t) == 0.5
    assert metrics.null_accuracy(t, sample_weight=w) == 5 / 8
    assert metrics.classification_report(t, p, sample_weight=w).accuracy == 0.25


@pytest.mark.parametrize(
    ("metric", "t", "p"),
    [
        (metrics.specificity, "aa", "aa"),
        (metrics.false_positive_rate, "aa", "aa"),
        (metrics.false_negative_rate, "bb", "bb"),
        (metrics.recall, "bb", "bb"),
        (metrics.precision, "ab", "bb"),
        (metrics.f1, "bb", "bb"),
        (lambda t, p, **options: metrics.fbeta(t, p, beta=2, **options), "bb", "bb"),
    ],
)
def test_zero_over_zero(metric, t, p):
    with pytest.warns(
        UndefinedMetricWarning, match="^The metric is 0/0 .* to 0. Choose the value with zero_division.$"
    ):
        assert metric(list(t), list(p), pos_label="a") == 0
    assert metric(list(t), list(p), pos_label="a", zero_division=1) == 1
    assert metric(list(t), list(p), labels=["a"], average=None, zero_division=1).tolist() == [1]


def test_defaults_are_binary_with_1_positive():
    t, p = [1, 1, 2, 2, 2], [1, 1, 1, 2, 2]
    values = [
        each(t, p) for each in (metrics.specificity, metrics.false_positive_rate, metrics.false_negative_rate)
    ]
    assert [*values, metrics.fbeta(t, p, beta=0), metrics.precision(t, p)] == [2 / 3, 1 / 3, 0, 2 / 3, 2 / 3]
    assert metrics.recall(t, p, average="macro", pos_label=None) == close(5 / 6)


def test_options_of_harmonic_macro_f():
    t, p = [0, 0, 0, 1, 2], [0, 1, 1, 1, 1]
    assert metrics.fbeta_harmonic_macro(t, p, beta=0, labels=[0, 2], zero_division=1) == 1
    with pytest.warns(UndefinedMetricWarning):
        assert metrics.fbeta_harmonic_macro(t, p, beta=0, labels=[0, 2]) == 0.5


def test_support_and_null_accuracy():
    assert metrics.support(list("aab"), labels=list("cb"), sample_weight=[1, 1, 3]) == {"c": 0, "b": 3}
    assert metrics.null_accuracy(list("aab"), sample_weight=[1, 1, 3]) == 0.6
    assert repr(metrics.support([True, False, True])) == repr(metrics.support(np.array([True, False, True])))


@given(columns(label, label, weight), chosen, st.sampled_from([None, "linear", "quadratic"]))
def test_kappa_and_the_matrix(rows, labels, weights):
    t, p, w = rows
    options = {"labels": labels and list(dict.fromkeys([*labels, t[0]])), "sample_weight": w}
    assert np.array_equal(metrics.confusion_matrix(t, p, **options), sk.confusion_matrix(t, p, **options))
    assert metrics.cohen_kappa(t, p, weights=weights, **options) == close(
        sk.cohen_kappa_score(t, p, weights=weights, **options)
    )


@given(columns(label, label, weight), chosen, zero_division)
def test_report(rows, labels, zero):
    t, p, w = rows
    options = {"labels": labels, "sample_weight": w, "zero_division": zero}
    report = metrics.classification_report(t, p, **options)
    assert (
        close(np.array(sk.precision_recall_fscore_support(t, p, **options)))
        == np.array(list(report.values())).T
    )
    for average, row in report.averages.items():
        assert row[:3] == close(sk.precision_recall_fscore_support(t, p, average=average, **options)[:3])


def test_the_report_as_text_and_as_a_dict():
    with pytest.warns(UndefinedMetricWarning):
        report = metrics.classification_report(["macro", "b"], ["b", "b"])
    assert repr(report).splitlines()[:4] == [
        "class       precision  recall     f1  support",
        "b               0.500   1.000  0.667        1",
        "macro           0.000   0.000  0.000        1",
        "(micro)         0.500   0.500  0.500        2",
    ]
    as_dict = report.to_dict()
    assert as_dict["classes"]["macro"] == {"precision": 0, "recall": 0, "f1": 0, "support": 1}
    assert list(as_dict["averages"]) == ["micro", "macro", "weighted"]
    assert as_dict["accuracy"] == 0.5
    assert len(report) == 2


@given(columns(st.sampled_from("ab"), st.integers(0, 6), st.sampled_from([0, 0.5, 2])), st.booleans())
def test_curves(rows, weighted):
    t, s, w = [*"ab", *rows[0]], [3, 2, *rows[1]], [1, 1, *rows[2]]
    options = {"pos_label": "a", "sample_weight": w if weighted else None}
    wide = np.column_stack([np.zeros(len(s)), s])
    for name, extra in [
        ("roc", {}),
        ("roc", {"drop_intermediate": False}),
        ("precision_recall", {}),
        ("det", {}),
    ]:
        expected = getattr(sk, f"{name}_curve")(t, s, **options, **extra)
        curve = getattr(metrics, f"{name}_curve")(t, wide, labels=["b", "a"], **options, **extra)
        assert list(curve) == [close(column) for column in expected]


@pytest.mark.parametrize("average", ["micro", "weighted", None])
@pytest.mark.parametrize("w", [None, np.arange(30) % 4])
def test_averages_of_scores(average, w):
    t, s = np.arange(30) % 5 % 3, np.random.default_rng(0).dirichlet([1, 1, 1], 30)
    options = {"average": average, "sample_weight": w}
    assert metrics.roc_auc(t, s, **options) == close(sk.roc_auc_score(t, s, multi_class="ovr", **options))
    assert metrics.average_precision(t, s, **options) == close(sk.average_precision_score(t, s, **options))


def test_undefined_scores_are_nan():
    for metric, t in [*((metrics.roc_auc, t) for t in ([0, 0], [1, 1])), (metrics.average_precision, [0, 0]),
                      *((metrics.equal_error_rate, t) for t in ([0, 0], [1, 1]))]:  # fmt: skip
        for w in (None, [1, 2]):
            with pytest.warns(
                UndefinedMetricWarning, match=r"^A class has no positive .* \(NaN\)\.$"
            ) as caught:
                assert np.isnan(metric(t, [0.1, 0.2], sample_weight=w))
            assert len(caught) == 1
    assert metrics.average_precision([1, 1], [0.1, 0.2]) == 1
    assert metrics.precision_recall_curve([1, 1], [0.1, 0.2]).precision.tolist() == [1, 1, 1]
    absent = {"y_true": [0, 1], "y_score": np.eye(3)[:2], "labels": [0, 1, 2]}
    assert np.isnan(metrics.roc_auc(**absent))
    assert metrics.roc_auc(**absent, average="weighted") == 1
    assert metrics.equal_error_rate(**absent, average=None) == close([0, 0, np.nan])


def test_scores_keep_their_own_precision():
    assert metrics.roc_auc([0, 1], [2**60, 2**60 + 1]) == metrics.roc_auc([-1, 1], [False, True]) == 1
    assert metrics.roc_auc([0, 5], np.array([1, 1 + 1e-9], object)) == 1
    assert metrics.log_loss([1], np.zeros(1, np.float32)) == close(23 * np.log(2))
    assert metrics.log_loss([0, 1], [1, 1]) == close(26 * np.log(2))
    assert metrics.log_loss([1], [1.0]) == pytest.approx(2**-52, rel=1e-3, abs=0)
    assert metrics.log_loss([0, 1, 2], [[0.333] * 3] * 3) == close(-np.log(0.333))
    assert metrics.hinge_loss([0, 1], np.array([2, 3], np.uint8)) == 1.5
    assert metrics.hinge_loss(["a"], [-1.0], pos_label="b") == 0


@pytest.mark.parametrize(
    ("metric", "options", "theirs"),
    [
        (metrics.f1, {"average": "macro"}, "f1_macro"),
        (metrics.accuracy, {}, "accuracy"),
        (metrics.roc_auc, {"response_method": "predict_proba", "pos_label": "a"}, "roc_auc"),
        (metrics.roc_auc, {"response_method": "decision_function", "pos_label": "a"}, "roc_auc"),
        (
            metrics.log_loss,
            {"response_method": "predict_proba", "pos_label": "b", "greater_is_better": False},
            "neg_log_loss",
        ),
    ],
)
def test_make_scorer(metric, options, theirs):
    features, codes = make_classification(60, random_state=0)
    data = LogisticRegression(), features, np.array(["a", "b"])[codes]
    assert cross_val_score(*data, scoring=sk.make_scorer(metric, **options)) == close(
        cross_val_score(*data, scoring=theirs)
    )
