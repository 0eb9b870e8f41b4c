"""Write files whole or not at all, and never over one that voxeval did not write."""

import json
import math
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from voxeval.errors import InputError


def check_output(
    target: Path, is_ours: Callable[[Path], bool] | None = None, *, inputs: Iterable[Path] = ()
) -> None:
    """Refuse a file or folder whose contents would be lost. Every command asks this before it writes.

    The target may be new, empty, or an earlier output of the same kind, which ``is_ours`` recognises.
    It may never be one of the command's ``inputs``.
    """
    nearest = next(each for each in target.absolute().parents if each.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, so {target.name} cannot go inside it. Give another name.")
    if not target.exists():
        if not os.access(nearest, os.W_OK):
            raise InputError(f"{nearest} cannot be written to. Give a name in another folder.")
        return
    if any(each.exists() and target.samefile(each) for each in inputs):
        raise InputError(f"{target} is this command's own input, and would be lost. Give another name.")
    if target.is_dir():
        if is_ours is not None:
            raise InputError(f"{target} is a folder. Give the name of a file.")
        if any(target.iterdir()):
            raise InputError(f"{target} is not empty. Give a new folder, so that nothing is overwritten.")
    elif target.stat().st_size and not (is_ours and is_ours(target)):
        raise InputError(
            f"{target} already exists, and this command did not write it as it now stands. "
            "Give another name, or delete it first."
        )


def marked(marker: str) -> Callable[[Path], bool]:
    """Recognise a file by a text near its start."""

    def has_marker(file: Path) -> bool:
        with file.open("rb") as stream:
            return marker.encode() in stream.read(400)

    return has_marker


def json_text(value: object) -> str:
    """Return strict JSON, in which an undefined or infinite number is null."""
    return json.dumps(_finite(value), indent=2, ensure_ascii=False, default=str) + "\n"


def _finite(value: object) -> object:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def write_text(file: Path, text: str) -> None:
    with replacing(file) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """Yield a temporary path that takes the file's place only once it is written whole."""
    file.parent.mkdir(parents=True, exist_ok=True)
    temporary = file.with_name(f".{file.name}.{os.getpid()}.tmp")
    try:
        yield temporary
        temporary.replace(file)
    finally:
        temporary.unlink(missing_ok=True)


def relative_path(path: str | os.PathLike[str], start: str | os.PathLike[str] = ".") -> str:
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:  # on Windows, no relative path leads to another drive
        return Path(path).absolute().as_posix()


def short_path(path: str | os.PathLike[str]) -> str:
    """Name a path in a message: from the working directory, if it lies there."""
    return os.fspath(path).removeprefix(os.getcwd() + os.sep)
