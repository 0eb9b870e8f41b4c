"""The quick routes are taken, and the formulas hold for a batch of counts as they do for one."""

import numpy as np
import pandas as pd
import pytest
from definitions import COUNTED, exactly, split

from voxeval import metrics
from voxeval.metrics import formulas, labels, overall, text
from voxeval.metrics.counts import count, from_sides


def forbid(monkeypatch, module, name):
    monkeypatch.setattr(module, name, lambda *_: pytest.fail(f"{name} is the slow route"))


@pytest.mark.parametrize("name", COUNTED)
def test_leading_axes_pass_through_every_formula(name):
    last = 1 if split(name)[1] == "binary" else 2
    batch = [
        ([0, 0, 1, last], [0, 1, 1, last]),
        ([0, 1, 1, last, last], [0, 0, 1, 1, last]),
        ([0, 1, last], [1, last, 0]),
    ]
    each = [count(*pair) for pair in batch]
    stacked = from_sides(each[0].labels, *(np.stack([counts[side] for counts in each]) for side in (1, 2, 3)))
    assert metrics.REGISTRY[name].formula.of_counts(stacked, 1, 0) == pytest.approx(
        [exactly(name, *pair) for pair in batch]
    )
    assert formulas.null_accuracy(stacked).tolist() == [metrics.null_accuracy(t) for t, _ in batch]
    assert stacked.select([1]).tp.tolist() == [[counts.tp[1]] for counts in each]


def test_means_of_a_batch_leave_nan_out_row_by_row():
    values, weights = np.array([[1, np.nan, 3], [2, 4, 9]]), np.array([[0, 5, 0], [1, 1, 0]])
    assert formulas.mean(values).tolist() == [2, 5]
    assert formulas.mean(values, weights).tolist() == [2, 3]


@pytest.mark.parametrize("container", [list, np.array])
def test_accuracy_of_plain_text_needs_no_encoding(container, monkeypatch):
    forbid(monkeypatch, overall, "read_pair")
    assert metrics.accuracy(container(["a", "b", "c"]), container(["a", "b", "a"])) == 2 / 3
    assert metrics.accuracy(container(["a"]), container(["a"])) == 1


def test_accuracy_of_numbers_needs_no_encoding(monkeypatch):
    forbid(monkeypatch, overall, "encode")
    assert metrics.accuracy(np.array([0, 10**12]), np.array([0, 1])) == 0.5


@pytest.mark.parametrize("dtype", [float, np.uint8, np.uint64])
@pytest.mark.parametrize("container", [np.asarray, pd.Series])
def test_numbers_are_their_own_codes(dtype, container):
    assert labels.read_labels(container(np.array([3, 1], dtype)), "y").names is None


def test_pandas_encodes_its_own_text(monkeypatch):
    forbid(monkeypatch, labels, "as_array")
    assert metrics.support(pd.Series(list("aba"))) == {"a": 2, "b": 1}


@pytest.mark.parametrize("dtype", ["U", "S"])
def test_common_fixed_width_labels_never_become_objects(dtype, monkeypatch):
    forbid(monkeypatch, text, "factorize_objects")
    forbid(monkeypatch, labels, "factorize_objects")
    names = np.array(["aa", "ab", "ba", "bb", "b"], dtype)
    assert metrics.support(np.repeat(names, 400)) == dict.fromkeys(names.tolist(), 400)


def test_labels_come_back_as_plain_python_values():
    for column in ([np.int16(1), np.int16(2)], np.array([1.0, 2.0], object)):
        assert repr(metrics.support(column)) == "{1: 1, 2: 1}"
    assert repr(metrics.support([[1, 0], [1, 1]])) == "{0: 2, 1: 1}"


def test_codes_at_the_edges_of_their_types():
    names = [f"{number:03}" for number in range(257)]
    assert list(metrics.support(names)) == names
    assert (
        metrics.roc_auc(np.array([-100, 100], np.int8), [0, 1])
        == metrics.roc_auc(np.array([0, 2]), [0, 1])
        == 1
    )
    assert metrics.hinge_loss([0], [-1.0], pos_label=1) == 0


@pytest.mark.filterwarnings("error")
def test_options_that_are_easy_to_lose():
    t, p = [0, 0, 1, 2, 2], [0, 1, 1, 0, 2]
    assert metrics.specificity(t, p, labels=[2], average="macro", pos_label=1) == 1
    assert metrics.false_positive_rate(t, p, labels=[2], average="macro") == 0
    assert metrics.cohen_kappa(t, p, labels=[2, 0, 1]) == pytest.approx(metrics.cohen_kappa(t, p))
    assert metrics.recall([0, 1], [0, 1], labels=[0]) == 1
    assert metrics.roc_auc([0, 1], np.array([[1, 0], [0, 1]], object)) == 1
    assert metrics.roc_curve([0, 1], [1, 1]).true_positive_rate.tolist() == [0, 1]
    assert metrics.accuracy(np.ma.array([0, 1]), np.array([0, 1e300])) == 0.5
