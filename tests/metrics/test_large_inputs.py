"""Long columns take other routes through the counting core than short ones."""

import tracemalloc
from collections import Counter

import numpy as np
import pytest

from voxeval import metrics
from voxeval.metrics.labels import CHUNK

NAMES = {
    "booleans": [False, True],
    "binary": [0, 1],
    "shifted binary": [1000, 1001],
    "few": range(-3, 5),
    "gaps": range(0, 3000, 7),
    "far apart": [number * 10**10 for number in range(300)],
    "words": ["neutral", "calm", "happy", "sad", "angry", "", "ša", "aa", "ab", "ba", "bb"],
    "bytes": [b"ab", b"b", b"abc"],
    "many words": [f"speaker {number}" for number in range(700)],
}


@pytest.mark.parametrize("kind", NAMES)
@pytest.mark.parametrize("weighted", [False, True])
def test_counts_equal_a_plain_count(kind, weighted):
    names, rng = np.array(NAMES[kind]), np.random.default_rng(0)
    size = (4 if len(names) == 2 else 1) * CHUNK + 1234
    t = rng.integers(len(names) - (len(names) > 2), size=size)
    t[-2] = len(names) - 1  # a class too rare for any sample to show
    p = np.where(rng.random(size) < 0.7, t, np.roll(t, 1))
    w = rng.integers(1, 4, size) if weighted else None
    order = names.argsort()
    expected = np.zeros((len(names), len(names)))
    np.add.at(expected, (t, p), 1 if w is None else w)
    expected = expected[np.ix_(order, order)]

    matrix = metrics.confusion_matrix(names[t], names[p], sample_weight=w)
    assert repr(matrix.labels) == repr(tuple(names[order].tolist()))
    assert np.array_equal(matrix, expected)
    assert np.asarray(matrix).dtype.kind == ("f" if weighted else "i")
    for metric, axis in ((metrics.recall, 1), (metrics.precision, 0)):
        values = metric(names[t], names[p], average=None, sample_weight=w, zero_division=0)
        assert np.array_equal(values, expected.diagonal() / expected.sum(axis).clip(1))
    assert metrics.accuracy(names[t], names[p], sample_weight=w) == expected.trace() / expected.sum()


def test_text_in_a_strided_array_and_in_a_list():
    words = np.array(NAMES["many words"] * 4)[::-3]
    assert metrics.support(words) == metrics.support(words.tolist()) == Counter(words.tolist())
    assert metrics.support(np.array([""] * 2000)) == {"": 2000}


@pytest.mark.parametrize(
    "names", [np.arange(8), np.arange(8, dtype=np.int8), np.arange(1000), np.array([0, 10**12])]
)
def test_extra_memory_stays_under_the_size_of_the_inputs(names):
    t = np.resize(names, 2_000_000)
    p = np.roll(t, 1)
    tracemalloc.start()
    metrics.f1(t, p, average="macro")
    metrics.confusion_matrix(t, p)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < t.nbytes + p.nbytes


def test_products_of_counts_do_not_overflow():
    matrix = metrics.ConfusionMatrix.from_counts(tp=3 * 10**12, fp=10**12, tn=3 * 10**12, fn=10**12)
    assert matrix.score("matthews_correlation") == matrix.score("cohen_kappa") == 0.5
