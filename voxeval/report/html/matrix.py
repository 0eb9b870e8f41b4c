"""How a confusion matrix heads its columns, so that every label can be read in full."""

from collections.abc import Sequence
from typing import Literal

from rich.cells import cell_len

# In the widths of Latin letters, of which a Chinese character takes two.
_FITS_A_CELL, _WRAPS_IN_A_WIDE_CELL, _STANDS_UPRIGHT = 3, 60, 20
_WIDE_CELLS = 4  # classes


def column_heads(labels: Sequence[str]) -> Literal["flat", "upright", "numbered"]:
    """Labels too long to stand over their columns are numbered, and read in the rows.

    >>> column_heads(["dog", "rain"]), column_heads(["rooster"] * 9), column_heads(["a siren" * 5] * 9)
    ('flat', 'upright', 'numbered')
    """
    longest = max(map(cell_len, labels))
    if longest <= (_WRAPS_IN_A_WIDE_CELL if len(labels) <= _WIDE_CELLS else _FITS_A_CELL):
        return "flat"
    return "upright" if longest <= _STANDS_UPRIGHT else "numbered"
