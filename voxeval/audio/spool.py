"""Long runs of samples or frames, which are kept in a temporary file and read a slice at a time."""

import tempfile
import weakref
from dataclasses import dataclass
from typing import IO, Any, Protocol

import numpy as np

from voxeval.audio.source import Samples

MOST_IN_MEMORY = 8 << 20  # bytes: two minutes at 16 kHz


class Sliceable(Protocol):
    """An array, or what stands for one that is too long to hold. A slice has no step, and is not to be changed."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: slice, /) -> Samples: ...


class SpoolError(OSError):
    """The machine is at fault and not the clip, so the clip is never skipped as unreadable."""


class Spool:
    """Append all the rows, and then read them. Past ``MOST_IN_MEMORY`` they move to a file, if ``spills``.

    The file is read and not mapped, as the mapped pages would count towards the process's memory.
    """

    def __init__(self, *row_shape: int, spills: bool = True) -> None:
        self._row: np.dtype[Any] = np.dtype((np.float32, row_shape))
        self._spills, self._length = spills, 0
        self._held = bytearray()
        self._file: IO[bytes] | None = None

    def append(self, rows: Samples) -> None:
        self._length += len(rows)
        self._held += rows.data
        if self._file or (self._spills and len(self._held) > MOST_IN_MEMORY):
            self._spill()

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, rows: slice, /) -> Samples:
        if self._file is None:
            return np.frombuffer(self._held, self._row)[rows]
        span = range(self._length)[rows]
        self._file.seek(span.start * self._row.itemsize)
        return np.fromfile(self._file, self._row, len(span))

    def _spill(self) -> None:
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            while self._held:  # a write may take only a part
                del self._held[: self._file.write(self._held)]
        except OSError as error:
            raise SpoolError(
                f"A long clip cannot be kept in the temporary folder {tempfile.gettempdir()} "
                f"({error.strerror}). Free some space, or name another folder in TMPDIR."
            ) from None


@dataclass(frozen=True)
class Excerpt:
    """The rows of ``whole`` that lie in ``span``, divided by ``peak``. Nothing is read until it is sliced."""

    whole: Sliceable
    span: slice
    peak: float = 1.0

    def __len__(self) -> int:
        return len(range(len(self.whole))[self.span])

    def __getitem__(self, rows: slice, /) -> Samples:
        span = range(len(self.whole))[self.span][rows]
        values = self.whole[span.start : span.stop]
        return values if self.peak == 1 else values / self.peak
