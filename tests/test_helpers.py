import numpy as np
import pandas as pd
import pytest
from hypothesis import find, given
from teams import predictions

from voxeval import InputError, load, metrics, strategies, testing


def test_assert_scores():
    t, p, groups = np.array([True, True, False, False] * 9), np.array([1, 0, 0, 0] * 9), np.arange(36) // 4
    testing.assert_scores(t, p, groups=groups, scores={True: t / 2}, min={"recall": 0.5, "roc_auc": 1})
    with pytest.raises(AssertionError, match=r"(?s)min-accuracy: accuracy is 0\.750 \[.*9 speakers"):
        testing.assert_scores(t, p, groups=groups, min={"accuracy": 0.8})
    for limits, message in (({}, "nothing to check"), ({"mni": {}}, "Did you mean 'min'")):
        with pytest.raises(InputError, match=message):
            testing.assert_scores(t, p, groups=None, **limits)


def test_misaligned_or_mistyped_arrays_are_refused():
    series = pd.Series([0, 1, 1])
    for other in (series[::-1], ["0", "1", "1"]):
        with pytest.raises(InputError):
            testing.assert_scores(series, other, groups=None, min={"accuracy": 0})


def test_assert_better_than_null():
    good, poor = predictions(0.8), predictions(0.33)
    testing.assert_better_than_null(good.label, good.prediction, groups=good.speaker)
    with pytest.raises(AssertionError, match="most frequent class"):
        testing.assert_better_than_null(poor.label, poor.prediction, groups=None)


def test_assert_no_leakage():
    train = pd.DataFrame({"actor": [1, 2]})
    testing.assert_no_leakage(train, pd.DataFrame({"actor": [3]}), group="actor")
    with pytest.raises(AssertionError, match="'actor' is on both sides"):
        testing.assert_no_leakage(train, pd.DataFrame({"actor": [2]}), group="actor")
    with pytest.raises(AssertionError, match="no speakers, recordings, audio or feature rows"):
        testing.assert_no_leakage(train, pd.DataFrame({"room": ["a"]}))


def test_assert_gate():
    testing.assert_gate(
        predictions(), train=predictions(speakers=[40]), audio_match=False, min={"accuracy": 0.7}
    )
    with pytest.raises(AssertionError, match="leakage: "):
        testing.assert_gate(predictions(), train=predictions(speakers=[1]))


@given(
    strategies.grouped_tables(min_groups=3), strategies.label_pairs("xy", min_size=2), strategies.scores(3)
)
def test_strategies_give_valid_input(table, pair, scored):
    assert load(table).rows["speaker"].nunique() >= 3
    assert len(pair[0]) == len(pair[1]) >= 2
    assert 0 <= metrics.roc_auc(*scored) <= 1
    assert metrics.log_loss(*scored) > 0


def test_strategies_reach_the_cases_that_break_code():
    def auc_without_ties(t, s):
        return np.mean([a > b for a, x in zip(s, t, strict=True) for b, y in zip(s, t, strict=True) if x > y])

    assert find(strategies.scores(), lambda case: auc_without_ties(*case) != metrics.roc_auc(*case))[1] == [
        0.5,
        0.5,
    ]
