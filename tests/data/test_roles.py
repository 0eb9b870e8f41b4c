"""A loaded table keeps its roles, and every option is taken alike by Python, the command line and the gate."""

import json

import numpy as np
import pandas as pd
import pytest
from teams import predictions

import voxeval
from voxeval import InputError, evaluate, load, score, testing
from voxeval.data.options import OPTIONS
from voxeval.gate.config import Gate


@pytest.fixture
def frame():
    rng, codes = np.random.default_rng(0), np.arange(96) % 2
    columns = {name: rng.normal(size=96) for name in ("f_a", "f_b", "f_c")}
    hint = codes + rng.normal(0, 0.01, 96)
    return pd.DataFrame(columns).assign(
        hint=hint, mood=codes, actor=np.arange(96) // 12, site=np.arange(96) // 24
    )


@pytest.mark.parametrize(
    "options",
    [{"group": "site"}, {"where": "actor<7"}, {"sample": 20}, {"label": "mood"}, {"skip_unreadable": True}],
)
def test_excluded_columns_stay_out(frame, options):
    table = load(frame, label="mood", group="actor", feature_columns="f_*")
    result = evaluate(table, models="svc-linear", inflation=False, **options)
    assert result.features.features == ("f_a", "f_b", "f_c")
    assert result.settings.groups == (options.get("group", "actor"),)


def test_roles_follow_a_rename_and_a_feature_can_take_another_role(frame):
    table = load(frame, label="mood", group="actor", feature_columns=["f_*", "site"])
    assert load(table, rename={"f_a": "x"}).features == ("x", "f_b", "f_c", "site")
    assert load(table, rename="actor=who").groups == ("who",)
    assert load(table, label="site").features == ("f_a", "f_b", "f_c")
    assert "mood" not in load(table, feature_columns="*").features


def test_values_in_place_of_names(frame):
    expected = evaluate(frame, label="mood", group="actor", feature_columns="f_*", models="knn").best.metrics
    features = frame[["f_a", "f_b", "f_c"]]
    for data, label, group in (
        (features, frame.mood, frame.actor),
        (features.to_numpy(), frame.mood.tolist(), [f"s{each}" for each in frame.actor]),
        (frame.drop(columns=["hint", "site"]), frame.mood, frame.actor),
    ):
        result = evaluate(data, label=label, group=group, models="knn")
        assert result.best.metrics["accuracy"].value == expected["accuracy"].value
        assert len(json.dumps(result.settings.to_dict()["table"])) < 400


def test_a_joined_frame(frame, tmp_path):
    actors = pd.DataFrame({"actor": range(8), "sex": list("fm") * 4})
    result = evaluate(
        frame, label="mood", group="actor", join=actors, join_on="actor", slices="sex", out=tmp_path
    )
    assert list(result.slices["sex"]) == ["f", "m"]


def test_one_name_needs_no_list():
    result = score(predictions().assign(site="x"), slices="site", metrics="cohen_kappa")
    assert list(result.slices) == ["site"]
    assert "cohen_kappa" in result.best.metrics


def test_unusable_values(frame):
    for options, told in (
        ({"label": frame.mood[:5]}, "96 rows"),
        ({"label": frame.mood[::-1]}, "same index keys in another order"),
        ({"label": 3}, "must name a column"),
        ({"layout": 3}, "layout is a int"),
        ({"join_on": "actor"}, "has no effect"),
        ({"task": "clasification"}, "Did you mean 'classification'"),
    ):
        with pytest.raises(InputError, match=told):
            load(frame, **options)


def test_each_option_is_a_flag_a_key_and_documented(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    shown = cli("evaluate", "--help")[1]
    for name in OPTIONS:
        assert f"--{name.replace('_', '-')} " in shown
        assert name in [field.alias or key for key, field in Gate.model_fields.items()]
        assert name in voxeval.TableOptions.__doc__


@pytest.mark.usefixtures("flags")
def test_a_gate_names_its_own_keys_and_leaves_the_users_text_alone():
    rows = predictions().replace("sad", "a --b")
    with pytest.raises(AssertionError, match="the key 'group'"):
        testing.assert_gate(rows.drop(columns="speaker"), leakage=False)
    with pytest.raises(AssertionError, match="class 'a --b'"):
        testing.assert_gate(rows, leakage=False, classes={"a --b": {"min": {"recall": 1}}})
    with pytest.raises(InputError, match="--group"):
        score(rows.drop(columns="speaker"))
