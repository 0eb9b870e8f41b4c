"""Small repositories, sound and broken, each gated by `voxeval init` and plain `pytest` alone.

Each function writes a team's files, calls `gate()` where the team would run `init`, and then changes what the
team would change later. The audio is synthetic.
"""

import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.signal import resample_poly
from teams import detections, predictions

from voxeval import init as gate
from voxeval.audio.synthetic import write_corpus

SOUND, BROKEN = [], []
NEXT_CLASS = {"angry": "calm", "calm": "sad", "sad": "angry"}


def sound(build):
    SOUND.append(pytest.param(build, id=build.__name__))


def broken(rule):
    return lambda build: BROKEN.append(pytest.param(build, rule, id=build.__name__))


def save(rows, file="out/validation.csv", **options):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    rows.to_csv(file, index=False, **options)


def training(make=predictions):
    return make(speakers=range(50, 70)).drop(columns=["prediction", "score_wake"], errors="ignore")


def start(rows=None, train=None):
    save(predictions() if rows is None else rows)
    save(training() if train is None else train, "data/train.csv")
    gate()


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("projects") / "clips"
    write_corpus(folder, speakers=8, takes=2)
    return folder


def with_audio(corpus, folder="data/clips"):
    """Return the validation and the training rows, with paths from the repository's root."""
    shutil.copytree(corpus, folder)
    files = sorted(Path(folder).rglob("*.wav"))
    rows = pd.DataFrame(
        [(str(f), f.parent.name, f.stem[:7]) for f in files], columns=["path", "label", "speaker"]
    )
    held_out = rows[rows.speaker > "voice03"].reset_index(drop=True)
    return held_out.assign(prediction=held_out.label), rows[rows.speaker <= "voice03"].reset_index(drop=True)


def numbered_apart(rows, folder):
    """Move the files to one folder, in which they are numbered from 0."""
    os.makedirs(folder)
    for number, path in enumerate(rows.path):
        os.rename(path, f"{folder}/{number}.wav")
    return rows.assign(path=[f"{number}.wav" for number in range(len(rows))])


@sound
def paths_from_the_root(corpus):
    start(*with_audio(corpus))


@sound
def paths_from_an_audio_folder(corpus):
    start(*(rows.assign(path=rows.path.str.removeprefix("data/clips/")) for rows in with_audio(corpus)))


@sound
def equal_names_in_train_and_test(corpus):
    rows, train = with_audio(corpus)
    start(numbered_apart(rows, "audio/test"), numbered_apart(train, "audio/train"))


@sound
def a_training_folder_and_no_speakers_in_it(corpus):
    rows, train = with_audio(corpus)
    for path in train.path:
        os.renames(path, path.replace("data/clips", "data/train"))
    save(rows.drop(columns="speaker"))
    gate(independent=True)


@sound
def a_retrained_model(_):
    start()
    save(predictions(seed=1).sample(frac=1, random_state=0))


@sound
def a_better_model_on_three_speakers(_):
    start(predictions(0.75, range(3)))
    save(predictions(0.9, range(3)))


@sound
def a_wake_word_that_is_always_found(_):
    start(detections(recall=0.9999), training(detections))
    save(detections(recall=0.9999, seed=1))


@sound
def a_manifest_of_all_clips(_):
    save(predictions())
    held_out = predictions().drop(columns="prediction").assign(split="dev")
    save(pd.concat([training().assign(split="train"), held_out]), "data/manifest.csv")
    gate()


