"""One question has one answer, whether it is asked of a command, of Python or of a gate."""

import shutil
import sys
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
import soundfile
from teams import detections, predictions

import voxeval
from voxeval.gate.asserting import verdicts_of
from voxeval.pipeline import linking, training

PATTERN = "{label}/{speaker}_*"
MODEL = """
from pathlib import Path

def predict(paths):
    names = [Path(path) for path in paths]
    return ["ah" if name.stem.split("_")[0][-1] in "012" else name.parent.name for name in names]
"""


def copied_across_speakers(voices, folder, alter):
    """Two pairs of speakers get a clip in common, so that six speakers are four groups."""
    shutil.copytree(voices, folder)
    files = sorted((folder / "ah").iterdir())
    for source, target in ((files[0], files[3]), (files[6], files[9])):
        alter(source, target)
    return folder


def softer(source, target):
    samples, rate = soundfile.read(source)
    soundfile.write(target, samples / 2, rate)


@pytest.fixture
def team(tmp_path, monkeypatch):
    (tmp_path / "team.py").write_text(MODEL)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def gate_interval(**keys):
    figures = verdicts_of({**keys, "min": {"accuracy": 0.1}}, kinds=["limit"])["min-accuracy"].figures
    return voxeval.stats.Interval(figures["value"], figures["low"], figures["high"], 0)


@pytest.mark.parametrize(("alter", "search"), [(shutil.copy, False), (softer, True)])
def test_copies_join_groups_on_every_route(voices, team, alter, search):
    corpus = copied_across_speakers(voices, team / "v", alter)
    result = voxeval.evaluate(corpus, models="team:predict", pattern=PATTERN, shortcuts=False, out="saved")
    own = result.best.predictions.rows[["path", "label", "speaker", "prediction"]]
    own.to_csv(corpus / "own.csv", index=False)
    intervals = {
        "gate of a model": gate_interval(data="v", model="team:predict", pattern=PATTERN),
        "gate of predictions": gate_interval(predictions="v/own.csv", audio_match=search),
        "score": voxeval.score("v/own.csv", audio_match=search).best.headline,
        "score of what was saved": voxeval.score(next((team / "saved").glob("predictions*"))).best.headline,
        "stress": voxeval.stress(corpus, "team:predict", conditions="gain(db=-6)", pattern=PATTERN).clean,
    }
    assert result.n_groups == 4
    assert {route: str(each) for route, each in intervals.items()} == dict.fromkeys(
        intervals, str(result.best.headline)
    )
    assert voxeval.compare("v/own.csv", "v/own.csv", audio_match=search).n_groups == 4


def test_files_that_are_no_audio_do_not_join_groups(tmp_path):
    rows = predictions(speakers=range(3)).assign(path=lambda rows: rows.index.astype(str) + ".wav")
    for path in rows["path"]:
        (tmp_path / path).write_text("a placeholder")
    assert voxeval.score(rows, audio_dir=tmp_path).n_groups == 3


def test_a_gate_links_and_trains_once_for_all_its_rules(voices):
    keys = {"data": voices, "pattern": PATTERN, "model": "knn", "min": {"accuracy": 0.5}}
    stress = {"conditions": ["gain(db=-6)"], "min_unchanged": 0.1}
    with (
        patch.object(linking, "find_links", wraps=linking.find_links) as linked,
        patch.object(training, "cross_validate", wraps=training.cross_validate) as trained,
    ):
        verdicts = verdicts_of({**keys, "stress": stress})
    assert {each.outcome for each in verdicts.values()} == {"passed"}
    assert (linked.call_count, trained.call_count) == (1, 1)


def test_a_model_keeps_its_modules_from_one_stage_to_the_next(voices, team):
    (team / "state.py").write_text("loaded = []")
    code = "import state\nstate.loaded.append(1)\n\ndef predict(paths):\n    import state\n    assert state.loaded\n"
    (team / "late.py").write_text(code + "    return [path.split('/')[-2] for path in paths]")
    result = voxeval.evaluate(
        voices, models="late:predict", pattern=PATTERN, shortcuts=False, audio_match=False
    )
    assert result.best.headline.value == 1
    assert "state" not in sys.modules


@pytest.mark.parametrize("form", [pd.DataFrame, dict])
@pytest.mark.parametrize("names", [("p_a", "p_b"), ("a_prob", "b_prob"), ("a", "b"), ("logit_a", "logit_b")])
def test_a_models_scores_are_read_as_a_files_are(form, names):
    rng = np.random.default_rng(0)
    clips = pd.DataFrame(
        {"label": list("ab") * 30, "speaker": np.repeat(list("uvwxyz"), 10), "f_0": rng.normal(size=60)}
    )
    of_b = 1 / (1 + np.exp(-rng.normal(clips["label"] == "b")))
    scale = np.log if "logit" in names[0] else np.asarray
    outputs = {"prediction": np.where(of_b > 0.5, "b", "a"), names[0]: scale(1 - of_b), names[1]: scale(of_b)}
    stale = clips.assign(path=clips.index.astype(str) + ".wav", score_a=0.5, score_b=0.5, confidence="high")
    evaluated = voxeval.evaluate(stale, models={"own": lambda features: form(outputs)}, feature_columns="f_*")
    scored = voxeval.score(clips.assign(**outputs))
    assert "roc_auc" in scored.best.metrics
    assert evaluated.best.metrics == scored.best.metrics


