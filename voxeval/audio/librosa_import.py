"""Import librosa when it is first needed, in one process at a time.

Its first import has numba compile some functions and store them. If two processes do that at once, the
stored files do not match, and every later call of those functions crashes Python.
"""

import os
import tempfile
from contextlib import ExitStack, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

# librosa loads its parts lazily. These hold the functions that are compiled on import.
_COMPILED = ("librosa.util.utils", "librosa.core.audio", "librosa.core.pitch")
_TIMEOUT = 600  # seconds


@cache
def import_librosa() -> ModuleType:
    from filelock import FileLock

    user = Path(os.path.expanduser("~")).name  # another user's lock file could not be opened
    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):  # the lock is a precaution, so go on without it
            lock = Path(tempfile.gettempdir(), f"voxeval-librosa-{user}.lock")
            stack.enter_context(FileLock(lock, timeout=_TIMEOUT))
        for name in _COMPILED:
            import_module(name)
    return import_module("librosa")
