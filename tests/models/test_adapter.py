"""A user's own model, loaded and called alike by evaluate and by the gate."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from sklearn.frozen import FrozenEstimator
from sklearn.svm import SVC

from voxeval import InputError, evaluate, testing

MINE = """
import numpy as np
import soundfile
from sklearn.svm import SVC

clf = SVC()

def build(C=1.0):
    return SVC(C=C)

def by_paths(paths, cut=0.3):
    return ["loud" if abs(soundfile.read(path)[0]).max() > cut else "soft" for path in paths]

def by_samples(samples, sample_rate):
    assert len(samples) == sample_rate // 2
    return "loud" if abs(samples).max() > 0.3 else "soft"

def resampled(samples, sample_rate=4000):
    assert (len(samples), sample_rate) == (2000, 4000)
    return {"prediction": by_samples(samples, sample_rate), "score_loud": samples.std()}

def by_features(table):
    return np.where(table["x"] > 1.5, "b", "a")
"""


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MINE)


@pytest.fixture
def segments(mine):
    """Each file is loud and soft by turns, so that a model which hears it whole is right on only half."""
    rng, rows = np.random.default_rng(0), []
    for speaker in range(6):
        levels = np.repeat([0.8, 0.1] * 3, 4000)
        soundfile.write(f"{speaker}.wav", rng.uniform(-1, 1, len(levels)) * levels, 8000)
        rows += [
            (f"{speaker}.wav", at / 2, at / 2 + 0.5, ["loud", "soft"][at % 2], speaker) for at in range(6)
        ]
    return pd.DataFrame(rows, columns=["path", "start", "end", "label", "speaker"])


@pytest.fixture
def features(mine):
    rng, codes = np.random.default_rng(0), np.arange(120) % 2
    columns = {"x": 3 * codes + rng.normal(0, 0.3, 120), "y": rng.normal(size=120), "z": rng.normal(size=120)}
    return pd.DataFrame(columns).assign(label=np.array(["a", "b"])[codes], speaker=np.arange(120) // 20)


def scores(result):
    return [card.metrics["accuracy"].value for card in result.models.values()]


def gate(data, model, **keys):
    testing.assert_gate(data=data, model=model, leakage=False, min={"accuracy": 0.99}, **keys)


@pytest.mark.parametrize("model", ["mine:by_paths", "mine:by_samples", "mine:resampled"])
def test_a_function_hears_each_segment_alone(segments, model):
    gate(segments, model, accept={"shortcut": "the classes are loud and quiet"})
    result = evaluate(segments, models=model)
    assert scores(result) == [1]
    assert "leakage-not-checked" in [finding.code for finding in result.findings]
    assert "never heard" not in result._repr_html_()


def test_settings_reach_a_function(segments):
    assert scores(evaluate(segments, models=["mine:by_paths(cut=0.01)", "mine:by_paths(cut=0.5)"])) == [
        0.5,
        1,
    ]
    with pytest.raises(InputError, match="Did you mean 'cut'"):
        evaluate(segments, models="mine:by_paths(cutt=1)")


def test_a_function_of_paths_stands_beside_a_built_in_model(segments):
    built_in, own = scores(evaluate(segments, models=["svc-linear", "mine:by_paths"], features="mfcc"))
    assert built_in > 0.7
    assert own == 1


def test_a_function_of_features(features):
    gate(features, "mine:by_features")
    assert scores(evaluate(features, models="mine:by_features")) == [1]


def test_two_settings_of_one_estimator_are_two_models(features):
    bad, good = scores(
        evaluate(features, models=["mine:clf(gamma=1000)", "mine:clf(gamma=0.1)"], inflation=False)
    )
    assert bad < 0.8
    assert good == 1


@pytest.mark.parametrize("model", ["mine:clf(C=3)", "mine:build(C=3)", "mine:build(gamma=[1000, 0.1])"])
def test_a_gate_takes_settings_in_brackets(features, model):
    gate(features, model)


def test_a_gate_applies_them(features):
    with pytest.raises(AssertionError, match="min-accuracy"):
        gate(features, "mine:clf(gamma=1000)")


@pytest.mark.parametrize("keys", [{"folds": 3}, {"seed": 1}, {"reduce": "pca"}, {"features": "mfcc"}])
def test_a_gate_refuses_keys_that_its_model_ignores(segments, keys):
    with pytest.raises(AssertionError, match=f"{next(iter(keys))} has no effect"):
        gate(segments, "mine:by_paths", **keys)


def test_models_whose_names_look_alike_get_a_file_each(features, tmp_path):
    models = ["svc-rbf(C=1e+3)", "svc-rbf(C=1e-3)", "svc-rbf( C=1e-3)"]
    evaluate(features, models=models, inflation=False, out=tmp_path / "out")
    assert len(list((tmp_path / "out").glob("predictions-*.csv"))) == 3


@pytest.mark.parametrize("broken", ["a", "b"])
@pytest.mark.parametrize(
    ("model", "sibling"),
    [
        ("from helper import predict", "helper.py"),
        ("def predict(table):\n    import helper\n    return helper.predict(table)", "helper.py"),
        ("from src.helper import predict", "src/helper.py"),
        ("import sys\nsys.path.append(__file__[:-8] + 'lib')\nfrom helper import predict", "lib/helper.py"),
        pytest.param(
            "import helper, joblib\n"
            "def predict(rows): return joblib.Parallel(2)([joblib.delayed(helper.predict)(rows)])[0]",
            "helper.py",
            marks=pytest.mark.slow,
        ),
    ],
)
@pytest.mark.slow
def test_two_gates_share_neither_their_model_nor_its_siblings(pytester, features, broken, model, sibling):
    for name in "ab":
        (pytester.path / name / sibling).parent.mkdir(parents=True)
        answer = "['a'] * len(table)" if name == broken else "['b' if x > 1.5 else 'a' for x in table.x]"
        (pytester.path / name / sibling).write_text(f"def predict(table): return {answer}")
        (pytester.path / name / "model.py").write_text(model)
        features.to_csv(pytester.path / name / "f.csv", index=False)
        (pytester.path / name / "voxeval.toml").write_text(
            '[gates.g]\ndata = "f.csv"\nmodel = "model:predict"\nleakage = false\nmin.accuracy = 0.9'
        )
    failed = [line for line in pytester.runpytest("-rf", pytester.path).outlines if line.startswith("FAILED")]
    assert {line.split("/voxeval.toml")[0][-1] for line in failed} == {broken}


def test_a_module_of_the_same_name_that_is_already_loaded_is_neither_used_nor_lost(features, monkeypatch):
    other = type(sys)("mine")
    other.__file__, other.by_features = "/elsewhere/mine.py", lambda table: ["a"] * len(table)
    monkeypatch.setitem(sys.modules, "mine", other)
    assert scores(evaluate(features, models="mine:by_features")) == [1]
    assert sys.modules["mine"] is other


def test_a_module_that_a_test_loaded_from_another_subfolder_is_not_used(features, tmp_path, monkeypatch):
    Path("src").mkdir()
    Path("src/util.py").write_text("from mine import by_features")
    Path("net.py").write_text("import sys; sys.path.insert(0, 'src'); from util import by_features")
    other = type(sys)("util")
    other.__file__, other.by_features = "/elsewhere/util.py", lambda table: ["a"] * len(table)
    monkeypatch.setitem(sys.modules, "util", other)
    assert scores(evaluate(features, models="net:by_features")) == [1]


def test_a_frozen_estimator_is_not_called_cross_validated(features):
    frozen = FrozenEstimator(SVC().fit(features[list("xyz")], features.label))
    assert evaluate(features, models={"frozen": frozen}).settings.training.pretrained == ("frozen",)


def test_a_class_or_a_factory_from_python(features):
    assert scores(evaluate(features, models={"class": SVC, "factory": lambda: SVC(C=2)})) == [1, 1]


def test_what_a_model_prints_stays_out_of_the_json(features, cli):
    Path("loud.py").write_text("print('loading'); from mine import by_features")
    features.to_csv("f.csv", index=False)
    assert json.loads(cli("evaluate", "f.csv", "--model", "loud:by_features", "--json")[1])["n_clips"] == 120
