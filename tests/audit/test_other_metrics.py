"""The audits of detection costs, tags and ratings, and against a user's own reference."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as oracle

from voxeval import InputError, metrics
from voxeval.audit.metric import audit_metric
from voxeval.audit.scores import audit_scores
from voxeval.findings import errors_in


def cost(labels, scores, p_target=0.01, c_miss=1, c_fa=1):
    false_alarms, hits, _ = oracle.roc_curve(labels, scores, drop_intermediate=False)
    return (c_miss * p_target * (1 - hits) + c_fa * (1 - p_target) * false_alarms).min()


def min_dcf(labels, scores, p_target=0.01, c_miss=1, c_fa=1):
    return cost(labels, scores, p_target, c_miss, c_fa) / min(c_miss * p_target, c_fa * (1 - p_target))


def spoof_dcf(bonafide_scores, spoof_scores, Pspoof, Cmiss, Cfa):  # noqa: N803
    labels = np.repeat([1, 0], [len(bonafide_scores), len(spoof_scores)])
    return min_dcf(labels, np.append(bonafide_scores, spoof_scores), 1 - Pspoof, Cmiss, Cfa)


def cllr(target_llrs, nontarget_llrs):
    return (np.logaddexp(0, -target_llrs).mean() + np.logaddexp(0, nontarget_llrs).mean()) / 2 / np.log(2)


def ccc(y_true, y_pred, bias=True):
    y_true, y_pred = np.ravel(y_true), np.ravel(y_pred)
    spread = y_true.var() + y_pred.var() + (y_true.mean() - y_pred.mean()) ** 2
    return 2 * np.cov(y_true, y_pred, bias=bias)[0, 1] / spread


def mean_ap(y_true, y_score, average="macro"):
    return oracle.average_precision_score(y_true, y_score, average=average)


def untied_spearman(y_true, y_pred):
    return np.corrcoef(np.argsort(np.argsort(y_true)), np.argsort(np.argsort(y_pred)))[0, 1]


def faults(*arguments, **options):
    return [finding.code for finding in errors_in(audit_metric(*arguments, **options).findings)]


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (min_dcf, "min_dcf"),
        (min_dcf, "minDCF(p_target=0.3, c_fa=2)"),
        (spoof_dcf, "min_dcf(p_target=0.95, c_miss=1, c_fa=10)"),
        (cllr, "cllr"),
        (ccc, "ccc"),
        (mean_ap, "mAP"),
        (lambda y_true, y_pred: stats.spearmanr(y_true, y_pred)[0], "spearman"),
        (oracle.brier_score_loss, "brier_score"),
    ],
)
def test_a_right_function_passes(function, name):
    assert faults(function, name) == []


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (min_dcf, "min_dcf"),
        (cllr, "cllr"),
        (lambda a, b: ccc(a, b), "concordance"),
        (mean_ap, "mean_average_precision"),
    ],
)
def test_it_is_identified_unasked(function, name):
    assert audit_metric(function).metric == name


@pytest.mark.parametrize(
    ("function", "name", "code"),
    [
        (cost, "min_dcf", "not-normalised"),
        (lambda labels, scores: min_dcf(labels, scores, 0.05), "min_dcf(p_target=0.01)", "other-metric"),
        (lambda labels, scores: min_dcf(labels, scores), "min_dcf(p_target=0.001)", "other-costs"),
        (lambda labels, scores, p_target: min_dcf(labels, scores, 0.05), "min_dcf", "ignored-parameter"),
        (lambda labels, scores: min_dcf(labels, scores, 0.8), "min_dcf(p_target=0.2)", "other-costs"),
        (
            lambda target_llrs, nontarget_llrs: cllr(target_llrs, nontarget_llrs) * np.log(2),
            "cllr",
            "other-metric",
        ),
        (lambda y_true, y_pred: ccc(y_true, y_pred, bias=False), "ccc", "mixed-divisors"),
        (lambda y_true, y_pred: np.corrcoef(y_true, y_pred)[0, 1], "ccc", "other-metric"),
        (lambda y_true, y_score: mean_ap(y_true, y_score, "micro"), "map", "micro-for-macro"),
        (lambda y_true, y_score: mean_ap(y_true, y_score, "samples"), "map", "wrong-average"),
        (
            lambda y_true, y_score: mean_ap(np.eye(y_true.shape[1])[y_true.argmax(1)], y_score),
            "map",
            "wrong-value",
        ),
        (untied_spearman, "spearman", "auc-ties"),
    ],
)
def test_a_mistake_is_named(function, name, code):
    assert faults(function, name) == [code]


def test_a_function_of_error_rates_is_refused():
    with pytest.raises(InputError, match="takes error rates"):
        audit_metric(lambda fnrs, fprs, p_target: min(fnrs + fprs), "min_dcf")


def test_the_scores_of_class_0_can_be_declared():
    def auc(y_true, y_score):
        return oracle.roc_auc_score(y_true, -y_score)

    assert faults(auc, "auc") == ["wrong-positive-class"]
    assert faults(auc, "auc", scores_of=0) == []
    assert faults(oracle.roc_auc_score, "auc", scores_of=0, takes="scores") == ["wrong-positive-class"]


def icbhi(y_true, y_pred):
    right = y_true == y_pred
    return (right[y_true == 0].mean() + right[y_true > 0].mean()) / 2


THEIRS = """
import numpy as np

