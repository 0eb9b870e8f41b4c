import errno
import io
import tracemalloc

import numpy as np
import pytest
import soundfile

from voxeval import FeatureSettings, extract_features
from voxeval.audio import sndfile, spool
from voxeval.audio.decoding import Clip, decode_all
from voxeval.audio.synthetic import Voice
from voxeval.features import frames, register
from voxeval.leakage.matching.fingerprints import Fingerprints
from voxeval.leakage.voices.descriptors import Descriptors
from voxeval.probes.shortcuts.cues import Cues

RATE = 16_000
STAGES = {
    **{name: FeatureSettings(features=name) for name in ("voice", "mfcc", "log-mel", "bag-of-features")},
    "spectral": FeatureSettings(features="spectral"),
    "normalised": FeatureSettings(features="mfcc", trim=True, normalise=True),
    "fingerprints": Fingerprints(),
    "descriptors": Descriptors(),
    "cues": Cues(),
}
SLOW = {"spectral": pytest.mark.slow}  # it loads librosa
CASES = {name: pytest.param(name, marks=SLOW.get(name, ())) for name in STAGES}


def speech(folder, seconds):
    """Write vowels that grow louder, with silence to trim at both ends."""
    rng = np.random.default_rng(0)
    vowels = np.concatenate([Voice.draw(rng).say("ah", rng) for _ in range(5)])
    samples = np.resize(vowels, (seconds - 1) * RATE) * np.linspace(0.2, 1, (seconds - 1) * RATE)
    soundfile.write(file := folder / f"{seconds}.wav", np.pad(samples, RATE // 2), RATE)
    return str(file)


def values_of(stage, file):
    ((_, audio),) = decode_all([Clip(file)], stage.rates, spills=True)
    return stage(audio)


@pytest.mark.parametrize("chunk", [100, 397])  # the second leaves 4 of 401 frames, fewer than deltas need
@pytest.mark.parametrize("name", CASES.values())
def test_a_clip_read_in_parts_has_the_values_of_one_held_whole(tmp_path, monkeypatch, name, chunk):
    stage, file = STAGES[name], speech(tmp_path, 4)
    whole = values_of(stage, file)
    monkeypatch.setattr(spool, "MOST_IN_MEMORY", 20_000)
    monkeypatch.setattr(sndfile, "_BLOCK", 3000)
    monkeypatch.setattr(frames, "_CHUNK", chunk)
    in_parts = values_of(stage, file)
    if stage.dtype == np.float32:
        assert in_parts == pytest.approx(whole, rel=1e-6, abs=1e-4)
    else:
        assert in_parts.tobytes() == whole.tobytes()


@pytest.mark.parametrize("name", [case for name, case in CASES.items() if name != "bag-of-features"])
def test_memory_does_not_follow_the_length(tmp_path, monkeypatch, name):
    """A few numbers are kept for each frame. Its mel bands alone would take a quarter of its samples' size."""
    monkeypatch.setattr(spool, "MOST_IN_MEMORY", 100_000)
    STAGES[name].prepare()
    peaks = []
    for file in (speech(tmp_path, 100), speech(tmp_path, 300)):
        tracemalloc.start()
        try:
            values_of(STAGES[name], file)
            peaks.append(tracemalloc.get_traced_memory()[1])
        finally:
            tracemalloc.stop()
    assert peaks[1] - peaks[0] < 0.1 * 200 * RATE * 4


def test_an_own_extractor_gets_a_long_clip_as_one_array(tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "MOST_IN_MEMORY", 1000)
    file, given = speech(tmp_path, 2), []
    register("kept", lambda samples, sample_rate: given.append(samples) or [0.0])
    extract_features(tmp_path, features="kept")
    assert type(given[0]) is np.ndarray
    assert np.array_equal(given[0], soundfile.read(file, dtype="float32")[0])


def test_a_full_temporary_folder_stops_the_run_and_skips_no_clip(tmp_path, monkeypatch):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(spool, "MOST_IN_MEMORY", 150_000)
    monkeypatch.setattr(spool.tempfile, "TemporaryFile", lambda buffering: Full())
    speech(tmp_path, 2), speech(tmp_path, 3)
    with pytest.raises(OSError, match=r"temporary folder .*No space left.*TMPDIR"):
        extract_features(tmp_path, skip_unreadable=True)
