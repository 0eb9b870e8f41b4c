import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from teams import detections, predictions

from voxeval.gate.baselines import Stored, read_baseline, write_baseline
from voxeval.gate.stored_models import StoredModel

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


def with_mistakes_copied(rows, count):
    """Give the model's own answer as the label of clips that the baseline's model got right."""
    chosen = rows.index[(rows.label != rows.prediction) & (predictions().prediction == rows.label)][:count]
    return rows.assign(label=rows.label.mask(rows.index.isin(chosen), rows.prediction))


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (lambda rows: rows[rows.label == rows.prediction], "Dropped clips could hide mistakes"),
        (lambda rows: rows[1:], "1 clip was dropped (s0/0.wav)"),
        (lambda rows: rows.assign(label=rows.prediction), "More than 7 changed labels"),
        (lambda rows: with_mistakes_copied(rows, 6), "6 of the changed labels favour the new model"),
    ],
)
def test_a_change_that_could_hide_a_fault_fails_with_both_scores(project, accepted, change, told):
    failed, result = project(gate=GATE, validation=change(predictions(seed=1)))
    assert failed == ALL
    assert told in result.stdout.str()
    result.stdout.fnmatch_lines(
        ["*validation set changed*", "*On the * clips that both have, accuracy went from 0.*"]
    )


def test_labels_that_are_copied_from_a_nearly_perfect_model_fail(project):
    rows = predictions(0.985)
    assert 4 <= (rows.label != rows.prediction).sum() <= 7
    project("--voxeval-update", gate=GATE, validation=rows)
    assert project(gate=GATE, validation=rows.assign(label=rows.prediction))[0] == ALL


def test_accepting_a_changed_set_leaves_the_comparison_on(project, accepted):
    gate = GATE + 'accept.validation-set-changed = "Speakers may withdraw."'
    assert project(gate=gate, validation=predictions()[30:])[1].ret == 0
    assert project(gate=gate, validation=predictions(0.6)[30:])[0] >= RULE


def test_a_new_class_and_three_mended_labels_pass_with_a_note(project, accepted):
    new = predictions(speakers=[50, 51]).replace("sad", "bored")
    _, result = project(gate=GATE, validation=pd.concat([with_mistakes_copied(predictions(seed=1), 3), new]))
    assert result.ret == 0
    result.stdout.fnmatch_lines(
        ["*60 clips were added*3 labels were changed*1 label is new ('bored')*360 clips*"]
    )


def test_rows_without_ids_cannot_be_added_to(project):
    project("--voxeval-update", gate=GATE, validation=predictions().drop(columns="path"))
    failed, result = project(gate=GATE, validation=predictions(speakers=range(13)).drop(columns="path"))
    assert failed == ALL
    assert "Rows without ids are matched in order" in result.stdout.str()


def test_a_new_metric_of_scores_asks_for_an_update_which_keeps_the_reference(project, accepted):
    gate = GATE.replace('"kept/b.json"', '{ file = "kept/b.json", metrics = ["accuracy", "roc_auc"] }')
    rows = predictions(seed=1)
    rows = rows.assign(**{f"score_{name}": (rows.prediction == name) * 1.0 for name in set(rows.label)})
    failed, result = project(gate=gate, validation=rows)
    assert failed == {"no-regression-roc_auc"}
    result.stdout.fnmatch_lines(["*lacks the scores*--voxeval-update*"])
    project("--voxeval-update", gate=gate, validation=rows)
    assert project(gate=gate, validation=rows)[1].ret == 0
    assert len(read_baseline(accepted).earlier) == 1


