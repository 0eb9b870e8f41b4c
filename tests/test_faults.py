"""Runs that are killed, crowded or short of room, and input past the limits."""

import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from joblib import Parallel, delayed

import voxeval
from voxeval import InputError, evaluate, runtime
from voxeval.audio.synthetic import PATTERN
from voxeval.errors import SlowModelWarning
from voxeval.gate.config import Gate, read_gates
from voxeval.gate.rules import rules_of
from voxeval.gate.subject import Subject

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


def start(*arguments, limit=None):
    def confine():
        import resource

        signal.signal(signal.SIGINT, signal.default_int_handler)
        if limit:
            resource.setrlimit(getattr(resource, limit[0]), (limit[1], limit[1]))

    command = [sys.executable, "-m", "voxeval", *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, preexec_fn=confine
    )


def evaluation(voices, cache):
    return "evaluate", voices, "--pattern", PATTERN, "--model", "knn", "--json", "--cache-dir", cache


@pytest.fixture(scope="module")
def expected(voices):
    return json.loads(json.dumps(evaluate(voices, pattern=PATTERN, models="knn").to_dict()["models"]))


@pytest.mark.slow
@posix
def test_two_runs_share_a_cache(voices, tmp_path, expected):
    for run in [start(*evaluation(voices, tmp_path)) for _ in range(2)]:
        result = json.loads(run.communicate()[0])
        assert result["models"] == expected
        assert result["findings"] == []


@pytest.mark.slow
@posix
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_is_resumed(voices, tmp_path, expected, cli, how):
    run = start(*evaluation(voices, tmp_path), "--model", "random-forest(n_estimators=2000)")
    while not any(tmp_path.iterdir()) and run.poll() is None:
        time.sleep(0.01)
    run.send_signal(how)
    assert "Traceback" not in run.communicate()[1]
    assert run.returncode == {signal.SIGINT: 130}.get(how, -how)
    assert json.loads(cli(*evaluation(voices, tmp_path))[1])["models"] == expected


def test_a_result_that_was_cut_short_says_so_and_can_be_written_again(voices, tmp_path, monkeypatch):
    result = evaluate(voices, pattern=PATTERN, models="knn", out=tmp_path)
    before = (tmp_path / "predictions-knn.csv").read_bytes()

    def half(frame, file, **options):
        file.write_text("path,la")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
        patch.setattr(pd.DataFrame, "to_csv", half)
        result.save(tmp_path)
    saved = json.loads((tmp_path / "result.json").read_text())
    assert not saved["complete"]
    assert "models" not in saved
    assert (tmp_path / "predictions-knn.csv").read_bytes() == before
    result.save(tmp_path)
    assert sorted(file.name for file in tmp_path.iterdir()) == [
        "folds.csv",
        "predictions-knn.csv",
        "result.json",
    ]


@pytest.mark.slow
@posix
def test_a_full_disk(voices, tmp_path, expected):
    no_room = ("RLIMIT_FSIZE", 4096)
    result = json.loads(start(*evaluation(voices, tmp_path / "cache"), limit=no_room).communicate()[0])
    assert result["models"] == expected
    assert [each["code"] for each in result["findings"]] == ["cache-unavailable"]
    run = start("features", voices, "--out", tmp_path / "out/f.csv", limit=no_room)
    assert "free space" in run.communicate()[1]
    assert run.returncode == 2
    assert list((tmp_path / "out").iterdir()) == []


def test_a_home_that_cannot_be_written(voices, tmp_path, expected, monkeypatch):
    (tmp_path / "home").write_text("a file, in which not even root can make a folder")
    monkeypatch.setenv("VOXEVAL_CACHE_DIR", str(tmp_path / "home/cache"))
    result = evaluate(voices, pattern=PATTERN, models="knn")
    assert result.to_dict()["models"]["knn"]["metrics"] == expected["knn"]["metrics"]
    assert result.findings[0].code == "cache-unavailable"


