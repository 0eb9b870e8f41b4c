"""How a table is read. That is settled once, before anything is computed from it."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, SupportsInt, TypeAlias

ScoreKind: TypeAlias = Literal["probability", "logit", "other", "percent", "log-probability"]
_FEW = 0.02


class Reading(NamedTuple):
    """What was decided of a table, by the options, the names of its columns and its format."""

    separator: str | None = None  # of a text file
    header_row: int | None = None  # of a text file or a sheet, counted from 1
    roles: Mapping[str, str] = {}  # the user's own column for each role that does not have its standard name
    scores: tuple[str, ...] = ()  # the columns of scores, as they were written
    score_kind: ScoreKind | None = None  # before there are outputs, it is the kind that they are to have
    tag_separator: str | None = None  # if it was stated
    new_names: Mapping[str, str] = {}  # of the classes or tags that are merged or renamed
    of_clips: tuple[str, ...] = ()  # the columns that a separate table of clips gave, which are never outputs
    times: str | None = None  # their unit
    is_decided: bool = False  # whether the predictions follow from the scores, and were not read
    joined_by: tuple[str, ...] = ()  # the columns that matched its rows with those clips, if any did
    notes: tuple[str, ...] = ()  # all else, in words


def are_few(count: SupportsInt, total: SupportsInt) -> bool:
    """Tell whether some cells are too few to decide a reading, and so are faults. A single one never decides."""
    return 0 < int(count) <= max(1, _FEW * int(total))
