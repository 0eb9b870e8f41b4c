"""Run stages over a table's audio: each clip is decoded at most once, and only if the cache lacks it."""

import math
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias, TypeGuard

import numpy as np
from xxhash import xxh3_128_digest

from voxeval.audio.decoding import VERSION, Clip, decode_all
from voxeval.audio.gathering import Audio
from voxeval.errors import InputError
from voxeval.features.cache import Cache, content_hash
from voxeval.features.extractor import Extractor
from voxeval.features.facts import Facts, audio_findings
from voxeval.findings import Finding
from voxeval.metrics.inputs import Array
from voxeval.runtime import Runtime

if TYPE_CHECKING:  # a worker process then starts without pandas
    from voxeval.data.table import Table

_WRITE_AFTER = 1024  # entries
_PARTS_FOR_A_MODEL = 16
_MOST_WAITING = 1 << 22  # samples that wait for a model, which so take about 16 MB
_KEPT_HEAP = 8 << 20  # bytes

_Outcome: TypeAlias = dict[bytes, bytes] | str  # a clip's new entries, or why it cannot be read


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
    """``clips`` are the rows that could be read, and ``unreadable`` says what is wrong with each other clip.

    ``facts`` has a record for each of those rows, and ``values`` a flat array for each stage and row.
    """

    clips: "Table"
    facts: Array
    values: dict[str, list[Array]]
    unreadable: dict[Clip, str]
    findings: list[Finding]


class _Job(NamedTuple):
    """``missing`` has stages by their numbers, so that one which holds a model is sent to a cluster only once."""

    clip: Clip
    missing: dict[bytes, int]


class _Waiting(NamedTuple):
    """A clip in a batch, and where its values go."""

    stage: Extractor
    audio: Audio
    entries: dict[bytes, bytes]
    key: bytes


def clips_of(table: "Table") -> list[Clip]:
    """Say where each row's sound is."""
    return [
        Clip(file, start, end, channel)
        for file, (start, end), channel in zip(
            table.files, table.segments.tolist(), table.channels, strict=True
        )
    ]


def scan(table: "Table", named: Mapping[str, Stage], runtime: Runtime) -> Scan:
    stages: list[Stage] = [Facts(), *named.values()]
    files = list(dict.fromkeys(table.files))
    batches = [files[start : start + 256] for start in range(0, len(files), 256)]
    content = dict(
        zip(files, chain.from_iterable(runtime.local.map(_hash_files, batches, "Reading")), strict=True)
    )
    clips = clips_of(table)
    problems = {clip: str(error) for clip in clips if isinstance(error := content[clip.file], InputError)}
    keys = [
        [
            xxh3_128_digest(f"{VERSION} {content[file]} {start} {end} {channel} {stage.key}".encode())
            for stage in stages
        ]
        for file, start, end, channel in clips
    ]
    cache = Cache(runtime.cache_folder)
    stored = cache.read([key for row in keys for key in row])
    jobs = [
        _Job(clip, missing)
        for clip, row in dict(zip(clips, keys, strict=True)).items()
        if (missing := {key: number for number, key in enumerate(row) if key not in stored})
        and clip not in problems
    ]
    problems |= _compute(jobs, stages, stored, cache, runtime)
    if problems:
        readable = np.flatnonzero([clip not in problems for clip in clips])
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
        try:
            results.append(content_hash(Path(file)))
        except OSError as error:
            results.append(
                InputError(f"{error.strerror}. Paths in a table are relative to the table's folder.")
            )
    return results


