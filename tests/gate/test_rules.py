"""Each rule, passing and failing, in a user's repository."""

import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile
from teams import predictions

BARE = '[gates.g]\npredictions = "out/validation.csv"\nleakage = false\n'


def uneven():
    """Speakers s0 to s2 are older men, and the model gets all their sad clips wrong."""
    rows = predictions(1.0)
    weak = rows.speaker.isin(["s0", "s1", "s2"])
    rows.loc[weak & (rows.label == "sad"), "prediction"] = "calm"
    scores = {f"score_{name}": (rows.prediction == name) * 1.0 for name in ("angry", "calm", "sad")}
    return rows.assign(sex=np.where(weak, "m", "f"), age=np.where(weak, 70, 30), **scores)


@pytest.mark.parametrize(
    ("setting", "met", "missed", "rule", "told"),
    [
        ("min.accuracy", 11 / 12, 0.92, "min-accuracy", "accuracy is 0.917 [*at least 0.92"),
        ("max.error_rate", 0.09, 0.08, "max-error_rate", "sad mistaken for calm (30)"),
        ("min_bound.accuracy", 0.6, 0.9, "min_bound-accuracy", "its 95% interval does not. Add speakers"),
        ("max_bound.error_rate", 0.4, 0.1, "max_bound-error_rate", "upper bound must be at most 0.1"),
        ("min.roc_auc", 0.9, 0.99, "min-roc_auc", "Weakest classes: sad (90 of 120 correct)"),
        ("min_support", 120, 121, "min_support", "120 clips, and must be at least 121"),
        ('positive = "sad"\nmin.recall', 0.75, 0.76, "min-recall", "recall is 0.750"),
        (
            "classes.calm.min.precision",
            0.8,
            0.81,
            "class-calm-min-precision",
            "Clips that it got wrong: s0/2.wav",
        ),
        ('classes."*".min.recall', 0.75, 0.8, "each-class-min-recall", "class 'sad', the worst of 3"),
        ("slices.sex.min.accuracy", 0.6, 0.7, "slice-sex-min-accuracy", "for sex 'm'"),
        ("slices.speaker.min.f1_macro", 0.5, 0.9, "slice-speaker-min-f1_macro", "Also for speaker 's1'"),
        ("slices.sex.max_gap.accuracy", 0.34, 0.3, "slice-sex-max_gap-accuracy", "the gap is 0.333"),
        (
            "slices.age.bands = [70]\nslices.age.min_support",
            90,
            91,
            "slice-age-min_support",
            "'70 and over'",
        ),
    ],
)
def test_limits(project, setting, met, missed, rule, told):
    assert project(gate=f"{BARE}{setting} = {met}", validation=uneven())[1].ret == 0
    failed, result = project(gate=f"{BARE}{setting} = {missed}", validation=uneven())
    assert failed == {rule}
    assert all(piece in result.stdout.str() for piece in [*told.split("*"), "Next: "])
    assert "voxeval/gate" not in result.stdout.str()


@pytest.mark.parametrize(
    ("setting", "told"),
    [
        ("classes.sadd.min.recall = 0.1", "Did you mean 'sad'"),
        ("slices.sx.min.accuracy = 0.1", "Did you mean 'sex'"),
        ("min.recall = 0.1", "the key 'positive'"),
        ("slices.label.min.roc_auc = 0", "undefined"),
        ("slices.label.max.roc_auc = 1", "undefined"),
        ("slices.label.max_gap.roc_auc = 1", "undefined"),
        ("slices.sex.bands = [1]\nslices.sex.min_support = 1", "'m' is not a number"),
    ],
)
def test_what_is_misspelt_or_undefined_never_passes(project, setting, told):
    failed, result = project(gate=BARE + setting, validation=uneven())
    assert len(failed) == 1
    assert told in result.stdout.str()


def test_a_vote_of_clips(project):
    rows = predictions(0.8).assign(recording=lambda rows: rows.speaker + rows.label)
    assert project(gate=BARE + "min.accuracy = 0.9", validation=rows)[0] == {"min-accuracy"}
    assert project(gate=BARE + 'vote = "recording"\nmin.accuracy = 0.9', validation=rows)[1].ret == 0


def test_audio_is_compared_and_must_be_there(project, pytester, voices):
    gate = '[gates.g]\npredictions = "out/validation.csv"\ntrain = "data/train.csv"\n'
    assert project(gate=gate)[0] == {"leakage-audio"}
    shutil.copytree(voices, pytester.path / "v")
    files = sorted((pytester.path / "v").rglob("*.wav"))
    rows = pd.DataFrame(
        [(f"../v/{f.parent.name}/{f.name}", f.parent.name, f.stem[:7]) for f in files],
        columns=["path", "label", "speaker"],
    )
    sides = {
        "train": rows[rows.speaker < "voice03"],
        "validation": rows[rows.speaker >= "voice03"].assign(prediction=rows.label),
    }
    project(gate=gate, **sides)[1].assert_outcomes(passed=5)
    samples, rate = soundfile.read(voices / "ah/voice01_1.wav")
    soundfile.write(pytester.path / "v/ah/voice05_1.wav", samples[500:] / 2, rate)
    assert project(gate=gate, **sides)[0] == {"leakage-audio"}
    (pytester.path / "v/ah/voice05_1.wav").unlink()
    assert project(gate=gate, **sides)[0] == {"leakage-audio", "shortcuts"}


def test_an_empty_band_has_no_support(project):
    gate = BARE + "slices.age = { bands = [50, 90], min_support = 1, min.accuracy = 0.1 }"
    assert project(gate=gate, validation=uneven())[0] == {"slice-age-min_support"}


def test_paths_in_only_one_table_fail_the_audio_rule(project):
    gate = '[gates.g]\npredictions = "out/validation.csv"\ntrain = "data/train.csv"\n'
    assert project(gate=gate, train=pd.DataFrame({"speaker": ["other"]}))[0] == {"leakage-audio"}


def test_a_clip_that_is_predicted_twice_fails(project):
    assert project(gate=BARE, validation=pd.concat([predictions()] * 2))[0] == {"schema"}