@pytest.mark.parametrize("options", [{}, {"threshold": 0.3}, {"task": "detection", "positive": "wake"}])
def test_a_detectors_saved_table_reads_back_as_it_was(tmp_path, options):
    rows = detections(share=0.2, size=200)
    before = voxeval.score(
        rows if "task" in options else rows.drop(columns="prediction"), out=tmp_path, **options
    )
    after = voxeval.score(tmp_path / "predictions-model.csv")
    assert after.task.name == "detection"
    assert after.best.metrics == before.best.metrics
    assert after.best.predictions.threshold == before.best.predictions.threshold


def test_saved_settings_give_way_to_options_and_must_be_whole(tmp_path):
    rows = predictions().assign(label=[1, 2, 3] * 120, prediction=[1, 2, 2] * 120, sex=list("fm") * 180)
    voxeval.load(rows, task="rating").save(file := tmp_path / "saved.csv")
    assert voxeval.load(file).task.name == "rating"
    assert voxeval.load(file, task="classification").task.name == "classification"
    for settings, message in [
        ('{"format": 2}', "newer voxeval"),
        ("rating", "damaged"),
        ('{"format": 1, "a": 1}', "damaged"),
    ]:
        with pytest.raises(voxeval.InputError, match=message):
            voxeval.load(rows.assign(table_settings=settings))


def test_version_1_of_the_saved_settings_opens(fixtures):
    table = voxeval.load(fixtures / "formats" / "table-settings-1.csv")
    assert (table.task.name, table.positive, table.threshold, table.groups) == (
        "detection",
        "wake",
        0.4,
        ("room",),
    )


@pytest.mark.parametrize("threshold", ["0.5.5", "nan", "absent.csv"])
def test_a_threshold_that_is_no_number_gets_a_message(cli, tmp_path, threshold):
    detections(share=0.2, size=50).to_csv(file := tmp_path / "scores.csv", index=False)
    status, _, errors = cli("score", file, "--threshold", threshold)
    assert status == 2
    assert "neither a number nor a file" in " ".join(errors.split())


def test_tables_by_name_are_a_model_each():
    tables = {"A": predictions(0.9), "B": predictions(0.6)}
    result = voxeval.score(tables)
    assert {name: card.headline for name, card in result.models.items()} == {
        name: voxeval.score(rows).best.headline for name, rows in tables.items()
    }
    assert list(voxeval.score({"A": tables["A"]}).models) == ["A"]
    assert list(voxeval.score(tables["A"].to_dict("list")).models) == ["model"]


@pytest.mark.parametrize("column", ["split", "fold"])
@pytest.mark.parametrize("leak", ["speaker", "copy"])
def test_a_split_that_the_table_states_is_checked_on_every_route(voices, team, column, leak):
    shutil.copytree(voices, team / "v")
    rows = voxeval.load(team / "v", pattern=PATTERN).rows[["path", "label", "speaker"]]
    is_first = rows["speaker"].isin(rows["speaker"].unique()[:3])
    if leak == "copy":
        shutil.copy(*(team / "v" / rows["path"][side].iloc[0] for side in (is_first, ~is_first)))
    else:
        is_first = np.arange(len(rows)) % 2 == 0
    rows[column] = np.where(is_first, *{"split": ("train", "test"), "fold": (1, 2)}[column])
    rows.to_csv("v/clips.csv", index=False)
    rows.assign(prediction=rows["label"]).to_csv("v/own.csv", index=False)
    results = {
        "evaluate": voxeval.evaluate("v/clips.csv", models="team:predict", shortcuts=False),
        "stress": voxeval.stress("v/clips.csv", "team:predict", conditions="gain(db=-6)"),
        "score": voxeval.score("v/own.csv"),
        "compare": voxeval.compare("v/own.csv", "v/own.csv"),
    }
    code = "shared-group" if leak == "speaker" else "shared-audio"
    missed = [name for name, result in results.items() if code not in {each.code for each in result.findings}]
    assert not missed


def test_scores_of_the_labels_make_a_predictions_table():
    rows = pd.DataFrame({"label": list("abc"), "score_a": 0.5, "score_b": 0.2, "score_c": [0.3, 0.3, np.nan]})
    assert voxeval.validate(rows).findings[0].place.column == "score_c"
    assert voxeval.load(rows[["label"]].assign(path="a.wav", score_snr=1.5)).kind != "predictions"
