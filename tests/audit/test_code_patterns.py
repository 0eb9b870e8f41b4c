"""Fixtures mark an error's line with ``# expect: code`` and a question's with ``# ask: code``."""

import re
from pathlib import Path

import pytest

from voxeval.audit.code import RULES, audit_code

CODE = Path(__file__).parents[2] / "fixtures" / "code"
FAULTY = sorted((CODE / "faulty").glob("*.py"))
OPEN = sorted((CODE / "open").glob("*.py"))
CLEAN = sorted((CODE / "clean").glob("*.py"))


def expected(file, word="expect"):
    lines = enumerate(file.read_text(encoding="utf-8").splitlines(), 1)
    return {(match[1], number) for number, line in lines if (match := re.search(rf"# {word}: (\S+)", line))}


def reported(*paths, severity=None):
    findings = audit_code(*paths, ignore="split-not-judged").findings
    return {(each.code, each.place.line) for each in findings if severity in (None, each.severity)}


@pytest.mark.parametrize("file", FAULTY, ids=lambda file: file.stem)
def test_a_fault_is_found_on_its_line(file):
    assert reported(file) == reported(file, severity="error") == expected(file) != set()


@pytest.mark.parametrize("file", OPEN, ids=lambda file: file.stem)
def test_an_incomplete_story_is_a_question(file):
    assert reported(file) == reported(file, severity="warning") == expected(file, "ask") != set()
    assert audit_code(file).findings[0].message.endswith("?")


@pytest.mark.parametrize("file", CLEAN, ids=lambda file: file.stem)
def test_sound_code_is_left_alone(file):
    assert reported(file) == set()


def test_every_fault_has_a_fixture_and_every_code_an_entry_in_the_manual():
    faults = {code for code, rule in RULES.items() if rule.severity == "error"}
    assert {code for file in FAULTY for code, _ in expected(file)} == faults
    manual = (CODE.parents[1] / "docs" / "audit-code.md").read_text(encoding="utf-8")
    assert all(len(rule.description) > len(rule.summary) for rule in RULES.values())
    assert set(re.findall(r"^- `([a-z-]+)`", manual, re.MULTILINE)) == set(RULES)


def test_the_trail_leads_from_the_copy_through_the_file_to_the_split():
    (finding,) = audit_code(
        CODE / "faulty" / "augment_through_csv.py", select="augment-before-split"
    ).findings
    assert [step["line"] for step in finding.evidence["trail"]] == [4, 6, 7]


def test_data_is_followed_through_an_import(tmp_path):
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools" / "prepare.py").write_text("def tidy(x):\n    return PCA().fit_transform(x)\n")
    (tmp_path / "run.py").write_text("from tools.prepare import tidy\ntrain_test_split(tidy(np.load('x')))\n")
    (finding,) = audit_code(tmp_path, ignore="split-not-judged").findings
    assert finding.code == "preprocess-before-split"
    assert Path(finding.place.file).name == "prepare.py"


def test_data_is_followed_through_a_file_that_another_script_writes(tmp_path):
    (tmp_path / "read.py").write_text("train_test_split(np.load('rows.npy'))\n")
    (tmp_path / "write.py").write_text("x, y = SMOTE().fit_resample(a, b)\nnp.save('out/rows', x)\n")
    assert reported(tmp_path) == {("augment-before-split", 1)}


def test_a_split_without_a_sign_of_groups_is_listed_but_is_no_error():
    (finding,) = audit_code(CODE / "clean" / "label_encoder_before_split.py").findings
    assert finding.code == "split-not-judged"
    assert finding.severity == "info"


def test_copies_are_followed_through_a_folder_that_another_script_fills(tmp_path):
    (tmp_path / "read.py").write_text("train_test_split([librosa.load(f)[0] for f in glob('out/*.wav')])\n")
    (tmp_path / "write.py").write_text(
        "import soundfile\nfor f in glob('in/*'):\n    soundfile.write('out/' + f, time_stretch(librosa.load(f)[0]))\n"
    )
    assert reported(tmp_path) == {("augment-before-split", 1)}


def test_splits_of_the_same_data_are_one_finding_and_ignoring_one_leaves_the_others(tmp_path):
    (tmp_path / "rows.py").write_text("X = np.load('ravdess.npy')\n")
    for name in "abc":
        comment = "  # voxeval: ignore" if name == "a" else ""
        (tmp_path / f"{name}.py").write_text(
            f"from rows import X\nprint(cross_val_score(SVC(), X, y)){comment}\n"
        )
    (finding,) = audit_code(tmp_path).findings
    assert Path(finding.place.file).name == "b.py"
    assert ["c.py" in place for place in finding.evidence["also_at"]] == [True]
