"""Situations in which a gate could be green on a broken model, or red on a sound one."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri
from teams import GATE, detections, predictions

import voxeval
from voxeval import testing
from voxeval.gate.asserting import verdicts_of

TRAIN = predictions(speakers=range(20, 30)).drop(columns="prediction")


def failures(rows, **keys):
    """Return the explanation of each rule that fails."""
    keys = {"predictions": rows, "audio_match": False, "leakage": "train" in keys or "split" in rows, **keys}
    return {rule: each.explanation for rule, each in verdicts_of(keys).items() if each.outcome == "failed"}


@pytest.fixture
def against(tmp_path):
    def judge(before, now):
        keys = {"baseline": tmp_path / "baseline.json"}
        verdicts_of({"predictions": before, "leakage": False, **keys}, update=True)
        return failures(now, **keys)

    return judge


def report(pytester):
    return json.loads((pytester.path / "gate.json").read_text())


def test_a_gate_that_is_left_out_is_named_and_an_empty_report_fails(project, pytester):
    pytester.makepyfile(**{"tests/test_own": "def test_own(): assert True"})
    _, result = project("tests")
    assert result.ret == 0
    result.stdout.fnmatch_lines(["voxeval.toml was left out of this run."])
    assert project("tests", "--voxeval-report=gate.json")[1].ret == 1
    assert not report(pytester)["passed"]


def test_a_part_of_a_gate_is_not_a_gate_that_passed(project, pytester):
    project("-k", "schema", "--voxeval-report=gate.json", "--voxeval-report=gate.md")
    assert report(pytester)["left_out"] == ["6 of the 7 rules of emotion were left out."]
    assert not report(pytester)["passed"]
    assert "Model gate is incomplete" in (pytester.path / "gate.md").read_text()


@pytest.mark.parametrize("body", ["voxeval_gate('out/validation.csv', leakge=False)", "1 / 0"])
def test_a_crash_in_a_test_of_the_gate_fails_the_report(project, pytester, body):
    pytester.makepyfile(f"def test_it(voxeval_gate): {body}")
    project("--voxeval-report=gate.json")
    assert not report(pytester)["passed"]
    assert [rule["outcome"] for rule in report(pytester)["rules"]].count("failed") == 1


@pytest.mark.parametrize("line", ["import sys; sys.exit(0)", "import pytest; pytest.skip('no GPU')"])
def test_a_model_that_exits_or_skips_fails(project, pytester, line):
    pytester.makepyfile(own=f"def predict(paths): {line}")
    gate = '[gates.g]\ndata = "data/train.csv"\nmodel = "own:predict"\nleakage = false'
    assert "better-than-null" in project(gate=gate)[0]


def test_a_faulty_file_fails_the_report_when_the_run_goes_on(project, pytester):
    pytester.makefile(".toml", **{"other/voxeval": "[gates.g]\nprediction = 1"})
    project("--continue-on-collection-errors", "--voxeval-report=gate.json")
    assert not report(pytester)["passed"]
    assert "configuration" in [rule["rule"] for rule in report(pytester)["rules"]]


@pytest.mark.slow
def test_warnings_as_errors_leave_a_sound_gate_green(project, pytester):
    pytester.makeini("[pytest]\nfilterwarnings = error")
    pytester.mkdir("tests")
    project(gate="")
    voxeval.init()
    assert pytester.runpytest_subprocess("--voxeval-report=gate.html").ret == 0


def test_rules_and_findings_are_set_aside_by_name_with_the_reason_in_every_report(project, pytester):
    gate = GATE + 'off = { "min-*" = "Still training" }\naccept = { shared-group = "One household" }'
    files = ["gate.json", "gate.md", "gate.html"]
    options = ["--junitxml=junit.xml", *(f"--voxeval-report={name}" for name in files)]
    sides = {"validation": predictions(0.5), "train": TRAIN.assign(speaker="s1", path=TRAIN.path + ".flac")}
    _, result = project(*options, gate=gate, **sides)
    assert result.ret == 0
    for text in (result.stdout.str(), *(Path(name).read_text() for name in ["junit.xml", *files])):
        assert "Still training" in text
        assert "One household" in text
    assert "no leak found" not in result.stdout.str()


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ('off = { min-acuracy = "why" }', "Did you mean 'min-accuracy'"),
        ('off = ["schema"]', "Give each rule a reason"),
        ('accept = { shared-grup = "why" }', "Did you mean 'shared-group'"),
        ('accept = { shared-group = "" }', "a text for each name"),
    ],
)
def test_setting_aside_needs_a_true_name_and_a_reason(project, line, told):
    _, result = project(gate=GATE + line)
    assert result.ret != 0
    assert told in result.stdout.str()


def test_a_recording_column_of_one_row_a_value_vouches_for_nothing():
    def named(rows, side):
        return rows.rename(columns={"speaker": "speaker_id"}).assign(
            path=side + rows.path, recording=side + rows.path
        )

    rows, train = named(predictions(), "v"), named(predictions().drop(columns="prediction"), "t")
    assert "speaker_id" in failures(rows, train=train)["leakage"]
    assert "speaker_id" in failures(rows, train=train, group="recording")["leakage"]
    assert (
        "own value"
        in failures(rows.drop(columns="speaker_id"), train=train.drop(columns="speaker_id"))["leakage"]
    )
    assert voxeval.score(rows).best.headline.n_groups == 12


def test_the_same_names_under_another_folder_are_not_called_clean():
    rows = predictions().drop(columns="speaker")
    train = rows.drop(columns="prediction").assign(path="/mnt/data/" + rows.path)
    assert "both sides" in failures(rows, train=train, independent=True)["leakage"]


@pytest.mark.parametrize(("noise", "code"), [(0, "label-copy"), (0.01, "label-giveaway")])
def test_the_label_among_the_features_fails_unless_accepted(noise, code):
    rng = np.random.default_rng(0)
    codes = TRAIN.index.to_numpy() % 3
    rows = TRAIN.drop(columns="path").assign(**{f"f{n}": rng.normal(codes) for n in range(6)})
    rows["f9"] = codes + noise * rng.normal(size=len(rows))

    def outcomes(**keys):
        return {each.outcome for each in verdicts_of({"audio_match": False, **keys}).values()}

    for keys in (
        {"data": rows, "model": "knn", "leakage": False},
        {"predictions": predictions(), "train": rows},
    ):
        assert "failed" in outcomes(**keys)
        assert "failed" not in outcomes(**keys, accept={code: "It is measured"})


def test_only_the_training_rows_of_a_manifest_count():
    rows = predictions()
    manifest = pd.concat([TRAIN.assign(split="train"), rows.drop(columns="prediction").assign(split="test")])
    assert not failures(rows, train=manifest)
    manifest.loc[manifest.speaker == "s3", "split"] = "train"
    assert "s3" in failures(rows, train=manifest)["leakage"]


def test_score_takes_the_test_rows_and_checks_the_table_s_own_split():
    test = predictions(0.6).assign(split="test")
    rows = pd.concat([predictions(1.0, range(20, 40)).assign(split="train"), test], ignore_index=True)
    assert voxeval.score(rows).best.headline.value == (test.label == test.prediction).mean()
    assert failures(rows, min={"accuracy": 0.8}).keys() == {"min-accuracy"}
    found = voxeval.score(predictions().assign(fold=lambda rows: rows.index % 5)).findings
    assert ("shared-group", "error") in [(each.code, each.severity) for each in found]


def test_imbalance_neither_fails_a_useful_model_nor_passes_a_useless_one():
    assert not failures(detections(recall=0.91, specificity=0.97))
    for useless in (detections(recall=0, specificity=1), detections(recall=0.3, specificity=0.7)):
        assert "better-than-null" in failures(useless.drop(columns="score_wake"))


@pytest.mark.parametrize("keys", [{"min_support": 1}, {"classes": {"*": {"min": {"recall": 0.1}}}}])
def test_a_training_class_without_validation_clips_fails(keys):
    train = TRAIN.assign(label=TRAIN.label.where(TRAIN.index > 9, "bored"))
    assert not failures(predictions(), train=TRAIN, **keys)
    assert "'bored'" in "".join(failures(predictions(), train=train, **keys).values())


def test_the_baseline_pairs_after_the_data_folder_has_moved(against):
    rows = predictions()
    assert not against(
        rows.assign(path="/home/ann/data/" + rows.path), rows.assign(path="/ci/d/" + rows.path)
    )


def test_three_speakers_and_no_clip_worse(against):
    rows = predictions(speakers=range(3))
    assert not against(rows, rows.assign(prediction=rows.prediction.where(rows.speaker != "s0", rows.label)))


def test_four_times_the_equal_error_rate_is_named_though_the_decisions_stay(against):
    before = detections(share=0.5, recall=0.994, specificity=0.994, size=6000)
    noise = np.random.default_rng(1).normal(size=6000) * np.sqrt((ndtri(0.994) / ndtri(0.976)) ** 2 - 1)
    failed = against(before, before.assign(score_wake=before.score_wake + noise))
    assert failed.keys() == {"no-regression-equal_error_rate"}


def test_a_rare_class_that_falls_to_nothing_is_named(against):
    rows = predictions(0.9, range(40))
    rows.loc[::50, ["label", "prediction"]] = "rare"
    failed = against(rows, rows.assign(prediction=rows.prediction.replace("rare", "calm")))
    assert "class 'rare' fell from 1.000 to 0.000" in failed["no-regression-classes"]


def test_two_speakers_of_forty_that_fall_to_nothing_are_named(against):
    rows = predictions(0.9, range(40))
    wrong = rows.label.map({"angry": "calm", "calm": "sad", "sad": "angry"})
    failed = against(
        rows, rows.assign(prediction=wrong.where(rows.speaker.isin(["s7", "s9"]), rows.prediction))
    )
    assert set(re.findall(r"speaker '(\w+)'", failed["no-regression-groups"])) == {"s7", "s9"}


def test_a_near_miss_shows_enough_digits():
    right = np.arange(738) < 611
    with pytest.raises(AssertionError, match=r"accuracy is 0\.8279 .*at least 0\.828"):
        testing.assert_scores([1] * 738, right * 1, groups=None, min={"accuracy": 0.828})


def test_scores_that_contradict_the_predictions_fail():
    rows = predictions()
    names, rng = ["angry", "calm", "sad"], np.random.default_rng(0)
    scores = {name: (rows.prediction == name) + rng.random(len(rows)) for name in names}
    assert not failures(rows.assign(**{f"score_{name}": scores[name] for name in names}))
    reversed_columns = {
        f"score_{name}": scores[other] for name, other in zip(names, names[::-1], strict=True)
    }
    binary = detections()
    for faulty in (rows.assign(**reversed_columns), binary.assign(score_wake=-binary.score_wake)):
        assert "contradict" in failures(faulty)["schema"]
        assert "scores-contradict" in [each.code for each in voxeval.score(faulty).findings]


def test_a_predicted_class_that_is_no_label_fails():
    rows = predictions()
    assert "'sad.'" in failures(rows.assign(prediction=rows.prediction.replace("sad", "sad.")))["schema"]


def test_leakage_does_not_exit_0_when_it_compared_nothing(cli, tmp_path):
    for name in "ab":
        pd.DataFrame({"path": [f"{name}.wav"], "label": ["x"]}).to_csv(tmp_path / f"{name}.csv", index=False)
    status, out, _ = cli("leakage", tmp_path / "a.csv", tmp_path / "b.csv")
    assert status == 1
    assert "nothing-checked" in out


def test_no_command_overwrites_its_input_or_an_edited_output(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    predictions().drop(columns="prediction").to_csv("clips.csv", index=False)
    predictions().to_csv("p.csv", index=False)
    assert cli("split", "clips.csv", "--out", "s.csv")[0] == 0
    assert cli("score", "p.csv", "--out", "result")[0] == 0

    def is_refused(file, *command):
        before = Path(file).read_bytes()
        return cli(*command)[0] == 2 and Path(file).read_bytes() == before

    assert is_refused("s.csv", "split", "s.csv", "--where", "label=sad", "--out", "s.csv")
    saved = next(Path("result").glob("predictions*"))
    assert is_refused(saved, "score", saved, "--where", "label=sad", "--out", "result")
    pd.read_csv("s.csv").assign(note="mine").to_csv("s.csv", index=False)
    assert is_refused("s.csv", "split", "clips.csv", "--out", "s.csv")


@pytest.mark.parametrize("model", ["knn", "svc-rbf", "random-forest"])
def test_renaming_the_classes_changes_no_score(model):
    rng = np.random.default_rng(0)
    rows = TRAIN.drop(columns="path").assign(**{f"f{n}": rng.normal(TRAIN.index % 3, 3) for n in range(4)})
    renamed = rows.assign(label=rows.label.map({"angry": "z", "calm": "a", "sad": "m"}))
    one, other = (voxeval.evaluate(each, models=model, folds=3, inflation=False) for each in (rows, renamed))
    assert one.best.headline == other.best.headline


def test_few_speakers_can_show_a_model_to_be_better_than_guessing():
    for speakers in ([0], [0, 1]):
        assert not failures(pd.concat([predictions(0.8, speakers, n).drop(columns="path") for n in range(3)]))
    lucky = predictions(speakers=range(2)).assign(
        label=lambda rows: rows.speaker, speaker=lambda rows: rows.speaker + "_"
    )
    assert "better-than-null" in failures(lucky.assign(prediction=lucky.label))


def test_one_dead_run_among_several_is_named(against):
    runs = [predictions(0.8, range(3 * 4), seed).assign(run=seed) for seed in range(5)]
    before = pd.concat(runs)
    runs[3] = runs[3].assign(prediction=runs[3].prediction.replace("sad", "calm"))
    assert (
        "to 0.000 on 120 clips in the data frame (run 3)"
        in against(before, pd.concat(runs))["no-regression-classes"]
    )


def test_speakers_that_are_numbers_on_one_side_and_names_on_the_other():
    train = TRAIN.assign(speaker=TRAIN.index % 4)
    assert "s1 and 1" in failures(predictions(), train=train)["leakage"]


def test_several_training_tables_all_count():
    extra = predictions(speakers=[3]).drop(columns="prediction")
    assert not failures(predictions(), train=[TRAIN, TRAIN])
    assert "s3" in failures(predictions(), train=[TRAIN, extra])["leakage"]


def test_a_failing_gate_does_not_replace_its_baseline(project):
    gate = GATE + 'baseline = "b.json"'
    project("--voxeval-update", gate=gate)
    kept = Path("b.json").read_text()
    assert (
        project("--voxeval-update", gate=gate, validation=predictions().assign(prediction="sad"))[1].ret == 1
    )
    assert Path("b.json").read_text() == kept
