import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from definitions import COUNTED, exactly
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from voxeval import InputError, metrics
from voxeval.audit.scores import audit_scores

QUOTED = ["recall=0.78", "precision=0.69", "accuracy=0.91"]
COUNTS = {"positives": 89, "negatives": 487}
THREE = [[50, 5, 5], [12, 15, 3], [4, 1, 5]]


def codes(result):
    return {finding.code: finding for finding in result.findings}


def test_the_worked_example_fits_only_if_recall_was_cut_off(cli):
    status, out, _ = cli("audit", "scores", *QUOTED, "--positives", 89, "--negatives", 487, "--json")
    fits = {(fit["tp"], fit["fp"]): fit["cut_off"] for fit in json.loads(out)["fits"]["matrices"]}
    assert status == 0
    assert fits[70, 32] == ["recall"]
    assert fits[69, 31] == []
    assert (
        "only if recall was cut off"
        in cli("audit", "scores", *QUOTED, "--positives", 89, "--negatives", 487)[1]
    )


@given(
    st.integers(1, 5),
    st.integers(1, 6),
    st.lists(st.sampled_from(COUNTED), min_size=1, max_size=2, unique=True),
    st.data(),
)
def test_the_search_finds_what_trying_every_matrix_finds(positives, negatives, names, data):
    def values(tp, fp):
        t, p = (
            [1] * positives + [0] * negatives,
            [1] * tp + [0] * (positives - tp) + [1] * fp + [0] * (negatives - fp),
        )
        return [exactly(name, t, p) for name in names]

    cells = list(product(range(positives + 1), range(negatives + 1)))
    claims = {
        name: f"{value:.1f}"
        for name, value in zip(names, values(*data.draw(st.sampled_from(cells))), strict=True)
    }
    expected = [
        cell
        for cell in cells
        if np.abs(np.array([*claims.values()], float) - values(*cell)).max() <= 0.05 + 1e-12
    ]
    fits = audit_scores(claims, positives=positives, negatives=negatives).fits
    assert [(fit["tp"], fit["fp"]) for fit in fits.matrices if not fit["cut_off"]] == expected
    assert fits.n_rounded == len(expected)


def test_figures_that_no_matrix_gives():
    finding = codes(audit_scores(["recall=68.6%", "precision=78.7", "acc=0,911"], **COUNTS))["no-matrix-fits"]
    assert finding.severity == "error"
    assert "precision and recall were swapped" in finding.remedy
    assert "figure-cut-off" in codes(audit_scores(["recall=0.66"], positives=3, negatives=3))
    assert "no-matrix-fits" in codes(audit_scores(["accuracy=0.97"], counts=[7, 7, 6]))
    assert not audit_scores(["accuracy=0.95"], counts=[7, 7, 6]).findings


def test_large_counts():
    assert (
        audit_scores(
            ["recall=0.500000", "specificity=0.750000"], positives=10**5, negatives=10**6
        ).fits.n_rounded
        == 1
    )


@pytest.mark.parametrize(("accuracy", "flagged"), [("0.80", True), ("0.85", True), ("0.86", False)])
def test_a_score_at_or_under_the_null_accuracy(accuracy, flagged):
    assert ("no-better-than-null" in codes(audit_scores({"accuracy": accuracy}, **COUNTS))) == flagged


@pytest.mark.parametrize(("auc", "flagged"), [("0.86", True), ("0.95", False)])
def test_an_auc_that_equals_the_balanced_accuracy(auc, flagged):
    for result in (
        audit_scores([*QUOTED, f"auc={auc}"], **COUNTS),
        audit_scores({"auc": auc}, matrix="455,32;19,70"),
    ):
        assert set(codes(result)) - {"nothing-checked"} == {
            "claim-not-checked",
            *["auc-from-labels"] * flagged,
        }


@pytest.mark.parametrize(
    ("claimed", "real", "named"),
    [
        ("f1_macro", "f1_weighted", "f1_weighted"),
        ("f1_macro", "f1_micro", "f1_micro"),
        ("f1_macro", "f1_harmonic_macro", "f1_harmonic_macro"),
        ("recall_macro", "precision_macro", "swapped"),
        ("unweighted_average_recall", "accuracy", "accuracy"),
    ],
)
def test_a_mismatch_is_explained(claimed, real, named):
    matrix = metrics.ConfusionMatrix.from_array(THREE)
    assert not audit_scores({claimed: f"{matrix.score(claimed):.4f}"}, matrix=THREE).findings
    assert (
        named
        in codes(audit_scores({claimed: f"{matrix.score(real):.4f}"}, matrix=THREE))["claim-mismatch"].message
    )


