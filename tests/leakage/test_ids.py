import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from voxeval import check_leakage


def errors(result):
    return {
        (finding.code, finding.place.column) for finding in result.findings if finding.severity == "error"
    }


def test_ids_and_paths_in_other_spellings(fixtures):
    result = check_leakage(fixtures / "leaky_split/train.csv", fixtures / "leaky_split/validation.csv")
    assert errors(result) == {
        ("shared-group", "speaker"),
        ("shared-group", "recording"),
        ("shared-file", None),
    }
    assert result.findings[0].evidence["values"] == ["07 = 7"]
    assert result.checked == ("speaker", "recording", "files")


@given(
    st.lists(st.integers(0, 7), min_size=2, max_size=30),
    st.sampled_from(["speaker", "recording", "path"]),
    st.data(),
)
def test_a_leak_planted_in_any_split_is_found(speakers, column, data):
    speakers = [0, 1, *speakers]
    rows = pd.DataFrame({"speaker": speakers, "path": [f"absent/{row}.wav" for row in range(len(speakers))]})
    rows["recording"] = [f"{speaker}-{row % 2}" for row, speaker in enumerate(speakers)]
    train, validation = rows[rows.speaker % 2 == 0], rows[rows.speaker % 2 == 1].copy()
    assert not check_leakage(train, validation).leaks
    validation.loc[data.draw(st.sampled_from(list(validation.index))), column] = data.draw(
        st.sampled_from(list(train[column]))
    )
    assert errors(check_leakage(train, validation)) == {
        ("shared-file", None) if column == "path" else ("shared-group", column)
    }


@pytest.fixture
def sides(tmp_path, voices):
    for side, vowel in (("train", "ah"), ("validation", "oh")):
        shutil.copytree(voices / vowel, tmp_path / side / vowel)
    return tmp_path / "train", tmp_path / "validation"


def test_a_link_is_the_same_file(sides):
    (sides[1] / "oh/link.wav").symlink_to(sides[0] / "ah/voice01_1.wav")
    assert errors(check_leakage(*sides)) == {("shared-file", None)}


def test_identical_audio_in_another_container_under_another_label(sides):
    soundfile.write(sides[1] / "oh/copy.flac", *soundfile.read(sides[0] / "ah/voice01_1.wav", dtype="int16"))
    result = check_leakage(*sides)
    assert errors(result) == {("shared-audio", None)}
    (pair,) = result.pairs
    assert pair["a"].endswith("voice01_1.wav")
    assert pair["b"].endswith("copy.flac")
    assert "conflicting-labels" in {finding.code for finding in result.findings}


def test_silence_is_no_leak_and_unchecked_speakers_are_named(sides):
    for side in sides:
        soundfile.write(next(side.iterdir()) / "silence.wav", np.zeros(8000), 16_000)
    result = check_leakage(*sides)
    assert not result.leaks
    assert "groups-not-checked" in {finding.code for finding in result.findings}


@pytest.mark.parametrize("column", ["split", "fold"])
def test_one_table_is_checked_across_its_own_split(column):
    rows = pd.DataFrame({"path": list("abc"), "speaker": list("xxy"), column: ["train", "test", "test"]})
    assert errors(check_leakage(rows)) == {("shared-group", "speaker")}
