import numpy as np
import pandas as pd
import pytest
import soundfile

from voxeval import check_leakage, evaluate, extract_features


def codes(result):
    return {finding.code: finding for finding in result.findings}


def features(rows=200, width=12, seed=0):
    values = np.random.default_rng(seed).normal(size=(rows, width)) * np.logspace(-2, 3, width)
    return pd.DataFrame(values).assign(label=list("ab") * (rows // 2))


def test_overlapping_ranges_of_one_recording():
    train = pd.DataFrame(
        {"path": ["a", "b", "c"], "recording": [1, 1, 2], "start": [0, 2, 0], "end": [9, 3, 4], "site": "x"}
    )
    validation = pd.DataFrame(
        {"path": ["d", "e"], "recording": [1, 2], "start": [8, 4], "end": [12, 8], "site": "y"}
    )
    result = check_leakage(train, validation, group="site")
    (pair,) = codes(result)["overlapping-segments"].evidence["pairs"]
    assert pair["a"][0] == "a"
    assert pair["b"][0] == "d"
    assert pair["a_seconds"] == [8, 9]


def test_equal_and_nearly_equal_rows():
    train, validation = features(), features(seed=1)
    assert not check_leakage(train, validation).leaks
    validation.iloc[0, :12] = train.iloc[1, :12]
    validation.iloc[2, :12] = train.iloc[4, :12] * 1.003
    train.iloc[7, :12] = validation.iloc[7, :12] = 0.0
    result = check_leakage(train, validation)
    assert [pair["kind"] for pair in result.pairs] == ["equal-features", "near-equal-features"]
    assert {"shared-features", "conflicting-labels", "groups-not-checked", "audio-not-checked"} <= set(
        codes(result)
    )


def test_rows_of_a_few_counts_coincide_by_chance():
    rows = pd.DataFrame(np.random.default_rng(0).integers(5, size=(300, 4))).assign(label=list("abc") * 100)
    assert not check_leakage(rows).pairs


def test_repeated_rows_stay_in_one_fold():
    rows = pd.concat([features(60)] * 2)
    result = evaluate(rows, independent=True, models="knn")
    folds = result.folds.rows["fold"].tolist()
    assert result.n_groups == 60
    assert folds[:60] == folds[60:]


def test_a_feature_that_gives_the_label_away():
    rows = features()
    assert "label-giveaway" not in codes(check_leakage(rows))
    rows["hint"] = (rows.label == "a") + np.random.default_rng(0).normal(0, 0.01, len(rows))
    assert codes(check_leakage(rows))["label-giveaway"].evidence == {"columns": ["hint"]}


@pytest.mark.parametrize("fact", [None, "native sample rate", "channel count", "duration"])
def test_a_label_that_the_format_predicts(tmp_path, fact):
    rng = np.random.default_rng(0)
    for label in ("real", "fake"):
        (tmp_path / label).mkdir()
        for number in range(40):
            marked = {fact: label == "fake"}
            rate = (8000, 48_000)[marked.get("native sample rate", number % 2)]
            seconds = rng.uniform(0.1, 0.2) + 0.2 * marked.get("duration", 0)
            shape = (int(rate * seconds), 1 + marked.get("channel count", 0))
            soundfile.write(tmp_path / label / f"{number}.wav", rng.normal(0, 0.1, shape), rate)
    findings = check_leakage(tmp_path).findings
    assert [each.evidence["property"] for each in findings if each.code == "format-predicts-label"] == [fact][
        : bool(fact)
    ]


def test_absent_files_are_counted_not_passed_over(voices):
    rows = pd.DataFrame({"path": [str(voices / "ah/voice01_1.wav"), str(voices / "absent.wav")]})
    assert codes(check_leakage(rows))["audio-not-checked"].evidence == {"n_missing": 1}


def test_the_cost_of_a_leak(cli, tmp_path):
    pd.DataFrame({"path": ["t1", "t2"], "speaker": [0, 1]}).to_csv(tmp_path / "train.csv", index=False)
    rows = pd.DataFrame(
        {"path": [f"v{row}" for row in range(60)], "speaker": np.arange(60) // 10, "label": "a"}
    )
    rows.assign(guess=["a"] * 20 + ["a", "b"] * 20).to_csv(tmp_path / "validation.csv", index=False)
    cost = check_leakage(tmp_path / "train.csv", tmp_path / "validation.csv", prediction="guess").cost
    assert {name: (each.n_clips, each.score.value) for name, each in cost.items()} == {
        "leaked": (20, 1),
        "clean": (40, 0.5),
    }
    assert (
        "0.500 ["
        in cli("leakage", tmp_path / "train.csv", tmp_path / "validation.csv", "--prediction", "guess")[1]
    )


@pytest.mark.parametrize("extra", [{"snr": np.linspace(0, 1, 200)}, {"prediction": "a"}])
def test_the_features_that_both_tables_have_are_compared(extra):
    assert "shared-features" in codes(check_leakage(features(), features().assign(**extra)))
    assert "features-not-checked" in codes(check_leakage(features(), features().add_prefix("other_")))


def test_feature_tables_of_two_runs_are_matched_anew(voices, tmp_path):
    samples, rate = soundfile.read(voices / "ah/voice01_1.wav")
    soundfile.write(tmp_path / "copy.ogg", samples, rate)
    tables = {"train": extract_features(voices / "ah"), "test": extract_features(tmp_path)}
    both = pd.concat(table.rows.assign(path=table.files, split=side) for side, table in tables.items())
    assert "shared-audio" in codes(check_leakage(both))
    assert "altered audio" not in check_leakage(both.assign(path="gone/" + both["path"])).checked


def test_one_path_that_only_one_table_can_resolve(voices, tmp_path):
    (tmp_path / "train.csv").write_text("path\nvoice01_1.wav\n")
    assert "shared-file" in codes(check_leakage(tmp_path / "train.csv", voices / "ah"))


def test_both_a_fold_and_a_split_column_are_checked_in_any_spelling():
    rows = pd.DataFrame({"speaker": [1, 1, 2, 2], "fold": [1, 1, 2, 2]})
    assert not check_leakage(rows.assign(split=["train", "Train", "val", "validation"])).leaks
    assert check_leakage(rows.assign(split=["train", "test"] * 2)).leaks
