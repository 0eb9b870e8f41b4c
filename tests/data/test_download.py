import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from voxeval.data.download import CORPORA


@pytest.fixture
def served(tmp_path, voices, monkeypatch):
    """Point the corpus at an archive on a loopback server, and return a way to change its entry."""
    shutil.make_archive(tmp_path / "site" / "corpus", "zip", voices)
    checksum = hashlib.md5((tmp_path / "site" / "corpus.zip").read_bytes()).hexdigest()
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

        def point(name="corpus.zip", checksum=checksum):
            url = f"http://127.0.0.1:{server.server_port}/{name}"
            monkeypatch.setitem(
                CORPORA, "ravdess", CORPORA["ravdess"]._replace(url=url, checksum=f"md5:{checksum}")
            )

        yield point
        server.shutdown()


def test_fetch_unpacks_and_states_the_licence(served, cli, tmp_path):
    served()
    command = ("fetch", "ravdess", "--out", tmp_path / "corpus", "--cache-dir", tmp_path / "cache")
    status, out, _ = cli(*command)
    assert status == 0
    assert "CC BY-NC-SA 4.0" in out
    assert len(list((tmp_path / "corpus").rglob("*.wav"))) == 72
    assert "not empty" in cli(*command)[2]


@pytest.mark.parametrize(
    ("change", "message"), [({"checksum": "0" * 32}, "checksum"), ({"name": "x"}, "connection")]
)
def test_a_failed_download_leaves_nothing(served, cli, tmp_path, change, message):
    served(**change)
    status, _, err = cli("fetch", "ravdess", "--cache-dir", tmp_path / "cache")
    assert status == 2
    assert message in err
    assert not list((tmp_path / "cache").rglob("ravdess*"))