def right(y_true, y_pred):
    right = y_true == y_pred
    return (right[y_true == 0].mean() + right[y_true > 0].mean()) / 2

def wrong(y_true, y_pred):
    return ((y_pred[y_true == 0] == 0).mean() + (y_pred[y_true > 0] > 0).mean()) / 2
"""


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.slow
def test_a_reference_may_be_registered_or_given(tmp_path):
    (file := tmp_path / "theirs.py").write_text(THEIRS)
    metrics.register("icbhi", icbhi)
    for reference in ("icbhi", f"{file}:right"):
        assert faults(f"{file}:right", reference) == []
        assert faults(f"{file}:wrong", reference) == ["wrong-value"]
    assert faults(icbhi, icbhi) == []
    assert faults(lambda a, b: ccc(a, b), lambda y_true, y_pred: ccc(y_true, y_pred), takes="ratings") == []
    assert faults(oracle.accuracy_score, icbhi) == ["other-metric"]


def verdicts(claims, rows, **options):
    return [claim.verdict for claim in audit_scores(claims, predictions=rows, **options).claims]


def test_reported_costs_are_recomputed():
    rng, labels = np.random.default_rng(0), np.arange(400) % 2
    rows = pd.DataFrame({"label": labels, "score": rng.normal(2 * labels - 1)})
    least, bits = min_dcf(labels, rows.score), cllr(rows.score[labels == 1], rows.score[labels == 0])
    assert verdicts([f"minDCF(p_target=0.01)={least:.4f}", f"Cllr={bits:.3f}"], rows) == ["agrees"] * 2
    (claim,) = audit_scores([f"min_dcf(p_target=0.4)={least:.4f}"], predictions=rows).claims
    assert (claim.verdict, claim.explanations[0]) == ("differs", "min_dcf(p_target=0.01)")


def test_reported_ratings_and_tags_are_recomputed():
    rng = np.random.default_rng(0)
    true = rng.uniform(1, 5, 100).round(2)
    rows = pd.DataFrame({"label": true, "prediction": (true / 2 + rng.random(100)).round(2)})
    assert verdicts([f"ccc={ccc(true, rows.prediction):.3f}"], rows) == ["agrees"]
    audit = audit_scores([f"ccc={np.corrcoef(true, rows.prediction)[0, 1]:.3f}"], predictions=rows)
    assert audit.claims[0].explanations == ["pearson"]
    tags, scores = rng.random((60, 3)) < 0.5, rng.random((60, 3))
    rows = pd.DataFrame(scores, columns=["score_a", "score_b", "score_c"])
    rows["label"] = [",".join(np.array(list("abc"))[each]) for each in tags]
    assert verdicts([f"mAP={100 * mean_ap(tags, scores):.1f}", "mAP=0.99"], rows) == ["agrees", "differs"]


def test_a_reported_figure_of_a_registered_metric_is_recomputed():
    metrics.register("icbhi", icbhi)
    rows = pd.DataFrame({"label": [0, 0, 1, 2], "prediction": [0, 1, 1, 2]})
    assert verdicts(["icbhi=0.75", "icbhi=0.80"], rows) == ["agrees", "differs"]
    with pytest.raises(InputError, match="how to read predictions"):
        audit_scores(["accuracy=0.5"], matrix="1,1;1,1", task="rating")


@pytest.mark.slow
@pytest.mark.parametrize("start", [["-m", "voxeval"], ["-mvoxeval"], ["-u", "-m", "voxeval"]])
def test_no_module_of_the_audited_folder_is_imported(tmp_path, start):
    for name in ("typer", "lazy_loader", "rich", "dataclasses", "json"):
        (tmp_path / f"{name}.py").write_text("open('ran', 'w').close()")
    done = subprocess.run([sys.executable, *start, "audit", "code", "."], cwd=tmp_path, capture_output=True)
    assert (done.returncode, (tmp_path / "ran").exists()) == (0, False)


def test_an_error_that_grows_with_the_distance_is_no_error_rate():
    def weighted(power):
        return lambda y_true, y_pred: np.mean(np.abs(np.subtract(y_true, y_pred)) ** power)

    assert audit_metric(weighted(2)).computes == ("mean_squared_error",)
    assert [each.code for each in audit_metric(weighted(1.5)).findings] == ["unidentified"]


@pytest.mark.parametrize(
    ("function", "code"),
    [
        (lambda y_true, y_pred: np.mean((np.abs(y_true) - np.abs(y_pred)) ** 2), "wrong-value"),
        (
            lambda y_true, y_pred: np.mean(
                [np.mean((y_true - y_pred)[at : at + 32] ** 2) for at in range(0, len(y_true), 32)]
            ),
            "batch-averaged-metric",
        ),
    ],
)
def test_ratings_are_also_tried_below_zero_and_in_batches(function, code):
    assert code in faults(function, "mse")
