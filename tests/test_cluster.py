"""A real Dask scheduler with two worker processes, on loopback."""

import os
import shutil
import socket
from functools import partial

import pytest
from distributed import Client, LocalCluster
from listeners import MODULE, write_tones
from sklearn.neighbors import KNeighborsClassifier

from voxeval import InputError, evaluate, extract_features, runtime, stress
from voxeval.audio.synthetic import PATTERN

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", scheduler_port=0, dashboard_address=None
    ) as running:
        yield running


def test_results_are_those_of_a_local_run(cluster, voices, tmp_path, monkeypatch):
    shutil.copytree(voices, tmp_path / "v")
    monkeypatch.chdir(tmp_path)  # the workers have another working directory
    remote = evaluate("v", pattern=PATTERN, cache_dir="remote", scheduler=cluster.scheduler_address)
    local = evaluate("v", pattern=PATTERN, cache_dir="local")
    assert remote.to_dict() == local.to_dict()
    assert remote.features.rows.equals(local.features.rows)
    with Client(cluster) as client:
        assert min(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 5


@pytest.mark.parametrize("model", ["knn", "mine:predict", "mine:Own"])
def test_a_stress_test_is_that_of_a_local_run(cluster, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # from where the workers cannot import the model
    own = "from sklearn.naive_bayes import GaussianNB\nclass Own(GaussianNB): pass"
    (tmp_path / "mine.py").write_text(MODULE + own)
    clips = write_tones(tmp_path / "tones")
    run = partial(stress, clips, model, conditions=["reverb", "opus", "noise(files='tones', snr=0)"])
    assert run(scheduler=cluster.scheduler_address).to_dict() == run().to_dict()


def test_an_encoder_travels_with_its_code_and_loads_once_a_worker(cluster, voices, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(
        "import tempfile\nloaded = []\ndef encode(samples, rate):\n"
        f"    loaded[:] = loaded or [tempfile.mkdtemp('.load', dir={str(tmp_path)!r})]\n"
        "    return [samples.std(), samples.max()]"
    )
    run = partial(extract_features, voices, features="mine:encode", audio_match=False)
    remote = run(scheduler=cluster.scheduler_address)
    assert len(list(tmp_path.glob("*.load"))) <= 2
    assert remote.rows.equals(run().rows)


def test_a_killed_worker_changes_nothing(cluster, voices, tmp_path):
    killed = str(tmp_path / "killed")

    class Dying(KNeighborsClassifier):
        def fit(self, features, labels):
            if not os.path.exists(killed):
                os.makedirs(killed, exist_ok=True)
                os._exit(9)
            return super().fit(features, labels)

    remote = evaluate(voices, pattern=PATTERN, models={"knn": Dying()}, scheduler=cluster.scheduler_address)
    assert os.path.exists(killed)
    assert (
        remote.to_dict()["models"]
        == evaluate(voices, pattern=PATTERN, models={"knn": Dying()}).to_dict()["models"]
    )


def test_a_scheduler_that_does_not_answer(voices, monkeypatch):
    monkeypatch.setattr(runtime, "_PATIENCE", 0.3)
    with socket.socket() as ours, pytest.raises(InputError, match="No Dask scheduler answers"):  # noqa: PT012
        ours.bind(("127.0.0.1", 0))
        evaluate(voices, pattern=PATTERN, scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
