"""A gate does not guess twice."""

import json
import re
from pathlib import Path

import pytest
from scipy.special import expit
from teams import detections, predictions

from voxeval import init
from voxeval.gate.baselines import read_baseline

GATE = '[gates.g]\npredictions = "out/validation.csv"\nleakage = false\nbaseline = "b.json"\n'


def detector():
    return detections(share=0.2, size=400).drop(columns="prediction").rename(columns={"score_wake": "logit"})


CHANGES = {
    "score_kind": lambda rows: rows.assign(score=expit(rows.pop("logit"))),
    "prediction": lambda rows: rows.assign(y_pred=rows.label),
    "label": lambda rows: rows.rename(columns={"label": "target"}),
    "split": lambda rows: rows.assign(subset="test"),
}


@pytest.mark.parametrize("part", CHANGES)
def test_a_table_that_is_read_in_another_way_fails_until_the_gate_says_so(pytester, part):
    detector().to_csv("validation.csv", index=False)
    detections(speakers=[50, 51])[["path", "speaker", "label"]].to_csv("train.csv", index=False)
    text = init(positive="wake").text
    assert pytester.runpytest("-m", "voxeval_schema").ret == 0

    CHANGES[part](detector()).to_csv("validation.csv", index=False)
    result = pytester.runpytest("-m", "voxeval_schema")
    edits = dict(re.findall(r'write (\w+) = ("\w+") in', " ".join(result.stdout.str().split())))
    assert (result.ret, part in edits) == (1, True)

    line = re.search(r"(?m)^reading = .*", text)[0]
    parts = dict(re.findall(r'(\w+) = ("[^"]+")', line)) | edits
    followed = "reading = { " + ", ".join(f"{name} = {value}" for name, value in parts.items()) + " }"
    Path("voxeval.toml").write_text(text.replace(line, followed, 1))
    assert pytester.runpytest("-m", "voxeval_schema").ret == 0


def test_a_baseline_keeps_logits_that_no_probability_could(project, pytester):
    rows, gate = detector().assign(logit=lambda rows: 50 + rows.logit), GATE + 'positive = "wake"\n'
    assert project("--voxeval-update", gate=gate, validation=rows)[1].ret == 0
    assert json.loads((pytester.path / "b.json").read_text())["format"] == {"voxeval-baseline": 4}
    assert (
        "no-regression-equal_error_rate"
        in project(
            gate=gate, validation=rows.assign(logit=rows.logit.where(rows.index % 3 > 0, 100 - rows.logit))
        )[0]
    )


def test_format_3_opens(fixtures):
    (run,) = read_baseline(fixtures / "formats/baseline-3.json").runs
    assert (run.reading.score_kind, run.rows["score_yes"].tolist()) == ("logit", [-2.5, 41.0])


def test_a_baseline_knows_its_rows_by_ids_in_two_columns(project):
    rows = predictions().drop(columns="path").assign(take=lambda rows: "t" + (rows.index % 30).astype(str))
    assert project("--voxeval-update", gate=GATE, validation=rows)[1].ret == 0
    assert project(gate=GATE, validation=rows.sample(frac=1, random_state=0))[1].ret == 0
