"""Faults that hide in one part of the validation set, or in one run."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from teams import detections, predictions

from voxeval.gate.asserting import verdicts_of
from voxeval.stats.drops import BaselineNoise, DropTest


@pytest.fixture
def against(tmp_path):
    def judge(before, now, **keys):
        keys |= {
            "baseline": {"file": tmp_path / "baseline.json", **keys.pop("baseline", {})},
            "leakage": False,
        }
        verdicts_of({"predictions": before, **keys}, ["regression"], update=True)
        verdicts = verdicts_of({"predictions": now, **keys}, ["regression"])
        return {
            rule.removeprefix("no-regression-"): each.summary
            for rule, each in verdicts.items()
            if each.outcome == "failed"
        }

    return judge


def test_a_detector_that_is_deaf_to_one_speaker(against):
    before = detections(share=0.1, size=2400, speakers=range(12)).drop(columns="prediction")
    now = before.assign(
        score_wake=before.score_wake.where(before.speaker != "s3", before.score_wake.clip(upper=-0.1))
    )
    told = against(before, now, threshold=0, task="detection")["groups"]
    assert "class 'wake' for speaker 's3' fell from" in told
    assert "to 0.000 on 20 clips, and must be at least 0." in told


@pytest.mark.parametrize(
    ("offset", "measure"), [(0, "recall"), (None, "average precision"), (0.5, "specificity")]
)
def test_one_of_many_tags_that_breaks(against, offset, measure):
    rng, names = np.random.default_rng(0), np.array([f"t{each}" for each in range(30)])
    truth = rng.random((600, 30)) < 0.1
    scores = pd.DataFrame(1 / (1 + np.exp(2.5 - 4 * truth - rng.normal(size=truth.shape))), columns=names)
    before = predictions(speakers=range(20))[["path", "speaker"]].assign(
        label=[";".join(names[each]) for each in truth]
    )
    before = before.join(scores.add_prefix("score_"))
    assert not against(before, before[before.columns[::-1]], task="tagging")
    broken = before.score_t7[::-1].array if offset is None else before.score_t7 * 0.49 + offset
    assert (
        f"the {measure} of tag 't7'"
        in against(before, before.assign(score_t7=broken), task="tagging")["classes"]
    )


def ratings(seed):
    true = np.random.default_rng(0).uniform(1, 5, 720)
    noise = np.random.default_rng(seed).normal(0, 0.6, 720)
    return pd.DataFrame(
        {"path": np.arange(720), "speaker": np.arange(720) // 60, "label": true, "prediction": true + noise}
    )


def test_a_rater_that_is_constant_for_one_speaker_or_loses_a_band(against):
    now = ratings(2)
    assert not against(ratings(1), now)
    assert (
        "speaker '3'"
        in against(ratings(1), now.assign(prediction=now.prediction.where(now.speaker != 3, 3)))["groups"]
    )
    assert (
        "ratings 'from 3."
        in against(ratings(1), now.assign(prediction=now.prediction.clip(upper=3.5)))["bands"]
    )


def runs(*accuracies, first_seed=0):
    return {f"seed {at}": predictions(each, range(30), first_seed + at) for at, each in enumerate(accuracies)}


def test_broken_runs_do_not_widen_their_own_test(against):
    before = runs(0.87, 0.87, 0.87)
    assert not against(before, runs(0.87, 0.87, 0.87, first_seed=5))
    assert (
        " in seed 1, and must be at least"
        in against(before, runs(0.92, 0.76, 0.92, first_seed=5))["accuracy"]
    )


def test_a_gross_fall_never_passes_as_the_luck_of_training(against):
    noisy = runs(0.7, 0.9)
    assert not against(noisy, predictions(0.74, range(30), 9))
    assert "accuracy" in against(noisy, predictions(0.67, range(30), 9))
    assert "accuracy" not in against(noisy, predictions(0.67, range(30), 9), baseline={"margin": 0.2})


def test_a_metric_without_bounds_has_a_limit_too(against):
    keys = {"baseline": {"metrics": ["mean_absolute_error"]}}
    worse = ratings(2).assign(prediction=lambda rows: rows.label + 1.4 * (rows.prediction - rows.label))
    assert not against(ratings(1), ratings(2), **keys)
    assert "must be at most 0.49" in against(ratings(1), worse, **keys)["mean_absolute_error"]


def test_a_manifest_of_other_segments_does_not_vouch_for_the_validation_clips():
    rows = predictions().assign(start=0.0, end=2.0)

    def leaks(start, end):
        held_out = rows.drop(columns="prediction").assign(start=start, end=end, split="test")
        train = pd.concat(
            [
                predictions(speakers=[50]).drop(columns="prediction").assign(start=0, end=2, split="train"),
                held_out,
            ]
        )
        verdict = verdicts_of({"predictions": rows, "train": train, "audio_match": False}, ["leakage"])[
            "leakage"
        ]
        return verdict.outcome == "failed"

    assert [leaks(0, 2), leaks(0, 10), leaks(2, 4)] == [False, False, True]


shares = st.lists(st.floats(0, 1), min_size=3, max_size=3)


@given(
    st.lists(shares, min_size=1, max_size=3),
    st.lists(shares, min_size=1, max_size=3),
    st.integers(1, 500),
    st.data(),
)
def test_a_further_drop_never_turns_a_failure_into_a_pass(before, now, size, data):
    test = DropTest(BaselineNoise.of_parts(np.array(before), np.full(3, size)), 0.01)
    drops = np.mean(before, axis=0) - np.array(now)
    further = drops + np.array([data.draw(shares) for _ in now])
    assert {fall.figure for fall in test.falls(drops)} <= {fall.figure for fall in test.falls(further)}
    assert (test.allowed() > 0).all()
