import json
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from voxeval import InputError, check_leakage, evaluate, extract_features, load
from voxeval.audio.synthetic import PATTERN


def table(n_speakers=8, n_each=12, signal=2.0, seed=0):
    rng = np.random.default_rng(seed)
    speakers = np.repeat(np.arange(n_speakers), n_each)
    labels = np.arange(len(speakers)) % 3
    values = rng.normal(size=(len(labels), 3)) + signal * np.eye(3)[labels]
    return pd.DataFrame(values, columns=list("xyz")).assign(
        label=np.array(list("abc"))[labels], speaker=speakers
    )


def codes(result):
    return {finding.code for finding in result.findings}


def test_predictions_are_those_of_scaling_inside_each_fold():
    rows = table()
    result = evaluate(rows, models="svc-rbf")
    folds = PredefinedSplit(result.folds.rows["fold"].astype(int))
    expected = cross_val_predict(
        make_pipeline(StandardScaler(), SVC(C=10, break_ties=True)),
        rows[list("xyz")],
        rows["label"],
        cv=folds,
    )
    assert result.models["svc-rbf"].predictions.rows["prediction"].tolist() == list(expected)
    assert result.n_clips == 96
    assert result.n_groups == 8
    assert result.settings.training.split == "8 folds"


def test_a_model_that_only_knows_voices_is_exposed():
    rng = np.random.default_rng(0)
    speakers = np.repeat(np.arange(20), 10)
    values = rng.normal(size=(20, 8))[speakers] + rng.normal(0, 0.05, (200, 8))
    result = evaluate(pd.DataFrame(values).assign(label=speakers % 2, speaker=speakers), models="knn")
    assert result.models["knn"].inflated.value == 1
    assert result.models["knn"].metrics["accuracy"].value < 0.7
    assert "no-better-than-null" in codes(result)


@settings(max_examples=15)
@given(st.lists(st.integers(0, 40), min_size=48, max_size=48), st.integers(2, 6))
def test_no_folds_of_ours_leak(recordings, n_folds):
    rows = table(16, 3).assign(recording=[f"{number}-{row // 12}" for row, number in enumerate(recordings)])
    folds = evaluate(rows, models={"null": DummyClassifier()}, folds=n_folds, inflation=False).folds.rows
    assert (folds.groupby("speaker")["fold"].nunique() == 1).all()
    assert (folds.groupby("recording")["fold"].nunique() == 1).all()


def test_jobs_and_row_order_change_nothing(voices):
    one, two = (evaluate(voices, pattern=PATTERN, jobs=jobs) for jobs in (1, 2))
    assert one.to_dict() == two.to_dict()
    rows = table()
    ordered, shuffled = evaluate(rows), evaluate(rows.sample(frac=1, random_state=0))
    assert ordered.to_dict()["models"] == shuffled.to_dict()["models"]


def test_a_feature_table_gives_the_folders_result(voices, tmp_path):
    extract_features(voices, pattern=PATTERN, out=tmp_path / "features.csv")
    assert (
        evaluate(tmp_path / "features.csv").to_dict()["models"]
        == evaluate(voices, pattern=PATTERN).to_dict()["models"]
    )


def test_the_same_audio_under_two_speakers_merges_them(voices, tmp_path):
    shutil.copytree(voices, tmp_path / "v")
    shutil.copy(voices / "ah/voice01_1.wav", tmp_path / "v/oh/voice02_9.wav")
    extract_features(tmp_path / "v", pattern=PATTERN, out=tmp_path / "features.parquet")
    for result in (
        evaluate(tmp_path / "v", pattern=PATTERN, models="knn"),
        evaluate(tmp_path / "features.parquet"),
    ):
        assert result.n_groups == 5
        assert {"duplicate-audio", "conflicting-labels", "conflicting-groups"} <= codes(result)


def test_a_sound_fold_column_is_honoured():
    rows = table().assign(fold=lambda rows: rows.speaker % 2)
    result = evaluate(rows, models="knn")
    assert result.models["knn"].predictions.rows["fold"].tolist() == rows["fold"].astype(str).tolist()
    assert not result.findings


def test_a_split_column_is_honoured():
    rows = table().assign(
        split=lambda rows: rows.speaker.map({0: "Test", 1: "test", 2: "dev"}).fillna("train")
    )
    result = evaluate(rows, models="knn")
    assert set(result.models["knn"].predictions.rows["speaker"]) == {"0", "1"}
    assert "rows-unused" in codes(result)


