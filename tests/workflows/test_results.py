"""Results in the forms that people work with: data frames, rankings, tables for papers and crossed slices."""

from pathlib import Path
from typing import get_type_hints

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from teams import predictions

import voxeval
from voxeval import InputError, metrics, testing
from voxeval.gate.config import Gate
from voxeval.gate.keywords import GateKeys
from voxeval.stats.comparisons import holm_adjusted


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def model(skill, seed):
    rows, rng = predictions()[["path", "speaker", "label"]], np.random.default_rng(seed)
    return rows.assign(prediction=rows["label"].where(rng.random(len(rows)) < skill, rows["label"].iloc[0]))


def test_models_are_ranked_and_those_that_are_level_are_named(cli):
    models = {"weak": model(0.3, 0), "a_1|b&c": model(0.91, 1), "twin": model(0.9, 1)}
    result = voxeval.compare(models, out="table.md")
    assert list(result.scores) == ["a_1|b&c", "twin", "weak"]
    assert [result.level_with(name) for name in result.scores] == [["twin"], ["a_1|b&c"], []]
    score = voxeval.score(models["weak"]).best.headline
    assert result.scores["weak"]["accuracy"] == score
    assert f"| weak | {score} |" in Path("table.md").read_text()
    assert "| a\\_1\\|b\\&c | **" in Path("table.md").read_text()
    voxeval.compare(models, out="table.tex")
    assert r"a\_1\textbar{}b\&c & \textbf{" in Path("table.tex").read_text()
    for at, rows in enumerate(models.values()):
        rows.to_csv(f"m{at}.csv", index=False)
    status, output, _ = cli(
        "compare", "m0.csv", "m1.csv", "m2.csv", "--out", "table.md", "--report", "r.html"
    )
    assert (status, "m1.csv leads, but does not differ significantly from m2.csv" in output) == (0, True)
    Path("paper.tex").write_text("Our paper")
    assert cli("compare", "m0.csv", "m1.csv", "--out", "paper.tex")[0] == 2


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_rejects_as_the_stepwise_procedure_does(p_values):
    rejected = []
    for p_value in sorted(p_values):
        if p_value * (len(p_values) - len(rejected)) >= 0.05:
            break
        rejected.append(p_value)
    assert (
        sorted(p for p, each in zip(p_values, holm_adjusted(p_values), strict=True) if each < 0.05)
        == rejected
    )


def test_frames_hold_the_results_figures():
    rows = model(0.7, 0).assign(sex=lambda own: own.index % 2)
    result = voxeval.score(rows, slices="sex")
    assert result.to_frame().set_index("metric").loc["accuracy", "value"] == float(result.best.headline)
    assert result.to_frame("slices")["value"].tolist() == [
        part.score.value for part in result.slices["sex"].values()
    ]
    assert len(result.to_frame("groups")) == rows["speaker"].nunique()
    assert set(result.to_frame("classes")["class"]) == set(rows["label"])
    assert (result.best.versus_null.null, result.best.null_test.metric) == (
        result.null_score,
        "unweighted_average_recall",
    )
    with pytest.raises(InputError, match="Did you mean 'slices'"):
        result.to_frame("slice")


def test_leakage_writes_the_clips_that_cross(cli):
    pd.DataFrame({"path": ["a.wav", "b.wav"], "speaker": ["x", "y"]}).to_csv("train.csv", index=False)
    pd.DataFrame({"path": ["c.wav", "d.wav"], "speaker": ["y", "z"]}).to_csv("test.csv", index=False)
    for _ in range(2):  # its own table may be replaced
        assert cli("leakage", "train.csv", "test.csv", "--out", "pairs.csv")[0] == 1
    assert pd.read_csv("pairs.csv").to_numpy().tolist() == [["same-speaker", "b.wav", "c.wav", 1.0, True]]
    assert cli("leakage", "train.csv", "test.csv", "--out", "train.csv")[0] == 2


def test_columns_are_crossed_and_cut_into_bands(cli):
    rows = model(0.7, 0).assign(
        sex=lambda own: np.where(own.index % 2, "f", "m"), age=lambda own: 20 + own.index % 47
    )
    parts = voxeval.score(rows, slices="sex+age", bands={"age": [35, 55]}).slices["sex+age"]
    own = rows[(rows["sex"] == "f") & rows["age"].between(35, 54)]
    assert (len(parts), parts["f, 35 to under 55"].score.value) == (
        6,
        (own["label"] == own["prediction"]).mean(),
    )
    rows.to_csv("p.csv", index=False)
    assert "55 and over" in cli("score", "p.csv", "--bands", "age=35,55")[1]
    with pytest.raises(AssertionError, match=r"'[fm], "):
        testing.assert_gate(
            rows, leakage=False, slices={"sex+age": {"bands": [35], "min": {"accuracy": 0.99}}}
        )


