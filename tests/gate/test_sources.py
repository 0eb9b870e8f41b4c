import json
import shutil

import pandas as pd
import pytest
from teams import predictions

from voxeval import InputError, init

TEAM = """
from pathlib import Path
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
import voxeval

def build():
    return make_pipeline(StandardScaler(), LogisticRegression())

def fitted():
    table = voxeval.extract_features(Path(__file__).parent / "v", where={"label": ["ah", "eh", "ih", "oh"]})
    return build().fit(table.feature_matrix(), table.rows["label"])

def predict(paths):
    with open(Path(__file__).parent / "calls.txt", "a") as log:
        log.write("called\\n")
    return [Path(path).parent.name for path in paths]

def keyed(paths):
    return {"path": paths[::-1], "prediction": [Path(path).parent.name for path in paths[::-1]]}

def too_few(paths):
    return ["ah"]

def broken(paths):
    return 1 / 0
"""


def gate(model, name="g", more="leakage = false"):
    source = 'data = "v"\npattern = "{label}/{speaker}_*"'
    return f'[gates.{name}]\n{source}\nmodel = "{model}"\nmin.accuracy = 0.5\n{more}\n'


@pytest.fixture
def team(pytester, voices):
    shutil.copytree(voices, pytester.path / "v")
    pytester.makepyfile(team=TEAM)


@pytest.mark.parametrize(
    "model", ["team:build", "sklearn.naive_bayes:GaussianNB", "team:fitted", "team:predict", "team:keyed"]
)
def test_own_models(project, team, model):
    project(gate=gate(model))[1].assert_outcomes(passed=3)


@pytest.mark.parametrize(
    ("model", "told"),
    [
        ("team:predikt", "Did you mean 'predict'"),
        ("teem:predict", "No module named 'teem'"),
        ("team:too_few", "Return one label"),
        ("team:broken", "return 1 / 0"),
        ("svc-rfb", "Did you mean 'svc-rbf'"),
    ],
)
def test_faulty_models_fail_with_their_own_frames_alone(project, team, model, told):
    failed, result = project(gate=gate(model))
    assert "min-accuracy" in failed
    assert told in result.stdout.str()
    assert "plugged.py" not in result.stdout.str()


def test_a_trained_model_must_name_its_training_set(project, team):
    assert project(gate=gate("team:predict", more=""))[0] == {"leakage", "leakage-audio"}
    assert "leakage" in project(gate=gate("team:predict", more='train = "v"'))[0]


@pytest.mark.slow
@pytest.mark.parametrize("workers", [0, 2])
def test_each_gate_is_computed_once(pytester, team, workers):
    (pytester.path / "voxeval.toml").write_text(gate("team:predict", "one") + gate("team:predict", "two"))
    result = pytester.runpytest_subprocess("-n", str(workers), "--voxeval-report=r.json")
    result.assert_outcomes(passed=6)
    assert (pytester.path / "calls.txt").read_text().split() == ["called"] * 2
    assert len(json.loads((pytester.path / "r.json").read_text())["rules"]) == 6


def test_init_finds_the_tables_and_their_columns(pytester, cli):
    (pytester.path / "runs").mkdir()
    names = {"path": "File Name", "label": "y_true", "prediction": "y_pred", "speaker": "Speaker_ID"}
    predictions().rename(columns=names).to_csv("runs/val.csv", index=False)
    pd.DataFrame({"wav": ["t/1.wav"], "spk": ["s99"]}).to_csv("train_files.csv", index=False)
    assert cli("init")[0] == 0
    pytester.runpytest().assert_outcomes(passed=5, skipped=1)
    predictions(0.7).rename(columns=names).to_csv("runs/val.csv", index=False)
    pd.DataFrame({"wav": ["t/1.wav"], "spk": ["s1"]}).to_csv("train_files.csv", index=False)
    pytester.runpytest().assert_outcomes(passed=2, failed=3, skipped=1)
    assert "already exists" in cli("init")[2]


def test_the_suggestions_that_init_writes_are_valid(pytester):
    predictions().assign(sex=lambda rows: rows.index % 2).to_csv("p.csv", index=False)
    predictions(speakers=[50]).drop(columns="prediction").to_csv("train.csv", index=False)
    text = init().text
    for start in ("baseline", "[gates", "min", "max"):
        text = text.replace(f"# {start}", start)
    (pytester.path / "voxeval.toml").write_text(text)
    pytester.runpytest("--voxeval-update").assert_outcomes(passed=10, skipped=1)


def test_init_says_what_it_could_not_find(pytester):
    with pytest.raises(InputError, match="No predictions table"):
        init()
    for name in ("a.csv", "b.csv"):
        predictions().drop(columns="speaker").to_csv(name, index=False)
    with pytest.raises(InputError, match=r"a\.csv, b\.csv"):
        init()
    assert {finding.code for finding in init("a.csv").findings} == {
        "groups-not-checked",
        "leakage-not-checked",
    }
    assert pytester.runpytest().ret == pytest.ExitCode.TESTS_FAILED


@pytest.mark.slow
def test_the_example_project_passes(pytester, fixtures):
    shutil.copytree(fixtures.parent / "examples/vowels", pytester.path, dirs_exist_ok=True)
    assert pytester.runpython(pytester.path / "train.py").ret == 0
    outcomes = pytester.runpytest().parseoutcomes()
    assert outcomes["passed"] > 8
    assert outcomes.keys() & {"failed", "skipped", "errors"} == set()
