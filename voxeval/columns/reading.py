"""How a table is read. That is settled once, before anything is computed from it."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias

ScoreKind: TypeAlias = Literal["probability", "logit", "other"]
_FEW = 0.02


class Reading(NamedTuple):
    """What was decided of a table, by the options, the names of its columns and its format."""

    separator: str | None = None  # of a text file
    header_row: int | None = None  # of a text file or a sheet, counted from 1
    roles: Mapping[str, str] = {}  # the user's own column for each role that does not have its standard name
    scores: tuple[str, ...] = ()  # the columns of scores, as they were written
    score_kind: ScoreKind | None = None
    times: str | None = None  # their unit
    notes: tuple[str, ...] = ()  # all else, in words


def are_few(count: int, total: int) -> bool:
    """Tell whether some cells are too few to decide a reading, and so are faults. A single one never decides."""
    return 0 < count <= max(1, _FEW * total)
