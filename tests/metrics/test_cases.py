"""Inputs that other tools get wrong, each with the right result worked out by hand."""

import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from voxeval import InputError, metrics


def test_worked_example(fixtures):
    t, p = pd.read_csv(fixtures / "worked_example.csv").T.to_numpy()
    matrix = metrics.ConfusionMatrix.from_counts(tp=70, fp=32, tn=455, fn=19, labels=["no", "yes"])
    assert metrics.confusion_matrix(t, p) == matrix
    for value, exact, quoted in [
        (
            metrics.recall(t, p, pos_label="yes"),
            Fraction(70, 89),
            0.78,
        ),  # 0.7865, cut off rather than rounded
        (metrics.precision(t, p, pos_label="yes"), Fraction(70, 102), 0.69),
        (metrics.accuracy(t, p), Fraction(525, 576), 0.91),
    ]:
        assert value == float(exact)
        assert abs(value - quoted) < 0.01
    assert metrics.null_accuracy(t) == 487 / 576
    assert metrics.error_rate(t, p) == 51 / 576
    assert metrics.support(t) == {"no": 487, "yes": 89}
    assert matrix.score("recall", pos_label="yes") == 70 / 89


def test_two_definitions_of_macro_f():
    t, p = [0, 0, 0, 1], [0, 1, 1, 1]
    assert metrics.f1(t, p, average="macro") == 0.5
    assert metrics.fbeta_harmonic_macro(t, p) == pytest.approx(2 / 3)


def test_a_class_that_is_only_predicted():
    t, p = list("aabb"), list("acbb")
    assert metrics.recall(t, p, average="macro", zero_division=0) == 0.5
    assert metrics.unweighted_average_recall(t, p) == 0.75
    assert metrics.recall(t, p, labels=["a", "b"], average=None).tolist() == [0.5, 1]
    matrix = metrics.confusion_matrix(t, p, labels=["a", "b"])
    assert matrix.tolist() == [[1, 0], [0, 2]]
    assert matrix.score("recall_macro") == 0.75
    assert matrix.score("accuracy") == 0.75


def test_f1_of_all_wrong_is_zero_whatever_zero_division():
    assert metrics.f1([0, 1], [1, 0], zero_division=1) == 0


def test_labels_give_the_matrix_its_shape():
    assert np.asarray(metrics.confusion_matrix([1, 1], [1, 1], labels=[0, 1])).tolist() == [[0, 0], [0, 2]]


def test_auc_needs_to_know_the_positive_class():
    assert metrics.roc_auc(["fake", "real"], [0.9, 0.1], pos_label="fake") == 1
    for truth in (["fake", "real"], [1, 2]):
        with pytest.raises(InputError, match="pos_label"):
            metrics.roc_auc(truth, [0.9, 0.1])


def test_auc_ties_in_any_row_order():
    from itertools import permutations

    for rows in permutations(zip([1, 0, 1, 0], [0.4, 0.4, 0.9, 0.1], strict=True)):
        assert metrics.roc_auc(*zip(*rows, strict=True)) == 0.875


def test_text_against_numbers():
    with pytest.raises(InputError, match=r"str labels.*int labels"):
        metrics.accuracy(["1", "0"], [1, 0])


class Tensor:
    """The part of a PyTorch tensor's interface that is used: it converts only once detached."""

    def __init__(self, values, attached=True):
        self.values, self.attached = values, attached

    def detach(self):
        return Tensor(self.values, attached=False)

    def cpu(self):
        return self

    def __len__(self):
        return len(self.values)

    def __array__(self, dtype=None, copy=None):
        assert not self.attached
        return np.array(self.values)


NUMBER_CONTAINERS = [
    tuple,
    Tensor,
    pl.Series,
    pa.array,
    lambda values: pa.chunked_array([values]),
    lambda values: [float(value) for value in values],
    lambda values: [np.int16(value) for value in values],
    lambda values: np.array(values)[:, None],
    lambda values: pd.DataFrame({"only": values}),
    *(
        lambda values, dtype=dtype: pd.Series(values).astype(dtype)
        for dtype in (
            "Int64",
            object,
            "category",
            "int64[pyarrow]",
            bool,
            "boolean",
            "float32",
            "Float64",
            "uint64",
        )
    ),
]
TEXT_CONTAINERS = [
    np.array,
    pl.Series,
    pa.array,
    pd.Index,
    pd.Categorical,
    lambda values: pl.Series(values, dtype=pl.Categorical),
    lambda values: [[value] for value in values],
    lambda values: np.array(values, np.dtypes.StringDType()),
    *(
        lambda values, dtype=dtype: pd.Series(values, dtype=dtype)
        for dtype in (object, "category", "string[pyarrow]")
    ),
]


