"""A metric gives one answer, however it is given and wherever it is asked."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, softmax
from sklearn import metrics as sk

from voxeval import compare, metrics, score, stats


def speakers(n_groups, rng):
    """They come in no order, so a route that numbers them in its own way is found out."""
    return np.array([f"s{each}" for each in rng.permutation(n_groups)]).repeat(6)


def classifier(seed=0, n_groups=12, skill=2.0, n_classes=3):
    rng = np.random.default_rng(seed)
    groups = speakers(n_groups, rng)
    truth = np.arange(len(groups)) % n_classes
    scores = softmax(skill * np.eye(n_classes)[truth] + rng.normal(size=(len(truth), n_classes)), axis=1)
    rows = pd.DataFrame({"speaker": groups, "label": truth, "prediction": scores.argmax(axis=1)})
    return rows.join(pd.DataFrame(scores).add_prefix("score_")), truth, scores.argmax(axis=1)


def detector(seed=0, n_groups=12, skill=2.0):
    rows, truth, _ = classifier(seed, n_groups, skill, n_classes=2)
    return rows.drop(columns=["prediction", "score_0"]), truth, rows["score_1"]


def tagger(seed=0, n_groups=12, skill=2.0):
    rng = np.random.default_rng(seed)
    groups = speakers(n_groups, rng)
    truth = (np.arange(len(groups))[:, None] % 7 + 1 >> np.arange(3)) % 2
    scores = expit(skill * (truth - 0.5) + rng.normal(size=truth.shape))
    rows = pd.DataFrame({"speaker": groups, "label": [";".join(np.array(list("abc"))[t > 0]) for t in truth]})
    return rows.join(pd.DataFrame(scores, columns=["score_a", "score_b", "score_c"])), truth, scores


def rater(seed=0, n_groups=12, skill=2.0):
    rng = np.random.default_rng(seed)
    groups = speakers(n_groups, rng)
    truth = np.linspace(1, 5, len(groups)).round(3)
    guessed = (truth + rng.normal(size=len(truth)) / (1 + skill)).clip(0.5).round(3)
    return pd.DataFrame({"speaker": groups, "label": truth, "prediction": guessed}), truth, guessed


HEADLINES = {
    "classification": (classifier, "accuracy"),
    "detection": (detector, "equal_error_rate"),
    "tagging": (tagger, "mean_average_precision"),
    "rating": (rater, "concordance"),
}


def same(one, other):
    return one.to_dict() == pytest.approx(other.to_dict(), nan_ok=True)


def added(rows, metric, **options):
    """The interval of a metric that is not among the usual ones."""
    return list(score(rows, metrics=metric, **options).best.metrics.values())[-1]


def test_scikit_learns_log_loss_gets_probabilities_and_is_better_when_lower(cli, tmp_path):
    name, (good, truth, _), (bad, _, _) = "sklearn.metrics:log_loss", classifier(), classifier(skill=0.5)
    good.to_csv(tmp_path / "p.csv", index=False)
    status, printed, *_ = cli("score", tmp_path / "p.csv", "--metric", name, "--metric", "log_loss", "--json")
    found = json.loads(printed)["models"]["p"]["metrics"]
    assert (status, found[name]) == (0, found["log_loss"])
    assert found[name]["value"] == pytest.approx(sk.log_loss(truth, good.filter(like="score_")))
    assert compare(good, bad, metrics=name).better[name] == "A"


def test_accuracy_score_has_the_interval_of_accuracy():
    rows, truth, predicted = classifier()
    found = score(rows, metrics=sk.accuracy_score).best.metrics
    assert found["accuracy_score"] == found["accuracy"]
    assert same(
        stats.interval(truth, predicted, metric=sk.accuracy_score, groups=rows.speaker), found["accuracy"]
    )


@pytest.mark.parametrize(
    ("model", "function"),
    [
        (classifier, lambda true, predicted: np.mean(true == predicted)),
        (detector, lambda true, scores: scores[true].mean() - scores[~true].mean()),
        (rater, lambda true, predicted: np.median(abs(true - predicted))),
        (rater, lambda true_scores, predicted_scores: np.median(abs(true_scores - predicted_scores))),
    ],
)
def test_an_unknown_function_has_one_interval(model, function):
    rows, truth, outputs = model()
    assert same(stats.interval(truth, outputs, metric=function, groups=rows.speaker), added(rows, function))


def test_our_own_function_and_two_lambdas_are_three_results():
    rows, truth, predicted = classifier()
    before = dict(metrics.REGISTRY)
    asked = [metrics.cohen_kappa, lambda t, p: np.mean(t == p), lambda t, p: np.mean(t != p)]
    found = {name: each.value for name, each in score(rows, metrics=asked).best.metrics.items()}
    assert list(found)[-3:] == ["cohen_kappa", "lambda", "lambda_2"]
    assert found["cohen_kappa"] == pytest.approx(sk.cohen_kappa_score(truth, predicted))
    assert (found["lambda"], 1 - found["lambda_2"]) == pytest.approx((found["accuracy"],) * 2)
    assert dict(metrics.REGISTRY) == before


@pytest.mark.parametrize("task", HEADLINES)
@settings(max_examples=6)
@given(st.integers(0, 1000), st.sampled_from([3, 12, 70]), st.sampled_from([0.3, 2.0]))
def test_stats_and_the_commands_agree_on_the_headline(task, seed, n_groups, skill):
    model, metric = HEADLINES[task]
    (rows, truth, outputs), (other, _, rival) = model(seed, n_groups, skill), model(seed, n_groups, 1.0)
    options = {"metric": metric, "groups": rows.speaker}
    card = score(rows, task=task).best
    assert same(stats.interval(truth, outputs, **options), card.headline)
    assert same(stats.compare_to_null(truth, outputs, **options), card.versus_null)
    assert same(
        stats.compare(truth, outputs, rival, **options), compare(rows, other, task=task).metrics[metric]
    )
