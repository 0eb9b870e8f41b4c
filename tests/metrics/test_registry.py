"""Each property is written once, and holds for every registered metric."""

from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from definitions import COUNTED, OF_TWO_COLUMNS, SCORED, by_sklearn, exactly, ours, split
from hypothesis import given, settings
from hypothesis import strategies as st

from voxeval import metrics
from voxeval.metrics.count_formulas import _ratio_formulas
from voxeval.metrics.counts import count

pytestmark = pytest.mark.filterwarnings("ignore")
each_metric = pytest.mark.parametrize("name", OF_TWO_COLUMNS)
half = settings(max_examples=settings().max_examples // 2)


def close(expected):
    return pytest.approx(expected, abs=1e-12, rel=0, nan_ok=True)


@st.composite
def problems(draw, name):
    """Truth, output and whole weights. Scores are coarse, so that ties are common."""
    classes = 2 if split(name)[1] == "binary" else draw(st.integers(2, 4))
    label, weight = st.integers(0, classes - 1), st.integers(0, 3)
    if name in COUNTED:
        first, rest = st.tuples(label, label, st.integers(1, 3)), st.tuples(label, label, weight)
        rows = [draw(first), *draw(st.lists(rest, max_size=15))]
    else:
        shares = st.lists(st.integers(1, 4), min_size=classes, max_size=classes).map(
            lambda row: [n / sum(row) for n in row]
        )
        score = shares.map(lambda row: row[1]) if classes == 2 else shares
        rows = [(code, draw(score), draw(st.integers(1, 3))) for code in range(classes)]
        rows += draw(st.lists(st.tuples(label, score, weight), max_size=10))
    return [list(column) for column in zip(*rows, strict=True)]


@each_metric
@half
@given(data=st.data())
def test_agrees_with_scikit_learn_and_with_exact_fractions(name, data):
    t, p, w = data.draw(problems(name))
    for weights in (None, [each / 4 for each in w]):
        value = ours(name)(t, p, sample_weight=weights)
        assert type(value) is float
        assert value == close(exactly(name, t, p, weights))
        assert value == close(by_sklearn(name, t, p, weights))
        least, most = metrics.REGISTRY[name].bounds
        assert np.isnan(value) or least - 1e-12 <= value <= most + 1e-12


@each_metric
@half
@given(data=st.data())
def test_invariants(name, data):
    t, p, w = map(np.array, data.draw(problems(name)))
    metric, w = ours(name), w + 1
    value = metric(t, p, sample_weight=w)

    order = data.draw(st.permutations(range(len(t))))
    assert metric(t[order], p[order], sample_weight=w[order]) == close(value), "row order"
    assert metric(t.repeat(w), p.repeat(w, axis=0)) == close(value), "weights as repeats"

    names = np.array(data.draw(st.sampled_from([["z", "é", "", "A"], [7, -3, 10**12, 0], [5, 4, 3, 2]])))
    options = {"labels": names[: p.shape[1]]} if p.ndim == 2 else {}
    if p.ndim == 1 and (name in SCORED or split(name)[1] == "binary"):
        options["pos_label"] = names[1].item()
    renamed = metric(names[t], p if name in SCORED else names[p], sample_weight=w, **options)
    assert renamed == close(value), "renamed labels"

    if name in COUNTED:
        batches = np.array_split(np.array(order), min(len(t), 3))
        merged = sum(metrics.confusion_matrix(t[rows], p[rows], sample_weight=w[rows]) for rows in batches)
        assert merged == metrics.confusion_matrix(t, p, sample_weight=w), "merging"
        assert merged.score(name) == close(value), "merging"


@each_metric
def test_the_registry_knows_which_way_is_better(name):
    t, good, bad = [0, 0, 1, 1], [0, 0, 1, 1], [1, 0, 0, 1]
    settings = {"top_k_accuracy": {"k": 1}, "act_dcf": {"p_target": 0.4}}.get(name, {})
    assert (ours(name)(t, good, **settings) > ours(name)(t, bad, **settings)) == metrics.REGISTRY[
        name
    ].higher_is_better


@pytest.mark.slow
def test_exhaustively_up_to_5_rows_and_3_classes():
    """What the formulas are given is checked for all 66,429 inputs, and their values for each set of rows."""
    pairs = list(product(range(3), repeat=2))
    for size in range(1, 6):
        for rows in product(pairs, repeat=size):
            t, p = np.array(rows).T
            present = sorted({*t.tolist(), *p.tolist()})
            expected = [[rows.count((true, predicted)) for predicted in present] for true in present]
            assert metrics.confusion_matrix(t, p).tolist() == expected
            counts, table = count(t, p), np.array(expected)
            assert list(counts.labels) == present
            assert np.array_equal(counts[1:4], [table.diagonal(), table.sum(axis=1), table.sum(axis=0)])
            assert metrics.accuracy(t, p) == table.trace() / size
        for rows in combinations_with_replacement(pairs, size):
            t, p = zip(*rows, strict=True)
            for name in COUNTED:
                if split(name)[1] != "binary" or 2 not in t + p:
                    value, expected = ours(name)(t, p), exactly(name, t, p)
                    assert abs(value - expected) <= 1e-12 or (np.isnan(value) and np.isnan(expected)), (
                        name,
                        rows,
                    )


def test_every_ratio_is_registered_with_each_average():
    built = dict(_ratio_formulas())  # built again, so that mutation testing sees this run
    assert len(built) == 32
    t, p = [0, 0, 0, 0, 1, 1, 1], [0, 0, 0, 1, 1, 0, 0]
    for name, formula in built.items():
        assert formula[1:] == metrics.REGISTRY[name].formula[1:]
        assert formula.is_binary == (split(name)[1] == "binary")
        assert formula.averages_classes == (split(name)[1] != "binary")
        assert formula.of_counts(count(t, p), 1, 0) == close(exactly(name, t, p))
    assert built["precision"].of_counts(count([0, 1], [1, 1]), 0, 1) == 1
