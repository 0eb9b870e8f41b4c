import json
import shutil

import pytest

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
    project(gate=gate(model))[1].assert_outcomes(passed=4, skipped=2)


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
    result.assert_outcomes(passed=8, skipped=4)
    assert (pytester.path / "calls.txt").read_text().split() == ["called"] * 2
    assert len(json.loads((pytester.path / "r.json").read_text())["rules"]) == 12


@pytest.mark.slow
def test_the_example_project_passes(pytester, fixtures):
    shutil.copytree(fixtures.parent / "examples/vowels", pytester.path, dirs_exist_ok=True)
    assert pytester.runpython(pytester.path / "train.py").ret == 0
    outcomes = pytester.runpytest().parseoutcomes()
    assert outcomes["passed"] > 8
    assert outcomes.keys() & {"failed", "skipped", "errors"} == set()
