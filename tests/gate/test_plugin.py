import json
from xml.etree import ElementTree

import numpy as np
import pytest
from teams import GATE, predictions


def test_a_sound_model_passes(project):
    project()[1].assert_outcomes(passed=5, skipped=2)


def test_testpaths_do_not_hide_the_gate(project, pytester):
    pytester.makeini("[pytest]\ntestpaths = tests")
    pytester.makepyfile(**{"tests/test_own": "def test_own(): assert True"})
    assert project(validation=predictions(0.5))[0] == {"min-accuracy", "min-recall_macro"}


def test_guessing_fails_the_null_rule(project):
    assert "better-than-null" in project(validation=predictions(0.34))[0]


def test_a_shared_speaker_fails(project):
    failed, result = project(train=predictions(speakers=[3, 40]).assign(path="other.wav"))
    assert failed == {"leakage"}
    result.stdout.fnmatch_lines(["*'speaker' is on both*s3*"])


def test_what_cannot_be_checked_fails(project):
    assert project(gate=GATE.replace('train = "data/train.csv"', ""))[0] == {"leakage"}
    assert project(gate=GATE.replace('train = "data/train.csv"', "leakage = false"))[0] == set()
    failed, result = project(validation=predictions().assign(prediction=np.nan))
    result.assert_outcomes(failed=6, skipped=1)
    assert "schema" in failed
    assert "Traceback" not in result.stdout.str()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("train =", "trian =", "Did you mean 'train'"),
        ("accuracy", "acuracy", "Did you mean 'accuracy'"),
        ("0.60", "60", "between 0 and 1"),
        ("0.60", "nan", "finite"),
        ("predictions =", "data =", "needs a model"),
        ("[gates.emotion]", "[gates.emotion", "line 2"),
        ("min =", "classes.sad.mn =", "Did you mean 'min'"),
        ("min =", "classes.sad.min =", "not a metric of one class"),
        ("min =", "folds = 3\nmin =", "folds has no effect"),
        ("min =", "baseline = { file = 'b.json', metrics = 'f1macro' }\nmin =", "Did you mean 'f1_macro'"),
        (GATE, "", "There is no gate"),
    ],
)
def test_a_faulty_file_stops_the_run(project, old, new, message):
    _, result = project(gate=GATE.replace(old, new))
    assert result.ret != 0
    assert message in result.stdout.str()


def test_rules_are_selected_by_name_and_by_marker(project):
    project("-k", "emotion and recall")[1].assert_outcomes(passed=1, deselected=6)
    project("-m", "voxeval_limit")[1].assert_outcomes(passed=2, deselected=5)


def test_paths_are_relative_to_the_file(project, pytester, monkeypatch):
    project()
    monkeypatch.chdir(pytester.path / "data")
    pytester.runpytest("../voxeval.toml").assert_outcomes(passed=5, skipped=2)


def test_summary_junit_and_reports(project, pytester):
    rows = predictions(0.5).replace("sad", "<b>a|b</b>")
    reports = ["--voxeval-report=gate.json", "--voxeval-report=gate.md", "--junitxml=junit.xml"]
    for _ in range(2):
        _, result = project(*reports, validation=rows, gate=GATE + 'classes."*".min = { recall = 0.9 }')
    result.stdout.fnmatch_lines(
        ["*= voxeval =*", "emotion", "  passed  schema*", "  failed  min-accuracy*at least 0.6"]
    )
    report = json.loads((pytester.path / "gate.json").read_text())
    figures = next(rule["figures"] for rule in report["rules"] if rule["rule"] == "min-accuracy")
    assert not report["passed"]
    assert figures["limit"] == 0.6
    assert figures["value"] == (rows.label == rows.prediction).mean()
    junit = ElementTree.parse(pytester.path / "junit.xml")
    assert junit.find(".//testcase/properties") is None  # which the default family's schema forbids
    limit = junit.find("testsuite/properties/property[@name='voxeval.emotion.min-accuracy.limit']")
    assert limit.get("value") == "0.6"
    shown, folded = (pytester.path / "gate.md").read_text().split("<details>", 1)
    assert "### emotion: min-accuracy failed" in shown
    assert "| emotion | schema |" in folded
    assert not any("<b>" in line for line in shown.splitlines() if not line.startswith("    "))


def test_older_junit_families_have_the_figures_with_each_test(project, pytester):
    project("--junitxml=junit.xml", "-o", "junit_family=xunit1")
    properties = ElementTree.parse(pytester.path / "junit.xml").find(
        ".//testcase[@name='min-accuracy']/properties"
    )
    assert {each.get("name"): each.get("value") for each in properties}["voxeval.limit"] == "0.6"


def test_a_report_never_replaces_another_file_or_passes_an_empty_run(project, pytester):
    (pytester.path / "README.md").write_text("mine")
    assert project("--voxeval-report=README.md")[1].ret == pytest.ExitCode.USAGE_ERROR
    project("--voxeval-report=gate.json", gate="[gates")
    assert json.loads((pytester.path / "gate.json").read_text())["passed"] is False


def test_the_fixture_obeys_update_and_joins_the_summary(pytester):
    predictions().to_csv(pytester.path / "p.csv", index=False)
    pytester.makepyfile("def test_it(voxeval_gate): voxeval_gate('p.csv', leakage=False, baseline='b.json')")
    pytester.runpytest().assert_outcomes(failed=1)
    pytester.runpytest("--voxeval-update").assert_outcomes(passed=1)
    pytester.runpytest().stdout.fnmatch_lines(["  passed  no-regression-accuracy*as in the baseline"])
