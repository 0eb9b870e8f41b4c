"""The metrics of tags against scikit-learn, SciPy and their plain definitions."""

import math
import warnings
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import norm
from sklearn import metrics as sk

from voxeval.errors import InputError, UndefinedMetricWarning
from voxeval.metrics import average_precision, roc_auc, steps, tagwise
from voxeval.metrics.registry import lookup
from voxeval.metrics.tags import TAG_FORMULAS, average_precisions, d_prime, lwlrap, tag_f1

pytestmark = pytest.mark.filterwarnings("ignore::voxeval.errors.UndefinedMetricWarning")
AVERAGES = ["macro", "weighted", "micro", None]
Y, S = [[1, 0, 0], [0, 1, 0]], [[0.9, 0.8, 0.1], [0.2, 0.7, 0.3]]


@st.composite
def tables(draw, fewest_tags=2):
    shape = draw(st.integers(1, 10)), draw(st.integers(fewest_tags, 4))
    scores = draw(arrays(np.float64, shape, elements=st.integers(-2, 6), fill=st.nothing())) / 4
    return draw(arrays(bool, shape, fill=st.nothing())), scores


def close(expected):
    return pytest.approx(expected, abs=1e-12, nan_ok=True)


def mean(values):
    values = [value for value in values if value is not None]
    return sum(values, Fraction()) / len(values) if values else None


def precisions(truth, scores):
    return [Fraction(int(truth[scores >= s].sum()), int((scores >= s).sum())) for s in scores[truth]]


def wins(truth, scores):
    return [Fraction(int(p > n) + int(p >= n), 2) for p in scores[truth] for n in scores[~truth]]


def ratio(name, truth, decisions):
    true, predicted = int(truth.sum()), int(decisions.sum())
    below = {"recall": true, "precision": predicted, "f1": Fraction(true + predicted, 2)}[name]
    return Fraction(int((truth & decisions).sum())) / below if true and below else None


def defined(name, truth, outputs):
    tags = list(zip(truth.T, outputs.T, strict=True))
    if name == "mean_average_precision":
        return mean(mean(precisions(*tag)) for tag in tags)
    if name in ("roc_auc", "d_prime"):
        auc = mean(mean(wins(*tag)) for tag in tags)
        return auc if auc is None or name == "roc_auc" else math.sqrt(2) * norm.ppf(float(auc))
    if name == "lwlrap":
        return mean(each for clip in zip(truth, outputs, strict=True) for each in precisions(*clip))
    kind, average = name.split("_")
    if average == "micro":
        return ratio(kind, truth, outputs)
    return mean(ratio(kind, *tag) or 0 for tag in tags if tag[0].any())


@pytest.mark.parametrize("name", TAG_FORMULAS)
@given(tables(fewest_tags=1), st.randoms(use_true_random=False))
def test_the_definition_in_any_order_of_rows_and_tags(name, table, random):
    metric, (truth, scores) = TAG_FORMULAS[name], table
    outputs = scores if lookup(name).needs_scores else scores >= 0.5
    exact = defined(name, truth, outputs)
    order = np.ix_(*(random.sample(range(size), size) for size in truth.shape))
    value = metric.of_rows(truth[order], outputs[order])
    assert value == close(math.nan if exact is None else float(exact))
    assert math.isnan(value) or lookup(name).bounds[0] <= value <= lookup(name).bounds[1]


@pytest.mark.parametrize("average", AVERAGES)
@pytest.mark.parametrize("weighted", [False, True])
@given(tables())
def test_areas_agree_with_scikit_learn(average, weighted, table):
    truth, scores = np.vstack([table[0], table[0][:1] ^ True]), np.vstack([table[1], table[1][-1:]])
    options = {"average": average, "sample_weight": np.arange(len(truth)) + 0.5 if weighted else None}
    assert roc_auc(truth, scores, **options) == close(sk.roc_auc_score(truth, scores, **options))
    expected = sk.average_precision_score(truth, scores, **options)
    assert average_precision(truth.astype(int).tolist(), scores, **options) == close(expected)


@given(tables())
def test_lwlrap_and_f1_agree_with_scikit_learn(table):
    truth, scores = table
    truth[0, 0] = True
    expected = sk.label_ranking_average_precision_score(truth, scores, sample_weight=truth.sum(axis=1))
    assert lwlrap(truth, scores) == close(expected)
    for average in AVERAGES:
        kept = np.arange(truth.shape[1]) if average == "micro" else np.flatnonzero(truth.any(axis=0))
        value = tag_f1(truth, scores, threshold=0.25, average=average)
        expected = sk.f1_score(truth, scores >= 0.25, labels=kept, average=average)
        assert (value if average else value[kept]) == close(expected)


def test_a_table_of_many_blocks_is_scored_and_left_as_it_was():
    random = np.random.default_rng(0)
    truth = random.random((300, 70)) < 0.1
    scores = np.asfortranarray((truth + random.normal(size=truth.shape)).astype(np.float32))
    before = scores.astype(np.float64)  # scikit-learn may compute in the precision that it is given
    assert average_precisions(truth, scores) == close(sk.average_precision_score(truth, before, average=None))
    assert d_prime(truth, scores) == close(math.sqrt(2) * norm.ppf(sk.roc_auc_score(truth, before)))
    expected = sk.label_ranking_average_precision_score(truth, before, sample_weight=truth.sum(axis=1))
    assert lwlrap(truth, scores) == close(expected)
    assert (scores == before).all()


