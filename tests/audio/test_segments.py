"""A segment is that stretch of its file, and many of them cost about one reading of it."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile

from voxeval import InputError, check_leakage, load, write_report
from voxeval.audio import decoding
from voxeval.audio.decoding import Clip, decode, decode_all
from voxeval.audio.ffmpeg import FFmpegSource
from voxeval.audio.gathering import NATIVE
from voxeval.audio.synthetic import Voice
from voxeval.features import scan
from voxeval.leakage.matching import takes
from voxeval.models.adapter import as_files, predicted_by
from voxeval.report.html.sound import sounds_of
from voxeval.runtime import Runtime

RATE = 16_000
KINDS = [
    *("wav", "flac", "mp3", "bare.mp3", "mp3.wav", "ogg", "opus", "gsm.wav", "adpcm.wav"),
    *("m4a", "aac", "webm", "flac.ogg", "alac.caf", "shorten.sph"),
]


def noise(seconds, seed=0):
    return np.random.default_rng(seed).normal(0, 0.1, seconds * RATE)


def segments(file, starts, seconds=1):
    starts = np.asarray(starts)
    return load(pd.DataFrame({"path": str(file), "start": starts, "end": starts + seconds, "label": "a"}))


@pytest.fixture
def passes(monkeypatch):
    """The files that FFmpeg starts to read."""
    files, begin = [], FFmpegSource.__init__
    monkeypatch.setattr(FFmpegSource, "__init__", lambda *given: files.append(given[1]) or begin(*given))
    return files


@pytest.mark.parametrize("kind", KINDS)
def test_a_segment_has_the_samples_of_the_whole(write, kind):
    file = str(write(f"a.{kind}", noise(14)))
    whole = decode(file, [NATIVE])
    assert whole.faults == set()
    clips = [
        Clip(file, *each) for each in [(11.31, 12.5), (0, 0.3), (0.7, 13), (12, np.inf), (4, 4.2), (4, 4.2)]
    ]
    together = dict(decode_all(clips, [NATIVE]))
    for index, (_, start, end, _) in enumerate(clips):
        expected = whole.at(NATIVE)[round(start * whole.rate) : round(min(end, 99) * whole.rate)]
        for audio in (together[index], decode(file, [NATIVE], start, end)):
            assert np.array_equal(audio.at(NATIVE), expected)
            assert audio.faults == set()


@pytest.mark.parametrize("kind", ["wav", "flac", "mp3", "gsm.wav"])
def test_a_bad_segment_does_not_stop_the_others(write, kind):
    file = str(write(f"a.{kind}", noise(3)))
    clips = [Clip(file, 5, 6), Clip(file, 2, 9), Clip(file, 0, 1, 1), Clip(file, 1, 2), Clip(f"{file}x")]
    found = dict(decode_all(clips, []))
    assert "lasts 3 s" in str(found[0])
    assert found[1].faults == {"ends_early"}
    assert "has 1 channel" in str(found[2])
    assert found[3].length == RATE
    assert isinstance(found[4], InputError)


def test_overlapping_segments_are_not_all_held_at_once(write, monkeypatch):
    monkeypatch.setattr(decoding, "_MOST_AT_ONCE", 2)
    file = str(write("a.mp3", noise(20)))
    whole = decode(file, [NATIVE]).at(NATIVE)
    seen = []
    tracemalloc.start()
    for index, audio in decode_all([Clip(file, each / 10) for each in range(20)], [NATIVE]):
        assert np.array_equal(audio.at(NATIVE), whole[index * RATE // 10 :])
        seen.append(index)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sorted(seen) == list(range(20))
    assert peak < 8 * whole.nbytes


@pytest.mark.parametrize("jobs", [1, 3])
def test_the_scan_reads_a_file_once_a_worker(write, passes, tmp_path, jobs):
    file, starts = write("a.mp3", noise(20)), np.random.default_rng(0).permutation(38) / 2
    facts = scan.scan(segments(file, starts), {}, Runtime(jobs, tmp_path / "cache")).facts
    assert len(passes) == jobs
    assert facts["digest"][5].decode() == decode(str(file), [], starts[5], starts[5] + 1).digest


def test_a_users_model_reads_a_file_once_and_keeps_the_rows_order(write, passes):
    starts = np.random.default_rng(0).permutation(10)
    file = write("a.mp3", noise(10) * np.repeat([0.1, 1], 5 * RATE))

    def predict(samples, sample_rate):
        return "loud" if samples.std() > 0.05 else "soft"

    expected = ["loud" if start >= 5 else "soft" for start in starts]
    table = segments(file, starts)
    table = replace(table, rows=table.rows.assign(label=expected))
    assert predicted_by(predict, "mine", table).rows["prediction"].tolist() == expected
    with as_files(table) as paths:
        assert [predict(*soundfile.read(path)) for path in paths] == expected
    assert len(passes) == 2


def test_a_report_reads_a_file_once(write, passes):
    file = str(write("a.mp3", noise(10)))
    sounds = sounds_of([(file, 5, 6), (None, 0, None), (file, 1, None), (file, 20, 21)])
    assert [bool(sound.uri) for sound in sounds.values()] == [True, False, True, False]
    assert len(passes) == 1


def test_matching_does_not_read_a_file_again_for_each_pair(write, passes, monkeypatch, tmp_path):
    monkeypatch.setattr(takes, "_NEAR", 0)
    rng = np.random.default_rng(0)
    said = [
        np.resize(np.concatenate([voice.say(word, rng) for word in ("ah", "ih", "oh", "eh")]), 2 * RATE)
        for voice in (Voice.draw(rng) for _ in range(6))
    ]
    file = write("a.mp3", np.concatenate([*said, *(each / 2 for each in said)]))
    result = check_leakage(segments(file, range(0, 24, 2), 2), jobs=1, cache_dir=tmp_path / "cache")
    copies = [pair for pair in result.pairs if pair["kind"] == "same-waveform"]
    assert sorted(round(pair["b_seconds"][0] - pair["a_seconds"][0]) for pair in copies) == [12] * 6
    assert len(passes) <= 3
    passes.clear()
    write_report(result, tmp_path / "report.html", audio=True)
    assert len(passes) == 1


@pytest.mark.parametrize("kind", ["wav", "mp3"])
def test_a_clip_can_be_one_channel(write, tmp_path, kind):
    file = write(f"a.{kind}", np.column_stack([noise(2), noise(2, seed=1)]))
    sides, _ = soundfile.read(file)
    table = segments(file, [0, 0.5, 1])
    rows = table.rows.assign(start=1, end=2, channel_index=pd.array([1, None, 0], "Int64"))
    table = replace(table, rows=rows)
    assert len(set(scan.scan(table, {}, Runtime(1, tmp_path / "cache")).facts["digest"])) == 3
    with as_files(table) as paths:
        for path, expected in zip(paths, (sides[:, 1], sides.mean(axis=1), sides[:, 0]), strict=True):
            assert soundfile.read(path)[0] == pytest.approx(expected[RATE:], abs=1e-4)


def test_values_of_an_earlier_decoder_are_not_reused(write, passes, tmp_path, monkeypatch):
    table, runtime = segments(write("a.mp3", noise(2)), [0]), Runtime(1, tmp_path / "cache")
    for version in (1, 1, 2):
        monkeypatch.setattr(scan, "VERSION", version)
        scan.scan(table, {}, runtime)
    assert len(passes) == 2
