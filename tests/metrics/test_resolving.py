"""What a function, a partial, a scorer or a declaration stands for, and when voxeval asks."""

import pickle
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from simulated_models import added, classifier, detector, rater, same, tagger
from sklearn import metrics as sk
from sklearn.metrics import log_loss as cross_entropy_of

from voxeval import InputError, compare, metrics, score, stats, testing
from voxeval.metrics import Metric
from voxeval.metrics.resolving import as_metric, as_metrics


@pytest.mark.parametrize(
    ("model", "given", "name"),
    [
        (classifier, sk.zero_one_loss, "error_rate"),
        (classifier, sk.balanced_accuracy_score, "unweighted_average_recall"),
        (classifier, sk.matthews_corrcoef, "matthews_correlation"),
        (classifier, partial(sk.f1_score, average="macro", zero_division=0), "f1_macro"),
        (classifier, partial(sk.fbeta_score, beta=2, average="weighted"), "f2_weighted"),
        (classifier, partial(metrics.specificity, average="micro"), "specificity_micro"),
        (classifier, partial(sk.roc_auc_score, multi_class="ovr", average="weighted"), "roc_auc_weighted"),
        (classifier, partial(sk.top_k_accuracy_score, k=1), "top_k_accuracy(k=1)"),
        (classifier, sk.brier_score_loss, "brier_score"),
        (classifier, sk.hinge_loss, "hinge_loss"),
        (classifier, sk.get_scorer("neg_log_loss"), "log_loss"),
        (classifier, sk.get_scorer("recall_macro"), "recall_macro"),
        (classifier, sk.mean_absolute_error, "mean_absolute_error"),
        (detector, partial(sk.roc_auc_score, max_fpr=0.2), "partial_auc(max_false_alarm_rate=0.2)"),
        (tagger, sk.average_precision_score, "mean_average_precision"),
        (tagger, metrics.tag_f1, "f1_macro"),
        (rater, sk.root_mean_squared_error, "root_mean_squared_error"),
    ],
)
def test_a_known_function_is_the_built_in_metric(model, given, name):
    scorer = score(model()[0]).best.scorer
    assert scorer.interval(given) == scorer.interval(name)
    assert as_metric(given).higher_is_better == as_metric(name).higher_is_better


@pytest.mark.parametrize(
    ("model", "function", "takes_scores", "higher_is_better"),
    [
        (classifier, partial(sk.roc_auc_score, multi_class="ovo"), True, True),
        (classifier, partial(sk.log_loss, normalize=False), True, False),
        (classifier, sk.d2_log_loss_score, True, True),
        (classifier, sk.hamming_loss, False, False),
        (classifier, partial(sk.zero_one_loss, normalize=False), False, False),
        (classifier, partial(sk.cohen_kappa_score, weights="quadratic"), False, True),
        (classifier, partial(sk.fbeta_score, beta=3, average="macro"), False, True),
        (classifier, partial(metrics.roc_auc, average="micro"), True, True),
        (detector, sk.d2_log_loss_score, True, True),
        (tagger, sk.label_ranking_loss, True, False),
        (tagger, sk.coverage_error, True, False),
        (tagger, sk.ndcg_score, True, True),
        (rater, sk.mean_squared_error, False, False),
        (rater, sk.max_error, False, False),
        (rater, sk.r2_score, False, True),
    ],
)
def test_any_other_known_function_gets_its_own_input(model, function, takes_scores, higher_is_better):
    rows, truth, outputs = model()
    outputs = rows.filter(like="score_").to_numpy().squeeze() if takes_scores else outputs
    interval = added(rows, function)
    assert interval.value == pytest.approx(function(truth, outputs))
    assert same(interval, stats.interval(truth, outputs, metric=function, groups=rows.speaker))
    assert as_metric(function).higher_is_better == higher_is_better


def test_no_metric_of_scikit_learn_is_left_to_the_defaults():
    modules = ("._classification", "._ranking", "._regression")
    functions = [
        name for name in sk.__all__ if getattr(getattr(sk, name), "__module__", "").endswith(modules)
    ]
    numbers = [
        name for name in functions if name.endswith(("_score", "_loss", "_error", "_deviance", "coef"))
    ]
    assert len(numbers) > 35
    assert [name for name in numbers if as_metric(getattr(sk, name)).is_input_assumed] == []


def test_a_bound_class_overrules_the_positive_one():
    rows, truth, predicted = classifier(n_classes=2)
    recall, precision = (partial(each, pos_label=0) for each in (sk.recall_score, sk.average_precision_score))
    assert added(rows, recall, positive="1").value == pytest.approx(recall(truth, predicted))
    assert added(rows, precision, positive="1").value == pytest.approx(precision(truth, rows.score_0))
    assert stats.interval(truth, predicted, metric=recall).value == pytest.approx(recall(truth, predicted))


def of_probabilities(y_true, y_prob):
    return sk.log_loss(y_true, y_prob)


def wrapper(y_true, y_pred):
    return cross_entropy_of(y_true, y_pred)


