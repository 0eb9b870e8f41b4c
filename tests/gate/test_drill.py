"""What `voxeval drill` prints, and that it tells a blind gate from a sound one."""

import json
from pathlib import Path

import pandas as pd
import pytest
from teams import predictions

from voxeval import InputError, drill

GATE = '[gates.g]\npredictions = "validation.csv"\ntrain = "train.csv"\naudio_match = false\n'
BASELINE = 'baseline = "b.json"\n'


@pytest.fixture
def gate(pytester, monkeypatch, capsys):
    for name, number in {
        "command._OF_A_FAULT": 4,
        "command._OF_EQUAL_MODELS": 10,
        "drops._STEPS": 8,
        "drops._TRIALS": 15,
    }.items():
        monkeypatch.setattr(f"voxeval.gate.drill.{name}", number)

    def write(text, rows=None):
        (predictions() if rows is None else rows).to_csv("validation.csv", index=False)
        predictions(speakers=[50, 51]).drop(columns="prediction").to_csv("train.csv", index=False)
        Path("voxeval.toml").write_text(text)
        if "baseline" in text:
            assert pytester.runpytest("--voxeval-update").ret == 0
            capsys.readouterr()

    return write


def missed(result):
    return {each.evidence["fault"] for each in result.findings if each.severity == "error"}


def test_a_sound_gate_exits_with_0_and_no_file_changes(gate, cli):
    gate(GATE + BASELINE)
    files = {file: file.read_bytes() for file in Path().glob("*.*") if file.is_file()}
    status, printed, _ = cli("drill", "--json", "--report", "drill.html")
    found = json.loads(printed)["gates"]["g"]
    assert status == 0
    assert "no-regression-classes" in found["faults"]["class-lost"]["by"]
    assert found["faults"]["file-leaked"] | {"meaning": ""} == {
        "caught": 1,
        "by": ["leakage"],
        "trials": 3,
        "meaning": "",
    }
    assert 0.04 < found["smallest_drop"] < 0.12
    assert found["false_alarms"] <= 0.1
    assert "The gate catches gross faults" in Path("drill.html").read_text()
    assert files == {file: file.read_bytes() for file in files}


def test_a_blind_gate_exits_with_1(gate, cli):
    gate(GATE + "leakage = false\nmin = { accuracy = 0.1 }\n")
    status, printed, _ = cli("drill")
    assert status == 1
    assert "passes in 4 of 4 trials in which the error doubles" in printed
    assert missed(drill()) == set(drill(".").gates["g"].faults)


def test_one_missed_fault_can_be_accepted(gate):
    gate(
        GATE + BASELINE + 'leakage = false\naccept = { "fault-missed:speaker-leaked" = "Voices are shared." }'
    )
    assert missed(drill()) == {"file-leaked"}


def test_a_list_of_the_clips_catches_dropped_mistakes(gate):
    predictions().drop(columns="prediction").to_csv("clips.csv", index=False)
    gate(GATE + 'clips = "clips.csv"', predictions()[["path", "prediction"]])
    assert drill().gates["g"].faults["mistakes-dropped"].rules == ["schema"]


@pytest.mark.parametrize("column", ["split", "fold"])
def test_leaks_are_planted_in_a_split_that_the_predictions_state(gate, column):
    marks = {"split": ["train", "test"], "fold": [1, 2]}[column]
    rows = predictions().assign(**{column: pd.Series(marks).repeat(180).array})
    gate(GATE.replace('train = "train.csv"\n', "") + BASELINE, rows)
    faults = drill().gates["g"].faults
    assert faults["speaker-leaked"].share == faults["file-leaked"].share == 1


def test_a_rule_that_fails_already_catches_nothing(gate):
    gate(GATE + "min = { accuracy = 0.99 }")
    result = drill()
    assert "left out min-accuracy" in result.findings[0].message
    assert result.gates["g"].faults["doubled-error"].n_failed == 0


def test_a_limit_that_is_too_close_is_a_false_alarm(gate):
    gate(GATE + BASELINE + "min = { accuracy = 0.75 }")
    assert [each.code for each in drill().findings] == ["false-alarms"]


def test_a_drop_within_the_margin_needs_a_smaller_margin(gate):
    gate(GATE + BASELINE)
    assert (drill(drop=0.02).gates["g"].need.margin, drill(drop=0.05).gates["g"].need.margin) == (0.01, None)
    with pytest.raises(InputError, match="such as"):
        drill(drop=2)


@pytest.mark.slow
def test_as_many_groups_as_are_said_to_be_needed_catch_the_drop_eight_times_in_ten(gate, monkeypatch):
    monkeypatch.setattr("voxeval.gate.drill.drops._TRIALS", 200)
    gate(GATE + BASELINE)
    need = drill(drop=0.04).gates["g"].need
    assert need.today.share < 0.5
    gate(GATE + BASELINE, predictions(speakers=range(100, 100 + need.n_groups)))
    assert 0.7 <= drill(drop=0.04).gates["g"].need.today.share <= 0.92


@pytest.mark.parametrize("text", [None, '[gates.code]\naudit = "src"'])
def test_there_must_be_a_gate_of_a_model(pytester, cli, text):
    if text:
        Path("voxeval.toml").write_text(text)
    assert cli("drill")[0] == 2
