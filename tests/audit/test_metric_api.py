"""Loading, the Python and pytest interfaces, and the command."""

import json
from unittest import SkipTest

import numpy as np
import pytest

from voxeval import metrics
from voxeval.audit.metric import audit_metric, load_function, metric_checks
from voxeval.audit.metric.references import resolve
from voxeval.errors import InputError
from voxeval.findings import errors_in


@pytest.fixture
def script(fixtures):
    return fixtures / "metrics" / "script.py"


def codes(result):
    return {finding.code for finding in result.findings}


def test_checks_pass_fail_and_skip():
    def f1(p, r):
        return p * r / (p + r)

    checks = {str(check): check for check in metric_checks(f1, "f1")}
    with pytest.raises(AssertionError, match=r"(?s)missing-factor-2.*def test_f1"):
        checks["values"]()
    with pytest.raises(SkipTest, match="failed first"):
        checks["edge-cases"]()
    assert checks["inputs-unchanged"]() is None


def test_an_unknown_function_is_not_called_clean():
    def mystery(a, b):
        return np.sum(a * 3 + b) / 7

    result = audit_metric(mystery)
    assert codes(result) == {"unidentified"}
    assert result.untested.keys() == result.checks.keys()
    with pytest.raises(AssertionError, match="unidentified"):
        next(metric_checks(mystery))()


@pytest.mark.parametrize("name", ["accuracy", "recall", "matthews_correlation", "roc_auc", "null_accuracy"])
def test_our_own_metrics_pass(name):
    assert errors_in(audit_metric(getattr(metrics, name), name).findings) == []


def test_parameter_names_decide_the_order():
    def named(y_true, y_pred):
        return metrics.recall(y_pred, y_true)

    def unnamed(u, v):
        return metrics.recall(v, u)

    assert codes(audit_metric(named, "recall")) == {"swapped-arguments"}
    assert codes(audit_metric(unnamed, "recall")) == {"order-assumed"}
    assert codes(audit_metric(unnamed, "recall", order="truth-first")) == {"swapped-arguments"}


def test_scores_of_each_class_may_come_apart():
    def auc(target_scores, nontarget_scores):
        return np.mean(np.sign(target_scores[:, None] - nontarget_scores)) / 2 + 0.5

    assert audit_metric(auc).computes == ("roc_auc",)


def test_a_function_for_lists_is_judged_on_lists():
    def kappa(y_true, y_pred):
        table = np.zeros((max(y_true + y_pred) + 1,) * 2)
        np.add.at(table, (y_true, y_pred), 1 / len(y_true))
        chance = sum(table[c].sum() * table[:, c].sum() for c in set(y_true + y_pred))
        return (table.trace() - chance) / (1 - chance)

    result = audit_metric(kappa, "kappa")
    assert errors_in(result.findings) == []
    assert "(list)" in result.convention["y_true"]


def test_a_division_that_only_lists_make_fatal_is_found():
    def recall(y_true, y_pred):
        return sum(t * p for t, p in zip(y_true, y_pred, strict=True)) / sum(y_true)

    assert "zero-division-crash" in codes(audit_metric(recall, "recall"))


def test_hits_may_come_with_a_total():
    def precision(ntp, n_predicted):
        return ntp / n_predicted if n_predicted else 0.0

    assert audit_metric(precision).computes == ("precision",)


def test_a_record_for_each_class_is_read():
    def table(y_true, y_pred):
        classes = np.union1d(y_true, y_pred)
        return {c: {"f1": metrics.f1(y_true == c, y_pred == c, zero_division=0)} for c in classes}

    result = audit_metric(table, "f1_macro")
    assert result.computes == ("f1_per_class",)
    assert errors_in(result.findings) == []


@pytest.mark.parametrize(
    ("alias", "name"),
    [
        ("UAR", "unweighted_average_recall"),
        ("macro_f1", "f1_macro"),
        ("f1-score", "f1"),
        ("eer", "equal_error_rate"),
    ],
)
def test_aliases(alias, name):
    assert resolve(alias).name == name


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"as_metric": "recal"}, "Did you mean 'recall'"),
        ({"as_metric": "fbeta"}, "--beta"),
        ({"as_metric": "f1", "beta": 2}, "does not go with f1"),
        ({"as_metric": "f1", "takes": "label"}, "Did you mean 'labels'"),
        ({"as_metric": "f1", "classes": 3}, "f1_macro"),
        ({"as_metric": "f1", "arguments": {"z": 1}}, "no parameter 'z'"),
        ({"as_metric": "f1", "output": "f2"}, "no output 'f2'"),
        ({"timeout": 0}, "--timeout"),
    ],
)
@pytest.mark.usefixtures("flags")
def test_unusable_options(options, message):
    with pytest.raises(InputError, match=message):
        audit_metric(lambda y_true, y_pred: {"f1": 0.5}, **options)


def test_only_what_the_function_needs_is_run(script):
    assert load_function(f"{script}:recall")(np.array([1, 1]), np.array([1, 0])) == pytest.approx(0.5)


def test_a_notebook_with_magics_and_a_broken_cell(tmp_path):
    sources = ["%matplotlib inline\n!pip install x\nimport numpy as np", "print 'old'", "train()"]
    sources.append("\ndef accuracy(y, y_hat):\n    return np.sum(y == y_hat) / (len(y) + 1)")
    cells = [{"cell_type": "code", "source": source.splitlines(keepends=True)} for source in sources]
    notebook = tmp_path / "run.ipynb"
    notebook.write_text(json.dumps({"cells": cells}), encoding="utf-8-sig")
    [finding] = audit_metric(load_function(f"{notebook}:accuracy"), "accuracy").findings
    assert finding.code == "off-by-one"
    assert finding.place.cell == 4
    assert finding.place.line == 2


@pytest.mark.parametrize(
    ("file", "text", "name", "message"),
    [
        ("m.py", "def recall(a, b): ...", "recal", "Did you mean 'recall'"),
        ("m.py", "x = 1\ndef f(:", "f", "line 2 does not parse"),
        ("m.py", "f = 3", "f", "not a function"),
        ("m.py", "f = 3", "", "names no function"),
        ("m.ipynb", "[]", "f", "not a notebook"),
    ],
)
def test_unusable_targets(tmp_path, file, text, name, message):
    (tmp_path / file).write_text(text)
    with pytest.raises(InputError, match=message):
        load_function(f"{tmp_path / file}:{name}")


def test_the_command_passes_a_correct_function(cli, script):
    status, out, _ = cli("audit", "metric", f"{script}:recall", "--as", "recall", "--json")
    document = json.loads(out)  # the function prints, and none of that is here
    assert status == 0
    assert document["computes"] == ["recall"]
    assert document["checks"]["values"] == "passed"


def test_the_command_shows_the_mistake_and_a_test(cli, script):
    status, out, _ = cli("audit", "metric", f"{script}:recall", "--as", "precision")
    assert status == 1
    assert "error [swapped-arguments]" in out
    assert "def test_recall():" in out


def test_the_command_names_a_missing_package(cli, script):
    status, _, err = cli("audit", "metric", f"{script}:needs_the_package", "--as", "f1")
    assert status == 2
    assert "package_that_is_not_installed" in err


@pytest.mark.slow
def test_an_endless_function_is_stopped(script):
    result = audit_metric(f"{script}:never_ends", "f1", timeout=3)
    assert [finding.code for finding in errors_in(result.findings)] == ["timeout"]
