"""A file is read to its end, and what is missing from it is reported."""

import subprocess
import sys

import numpy as np
import pytest
import soundfile

from voxeval import InputError, extract_features
from voxeval.audio.decoding import decode
from voxeval.audio.gathering import NATIVE

RATE = 16_000
NOISE = np.random.default_rng(0).normal(0, 0.1, 3 * RATE)


def read(file, *segment):
    return decode(str(file), [NATIVE], *segment)


def findings(folder):
    return [(each.code, each.message) for each in extract_features(folder, audio_match=False).findings]


def id3(content):
    return b"ID3\4\0\0" + bytes(len(content) >> shift & 127 for shift in (21, 14, 7, 0)) + content


@pytest.mark.parametrize("loud_first", [True, False])
def test_a_variable_rate_mp3_without_a_xing_header(write, loud_first):
    """A guess from the first frame's bit rate is far too short, or far too long."""
    parts = [NOISE, np.zeros(9 * RATE)]
    file = write("a.mp3", np.concatenate(parts if loud_first else parts[::-1]))
    content = file.read_bytes()
    file.write_bytes(content[content.index(b"\xff\xf3", content.index(b"LAME")) :])
    audio = read(file)
    assert audio.length == pytest.approx(12 * RATE, abs=2000)
    assert audio.faults == set()


@pytest.mark.parametrize("kind", ["mp3", "tagged.mp3", "bare.mp3", "ogg", "opus"])
def test_joined_files(write, kind, capfd):
    file = write(f"a.{kind}", NOISE)
    file.write_bytes(file.read_bytes() + write(f"b.{kind}", NOISE[: 2 * RATE]).read_bytes())
    audio = read(file)
    assert audio.length / audio.rate == pytest.approx(5, abs=0.3)
    assert audio.faults == set()
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("kind", ["mp3", "ogg", "opus"])
def test_a_file_joined_to_itself(write, kind):
    file = write(f"a.{kind}", NOISE)
    file.write_bytes(2 * file.read_bytes())
    audio = read(file)
    assert audio.length / audio.rate == pytest.approx(6, abs=0.3)


@pytest.mark.parametrize("seed", range(8))
def test_tags_with_pictures_are_not_damage(write, seed):
    file, picture = write("a.mp3", NOISE), np.random.default_rng(seed).bytes(30_000)
    ape = b"APETAGEX\xd0\7\0\0" + len(picture).to_bytes(4, "little") + bytes(16) + picture
    file.write_bytes(2 * (id3(picture) + file.read_bytes() + ape + b"TAG" + bytes(125)))
    audio = read(file)
    assert audio.length / RATE == pytest.approx(6, abs=0.3)
    assert audio.faults == set()


def test_joined_mp3s_of_different_rates_and_channels(write, tmp_path):
    file = write("a.mp3", NOISE)
    soundfile.write(tmp_path / "b.mp3", np.column_stack([NOISE, NOISE]), 48_000)
    file.write_bytes(file.read_bytes() + (tmp_path / "b.mp3").read_bytes())
    audio = read(file)
    assert (audio.rate, audio.channels, audio.faults) == (RATE, 1, set())
    assert audio.length / RATE == pytest.approx(4, abs=0.2)


@pytest.mark.parametrize(("before", "after"), [(b"", b""), (bytes(300), b""), (b"", bytes(300))])
def test_an_mp3_keeps_its_length_and_timing(write, before, after, capfd):
    file = write("a.mp3", NOISE)
    expected, _ = soundfile.read(file)
    file.write_bytes((id3(before) if before else b"") + file.read_bytes() + after)
    audio = read(file)
    assert audio.at(NATIVE) == pytest.approx(expected, abs=1e-4)
    assert audio.faults == set()
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    "kind", ["mp3", "bare.mp3", "mp3.wav", "sph", "shorten.sph", "aac", "opus", "flac.ogg"]
)
def test_a_file_cut_in_half(write, tmp_path, kind, capfd):
    file = write(f"a.{kind}", NOISE)
    assert not findings(tmp_path)
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2 + 7])
    ((code, message),) = findings(tmp_path)
    assert code in ("truncated-audio", "damaged-audio")
    assert file.name in message
    assert read(file, 0.2, 0.7).faults == set()
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("kind", ["ogg", "opus", "flac.ogg"])
def test_an_ogg_file_cut_within_its_last_page(write, kind):
    file = write(f"a.{kind}", NOISE)
    file.write_bytes(file.read_bytes()[:-20])
    assert read(file).faults == {"truncated"}


def test_a_tag_that_is_not_utf8_is_passed_over(write):
    file = write("a.bare.mp3", NOISE)
    whole = read(file).length
    file.write_bytes(file.read_bytes() + b"TAG" + "Grüße".encode("latin-1").ljust(125, b"\0"))
    assert read(file).length == whole


def test_an_mp3_cut_between_frames_is_known_by_its_header(write):
    file = write("a.mp3", NOISE)
    content = file.read_bytes()
    file.write_bytes(content[: content.index(b"\xff\xf3", len(content) // 2)])
    assert read(file).faults == {"truncated"}


@pytest.mark.parametrize("kind", ["mp3", "bare.mp3"])
@pytest.mark.parametrize("hole", [bytes(600), np.random.default_rng(0).bytes(600)], ids=["zeros", "noise"])
def test_a_damaged_mp3(write, tmp_path, kind, hole, capfd):
    file = write(f"hole.{kind}", NOISE)
    content = file.read_bytes()
    middle = len(content) // 2
    file.write_bytes(content[:middle] + hole + content[middle + len(hole) :])
    ((_, message),) = findings(tmp_path)
    assert "damaged" in message
    assert file.name in message
    assert [read(file, start, start + 0.5).faults for start in (0, 2)] == [set(), {"damaged"}]
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    "content", [b"<html>Not found</html>", b"\xff\xfb" + bytes(2000), b"ID3", bytes(2000)]
)
def test_what_is_only_named_mp3(tmp_path, content, capfd):
    (tmp_path / "a.mp3").write_bytes(content)
    with pytest.raises(InputError, match="cannot be decoded"):
        read(tmp_path / "a.mp3")
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("kind", ["shorten.sph", "flac.ogg", "alac.caf"])
def test_lossless_formats_of_ffmpeg(write, kind):
    audio = read(write(f"a.{kind}", NOISE))
    assert np.array_equal(audio.at(NATIVE), np.int16(NOISE * 2**15) / 2**15)
    assert audio.faults == set()


def test_a_name_that_looks_like_a_protocol(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert read(write("take:1 %d ü.mp3", NOISE).name).length == len(NOISE)


def test_a_playlist_is_not_followed(write, tmp_path):
    write("a.wav", NOISE)
    (tmp_path / "list.mp3").write_text("ffconcat version 1.0\nfile a.wav\n")
    with pytest.raises(InputError, match="cannot be decoded"):
        read(tmp_path / "list.mp3")


@pytest.mark.slow
def test_wav_and_flac_do_not_load_ffmpeg(write):
    script = (
        "import sys; from voxeval.audio.decoding import decode; "
        "[decode(file, []) for file in sys.argv[1:]]; assert 'av' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, write("a.wav", NOISE), write("a.flac", NOISE)], check=True)