@pytest.mark.parametrize(
    ("function", "sign"),
    [
        (of_probabilities, "named y_prob"),
        (lambda true, logits: 0.5, "named logits"),
        (wrapper, "uses log_loss"),
        (lambda true, guess: 2 * wrapper(true, guess), "uses log_loss"),
        (lambda true, guess: sk.roc_auc_score(true, guess), "uses roc_auc_score"),
    ],
)
def test_a_function_that_seems_to_want_scores_is_asked_about(function, sign):
    with pytest.raises(InputError, match=rf'{sign}\. Declare it: .*Metric\(\w+, takes="all_scores"'):
        score(classifier(n_classes=2)[0], metrics=function)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_declaration_or_a_scorer_settles_it(n_classes):
    (good, *_), (bad, *_) = (classifier(skill=skill, n_classes=n_classes) for skill in (3, 0.5))
    for declared in (
        Metric(wrapper, takes="all_scores", higher_is_better=False),
        sk.make_scorer(wrapper, response_method="predict_proba", greater_is_better=False),
    ):
        result = compare(good[good.columns[::-1]], bad, metrics=[declared, "log_loss"])
        assert result.metrics["wrapper"].difference == pytest.approx(result.metrics["log_loss"].difference)
        assert result.better["wrapper"] == "A"


def test_a_direction_in_doubt_is_asked_for_only_where_it_decides():
    def mistakes(true, predicted):
        return np.mean(true != predicted)

    good, bad = classifier(skill=3)[0], classifier(skill=0.5)[0]
    assert added(good, mistakes).value < added(bad, mistakes).value
    assert compare(good, bad, metrics=lambda t, p: np.mean(t == p)).better["lambda"] == "A"
    with pytest.raises(InputError, match='takes="predictions", higher_is_better=False'):
        compare(good, bad, metrics=mistakes)
    with pytest.raises(InputError, match='takes="scores", higher_is_better=False'):
        compare(good, bad, metrics=lambda true, scores: np.mean((true - scores) ** 2))
    mistakes.higher_is_better = False
    assert compare(good, bad, metrics=mistakes).better["mistakes"] == "A"


def test_a_baseline_asks_for_the_direction_and_follows_it(pytester):
    source = "def mistakes(true, predicted): return (true != predicted).mean()\n"
    declared = 'metric = voxeval.metrics.Metric(mistakes, takes="predictions", higher_is_better=False)'
    pytester.makepyfile(own=f"import voxeval\n{source}{declared}")
    Path("voxeval.toml").write_text(
        '[gates.g]\npredictions = "p.csv"\nleakage = false\n'
        'baseline = { file = "b.json", metrics = ["own:mistakes", "own:metric"] }'
    )
    classifier(skill=3)[0].to_csv("p.csv", index=False)
    assert pytester.runpytest("--voxeval-update").ret == 0
    classifier(skill=0.5)[0].to_csv("p.csv", index=False)
    printed = pytester.runpytest().stdout.str()
    assert "name own:metric in its place" in " ".join(printed.split())
    assert "own:metric went from" in printed
    assert "worse by" in printed


def test_the_assertions_take_functions_as_keys():
    rows, truth, predicted = classifier()
    limits = {lambda t, p: np.mean(t == p): 0.5, sk.accuracy_score: 0.5}
    testing.assert_scores(truth, predicted, groups=rows.speaker, min=limits)
    with pytest.raises(AssertionError, match="min-lambda: lambda is"):
        testing.assert_scores(truth, predicted, groups=rows.speaker, min={lambda t, p: 0.1: 0.5, **limits})


def test_names_tell_metrics_apart():
    def accuracy(true, predicted):
        return 0.5

    given = ["accuracy", accuracy, metrics.accuracy, accuracy, "eer", partial(sk.f1_score, average="macro")]
    assert [each.name for each in as_metrics(given)] == [
        *("accuracy", "own_accuracy", "accuracy", "own_accuracy"),
        *("eer", "f1_score(average='macro')"),
    ]


def test_the_gap_between_slices_follows_the_direction():
    rows = classifier()[0].assign(half=np.arange(72) // 36)
    rows.loc[:35, "prediction"] = rows.label[:36]
    gaps = score(rows, metrics=sk.hamming_loss, slices="half").gaps("half")
    assert gaps["hamming_loss"].best == gaps["accuracy"].best == "0"


def test_a_scorer_that_met_a_lambda_can_be_pickled():
    scorer = score(classifier()[0], metrics=lambda t, p: 0.5).best.scorer
    assert pickle.loads(pickle.dumps(scorer)).interval("accuracy") == scorer.interval("accuracy")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"takes": "score"}, "Did you mean 'scores'"),
        ({"takes": "scores", "bounds": (1, 0)}, "the least and the"),
    ],
)
def test_a_wrong_declaration_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        Metric(max, higher_is_better=True, **options)


def test_resolving_a_function_imports_no_library():
    code = (
        "import sys; from voxeval.metrics.resolving import as_metric; as_metric(lambda t, p: 0); "
        "sys.exit(bool({'sklearn', 'scipy', 'pandas'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_accuracy_of_tags_is_that_of_whole_rows_on_both_routes():
    rows, truth, scores = tagger()
    interval = stats.interval(truth, scores >= 0.5, metric=sk.accuracy_score, groups=rows.speaker)
    assert same(interval, added(rows, sk.accuracy_score))
    assert interval.value == pytest.approx(sk.accuracy_score(truth, scores >= 0.5))
    for metric in ("accuracy", sk.log_loss):
        with pytest.raises(InputError, match=r"probabilities|one-hot"):
            stats.interval(truth, scores, metric=metric)


def test_a_declared_metric_of_labels_is_not_handed_scores():
    _, truth, scores = detector()
    with pytest.raises(InputError, match="looks like probabilities"):
        stats.interval(
            truth, scores, metric=Metric(sk.hamming_loss, takes="predictions", higher_is_better=False)
        )
