import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as oracle

from voxeval import metrics

pytestmark = pytest.mark.filterwarnings("ignore")
rows = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=40)


@given(rows, st.sampled_from(["micro", "macro", "weighted", None]), st.sampled_from([0.5, 1, 2]))
def test_ratios(pairs, average, beta):
    t, p = zip(*pairs, strict=True)
    expected = oracle.precision_recall_fscore_support(t, p, beta=beta, average=average)
    assert metrics.precision(t, p, average=average) == pytest.approx(expected[0], abs=1e-12)
    assert metrics.recall(t, p, average=average) == pytest.approx(expected[1], abs=1e-12)
    assert metrics.fbeta(t, p, beta=beta, average=average) == pytest.approx(expected[2], abs=1e-12)
    assert metrics.accuracy(t, p) == oracle.accuracy_score(t, p)
    assert np.array_equal(metrics.confusion_matrix(t, p), oracle.confusion_matrix(t, p))


@given(rows)
def test_roc_auc(pairs):
    t, s = [0, 1, *(true % 2 for true, _ in pairs)], [1, 1, *(score for _, score in pairs)]
    assert metrics.roc_auc(t, s) == pytest.approx(oracle.roc_auc_score(t, s), abs=1e-12)