def test_a_tag_without_positives_is_left_out_quietly():
    with warnings.catch_warnings(action="error"):
        assert average_precisions(Y, S) == close([1, 0.5, math.nan])
        assert average_precision(Y, S) == average_precision(Y, S, sample_weight=[1, 1]) == 0.75
        assert roc_auc(Y, S) == roc_auc(Y, S, average="weighted") == 0.5
        assert tag_f1(Y, S) == close(5 / 6)


def test_flat_input_is_one_tag_and_booleans_are_decisions():
    assert average_precisions([0, 1], [0.9, 0.1]).tolist() == [0.5]
    assert tag_f1(Y, np.array(Y, bool), threshold=-3) == tag_f1(Y, Y) == 1
    assert tag_f1([1, 0], [0.5, 0.49]) == 1
    assert average_precision([[0], [1]], [[0.9, 0.1], [0.2, 0.8]]) == 1  # one column holds labels
    assert average_precision(np.array([[0], [1]]), [[0.9, 0.1], [0.2, 0.8]]) == 1


@pytest.mark.parametrize(
    "function",
    [lwlrap, d_prime, tag_f1, roc_auc, average_precision, lambda *rows: roc_auc(*rows, average="micro")],
)
def test_no_positives_at_all_give_nan_and_a_warning(function):
    with pytest.warns(UndefinedMetricWarning) as caught:
        assert math.isnan(function(np.zeros((2, 3)), S))
    message = "A tag has no positive or no negative rows, so the result is undefined (NaN)."
    assert [str(each.message) for each in caught] == [message]


def test_the_ends_of_the_ranges():
    assert (d_prime([1, 0], [1, 0]), d_prime([1, 0], [0, 1])) == (math.inf, -math.inf)
    assert math.isnan(TAG_FORMULAS["precision_micro"].of_rows(np.zeros((2, 2), bool), np.ones((2, 2), bool)))
    value = average_precision([[1, 0]], [[0.2, 0.1]])
    assert (type(value), value) == (float, 1)


def test_labels_without_a_shape_are_not_tags():
    assert roc_auc(range(2), [0.1, 0.9]) == 1


def test_leading_axes_are_separate_sets_of_rows():
    both = steps.Steps(*map(np.array, ([[1, 1], [0, 2]], [[0, 0], [0, 1]], [[0, 2], [1, 2]], [2, 4])))
    assert steps.average_precision(both) == close([0.75, 0.5])
    assert steps.roc_auc(both) == close([0.5, 0.625])
    counts = tagwise.Tallies(*np.array([[[1, 0], [1, 1]], [[2, 0], [1, 3]], [[1, 1], [1, 1]]]))
    assert tagwise.pooled(tagwise.recall, counts) == close([0.5, 0.5])
    assert tagwise.mean_of_defined(tagwise.ratios(tagwise.recall, counts)) == close([0.5, 2 / 3])


NAMED = pd.DataFrame(Y, columns=["dog", "rain", "car"])
NO_CLASSES = (
    "y_true has a column a tag, so pos_label and labels do not apply. Pass only the columns to score."
)
REFUSALS = [
    (lambda: lwlrap(Y, S[:1]), "y_true has 2 rows but y_score has 1. Pass one value a row in each."),
    (lambda: tag_f1(Y, [1, 0]), "y_true has 3 columns but y_pred has 1. Pass one column a tag in each."),
    (lambda: lwlrap([], []), "y_true is empty. Pass at least one row."),
    (lambda: d_prime(Y, []), "y_score is empty. Pass at least one row."),
    (
        lambda: roc_auc([[1, 0], [0, 0], [2, 0]], np.ones((3, 2))),
        "y_true holds 2 in row 2 (counting from 0). "
        "Pass 1 where a clip has a tag and 0 elsewhere, and the truth before the scores.",
    ),
    (
        lambda: average_precision(Y, [S[0], [0, np.nan, 0]]),
        "y_score is missing or infinite in row 1 (counting from 0). Fix or drop that row.",
    ),
    (
        lambda: roc_auc(NAMED, NAMED[["rain", "dog", "car"]]),
        "y_true and y_score have the same columns in another order. Pass y_score[y_true.columns].",
    ),
    (lambda: tag_f1(Y, S, threshold=math.nan), "threshold is nan. Pass one number, such as 0.5."),
    (lambda: tag_f1(Y, S, threshold="0.5"), "threshold is '0.5'. Pass one number, such as 0.5."),
    (
        lambda: tag_f1(Y, S, average="x"),
        "There is no average 'x'. Choose from: macro, weighted, micro, None.",
    ),
    *((lambda f=f: f(Y, S, pos_label=1), NO_CLASSES) for f in (roc_auc, average_precision)),
    *((lambda f=f: f(Y, S, labels=[0, 1, 2]), NO_CLASSES) for f in (roc_auc, average_precision)),
]


@pytest.mark.parametrize(("call", "message"), REFUSALS)
def test_refusals(call, message):
    with pytest.raises(InputError) as caught:
        call()
    assert str(caught.value) == message


def test_tables_pair_by_position_unless_their_names_disagree_on_the_order():
    assert lwlrap(NAMED, NAMED) == lwlrap(NAMED, NAMED.add_prefix("p_")) == lwlrap(NAMED, Y) == 1
