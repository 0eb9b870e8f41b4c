"""What an Ogg file's page headers show, and neither decoder reliably tells."""

import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PAGE = b"OggS\0"  # then come the flags
_FIRST, _LAST = 2, 4
_HEADER = 27  # bytes, of which the last counts the sizes that follow


def is_chained(file: str) -> bool:
    """Say whether several streams are joined. libsndfile would read only the first."""
    with _mapped(file) as content:
        return content.find(PAGE + bytes([_FIRST]), 1) >= 0


def is_cut(file: str) -> bool:
    """An intact file ends with a whole page that is marked as the last."""
    with _mapped(file) as content:
        page = content[content.rfind(PAGE) :]
    if len(page) < _HEADER or not page[len(PAGE)] & _LAST:
        return True
    body = _HEADER + page[_HEADER - 1]
    return len(page) < body + sum(page[_HEADER:body])


@contextmanager
def _mapped(file: str) -> Iterator[mmap.mmap]:
    with Path(file).open("rb") as raw, mmap.mmap(raw.fileno(), 0, access=mmap.ACCESS_READ) as content:
        yield content
