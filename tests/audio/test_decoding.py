import json
import shutil

import av
import numpy as np
import pytest
import soundfile
import soxr

from voxeval import InputError, extract_features
from voxeval.audio.decoding import decode

NOISE = np.random.default_rng(0).normal(0, 0.1, 48_000)
TONE = np.sin(np.arange(48_000) / 5) / 4


def codes(folder):
    table = extract_features(folder)
    assert np.isfinite(table.feature_matrix()).all()
    return {finding.code: finding.message for finding in table.findings}


def test_stereo_is_mixed_down(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.column_stack([NOISE, 0 * NOISE]), 16_000, "FLOAT")
    assert decode(str(tmp_path / "a.wav"), [16_000]).at(16_000) == pytest.approx(NOISE / 2, abs=1e-7)


def test_a_segment(tmp_path):
    soundfile.write(tmp_path / "a.wav", NOISE, 16_000, "FLOAT")
    assert decode(str(tmp_path / "a.wav"), [16_000], 1, 1.5).at(16_000) == pytest.approx(
        NOISE[16_000:24_000], abs=1e-7
    )
    with pytest.raises(InputError, match="lasts 3 s"):
        decode(str(tmp_path / "a.wav"), [16_000], 5, 6)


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
    audio = decode(str(tmp_path / name), [16_000])
    assert len(audio.at(16_000)) == len(NOISE)
    assert audio.faults == set()


def test_the_content_decides_the_format(tmp_path):
    soundfile.write(tmp_path / "a.wav", NOISE, 16_000, format="AIFF")
    assert len(decode(str(tmp_path / "a.wav"), [16_000]).at(16_000)) == len(NOISE)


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


def test_blocks_join_up_as_one_resampling_does(tmp_path):
    samples = np.tile(NOISE, 30).astype(np.float32)
    soundfile.write(tmp_path / "a.wav", samples, 44_100, "FLOAT")
    assert np.allclose(
        decode(str(tmp_path / "a.wav"), [8000]).at(8000), soxr.resample(samples, 44_100, 8000), atol=1e-6
    )


@pytest.mark.parametrize(
    ("name", "kind"),
    [*(("a.wav", {"subtype": each}) for each in ("PCM_U8", "PCM_24", "DOUBLE", "ULAW")), ("a.wav", {"format": "RF64"}),
     ("a.wav", {"format": "WAVEX"}), ("a.sph", {"format": "NIST"}), ("a.opus", {"format": "OGG", "subtype": "OPUS"})],
)  # fmt: skip
def test_formats(tmp_path, name, kind):
    soundfile.write(tmp_path / name, TONE, 16_000, **kind)
    assert not codes(tmp_path)
    assert np.corrcoef(decode(str(tmp_path / name), [16_000]).at(16_000), TONE)[0, 1] > 0.99


def write_container(file, codec):
    with av.open(str(file), "w", format={"aac": "adts"}.get(file.suffix[1:])) as container:
        stream = container.add_stream(codec, rate=48_000, layout="stereo")
        frame = av.AudioFrame.from_ndarray(
            np.tile(TONE.astype(np.float32), (2, 1)), format="fltp", layout="stereo"
        )
        frame.sample_rate = 48_000
        for packet in (*stream.encode(frame), *stream.encode(None)):
            container.mux(packet)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.m4a", "aac"), ("a.mp4", "aac"), ("a.aac", "aac"), ("a.webm", "libopus")]
)
def test_containers(tmp_path, name, codec):
    write_container(tmp_path / name, codec)
    whole, part = (decode(str(tmp_path / name), [48_000], *segment) for segment in ((), (0.25, 0.5)))
    assert whole.channels == 2
    assert whole.faults == set()
    assert whole.length == pytest.approx(48_000, abs=2500)
    assert np.array_equal(part.at(48_000), whole.at(48_000)[12_000:24_000])
    assert part.at(48_000).std() == pytest.approx(TONE.std(), rel=0.05)


def test_public_samples_are_read_or_named(corpora):
    containers = extract_features(corpora / "formats/audiofile", audio_match=False, skip_unreadable=True)
    assert len(containers) == 4
    assert "no sound track" in str(containers.findings[0].evidence)
    table = extract_features(corpora / "formats/scipy", skip_unreadable=True)
    told = {
        finding.code: " ".join(finding.evidence.get("paths") or finding.evidence.get("files", ()))
        for finding in table.findings
    }
    assert "early-eof.wav" in told["truncated-audio"]
    assert "inconsistent" in told["inconsistent-header"]
    assert "no-data" in told["clips-skipped"]
    assert "incomplete" in told["clips-skipped"]


def test_a_segment_that_ends_after_its_file(tmp_path):
    soundfile.write(tmp_path / "a.wav", NOISE, 16_000)
    assert [decode(str(tmp_path / "a.wav"), [], 1, end).faults for end in (3.01, 9)] == [
        set(),
        {"ends_early"},
    ]


@pytest.mark.parametrize("command", ["evaluate", "leakage", "split", "features"])
def test_skipped_clips_are_counted_by_class_in_every_output(cli, voices, tmp_path, command):
    shutil.copytree(voices, tmp_path / "v")
    for name in ("ah/voice01_8.wav", "ah/voice01_9.wav", "oh/voice02_9.wav"):
        (tmp_path / "v" / name).write_text(name)
    more = {"evaluate": ["--model", "knn"], "leakage": [voices]}.get(command, ["--out", tmp_path / "out.csv"])
    arguments = [command, tmp_path / "v", *more, "--pattern", "{label}/{speaker}_*"]
    status, _, err = cli(*arguments)
    assert status == 2
    assert err.count("cannot be decoded") == 3
    assert "--skip-unreadable" in err
    assert "(ah: 2, oh: 1)" in cli(*arguments, "--skip-unreadable")[1]
    findings = json.loads(cli(*arguments, "--skip-unreadable", "--json")[1])["findings"]
    assert [each["evidence"]["by_class"] for each in findings if each["code"] == "clips-skipped"] == [
        {"ah": 2, "oh": 1}
    ]
