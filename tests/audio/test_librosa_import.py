import tempfile

import pytest
from filelock import FileLock, Timeout

from voxeval.audio import librosa_import


@pytest.fixture
def import_anew(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return librosa_import.import_librosa.__wrapped__


def test_nobody_else_gets_the_lock_while_librosa_compiles(import_anew, tmp_path, monkeypatch):
    locked = []

    def import_module(name):
        for file in tmp_path.glob("*.lock"):
            try:
                with FileLock(file, timeout=0):
                    pass
            except Timeout:
                locked.append(name)

    monkeypatch.setattr(librosa_import, "import_module", import_module)
    import_anew()
    assert locked == list(librosa_import._COMPILED)


def test_librosa_is_imported_even_where_no_lock_can_be_made(import_anew, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "file"))
    monkeypatch.setattr(librosa_import, "import_module", lambda name: f"the module {name}")
    assert import_anew() == "the module librosa"
