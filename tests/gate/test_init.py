import json
import os
from pathlib import Path

import pandas as pd
import pytest
from teams import predictions

from voxeval import InputError, init


def write_tables(folder="."):
    Path(folder).mkdir(exist_ok=True)
    predictions().to_csv(f"{folder}/validation.csv", index=False)
    predictions(speakers=[50, 51]).drop(columns="prediction").to_csv(f"{folder}/train.csv", index=False)


def test_init_finds_the_tables_and_their_columns(pytester, cli):
    (pytester.path / "runs").mkdir()
    names = {"path": "File Name", "label": "y_true", "prediction": "y_pred", "speaker": "Speaker_ID"}
    predictions().rename(columns=names).to_csv("runs/val.csv", index=False)
    pd.DataFrame({"wav": ["t/a.wav"], "spk": ["s99"]}).to_csv("train_files.csv", index=False)
    assert cli("init")[0] == 0
    pytester.runpytest().assert_outcomes(passed=8, skipped=2)
    predictions(0.7).rename(columns=names).to_csv("runs/val.csv", index=False)
    pd.DataFrame({"wav": ["t/a.wav"], "spk": ["s1"]}).to_csv("train_files.csv", index=False)
    pytester.runpytest().assert_outcomes(passed=6, failed=2, skipped=2)
    assert "already exists" in cli("init")[2]


def test_the_suggestions_that_init_writes_are_valid(pytester):
    predictions().assign(sex=lambda rows: rows.index % 2).to_csv("p.csv", index=False)
    predictions(speakers=[50]).drop(columns="prediction").to_csv("train.csv", index=False)
    text = init().text
    for start in ("[gates", "min", "max"):
        text = text.replace(f"# {start}", start)
    (pytester.path / "voxeval.toml").write_text(text)
    pytester.runpytest().assert_outcomes(passed=13, skipped=2)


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
        "audio-not-checked",
    }
    assert pytester.runpytest().ret == pytest.ExitCode.TESTS_FAILED


@pytest.mark.parametrize(
    ("file", "text", "command"),
    [
        ("pytest.ini", "[pytest]\ntestpaths = tests", []),
        ("pyproject.toml", '[tool.pytest.ini_options]\naddopts = "-q checks"', []),
        ("setup.cfg", "[tool:pytest]\npython_files = check_*.py\ntestpaths =\n  checks\n  tests", []),
        ("Makefile", "test:\n\tpython -m pytest --cov ml -x checks/", ["checks/"]),
        (".github/workflows/ci.yml", "steps:\n  - run: uv run pytest tests/unit", ["tests/unit"]),
        ("Makefile", "PYTEST ?= pytest\nWHERE = checks\ntest:\n\t$(PYTEST) -q $(WHERE)", ["checks"]),
        ("README.md", "", ["tests/"]),
        ("README.md", "", ["tests/", "-p", "no:voxeval"]),
        ("README.md", "", []),
    ],
)
@pytest.mark.slow
def test_the_gate_runs_once_under_the_commands_of_the_repository(pytester, monkeypatch, file, text, command):
    for folder in (".git", ".github/workflows", "tests/unit", "checks"):
        os.makedirs(folder)
    Path(file).write_text(text)
    write_tables("ml")
    with monkeypatch.context() as inside:
        inside.chdir("ml")
        init()
    assert pytester.runpytest(*command).ret == 0
    predictions(0.5).to_csv("ml/validation.csv", index=False)
    result = pytester.runpytest(*command, "-rf")
    assert result.ret == 1
    assert sum(line.startswith("FAILED") and "::min-accuracy" in line for line in result.outlines) <= 1
    assert "left out" not in result.stdout.str()


@pytest.mark.parametrize("command", ["pytest test_own.py", "python -m pytest -m unit"])
def test_a_command_that_selects_other_tests_is_reported(pytester, command):
    pytester.makepyfile(test_own="def test_own(): assert True")
    Path("Makefile").write_text(f"test:\n\t{command}")
    write_tables()
    assert "gate-not-run" in {finding.code for finding in init().findings}


def test_a_baseline_that_is_there_is_kept(pytester):
    write_tables()
    init()
    Path("voxeval.toml").unlink()
    kept = Path("voxeval-baseline.json").read_text()
    predictions(0.5).to_csv("validation.csv", index=False)
    assert init().written == (Path("voxeval.toml"),)
    assert Path("voxeval-baseline.json").read_text() == kept


def test_the_seeds_of_one_recipe_become_a_glob(pytester):
    write_tables()
    Path("validation.csv").unlink()
    for seed in range(3):
        predictions(seed=seed).to_csv(f"validation_seed{seed}.csv", index=False)
    assert 'predictions = "validation_seed*.csv"' in init().text
    assert len(json.loads(Path("voxeval-baseline.json").read_text())["rows"]) == 3 * 360
    assert pytester.runpytest().ret == 0


@pytest.mark.usefixtures("flags")
def test_audio_in_two_likely_folders_is_asked_about(pytester):
    write_tables()
    for folder in ("raw", "clean"):
        for path in predictions().path:
            os.makedirs(Path(folder, path).parent, exist_ok=True)
            Path(folder, path).touch()
    with pytest.raises(InputError, match=r"several folders.*audio-dir"):
        init()
    assert not Path("voxeval.toml").exists()