def test_a_slice_of_one_class_is_scored_against_the_other_class_around_it():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            name: rng.choice(values, 400)
            for name, values in {"machine": ["a", "b"], "label": ["bad", "ok"], "domain": ["x", "y"]}.items()
        }
    )
    rows["score"] = rng.normal((rows["label"] == "bad") + 10 * (rows["machine"] == "b"))
    result = voxeval.score(
        rows, positive="bad", independent=True, slices="machine+label+domain", metrics="roc_auc"
    )
    own = rows.query("machine == 'a' and (label == 'bad' or domain == 'x')")
    score = result.slices["machine+label+domain"]["a, ok, x"].asked["roc_auc"]
    assert score.value == pytest.approx(roc_auc_score(own["label"] == "bad", own["score"]))


def rated(n_speakers=12):
    rng, speakers = np.random.default_rng(0), np.arange(20 * n_speakers) % n_speakers
    true = rng.uniform(0, 10, len(speakers))
    return pd.DataFrame({"label": true, "speaker": speakers, "sex": np.where(speakers % 2, "f", "m")})


def test_opposite_biases_show_as_a_gap_and_make_no_model_better():
    rows = rated().assign(prediction=lambda own: own["label"] + np.where(own["sex"] == "f", -0.49, 0.33))
    assert metrics.bias(rows["label"], rows["prediction"]) == pytest.approx(-0.08)
    with pytest.raises(AssertionError, match=r"the gap is 0\.820"):
        testing.assert_gate(rows, leakage=False, slices={"sex": {"max_gap": {"bias": 0.2}}})
    assert voxeval.compare(rows, rows.assign(prediction=rows["prediction"] - 3)).better["bias"] is None


def test_an_errors_interval_stays_on_the_scale():
    rows = rated(2).assign(prediction=lambda own: own["label"].where(own["speaker"] == 0, 5.0))
    assert voxeval.score(rows, task="rating").best.metrics["mean_absolute_error"].high <= 10


def test_messages_name_an_option_as_the_user_gives_it(cli):
    rows = predictions().drop(columns="speaker")
    with pytest.raises(InputError, match=r"no keyword 'slice'\. Did you mean 'slices'"):
        voxeval.score(rows, slice="sex")
    with pytest.raises(InputError, match="the keyword 'group'") as raised:
        voxeval.score(rows)
    assert "--" not in str(raised.value)
    rows.to_csv("p.csv", index=False)
    assert "--group" in cli("score", "p.csv")[2]


def test_the_typed_keywords_are_a_gates_keys():
    keys = {field.alias or name for name, field in Gate.model_fields.items()}
    assert set(get_type_hints(GateKeys)) == keys - {"predictions"}


def test_the_gap_between_equally_good_slices_is_seldom_called_real():
    def is_called_real(seed):
        rng = np.random.default_rng(seed)
        rows = pd.DataFrame({"label": rng.integers(0, 2, 1200), "site": np.arange(1200) % 12})
        rows["prediction"] = rows["label"] ^ (rng.random(1200) < 0.3)
        return voxeval.score(rows, independent=True, slices="site").gaps("site")["accuracy"].size.low > 0

    assert sum(map(is_called_real, range(20))) <= 2


def test_opposite_biases_of_two_runs_do_not_cancel():
    runs = [
        rated().assign(run=by, path=range(240), prediction=lambda own, by=by: own["label"] + by)
        for by in (1, -1)
    ]
    with pytest.raises(AssertionError, match="bias in run"):
        testing.assert_gate(pd.concat(runs, ignore_index=True), leakage=False, max={"bias": 0.1})


def test_models_whose_tables_group_the_clips_otherwise_are_not_compared():
    rows = model(0.7, 0)
    for tables in ([rows, rows.assign(speaker=rows.index)], [rows.assign(speaker=rows.index), rows]):
        with pytest.raises(InputError, match="grouped otherwise"):
            voxeval.compare(*tables)


def test_the_pairs_of_a_leak_name_every_clip_of_a_shared_speaker():
    train, test = (pd.DataFrame({"path": list(paths), "speaker": "x"}) for paths in ("abc", "de"))
    pairs = voxeval.check_leakage(train, test).to_frame()
    assert (set(pairs["a"]), set(pairs["b"])) == (set("abc"), set("de"))


def test_bands_that_are_given_twice_add_up():
    result = voxeval.score(
        model(0.7, 0).assign(age=lambda own: 20 + own.index % 47), bands=["age=35", "age=55"]
    )
    assert len(result.slices["age"]) == 3


def test_a_table_for_a_paper_keeps_the_caveats():
    rows = model(0.7, 0).assign(fold=lambda own: own.index % 3)  # every speaker is in every fold
    voxeval.compare(rows, rows, out="table.md")
    assert "cannot be trusted" in Path("table.md").read_text()
