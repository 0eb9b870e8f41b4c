"""Adopting the code audit: baselines, SARIF and the gate's rule."""

import json
import shutil

import pytest

from voxeval import InputError
from voxeval.audit.code import audit_code

FAULT = "print(recall_score(model.predict(x), y))\n"
OTHER = "print(precision_score(model.predict(x), y))\n"


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "study.py").write_text(FAULT)
    return tmp_path / "study.py"


def test_only_new_findings_fail(study, cli):
    known = ["audit", "code", ".", "--baseline", "known.json"]
    assert cli(*known)[0] == 2
    assert cli(*known, "--update-baseline")[0] == 0
    study.write_text(f"import os\n\n{FAULT}")
    status, out, _ = cli(*known)
    assert (status, "1 known from the baseline" in out) == (0, True)
    for added in (OTHER, FAULT):
        study.write_text(FAULT + added)
        assert [each.place.line for each in audit_code(".", baseline="known.json").findings] == [2]


def test_it_holds_from_another_folder_and_through_a_partial_update(study, monkeypatch):
    (study.parent / "other.py").write_text(OTHER)
    audit_code(".", baseline="known.json", update_baseline=True)
    audit_code("other.py", baseline="known.json", update_baseline=True)
    audit_code(".", select="tuned-on-test", baseline="known.json", update_baseline=True)
    monkeypatch.chdir(study.parent.parent)
    assert len(audit_code(study.parent, baseline=study.parent / "known.json").known) == 2


def test_it_never_replaces_another_file_or_excuses_an_audit_of_nothing(study):
    with pytest.raises(InputError, match="did not write it"):
        audit_code(".", baseline="study.py", update_baseline=True)
    with pytest.raises(InputError, match="not a baseline of a code audit"):
        audit_code(".", baseline="study.py")
    study.write_text("def (")
    (finding,) = audit_code(".", baseline="known.json", update_baseline=True).findings
    assert finding.severity == "error"


def test_the_first_format_opens(study, fixtures):
    shutil.copy(fixtures / "formats" / "audit-baseline-1.json", "known.json")
    assert len(audit_code(".", baseline="known.json").known) == 1


def test_sarif_leaves_out_what_is_ignored_or_known(study, cli):
    audit_code(".", baseline="known.json", update_baseline=True)
    study.write_text(f"{FAULT}{OTHER.strip()}  # voxeval: ignore\n{OTHER}")
    cli("audit", "code", ".", "--baseline", "known.json", "--sarif", "out.sarif")
    (run,) = json.loads((study.parent / "out.sarif").read_text())["runs"]
    assert [each["locations"][0]["physicalLocation"]["region"]["startLine"] for each in run["results"]] == [3]
    assert all(rule["fullDescription"]["text"] for rule in run["tool"]["driver"]["rules"])


def test_a_gate_runs_the_audit(pytester):
    (pytester.mkdir("src") / "study.py").write_text(FAULT)
    pytester.makefile(".toml", voxeval='[gates.code]\naudit = "src"')
    result = pytester.runpytest()
    result.assert_outcomes(failed=1)
    assert "swapped-arguments" in result.stdout.str()
    audit_code("src", baseline="known.json", update_baseline=True)
    pytester.makefile(".toml", voxeval='[gates.code.audit]\npaths = "src"\nbaseline = "known.json"')
    pytester.runpytest().assert_outcomes(passed=1)
    (pytester.path / "src" / "broken.py").write_text("def (")
    pytester.runpytest("--voxeval-update").assert_outcomes(failed=1)
    pytester.makefile(".toml", voxeval='[gates.code]\naudit = "src"\nmin = { accuracy = 0.5 }')
    assert "min has no effect" in pytester.runpytest().stdout.str()


def test_sarif_has_a_line_for_a_finding_on_a_whole_file(study, cli):
    (study.parent / "test_study.py").write_text("def test_it():\n    assert SVC().fit(x, y).score(x, y)\n")
    cli("audit", "code", ".", "--sarif", "out.sarif")
    (run,) = json.loads((study.parent / "out.sarif").read_text())["runs"]
    (unit_test,) = (each for each in run["results"] if each["ruleId"] == "not-analysed")
    assert unit_test["locations"][0]["physicalLocation"]["region"] == {"startLine": 1}
