"""``module:function``, and what ``hf:NAME`` does without torch."""

import sys

import pytest

from voxeval import FeatureSettings, InputError, evaluate, extract_features, stress
from voxeval.audio.synthetic import PATTERN

MODULE = """
import time
import numpy as np
busy = []

def encode(samples, sample_rate):
    from helper import BANDS
    assert not busy
    busy.append(time.sleep(0.0005))
    busy.clear()
    return np.log([band.mean() for band in np.array_split(abs(np.fft.rfft(samples))[: len(samples) // 5], BANDS)])

def broken(samples, sample_rate):
    return 1 / 0

def frames(samples, sample_rate):
    return samples[::160, None]

def predict(features):
    return ["ah"] * len(features)
"""


@pytest.fixture(autouse=True)
def _project(pytester, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    pytester.makepyfile(mine=MODULE, helper="BANDS = 16")


def test_it_serves_the_commands_one_clip_at_a_time_and_is_never_stale(voices, cli, pytester):
    arguments = ["features", voices, "--pattern", PATTERN, "--features", "mine:encode", "--jobs", 3]
    assert cli(*arguments, "--out", "f.csv")[0] == 0
    direct = evaluate(voices, pattern=PATTERN, features="mine:encode", models="knn")
    assert evaluate("f.csv", models="knn").best.metrics == direct.best.metrics
    pytester.makepyfile(helper="BANDS = 4")
    assert extract_features(voices, features="mine:encode").features[-1] == "embedding_3"


@pytest.mark.usefixtures("flags")
def test_a_module_that_only_a_table_names_is_not_imported(voices):
    table = extract_features(voices, pattern=PATTERN, features="mine:encode")
    with pytest.raises(InputError, match="name a feature set with --features"):
        stress(table, "knn")
    assert stress(table, "knn", features="mine:encode", conditions="gain", folds=2).conditions


def test_each_gate_finds_the_module_beside_its_file(voices, pytester):
    pytester.makepyfile(mine="raise SystemExit")
    for team, model, rest in [
        ("a", "knn", "folds = 2\nstress = { conditions = ['gain(db=0.01)'], min_unchanged = 0.9 }"),
        ("b", "mine:predict", "leakage = false\noff = { '*null*' = 'constant', shortcuts = 'constant' }"),
    ]:
        folder = pytester.mkdir(team)
        (folder / "mine.py").write_text(MODULE.replace("encode", f"encode_{team}"))
        (folder / "helper.py").write_text("BANDS = 16")
        (folder / "voxeval.toml").write_text(
            f"[gates.main]\ndata = '{voices}'\npattern = '{PATTERN}'\nmodel = '{model}'\n"
            f"features = 'mine:encode_{team}'\nmin = {{ accuracy = 0.2 }}\n{rest}"
        )
    pytester.runpytest("a", "b", "-k", "accuracy or stress").assert_outcomes(passed=4)


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("mine:broken", r"(?s)The encoder mine:broken failed.*mine.py.*ZeroDivisionError"),
        ("mine:frames", "such as a mean over the frames"),
        ("mine:encod", "Did you mean 'encode'"),
        ("mine:busy", "not a function"),
        ("absent:encode", "Put it in"),
        ("openai:whisper-tiny", "Write hf:NAME or module:function"),
        ("openai/whisper-tiny", "Name an encoder as hf:NAME"),
        ("hf:", "names no model"),
    ],
)
def test_an_unusable_encoder_is_refused(voices, name, told):
    with pytest.raises(InputError, match=told):
        extract_features(voices, features=name)


@pytest.mark.parametrize("settings", [{"layer": 0}, {"layer": True}, {"revision": 7}, {"n_mfcc": 13}])
def test_settings_are_checked_before_any_model_is_looked_for(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        FeatureSettings(features="hf:team/model", **settings)


def test_the_missing_extra_is_named(voices, monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(InputError, match="Install the 'embeddings' extra"):
        extract_features(voices, features="hf:openai/whisper-tiny")
