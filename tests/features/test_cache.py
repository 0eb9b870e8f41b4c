import os
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from voxeval import FeatureSettings, InputError, extract_features, load
from voxeval.features import scan
from voxeval.features.tables import feature_families


@pytest.fixture
def run(tmp_path, voices, monkeypatch):
    """Return the features of a copy of a few clips, and how many of them had to be decoded."""
    shutil.copytree(voices / "ah", tmp_path / "clips")
    decoded, decode_all = [], scan.decode_all
    monkeypatch.setattr(
        scan,
        "decode_all",
        lambda clips, rates, **how: decoded.extend(clips) or decode_all(clips, rates, **how),
    )

    def features(**options):
        decoded.clear()
        return extract_features(
            tmp_path / "clips", cache_dir=tmp_path / "cache", **options
        ).feature_matrix(), len(decoded)

    return features


def test_the_key_is_content_and_settings(run, tmp_path):
    first, decoded = run()
    assert decoded == 18
    (tmp_path / "clips/voice01_1.wav").rename(tmp_path / "clips/voice01_0.wav")
    again, decoded = run()
    assert decoded == 0
    assert np.array_equal(first, again)
    assert run(features=FeatureSettings(normalise=True))[1] == 18


def test_a_file_replaced_under_the_same_name_size_and_time(run, tmp_path):
    first, _ = run()
    file = tmp_path / "clips/voice01_1.wav"
    before = file.stat()
    file.write_bytes(file.read_bytes()[:-4000] + bytes(4000))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    second, decoded = run()
    assert decoded == 1
    assert not np.array_equal(first[0], second[0])


def test_a_corrupt_entry_or_cache_changes_nothing(run, tmp_path):
    first, _ = run()
    (file,) = (tmp_path / "cache").iterdir()
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE entries SET value = zeroblob(length(value))")
    assert np.array_equal(run()[0], first)
    file.write_bytes(b"garbage" * 1000)
    assert np.array_equal(run()[0], first)


@pytest.mark.parametrize("name", ["features.csv", "features.parquet"])
def test_settings_travel_with_the_table(voices, tmp_path, name):
    table = extract_features(voices, features=FeatureSettings(features="mfcc", n_mfcc=5), out=tmp_path / name)
    saved = load(tmp_path / name)
    assert np.array_equal(saved.feature_matrix(), table.feature_matrix())
    assert '"n_mfcc":5' in saved.rows["feature_settings"].iloc[0]
    with pytest.raises(InputError, match="mfcc_29"):
        load(saved.rows.drop(columns="mfcc_29"))
    with pytest.raises(InputError, match="different settings"):
        load(pd.concat([saved.rows, extract_features(voices).rows]))


def test_out_replaces_only_a_feature_table(voices, tmp_path):
    for _ in range(2):
        extract_features(voices, out=tmp_path / "features.csv")
    (tmp_path / "mine.csv").write_text("path,label\n")
    with pytest.raises(InputError, match="did not write it"):
        extract_features(voices, out=tmp_path / "mine.csv")


def test_format_1_opens_and_a_newer_one_is_named(fixtures):
    table = load(fixtures / "formats/features-1.csv")
    assert table.feature_matrix().shape == (1, 6)
    assert set(feature_families(table).values()) >= {"mfcc mean"}
    with pytest.raises(InputError, match="newer voxeval"):
        load(table.rows.assign(feature_settings='{"format": 2}'))
