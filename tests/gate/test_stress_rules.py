"""A gate's stress table: each rule can fail, and none passes unchecked."""

import json

import numpy as np
import pandas as pd
import pytest
import soundfile
from listeners import MODULE, write_tones

from voxeval import InputError
from voxeval.gate.asserting import verdicts_of

NOISY = "white-noise(snr=0)"
OF_DATA = {"data": "clips.csv", "model": "mine:predict", "leakage": False}
STORED = {"predictions": "predictions.csv", "leakage": False}
LIMITS = {"min_unchanged": 0.9, "max_drop": 0.1, "conditions": ["gain"]}


@pytest.fixture(autouse=True)
def _project(pytester):
    clips = write_tones(pytester.path / "tones")
    clips.to_csv("clips.csv", index=False)
    clips.assign(prediction=clips["label"]).to_csv("predictions.csv", index=False)
    (pytester.path / "mine.py").write_text(MODULE)


def outcomes(gate, **stress):
    return [each.outcome for each in verdicts_of({**gate, "stress": stress}, ["stress"]).values()]


def test_limits_are_tests_with_a_place_in_the_reports(pytester):
    pytester.makefile(
        ".toml",
        voxeval=f"""
        [gates.tones]
        data = "clips.csv"
        model = "mine:predict"
        leakage = false
        [gates.tones.stress]
        min_unchanged = 0.9
        [gates.tones.stress.conditions]
        "noise(files='tones', snr=60)" = {{}}
        "{NOISY}" = {{ max_drop = 0.4 }}
        "pink-noise(snr=-10)" = {{ min_unchanged = 0.0, max_drop = 0.5 }}
        """,
    )
    result = pytester.runpytest("-m", "voxeval_stress", "--voxeval-report=g.json", "--voxeval-report=g.html")
    result.assert_outcomes(passed=4, failed=2, deselected=5)
    result.stdout.fnmatch_lines(
        ["*unchanged predictions is 0.000 for 'low' (* clips), and must be at least 0.9*"]
    )
    result.stdout.fnmatch_lines(["*low_*.wav, labelled 'low', went from 'low' to 'high'*"])
    rules = json.loads((pytester.path / "g.json").read_text())["rules"]
    failed = [rule["rule"] for rule in rules if rule["outcome"] == "failed"]
    assert failed == [f"stress-{NOISY}-min_unchanged", f"stress-{NOISY}-max_drop"]
    assert rules[0]["stress"]["conditions"][NOISY]["unchanged"] == 0.5
    assert "against SNR" in (pytester.path / "g.html").read_text()


def test_negatives_do_not_hide_targets_that_are_lost_at_the_threshold(pytester):
    """Less gain lowers every score alike, so the ranking stays as it was."""
    rng, rows = np.random.default_rng(0), []
    for number in range(60):
        is_target = number % 10 == 0
        soundfile.write(f"{number}.wav", rng.normal(0, 0.2 if is_target else 0.01, 2000), 16000)
        rows.append(
            {"path": f"{number}.wav", "speaker": number // 10, "label": "wake" if is_target else "other"}
        )
    pd.DataFrame(rows).to_csv("levels.csv", index=False)
    pytester.makepyfile(
        level="import soundfile\ndef predict(paths): return {'score_wake': [soundfile.read(p)[0].std() for p in paths]}"
    )
    gate = {**OF_DATA, "data": "levels.csv", "model": "level:predict", "task": "detection", "threshold": 0.1}
    stress = {"min_unchanged": 0.85, "max_drop": 0.15, "conditions": ["gain(db=-20)"]}
    _, unchanged, drop = verdicts_of({**gate, "stress": stress}, ["stress"]).values()
    assert (unchanged.outcome, drop.outcome) == ("failed", "failed")
    assert "0.000 for 'wake' (6 clips)" in unchanged.summary
    assert "the drop in unweighted_average_recall is 0.500" in drop.summary


def test_sound_models_pass():
    assert outcomes(OF_DATA, min_unchanged=0.95) == ["passed"] * 7
    assert outcomes(STORED, model="mine:predict", **LIMITS) == ["passed"] * 3
    assert (
        outcomes({**OF_DATA, "model": "svc-rbf", "folds": 2}, max_drop=0.1, conditions="gain(db=0.01)")
        == ["passed"] * 2
    )


@pytest.mark.parametrize(
    ("gate", "more"),
    [
        (STORED, {}),
        (STORED, {"model": "knn"}),
        (STORED, {"model": "mine:contrary"}),
        ({**OF_DATA, "model": "mine:by_name"}, {}),
        ({**OF_DATA, "model": "mine:missing"}, {}),
    ],
)
def test_rules_that_cannot_be_checked_fail(gate, more):
    assert outcomes(gate, **LIMITS, **more) == ["failed"] * 3


def test_missing_audio_fails(pytester):
    (pytester.path / "tones").rename(pytester.path / "gone")
    assert outcomes(STORED, model="mine:predict", **LIMITS) == ["failed"] * 3


def test_a_condition_that_alters_nothing_fails_alone():
    assert outcomes(OF_DATA, max_drop=0.1, conditions=["gain(db=0)", "cut"]) == ["passed", "failed", "passed"]


def test_limits_are_still_judged_once_a_finding_is_accepted():
    gate = {**STORED, "accept": {"other-model": "It is the next release."}}
    assert outcomes(gate, model="mine:contrary", min_unchanged=0.9, conditions=NOISY) == ["passed", "failed"]


def test_a_condition_can_be_switched_off():
    gate = {**OF_DATA, "off": {"stress-white*": "It is a studio model."}}
    assert outcomes(gate, max_drop=0.1, conditions=[NOISY, "cut"]) == ["passed", "skipped", "passed"]


@pytest.mark.parametrize(
    ("stress", "message"),
    [
        ({}, "has no limit"),
        ({"max_drop": 0.1, "conditions": []}, "Give conditions"),
        ({"max_drop": 0.1, "conditions": ["revreb"]}, "Did you mean 'reverb'"),
        ({"min_unchanged": 95}, "less than or equal to 1"),
        ({"conditions": {"gain": {"max_dorp": 0.1}}}, "Did you mean 'max_drop'"),
        ({"max_drop": 0.1, "model": "mine:predict"}, "Remove model"),
    ],
)
def test_a_wrong_table_is_refused(stress, message):
    with pytest.raises(InputError, match=message):
        outcomes(OF_DATA, **stress)
