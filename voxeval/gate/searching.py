"""Look through a repository, quickly and within bounds. Every pytest run does this, so it imports no library."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path

_NOT_THE_TEAMS = (".*", "node_modules", "site-packages", "venv", "__pycache__")
_DEPTH, _MOST_ENTRIES = 4, 500


def folders_under(root: Path, most: int, ignored: Sequence[str] = ()) -> Iterator[Path]:
    """Yield the nearest folders first. One that is crowded holds data, so only its first entries are read."""
    queue, ignored = deque([(root, 0)]), (*_NOT_THE_TEAMS, *ignored)
    for _ in range(most):
        if not queue:
            return
        folder, depth = queue.popleft()
        yield folder
        with suppress(OSError), os.scandir(folder) as entries:
            found = list(islice(entries, _MOST_ENTRIES if depth < _DEPTH else 0))
            if depth and any(entry.name in ("pyvenv.cfg", "conda-meta") for entry in found):
                continue
            names = sorted(entry.name for entry in found if entry.is_dir())
            queue += [
                (folder / name, depth + 1)
                for name in names
                if not any(fnmatch(name, each) for each in ignored)
            ]


def shown_path(file: Path, root: Path) -> str:
    file, root = file.resolve(), root.resolve()
    return (file.relative_to(root) if file.is_relative_to(root) else file).as_posix()
