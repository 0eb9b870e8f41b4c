import shutil
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.signal
import soundfile
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

import voxeval
from voxeval import check_leakage, evaluate, extract_features
from voxeval.audio.librosa_import import import_librosa
from voxeval.audio.synthetic import PATTERN, RATE, Voice
from voxeval.leakage.audio_ids import AudioCompared
from voxeval.leakage.matching import copies as matching
from voxeval.leakage.matching import grain, warps
from voxeval.leakage.matching.neighbours import nearest
from voxeval.runtime import Runtime

librosa = import_librosa()


def takes(seed, count=4, words=("ah", "ih", "oh", "eh")):
    """One synthetic speaker says the same words several times."""
    rng = np.random.default_rng(seed)
    voice = Voice.draw(rng)
    return [np.concatenate([voice.say(word, rng) for word in words]) for _ in range(count)]


def pairs_among(clips, **options):
    with tempfile.TemporaryDirectory() as folder:
        for name, (samples, rate) in clips.items():
            soundfile.write(Path(folder, name), samples, rate)
        pairs = check_leakage(folder, **options).pairs
    return {(Path(pair["a"]).stem, Path(pair["b"]).stem): pair for pair in pairs}


def noisy(samples, decibels):
    return samples + np.random.default_rng(0).normal(0, samples.std() * 10 ** (-decibels / 20), len(samples))