def test_the_baseline_is_scored_with_todays_durations(project):
    gate = GATE.replace('"kept/b.json"', '{ file = "b.json", metrics = "false_alarms_per_hour" }')
    gate += 'positive = "wake"'
    assert project("--voxeval-update", gate=gate, validation=detections().assign(duration=2.0))[1].ret == 0
    assert project(gate=gate, validation=detections(seed=1).assign(duration=2.0))[1].ret == 0
    failed, _ = project(gate=gate, validation=detections(specificity=0.85).assign(duration=2.0))
    assert "no-regression-false_alarms_per_hour" in failed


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
    (pytester.path / "kept/b.json").unlink()
    project("--voxeval-update", gate=GATE, validation=runs(0.82, 0.77, 0.86, 0.79, 0.85))
    assert len(read_baseline(pytester.path / "kept/b.json").runs) == 5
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
    removed = [line.split()[0] for line in before if line not in accepted.read_text().splitlines()]
    assert removed == ['"scores":', '{"number":', '["s0/0.wav",']
    assert accepted.read_text().count(".wav") == len(rows) + 1  # the reference's own answer


def test_damaged_newer_and_foreign_files(project, accepted):
    text = accepted.read_text()
    for content, told in (
        (text[:500], "damaged"),
        (text.replace('baseline": 4', 'baseline": 99'), "newer voxeval"),
    ):
        accepted.write_text(content)
        assert told in project(gate=GATE)[1].stdout.str()
    assert project("--voxeval-update", gate=GATE)[0] == ALL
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


def test_format_4_opens(fixtures):
    stored = read_baseline(fixtures / "formats/baseline-4.json")
    reference, latest = (runs[0].rows.to_numpy().tolist() for runs in stored.models)
    assert reference == [["a.wav", "no", "no"], ["b.wav", "yes", "no"]]
    assert latest == [["a.wav", "no", "no"], ["b.wav", "yes", "yes"], ["c.wav", "no", "yes"]]
    assert [bool(entry.accepted) for entry in stored.history] == [False, True, False]


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_every_format_is_written_anew_without_loss(fixtures, tmp_path, version):
    old = read_baseline(fixtures / f"formats/baseline-{version}.json")
    write_baseline(tmp_path / "new.json", old)
    assert replace(read_baseline(tmp_path / "new.json"), name=old.name) == old
    assert old.history[-1].value == next(iter(old.scores.values()))


def test_an_update_keeps_an_old_format_as_the_reference_and_the_first_entry(project, accepted):
    content = json.loads(accepted.read_text())
    del content["history"]
    accepted.write_text(text := json.dumps(content | {"format": {"voxeval-baseline": 1}}))
    project("--voxeval-update", gate=GATE)
    assert accepted.read_text() == text
    project("--voxeval-update", gate=GATE, validation=predictions(seed=1))
    stored = read_baseline(accepted)
    assert stored.earlier[0].rows == content["rows"]
    assert [(entry.number, entry.reference) for entry in stored.history] == [(1, True), (2, False)]


MODELS = st.builds(
    lambda answers, n_runs: StoredModel(
        ["path", "run", "label", "prediction"],
        [[path, run + 1, "a", answers[path][run]] for path in sorted(answers) for run in range(n_runs)],
    ),
    st.dictionaries(
        st.text('pq"\n', min_size=1, max_size=2), st.text("ab", min_size=3, max_size=3), min_size=1
    ),
    st.integers(2, 3),
)


@given(earlier=MODELS, latest=MODELS)
def test_an_earlier_model_comes_back_whole_from_its_differences(tmp_path_factory, earlier, latest):
    file = tmp_path_factory.mktemp("baseline") / "b.json"
    write_baseline(file, Stored(latest, {"accuracy": 0.5}, [], [earlier]))
    stored = read_baseline(file)
    assert (stored.earlier, stored.latest) == ([earlier], latest)


def test_a_baseline_of_another_task_is_replaced_by_an_update(project, accepted):
    rows = predictions().assign(label=np.linspace(0, 1, 360), prediction=np.linspace(0, 1, 360) ** 2)
    assert project(gate=GATE, validation=rows)[0] == ALL
    assert project("--voxeval-update", gate=GATE, validation=rows)[1].ret == 0
    assert project(gate=GATE, validation=rows)[1].ret == 0
