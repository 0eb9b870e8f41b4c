"""How a confusion matrix heads its columns and parts them on paper, so that every label and count can be read."""

import math
from collections.abc import Sequence
from typing import Literal

from rich.cells import cell_len

# In the widths of Latin letters, of which a Chinese character takes two.
_FITS_A_CELL, _WRAPS_IN_A_WIDE_CELL, _STANDS_UPRIGHT = 3, 60, 20
_WIDE_CELLS = 4  # classes
# In pixels: what an A4 page leaves beside the rows' names, a printed digit, and the space around a count.
_PAPER, _DIGIT, _AROUND = 510, 7, 4


def column_heads(labels: Sequence[str]) -> Literal["flat", "upright", "numbered"]:
    """Labels too long to stand over their columns are numbered, and read in the rows.

    >>> column_heads(["dog", "rain"]), column_heads(["rooster"] * 9), column_heads(["a siren" * 5] * 9)
    ('flat', 'upright', 'numbered')
    """
    longest = max(map(cell_len, labels))
    if longest <= (_WRAPS_IN_A_WIDE_CELL if len(labels) <= _WIDE_CELLS else _FITS_A_CELL):
        return "flat"
    return "upright" if longest <= _STANDS_UPRIGHT else "numbered"


def paper_columns(labels: Sequence[str], counts: Sequence[Sequence[int]]) -> list[range]:
    """Part the columns evenly into as few tables as fit a page without smaller type.

    >>> paper_columns(["rooster"] * 50, [[24]])
    [range(0, 25), range(25, 50)]
    """
    if len(labels) <= _WIDE_CELLS:
        return [range(len(labels))]
    head = _FITS_A_CELL if column_heads(labels) == "flat" else 2
    digits = max(head, len(f"{max(map(max, counts)):,}"))
    n_tables = math.ceil(len(labels) / (_PAPER // (digits * _DIGIT + _AROUND)))
    size = math.ceil(len(labels) / n_tables)
    return [range(start, min(start + size, len(labels))) for start in range(0, len(labels), size)]
