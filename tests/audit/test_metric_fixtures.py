"""Every function in fixtures/metrics, audited in this process."""

import csv
from pathlib import Path

import pytest

from voxeval.audit.metric import load_function
from voxeval.audit.metric.checks import run_checks
from voxeval.audit.metric.loading import load
from voxeval.audit.metric.request import AuditRequest
from voxeval.findings import errors_in

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "fixtures" / "metrics"
ROWS = list(csv.DictReader((FOLDER / "expected.csv").read_text().splitlines()))
FAULTY = [row for row in ROWS if row["code"]]
CORRECT = [row for row in ROWS if not row["code"]]


def audit(name, metric=None, **options):
    target = str(FOLDER / name)
    return run_checks(load(target), target, AuditRequest(metric, **options))


def codes(result, severity):
    return {finding.code for finding in result.findings if finding.severity == severity}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("row", FAULTY, ids=lambda row: row["target"])
def test_a_faulty_function_is_named_and_fails_its_ready_made_test(row):
    [error] = errors_in(audit(row["target"], row["metric"]).findings)
    assert error.code == row["code"]
    assert error.place.line > 0
    if error.code != "keeps-state":  # the first call of a fresh copy is right
        namespace = {}
        exec(error.evidence["test"], namespace)
        [test] = (value for name, value in namespace.items() if name.startswith("test_"))
        with pytest.raises((AssertionError, ZeroDivisionError, IndexError)):
            test()


@pytest.mark.parametrize("row", CORRECT, ids=lambda row: row["target"])
def test_a_correct_function_gets_no_error(row):
    if row["target"].endswith(("accuracy_torch", "Meter.f1")):
        pytest.importorskip("torch")
    result = audit(row["target"], row["metric"])
    assert errors_in(result.findings) == []
    assert result.computes


def test_the_ready_made_test_passes_once_the_function_is_fixed():
    [error] = audit("faulty.py:f1_is_jaccard", "f1").findings
    namespace = {}
    exec(error.evidence["test"], namespace)
    namespace["f1_is_jaccard"] = load_function(f"{FOLDER}/correct.py:f1_counts")
    assert namespace["test_f1_is_jaccard"]() is None


def test_the_counterexample_is_small_and_the_same_each_time():
    first, second = (audit("faulty.py:auc_strict", "auc").findings[0].evidence for _ in range(2))
    assert first == second
    assert first["rows"] == 2
    assert first["got"] == 0
    assert first["expected"] == 0.5


@pytest.mark.parametrize(
    ("name", "metric", "severity", "code"),
    [
        ("accuracy_percent", "accuracy", "info", "convention-percent"),
        ("accuracy_percent", "accuracy", "info", "convention-rounding"),
        ("accuracy_percent", "accuracy", "warning", "broadcasting"),
        ("accuracy_two_classes", "accuracy", "warning", "class-count"),
        ("f1_epsilon", "f1", "info", "convention-epsilon"),
        ("f1_counts", "f1", "info", "convention-zero-division"),
        ("precisions_array", "precision_macro", "info", "convention-shape"),
    ],
)
def test_a_convention_is_reported(name, metric, severity, code):
    assert code in codes(audit(f"correct.py:{name}", metric), severity)


@pytest.mark.parametrize(
    ("name", "metric"),
    [
        ("correct.py:f1_epsilon", "f1"),
        ("correct.py:uar_matrix", "unweighted_average_recall"),
        ("correct.py:auc_pairs", "roc_auc"),
        ("correct.py:f1_numbered", "f1_macro"),
        ("faulty.py:f1_by_support", "f1_weighted"),
    ],
)
def test_without_a_metric_it_says_which_is_computed(name, metric):
    assert audit(name).computes[0] == metric


def test_without_a_metric_a_function_is_held_to_its_name():
    assert codes(audit("faulty.py:f1_halved"), "error") == {"missing-factor-2"}
    assert "misleading-name" in codes(audit("faulty.py:precision_over_true"), "warning")


def test_an_option_overrides_the_convention():
    assert errors_in(audit("faulty.py:uar_by_columns", "uar", order="prediction-first").findings) == []
    assert codes(audit("correct.py:rates_record", "specificity", output="sensitivity"), "error")
