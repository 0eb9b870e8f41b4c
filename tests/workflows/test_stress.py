"""Stress tests on tones, which a model of brightness calls all 'high' once there is much noise."""

import json
import tempfile
import wave
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from listeners import MODULE, QUIET, RATE, brightness, of_paths, of_samples, write_tones
from scipy.io import wavfile
from sklearn.linear_model import LogisticRegression

import voxeval
from voxeval import InputError
from voxeval.audio.synthetic import PATTERN
from voxeval.probes.stress import batches
from voxeval.probes.stress.conditions import USUAL, conditions_named

NOISY, MILD = "white-noise(snr=0)", "gain(db=-2)"


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    return write_tones(tmp_path_factory.mktemp("tones"))


def stress(clips, model, conditions=(MILD, NOISY), **options):
    return voxeval.stress(clips, model, conditions=list(conditions), **QUIET | options)


def codes(result, severity=None):
    return {each.code for each in result.findings if severity in (None, each.severity)}


@pytest.mark.parametrize("model", [of_samples, of_paths])
def test_noise_flips_the_low_tones_and_gain_nothing(clips, model):
    result = stress(clips, model)
    mild, noisy = result.conditions.values()
    assert (result.clean.value, mild.unchanged, mild.drop.value, mild.flip) == (1, 1, 0, None)
    assert (noisy.unchanged, noisy.score.value, noisy.drop.value) == (0.5, 0.5, 0.5)
    assert (noisy.flip.label, noisy.flip.before, noisy.flip.after) == ("low", "low", "high")
    assert (mild.is_worse, noisy.is_worse, codes(result)) == (False, True, {"score-drops"})
    paired = voxeval.compare(result.predictions, noisy.predictions).metrics["accuracy"]
    assert (noisy.drop.low, noisy.drop.high, noisy.drop.n_groups) == (paired.low, paired.high, 6)


def test_the_command_prints_saves_and_reports(clips, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MODULE)
    clips.to_csv("clips.csv", index=False)
    command = ["stress", "clips.csv", "--no-audio-match", "--condition", NOISY, "--model"]
    status, out, _ = cli(*command, "mine:predict", "--json", "--out", "out", "--report", "r.html")
    told = json.loads(out)["conditions"][NOISY]
    assert (status, told["unchanged"], list(told["drop"])) == (0, 0.5, ["value", "low", "high"])
    saved = json.loads(Path("out/result.json").read_text())
    assert saved["format"]["voxeval-stress"] == 1
    assert voxeval.score(Path("out", saved["predictions"][NOISY])).best.headline.value == 0.5
    assert "<audio" not in Path("r.html").read_text()
    status, out, _ = cli(*command, "mine:by_name", "--out", "out")
    assert (status, "error [audio-ignored]" in out, "100.0%" in out) == (1, True, True)


def test_neither_order_nor_batches_change_what_a_clip_gets(clips, monkeypatch):
    def heard(table, **options):
        def model(samples, sample_rate):
            return {"prediction": of_samples(samples, sample_rate), "score_high": brightness(samples)}

        result = stress(table, model, [NOISY, "reverb"], **options)
        return [
            dict(each.predictions.rows[["path", "score_high"]].to_numpy())
            for each in result.conditions.values()
        ]

    first = heard(clips)
    monkeypatch.setattr(batches, "_MOST_CLIPS", 7)
    monkeypatch.setattr(batches, "_MOST_SAMPLES", 5000)
    assert heard(clips.sample(frac=1, random_state=0)) == first != heard(clips, seed=1)


def test_only_a_batch_is_on_disk_at_a_time(clips, monkeypatch, tmp_path):
    monkeypatch.setattr(batches, "_MOST_SAMPLES", 3 * 2400)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    on_disk = []

    def model(paths):
        on_disk.append(len(list(tmp_path.rglob("*.wav"))))
        return of_paths(paths)

    stress(clips, model)
    assert (max(on_disk), list(tmp_path.iterdir())) == (3, [])


