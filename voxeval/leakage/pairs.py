"""Two rows that hold the same sound. It has a module of its own so that a worker process needs no pandas."""

from typing import NamedTuple


class Pair(NamedTuple):
    """Two rows, by position, that hold the same sound. ``overlap`` gives its seconds in each."""

    a: int
    b: int
    kind: str
    strength: float = 1.0
    overlap: tuple[tuple[float, float], tuple[float, float]] | None = None
