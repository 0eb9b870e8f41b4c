"""Tags as people write them, such as ``dog,rain`` or a list, and the one way in which a table holds them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from voxeval.metrics.inputs import Array

SEPARATOR = "|"
SIGNS = (SEPARATOR, ";", ",")  # the first that a column holds separates its tags
_FEWEST_SPACED = 3
_NEEDS_CARE = re.compile(r"[\s\[{]")


def names_in_header(rows: pd.DataFrame) -> set[str]:
    """Return what may be the names of tags that have scores."""
    return {ending for name in rows.columns for ending in (name, name.partition("_")[2])}


def tag_lists(cells: Sequence[str], scored: Collection[str]) -> list[str]:
    """Return the cells with several tags, unless all are names such as "organ, electric". ``scored`` have scores."""
    several = {
        cell: parts
        for cell in cells
        if len(parts := re.split(r"\s*[,;|]\s*", cell)) > 1 and cell not in scored
    }
    known, orders = {*cells, *scored}, {frozenset(parts): parts for parts in several.values()}
    counts = Counter(chain.from_iterable(several.values()))
    for cell, parts in several.items():
        if re.fullmatch(r"-?\d+,\d+", cell) and len(orders) == len(several):
            continue  # a decimal comma
        is_list = cell[0] + cell[-1] in ("[]", "{}")
        is_tight = not re.search(r"[,;]\s", cell) and any(counts[part] > 1 or part in known for part in parts)
        if is_list or is_tight or known.issuperset(parts) or orders[frozenset(parts)] != parts:
            return list(several)
    return []


def spaced_tags(cells: Sequence[str], scored: Collection[str]) -> list[str]:
    """Return the cells whose words are each a label too, if that holds for most cells of several words."""
    known = {*cells, *scored}
    spaced = [cell for cell in cells if " " in cell and cell not in scored and not re.search("[,;|]", cell)]
    found = [cell for cell in spaced if known.issuperset(cell.split())]
    return found if len(found) >= max(_FEWEST_SPACED, len(spaced) / 2) else []


def harmonised_tags(
    cells: "pd.Series[str]", scored: Collection[str], separator: str | None = None
) -> "pd.Series[str]":
    """Sort each cell's tags, and put bars between them. A bar separates tags beside any ``separator``."""
    codes, distinct = pd.factorize(cells)
    texts = distinct.tolist()
    if separator is None:
        separator = next((sign for sign in SIGNS if sign in "".join(texts)), SEPARATOR)
    else:
        texts = [text.replace(SEPARATOR, separator) for text in texts]
    scored = {name for name in scored if "," in name}
    written = [SEPARATOR.join(sorted(set(_tags(cell, separator, scored)))) for cell in texts]
    return pd.Series(pd.array(written, "string[pyarrow]")[codes], cells.index)


def _tags(cell: str, separator: str, scored: Collection[str]) -> list[str]:
    parts = cell.split(separator)
    if cell.isascii() and not scored and not _NEEDS_CARE.search(cell):
        return list(filter(None, parts))
    if cell[:1] + cell[-1:] in ("[]", "{}"):
        parts = [a or b for a, b in re.findall(r"""'([^']*)'|"([^"]*)\"""", cell)] or re.findall(
            r"[^\s,\[\]{}]+", cell
        )
    elif separator == "," and scored:  # a name that has scores may have a comma of its own
        parts = _rejoined(parts, scored)
    return [name for part in parts if (name := unicodedata.normalize("NFC", part.strip()))]


def _rejoined(parts: list[str], scored: Collection[str]) -> list[str]:
    for size in range(min(len(parts), 4), 1, -1):
        if (name := ",".join(parts[:size]).strip()) in scored:
            return [name, *_rejoined(parts[size:], scored)]
    return [parts[0], *_rejoined(parts[1:], scored)] if parts else []


def tags_in(cells: "pd.Series[str]") -> list[str]:
    return sorted({tag for cell in cells.unique().tolist() for tag in cell.split(SEPARATOR)} - {""})


def multi_hot(cells: "pd.Series[str]", tags: Sequence[str]) -> Array:
    lists = pc.split_pattern(pa.array(cells, pa.large_string()), SEPARATOR)
    columns = pc.index_in(pc.list_flatten(lists), pa.array(tags, pa.large_string())).fill_null(-1).to_numpy()
    marked = np.zeros((len(cells), len(tags)), bool)
    marked[pc.list_parent_indices(lists).to_numpy()[columns >= 0], columns[columns >= 0]] = True
    return marked


def cells_of(marked: Array, tags: Sequence[str]) -> Any:
    """Write multi-hot rows as a table holds them."""
    order = sorted(range(len(tags)), key=tags.__getitem__)
    rows, columns = np.nonzero(marked[:, order])
    names = pa.array([tags[column] for column in order], pa.string()).take(columns)
    lists = pa.LargeListArray.from_arrays(rows.searchsorted(np.arange(len(marked) + 1)), names)
    return pd.array(pc.binary_join(lists, SEPARATOR), "string[pyarrow]")