@pytest.mark.parametrize(
    ("container", "names"),
    [*((each, [0, 1]) for each in NUMBER_CONTAINERS), *((each, ["no", "yes"]) for each in TEXT_CONTAINERS)],
)
def test_containers_act_as_lists(container, names):
    t, p = [names[code] for code in (1, 1, 1, 0, 0)], [names[code] for code in (1, 1, 0, 0, 0)]
    for pair in ((container(t), container(p)), (container(t), p), (t, container(p))):
        assert metrics.confusion_matrix(*pair) == metrics.confusion_matrix(t, p)
        assert metrics.recall(*pair, pos_label=names[1]) == 2 / 3
        assert metrics.accuracy(*pair) == 0.8


@pytest.mark.parametrize(
    ("low", "high"),
    [(-1, 1), (0, 10**12), (-(2**63), 2**63 - 1), (300, 301), (0, 10**30), (2**63, 2**64 - 1)],
)
def test_labels_far_apart(low, high):
    t, p = np.array([low, high, high]), np.array([low, high, low])
    assert metrics.support(t) == {low: 1, high: 2}
    assert metrics.recall(t, p, pos_label=high) == 0.5
    assert metrics.confusion_matrix(t, p).tolist() == [[1, 0], [1, 1]]


@pytest.mark.parametrize("repeats", [1, 200])
def test_int8_with_100_classes(repeats):
    t = np.tile(np.arange(100, dtype=np.int8), repeats)
    assert np.array_equal(metrics.confusion_matrix(t, t[::-1]), repeats * np.eye(100)[::-1])
    assert metrics.f1(t, t, average="macro") == 1


def test_50_000_classes_need_little_memory():
    t = np.arange(50_000)
    p = np.where(t % 2, t, 0)
    tracemalloc.start()
    assert metrics.recall(t, p, average="macro") == pytest.approx(25_001 / 50_000)
    matrix = metrics.confusion_matrix(t, p)
    assert (matrix + matrix).cell(true=49_998, predicted=0) == 2
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    with pytest.raises(InputError, match="labels="):
        np.asarray(matrix)


@pytest.mark.parametrize("gap", [np.nan, None, pd.NA])
@pytest.mark.parametrize("first", ["a", 1])
@pytest.mark.parametrize("container", [list, pd.Series, lambda values: np.array(values, object)])
def test_missing_labels_name_the_row(gap, first, container):
    with pytest.raises(InputError, match="missing value in row 1"):
        metrics.accuracy(container([first, gap]), container([first, gap]))


def test_series_with_the_same_keys_in_another_order():
    t = pd.Series([0, 0, 1], index=[7, 8, 9])
    with pytest.raises(InputError, match=r"y_pred\.loc\[y_true\.index\]"):
        metrics.accuracy(t, t[::-1])
    with pytest.raises(InputError, match="another order"):
        metrics.roc_auc(t, t[::-1])
    assert metrics.accuracy(t, pd.Series([0, 0, 1])) == 1


@pytest.mark.parametrize(
    ("p", "looks"),
    [
        ([0.2, 0.9], "probabilities"),
        ([[0.8, 0.2], [0.1, 0.9]], "probabilities"),
        ([[1, 0], [0, 1]], "one-hot"),
    ],
)
def test_scores_given_as_labels(p, looks):
    with pytest.raises(InputError, match=f"y_pred.*looks like {looks}"):
        metrics.accuracy([0, 1], p)


@pytest.mark.parametrize(
    ("weights", "fault"), [([2, -1], "negative in row 1"), ([0, 0], "zero in every row")]
)
def test_bad_weights(weights, fault):
    with pytest.raises(InputError, match=fault):
        metrics.accuracy([0, 1], [0, 1], sample_weight=weights)


def test_counts_pool_over_folds():
    folds = [metrics.confusion_matrix(fold, fold) for fold in ([1, 1], [0, 0])]
    assert sum(folds).score("f1") == 1