def test_claims_without_an_average():
    assert (
        "recall_macro"
        in codes(audit_scores({"recall": "0.611"}, matrix=THREE))["definition-not-stated"].message
    )
    assert "claim-mismatch" in codes(audit_scores({"recall": "0.97"}, matrix=THREE))


def test_matrices_as_people_paste_them(tmp_path):
    (tmp_path / "m.csv").write_text("\ufeff;yes;no\r\nno;32;455\r\nyes;70;19\r\n", encoding="utf-8")
    for options in (
        {"matrix": "[[455  32]\n [ 19  70]]"},
        {"matrix": [[455, 19], [32, 70]], "rows": "predicted"},
        {"matrix": tmp_path / "m.csv", "positive": "yes"},
    ):
        assert [each.verdict for each in audit_scores(QUOTED, **options).claims] == [
            "cut off",
            "agrees",
            "agrees",
        ]


def test_predictions(cli, fixtures):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"label": np.arange(300) % 2, "fold": np.arange(300) // 100})
    rows["score_1"] = rows.label + rng.normal(size=300)
    rows["prediction"] = (rows.score_1 > 0.5).astype(int)
    best = (rows.label == rows.prediction).groupby(rows.fold).mean().max()
    assert (
        "best fold"
        in codes(audit_scores({"accuracy": f"{best:.3f}"}, predictions=rows))["claim-mismatch"].message
    )
    for column, found in (("score_1", set()), ("prediction", {"claim-mismatch", "auc-from-labels"})):
        claim = {"auc": f"{roc_auc_score(rows.label, rows[column]):.4f}"}
        assert set(codes(audit_scores(claim, predictions=rows))) == found
    status, out, _ = cli(
        "audit",
        "scores",
        "recall=0.93",
        "--predictions",
        fixtures / "worked_example.csv",
        "--positive",
        "yes",
    )
    assert status == 1
    assert "recall of class 'no'" in out


@pytest.mark.parametrize(
    ("claims", "options", "message"),
    [
        (["recal=0.7"], COUNTS, "Did you mean 'recall'"),
        (["recall"], COUNTS, "has no figure"),
        (["recall=170"], COUNTS, "between 0 and 1"),
        (QUOTED, {"positives": 3}, "one kind of evidence"),
        (QUOTED, {"positives": 0, "negatives": 3}, "each from 1"),
        (QUOTED, {"matrix": "1,2,3"}, "matrix"),
        (QUOTED, {"matrix": "0.9,0.1;0.2,0.8"}, "not shares"),
        (QUOTED, {"matrix": "absent.csv"}, "cannot be read"),
    ],
)
def test_unusable_input(claims, options, message):
    with pytest.raises(InputError, match=message):
        audit_scores(claims, **options)


def test_claims_of_which_none_could_be_checked_are_an_error():
    assert "nothing-checked" in codes(audit_scores({"auc": 0.95}, matrix="455,32;19,70"))
    assert "nothing-checked" not in codes(audit_scores([*QUOTED, "auc=0.95"], **COUNTS))


@pytest.mark.parametrize("digits", [2, 3])
@pytest.mark.parametrize("metric", ["f1_macro", "precision_weighted", "f1"])
def test_an_invented_figure_is_seldom_explained(metric, digits):
    rng, explained = np.random.default_rng(0), []
    for _ in range(60):
        matrix = rng.poisson(1.5, (10, 10)) + np.diag(rng.integers(20, 90, 10))
        figure = f"{rng.uniform(0.65, 0.95):.{digits}f}"
        (claim,) = audit_scores({metric: figure}, matrix=matrix).claims
        explained.append(any("of class" in each or "swapped" in each for each in claim.explanations))
    assert np.mean(explained) <= 0.1


def test_invented_figures_are_seldom_said_to_fit_another_reading():
    rng, remedies = np.random.default_rng(0), []
    for _ in range(60):
        claims = {name: f"{rng.uniform(0.75, 0.95):.2f}" for name in ("recall", "precision", "accuracy")}
        findings = audit_scores(claims, positives=150, negatives=200).findings
        remedies += [each.remedy for each in findings if each.code == "no-matrix-fits"]
    assert np.mean(["would fit if" in each for each in remedies]) <= 0.1
