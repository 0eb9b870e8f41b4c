"""Ties are too rare for the default run to draw, and are where an order or a name could decide."""

import numpy as np
import pandas as pd
from common.harness import assert_same, figures

from voxeval import load, score, stats


def test_the_order_of_columns_breaks_no_tie_between_scores():
    rows = pd.DataFrame({"label": ["a", "b"], "score_b": [0.5, 0.9], "score_a": [0.5, 0.1]})
    for columns in (rows.columns, rows.columns[::-1]):
        assert load(rows[columns], "predictions").rows["prediction"].tolist() == ["a", "b"]


def test_the_null_model_does_not_choose_among_equally_frequent_classes_by_name():
    true, predicted = np.array([[0, 0, 0, 0, 1, 1, 1, 1] * 3, [0, 0, 0, 0, 0, 0, 1, 1] * 3])
    groups = np.arange(24) // 2
    for metric in ("accuracy", lambda true, predicted: np.mean(true == predicted)):
        one, other = (
            stats.compare_to_null(true ^ swap, predicted ^ swap, groups=groups, metric=metric)
            for swap in (0, 1)
        )
        assert_same(one.to_dict(), other.to_dict())


def test_the_order_of_rows_does_not_move_the_null_of_coarse_tags():
    true, given = ["c", "a|b|c", "b", "a|b", "a|b|c", "c"], ["a", "a|b", "c", "b", "a|c", "b|c"]
    rows = pd.DataFrame({"speaker": list("xxxyyy"), "label": true, "prediction": given})
    assert_same(*(figures(score(each, task="tagging").best.to_dict()) for each in (rows, rows[::-1])))
