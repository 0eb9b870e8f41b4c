"""Read a file as it is at a git ref."""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from voxeval.errors import InputError, listing


class Committed(NamedTuple):
    """``old_name`` is the file's path from the repository's root, if it has been renamed since."""

    content: bytes
    old_name: str | None = None


def file_at_ref(file: Path, ref: str, marker: str) -> Committed | None:
    """Return None if the file is new. One that took the place of another with the ``marker`` in it was renamed."""
    file = file.resolve()
    folder = file.parent
    try:
        commit = (
            _git(folder, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
        )
    except InputError as error:
        branch = ref.removeprefix("origin/")
        remedy = f"'git fetch origin {branch}:refs/remotes/origin/{branch}' and name origin/{branch}"
        if re.search(r"[~^]|^[0-9a-f]{7,}$", ref):  # a commit, and no branch
            remedy = "'git fetch --unshallow'"
        raise InputError(
            f"git cannot find the ref {ref!r} from {folder}. {error} A shallow clone lacks other branches and "
            f"older commits: run {remedy}, or give actions/checkout 'fetch-depth: 0'."
        ) from None
    if _git(folder, "ls-tree", commit, "--", file.name):
        return Committed(_git(folder, "cat-file", "--filters", f"{commit}:./{file.name}"))
    only_deleted = ("--no-renames", "--no-relative", "--diff-filter=D", "--name-only", "-z")
    gone = os.fsdecode(_git(folder, "diff", *only_deleted, f'-S"{marker}":', commit, "--")).split("\0")[:-1]
    gone = [name for name in gone if Path(name).name == file.name] or gone
    if len(gone) > 1:
        raise InputError(
            f"{ref} has no {file.name} in that place, and it could be any of {listing(gone)}. Move one at a time."
        )
    return Committed(_git(folder, "cat-file", "--filters", f"{commit}:{gone[0]}"), gone[0]) if gone else None


def _git(folder: Path, *arguments: str) -> bytes:
    try:
        done = subprocess.run(["git", "--literal-pathspecs", *arguments], cwd=folder, capture_output=True)
    except FileNotFoundError:
        raise InputError("git is not installed.") from None
    if done.returncode:
        raise InputError(f"git says: {done.stderr.decode(errors='replace').strip().rstrip('.')}.")
    return done.stdout
