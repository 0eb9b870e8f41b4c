import json
import shutil

import numpy as np
import pandas as pd
import pytest
import sklearn
from hypothesis import given
from hypothesis import strategies as st
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from voxeval import (
    GroupHoldout,
    InputError,
    LeaveOneGroupOut,
    StratifiedGroupKFold,
    check_leakage,
    evaluate,
    split,
)
from voxeval.audio.synthetic import PATTERN

SPLITTERS = [StratifiedGroupKFold(3), LeaveOneGroupOut(), GroupHoldout(0.2, 0.2)]
ROW = st.tuples(st.integers(0, 2), st.integers(0, 25), st.integers(0, 60))


@pytest.mark.parametrize("splitter", SPLITTERS)
@given(st.lists(ROW, max_size=40), st.randoms())
def test_several_columns_hold_at_once_in_any_row_order(splitter, drawn, random):
    rows = pd.DataFrame(
        [(0, 100, 100), (1, 101, 101), (2, 102, 102), *drawn], columns=["label", "speaker", "recording"]
    )
    groups = rows[["speaker", "recording"]]
    folds = list(splitter.split(rows, rows.label, groups))
    assert len(folds) == splitter.get_n_splits(rows, rows.label, groups)
    for train, test in folds:
        assert min(len(train), len(test)) > 0
        for column in groups:
            assert not set(rows[column][train]) & set(rows[column][test])
    order = random.sample(range(len(rows)), len(rows))
    assert np.array_equal(
        splitter.assign(rows.label, groups)[order], splitter.assign(rows.label[order], groups.iloc[order])
    )


@pytest.mark.parametrize("splitter", SPLITTERS)
def test_splitters_work_as_cv(splitter):
    data = DummyClassifier(), np.zeros((24, 1)), [0, 1] * 12
    groups = np.arange(24) // 4
    assert set(cross_val_score(*data, groups=groups, cv=splitter)) == {0.5}
    with sklearn.config_context(enable_metadata_routing=True):
        assert set(cross_val_score(*data, params={"groups": groups}, cv=splitter)) == {0.5}
    with pytest.raises(InputError, match="groups is missing"):
        cross_val_score(*data, cv=splitter)


def test_a_holdout_is_sized_in_rows_and_reports_its_share():
    rows = pd.DataFrame({"path": list("abcdefghij"), "label": "x", "speaker": list("aaaaaaabcd")})
    part = split(rows, test=0.25).parts["test"]
    assert (part.n_clips, part.share) in [(2, 0.2), (3, 0.3)]
    assert "share-missed" in {finding.code for finding in split(rows, test=0.49).findings}


def test_a_holdout_is_stratified():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(80), rng.integers(5, 60, 80))
    labels = (groups % 8 == 0).astype(int)
    shares = pd.crosstab(GroupHoldout(0.1, 0.2).assign(labels, groups), labels, normalize="columns")
    assert (
        pytest.approx(np.array([[0.7, 0.1, 0.2]] * 2), abs=0.03)
        == shares.loc[["train", "validation", "test"]].to_numpy().T
    )


@pytest.mark.parametrize(
    ("arguments", "parts"), [([], 3), (["--test", "0.3"], 2), (["--folds", "4"], 4), (["--leave-one-out"], 5)]
)
def test_the_saved_split_does_not_leak(cli, voices, tmp_path, arguments, parts):
    shutil.copytree(voices, tmp_path / "v")
    shutil.copy(voices / "ah/voice01_1.wav", tmp_path / "v/ah/voice02_9.wav")
    for _ in range(2):
        status, out, _ = cli(
            "split", tmp_path / "v", "--pattern", PATTERN, "--out", tmp_path / "s.csv", "--json", *arguments
        )
    assert status == 0
    assert len(json.loads(out)["parts"]) == parts
    result = check_leakage(tmp_path / "s.csv")
    assert not result.leaks
    assert len(result.sides) == parts
    assert sum(result.sides.values()) == 73
    assert "given" in evaluate(tmp_path / "s.csv", models="knn", inflation=False).settings.training.split


def test_a_split_ignores_row_order_and_keeps_the_old_one():
    rows = pd.DataFrame(
        {
            "path": [f"{n}.wav" for n in range(60)],
            "label": list("abc") * 20,
            "speaker": np.arange(60) % 11,
            "fold": 1,
        }
    )
    first, second = (split(each).table.rows.set_index("path").sort_index() for each in (rows, rows[::-1]))
    assert first["split"].equals(second["split"])
    assert "fold_original" in first
    assert "fold" not in first


def test_chained_groups_are_explained():
    rows = pd.DataFrame(
        {"path": ["a", "b", "b", "c"], "label": "x", "speaker": [1, 1, 2, 3], "recording": [1, 2, 3, 3]}
    )
    with pytest.raises(InputError, match=r"1 group.*columns leave 2 groups.*joins b with b \(same-file\)"):
        split(rows)


@pytest.mark.parametrize("options", [{"test": 1.5}, {"test": 0}, {"folds": 1}, {"folds": 3, "test": 0.2}])
def test_unusable_sizes(options):
    with pytest.raises(InputError):
        split(pd.DataFrame({"path": list("abc"), "label": "x", "speaker": [1, 2, 3]}), **options)


def voiced_rows():
    speakers = np.repeat(np.arange(8), 10)
    noise = np.random.default_rng(0).normal(size=80)
    return pd.DataFrame(
        {
            "x": noise + np.arange(80) % 2,
            "voice": speakers + 0.5,
            "label": list("ab") * 40,
            "speaker": speakers,
        }
    )


@pytest.mark.parametrize("wrap", [lambda search: search, make_pipeline])
def test_tuning_keeps_groups_apart_in_the_inner_folds(wrap):
    seen = []

    class Watchful(DummyClassifier):
        def fit(self, features, labels):
            self.heard_ = set(features[:, 1])
            return super().fit(features, labels)

        def predict(self, features):
            seen.append(self.heard_ & set(features[:, 1]))
            return super().predict(features)

    search = GridSearchCV(Watchful(), {"strategy": ["prior", "uniform"]}, cv=3)
    evaluate(voiced_rows(), models={"tuned": wrap(search)}, folds=2, inflation=False)
    assert seen == [set()] * (2 * (2 * 3 + 1))


def test_the_auc_of_an_svc_comes_from_its_decision_function():
    rows = voiced_rows().assign(split=lambda rows: np.where(rows.speaker < 6, "train", "test"))
    scores = evaluate(rows, models={"svc": SVC()}).models["svc"].predictions.rows["score_b"]
    values = rows[["x", "voice"]].to_numpy()
    assert scores.tolist() == pytest.approx(
        SVC().fit(values[:60], rows.label[:60]).decision_function(values[60:]), abs=0.01
    )
