import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import voxeval
from voxeval.audio.synthetic import PATTERN


def test_evaluate_prints_the_scores(cli, voices):
    status, out, _ = cli("evaluate", voices, "--pattern", PATTERN)
    assert status == 0
    for expected in (
        "72 clips from 6 speakers",
        "a leaky split by clip",
        "Null model (always guessing the most frequent class): accuracy",
        "Weakest classes",
        "svc-linear",
    ):
        assert expected in out
    assert "split by clip" not in cli("evaluate", voices, "--pattern", PATTERN, "--no-inflation")[1]


def test_json_is_one_document(cli, voices):
    result = json.loads(cli("evaluate", voices, "--pattern", PATTERN, "--model", "knn", "--json")[1])
    assert result["n_clips"] == 72
    assert result["n_groups"] == 6
    assert result["null_accuracy"] == 0.25
    assert result["findings"] == []
    score = result["models"]["knn"]["metrics"]["f1_macro"]
    assert score["low"] < score["value"] < score["high"]


def test_features_then_validate(cli, voices, tmp_path):
    assert (
        cli("features", voices, "--features", "mfcc", "--n-mfcc", 4, "--trim", "--out", tmp_path / "f.csv")[0]
        == 0
    )
    assert "72 rows and 24 features" in cli("validate", tmp_path / "f.csv")[1]
    pd.read_csv(tmp_path / "f.csv").assign(mfcc_3=np.inf).to_csv(tmp_path / "f.csv", index=False)
    status, out, _ = cli("validate", tmp_path / "f.csv")
    assert status == 1
    assert "row 2, column 'mfcc_3'" in out


def test_a_leak_exits_with_1(cli, fixtures):
    status, out, _ = cli(
        "leakage", fixtures / "leaky_split/train.csv", fixtures / "leaky_split/validation.csv", "--json"
    )
    assert status == 1
    assert json.loads(out)["pairs"][0]["kind"] == "same-file"


@pytest.mark.parametrize(
    "arguments",
    [["evaluate", "absent"], ["evaluate", "{}/ah"], ["evaluate", "{}", "--jobs", "0"],
     ["evaluate", "{}", "--fodls", "3"], ["features", "{}", "--out", "a.doc"],
     ["validate", "{}/ah/voice01_1.wav"], ["fetch", "timit"]],
)  # fmt: skip
def test_unusable_input_exits_with_2(cli, voices, arguments):
    status, out, err = cli(*(argument.format(voices) for argument in arguments))
    assert status == 2
    assert out == ""
    assert bool(err)


def test_unusable_input_as_json(cli):
    assert json.loads(cli("evaluate", "absent", "--json")[1])["findings"][0]["severity"] == "error"


def test_labels_stay_text(cli, tmp_path):
    labels = ["[red]x", ":smile:", "\x1b[2Jy"]
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(36, 2))).assign(
        label=labels * 12, speaker=list("abcd") * 9
    )
    rows.to_csv(tmp_path / "f.csv", index=False)
    out = cli("evaluate", tmp_path / "f.csv", "--model", "knn")[1]
    assert "[red]x" in out
    assert ":smile:" in out
    assert "\x1b" not in out


@pytest.mark.slow
def test_the_demo_catches_its_faults_and_passes_its_gate(cli):
    status, out, _ = cli("demo")
    assert status == 0
    assert "The split leaks" in out
    assert "error [shortcut]" in out
    assert "failed" not in out.partition("voxeval.toml")[2]


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import voxeval.metrics", ["pandas", "scipy", "sklearn", "rich", "pydantic"]),
        ("import voxeval.gate.plugin", ["numpy", "pandas", "sklearn", "pydantic"]),
        ("import voxeval.cli.commands", ["numpy", "pandas", "scipy", "sklearn"]),
    ],
)
def test_imports_are_lazy(code, absent):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{code}, sys; print(*sys.modules)"], text=True
    ).split()
    assert not set(absent) & set(loaded)


def test_reports_from_the_command_line_and_in_a_notebook(cli, voices, fixtures, tmp_path):
    page = tmp_path / "report.html"
    for arguments, told in (
        (
            ["leakage", fixtures / "leaky_split/train.csv", fixtures / "leaky_split/validation.csv"],
            "shared-group",
        ),
        (["score", fixtures / "worked_example.csv", "--independent"], "0.911"),
        (["audit", "scores", "accuracy=0.5", "--counts", "6,4"], "no-better-than-null"),
    ):
        cli(*arguments, "--report", page)
        assert told in page.read_text()
    page.write_text("mine")
    assert cli("evaluate", voices, "--pattern", PATTERN, "--report", page)[0] == 2
    assert page.read_text() == "mine"
    assert "0.911" in voxeval.score(fixtures / "worked_example.csv", independent=True)._repr_html_()
