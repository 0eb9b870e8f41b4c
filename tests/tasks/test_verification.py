"""Trials as VoxCeleb, Kaldi and SpeechBrain write them."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import voxeval
from voxeval import InputError, metrics, stats
from voxeval.gate.asserting import verdicts_of

PATTERN = {"pattern": "{speaker}/*/*"}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def trials(seed=0):
    """Six speakers are enrolled. A seventh, g, is only ever an impostor."""
    rows = pd.MultiIndex.from_product([list("abcdef"), list("abcdefg"), (1, 2)]).to_frame(
        False, ["one", "other", "take"]
    )
    label = (rows["one"] == rows["other"]).astype(int)
    return pd.DataFrame(
        {
            "enrol": rows["one"] + "/first/0.wav",
            "test": rows["other"] + "/second/" + rows["take"].astype(str) + ".wav",
            "label": label,
            "score": np.random.default_rng(seed).normal(label, 0.4).round(4),
        }
    )


def written(rows, name):
    rows.to_csv(name, sep=" ", header=False, index=False)
    return name


def clips_of(rows):
    paths = pd.concat([rows["enrol"], rows["test"]]).drop_duplicates()
    return pd.DataFrame({"path": paths, "speaker": paths.str[0]}).reset_index(drop=True)


def codes(result, severity):
    return {each.code for each in result.findings if each.severity == severity}


def interval_of(rows):
    sides = {"groups": rows["enrol"].str[0], "test_groups": rows["test"].str[0]}
    return stats.interval(rows["label"], rows["score"], metric="equal_error_rate", **sides)


def as_voxceleb(rows):
    scores = written(rows[["score", "enrol", "test"]].sample(frac=1, random_state=0), "scores.txt")
    return scores, {
        "clips": written(rows[["label", "enrol", "test"]], "trials.txt"),
        "task": "verification",
        **PATTERN,
    }


def as_kaldi(rows):
    rows = rows.assign(enrol=rows["enrol"].str[0], label=np.where(rows["label"], "target", "nontarget"))
    return written(rows[["enrol", "test", "score"]][::-1], "scores"), {
        "columns": "enrol,test,score",
        "clips": written(rows[["enrol", "test", "label"]], "trials"),
        "clips_columns": "enrol,test,label",
        "join": written(clips_of(trials()), "utt2spk"),
    }


def as_speechbrain(rows):
    ids = rows.assign(**{side: rows[side].str.removesuffix(".wav") for side in ("enrol", "test")})
    return written(ids, "scores.txt"), as_voxceleb_list(rows)


def as_voxceleb_list(rows):
    return {"clips": written(rows[["label", "enrol", "test"]], "veri.txt"), "task": "verification", **PATTERN}


def with_speakers(rows):
    return rows.assign(enroll_spk=rows["enrol"].str[0], test_spk=rows["test"].str[0]), {}


def under_other_names(rows):
    names = {"enrol": "ref_file", "test": "com_file", "label": "lab", "score": "sc"}
    return rows.rename(columns=names), {"path": "ref_file", "label": "lab", "scores": "sc", **PATTERN}


def saved(rows):
    Path("out").mkdir()
    voxeval.load(rows, "predictions", **PATTERN).save("out/saved.csv")
    assert pd.read_csv("out/saved.csv")[["path", "test"]].stack().str.startswith("../").all()
    return "out/saved.csv", {}


@pytest.mark.parametrize(
    "form", [as_voxceleb, as_kaldi, as_speechbrain, with_speakers, under_other_names, saved]
)
def test_every_form_gives_one_answer(form):
    source, options = form(trials())
    result = voxeval.score(source, **options)
    assert result.task.name == "verification"
    assert result.best.headline.to_dict() == pytest.approx(interval_of(trials()).to_dict())
    assert not codes(result, "error") | codes(result, "warning")


def test_a_speaker_is_left_out_on_both_sides():
    rows = trials()
    scorer = voxeval.score(rows, threshold=0.5, **PATTERN).best.scorer
    rests = (rows[(rows["enrol"].str[0] != name) & (rows["test"].str[0] != name)] for name in "abcdefg")
    expected = [metrics.cllr(rest["label"], rest["score"]) for rest in rests]
    np.testing.assert_allclose(scorer.jackknife("cllr").left_out, expected, atol=np.ptp(expected) / 8)


def test_a_trial_without_a_score_is_an_error_and_so_is_one_that_is_listed_twice():
    rows = trials()
    assert codes(voxeval.score(written(rows[1:], "s.txt"), **as_voxceleb_list(rows)), "error") == {
        "ids-missing"
    }
    twice = pd.concat([rows, rows.head(1)])
    assert codes(voxeval.score(written(twice[::-1], "s.txt"), **as_voxceleb_list(twice)), "error") == {
        "repeated-rows"
    }


def test_ids_in_the_other_order_are_refused():
    rows = trials()
    with pytest.raises(InputError, match="enrolment clip first"):
        voxeval.score(written(rows[["test", "enrol", "score"]], "s.txt"), **as_voxceleb_list(rows))


def test_two_models_are_paired_by_both_ids():
    in_order, shuffled = (
        voxeval.compare(trials(), b, **PATTERN) for b in (trials(1), trials(1).sample(frac=1, random_state=0))
    )
    assert shuffled.metrics == in_order.metrics


@pytest.mark.parametrize("form", ["table", "arrays", "an array a clip"])
def test_embeddings_are_scored_by_cosine(form):
    rows, clips = trials().drop(columns="score"), clips_of(trials())
    vectors = (
        np.random.default_rng(0).normal(size=(len(clips), 8))
        + 2 * np.eye(8)[pd.factorize(clips["speaker"])[0]]
    )
    by_path = dict(zip(clips["path"], vectors, strict=True))
    cosines = [
        by_path[a] @ by_path[b] / np.linalg.norm(by_path[a]) / np.linalg.norm(by_path[b])
        for a, b, _ in rows.to_numpy()
    ]
    source, options = "embeddings.npz", PATTERN
    if form == "table":
        source, options = clips.join(pd.DataFrame(vectors).add_prefix("x")), {}
    else:
        np.savez(source, **{"ids": list(by_path), "embedding": vectors} if form == "arrays" else by_path)
    found = voxeval.score(source, clips=rows, **options).best.headline
    assert found.to_dict() == pytest.approx(interval_of(rows.assign(score=cosines)).to_dict())
    with pytest.raises(InputError, match="no embedding for z/"):
        voxeval.score(source, clips=rows.replace("g/second/1.wav", "z/second/1.wav"), **options)


@pytest.mark.parametrize(
    ("trained", "code"),
    [
        ({"path": "z/first/0.wav", "speaker": "g"}, "shared-group"),
        ({"path": "g/second/2.wav", "speaker": "z"}, "shared-file"),
    ],
)
def test_a_leak_of_the_test_clip_is_found(trained, code):
    def leaks(train):
        keys = {
            "predictions": with_speakers(trials())[0],
            "train": pd.DataFrame([train]),
            "audio_match": False,
        }
        return codes(verdicts_of({**keys, "task": "verification"}, kinds=["leakage"])["leakage"], "error")

    assert leaks({"path": "z/1.wav", "speaker": "z"}) == set()
    assert leaks(trained) == {code}


def test_speakers_of_one_side_alone_do_not_pass_a_gate():
    rows = trials().assign(speaker=lambda own: own["enrol"].str[0])
    keys = {
        "predictions": rows,
        "train": pd.DataFrame({"path": ["z.wav"], "speaker": ["g"]}),
        "audio_match": False,
    }
    assert verdicts_of(keys, kinds=["leakage"])["leakage"].outcome == "failed"


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda rows: rows.replace("a/second/1.wav", "a/first/0.wav"), "trial-same-clip"),
        (lambda rows: rows.replace("a/second/1.wav", "a/first/1.wav"), "trial-one-recording"),
        (lambda rows: rows.assign(label=[0, *rows["label"][1:]]), "trial-speakers-differ"),
        (
            lambda rows: rows[(rows["label"] == 1) | ((rows["enrol"] < "d") != (rows["test"] < "d"))],
            "trial-other-sex",
        ),
    ],
)
def test_trials_that_flatter_are_warned_of(change, code):
    speakers = pd.DataFrame({"speaker": list("abcdefg"), "sex": list("fffmmmm")})
    options = {"pattern": "{speaker}/{recording}/*", "group": "speaker", "join": speakers}
    assert not codes(voxeval.score(trials(), **options), "warning")
    assert code in codes(voxeval.score(change(trials()), **options), "warning")


@pytest.fixture
def spoken(voices):
    files = sorted(voices.rglob("*.wav"))[::3]
    for file in files:
        shutil.copy(file, f"{file.stem}_{file.parent.name}.wav")
    names = sorted(file.name for file in Path().glob("*.wav"))
    pairs = [(a, b, int(a.split("_")[0] == b.split("_")[0])) for a in names for b in names if a < b]
    return pd.DataFrame(pairs, columns=["enrol", "test", "label"])


def test_trials_are_scored_from_their_audio_on_either_route(spoken):
    spoken.to_csv("trials.csv", index=False)
    shutil.copy(spoken["enrol"][0], spoken["test"][0])
    options = {"pattern": "{speaker}_*"}
    direct = voxeval.evaluate("trials.csv", features="mfcc", jobs=1, **options)
    Path("out").mkdir()
    table = voxeval.extract_features(
        "trials.csv", features="mfcc", out="out/clips.csv", audio_match=False, jobs=1
    )
    stored = voxeval.score("out/clips.csv", clips="trials.csv", **options)
    assert len(table) == len({*spoken["enrol"], *spoken["test"]})
    assert stored.best.headline.value == pytest.approx(direct.best.headline.value)
    assert "trial-same-clip" in codes(direct, "warning") & codes(stored, "warning")


def test_trials_are_neither_split_nor_trained_on():
    rows = trials().drop(columns="score")
    with pytest.raises(InputError, match="Split the clips"):
        voxeval.split(rows, **PATTERN)
    with pytest.raises(InputError, match="runs no models for verification"):
        voxeval.evaluate(rows, models="knn", **PATTERN)


def test_a_trial_with_two_scores_is_refused():
    rows = trials()
    scores = pd.concat([rows, rows[:3].assign(score=0.0)]).drop(columns="label")
    with pytest.raises(InputError, match="has a score in an earlier row"):
        voxeval.score(scores, clips=rows.drop(columns="score"), **PATTERN)


def test_a_training_table_that_numbers_its_speakers_hides_no_leak():
    train = pd.DataFrame({"path": ["z/x/1.wav", "a/x/1.wav"], "speaker": [0, 1]})
    assert voxeval.check_leakage(train, trials(), **PATTERN).leaks


def test_a_column_beside_the_embeddings_is_no_part_of_them():
    rows = trials().drop(columns="score")
    ids = sorted({*rows["enrol"], *rows["test"]})
    vectors = (
        pd.DataFrame(np.random.default_rng(0).normal(size=(len(ids), 16))).add_prefix("e").assign(path=ids)
    )
    plain, described = (
        voxeval.score(each, clips=rows, **PATTERN).best.headline
        for each in (vectors, vectors.assign(n_frames=np.arange(len(ids)) * 7.5 + 300))
    )
    assert described == plain
