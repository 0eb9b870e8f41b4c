import json

import numpy as np
import pandas as pd
import pytest
from teams import predictions

from voxeval.gate.baselines import read_baseline

GATE = '[gates.g]\npredictions = "out/validation.csv"\nleakage = false\nbaseline = "kept/b.json"\n'
RULE = {"no-regression-accuracy"}
ALL = {*RULE, "no-regression-classes", "no-regression-groups"}


@pytest.fixture
def accepted(project, pytester):
    assert project("--voxeval-update", gate=GATE)[1].ret == 0
    return pytester.path / "kept/b.json"


def test_a_missing_baseline_fails_and_is_not_written(project, pytester):
    failed, result = project(gate=GATE)
    assert failed == ALL
    assert "--voxeval-update" in result.stdout.str()
    assert not (pytester.path / "kept").exists()


def test_an_equal_model_passes_in_any_row_order(project, accepted):
    before = accepted.read_bytes()
    assert project(gate=GATE, validation=predictions(seed=1)[::-1])[1].ret == 0
    assert accepted.read_bytes() == before


def test_a_worse_model_fails_with_the_clips_behind_it(project, accepted):
    failed, result = project(gate=GATE, validation=predictions(0.7))
    assert failed == RULE
    result.stdout.fnmatch_lines(
        ["accuracy went from*must be at least 0.6*", "*worse by 0.111 *", "*got worse*", "*Worse: s0/*"]
    )


def test_lower_is_better_and_scores_are_kept_when_needed(project):
    gate = GATE.replace('"kept/b.json"', '{ file = "b.json", metrics = ["error_rate", "roc_auc"] }')

    def scored(rows):
        return rows.assign(**{f"score_{name}": (rows.prediction == name) * 1.0 for name in set(rows.label)})

    project("--voxeval-update", gate=gate, validation=scored(predictions()))
    assert project(gate=gate, validation=scored(predictions(0.95)))[1].ret == 0
    assert project(gate=gate, validation=scored(predictions(0.6)))[0] >= {
        "no-regression-error_rate",
        "no-regression-roc_auc",
    }


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (lambda rows: rows[rows.label == rows.prediction], "only in the baseline"),
        (lambda rows: rows.assign(label=rows.prediction), "labelled differently"),
        (lambda rows: predictions(speakers=range(13)), "30 clips are only in the predictions"),
    ],
)
def test_a_changed_validation_set_is_reported_as_that(project, accepted, change, told):
    failed, result = project(gate=GATE, validation=change(predictions()))
    assert failed == ALL
    assert "validation set changed" in result.stdout.str()
    assert told in result.stdout.str()


def test_too_few_speakers_to_tell_warns_or_with_rule_out_fails(project):
    rows = predictions(speakers=range(2))
    worse = rows.assign(prediction=np.where(rows.index < 9, "calm", rows.prediction))
    project("--voxeval-update", gate=GATE, validation=rows)
    failed, result = project(gate=GATE, validation=worse)
    assert not failed & ALL
    result.stdout.fnmatch_lines(["  warning*The drop of 0.066 in accuracy may be real*"])
    strict = GATE.replace('"kept/b.json"', '{ file = "kept/b.json", rule_out = 0.1 }')
    assert project(gate=strict, validation=worse)[0] >= RULE
    assert not project(gate=strict, validation=rows.assign(prediction=rows.label))[0] & ALL


def test_several_runs_count_the_luck_of_training(project, pytester):
    def runs(*accuracies):
        return pd.concat(
            predictions(accuracy, range(40), seed).assign(run=seed)
            for seed, accuracy in enumerate(accuracies)
        )

    project("--voxeval-update", gate=GATE, validation=runs(0.82))
    assert project(gate=GATE, validation=runs(0.76))[0] == RULE
    project("--voxeval-update", gate=GATE, validation=runs(0.82, 0.77, 0.86, 0.79, 0.85))
    assert '"voxeval-baseline": 2' in (pytester.path / "kept/b.json").read_text()
    assert project(gate=GATE, validation=runs(0.76))[1].ret == 0
    failed, result = project(gate=GATE, validation=runs(0.7, 0.66, 0.73))
    assert failed >= RULE
    assert "the means of 5 and 3 runs" in result.stdout.str()


def test_format_2_opens(fixtures):
    stored = read_baseline(fixtures / "formats/baseline-2.json")
    assert [run.rows["prediction"].tolist() for run in stored.runs] == [["no", "no"], ["no", "yes"]]


def test_one_changed_clip_is_one_changed_line(project, accepted):
    before, rows = accepted.read_text().splitlines(), predictions()
    rows.loc[rows.label == rows.prediction, "prediction"] = [
        "other",
        *rows.label[rows.label == rows.prediction][1:],
    ]
    project("--voxeval-update", gate=GATE, validation=rows.sample(frac=1, random_state=0))
    changed = [
        old.split()[0]
        for old, new in zip(before, accepted.read_text().splitlines(), strict=True)
        if old != new
    ]
    assert changed == ['"scores":', '["s0/0.wav",']


def test_damaged_newer_and_foreign_files(project, accepted):
    text = accepted.read_text()
    for content, told in (
        (text[:500], "damaged"),
        (text.replace('baseline": 1', 'baseline": 99'), "newer voxeval"),
    ):
        accepted.write_text(content)
        assert told in project(gate=GATE)[1].stdout.str()
    accepted.write_text("{}")
    assert project("--voxeval-update", gate=GATE)[0] == ALL
    assert json.loads(accepted.read_text()) == {}


def test_format_1_opens(fixtures):
    rows = read_baseline(fixtures / "formats/baseline-1.json").runs[0].rows
    assert rows.to_numpy().tolist() == [["a.wav", "no", "no", 0.25], ["b.wav", "yes", "no", 0.5]]


def test_a_vote_does_not_hide_dropped_clips(project):
    gate, rows = (
        GATE + 'vote = "recording"',
        predictions().assign(recording=lambda rows: rows.speaker + rows.label),
    )
    project("--voxeval-update", gate=gate, validation=rows)
    assert project(gate=gate, validation=rows[::-1])[1].ret == 0
    assert project(gate=gate, validation=rows[rows.label == rows.prediction])[0] == ALL
    assert (
        project(
            gate=gate, validation=rows.assign(prediction=rows.prediction.where(rows.speaker < "s3", "sad"))
        )[0]
        >= RULE
    )
