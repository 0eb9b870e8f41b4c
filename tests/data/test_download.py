import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from voxeval.data import download
from voxeval.data.download import CORPORA


class Handler(SimpleHTTPRequestHandler):
    """Fail in the server's next way, if one is left: with a status, or by hanging up midway."""

    def do_GET(self):
        self.server.requests += 1
        if not self.server.failures:
            super().do_GET()
        elif (failure := self.server.failures.pop(0)) == "hang up":
            self.send_response(200)
            self.send_header("Content-Length", "1000")
            self.end_headers()
        else:
            self.send_error(failure)

    def log_message(self, *_):
        pass


@pytest.fixture
def served(tmp_path, voices, monkeypatch):
    """Point the corpus at an archive on a loopback server, and return a way to change its entry."""
    shutil.make_archive(tmp_path / "site" / "corpus", "zip", voices)
    checksum = hashlib.md5((tmp_path / "site" / "corpus.zip").read_bytes()).hexdigest()
    monkeypatch.setattr(download, "_PAUSES", (0, 0, 0))
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "site")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

        def point(name="corpus.zip", checksum=checksum, failures=()):
            server.requests, server.failures = 0, list(failures)
            url = f"http://127.0.0.1:{server.server_port}/{name}"
            monkeypatch.setitem(
                CORPORA, "ravdess", CORPORA["ravdess"]._replace(url=url, checksum=f"md5:{checksum}")
            )
            return server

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
    ("change", "message"), [({"checksum": "0" * 32}, "checksum"), ({"name": "x"}, "HTTP 404")]
)
def test_a_failed_download_leaves_nothing(served, cli, tmp_path, change, message):
    served(**change)
    status, _, err = cli("fetch", "ravdess", "--cache-dir", tmp_path / "cache")
    assert status == 2
    assert message in err
    assert not list((tmp_path / "cache").rglob("ravdess*"))


def test_fetch_into_the_working_directory(served, cli, tmp_path, monkeypatch):
    served()
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    command = ("fetch", "ravdess", "--out", ".", "--cache-dir", tmp_path / "cache")
    assert cli(*command)[0] == 0
    assert len(list(Path().rglob("*.wav"))) == 72
    assert not list(Path().glob(".*"))
    assert "not empty" in cli(*command)[2]


@pytest.mark.parametrize(
    ("failures", "requests", "message"),
    [
        ([503, "hang up", 429], 4, ""),
        ([502] * 9, 4, "HTTP 502 Bad Gateway"),
        ([403], 1, "HTTP 403 Forbidden"),
    ],
)
def test_only_failures_that_may_pass_are_retried(served, cli, tmp_path, failures, requests, message):
    server = served(failures=failures)
    status, _, err = cli("fetch", "ravdess", "--cache-dir", tmp_path / "cache")
    assert status == (2 if message else 0)
    assert message in " ".join(err.split())
    assert server.requests == requests
