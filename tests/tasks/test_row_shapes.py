"""A task says what a row is: its key may be several columns, and it may name two clips."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

import voxeval
from voxeval.gate.asserting import verdicts_of
from voxeval.tasks import TASKS
from voxeval.tasks.task import RowShape

SIDES = tuple({"path": side, "speaker": f"{side}_speaker"} for side in ("enrol", "test"))
PAIRS = replace(
    TASKS["detection"], name="pairs", rows=RowShape(("enrol", "test"), SIDES), models=None, guesser=None
)
OPTIONS = {"task": "pairs", "threshold": 0.5}


@pytest.fixture(autouse=True)
def _with_pairs():
    with patch.dict(TASKS, pairs=PAIRS):
        yield


def trials(seed=0):
    """Each enrolment clip stands in many rows."""
    rows = pd.merge(
        pd.Series(list("abcdef"), name="enrol_speaker"),
        pd.Series(list("abcdefg"), name="test_speaker"),
        "cross",
    )
    is_same = (rows["enrol_speaker"] == rows["test_speaker"]).astype(int)
    return rows.assign(
        enrol=rows["enrol_speaker"] + "/1.wav",
        test=rows["test_speaker"] + "/2.wav",
        speaker=rows["enrol_speaker"],
        label=is_same,
        score=np.random.default_rng(seed).normal(is_same, 0.4),
    )


def codes(result):
    return {each.code for each in result.findings if each.severity == "error"}


def test_only_a_whole_key_that_repeats_is_a_fault():
    assert codes(voxeval.score(trials(), **OPTIONS)) == set()
    assert codes(voxeval.score(pd.concat([trials(), trials().head(1)]), **OPTIONS)) == {"repeated-rows"}


def test_two_models_are_paired_by_the_whole_key():
    in_order, shuffled = (
        voxeval.compare(trials(), b, **OPTIONS) for b in (trials(1), trials(1).sample(frac=1, random_state=0))
    )
    assert shuffled.metrics == in_order.metrics


@pytest.mark.parametrize(
    ("trained", "code"),
    [
        ({"path": "z/1.wav", "speaker": "g"}, "shared-group"),
        ({"path": "g/2.wav", "speaker": "z"}, "shared-file"),
    ],
)
def test_a_leak_of_the_second_clip_is_found(trained, code):
    def leaks(train):
        keys = {"predictions": trials(), "train": pd.DataFrame([train]), "audio_match": False, **OPTIONS}
        return codes(verdicts_of(keys, kinds=["leakage"])["leakage"])

    assert leaks({"path": "z/1.wav", "speaker": "z"}) == set()
    assert leaks(trained) == {code}


def test_a_task_without_models_says_so():
    with pytest.raises(voxeval.InputError, match="trains no models for pairs"):
        voxeval.evaluate(trials().drop(columns="score").assign(path="a.wav"), task="pairs")
