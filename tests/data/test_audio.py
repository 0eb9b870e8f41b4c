import numpy as np
import pytest
import soundfile

from voxeval import InputError, extract_features
from voxeval.data.audio import decode

NOISE = np.random.default_rng(0).normal(0, 0.1, 48_000)


def codes(folder):
    table = extract_features(folder)
    assert np.isfinite(table.feature_matrix()).all()
    return {finding.code: finding.message for finding in table.findings}


def test_stereo_is_mixed_down(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.column_stack([NOISE, 0 * NOISE]), 16_000, "FLOAT")
    assert decode(str(tmp_path / "a.wav")).samples == pytest.approx(NOISE / 2, abs=1e-7)


def test_a_segment(tmp_path):
    soundfile.write(tmp_path / "a.wav", NOISE, 16_000, "FLOAT")
    assert decode(str(tmp_path / "a.wav"), 1, 1.5).samples == pytest.approx(NOISE[16_000:24_000], abs=1e-7)
    with pytest.raises(InputError, match="lasts 3 s"):
        decode(str(tmp_path / "a.wav"), 5, 6)


@pytest.mark.parametrize(
    ("samples", "code"), [(np.column_stack([NOISE, -NOISE]), "channels-cancel"), (0 * NOISE, "silent-audio")]
)
def test_silence_is_a_finding(tmp_path, samples, code):
    soundfile.write(tmp_path / "a.wav", samples, 16_000)
    assert "a.wav" in codes(tmp_path)[code]


@pytest.mark.parametrize("name", ["a.wav", "a.ogg", "a.mp3", "a.aiff"])
def test_a_file_cut_in_half_is_a_finding(tmp_path, name):
    file = tmp_path / name
    soundfile.write(file, NOISE, 16_000)
    assert not codes(tmp_path)
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    assert name in codes(tmp_path)["truncated-audio"]


@pytest.mark.parametrize("name", ["a.wav", "a.flac"])
def test_a_header_without_a_length(tmp_path, name):
    soundfile.write(tmp_path / name, NOISE, 16_000)
    content = bytearray((tmp_path / name).read_bytes())
    if name == "a.wav":
        content[4:8] = content[40:44] = b"\xff" * 4
    else:
        content[22:26] = bytes(4)
    (tmp_path / name).write_bytes(content)
    audio = decode(str(tmp_path / name))
    assert (len(audio.samples), audio.truncated) == (len(NOISE), False)


def test_the_content_decides_the_format(tmp_path):
    soundfile.write(tmp_path / "a.wav", NOISE, 16_000, format="AIFF")
    assert len(decode(str(tmp_path / "a.wav")).samples) == len(NOISE)


def test_all_unreadable_files_are_named_at_once(tmp_path):
    soundfile.write(tmp_path / "empty.wav", np.zeros(0), 16_000)
    soundfile.write(tmp_path / "nan.wav", np.full(99, np.nan), 16_000, "FLOAT")
    (tmp_path / "lfs.wav").write_text("version https://git-lfs.github.com/spec/v1\n")
    (tmp_path / "gone.wav").symlink_to(tmp_path / "nowhere")
    with pytest.raises(InputError) as raised:
        extract_features(tmp_path)
    for expected in (
        "empty.wav: .*no samples",
        "nan.wav: .*NaN",
        "lfs.wav: .*Git LFS",
        "gone.wav: No such file",
    ):
        raised.match(expected)
