"""Find the header among a table's first rows. A row of data is never taken for one."""

import re
import statistics
from collections.abc import Collection, Sequence

from voxeval.columns.cells import NUMBER
from voxeval.columns.usual_names import KNOWN_NAMES, plain_name
from voxeval.data.folders import AUDIO_SUFFIXES

HEADER_WITHIN = 30  # rows
_NUMBER = re.compile(NUMBER)

Rows = Sequence[Sequence[str]]


def header_among(rows: Rows, expected: Collection[str]) -> int | None:
    """It names a column that is ``expected`` or usual. Failing that, it is the first full row, if that is no data."""
    wanted, widest = {plain_name(name) for name in expected}, _usual_width(rows)
    for names, least_width in ((wanted, 1), (KNOWN_NAMES, widest)):
        for number, row in enumerate(rows if names else ()):
            named = [position for position, cell in enumerate(row) if plain_name(cell) in names]
            if named and len(row) >= least_width and not _is_data(rows, number, named):
                return number
    first = next((number for number, row in enumerate(rows) if len(row) >= widest and any(row)), None)
    if first is None or _is_data(rows, first, range(len(rows[first]))):
        return None
    numbers = [cell.strip() for cell in rows[first] if _NUMBER.fullmatch(cell.strip())]
    counts_columns = len(numbers) > 2 and numbers == [str(number) for number in range(len(numbers))]
    stands_over_numbers = any(_NUMBER.fullmatch(cell.strip()) for row in rows[first + 1 :] for cell in row)
    below = zip(*(row for row in rows[first + 1 :] if len(row) == len(rows[first])), strict=True)
    stands_over_classes = any(2 * len(set(column)) <= len(column) for column in below)
    return first if counts_columns or (not numbers and (stands_over_numbers or stands_over_classes)) else None


def _usual_width(rows: Rows) -> int:
    return statistics.mode([len(row) for row in rows if any(row)][::-1] or [1])


def _is_data(rows: Rows, number: int, positions: Sequence[int]) -> bool:
    """A row of data names an audio file, or has cells that other rows have too, as with a class called "target"."""
    row = rows[number]
    if any(cell[cell.rfind(".") :].strip().lower() in AUDIO_SUFFIXES for cell in row):
        return True
    others = [other for other in rows if len(other) == len(row) and _differ(other, row)]
    recurs = [any(other[at] == row[at] != "" for other in others) for at in positions]
    return (
        all(recurs)
        if len(positions) < len(row)
        else sum(recurs) > 0 and not all(plain_name(cell) in KNOWN_NAMES for cell in row)
    )


def _differ(one: Sequence[str], other: Sequence[str]) -> bool:
    return any(a.strip(" \ufeff") != b.strip(" \ufeff") for a, b in zip(one, other, strict=True))