def _compute(
    jobs: list[_Job], stages: list[Stage], stored: dict[bytes, bytes], cache: Cache, runtime: Runtime
) -> dict[Clip, str]:
    """Add the missing entries to ``stored`` and to the cache. Return what went wrong with each clip."""
    needed = {number: stages[number] for number in _missing(jobs)}
    for stage in needed.values():
        stage.prepare()
    problems: dict[Clip, str] = {}
    unsaved: dict[bytes, bytes] = {}
    try:
        if any(map(_holds_a_model, needed.values())):
            # Batches, and so their rounding, must not depend on the workers. No weight keeps them on threads.
            runs, weight = _runs(jobs, _PARTS_FOR_A_MODEL), 0
        else:
            runs = _runs(jobs, runtime.workers)
            weight = math.ceil(len(jobs) / max(1, len(runs)))
        outcomes = runtime.map_items(partial(_run_all, os.getcwd(), needed), runs, "Analysing audio", weight)
        for job, outcome in zip(chain.from_iterable(runs), chain.from_iterable(outcomes), strict=True):
            if isinstance(outcome, str):
                problems[job.clip] = outcome
                continue
            stored |= outcome
            unsaved |= {key: value for key, value in outcome.items() if stages[job.missing[key]].key}
            if len(unsaved) >= _WRITE_AFTER:
                cache.write(unsaved)
                unsaved = {}
    finally:
        cache.write(unsaved)
    return problems


def _runs(jobs: list[_Job], workers: int) -> list[list[_Job]]:
    """Put each file's segments together, as a run may have to decode its file from the start.

    Only a file with more than one worker's share is divided, so none has more runs than there are workers.
    """
    by_file: dict[str, list[_Job]] = defaultdict(list)
    for job in jobs:
        by_file[job.clip.file].append(job)
    share = math.ceil(len(jobs) / workers)
    runs = []
    for together in by_file.values():
        together.sort(key=lambda job: job.clip.start)
        runs += [together[start : start + share] for start in range(0, len(together), share)]
    return runs


def _missing(jobs: list[_Job]) -> set[int]:
    return {number for job in jobs for number in job.missing.values()}


def _holds_a_model(stage: Stage) -> TypeGuard[Extractor]:
    return isinstance(stage, Extractor) and stage.uses_model


def _run_all(folder: str, stages: Mapping[int, Stage], runs: Sequence[list[_Job]]) -> list[list[_Outcome]]:
    """``folder`` is the caller's working directory. A model gets its clips in batches, and other stages singly."""
    # Once it has freed a block this large, glibc stops handing each clip's arrays back to the system.
    np.empty(_KEPT_HEAP, np.uint8)
    outcomes: dict[Clip, _Outcome] = {}
    waiting: dict[int, list[_Waiting]] = defaultdict(list)
    for job, audio in chain.from_iterable(_decoded(folder, stages, jobs) for jobs in runs):
        if isinstance(audio, InputError):
            outcomes[job.clip] = str(audio)
            continue
        entries: dict[bytes, bytes] = {}
        outcomes[job.clip] = entries
        for key, number in job.missing.items():
            stage = stages[number]
            if not _holds_a_model(stage):
                entries[key] = stage(audio).tobytes()
                continue
            batch = waiting[number]
            batch.append(_Waiting(stage, audio, entries, key))
            if sum(len(samples) for each in batch for samples in each.audio.by_rate.values()) > _MOST_WAITING:
                _run_batch(waiting.pop(number))
    for batch in waiting.values():
        _run_batch(batch)
    return [[outcomes[job.clip] for job in jobs] for jobs in runs]


def _run_batch(batch: list[_Waiting]) -> None:
    for each, values in zip(batch, batch[0].stage.batch([each.audio for each in batch]), strict=True):
        each.entries[each.key] = values.tobytes()


def _decoded(
    folder: str, stages: Mapping[int, Stage], jobs: list[_Job]
) -> Iterator[tuple[_Job, Audio | InputError]]:
    rates = {rate for number in _missing(jobs) for rate in stages[number].rates}
    clips = [job.clip._replace(file=os.path.join(folder, job.clip.file)) for job in jobs]
    return ((jobs[index], audio) for index, audio in decode_all(clips, rates, spills=True))
