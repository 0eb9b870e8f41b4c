"""Leaks in rows that are easily left out, collapses among few speakers, and outputs that are read backwards."""

import numpy as np
import pandas as pd
import pytest
import soundfile
from teams import detections, predictions

import voxeval
from voxeval.gate.asserting import verdicts_of

TRAIN = predictions(speakers=range(20, 30)).drop(columns="prediction").assign(split="train")
ROWS = predictions()
CLIPS = ROWS.drop(columns="prediction")


def failed(rows, **keys):
    verdicts = verdicts_of({"predictions": rows, "audio_match": False, **keys})
    return {rule: each.explanation for rule, each in verdicts.items() if each.outcome == "failed"}


def errors(result):
    return {each.code for each in result.findings if each.severity == "error"}


@pytest.mark.parametrize("mark", ["augmented", "pretrain", "extra", "test-copies", "2"])
@pytest.mark.parametrize("is_manifest", [False, True])
def test_rows_with_an_unknown_mark_count_as_training_rows(mark, is_manifest):
    train = pd.concat(
        [TRAIN, CLIPS[:3].assign(split=mark), *([CLIPS.assign(split="test")] if is_manifest else [])]
    )
    assert "s0" in failed(ROWS, train=train)["leakage"]
    assert voxeval.check_leakage(train, ROWS).leaks


@pytest.mark.parametrize("dropped", [[], ["path"]])
def test_a_training_table_that_marks_only_some_validation_clips_as_held_out_is_unclear(dropped):
    train = pd.concat([TRAIN, CLIPS[:3].assign(split="test")]).drop(columns=dropped)
    assert "leakage" in failed(ROWS.drop(columns=dropped), train=train)
    assert "split-unclear" in errors(voxeval.check_leakage(train, ROWS.drop(columns=dropped)))


def test_training_rows_that_only_the_predictions_list_are_compared_too():
    own = predictions(speakers=[3]).assign(path=lambda rows: "more_" + rows.index.astype(str), split="train")
    rows = pd.concat([own, ROWS.assign(split="test")], ignore_index=True)
    assert "s3" in failed(rows, train=TRAIN)["leakage"]
    assert voxeval.check_leakage(TRAIN, rows).leaks
    assert not failed(rows.assign(speaker=rows.speaker.where(rows.split == "test", "s99")), train=TRAIN)


def test_the_split_of_every_run_is_checked():
    def run(speakers):
        return pd.concat([predictions(speakers=speakers).assign(split="train"), ROWS.assign(split="test")])

    assert not failed([run([20]), run([21])])
    assert "s3" in failed([run([20]), run([3])])["leakage"]


@pytest.mark.parametrize("choice", [{"where": "label=sad"}, {"sample": 1}])
def test_choosing_validation_rows_hides_no_training_row(choice):
    leaked = CLIPS.assign(path="other_" + CLIPS.index.astype(str)).groupby("speaker").head(1)
    result = voxeval.check_leakage(pd.concat([TRAIN.drop(columns="split"), leaked]), ROWS, **choice)
    assert result.leaks
    assert len(TRAIN) + len(leaked) in result.to_dict()["sides"].values()


def test_a_skipped_clip_still_has_a_speaker(tmp_path):
    for seed, name in enumerate("abcd"):
        soundfile.write(tmp_path / f"{name}.wav", np.random.default_rng(seed).normal(0, 0.1, 16000), 16000)
    soundfile.write(tmp_path / "broken.wav", np.zeros(0), 16000)
    train = pd.DataFrame({"path": ["a.wav", "b.wav", "broken.wav"], "speaker": ["ann", "ann", "bob"]})
    validation = pd.DataFrame({"path": ["c.wav", "d.wav"], "speaker": "bob"})
    assert voxeval.check_leakage(train, validation, audio_dir=tmp_path, skip_unreadable=True).leaks


