from dataclasses import dataclass

import numpy as np
import pytest

from voxeval import FeatureSettings, InputError, evaluate, extract_features, features, testing
from voxeval.audio.synthetic import PATTERN


def spectrum(samples, sample_rate):
    return np.log(
        [band.mean() for band in np.array_split(abs(np.fft.rfft(samples))[: len(samples) // 5], 16)]
    )


def test_a_function_serves_evaluate_a_saved_table_and_the_gate(voices, tmp_path):
    features.register("spectrum", spectrum)
    direct = evaluate(voices, pattern=PATTERN, features="spectrum", models="knn", importance=True)
    table = extract_features(voices, pattern=PATTERN, features="spectrum", out=tmp_path / "f.csv")
    assert table.features[-1] == "spectrum_15"
    assert list(direct.importance["knn"].families) == ["spectrum"]
    assert evaluate(tmp_path / "f.csv", models="knn").best.metrics == direct.best.metrics
    testing.assert_gate(data=voices, pattern=PATTERN, features="spectrum", model="knn")


def test_a_function_that_changed_is_never_served_from_the_cache(voices):
    for value in (1, 2):
        features.register("constant", lambda samples, sample_rate, value=value: [value])
        assert set(extract_features(voices, features="constant").feature_matrix().ravel()) == {value}


def test_a_class_has_its_own_settings_and_is_cached_by_version(voices):
    calls = []

    @dataclass(frozen=True, kw_only=True)
    class Head(features.Extractor):
        length: int = 2
        version = "1"

        def extract(self, samples):
            calls.append(1)
            return samples[: self.length]

    features.register("head", Head)
    for _ in range(2):
        table = extract_features(voices, features=FeatureSettings(features="head", length=5))
    assert len(table.features) == 5
    assert len(calls) == 72


@pytest.mark.parametrize(
    ("function", "told"),
    [(lambda samples, rate: samples[::1000], "as many for each clip"), (lambda *_: [np.nan], "not a finite")],
)
def test_unusable_values_are_refused(voices, function, told):
    features.register("odd", function)
    with pytest.raises(InputError, match=told):
        extract_features(voices, features="odd")


def test_a_setting_of_another_set_and_a_built_in_name_are_refused():
    with pytest.raises(InputError, match="mfcc: There is no setting 'n_codewords'"):
        FeatureSettings(features="mfcc", n_codewords=8)
    with pytest.raises(InputError, match="built-in"):
        features.register("mfcc", spectrum)
