import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from voxeval.splits.assignment import assign


@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 11)), min_size=2, max_size=60),
    st.integers(2, 10),
    st.integers(0, 9),
)
def test_no_group_is_split_and_no_fold_is_empty(rows, n_folds, seed):
    labels, groups = (pd.factorize(np.array(column))[0] for column in zip(*rows, strict=True))
    n_folds = min(n_folds, groups.max() + 1)
    folds = assign(labels, groups, [1] * n_folds, seed)
    assert set(folds) == set(range(n_folds))
    assert all(len(set(folds[groups == group])) == 1 for group in set(groups))


def test_the_case_that_leaves_scikit_learn_with_an_empty_fold():
    folds = assign(
        np.array([0, 1, 2, 0, 0, 1, 2, 2, 1, 1]), np.array([0, 0, 0, 1, 1, 1, 2, 2, 3, 3]), [1] * 4
    )
    assert sorted(np.bincount(folds)) == [2, 2, 3, 3]


def test_classes_are_spread_when_each_group_has_one():
    groups = np.repeat(np.arange(24), 10)
    folds = assign(groups % 2, groups, [1] * 6)
    assert pd.crosstab(folds, groups % 2).to_numpy().tolist() == [[20, 20]] * 6
