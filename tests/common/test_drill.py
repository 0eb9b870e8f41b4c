"""The gate that `init` writes, against each task's own faults; and what holds for every limit that a baseline sets."""

import tomllib
from pathlib import Path

import numpy as np
import pytest
from common.harness import common_check

import voxeval
from benchmarks.gates.simulated_gates import write_project
from voxeval.gate.asserting import verdicts_of
from voxeval.tasks import TASKS

TABLE_FAULTS = {"mistakes-dropped", "speaker-leaked", "file-leaked"}


def regressions(task, before, now):
    keys = {"task": task.name, "baseline": "baseline.json", "leakage": False}
    Path("baseline.json").unlink(missing_ok=True)
    verdicts_of({"predictions": before, **keys}, ["regression"], update=True)
    return verdicts_of({"predictions": now, **keys}, ["regression"])


@common_check(few=2, many=1)
def test_the_model_on_trial_has_no_say_in_its_limit(task, examples):
    before, rival = examples.two_models()
    own, other = (regressions(task, before, now) for now in (before, rival))
    assert not [name for name, each in own.items() if each.outcome == "failed"]
    headline = f"no-regression-{task.headline}"
    assert other[headline].figures["limit"] == own[headline].figures["limit"] <= 0.1
    assert all("must be at" in each.summary for each in other.values() if each.outcome == "failed")


@pytest.mark.parametrize("n_groups", [2, 3, 12])
@pytest.mark.parametrize("task", TASKS)
def test_a_sound_model_passes_its_first_gate_and_a_guess_fails_every_limit(task, n_groups, monkeypatch):
    monkeypatch.setattr("voxeval.gate.starter.command._MOST_DRILLED", 0)
    rows = write_project(TASKS[task], n_groups, 80)
    voxeval.init(task=task)
    keys = tomllib.loads(Path("voxeval.toml").read_text())["gates"]["model"]
    assert not [name for name, each in verdicts_of(keys).items() if each.outcome == "failed"]
    outputs = rows.columns.difference(["path", "speaker", "label"])
    shuffled = rows[outputs].take(np.random.default_rng(0).permutation(len(rows))).set_axis(rows.index)
    rows.assign(**shuffled).to_csv("validation.csv", index=False)
    limits = verdicts_of(keys, ["limit", "regression"])
    assert {each.outcome for name, each in limits.items() if TASKS[task].headline in name} == {"failed"}
    assert {each.outcome for name, each in limits.items() if name.startswith(("min-", "max-"))} == {"failed"}


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS)
def test_each_gross_fault_is_caught_and_an_equal_model_is_not(task, monkeypatch):
    monkeypatch.setattr("voxeval.gate.drill.command._OF_EQUAL_MODELS", 800)  # 200 cannot tell 3.5% from 5%
    write_project(TASKS[task], 12, 200)
    starter = voxeval.init(task=task)
    result = voxeval.drill()
    gate = result.gates["model"]
    assert gate.faults.keys() > {"constant-group", "doubled-error", "broken-run", *TABLE_FAULTS}
    assert not {name: each for name, each in gate.faults.items() if each.share < 0.95}
    assert gate.false_alarms <= 0.05
    assert f"a drop of {gate.smallest_drop:g} or more" in starter.main_line
    assert not result.findings


@pytest.mark.slow
@pytest.mark.parametrize(("n_groups", "most"), [(2, 0.1), (6, 0.05), (40, 0.05)])
@pytest.mark.parametrize("task", TASKS)
def test_an_equal_model_seldom_fails_however_many_groups_there_are(task, n_groups, most, monkeypatch):
    monkeypatch.setattr("voxeval.gate.drill.command._OF_A_FAULT", 1)
    monkeypatch.setattr("voxeval.gate.drill.drops._STEPS", 1)
    write_project(TASKS[task], n_groups, 40)
    voxeval.init(task=task)
    assert voxeval.drill().gates["model"].false_alarms <= most
