"""A store of computed bytes, keyed by the audio's content and the settings.

SQLite makes each write whole or absent, also with several runs at once. A checksum catches what it
cannot. The cache only saves time, so a run goes on without it when it fails.
"""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from xxhash import xxh3_64_digest

from voxeval.findings import Finding, Place

_KEYS_A_QUERY = 500


class Cache:
    def __init__(self, folder: Path) -> None:
        self.file = folder / "clips-v1.sqlite"
        self.findings: list[Finding] = []

    def read(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """Return the entries that are present and intact."""
        found = {}
        with suppress(_UnavailableError), self._connection() as database:
            for start in range(0, len(keys), _KEYS_A_QUERY):
                batch = keys[start : start + _KEYS_A_QUERY]
                query = (
                    f"SELECT key, value, checksum FROM entries WHERE key IN ({','.join('?' * len(batch))})"
                )
                for key, value, checksum in database.execute(query, batch):
                    if isinstance(value, bytes) and checksum == xxh3_64_digest(key + value):
                        found[key] = value
        return found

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
            message = f"The cache cannot be used ({error}), so this run went without it."
            remedy = "Delete that file, or choose another folder with --cache-dir."
            self.findings.append(
                Finding("cache-unavailable", "warning", message, remedy, Place(str(self.file)))
            )
            raise _UnavailableError from error


class _UnavailableError(Exception):
    pass
