"""Run stages over a table's audio: each clip is decoded at most once, and only if the cache lacks it."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from xxhash import xxh3_128, xxh3_128_digest

from voxeval.audio.decoding import Audio, decode
from voxeval.errors import InputError
from voxeval.features.cache import Cache
from voxeval.features.facts import Facts, audio_findings
from voxeval.findings import Finding
from voxeval.metrics.inputs import Array
from voxeval.runtime import Runtime

if TYPE_CHECKING:  # a worker process then starts without pandas
    from voxeval.data.table import Table

_WRITE_AFTER = 1024  # entries


class Stage(Protocol):
    """Something computed from one clip alone."""

    @property
    def key(self) -> str | None:
        """It must change whenever the values would. Without one, they are not cached."""

    @property
    def rates(self) -> tuple[int, ...]: ...

    @property
    def dtype(self) -> np.dtype[Any]: ...

    def prepare(self) -> None:
        """Build what all clips share. Not called if the cache has everything."""

    def __call__(self, audio: Audio) -> Array: ...


class Scan(NamedTuple):
    """``clips`` are the rows that could be read, and ``unreadable`` says what is wrong with each other file.

    ``facts`` has a record for each of those rows, and ``values`` a flat array for each stage and row.
    """

    clips: "Table"
    facts: Array
    values: dict[str, list[Array]]
    unreadable: dict[str, str]
    findings: list[Finding]


class _Job(NamedTuple):
    file: str
    start: float
    end: float
    missing: dict[bytes, Stage]


def scan(table: "Table", named: Mapping[str, Stage], runtime: Runtime) -> Scan:
    stages: list[Stage] = [Facts(), *named.values()]
    files = list(dict.fromkeys(table.files))
    batches = [files[start : start + 256] for start in range(0, len(files), 256)]
    content = dict(
        zip(files, chain.from_iterable(runtime.local.map(_hash_files, batches, "Reading")), strict=True)
    )
    problems = {file: str(result) for file, result in content.items() if isinstance(result, InputError)}
    clips = [
        (file, start, end) for file, (start, end) in zip(table.files, table.segments.tolist(), strict=True)
    ]
    keys = [
        [xxh3_128_digest(f"{content[file]} {start} {end} {stage.key}".encode()) for stage in stages]
        for file, start, end in clips
    ]
    cache = Cache(runtime.cache_folder)
    stored = cache.read([key for row in keys for key in row])
    jobs = [
        _Job(*clip, missing)
        for clip, row in dict(zip(clips, keys, strict=True)).items()
        if (missing := {key: stage for key, stage in zip(row, stages, strict=True) if key not in stored})
        and clip[0] not in problems
    ]
    problems |= _compute(jobs, stored, cache, runtime)
    if problems:
        readable = np.flatnonzero(~table.located.isin(problems))
        table, keys = table.take(readable), [keys[row] for row in readable]
    facts = np.frombuffer(b"".join(stored[row[0]] for row in keys), Facts.dtype)
    values = {
        name: [np.frombuffer(stored[row[at]], stage.dtype) for row in keys]
        for at, (name, stage) in enumerate(named.items(), 1)
    }
    return Scan(table, facts, values, problems, [*audio_findings(table, facts), *cache.findings])


def _hash_files(files: Sequence[str]) -> list[str | InputError]:
    results: list[str | InputError] = []
    for file in files:
        digest = xxh3_128()
        try:
            with Path(file).open("rb", buffering=0) as stream:
                for block in iter(partial(stream.read, 1 << 18), b""):
                    digest.update(block)
            results.append(digest.hexdigest())
        except OSError as error:
            results.append(
                InputError(f"{error.strerror}. Paths in a table are relative to the table's folder.")
            )
    return results


def _compute(jobs: list[_Job], stored: dict[bytes, bytes], cache: Cache, runtime: Runtime) -> dict[str, str]:
    """Add the missing entries to ``stored`` and to the cache. Return what went wrong with each file."""
    for stage in {id(stage): stage for job in jobs for stage in job.missing.values()}.values():
        stage.prepare()
    problems: dict[str, str] = {}
    unsaved: dict[bytes, bytes] = {}
    try:
        outcomes = runtime.map_items(partial(_run, os.getcwd()), jobs, "Analysing audio")
        for job, outcome in zip(jobs, outcomes, strict=True):
            if isinstance(outcome, str):
                problems[job.file] = outcome
                continue
            stored |= outcome
            unsaved |= {key: value for key, value in outcome.items() if job.missing[key].key}
            if len(unsaved) >= _WRITE_AFTER:
                cache.write(unsaved)
                unsaved = {}
    finally:
        cache.write(unsaved)
    return problems


def _run(folder: str, jobs: Sequence[_Job]) -> list[dict[bytes, bytes] | str]:
    """Return each clip's new entries, or why it cannot be read. ``folder`` is the caller's working directory."""
    outcomes: list[dict[bytes, bytes] | str] = []
    for file, start, end, missing in jobs:
        rates = {rate for stage in missing.values() for rate in stage.rates}
        try:
            audio = decode(os.path.join(folder, file), rates, start, end)
        except (InputError, OSError) as error:
            outcomes.append(str(error))
        else:
            outcomes.append({key: stage(audio).tobytes() for key, stage in missing.items()})
    return outcomes
