"""One question has one answer: on the command line, in Python, from ``stats`` and in a gate."""

import json
from contextlib import redirect_stdout, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from common.harness import answers, assert_same, common_check, figures, flat

from voxeval import compare, evaluate, load, score, stats, stress
from voxeval.cli import main
from voxeval.gate.asserting import verdicts_of
from voxeval.metrics.resolving import as_metric
from voxeval.tasks import TASKS


def printed(*arguments):
    with open("printed.json", "w") as output, redirect_stdout(output), suppress(SystemExit):
        main([*arguments, "--json"])
    return json.loads(Path("printed.json").read_bytes())


def assert_gate_agrees(card, **keys):
    """Every limit is judged on the scorecard's interval, and the null rule on its test."""
    verdicts = verdicts_of({"min": dict.fromkeys(card.metrics, 0), **keys}, ["limit", "null"])
    test = card.null_test[1]
    expected = {f"min-{name}": {**each.to_dict(), "limit": 0} for name, each in card.metrics.items()}
    expected["better-than-null"] = {
        "value": test.a,
        "limit": test.b,
        "low": test.low,
        "high": test.high,
        "p_value": test.p_value,
    }
    assert_same(flat({rule: each.figures for rule, each in verdicts.items()}), flat(expected))
    assert (verdicts["better-than-null"].outcome == "passed") == card.beats_null


@common_check(few=1)
def test_the_command_line_agrees_with_python(task, examples):
    a, b = examples.two_models()
    a.to_csv("a.csv", index=False)
    b.to_csv("b.csv", index=False)
    card = printed("score", "a.csv", "--task", task.name)["models"]["a"]
    assert_same(figures(card, printed("compare", "a.csv", "b.csv", "--task", task.name)), answers(task, a, b))


@common_check(many=1)
def test_stats_agrees_with_python(task, examples):
    a, b = examples.two_models()
    card, comparison = score(a, task=task.name).best, compare(a, b, task=task.name)
    loaded = [load(rows, "predictions", task=task.name).rows for rows in (a, b)]
    found = {}
    for name in {*card.metrics, *comparison.metrics}:
        (truth, outputs, options), rival = (task.simulator.arrays(rows, as_metric(name)) for rows in loaded)
        options = {"metric": name, "groups": a["speaker"], **options}
        found[f"score {name}"] = stats.interval(truth, outputs, **options)
        if name in comparison.metrics:
            found[f"compare {name}"] = stats.compare(truth, outputs, rival.y_pred, **options)
        if name == task.headline:
            found["null"] = stats.compare_to_null(truth, outputs, **options)
    expected = {
        **{f"score {name}": each for name, each in card.metrics.items()},
        **{f"compare {name}": each for name, each in comparison.metrics.items()},
        "null": card.versus_null,
    }
    assert_same(*(flat({name: each.to_dict() for name, each in side.items()}) for side in (found, expected)))


@common_check(many=1)
def test_a_gate_agrees_with_python(task, examples):
    rows = examples.table()
    assert_gate_agrees(score(rows, task=task.name).best, predictions=rows, task=task.name, leakage=False)


@pytest.mark.parametrize("task", [name for name, task in TASKS.items() if task.models])
def test_a_model_that_is_trained_here_has_one_interval(task, voices):
    files = sorted(voices.rglob("*.wav"))[::2]
    clips = pd.DataFrame(
        {"path": map(str, files), "speaker": [file.stem.partition("_")[0] for file in files]}
    )
    clips = clips.join(TASKS[task].simulator.labels(len(clips), ["0", "1"], np.random.default_rng(0)))
    clips.loc[0, "path"] = clips["path"].iloc[-1]  # one file under two speakers, which joins them
    model = TASKS[task].models.defaults[0]
    options = {"task": task, "features": "log-mel-bands", "folds": 2, "audio_match": False}
    card = evaluate(clips, models=model, inflation=False, shortcuts=False, out="out", jobs=1, **options).best
    assert card.headline.n_groups == clips["speaker"].nunique() - 1
    assert_same(figures(score(f"out/predictions-{model}.csv").best.to_dict()), figures(card.to_dict()))
    assert stress(clips, model, conditions="gain(db=-6)", jobs=1, **options).clean == card.headline
    assert_gate_agrees(card, data=clips, model=model, **options)
