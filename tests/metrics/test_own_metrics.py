import numpy as np
import pytest
from sklearn.metrics import f1_score, roc_auc_score
from teams import predictions

from voxeval import InputError, compare, metrics, score, stats, testing


def test_it_gets_the_interval_and_the_comparisons_of_the_built_in_one():
    metrics.register("mine", lambda true, predicted: f1_score(true, predicted, average="macro"))
    a, b = predictions(0.8), predictions(0.6, seed=1)
    for mine, built_in in (
        [score(a, metrics=name).best.metrics[name] for name in ("mine", "f1_macro")],
        [compare(a, b, metrics=name).metrics[name] for name in ("mine", "f1_macro")],
        [
            stats.interval(a.label, a.prediction, metric=name, groups=a.speaker)
            for name in ("mine", "f1_macro")
        ],
        [
            stats.compare_to_null(a.label, a.prediction, metric=name, groups=a.speaker)
            for name in ("mine", "f1_macro")
        ],
    ):
        assert mine.to_dict() == pytest.approx(built_in.to_dict())


def test_a_metric_of_scores():
    metrics.register("mine", roc_auc_score, scores=True)
    rng = np.random.default_rng(0)
    rows = predictions().assign(**{f"score_{name}": rng.random(360) for name in ("angry", "calm", "sad")})
    card = score(rows, metrics="mine").best
    assert card.metrics["mine"].to_dict() == pytest.approx(card.metrics["roc_auc"].to_dict())


def test_a_gate_limits_it_and_numeric_labels_come_as_numbers():
    metrics.register(
        "off_by", lambda true, guess: abs(true - guess).mean(), higher_is_better=False, bounds=(0, np.inf)
    )
    columns = [1, 2, 10, 2] * 5, [1, 2, 2, 2] * 5
    testing.assert_scores(*columns, groups=None, max={"off_by": 2})
    with pytest.raises(AssertionError, match=r"off_by is 2\.000"):
        testing.assert_scores(*columns, groups=None, max={"off_by": 1.9})


def test_an_unbounded_metric_gets_a_plain_interval():
    metrics.register("offset", lambda true, guess: (guess - true).mean(), bounds=(-np.inf, np.inf))
    result = stats.interval([0, 0, 0, 0], [-1, -3, -1, -3], metric="offset")
    assert result.high == pytest.approx(-2 + 3.18245 * np.std([1, 3, 1, 3], ddof=1) / 2, abs=1e-4)


def test_a_value_outside_the_bounds_and_a_built_in_name_are_refused():
    metrics.register("percent", lambda true, guess: 100 * (true == guess).mean())
    with pytest.raises(InputError, match="its own bounds"):
        score(predictions(), metrics="percent")
    with pytest.raises(InputError, match="built-in"):
        metrics.register("accuracy", max)


def test_two_files_cannot_register_one_name():
    metrics.register("mine", lambda true, guess: 0.5)
    metrics.register("mine", lambda true, guess: 0.6)
    with pytest.raises(InputError, match="already registered"):
        metrics.register("mine", metrics.accuracy)
