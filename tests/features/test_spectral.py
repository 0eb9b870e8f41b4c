"""The ``spectral`` set is compared with librosa's functions, each called on the samples."""

import os
import subprocess
import sys
import warnings
from functools import partial
from importlib import metadata

import numpy as np
import pytest
import soundfile

from voxeval import FeatureSettings, InputError, evaluate, extract_features, runtime, stress
from voxeval.audio.decoding import decode
from voxeval.audio.librosa_import import import_librosa
from voxeval.audio.synthetic import PATTERN, Voice
from voxeval.features import spectral
from voxeval.features.tables import feature_families, stored_extractor

# While tests are collected, so that under xdist numba has compiled before any test uses librosa without the lock.
librosa = import_librosa()

RATE = 16_000
SPECTRAL = partial(FeatureSettings, features="spectral")


def cepstra_by_librosa(y, sr, n_mfcc=20, **options):
    mfcc = librosa.feature.mfcc(y=y, sr=sr, n_mfcc=n_mfcc, **options)
    return np.vstack([mfcc, librosa.feature.delta(mfcc), librosa.feature.delta(mfcc, order=2)])


def others_by_librosa(y, sr, n_bands=6, n_fft=2048, hop_length=512):
    feature, given = librosa.feature, {"y": y, "n_fft": n_fft, "hop_length": hop_length}
    with warnings.catch_warnings(action="ignore"):  # of short and of silent clips
        chroma = feature.chroma_stft(sr=sr, **given)
        return np.vstack(
            [
                chroma,
                feature.spectral_contrast(sr=sr, n_bands=n_bands, **given),
                feature.tonnetz(chroma=chroma),
                feature.spectral_centroid(sr=sr, **given),
                feature.spectral_bandwidth(sr=sr, **given),
                feature.spectral_rolloff(sr=sr, **given),
                feature.spectral_flatness(**given),
                feature.zero_crossing_rate(y, frame_length=n_fft, hop_length=hop_length),
            ]
        )


def summary(frames):
    return np.concatenate([frames.mean(axis=1, dtype=float), frames.std(axis=1, dtype=float)])


def assert_librosas(values, cepstra, others):
    assert values[: 2 * len(cepstra)] == pytest.approx(summary(cepstra), abs=1e-3)
    assert values[2 * len(cepstra) :] == pytest.approx(summary(others), rel=1e-4, abs=1e-5)


def table_of(folder, samples, settings="spectral", rate=RATE):
    soundfile.write(folder / "a.wav", samples, rate, "FLOAT")
    with warnings.catch_warnings(action="error"):
        return extract_features(folder, features=settings, audio_match=False)


def values_of(*arguments):
    return table_of(*arguments).feature_matrix()[0]


def vowel(seconds=1):
    rng = np.random.default_rng(0)
    return Voice.draw(rng).say("ah", rng, seconds)


def tone(hertz):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(RATE) / RATE).astype(np.float32)


CLIPS = {
    "vowel": vowel(),
    "silent ends": np.pad(vowel(), (9000, 4001)),
    "out of tune": tone(440 * 2 ** (0.3 / 12)),
    "silence": np.zeros(RATE, np.float32),
    "offset": np.full(RATE, -0.5, np.float32),
}


@pytest.mark.parametrize("name", CLIPS)
def test_the_defaults_are_librosas(tmp_path, name):
    y = CLIPS[name]
    assert_librosas(values_of(tmp_path, y), cepstra_by_librosa(y, RATE), others_by_librosa(y, RATE))


@pytest.mark.parametrize(
    ("rate", "window_ms", "hop_ms", "n_fft", "hop", "n_bands"),
    [
        (22_050, 92.88, 23.22, 2048, 512, 6),
        (22_050, 25, 10, 551, 220, 6),
        (12_800, 10, 50, 128, 640, 5),
        (8000, 128, 32, 1024, 256, 5),
        (1000, 128, 32, 128, 32, 2),
    ],
)
def test_other_settings_give_librosas_values(tmp_path, rate, window_ms, hop_ms, n_fft, hop, n_bands):
    y, frames = vowel(), {"n_fft": n_fft, "hop_length": hop}
    settings = SPECTRAL(sample_rate=rate, window_ms=window_ms, hop_ms=hop_ms, n_mels=16, n_mfcc=13)
    cepstra = cepstra_by_librosa(y, rate, 13, n_mels=16, **frames)
    others = others_by_librosa(y, rate, n_bands, **frames)
    assert_librosas(values_of(tmp_path, y, settings, rate), cepstra, others)


def test_trimming_and_normalising_apply_to_every_column(tmp_path):
    y = librosa.util.normalize(librosa.effects.trim(CLIPS["silent ends"], top_db=30)[0])
    values = values_of(tmp_path, CLIPS["silent ends"], SPECTRAL(trim=True, normalise=True))
    assert_librosas(values, cepstra_by_librosa(y, RATE), others_by_librosa(y, RATE))


def test_a_clip_that_is_trimmed_to_nothing_counts_as_silence(tmp_path):
    click = np.append(np.zeros(3199), 1)
    values = values_of(tmp_path, click, SPECTRAL(hop_ms=200, trim=True))
    assert np.array_equal(values, values_of(tmp_path, np.zeros(1)))


