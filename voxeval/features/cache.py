"""A store of computed bytes, keyed by the audio's content and the settings.

SQLite makes each write whole or absent, also with several runs at once. A checksum catches what it
cannot. The cache only saves time, so a run goes on without it when it fails.
"""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from xxhash import xxh3_64_digest, xxh3_128

from voxeval.findings import Finding, Place, Result
from voxeval.runtime import Runtime

_KEYS_PER_QUERY = 500


@dataclass(frozen=True)
class CacheReport(Result):
    """What the cache holds. Downloaded corpora lie beside it, and are not counted.

    Attributes
    ----------
    folder : pathlib.Path
    entries, size : int
        The number of computed values, and their bytes.
    findings : tuple of Finding
    """

    folder: Path
    entries: int
    size: int
    findings: tuple[Finding, ...]


def inspect_cache(cache_dir: str | os.PathLike[str] | None = None, *, clear: bool = False) -> CacheReport:
    """Say what the cache holds, or clear it.

    Parameters
    ----------
    cache_dir : path, optional
        By default ``VOXEVAL_CACHE_DIR``, or else your cache folder.
    clear : bool
        Empty it, and say what it held. No other file in the folder is touched.

    Returns
    -------
    CacheReport

    Examples
    --------
    >>> inspect_cache("no-such-folder").entries
    0
    """
    cache = Cache(Runtime(cache_dir=cache_dir).cache_folder)
    entries = cache.count() if cache.file.exists() else 0
    size = cache.file.stat().st_size if entries else 0
    if clear:
        for ending in ("", "-journal"):
            Path(f"{cache.file}{ending}").unlink(missing_ok=True)
    return CacheReport(cache.file.parent, entries, size, tuple(cache.findings))


def content_hash(*files: Path) -> str:
    digest = xxh3_128()
    for file in files:
        with file.open("rb", buffering=0) as stream:
            for block in iter(partial(stream.read, 1 << 18), b""):
                digest.update(block)
    return digest.hexdigest()


class Cache:
    def __init__(self, folder: Path) -> None:
        self.file = folder / "clips-v1.sqlite"
        self.findings: list[Finding] = []

    def read(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """Return the entries that are present and intact."""
        found = {}
        with suppress(_UnavailableError), self._connection() as database:
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                batch = keys[start : start + _KEYS_PER_QUERY]
                query = (
                    f"SELECT key, value, checksum FROM entries WHERE key IN ({','.join('?' * len(batch))})"
                )
                for key, value, checksum in database.execute(query, batch):
                    if isinstance(value, bytes) and checksum == xxh3_64_digest(key + value):
                        found[key] = value
        return found

    def count(self) -> int:
        with suppress(_UnavailableError), self._connection() as database:
            return int(database.execute("SELECT count(*) FROM entries").fetchone()[0])
        return 0

    def write(self, entries: Mapping[bytes, bytes]) -> None:
        rows = ((key, value, xxh3_64_digest(key + value)) for key, value in entries.items())
        if entries:
            with suppress(_UnavailableError), self._connection() as database:
                database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        if self.findings:
            raise _UnavailableError
        try:
            self.file.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.file, timeout=30)) as database, database:
                database.execute("PRAGMA synchronous = OFF")
                database.execute(
                    "CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB, checksum BLOB)"
                )
                yield database
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                with suppress(OSError):
                    self.file.unlink()  # the next write starts it anew
                    raise _UnavailableError from error
            message = f"The cache cannot be used ({error}), so this run went without it."
            remedy = "Free some space, or name another folder in VOXEVAL_CACHE_DIR."
            self.findings.append(
                Finding("cache-unavailable", "warning", message, remedy, Place(str(self.file)))
            )
            raise _UnavailableError from error


class _UnavailableError(Exception):
    pass