def test_files_hold_the_very_samples_even_over_full_scale(clips):
    peaks = []

    def model(paths):
        peaks.append(max(np.abs(soundfile.read(path)[0]).max() for path in paths))
        return of_paths(paths)

    stress(clips, model, ["gain(db=20)", "gain(db=-80)"])
    assert sorted(set(peaks)) == pytest.approx(peaks[0] * np.array([1e-4, 1, 10]))


def _with_wave(path):
    with wave.open(path) as file:
        return np.frombuffer(file.readframes(file.getnframes()), np.int16)


@pytest.mark.filterwarnings("ignore:Chunk")
@pytest.mark.parametrize("read", [_with_wave, lambda path: wavfile.read(path)[1]])
def test_a_model_that_reads_integers_gets_integers_and_clipping_is_told(clips, read):
    def model(paths):
        return ["high" if np.diff(read(path) / 32768).std() > 0.17 else "low" for path in paths]

    result = stress(clips, model, [MILD, "gain(db=20)"])
    assert (result.clean.value, result.conditions[MILD].unchanged) == (1, 1)
    (clipped,) = (each for each in result.findings if each.code == "files-clipped")
    assert clipped.evidence == {"condition": "gain(db=20)", "n_clips": 24}
    assert "16-bit" in result.method


def test_a_model_gets_its_own_rate_and_may_write_to_its_samples(clips):
    def model(samples, sample_rate=16_000):
        assert (sample_rate, len(samples)) == (16_000, 4800)
        return "high" if brightness(samples) > 0.25 else "low"

    def vandal(samples, sample_rate):
        answer, samples[:] = of_samples(samples, sample_rate), 1
        return answer

    assert [stress(clips, each, [MILD]).conditions[MILD].score.value for each in (model, vandal)] == [1, 1]


def test_segments_of_one_file_and_a_split_of_the_table(clips, tmp_path):
    whole = np.concatenate([soundfile.read(path)[0] for path in clips["path"]])
    soundfile.write(tmp_path / "long.flac", whole, RATE)
    starts = 0.3 * np.arange(24)
    table = clips.assign(path=str(tmp_path / "long.flac"), start=starts, end=starts + 0.3)
    result = stress(table.assign(split=["train"] * 8 + ["test"] * 16), of_paths)
    assert (len(result.predictions), result.clean.value, result.conditions[NOISY].unchanged) == (16, 1, 0.5)


def test_a_model_that_does_not_listen_is_an_error(clips):
    cache, answers = {}, dict(zip(clips["path"], clips["label"], strict=True))

    def by_name(paths):
        return [Path(path).stem.partition("_")[0] for path in paths]

    def cached(paths):
        return [cache.setdefault(Path(path).name, of_paths([path])[0]) for path in paths]

    def stored(features):
        return clips["label"].sort_values()[: len(features)].tolist()

    assert codes(stress(clips, by_name), "error") == {"audio-ignored"}
    assert codes(stress(clips, cached), "error") == {"audio-ignored"}
    assert codes(stress(clips, stored, features="mfcc"), "error") == {"audio-ignored"}
    assert codes(stress(clips, lambda paths: ["low"] * len(paths)), "error") == {"stress-not-checked"}
    assert codes(stress(clips, lambda paths: [answers.get(path, "low") for path in paths]), "error")
    with pytest.raises(InputError, match=r"(?s)KeyError.*ran on your own files, but not on copies"):
        stress(clips, lambda paths: [answers[path] for path in paths])


def test_a_model_with_chance_in_it_is_told(clips):
    rng = np.random.default_rng(0)

    def model(samples, sample_rate):
        return "low" if rng.random() < 0.2 else of_samples(samples, sample_rate)

    assert "answers-unsteady" in codes(stress(clips, model))


def test_a_model_that_hears_copies_otherwise_than_the_files_is_an_error(clips):
    def model(paths):
        return of_paths(paths) if paths[0] in set(clips["path"]) else of_paths(paths)[::-1]

    assert "answers-unsteady" in codes(stress(clips, model), "error")


