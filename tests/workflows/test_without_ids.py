"""What the workflows do with audio whose speakers no column names."""

import numpy as np
import pandas as pd
import pytest
import soundfile

import voxeval
from benchmarks.leakage.voices import label_each_source, real_corpora, scores_of, strangers, verdict_on
from voxeval import testing
from voxeval.audio.synthetic import RATE, write_corpus
from voxeval.errors import InputError
from voxeval.leakage.voices.descriptors import Descriptors

QUICK = {"audio_match": False, "jobs": 1}
MODEL = {"models": "svc-rbf", **QUICK}


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """The speaker is in a column that voxeval does not take for one."""
    folder = tmp_path_factory.mktemp("voices")
    write_corpus(folder)
    files = sorted(folder.rglob("*.wav"))
    return pd.DataFrame(
        [{"path": str(file), "label": file.parent.name, "source": file.stem[:7]} for file in files]
    )


@pytest.fixture(scope="module")
def distinct(clips, tmp_path_factory):
    """Each speaker has a microphone of their own, which tells the similar voices apart."""
    folder, rng, rows = tmp_path_factory.mktemp("distinct"), np.random.default_rng(0), clips.copy()
    microphones = {source: rng.normal(size=24) / 8 for source in rows.source.unique()}
    rows["path"] = [str(folder / f"{number}.wav") for number in rows.index]
    for old, new, source in zip(clips.path, rows.path, rows.source, strict=True):
        soundfile.write(new, np.convolve(soundfile.read(old)[0], microphones[source]), RATE)
    return rows


@pytest.fixture(scope="module")
def unrelated(tmp_path_factory):
    return strangers(tmp_path_factory.mktemp("strangers"), 240, np.random.default_rng(0))


def severities(result):
    return {finding.code: finding.severity for finding in result.findings}


def test_the_score_is_near_the_speakers_and_is_called_an_estimate(clips, tmp_path):
    result = voxeval.evaluate(clips, out=tmp_path, **MODEL)
    true = voxeval.evaluate(clips, group="source", **MODEL).best.headline.value
    assert result.best.inflated.value > true + 0.05
    assert result.best.headline.value == pytest.approx(true, abs=0.03)
    assert severities(result) == {"groups-inferred": "warning", "groups-not-checked": "warning"}
    assert pd.read_csv(tmp_path / "folds.csv").groupby("inferred_group")["fold"].nunique().max() == 1
    again = voxeval.score(tmp_path / "predictions-svc-rbf.csv")
    assert again.n_groups == result.n_groups
    assert "groups-inferred" in severities(again)


def test_a_group_column_spares_the_descriptors(clips, monkeypatch, tmp_path):
    monkeypatch.delattr(Descriptors, "__call__")
    voxeval.split(clips[::8], group="source", cache_dir=tmp_path, **QUICK)


@pytest.mark.parametrize("task", ["detection", "tagging", "rating"])
@pytest.mark.slow
def test_every_task_has_groups_inferred(clips, task):
    labels = {
        "detection": clips["label"].where(clips["label"] == "ah", "other"),
        "tagging": clips["label"].replace({"eh": "ah;ih"}),
        "rating": clips["label"].map({"ih": 0.4, "oh": 0.5, "eh": 0.6, "ah": 0.75}),
    }
    options = {"positive": "ah"} if task == "detection" else {}
    result = voxeval.evaluate(clips.assign(label=labels[task]), task=task, models="knn", **options, **QUICK)
    assert "groups-inferred" in severities(result)
    assert result.n_groups < 60


@pytest.mark.slow
def test_a_saved_split_never_passes_for_one_by_speaker(clips, tmp_path):
    for _ in range(2):  # the second replaces the first
        made = voxeval.split(clips, test=0.25, out=tmp_path / "split.csv", **QUICK)
    assert made.table.rows.groupby("inferred_group")["split"].nunique().max() == 1
    for options in ({}, {"group": "split_group"}, {"group": "inferred_group"}):
        found = severities(voxeval.check_leakage(tmp_path / "split.csv", **options, **QUICK))
        assert found.keys() >= {"groups-inferred", "groups-not-checked"}
        assert "error" not in found.values()


def test_row_order_plays_no_part(clips):
    first, second = (voxeval.split(rows, **QUICK).table.rows for rows in (clips, clips[::-1]))
    assert first["split"].tolist() == second["split"].tolist()[::-1]


