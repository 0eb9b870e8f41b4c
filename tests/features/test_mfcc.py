from functools import partial

import librosa
import numpy as np
import pytest
import soundfile

from voxeval import FeatureSettings, InputError, extract_features
from voxeval.audio.synthetic import Voice
from voxeval.features.frames import mel_bank

MFCC = partial(FeatureSettings, features="mfcc")


def by_librosa(file, settings):
    samples, rate = librosa.load(file, sr=settings.sample_rate)
    if settings.trim:
        samples = librosa.effects.trim(
            samples, top_db=30, frame_length=settings.window, hop_length=settings.hop
        )[0]
    if settings.normalise:
        samples = librosa.util.normalize(samples)
    mfcc = librosa.feature.mfcc(
        y=samples,
        sr=rate,
        n_mfcc=settings.n_mfcc,
        n_mels=settings.n_mels,
        n_fft=settings.window,
        hop_length=settings.hop,
    )
    frames = np.vstack([mfcc, librosa.feature.delta(mfcc), librosa.feature.delta(mfcc, order=2)]).astype(
        float
    )
    return np.concatenate([frames.mean(axis=1), frames.std(axis=1)])


@pytest.mark.slow
@pytest.mark.parametrize("rate", [8000, 16_000, 44_100])
@pytest.mark.parametrize(
    "settings",
    [
        MFCC(),
        MFCC(trim=True, normalise=True),
        MFCC(sample_rate=22_050, n_mfcc=13),
    ],
)
def test_values_are_librosas(tmp_path, rate, settings):
    rng = np.random.default_rng(rate)
    soundfile.write(tmp_path / "a.wav", np.pad(Voice.draw(rng).say("ah", rng), (3000, 4001)), rate)
    ours = extract_features(tmp_path, features=settings).feature_matrix()[0]
    assert ours == pytest.approx(by_librosa(tmp_path / "a.wav", settings), abs=1e-3)


@pytest.mark.parametrize("folder", ["ravdess/Actor_01", "esc10/001 - Dog bark"])
def test_values_are_librosas_on_real_audio(corpora, folder):
    table = extract_features(corpora / folder, features="mfcc")
    expected = [by_librosa(file, MFCC()) for file in table.files]
    assert table.feature_matrix() == pytest.approx(np.array(expected), abs=1e-3)


@pytest.mark.parametrize("length", [1, 500])
def test_a_clip_of_few_frames_has_the_usual_features(tmp_path, length):
    soundfile.write(tmp_path / "a.wav", np.linspace(0.1, 0.5, length), 44_100)
    features = extract_features(tmp_path, features=MFCC(trim=True, normalise=True)).feature_matrix()
    assert features.shape == (1, 120)
    assert np.isfinite(features).all()


def test_empty_mel_bands_are_refused_before_decoding(tmp_path):
    (tmp_path / "a.wav").write_text("not audio")
    with pytest.raises(InputError, match=r"mel bands would be empty.*n_mels"):
        extract_features(tmp_path, features=MFCC(n_mels=256))


@pytest.mark.parametrize(("rate", "window", "bands"), [(16_000, 400, 40), (22_050, 551, 128), (1000, 25, 5)])
def test_the_filter_bank_is_librosas(rate, window, bands):
    expected = librosa.filters.mel(sr=rate, n_fft=window, n_mels=bands)
    assert mel_bank(rate, window, bands) == pytest.approx(expected, abs=1e-9)
