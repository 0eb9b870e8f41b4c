import librosa
import numpy as np
import pytest
import soundfile

from voxeval import FeatureSettings, evaluate, extract_features
from voxeval.features.tables import feature_families
from voxeval.features.voice import part_means, percentiles


def features_of(tmp_path, samples, name):
    soundfile.write(tmp_path / "a.wav", samples, 16_000, "FLOAT")
    return extract_features(tmp_path, features=name)


def test_log_mel_averages(tmp_path):
    samples = np.random.default_rng(0).normal(0, 0.1, 80_000) * np.linspace(0.1, 1, 80_000)
    expected = librosa.power_to_db(
        librosa.feature.melspectrogram(y=samples, sr=16_000, n_fft=400, hop_length=160, n_mels=40)
    )
    bands, frames = expected.mean(axis=1), expected.mean(axis=0)
    for name, values in {
        "log-mel-bands": bands,
        "log-mel-frames": frames,
        "log-mel": np.append(bands, frames),
    }.items():
        assert features_of(tmp_path, samples, name).feature_matrix()[0] == pytest.approx(values, abs=1e-3)
    short = features_of(tmp_path, samples[:4000], "log-mel")
    assert len(short.features) == 541
    assert set(feature_families(short).values()) == {"time averages", "frequency averages"}


@pytest.mark.parametrize("hertz", [85, 200, 410])
def test_voice_finds_the_pitch_and_ignores_silence(tmp_path, hertz):
    tone = sum(np.sin(2 * np.pi * hertz * k * np.arange(16_000) / 16_000) / k for k in range(1, 8)) / 4
    row = features_of(tmp_path, np.pad(tone, 8000), "voice").rows.iloc[0]
    assert 100 * 2 ** (row["pitch_2"] / 12) == pytest.approx(hertz, rel=0.01)
    assert np.exp(row["duration_0"]) == pytest.approx(100, abs=5)


@pytest.mark.parametrize("samples", [np.zeros(3000), np.ones(1), np.linspace(-1, 1, 300)])
@pytest.mark.parametrize("settings", [FeatureSettings(), FeatureSettings(n_mfcc=3, hop_ms=7.3), "log-mel"])
def test_any_clip_gives_finite_features(tmp_path, samples, settings):
    assert np.isfinite(features_of(tmp_path, samples, settings).feature_matrix()).all()


def test_the_small_statistics():
    values = np.random.default_rng(0).normal(size=11)
    assert percentiles(values) == pytest.approx(np.percentile(values, [5, 25, 50, 75, 95]))
    assert part_means([np.array([[0.0], [3], [9]])], 3, 2).ravel().tolist() == [1, 7]
    assert part_means([np.array([[0.0]]), np.array([[3.0], [9]])], 3, 2).ravel().tolist() == [1, 7]


@pytest.mark.parametrize(
    ("corpus", "label", "least"),
    [("ravdess", "sex", 0.98), ("ravdess", "emotion", 0.58), ("fsdd", "digit", 0.86)],
)
def test_the_default_features_on_real_voices(corpora, corpus, label, least):
    result = evaluate(
        corpora / corpus, layout=corpus, label=label, models="svc-rbf", audio_match=False, inflation=False
    )
    assert result.leaderboard[0].score.value >= least