def test_scores_alone_make_it_detection(clips):
    def model(paths):
        return pd.DataFrame(
            {"path": paths, "score_high": [brightness(soundfile.read(each)[0]) for each in paths]}
        )

    result = stress(clips, model)
    assert (result.task.name, result.clean.value, codes(result, "error")) == ("detection", 0, set())


def test_a_condition_that_alters_nothing_is_an_error(clips, tmp_path):
    assert codes(stress(clips, of_samples, ["resample(rate=16000)"]), "error") == {"stress-not-checked"}
    soundfile.write(tmp_path / "short.wav", [0.1, 0.2, 0.4], RATE)
    table = pd.concat([clips, clips[:1].assign(path=str(tmp_path / "short.wav"))])
    assert "clips-unaltered" in codes(stress(table, of_samples, ["cut"]), "warning")


def test_a_model_may_reject_every_noisy_clip(clips):
    def model(samples, sample_rate):
        return "noise" if brightness(samples) > 1.3 else of_samples(samples, sample_rate)

    rejected = stress(clips, model, ["white-noise(snr=-30)"]).conditions["white-noise(snr=-30)"]
    assert (rejected.unchanged, rejected.drop.value) == (0, 1)


def test_a_failure_names_its_condition(clips):
    def model(samples, sample_rate):
        return of_samples(samples.reshape(2400), sample_rate)

    with pytest.raises(InputError, match="Under pad: The model model failed"):
        stress(clips, model, ["pad"])


@pytest.mark.parametrize("threshold", [None, 0.5])
def test_detection_keeps_its_threshold_and_a_higher_error_rate_is_a_drop(clips, threshold):
    def score(samples, sample_rate):
        return float(np.diff(samples).std() * 3)

    conditions = ["gain(db=-20)", "white-noise(snr=-40)"]
    result = stress(clips, score, conditions, task="detection", positive="high", threshold=threshold)
    quiet, noisy = result.conditions.values()
    assert (result.clean.value, quiet.drop.value, quiet.unchanged) == (0, 0, 0.5)
    assert noisy.drop.value == noisy.score.value > 0.2


def test_a_rating_is_unchanged_within_a_twentieth_of_the_range(clips):
    def level(samples, sample_rate):
        return float(np.diff(samples).std())

    rated = clips.assign(label=[level(*soundfile.read(path)) for path in clips["path"]])
    result = stress(rated, level, ["gain(db=0.1)", "gain(db=0.7)", "gain(db=12)"])
    assert [each.unchanged for each in result.conditions.values()] == [1, 0.5, 0]
    assert result.conditions["gain(db=12)"].is_worse


def test_tags_are_unchanged_only_if_all_are(clips):
    def tagger(samples, sample_rate):
        bright = min(brightness(samples), 1)
        return {"score_high": bright, "score_low": 1 - bright, "score_tone": 0.9}

    result = stress(clips.assign(label=clips["label"] + "|tone"), tagger, task="tagging")
    assert [each.unchanged for each in result.conditions.values()] == [1, 0.5]


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("classification", {"features": "mfcc", "reduce": "pca:5"}),
        ("classification", {"features": voxeval.FeatureSettings(features="bag-of-features", n_codewords=8)}),
        ("detection", {"features": "mfcc", "positive": "high"}),
        ("tagging", {"features": "log-mel-bands"}),
        ("rating", {"features": "voice"}),
    ],
)
def test_a_built_in_model_is_trained_as_evaluate_trains_it(clips, task, options):
    labels = {"tagging": clips["label"] + "|tone", "rating": (clips["label"] == "high") + clips.index / 99}
    table, options = (
        clips.assign(label=labels.get(task, clips["label"])),
        {"task": task, "folds": 3, **options},
    )
    result = stress(table, "knn", ["gain(db=0.01)", "white-noise(snr=-20)"], **options)
    evaluated = voxeval.evaluate(table, models="knn", inflation=False, **options, **QUIET).best
    assert result.clean == evaluated.headline
    assert result.predictions.rows["fold"].tolist() == evaluated.predictions.rows["fold"].tolist()
    slight, noisy = result.conditions.values()
    assert slight.unchanged > 0.9 > noisy.unchanged