@pytest.mark.parametrize(
    ("parts", "is_clear"),
    [
        (["train", "holdout"], False),
        (["pretrain", "test"], False),
        (["0", "1", "2"], False),
        (["train-clean", "dev-clean", "test-clean"], False),
        (["dev-clean", "dev-other", "test"], True),
        (["0", "1", "2", "3"], True),
    ],
)
def test_rows_are_scored_only_if_their_part_is_plainly_held_out(parts, is_clear):
    rows = ROWS.assign(split=np.repeat(parts, len(ROWS) // len(parts)))
    assert ("split-unclear" not in errors(voxeval.score(rows))) == is_clear


def test_a_further_part_does_not_hide_a_split_under_another_name():
    assert voxeval.score(ROWS.assign(subset=np.repeat(["extra", "train", "test"], 120))).n_clips == 120


def digits(rights):
    """Each speaker has 60 clips of ten classes, of which so many are right. None is a speaker who always gets 0."""
    truth, parts = np.arange(60) % 10, []
    for speaker, right in enumerate(rights):
        wrong = (truth + 1 + np.arange(60) // 10 + speaker % 3) % 10
        guess = 0 * truth if right is None else np.where(np.arange(60) < right, truth, wrong)
        paths = [f"{speaker}_{row}.wav" for row in range(60)]
        parts.append(
            pd.DataFrame({"path": paths, "speaker": f"s{speaker}", "label": truth, "prediction": guess})
        )
    return pd.concat(parts, ignore_index=True)


@pytest.fixture
def against(tmp_path):
    def judge(before, now):
        keys = {"baseline": tmp_path / "baseline.json", "leakage": False}
        verdicts_of({"predictions": before, **keys}, update=True)
        return failed(now, **keys)

    return judge


@pytest.mark.parametrize("n_others", [2, 7, 23])
def test_a_speaker_who_falls_to_chance_from_a_modest_score_is_named(against, n_others):
    before = digits([30] + [36] * n_others)
    assert (
        "'s0' fell from 0.500 to 0.100"
        in against(before, digits([None] + [36] * n_others))["no-regression-groups"]
    )
    assert not against(before, digits([20, 44] + [36] * (n_others - 1)))


def test_speakers_who_differ_much_in_the_baseline_may_also_drift_much(against):
    steady, uneven = [45] * 5, [10, 59, 20, 60, 58]
    assert "no-regression-groups" in against(digits([54, *steady]), digits([25, *steady]))
    assert "no-regression-groups" not in against(digits([54, *uneven]), digits([25, *uneven]))


@pytest.mark.parametrize(
    ("before", "now"), [([30, 36, 39], [None, None, 39]), ([16], [8]), ([36, 36], [10, 34])]
)
def test_a_grave_loss_of_the_overall_score_fails_however_few_the_speakers(against, before, now):
    assert "no-regression-accuracy" in against(digits(before), digits(now))


@pytest.mark.parametrize("task", ["classification", "detection", "rating"])
def test_a_null_test_agrees_with_itself_and_stays_in_range(task):
    for seed in range(45):
        skill, n_speakers = (0.55, 0.7, 0.9)[seed % 3], (2, 3, 4, 6, 10)[seed % 5]
        rows = detections(skill, skill, 0.1, 180, range(n_speakers), seed)
        if task == "rating":
            rows = rows.assign(label=(rows.label == "wake") * 2.5, prediction=rows.score_wake).drop(
                columns="score_wake"
            )
        card = voxeval.score(rows, task=task).best
        test = card.null_test[1]
        assert (test.p_value < 0.05) == (test.low > 0 or test.high < 0)
        assert (-1 if task == "rating" else 0) <= test.b + test.low <= test.b + test.high <= 1


def test_a_ranking_beats_chance_among_three_speakers_whatever_the_threshold():
    rows = detections(0.86, 0.86, 0.1, 180, range(3)).drop(columns="prediction")
    rows.loc[rows.speaker == "s0", "score_wake"] += 3  # so that the speakers disagree
    chosen, given = (voxeval.score(rows, positive="wake", **keys) for keys in ({}, {"threshold": 99}))
    assert chosen.best.null_test == given.best.null_test
    assert given.best.beats_null
    assert "within 3 speakers" in str(given.checklist)


def test_a_threshold_that_was_chosen_on_the_rows_proves_nothing():
    for seed in range(20):
        rows = detections(0.7, 0.7, 0.1, 180, range(3), seed).drop(columns="prediction")
        assert voxeval.score(rows, positive="wake").best.null_test[0] == "roc_auc"


@pytest.mark.parametrize("names", [{3: 5, 5: 3}, {1: 2, 2: 3, 3: 1}])
def test_a_few_exchanged_classes_are_named(names):
    rows = digits([36] * 3)
    assert not errors(voxeval.score(rows))
    (finding,) = voxeval.score(rows.assign(prediction=rows.prediction.replace(names))).findings
    assert finding.code == "classes-permuted"
    assert "but 0.600" in finding.message


def test_classes_that_only_sound_alike_are_not_called_exchanged():
    rows = digits([60] * 6)
    is_confused = np.random.default_rng(0).random(len(rows)) < 0.6
    rows["prediction"] = rows.prediction.replace({3: 5, 5: 3}).where(is_confused, rows.prediction)
    assert not errors(voxeval.score(rows))


@pytest.mark.parametrize("keys", [{}, {"threshold": 0}, {"ignore": "speaker", "independent": True}])
def test_reversed_scores_are_named(keys):
    rows = detections(0.86, 0.86, 0.1, 180, range(3)).drop(columns="prediction")
    assert not errors(voxeval.score(rows, **keys))
    assert "scores-reversed" in errors(voxeval.score(rows.assign(score_wake=-rows.score_wake), **keys))


def test_four_voices_that_go_against_their_labels_are_not_called_reversed():
    rows = detections(size=200, speakers=range(4)).drop(columns="prediction")
    rows = rows.assign(label=np.repeat(["wake", "other"], 100), score_wake=rows.score_wake + rows.index // 50)
    assert "scores-reversed" not in errors(voxeval.score(rows))


def test_ratings_that_run_backwards_are_named():
    truth = np.random.default_rng(0).uniform(1, 5, len(ROWS))
    assert errors(voxeval.score(ROWS.assign(label=truth, prediction=6 - truth))) == {"scores-reversed"}


def test_labels_that_were_checked_are_not_called_unused(tmp_path):
    ids = np.arange(len(CLIPS)) % 3
    np.savez(tmp_path / "outputs.npz", logits=np.eye(3)[ids] * 2.5 - 0.3, labels=ids)
    (reading,) = voxeval.score(
        tmp_path / "outputs.npz", clips=CLIPS, classes=["angry", "calm", "sad"]
    ).read_as
    assert "agree with 'labels'" in reading
    assert "Not used" not in reading


def test_the_leakage_rule_does_not_probe_the_cues(monkeypatch):
    monkeypatch.setattr("voxeval.pipeline.leakage.in_data", None)
    assert not failed(ROWS, train=TRAIN)


@pytest.mark.parametrize("where", ["split=test", "site=a"])
@pytest.mark.parametrize("train", [None, TRAIN])
def test_a_filter_hides_none_of_the_predictions_own_training_rows(where, train):
    def table(speaker):
        own = predictions(speakers=[speaker]).assign(path=lambda rows: "more_" + rows.index.astype(str))
        return pd.concat(
            [own.assign(split="train", site="b"), ROWS.assign(split="test", site="a")], ignore_index=True
        )

    keys = {"where": where} | ({} if train is None else {"train": train})
    assert "s3" in failed(table(3), **keys)["leakage"]
    assert not failed(table(99), **keys)
    assert voxeval.check_leakage(TRAIN, table(3), where=where).leaks


def test_each_training_table_is_judged_by_its_own_marks():
    manifest = pd.concat([TRAIN, CLIPS.assign(split="test")])
    stale = CLIPS[:3].assign(path=["x.wav", "y.wav", "z.wav"], split="test")
    assert "s0" in failed(ROWS, train=[manifest, stale])["leakage"]
    assert not failed(ROWS, train=[manifest, stale.assign(speaker="s99").drop(columns="split")])


def test_a_file_name_that_every_speaker_has_does_not_list_them_all():
    rows = ROWS.assign(path=ROWS.speaker + "/" + ROWS.groupby("speaker").cumcount().astype(str) + ".wav")
    marked = rows[rows.speaker == "s0"].drop(columns="prediction").assign(split="test")
    assert "split-unclear" in errors(voxeval.check_leakage(pd.concat([TRAIN, marked]), rows))


def test_a_class_that_is_lost_fails_with_three_speakers_and_a_modest_score(tmp_path):
    rng = np.random.default_rng(0)
    labels = np.arange(312) % 8
    guesses = np.where(rng.random(312) < 0.33, labels, rng.integers(8, size=312))
    rows = pd.DataFrame({"path": np.arange(312), "speaker": np.arange(312) // 104, "label": labels})
    keys = {"leakage": False, "baseline": str(tmp_path / "baseline.json")}
    verdicts_of({"predictions": rows.assign(prediction=guesses), "audio_match": False, **keys}, update=True)
    lost = rows.assign(prediction=np.where(guesses == 1, 2, guesses))
    assert "fell from" in failed(lost, **keys)["no-regression-classes"]


@pytest.mark.parametrize(("n_speakers", "is_reported"), [(4, False), (16, True)])
def test_a_few_voices_of_one_label_each_may_all_be_wrong_by_luck(n_speakers, is_reported):
    speakers = np.repeat(np.arange(n_speakers), 30)
    rows = pd.DataFrame({"speaker": speakers, "label": speakers % 2, "prediction": 1 - speakers % 2})
    assert ("classes-permuted" in errors(voxeval.score(rows))) == is_reported