def test_segments_of_one_file_and_odd_clips_are_grouped(clips, tmp_path):
    two_voices = np.concatenate([soundfile.read(clips["path"][at])[0][:8000] for at in (1, 90)])
    for name, samples in {"two": two_voices, "silent": np.zeros(RATE), "short": np.ones(9) / 2}.items():
        soundfile.write(tmp_path / f"{name}.wav", samples, RATE)
    paths = [str(tmp_path / f"{name}.wav") for name in ("two", "two", "silent", "short")]
    odd = pd.DataFrame(
        {"path": paths, "label": "ah", "start": [0, 0.5, None, None], "end": [0.5, 1, None, None]}
    )
    groups = voxeval.split(pd.concat([odd, clips[::4]]), **QUICK).table.rows["inferred_group"]
    assert groups.iloc[0] == groups.iloc[1]


def test_a_feature_table_needs_its_audio(clips):
    rows = voxeval.extract_features(clips, **QUICK).rows
    assert "groups-inferred" in severities(voxeval.evaluate(rows, **MODEL))
    with pytest.raises(InputError, match="no column says"):
        voxeval.evaluate(rows.drop(columns="path"), **MODEL)


def test_what_cannot_be_inferred_is_refused(clips):
    with pytest.raises(InputError, match="the speaker is the label"):
        voxeval.evaluate(clips.assign(speaker=clips["source"], label=clips["source"]), **MODEL)
    with pytest.raises(InputError, match="12 clips are too few"):
        voxeval.evaluate(clips[::32], **MODEL)
    with pytest.raises(InputError, match="all the audio is needed"):
        voxeval.split(clips.replace(clips["path"][5], "absent.wav"), **QUICK)
    with pytest.raises(InputError, match="100 are needed: they were inferred"):
        voxeval.split(clips, folds=100, **QUICK)


@pytest.mark.slow
def test_a_given_split_is_replaced_only_if_it_is_mixed(clips):
    by_clip = voxeval.evaluate(clips.assign(fold=np.arange(len(clips)) % 4), **MODEL)
    assert severities(by_clip)["sides-mixed"] == "error"
    assert by_clip.settings.inflated_split == "as given"
    by_speaker = voxeval.evaluate(clips.assign(fold=clips["source"]), **MODEL)
    assert by_speaker.settings.training.split == "the 16 given folds"
    assert "split-kept" in severities(by_speaker)
    assert "error" not in severities(by_speaker).values()


@pytest.mark.slow
def test_independence_is_contradicted_if_the_score_depends_on_clusters(clips, unrelated):
    (finding,) = voxeval.evaluate(clips, independent=True, **MODEL).findings
    assert (finding.code, finding.severity) == ("not-independent", "error")
    assert finding.evidence["groups_apart"]["value"] < finding.evidence["declared"]["value"] - 0.05
    assert not voxeval.evaluate(unrelated, independent=True, **MODEL).findings
    assert severities(voxeval.split(clips, independent=True, **QUICK))["not-independent"] == "warning"
    assert "not-independent" not in severities(voxeval.split(unrelated, independent=True, **QUICK))


def test_clusters_that_the_score_does_not_depend_on_are_no_fault(clips):
    rows = clips.assign(
        told=pd.factorize(clips["label"])[0] + np.random.default_rng(0).normal(0, 0.3, len(clips))
    )
    result = voxeval.evaluate(rows, feature_columns="told", independent=True, **MODEL)
    assert "not-independent" not in severities(result)


def test_independence_is_checked_on_features_without_audio():
    rng, speakers = np.random.default_rng(0), np.arange(300) // 15
    rows = pd.DataFrame(rng.normal(size=(20, 40))[speakers] + rng.normal(size=(300, 40))).add_prefix("f")
    result = voxeval.evaluate(rows, label=np.array(["a", "b"])[speakers % 2], independent=True, **MODEL)
    assert severities(result)["not-independent"] == "error"


def test_two_sides_are_mixed_apart_or_unclear(clips, distinct, unrelated):
    def checked(rows, held_out, **options):
        return voxeval.check_leakage(rows[~held_out], rows[held_out], **options, **QUICK)

    mixed = checked(clips, clips.index % 4 == 0)
    assert mixed.leaks
    assert mixed.to_dict()["mixing"]["verdict"] == "mixed"
    assert severities(checked(clips, clips.index % 4 == 0, independent=True))["sides-mixed"] == "warning"
    apart = checked(distinct, clips["source"] < "voice05")
    assert (apart.mixing.verdict, apart.leaks) == ("apart", False)
    assert "groups-not-checked" in severities(apart)
    assert checked(unrelated, unrelated.index % 4 == 0).mixing.verdict == "cannot tell"
    assert checked(clips, clips.index % 4 == 0, group="source").mixing is None


