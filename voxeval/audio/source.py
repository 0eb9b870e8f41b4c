"""What every decoder offers: an open file's samples, block by block."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from voxeval.errors import InputError

Samples = NDArray[np.float32]


class Source(ABC):
    """``length`` is the header's word, if it can be trusted not to be too long.

    ``damaged_at`` is the first sample after data that could not be decoded, among those read so far.
    """

    rate: int
    channels: int
    length: int | None = None
    damaged_at: int | None = None
    is_inconsistent = False
    seeks = False  # whether a seek gives the very samples that reading from the start does

    def seek(self, position: int) -> int:
        """Go as near to a sample as is exact, and say where that is."""
        return 0

    @abstractmethod
    def blocks(self, stop: float) -> Iterator[Samples]:
        """Yield samples, with a column a channel unless mono. None after ``stop`` is needed."""

    @abstractmethod
    def is_truncated(self) -> bool:
        """Ask once the blocks have run out."""


def undecodable(reason: str) -> InputError:
    return InputError(
        f"The file cannot be decoded ({reason.strip(' .')}). Convert it to WAV or FLAC, or remove it."
    )