@pytest.mark.parametrize("length", [1, 300, 3000])
def test_a_short_clip_is_padded_for_the_mfccs_alone(tmp_path, length):
    y = vowel()[5000 : 5000 + length]
    cepstra = cepstra_by_librosa(librosa.util.fix_length(y, size=8 * 512), RATE)
    assert_librosas(values_of(tmp_path, y), cepstra, others_by_librosa(y, RATE))


@pytest.mark.parametrize("block", [10, 31])  # the second leaves one of 32 frames over
def test_blocks_join_without_a_seam(tmp_path, monkeypatch, block):
    """Each block has its own tuning, so that is held still."""
    monkeypatch.setattr(spectral, "_tuning", lambda power, rate: 0.0)
    soundfile.write(tmp_path / "a.wav", vowel(2)[:RATE], RATE)
    audio = decode(str(tmp_path / "a.wav"), [RATE])
    whole = SPECTRAL()(audio)
    monkeypatch.setattr(spectral, "_BLOCK", block)
    assert SPECTRAL()(audio) == pytest.approx(whole, rel=1e-5, abs=1e-4)


@pytest.mark.parametrize("pattern", ["ravdess/Actor_01/*01.flac", "fsdd/**/7_*_0.*", "esc10/*/1-*-A.ogg"])
def test_values_are_librosas_on_real_audio(corpora, pattern):
    clips = [decode(str(file), [RATE]) for file in sorted(corpora.glob(pattern))]
    assert clips
    for audio in clips:
        y = audio.at(RATE)
        cepstra = cepstra_by_librosa(librosa.util.fix_length(y, size=max(len(y), 8 * 512)), RATE)
        assert_librosas(SPECTRAL()(audio), cepstra, others_by_librosa(y, RATE))


def test_the_columns_hold_what_they_are_named_for(tmp_path):
    table = table_of(tmp_path, tone(440))
    row, families = table.rows.iloc[0], feature_families(table)
    assert len(table.features) == 180
    assert np.argmax([row[f"chroma_mean_{note}"] for note in range(12)]) == 9  # A, counted from C
    assert row["centroid_mean_0"] == pytest.approx(440, rel=0.1)
    assert row["zero_crossing_rate_mean_0"] == pytest.approx(2 * 440 / RATE, rel=0.1)
    assert row["flatness_mean_0"] < 0.01
    assert [families[name] for name in ("mfcc_0", "tonnetz_mean_5", "contrast_deviation_0")] == [
        "mfcc mean",
        "tonnetz",
        "contrast",
    ]


def test_with_the_same_frames_the_mfccs_are_those_of_the_mfcc_set(tmp_path):
    mfcc = table_of(tmp_path, vowel(), "mfcc")
    both = table_of(tmp_path, vowel(), SPECTRAL(window_ms=25, hop_ms=10, n_mels=40))
    assert both.rows[list(mfcc.features)].to_numpy() == pytest.approx(mfcc.feature_matrix(), abs=1e-3)


def test_a_window_too_short_for_the_contrast_is_refused():
    with pytest.raises(InputError, match=r"window_ms is 4\. Use a number from 10"):
        SPECTRAL(window_ms=4)


def test_the_cache_key_follows_the_settings_and_librosas_version(monkeypatch):
    keys = {SPECTRAL().key, SPECTRAL().key, SPECTRAL(hop_ms=16).key}
    monkeypatch.setattr(metadata, "version", lambda name: "99")
    assert len(keys | {SPECTRAL().key}) == 3


@pytest.mark.slow
def test_a_saved_table_serves_evaluate_and_stress(voices, tmp_path):
    settings, file = SPECTRAL(sample_rate=8000), tmp_path / "f.csv"
    assert (
        stored_extractor(extract_features(voices, pattern=PATTERN, features=settings, out=file)) == settings
    )
    direct = evaluate(voices, pattern=PATTERN, features=settings, models="knn")
    assert evaluate(file, models="knn").best.metrics == direct.best.metrics
    stressed = stress(file, "knn", conditions=["gain(db=0.001)"])
    assert stressed.clean.value == direct.best.headline.value
    assert stressed.conditions["gain(db=0.001)"].unchanged > 0.95


@pytest.mark.slow
def test_worker_processes_give_the_same_values(voices, tmp_path, monkeypatch):
    extract = partial(extract_features, voices, features="spectral", audio_match=False)
    alone = extract(jobs=1, cache_dir=tmp_path / "one").feature_matrix()
    monkeypatch.setattr(runtime, "_ITEMS_FOR_PROCESSES", 1)
    assert np.array_equal(extract(jobs=2, cache_dir=tmp_path / "two").feature_matrix(), alone)


@pytest.mark.slow
def test_librosa_is_imported_only_to_compute_these_features(voices, tmp_path):
    def imports_librosa(call):
        code = f"import sys, voxeval; voxeval.{call}; print('librosa' in sys.modules)"
        environment = os.environ | {"VOXEVAL_CACHE_DIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", code], text=True, env=environment) == "True\n"

    corpus = f"{str(voices)!r}, pattern={PATTERN!r}"
    assert not imports_librosa(
        f"evaluate({corpus}); voxeval.stress({corpus}, model='knn', conditions=['gain'])"
    )
    assert imports_librosa(f"extract_features({corpus}, features='spectral')")
    assert not imports_librosa(f"extract_features({corpus}, features='spectral')")  # they are cached now