TELEPHONE = scipy.signal.butter(4, [300, 3400], "bandpass", fs=8000, output="sos")
ALTERATIONS = {
    "gain": lambda y, amount: (y * (0.05 + amount), RATE),
    "resample": lambda y, amount: (soxr.resample(y, RATE, 22_050), 22_050),
    "shift": lambda y, amount: (np.pad(y, 1 + int(amount * RATE)), RATE),
    "crop": lambda y, amount: (y[int(amount * RATE) :][: RATE // 2], RATE),
    "noise": lambda y, amount: (noisy(y, 10 + 20 * amount), RATE),
    "telephone": lambda y, amount: (scipy.signal.sosfilt(TELEPHONE, soxr.resample(y, RATE, 8000)), 8000),
    "speed": lambda y, amount: (soxr.resample(y, RATE * (0.87 + 0.1 * amount), RATE), RATE),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", ALTERATIONS)
@settings(max_examples=8)
@given(st.integers(0, 10_000), st.floats(0, 0.9), st.sampled_from(["wav", "flac", "ogg", "mp3"]))
def test_a_planted_copy_is_found_among_other_takes(kind, seed, amount, ending):
    originals = takes(seed)
    clips = {f"{number}.wav": (samples, RATE) for number, samples in enumerate(originals)}
    assert set(pairs_among({**clips, f"copy.{ending}": ALTERATIONS[kind](originals[2], amount)})) == {
        ("2", "copy")
    }


@pytest.mark.parametrize(
    ("kind", "alter"),
    [
        ("speed-changed", lambda y: soxr.resample(y, RATE * 1.1, RATE)),
        ("time-stretched", lambda y: librosa.effects.time_stretch(y, rate=0.85, n_fft=512)),
        ("pitch-shifted", lambda y: librosa.effects.pitch_shift(y, sr=RATE, n_steps=1.5, n_fft=512)),
    ],
)
def test_a_warp_is_named(kind, alter):
    original, other = takes(1, 2)
    pairs = pairs_among({"a.wav": (original, RATE), "b.wav": (alter(original), RATE), "c.wav": (other, RATE)})
    assert {names: pair["kind"] for names, pair in pairs.items()} == {("a", "b"): kind}


def in_a_room(samples, rate):
    room = np.random.default_rng(0).normal(size=rate // 2) * np.geomspace(1, 1e-3, rate // 2)
    room /= np.linalg.norm(room)
    room[0] = 1
    return scipy.signal.fftconvolve(samples, room) / 3


AUGMENTATIONS = {
    "stretch": lambda y, rate: librosa.effects.time_stretch(y, rate=0.83),
    "stretch-and-cut": lambda y, rate: librosa.effects.time_stretch(y, rate=0.83)[rate // 4 : len(y)],
    "pitch": lambda y, rate: librosa.effects.pitch_shift(y, sr=rate, n_steps=-2.37),
    "pitch-and-noise": lambda y, rate: noisy(librosa.effects.pitch_shift(y, sr=rate, n_steps=4), 20),
    "both": lambda y, rate: AUGMENTATIONS["pitch"](librosa.effects.time_stretch(y, rate=1.1), rate),
    "reverb": in_a_room,
}


@pytest.mark.parametrize("rate", [8000, 16_000, 48_000])
@pytest.mark.parametrize("kind", AUGMENTATIONS)
def test_a_copy_by_a_training_script_is_found_among_other_takes(kind, rate):
    originals = [soxr.resample(each, RATE, rate) for each in takes(11)]
    clips = {f"{number}.wav": (samples, rate) for number, samples in enumerate(originals)}
    clips["copy.wav"] = AUGMENTATIONS[kind](originals[1], rate), rate
    assert set(pairs_among(clips)) == {("1", "copy")}


def test_a_stretch_with_a_very_short_window_is_found():
    original, other = (soxr.resample(each, RATE, 48_000) for each in takes(15, 2))
    copy = librosa.effects.time_stretch(original, rate=1.2, n_fft=512)
    clips = {"a.wav": original, "b.wav": copy, "c.wav": other}
    assert set(pairs_among({name: (samples, 48_000) for name, samples in clips.items()})) == {("a", "b")}


def warp_between(first, second):
    first, second = (soxr.resample(each.astype(np.float32), RATE, 8000) for each in (first, second))
    pitches = grain.pitch_ratios(grain.profile_of(first), grain.profile_of(second))
    return warps.warped_copy(partial(warps.Grain.of, first), partial(warps.Grain.of, second), pitches)


@pytest.mark.parametrize("level", [1, 0.1])
def test_other_words_after_one_carrier_phrase_are_no_warp(level, monkeypatch):
    (carrier,) = takes(12, 1)
    first, second = (np.append(carrier, level * word) for word in takes(12, 3, ["oh", "eh"])[1:])
    first, second = (librosa.effects.time_stretch(each, rate=0.9) for each in (first, second))
    slower = soxr.resample(second, RATE, 1.1 * RATE)
    assert warp_between(second, slower)
    assert not warp_between(first, slower)
    monkeypatch.setattr(warps, "_LEAST_IN_EACH_FIFTH", -1)
    monkeypatch.setattr(warps, "_CLOSE", 2)
    assert warp_between(first, slower)


def test_a_shared_background_is_no_warp():
    background = np.random.default_rng(0).normal(0, 0.01, 3 * RATE)
    first, second = (np.pad(each, (RATE, 2 * RATE - len(each))) + background for each in takes(13, 2, ["ah"]))
    assert not warp_between(first, second)


def test_a_pair_is_judged_alike_whatever_the_other_clips():
    originals = takes(14, 8)
    pairs = {"a.wav": originals[0], "b.wav": noisy(originals[0][900:], 10), "c.wav": originals[1]}
    pairs["d.wav"] = librosa.effects.pitch_shift(originals[1], sr=RATE, n_steps=1)
    others = {f"{number}.wav": samples for number, samples in enumerate(originals[2:])}

    def verdicts(clips):
        found = pairs_among({name: (samples, RATE) for name, samples in clips.items()})
        return {names: (pair["kind"], pair["strength"], pair["a_seconds"]) for names, pair in found.items()}

    assert verdicts(pairs).keys() == {("a", "b"), ("c", "d")}
    assert verdicts(pairs) == verdicts(pairs | others)


def test_many_close_copies_do_not_hide_a_distant_one():
    (original,) = takes(7, 1)
    speeds = {"a": 1, "b": 1.02, "y": 1.15, "z": 1.17}
    clips = {
        f"{name}{number}.wav": (soxr.resample(original, RATE * speed, RATE) * (1 - number / 10), RATE)
        for name, speed in speeds.items()
        for number in range(4)
    }
    assert any(first[0] in "ab" and second[0] in "yz" for first, second in pairs_among(clips))


@pytest.mark.slow
def test_a_short_clip_is_placed_inside_ten_minutes():
    recording = np.concatenate(takes(0, 260))[: 600 * RATE]
    start = round(431.25 * RATE)
    pairs = pairs_among(
        {"long.wav": (recording, RATE), "short.mp3": (recording[start : start + RATE // 2], RATE)}
    )
    assert pairs["long", "short"]["a_seconds"] == pytest.approx([431.25, 431.75], abs=0.002)
    assert pairs["long", "short"]["strength"] > 0.95


@pytest.mark.parametrize(("harmonics", "level"), [(1, 0.3), (8, 0.02), (8, 0.2), (70, 0.005), (70, 0.05)])
def test_a_shared_hum_is_no_match(harmonics, level):
    clips = {}
    for number, speech in enumerate(takes(3, 8, ["ah"])):
        times = np.arange(len(speech) + RATE) / RATE
        hum = sum(np.sin(2 * np.pi * 50 * k * times + k * k) / k**0.5 for k in range(1, harmonics + 1))
        clips[f"{number}.wav"] = (np.pad(speech, RATE // 2) / 3 + level * hum, RATE)
        clips[f"hum{number}.wav"] = (
            level * hum + np.random.default_rng(number).normal(0, 1e-3, len(hum)),
            RATE,
        )
    assert not pairs_among(clips)


def test_silence_and_plain_tones_are_no_match():
    times, rng = np.arange(RATE) / RATE, np.random.default_rng(0)
    clips = {f"zeros{length}.wav": (np.zeros(length), RATE) for length in (1, 100, RATE)}
    for number in range(12):
        tone = sum(np.sin(2 * np.pi * (150 + 3 * (number // 2)) * k * times) / k for k in range(1, 12))
        clips[f"tone{number}.wav"] = (0.2 * tone * np.hanning(RATE) + rng.normal(0, 0.002, RATE), RATE)
        clips[f"dither{number}.wav"] = (rng.integers(-1, 2, RATE) / 32768, RATE)
    assert not pairs_among(clips)


def test_matches_are_cached_and_can_be_switched_off(monkeypatch):
    (original,) = takes(5, 1)
    clips = {"a.wav": (original, RATE), "b.wav": (original / 2, RATE)}
    assert not pairs_among(clips, audio_match=False)
    first = pairs_among(clips)
    monkeypatch.setattr(matching, "_match", None)
    assert pairs_among(clips).keys() == first.keys() == {("a", "b")}


def test_segments_are_placed_in_their_files(tmp_path):
    (original,) = takes(6, 1)
    soundfile.write(tmp_path / "a.wav", original, RATE)
    soundfile.write(tmp_path / "b.wav", original[RATE:] / 2, RATE)
    rows = pd.DataFrame(
        {"path": [str(tmp_path / name) for name in ("a.wav", "b.wav")], "start": [0.5, 0.25], "end": 2}
    )
    (pair,) = check_leakage(rows).pairs
    assert pair["a_seconds"] == [1.25, 2]
    assert pair["b_seconds"] == [0.25, 1]


def test_matched_clips_join_one_group_before_folds_are_made(voices, tmp_path):
    shutil.copytree(voices, tmp_path / "v")
    samples, _ = soundfile.read(voices / "ah/voice01_1.wav")
    soundfile.write(tmp_path / "v/ah/voice02_9.ogg", noisy(samples[800:], 20), RATE)
    assert evaluate(tmp_path / "v", pattern=PATTERN, models="knn", audio_match=False).n_groups == 6
    result = evaluate(tmp_path / "v", pattern=PATTERN, models="knn")
    assert result.folds.rows.query("speaker < 'voice03'")["fold"].nunique() == 1
    assert "joined 6 groups into 5" in result.findings[0].remedy
    extract_features(tmp_path / "v", pattern=PATTERN, out=tmp_path / "features.csv")
    shutil.rmtree(tmp_path / "v")
    assert evaluate(tmp_path / "features.csv", models="knn").n_groups == 5


def test_the_index_finds_close_neighbours_of_other_owners():
    rng = np.random.default_rng(0)
    originals = rng.normal(size=(3000, 32))
    vectors, owners = np.vstack([originals, originals + rng.normal(0, 0.2, (3000, 32))]), np.arange(6000)
    owners[3000:3100] = owners[:100]
    query, found, _ = nearest(vectors, owners, 1, 0.9, Runtime())
    assert (found % 3000 == query % 3000).all()
    assert (query % 3000 >= 100).all()
    assert len(query) > 0.97 * 5800


def test_other_takes_of_spoken_digits_are_no_match(corpora):
    assert not check_leakage(corpora / "fsdd", layout="fsdd", where={"speaker": ["nicolas", "george"]}).pairs


def test_short_clips_are_not_decoded_again_and_the_pairs_are_the_same(tmp_path, monkeypatch):
    originals = takes(3)
    clips = {f"{number}.wav": (samples, RATE) for number, samples in enumerate(originals)}
    clips |= {f"{kind}.wav": ALTERATIONS[kind](originals[0], 0.3) for kind in ("crop", "speed")}
    with monkeypatch.context() as patch:
        patch.setattr("voxeval.leakage.matching.takes.decode", None)
        kept = pairs_among(clips, cache_dir=tmp_path / "a")
    monkeypatch.setattr("voxeval.leakage.matching.takes._KEPT_SAMPLES", 0)
    decoded = pairs_among(clips, cache_dir=tmp_path / "b")
    assert {("0", "crop"), ("0", "speed")} <= kept.keys() == decoded.keys()
    assert [each["strength"] for each in kept.values()] == [each["strength"] for each in decoded.values()]


def test_a_search_across_groups_finds_their_copies_and_vouches_for_no_other_grouping(voices, tmp_path):
    corpus = Path(shutil.copytree(voices, tmp_path / "corpus"))
    sound, rate = soundfile.read(corpus / "ah/voice01_1.wav")
    for name in ("voice01_8", "voice02_9"):  # a faster copy under its own speaker, and one under another
        soundfile.write(
            corpus / f"ah/{name}.wav", soxr.resample(sound, rate * (1 + int(name[-1]) / 100), rate), rate
        )
    result = voxeval.evaluate(
        corpus, pattern="{label}/{speaker}_{take}", models="knn", shortcuts=False, folds=3
    )
    assert result.n_groups == 5
    assert AudioCompared.recorded(result.features).altered
    assert not AudioCompared.recorded(voxeval.load(result.features, group="take")).altered
