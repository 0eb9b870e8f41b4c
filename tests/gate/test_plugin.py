import numpy as np
import pandas as pd
import pytest

GATE = """
[gates.emotion]
predictions = "out/validation.csv"
train = "data/train.csv"
group = ["speaker"]
min = { accuracy = 0.60, recall_macro = 0.55 }
"""


def predictions(accuracy=0.8, speakers=range(12), seed=0):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({"speaker": np.repeat([f"s{each}" for each in speakers], 30)})
    truth = np.arange(len(rows)) % 3
    guess = np.where(rng.random(len(rows)) < accuracy, truth, (truth + rng.integers(1, 3, len(rows))) % 3)
    names = np.array(["angry", "calm", "sad"])
    return rows.assign(
        path=rows.speaker + "/" + rows.index.astype(str) + ".wav", label=names[truth], prediction=names[guess]
    )


@pytest.fixture
def project(pytester):
    """Write a user's repository, run pytest in it, and return the names of the failed rules with the result."""

    def run(*arguments, gate=GATE, validation=None, train=None):
        for file, rows in {
            "out/validation.csv": predictions() if validation is None else validation,
            "data/train.csv": predictions(speakers=range(20, 30)).drop(columns="prediction")
            if train is None
            else train,
        }.items():
            (pytester.path / file).parent.mkdir(exist_ok=True)
            rows.to_csv(pytester.path / file, index=False)
        (pytester.path / "voxeval.toml").write_text(gate)
        result = pytester.runpytest("-rf", "-p", "no:cacheprovider", *arguments)
        return {
            line.split()[1].split("::")[-1] for line in result.outlines if line.startswith("FAILED")
        }, result

    return run


def test_a_sound_model_passes(project):
    project()[1].assert_outcomes(passed=5)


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
    result.assert_outcomes(failed=5)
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
        (GATE, "", "There is no gate"),
    ],
)
def test_a_faulty_file_stops_the_run(project, old, new, message):
    _, result = project(gate=GATE.replace(old, new))
    assert result.ret != 0
    assert message in result.stdout.str()
