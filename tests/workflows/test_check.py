"""Each fault that is planted in a corpus is found, in the clip that has it, and nothing else is."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

import voxeval
from voxeval import InputError
from voxeval.audio.synthetic import PATTERN, RATE
from voxeval.catalogue.corpus import CLIP_CODES
from voxeval.probes.corpus import kernel

VICTIM = "ah/voice02_2.wav"


def with_gap(sound):
    return np.where(np.abs(np.arange(len(sound)) - len(sound) // 2) < RATE // 100, 0, sound)


FAULTS = {
    "silent-audio": lambda sound: (0 * sound, RATE),
    "very-short": lambda sound: (sound[4000:4400], RATE),
    "clipped-audio": lambda sound: (0.4 * np.clip(4 * sound, -1, 1), RATE),
    "dropouts": lambda sound: (with_gap(sound), RATE),
    "dc-offset": lambda sound: (sound + 0.1, RATE),
    "dead-channel": lambda sound: (np.column_stack([sound, 0 * sound]), RATE),
    "steady-sound": lambda sound: (np.random.default_rng(0).normal(0, 0.1, len(sound)), RATE),
    "odd-rate": lambda sound: (soxr.resample(sound, RATE, 8000), 8000),
    "odd-channels": lambda sound: (np.column_stack([sound, sound]), RATE),
    "odd-bandwidth": lambda sound: (soxr.resample(soxr.resample(sound, RATE, 8000), 8000, RATE), RATE),
    "odd-length": lambda sound: (np.tile(sound, 6), RATE),
    "odd-level": lambda sound: (sound / 30, RATE),
    "unusual-sound": lambda sound: (np.random.default_rng(0).normal(0, 0.1, len(sound)), RATE),
}


@pytest.fixture
def corpus(voices, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path(shutil.copytree(voices, "corpus"))


def having(result, code):
    rows = result.table.rows
    return rows["path"][rows["issues"].str.split(";").map(lambda codes: code in codes)].tolist()


def severities(result):
    return {each.code: each.severity for each in result.findings}


def test_a_sound_corpus_has_no_issue(corpus):
    result = voxeval.check(corpus, pattern=PATTERN)
    assert result.shares == {code: 0 for code in CLIP_CODES if code != "other-speaker"}
    (gap,) = result.findings  # so few synthetic vowels do not tell the voices apart
    assert gap.message.startswith("The speaker ids were not checked")
    assert sum(each.minutes for each in result.make_up["label"].values()) == pytest.approx(result.minutes)


@pytest.mark.parametrize("code", FAULTS)
def test_a_fault_is_found_in_its_clip_alone(corpus, code):
    soundfile.write(corpus / VICTIM, *FAULTS[code](soundfile.read(corpus / VICTIM)[0]))
    result = voxeval.check(corpus, pattern=PATTERN, audio_match=False)
    assert having(result, code) == [VICTIM]
    assert severities(result)[code] == "warning"


@pytest.mark.parametrize("code", ["odd-rate", "odd-bandwidth", "odd-level", "dc-offset"])
def test_what_all_clips_have_is_no_warning(corpus, code):
    for file in corpus.rglob("*.wav"):
        soundfile.write(file, *FAULTS[code](soundfile.read(file)[0]))
    assert severities(voxeval.check(corpus, pattern=PATTERN, audio_match=False)).get(code, "info") == "info"


def test_a_fault_in_the_middle_of_a_long_recording_is_found(tmp_path):
    sound = np.random.default_rng(0).normal(0, 0.1, 100 * 8000)
    sound[50 * 8000 : 50 * 8000 + 200] = 0
    soundfile.write(tmp_path / "long.wav", sound, 8000)
    assert voxeval.check(tmp_path, audio_match=False).flagged("dropouts")[0].detail == "1 gap, from 50.00 s"


def test_unusable_files_are_errors_and_the_rest_is_still_checked(corpus, cli):
    voxeval.load(corpus, pattern=PATTERN).save("clips.csv")
    (corpus / VICTIM).unlink()
    (corpus / "oh/voice01_1.wav").write_bytes(b"")
    shutil.copy(corpus / "eh/voice01_1.wav", corpus / "ih/voice03_1.wav")
    status, output, _ = cli(
        "check", "clips.csv", "--out", "review.csv", "--report", "check.html", "--report-audio", "--json"
    )
    review = pd.read_csv("review.csv", index_col="path").fillna({"issues": ""})
    assert (status, len(review), json.loads(output)["shares"]["unreadable-audio"]) == (1, 72, 2 / 72)
    assert review.loc[f"corpus/{VICTIM}", "issues"] == "unreadable-audio"
    assert {"conflicting-labels", "conflicting-groups"} < set(
        review.loc["corpus/ih/voice03_1.wav", "issues"].split(";")
    )
    assert "data:audio/mpeg" in Path("check.html").read_text()
    assert cli("check", "clips.csv", "--skip-unreadable")[0] == 0
    with pytest.raises(InputError, match=r"review\.csv"):  # it may hold corrections by now
        voxeval.check("clips.csv", out="review.csv")


def test_clipping_in_one_channel_is_found(corpus):
    sound = soundfile.read(corpus / VICTIM)[0]
    soundfile.write(corpus / VICTIM, np.column_stack([np.clip(8 * sound, -1, 1), sound[::-1]]), RATE)
    assert having(voxeval.check(corpus, audio_match=False), "clipped-audio") == [VICTIM]


def test_one_bad_segment_does_not_condemn_its_file(corpus):
    rows = pd.DataFrame({"path": str(corpus / VICTIM), "start": [0, 0.2, 100], "end": [0.2, 0.4, 101]})
    assert voxeval.check(rows).shares["unreadable-audio"] == 1 / 3


def test_clips_with_tied_raters_are_checked_and_listed(corpus):
    clips = voxeval.load(corpus, pattern=PATTERN).rows
    clips = clips[["path", "label", "speaker"]]
    second = clips.assign(
        who="b", label=clips["label"].mask(clips["path"].isin([VICTIM, "ih/voice01_1.wav"]), "oh")
    )
    (corpus / VICTIM).unlink()
    result = voxeval.check(
        pd.concat([clips.assign(who="a"), second], ignore_index=True), rater="who", audio_dir=corpus
    )
    assert having(result, "tied-votes") == [VICTIM, "ih/voice01_1.wav"]
    assert having(result, "unreadable-audio") == [VICTIM]


def test_wrong_speakers_are_found_among_fewer_clips_than_features():
    rng, speakers = np.random.default_rng(0), np.arange(180) % 6
    rows = pd.DataFrame(0.6 * rng.normal(size=(6, 220))[speakers] + rng.normal(size=(180, 220))).add_prefix(
        "f_"
    )
    review = voxeval.check(rows.assign(speaker=np.append(speakers[1:6], speakers[5:]))).table.rows
    assert np.flatnonzero(review["issues"] == "other-speaker").tolist() == list(range(5))


def simulated(n_clips=400, seed=0):
    rng = np.random.default_rng(seed)
    classes, speakers = rng.integers(0, 4, n_clips), rng.integers(0, 8, n_clips)
    values = 1.5 * rng.normal(size=(4, 12))[classes] + 2 * rng.normal(size=(8, 12))[speakers]
    rows = pd.DataFrame(values + rng.normal(0, 0.7, values.shape)).add_prefix("f_")
    return rows.assign(speaker=speakers), classes


LABELS = {
    "classification": np.array(list("abcd")),
    "tagging": np.array(["x", "x|y", "y|z", "z"]),
    "rating": np.array([1.0, 2.1, 3.2, 4.3]),
}


@pytest.mark.parametrize("task", LABELS)
def test_wrong_labels_are_flagged_with_the_right_one(task):
    rows, classes = simulated()
    given = np.where(np.arange(len(rows)) < 12, (classes + 2) % 4, classes)
    review = voxeval.check(rows.assign(label=LABELS[task][given]), task=task).table.rows
    is_flagged = review["issues"].str.contains("doubtful-label").to_numpy()
    assert is_flagged[:12].all()
    assert is_flagged[12:].mean() < 0.01
    true, suggested = LABELS[task][classes[:12]].tolist(), review["suggested_label"].iloc[:12].tolist()
    assert suggested == (pytest.approx(true, abs=0.5) if task == "rating" else true)


def test_a_copy_does_not_vouch_for_its_twin():
    rows, classes = simulated(seed=1)
    rows = rows.assign(label=LABELS["classification"][np.append((classes[0] + 1) % 4, classes[1:])])
    review = voxeval.check(pd.concat([rows, *[rows[:1]] * 8], ignore_index=True)).table.rows
    assert (review["label_doubt"].iloc[-8:] > 0.5).all()


@settings(max_examples=10)
@given(st.integers(0, 1000), st.sampled_from([20, 1500]))
def test_a_prediction_does_not_depend_on_the_targets_of_its_twins(seed, landmarks):
    rng = np.random.default_rng(seed)
    features, targets, twins = rng.normal(size=(60, 5)), rng.normal(size=(60, 2)), rng.integers(0, 30, 60)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kernel, "_LANDMARKS", landmarks)
        predict = kernel.HeldOut(kernel.standardised(features), targets, twins)
    is_twin = twins == np.bincount(twins).argmax()
    other = targets.copy()
    other[is_twin] = other[is_twin][::-1]
    assert predict(other)[is_twin] == pytest.approx(predict(targets)[is_twin], abs=1e-3)
    assert predict(other)[~is_twin] != pytest.approx(predict(targets)[~is_twin], abs=1e-3)


@pytest.mark.parametrize("n_clips", [40, 400])
def test_labels_that_nothing_explains_are_not_called_clean(n_clips):
    rows = simulated(n_clips)[0].assign(label=np.random.default_rng(1).choice(["a", "b"], n_clips))
    result = voxeval.check(rows)
    assert "labels" not in result.checked
    assert result.table.rows["label_doubt"].isna().all()
    assert any("labels were not checked" in each.message for each in result.findings)


def test_a_models_own_scores_show_wrong_labels_and_what_they_do_to_its_score():
    rows, classes = simulated()
    logits = 6 * np.eye(4)[classes] + np.random.default_rng(0).normal(size=(len(rows), 4))
    given = LABELS["classification"][np.where(np.arange(len(rows)) < 20, (classes + 1) % 4, classes)]
    table = pd.DataFrame(logits, columns=[f"score_{name}" for name in "abcd"]).assign(
        label=given, speaker=rows["speaker"]
    )
    (moved,) = (each.evidence for each in voxeval.check(table).findings if each.code == "score-could-move")
    assert (moved["n_clips"], moved["given"], moved["mended"]) == (20, 0.95, 1)


def test_a_wrong_speaker_and_a_lopsided_corpus_are_named():
    rows, classes = simulated()
    rows = rows.assign(label=np.where(rows["speaker"] == 7, "rare", LABELS["classification"][classes]))
    rows = rows[(rows["speaker"] < 2) | (rows.index % 5 == 0)].reset_index(drop=True)
    true = rows.loc[0, "speaker"]
    rows.loc[0, "speaker"] = (true + 1) % 2
    result = voxeval.check(rows)
    assert [each.detail for each in result.flagged("other-speaker")] == [
        f"named {(true + 1) % 2}, sounds like {true}"
    ]
    assert {"groups-dominate", "class-in-few-groups"} < set(severities(result))


def test_a_gate_limits_the_share_of_an_issue_and_fails_what_it_cannot_check(pytester, corpus):
    soundfile.write(corpus / VICTIM, *FAULTS["clipped-audio"](soundfile.read(corpus / VICTIM)[0]))
    rows, classes = simulated()
    rows.assign(label=classes).to_csv(pytester.path / "features.csv", index=False)
    (pytester.path / "voxeval.toml").write_text(
        f"""
        [gates.audio]
        pattern = "{PATTERN}"
        check = {{ corpus = "{corpus.resolve()}", max_share = {{ clipped-audio = 0.01, dropouts = 0 }} }}
        [gates.table]
        check = {{ corpus = "features.csv", max_share = {{ clipped-audio = 0.01, doubtful-label = 0 }} }}
        """
    )
    result = pytester.runpytest(pytester.path, "-rf", "-p", "no:cacheprovider")
    result.assert_outcomes(passed=4, failed=2)
    result.stdout.fnmatch_lines([f"*{VICTIM}*", "*clipped-audio could not be checked*"])