def test_the_cache_is_shown_and_cleared(cli, voices, tmp_path):
    (tmp_path / "mine.txt").touch()
    voxeval.extract_features(voices, cache_dir=tmp_path, audio_match=False)
    assert "144 entries" in cli("cache", "--cache-dir", tmp_path)[1]
    cli("cache", "clear", "--cache-dir", tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["mine.txt"]
    assert voxeval.inspect_cache(tmp_path).entries == 0


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
def test_input_past_the_limits_is_refused_under_a_memory_cap(tmp_path):
    (tmp_path / "long").mkdir()
    soundfile.write(tmp_path / "long/a.flac", np.zeros(1000), 48_000)
    header = bytearray((tmp_path / "long/a.flac").read_bytes())
    header[21:26] = b"\xff" * 5  # it claims 16 days
    (tmp_path / "long/a.flac").write_bytes(header)
    with (tmp_path / "huge.csv").open("w") as sparse:
        sparse.truncate(5 << 30)
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w") as archive:
        archive.writestr("sheet", "x")
        archive.getinfo("sheet").file_size = 5 << 30
    pd.DataFrame({"label": range(10_001), "prediction": 0}).to_csv(tmp_path / "ids.csv", index=False)
    for command, name, told in (
        ("leakage", "long", "4 hours"),
        ("score", "huge.csv", "4 GiB"),
        ("score", "bomb.xlsx", "4 GiB"),
        ("score", "ids.csv", "10,000"),
    ):
        run = start(command, tmp_path / name, limit=("RLIMIT_DATA", 3 << 29))
        assert told in run.communicate()[1]
        assert run.returncode == 2


def test_a_model_that_cannot_scale_says_so_before_any_work():
    rows = pd.DataFrame({"path": np.arange(20_001).astype(str), "label": "a", "speaker": 1})
    with (
        pytest.warns(SlowModelWarning, match="svc-rbf grows"),
        pytest.raises(InputError, match="cannot be read"),
    ):
        evaluate(rows, models=["svc-rbf", "knn"])


VALUES = st.recursive(
    st.sampled_from(["1", "-1", "0.5", "nan", "true", '"accuracy"', '"x"', '""', "1979-05-27"]),
    lambda inner: (
        inner.map("[{}]".format)
        | st.builds(
            "{{ {} = {} }}".format, st.sampled_from(["accuracy", "min", "file", "n_mels", "x"]), inner
        )
    ),
    max_leaves=3,
)


@given(
    st.dictionaries(st.sampled_from(list(Gate.model_fields)), VALUES, max_size=2),
    st.sampled_from(['predictions = "p"', 'data = "d"\nmodel = "knn"']),
)
def test_any_configuration_is_read_or_refused(tmp_path_factory, keys, source):
    file = tmp_path_factory.getbasetemp() / "drawn.toml"
    file.write_text("\n".join(["[gates.g]", source, *(f"{key} = {value}" for key, value in keys.items())]))
    try:
        told = [rule.name for rule in rules_of(Subject(read_gates(file)["g"]))]
    except InputError as error:
        told = str(error)
    assert "schema" in told or "drawn.toml" in told


@pytest.mark.slow
def test_worker_processes_give_the_same_result(voices, tmp_path, expected, monkeypatch):
    monkeypatch.setattr(runtime, "_ITEMS_FOR_PROCESSES", 1)
    result = evaluate(voices, pattern=PATTERN, models="knn", jobs=2, cache_dir=tmp_path)
    assert result.to_dict()["models"]["knn"]["metrics"] == expected["knn"]["metrics"]
    assert Parallel(2)(delayed(abs)(-number) for number in range(3)) == [
        0,
        1,
        2,
    ]  # the caller's joblib still works


def test_the_work_of_a_dead_worker_is_done_again():
    parent = os.getpid()

    def work(task):
        if task == 3 and os.getpid() != parent:
            os._exit(9)
        return task, os.getpid()

    tasks, processes = zip(*runtime.Runtime(2).map(work, range(6), "", processes=True), strict=True)
    assert tasks == tuple(range(6))
    assert processes[3] == parent


@posix
def test_workers_end_with_a_killed_parent():
    work = "lambda task: print(task, flush=True) or time.sleep(120)"
    code = f"import time; from voxeval.runtime import Runtime; list(Runtime(2).map({work}, [1, 2], '', processes=True))"
    run = subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    assert run.stdout.readline()
    run.kill()
    run.communicate(timeout=60)  # returns only once no worker holds the pipe
    assert run.returncode == -signal.SIGKILL