@pytest.mark.parametrize(("moved", "method"), [(1, "the 2 given folds"), (48, "10 folds")])
def test_a_leaky_fold_column_is_an_error_and_the_score_stays_honest(moved, method):
    class Watchful(DummyClassifier):
        def fit(self, features, labels):
            self.heard_ = set(features[:, -1])
            return super().fit(features, labels)

        def predict(self, features):
            assert not self.heard_ & set(features[:, -1])
            return super().predict(features)

    rows = table(16, 6).assign(voice=lambda rows: rows.speaker + 0.5, fold=lambda rows: rows.speaker % 2)
    rows.loc[np.arange(moved) * 2, "fold"] ^= 1
    result = evaluate(rows, models={"watchful": Watchful()}, inflation=False)
    assert result.findings[0].code == "shared-group"
    assert result.findings[0].severity == "error"
    assert result.settings.training.split == method


def test_scores_line_up_when_a_training_fold_lacks_a_class():
    rows = table(signal=9)
    rows.loc[(rows.label == "a") & (rows.speaker > 0), ["label", "x", "y"]] = ["b", 0.123, 9]
    rows["x"] += np.random.default_rng(0).normal(size=len(rows))
    result = evaluate(rows, inflation=False)
    assert "class-not-in-training" in codes(result)
    for card in result.models.values():
        predicted = card.predictions.rows.query("label == 'c'")
        assert (predicted[["score_a", "score_b", "score_c"]].idxmax(axis=1) == "score_c").all()


@pytest.mark.parametrize("model", ["svc-linear", "svc-rbf", "knn"])
def test_balanced_weights_find_more_of_a_rare_class(model):
    rows = table(10, 60, signal=0.8).assign(label=lambda rows: np.where(rows.index % 12, "common", "rare"))
    plain, balanced = (evaluate(rows, models=model, balanced=each, inflation=False) for each in (False, True))
    assert (
        balanced.models[model].breakdown.per_class["rare"].recall.value
        > plain.models[model].breakdown.per_class["rare"].recall.value
    )


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (table().drop(columns="speaker"), {}, "--group.*--independent"),
        (table(), {"label": "speaker"}, "speaker is the label"),
        (table().assign(label=lambda rows: "s" + rows.speaker.astype(str)), {}, "group by recording"),
        (table().assign(speaker="one"), {}, "1 group.*'speaker' has 1 value"),
        (table().assign(label="a"), {}, "Two classes"),
        (table(), {"independent": True}, "links them together"),
        (table(), {"models": "svm"}, "no model 'svm'"),
        (table(), {"features": "mfcc"}, "already holds features"),
        (table(2, 3), {"models": "knn"}, "knn cannot be trained"),
    ],
)
@pytest.mark.usefixtures("flags")
def test_unusable_input(rows, options, message):
    with pytest.raises(InputError, match=message):
        evaluate(rows, **options)


def test_other_ways_to_group():
    assert evaluate(table().drop(columns="speaker"), independent=True, models="knn").n_groups == 96
    assert evaluate(table().assign(session=np.arange(96) % 4), label="speaker", models="knn").n_groups == 4


def test_out_saves_all_that_repeats_the_run_and_spares_other_files(voices, tmp_path):
    for _ in range(2):
        evaluate(voices, pattern=PATTERN, models="knn", seed=3, out=tmp_path / "out")
    saved = json.loads((tmp_path / "out/result.json").read_text())
    assert saved["settings"]["seed"] == 3
    assert saved["versions"]["numpy"] == np.__version__
    assert len(load(tmp_path / "out/predictions-knn.csv", "predictions")) == 72
    assert not check_leakage(tmp_path / "out/folds.csv").leaks
    (tmp_path / "folds.csv").write_text("mine")
    with pytest.raises(InputError, match="did not write"):
        evaluate(voices, pattern=PATTERN, out=tmp_path)
    assert (tmp_path / "folds.csv").read_text() == "mine"


def test_ravdess_lands_near_a_plain_script_and_its_duplicate_is_found(corpora):
    result = evaluate(
        corpora / "ravdess", layout="ravdess", models="svc-rbf", features="mfcc", audio_match=False
    )
    assert result.models["svc-rbf"].metrics["accuracy"].value == pytest.approx(0.43, abs=0.03)
    assert result.models["svc-rbf"].inflated.value == pytest.approx(0.64, abs=0.03)
    assert [
        finding.evidence["n_pairs"] for finding in result.findings if finding.code == "duplicate-audio"
    ] == [1]
