"""A metric gives one answer, however it is given and wherever it is asked."""

import json

import numpy as np
import pandas as pd
import pytest
from simulated_models import added, classifier, detector, rater, same
from sklearn import metrics as sk

import voxeval
from voxeval import compare, metrics, score, stats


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


def test_numbered_classes_reach_a_function_in_the_order_of_their_numbers():
    labels = np.append(np.arange(24) % 12, [2] * 8)
    rows = pd.DataFrame(np.eye(12)[labels]).add_prefix("score_").assign(label=labels)
    third = voxeval.metrics.Metric(
        lambda _, scores: scores[:, 2].mean(), takes="all_scores", higher_is_better=True, name="third"
    )
    assert voxeval.score(rows, independent=True, metrics=third).best.metrics["third"].value == 10 / 32


@pytest.mark.parametrize("names", [[0, 1], ["no", "yes"]])
def test_a_function_with_a_positive_label_is_told_it(names):
    from sklearn.metrics import jaccard_score

    true, guessed = np.array(names)[[[0, 0, 0, 1, 1, 0], [0, 0, 1, 1, 0, 0]]]
    rows = pd.DataFrame({"label": true, "prediction": guessed})
    for positive in names:
        card = voxeval.score(rows, independent=True, positive=positive, metrics=jaccard_score).best
        assert card.metrics["jaccard_score"].value == jaccard_score(true, guessed, pos_label=positive)