@sound
def out_of_fold_predictions(_):
    save(predictions().assign(fold=lambda rows: rows.index // 90))
    gate()


@sound
def predictions_for_training_and_test_rows(_):
    save(pd.concat([predictions(1, range(50, 60)).assign(split="train"), predictions().assign(split="test")]))
    gate()


@sound
def columns_as_common_voice_names_them(_):
    names = {"speaker": "client_id", "path": "audio_filepath", "label": "y_true", "prediction": "y_pred"}
    save(predictions().rename(columns=names), "eval/dev.tsv", sep="\t")
    save(training().rename(columns=names), "cv/train.tsv", sep="\t")
    gate()


@sound
def the_data_moves_to_another_disk(_):
    start(predictions().assign(path=lambda rows: "/home/me/data/" + rows.path))
    save(predictions().assign(path=lambda rows: "/mnt/ci/" + rows.path))


@sound
def a_class_index_beside_the_label(_):
    start(
        train=training().assign(
            label_id=lambda rows: rows.index % 3, duration=lambda rows: 1 + rows.index / 99
        )
    )


@sound
def an_unlucky_seed_of_a_noisy_recipe(_):
    for seed, accuracy in enumerate([0.84, 0.77, 0.81, 0.86]):
        save(predictions(accuracy, range(30), seed), f"runs/seed{seed}/val.csv")
    save(training(), "data/train.csv")
    gate()
    for seed, accuracy in enumerate([0.76, 0.82, 0.79, 0.80]):
        save(predictions(accuracy, range(30), seed + 9), f"runs/seed{seed}/val.csv")


@sound
def saved_from_a_spreadsheet_on_windows(_):
    rows = predictions().assign(path=lambda rows: rows.path.str.replace("/", "\\")).rename(columns=str.title)
    save(rows, sep=";", encoding="utf-8-sig", lineterminator="\r\n")
    save(training(), "data/train.csv")
    gate()


@sound
def fifty_classes(_):
    def drawn(seed):
        rows, right = predictions(speakers=range(30)), np.random.default_rng(seed).random(900) < 0.7
        return rows.assign(label=rows.index % 50, prediction=(rows.index + ~right) % 50)

    start(drawn(0), training().assign(label=lambda rows: rows.index % 50))
    save(drawn(1))


@sound
def a_lower_threshold_than_one_half(_):
    rows = detections(share=0.1)
    start(rows.assign(score_wake=1 / (1 + np.exp(2 - rows.score_wake))), training(detections))


@sound
def recordings_only_in_the_predictions(_):
    start(predictions().assign(recording=lambda rows: rows.index // 5))


@broken("leakage-audio")
def every_validation_file_is_a_copy(corpus):
    rows, train = with_audio(corpus)
    for path, original in zip(rows.path, train.path, strict=False):
        shutil.copy(original, path)
    start(rows, train)


@broken("leakage-audio")
def a_resampled_clip_joins_the_training_set(corpus):
    rows, train = with_audio(corpus)
    start(rows, train)
    samples, rate = soundfile.read(rows.path[0])
    soundfile.write("data/clips/extra.flac", resample_poly(samples, 3, 2) / 2, rate * 3 // 2)
    save(pd.concat([train, train[:1].assign(path="data/clips/extra.flac")]), "data/train.csv")


@broken("leakage-audio")
def the_audio_is_not_checked_out(corpus):
    start(*with_audio(corpus))
    shutil.rmtree("data/clips")


@broken("leakage")
def split_by_clip_with_a_recording_column(_):
    rows = predictions().rename(columns={"speaker": "speaker_id"}).assign(recording=lambda rows: rows.path)
    start(rows[::2], rows[1::2].drop(columns="prediction"))


@broken("leakage")
def speaker_ids_that_lost_their_zeros(_):
    rows, train = predictions(), training()
    start(rows.assign(speaker=rows.speaker.str[1:].str.zfill(3)), train.assign(speaker=train.index % 5))


@broken("leakage")
def the_same_clips_under_a_mount_point(_):
    rows = predictions().drop(columns="speaker")
    save(rows)
    save(rows.drop(columns="prediction").assign(path="/mnt/data/" + rows.path), "data/train.csv")
    gate(independent=True)


@broken("leakage")
def shuffled_folds(_):
    save(predictions().assign(fold=lambda rows: rows.index % 5))
    gate()


@broken("leakage")
def retrained_on_all_the_data(_):
    start()
    save(pd.concat([training(), predictions().drop(columns="prediction")]), "data/train.csv")


@broken("schema")
def the_label_among_the_features(_):
    train, rng = training(), np.random.default_rng(0)
    features = {f"mfcc_{n}": rng.normal(size=len(train)) for n in range(13)}
    start(train=train.assign(**features, mfcc_13=train.index % 3 + rng.normal(size=len(train)) / 100))


@broken("schema")
def scores_of_the_other_class(_):
    start(detections().assign(score_wake=lambda rows: -rows.score_wake), training(detections))


@broken("schema")
def results_appended_to_the_old_file(_):
    start()
    save(pd.concat([predictions(), predictions(seed=1)]))


@broken("better-than-null")
def a_detector_that_never_fires(_):
    start(detections().assign(prediction="other").drop(columns="score_wake"), training(detections))


@broken("better-than-null")
def classes_in_another_order(_):
    start(predictions().assign(prediction=lambda rows: rows.prediction.map(NEXT_CLASS)))


@broken("class-wake-min-recall")
def half_the_wake_words_are_missed(_):
    rows = detections().drop(columns="score_wake")
    start(rows, training(detections))
    rows.loc[rows.index[(rows.label == "wake") & (rows.prediction == "wake")][::2], "prediction"] = "other"
    save(rows)


@broken("no-regression-accuracy")
def only_the_right_rows_are_written(_):
    start()
    save(predictions().query("label == prediction"))


@broken("no-regression-accuracy")
def eight_points_worse(_):
    start(predictions(0.85, range(30)))
    save(predictions(0.77, range(30), seed=1))


@broken("no-regression-groups")
def one_microphone_stops_working(_):
    rows = predictions(0.9, range(40))
    start(rows)
    save(rows.assign(prediction=rows.prediction.where(rows.speaker != "s4", "calm")))


@broken("no-regression-accuracy")
def the_gate_lives_outside_testpaths(_):
    Path("pytest.ini").write_text("[pytest]\ntestpaths = tests")
    os.makedirs("tests")
    os.makedirs("ml")
    os.chdir("ml")
    start()
    save(predictions(0.6))
    os.chdir("..")


@sound
def a_file_for_each_fold(_):
    for fold, rows in predictions().groupby(lambda row: row // 90):
        save(rows, f"out/fold{fold}/predictions.csv")
    gate()


@broken("schema")
def unsure_clips_were_dropped_from_the_start(_):
    save(predictions().drop(columns="prediction"), "data/validation.csv")
    start(predictions().query("label == prediction or index % 5 == 0"))


@broken("min_support")
def a_class_is_missing_from_the_validation_set(_):
    start(predictions().query("label != 'sad'"))


@pytest.mark.slow
@pytest.mark.parametrize("build", SOUND)
def test_a_sound_project_passes(pytester, corpus, build):
    build(corpus)
    result = pytester.runpytest()
    assert result.ret == 0
    assert result.parseoutcomes()["passed"] >= 8


@pytest.mark.parametrize(("build", "rule"), BROKEN)
def test_a_broken_project_fails_for_the_right_reason(pytester, corpus, build, rule):
    build(corpus)
    result = pytester.runpytest()
    assert result.ret == 1
    result.stdout.fnmatch_lines([f"  failed  {rule} *"])