def test_a_gate_does_not_pass_on_inferred_groups(clips, pytester):
    clips.to_csv("clips.csv", index=False)
    pytester.makefile(".toml", voxeval='[gates.vowels]\ndata = "clips.csv"\nmodel = "knn"\n')
    result = pytester.runpytest()
    assert result.ret == 1
    assert "infer_groups = true" in result.stdout.str()
    pytester.makefile(
        ".toml", voxeval='[gates.vowels]\ndata = "clips.csv"\nmodel = "knn"\ninfer_groups = true\n'
    )
    assert pytester.runpytest().ret == 0


def test_a_gate_of_predictions_that_asks_passes_only_sides_that_sound_apart(distinct):
    clips = distinct

    def check(is_held_out):
        rows = clips.drop(columns="source")
        predicted = rows[is_held_out].assign(prediction=rows.label)
        voxeval.testing.assert_gate(predicted, train=rows[~is_held_out], infer_groups=True, audio_match=False)

    check(clips.source > "voice08")
    with pytest.raises(AssertionError, match="not checked"):
        check((clips.source > "voice11") | ((clips.source == "voice01") & (clips.index % 2 == 0)))
    with pytest.raises(AssertionError, match="sound as if they share"):
        check(np.random.default_rng(0).random(len(clips)) < 0.5)


@pytest.mark.slow
def test_a_stress_test_infers_groups_too(clips):
    result = voxeval.stress(clips, "knn", conditions="gain", **QUICK)
    assert result.checklist[0].outcome == "estimated"
    assert result.clean.value == voxeval.evaluate(clips, models="knn", **QUICK).best.headline.value


@pytest.mark.parametrize("name", ["RAVDESS", "FSDD", "ESC-10"])
def test_real_scores_are_near_those_by_true_source(corpora, name):
    _, true, inferred, _, contradicted = scores_of(real_corpora(corpora)[name], 0)
    assert inferred == pytest.approx(true, abs=0.03)
    assert contradicted == (name != "ESC-10")


def test_most_of_the_gap_is_closed_with_one_label_a_speaker(corpora):
    ravdess, rng = real_corpora(corpora)["RAVDESS"], np.random.default_rng(0)
    by_clip, true, inferred, *_ = np.mean(
        [scores_of(label_each_source(ravdess, rng), 0) for _ in range(3)], axis=0
    )
    assert by_clip - inferred >= 0.7 * (by_clip - true)


@pytest.mark.parametrize("name", ["RAVDESS", "FSDD"])
def test_real_sides_are_told(corpora, name):
    clips, rng = real_corpora(corpora)[name], np.random.default_rng(0)
    assert [verdict_on(clips, by, rng).verdict for by in ("path", "source")] == ["mixed", "apart"]


def test_a_clean_part_does_not_hide_a_mixed_one(clips):
    is_drawn = np.random.default_rng(0).random(len(clips)) < 0.2
    parts = np.select([clips.source > "voice08", is_drawn], ["validation", "test"], "train")
    assert voxeval.check_leakage(clips.assign(split=parts), **QUICK).mixing.verdict == "mixed"


@pytest.mark.slow
def test_groups_that_were_inferred_in_two_runs_are_inferred_anew(clips):
    halves = [voxeval.split(clips[start::2], **QUICK).table.rows for start in (0, 1)]
    joined = pd.concat(halves)[["path", "label", "inferred_group"]]
    anew = voxeval.evaluate(joined, **MODEL)
    assert anew.best.headline.value == voxeval.evaluate(clips, **MODEL).best.headline.value
    assert voxeval.evaluate(joined, group="inferred_group", **MODEL).checklist[0].outcome == "failed"


def test_one_label_a_speaker_gives_an_upper_bound_on_every_route(distinct, tmp_path):
    rng = np.random.default_rng(0)
    rows = label_each_source(distinct, rng)
    result = voxeval.evaluate(rows, out=tmp_path, shortcuts=False, **MODEL)
    for each in (result, voxeval.score(tmp_path / "predictions-svc-rbf.csv")):
        assert severities(each)["score-is-upper-bound"] == "warning"
        assert not each.best.beats_null
        assert {check.name: check.outcome for check in each.checklist}["Beats chance"] == "not checked"
    with pytest.raises(AssertionError, match="only an upper bound"):
        testing.assert_gate(tmp_path / "predictions-svc-rbf.csv", leakage=False, infer_groups=True)
    stored = result.best.predictions.rows[["path", "label", "prediction"]]
    with pytest.raises(AssertionError, match="only an upper bound"):
        testing.assert_gate(stored, leakage=False, infer_groups=True)