def test_stored_features_are_computed_anew_or_refused(clips):
    table = voxeval.extract_features(clips, features="mfcc", **QUIET)
    fitted = LogisticRegression().fit(table.rows[list(table.features)], table.rows["label"])
    for model in (fitted, LogisticRegression(), lambda features: fitted.predict(features)):
        result = stress(table, model, ["white-noise(snr=-20)"])
        assert (result.clean.value, codes(result, "error"), "mfcc" in result.method) == (1, set(), True)
        assert result.conditions["white-noise(snr=-20)"].unchanged < 0.9
    foreign = table.rows.drop(columns="feature_settings")
    with pytest.raises(InputError, match="cannot compute from altered audio"):
        stress(foreign, "knn")
    with pytest.raises(InputError, match="no audio to alter"):
        stress(foreign.drop(columns="path"), "knn")


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("white_noise", "Did you mean 'white-noise'"),
        ("white-noise(db=3)", "no setting 'db'"),
        ("white-noise(10)", "cannot be read"),
        ("gain(db=1, db=2)", "cannot be read"),
        ("gain(db=true)", "Use a number"),
        ("gain(db=[1, 2])", "Use a number"),
        ("cut(samples=1.5)", "Use a number"),
        ("cut(at=middle)", "start, end, both"),
        ("mp3(kbps=33)", "no bit rate 33"),
        ("resample(rate=8)", "in hertz"),
        ("telephone(low=4000)", "Put low under high"),
        ("noise", "Name a file or a folder"),
        ("noise(files='nowhere')", "no audio at .*nowhere"),
    ],
)
def test_a_wrong_condition_is_refused(condition, message):
    with pytest.raises(InputError, match=message):
        conditions_named([condition])


@pytest.mark.parametrize("options", [{"folds": 3}, {"features": "mfcc"}, {"tune": True}, {"conditions": []}])
def test_an_option_without_effect_is_refused(clips, options):
    with pytest.raises(InputError):
        stress(clips, of_samples, **options)


def test_the_default_conditions_all_alter_and_noise_files_get_a_curve(clips, tmp_path):
    (tmp_path / "cafe").mkdir()
    soundfile.write(tmp_path / "cafe" / "a.flac", np.random.default_rng(0).normal(0, 0.1, 999), 44_100)
    own = ["noise(files='cafe', snr=30)", "noise(files='cafe', snr=0)"]
    result = stress(clips, of_samples, [*USUAL, *own], folder=tmp_path)
    assert codes(result) == {"score-drops"}
    assert (list(result.by_snr), result.by_snr["cafe"]) == (["white-noise", "pink-noise", "cafe"], own[::-1])


def test_the_page_plots_and_plays_and_keeps_text_as_text(clips, tmp_path):
    def model(samples, sample_rate):
        return "<b>" + of_samples(samples, sample_rate)

    result = stress(clips.assign(label="<b>" + clips["label"]), model, [MILD, NOISY, "white-noise(snr=30)"])
    voxeval.write_report(result, tmp_path / "r.html", audio=True)
    page = (tmp_path / "r.html").read_text()
    players = [each.partition(">")[0].partition("src=")[2] for each in page.split("<audio ")[1:]]
    assert len(players) == len(set(players)) == 2
    assert "against SNR" in page
    assert "<b>low" not in page
    assert "gets worse under 1 of 3 conditions" in result._repr_html_()


@pytest.mark.slow
def test_workers_change_nothing(voices):
    def run(jobs):
        return voxeval.stress(voices, "knn", pattern=PATTERN, jobs=jobs).to_dict()

    assert run(1) == run(2)
