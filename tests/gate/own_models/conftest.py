import tempfile
from contextlib import suppress
from pathlib import Path

from voxeval.audio.synthetic import write_corpus

HERE = Path(__file__).parent


def pytest_runtest_setup():
    if not (HERE / "voices").exists():
        with (
            tempfile.TemporaryDirectory(dir=HERE) as scratch,
            suppress(OSError),
        ):  # another worker may be first
            write_corpus(Path(scratch, "voices"))
            Path(scratch, "voices").rename(HERE / "voices")
