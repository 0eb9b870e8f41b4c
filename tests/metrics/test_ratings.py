"""The metrics of ratings against scikit-learn, SciPy and their plain definitions."""

import math
import warnings
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk

from voxeval.errors import InputError, UndefinedMetricWarning
from voxeval.metrics import ratings
from voxeval.metrics.ratings import RATING_FORMULAS
from voxeval.metrics.registry import lookup

pytestmark = pytest.mark.filterwarnings("ignore::voxeval.errors.UndefinedMetricWarning")
RATING = st.integers(-8, 20).map(lambda quarters: Fraction(quarters, 4))
ROWS = st.lists(st.tuples(RATING, RATING), min_size=1, max_size=12)


def close(expected):
    return pytest.approx(expected, abs=1e-12, nan_ok=True)


def mean(values):
    values = list(values)
    return sum(values, Fraction()) / len(values)


def covariance(x, y):
    return mean(a * b for a, b in zip(x, y, strict=True)) - mean(x) * mean(y)


def pearson(x, y):
    return float(covariance(x, y)) / math.sqrt(covariance(x, x) * covariance(y, y))


def ranks(x):
    return [Fraction(sum(b < a for b in x) + sum(b <= a for b in x) + 1, 2) for a in x]


def squared_error(x, y):
    return mean((a - b) ** 2 for a, b in zip(x, y, strict=True))


def kappa(x, y):
    x, y = list(map(round, x)), list(map(round, y))
    return 1 - squared_error(x, y) / mean((a - b) ** 2 for a in x for b in y)


DEFINITIONS = {
    "concordance": lambda x, y: (
        2 * covariance(x, y) / (covariance(x, x) + covariance(y, y) + (mean(x) - mean(y)) ** 2)
    ),
    "pearson": pearson,
    "spearman": lambda x, y: pearson(ranks(x), ranks(y)),
    "mean_absolute_error": lambda x, y: mean(abs(a - b) for a, b in zip(x, y, strict=True)),
    "mean_squared_error": squared_error,
    "root_mean_squared_error": lambda x, y: math.sqrt(squared_error(x, y)),
    "bias": lambda x, y: mean(y) - mean(x),
    "quadratic_kappa": kappa,
}
REFERENCES = {
    "pearson": lambda x, y: stats.pearsonr(x, y).statistic,
    "spearman": lambda x, y: stats.spearmanr(x, y).statistic,
    "mean_absolute_error": sk.mean_absolute_error,
    "mean_squared_error": sk.mean_squared_error,
    "root_mean_squared_error": sk.root_mean_squared_error,
    "quadratic_kappa": lambda x, y: sk.cohen_kappa_score(
        x.round().astype(int), y.round().astype(int), labels=range(-2, 6), weights="quadratic"
    ),
}


@pytest.mark.parametrize("name", RATING_FORMULAS)
@given(ROWS, st.randoms(use_true_random=False))
def test_the_definition_in_any_order(name, rows, random):
    try:
        expected = float(DEFINITIONS[name](*zip(*rows, strict=True)))
    except ZeroDivisionError:
        expected = math.nan
    value = getattr(ratings, name)(*np.array(random.sample(rows, len(rows)), np.float32).T)
    assert value == close(expected)
    assert math.isnan(value) or lookup(name).bounds[0] <= value <= lookup(name).bounds[1]


@pytest.mark.parametrize("name", REFERENCES)
@given(ROWS)
def test_agreement_with_scikit_learn_and_scipy(name, rows):
    true, predicted = np.array([*rows, rows[0], rows[0]], float).T  # SciPy 1.14 treats two rows apart
    with warnings.catch_warnings(action="ignore"):
        expected = REFERENCES[name](true, predicted)
    assert getattr(ratings, name)(true, predicted) == close(expected)


def test_a_constant_prediction_has_no_concordance_and_no_correlation():
    assert ratings.concordance([1, 2, 4], [0.1] * 3) == ratings.quadratic_kappa([1, 2, 4], [0.1] * 3) == 0
    with pytest.warns(UndefinedMetricWarning) as caught:
        assert math.isnan(ratings.pearson([1, 2, 4], [0.1] * 3))
    message = "The ratings do not vary, so pearson is undefined (NaN)."
    assert [str(each.message) for each in caught] == [message]


def test_small_types_and_large_offsets_lose_nothing():
    assert ratings.mean_absolute_error(np.uint8([1, 200]), np.uint8([3, 0])) == 101
    assert ratings.concordance(np.array([1, 3]) + 1e12, np.array([3, 5]) + 1e12) == close(1 / 3)


def test_rounding_never_leaves_the_bounds():
    for true in np.random.default_rng(0).normal(size=(50, 5)):
        assert -1 <= ratings.pearson(true, -0.3 * true) < ratings.pearson(true, 0.3 * true) <= 1


@pytest.mark.parametrize(
    ("true", "predicted", "message"),
    [
        ([1, 2], [1], "y_true has 2 rows but y_pred has 1. Pass one value a row in each."),
        ([1, 2], np.ones((2, 3)), "y_pred has 3 columns. Score one scale at a time."),
        (["1"], [1], "y_true must hold numbers, but starts with '1'. Convert it first."),
        (
            [1, 2],
            [1, None],
            "y_pred is missing or infinite in row 1 (counting from 0). Fix or drop that row.",
        ),
    ],
)
def test_refusals(true, predicted, message):
    with pytest.raises(InputError) as caught:
        ratings.concordance(true, predicted)
    assert str(caught.value) == message
