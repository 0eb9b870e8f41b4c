"""Decode clips to mono float32. All the segments of a file are cut in one pass over it."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from voxeval.audio.gathering import NATIVE, Audio, Gatherer, check_length
from voxeval.audio.opening import opened
from voxeval.audio.source import Samples, Source
from voxeval.audio.spool import SpoolError
from voxeval.errors import InputError

__all__ = ["NATIVE", "VERSION", "Audio", "Clip", "Samples", "decode", "decode_all", "seeks"]

VERSION = 2  # in every cache key: raise it whenever a file would give other samples or faults
_MOST_AT_ONCE = 32  # overlapping segments held in memory; the others wait for another pass

_Outcome = tuple[int, Audio | InputError]


class Clip(NamedTuple):
    """The seconds from ``start`` to ``end`` of a file. ``channel`` counts from 0; without it, all are mixed."""

    file: str
    start: float = 0.0
    end: float = np.inf
    channel: int | None = None


def decode(
    file: str, rates: Collection[int], start: float = 0.0, end: float = np.inf, channel: int | None = None
) -> Audio:
    """Decode one clip at these rates or the ``NATIVE`` one. Errors leave the file's name to the caller.

    A compressed file is read from its start, so use ``decode_all`` for several segments.
    """
    ((_, audio),) = decode_all([Clip(file, start, end, channel)], rates)
    if isinstance(audio, InputError):
        raise audio
    return audio


def decode_all(clips: Sequence[Clip], rates: Collection[int], *, spills: bool = False) -> Iterator[_Outcome]:
    """Yield each clip's index, and its audio or why it has none. They come file by file, not in order.

    With ``spills``, a long clip is kept in a temporary file, and is for one thread to read.
    """
    by_file: dict[str, dict[int, Clip]] = defaultdict(dict)
    for index, clip in enumerate(clips):
        by_file[clip.file][index] = clip
    for file, left in by_file.items():
        try:
            while left:
                with opened(file) as source:
                    waiting = sorted(left.items(), key=lambda item: item[1].start)
                    for together in [[each] for each in waiting] if source.seeks else [waiting]:
                        for index, outcome in _one_pass(source, together, rates, spills):
                            del left[index]
                            yield index, outcome
        except SpoolError:
            raise
        except (InputError, OSError) as error:
            for index in left:
                yield index, InputError(str(error))


def seeks(file: str) -> bool:
    """Say whether a segment of this file is reached without decoding all that comes before it."""
    with opened(file) as source:
        return source.seeks


class _Cut:
    """One clip on its way through a pass. A fault of its own does not stop the others."""

    def __init__(self, index: int, clip: Clip, source: Source, rates: Collection[int], spills: bool) -> None:
        self.index, self._clip, self._source, self._rates, self._spills = index, clip, source, rates, spills
        # Floats, as the end may be infinite.
        self.first, self.last = round(clip.start * source.rate, 0), round(clip.end * source.rate, 0)
        self._gatherer: Gatherer | None = None
        self._error: InputError | None = None

    def add(self, block: Samples, position: int) -> None:
        """Take this clip's part of a block that starts at ``position``."""
        part = block[int(max(0, self.first - position)) : int(min(len(block), max(0, self.last - position)))]
        if len(part):
            try:
                self._started().add(part)
            except InputError as error:
                self._error, self.last = error, 0

    def outcome(self, position: int) -> _Outcome:
        """``position`` is past the clip's end, or is where the file ran out."""
        try:
            return self.index, self._error or self._audio(position)
        except InputError as error:
            return self.index, error

    def _started(self) -> Gatherer:
        if self._gatherer is None:
            source = self._source
            check_length(min(self.last, source.length or 0) - self.first, source.rate)
            self._gatherer = Gatherer(source, self._rates, self._clip.channel, self._spills)
        return self._gatherer

    def _audio(self, position: int) -> Audio:
        source = self._source
        if self.first and position <= self.first < self.last:
            raise InputError(
                f"The segment starts at {self._clip.start:g} s, but the file lasts {position / source.rate:g} s. "
                "Give start and end in seconds into this file, or rename those columns."
            )
        audio, self._gatherer = self._started().finish(), None
        if position < self.last and source.is_truncated():
            audio.faults.add("truncated")
        elif position + source.rate // 10 < self.last < np.inf:
            audio.faults.add("ends_early")
        # What was lost also shifts the times of all later segments.
        if source.damaged_at is not None and source.damaged_at < self.last:
            audio.faults.add("damaged")
        if source.is_inconsistent:
            audio.faults.add("inconsistent")
        return audio


def _one_pass(
    source: Source, clips: list[tuple[int, Clip]], rates: Collection[int], spills: bool
) -> Iterator[_Outcome]:
    """Cut out clips that are sorted by their start. Some are left out where very many overlap."""
    waiting = deque(_Cut(index, clip, source, rates, spills) for index, clip in clips)
    position = source.seek(int(min(waiting[0].first, 2**62)))
    begun: list[_Cut] = []
    for block in source.blocks(max(cut.last for cut in waiting)):
        end, reached, begun = position + len(block), begun, []
        while waiting and waiting[0].first < end:
            reached.append(waiting.popleft())
        for cut in reached:
            if cut.last > end and len(begun) == _MOST_AT_ONCE:
                continue
            cut.add(block, position)
            if cut.last > end:
                begun.append(cut)
            else:
                yield cut.outcome(end)
        position = end
        if not (begun or waiting):
            return
    for cut in (*begun, *waiting):
        yield cut.outcome(position)
