"""Rows whose ``start`` and ``end`` overlap within one recording."""

import numpy as np

from voxeval.leakage.pairs import Pair
from voxeval.metrics.inputs import Array


def overlapping_pairs(sources: Array, segments: Array) -> list[Pair]:
    """Pair each row with the earlier row of its source that reaches furthest, if they overlap.

    That links every run of overlapping windows without listing each two of them. Source -1 is none.
    """
    order = np.lexsort((segments[:, 0], sources))
    order = order[(sources[order] >= 0) & (np.bincount(sources + 1)[sources[order] + 1] > 1)]
    pairs, last_source, furthest, reach = [], -1, -1, 0.0
    ordered = zip(order.tolist(), sources[order].tolist(), segments[order].tolist(), strict=True)
    for row, source, (start, end) in ordered:
        if source == last_source and start < reach - 1e-6:
            shared = (start, min(end, reach))
            a, b = min(furthest, row), max(furthest, row)
            pairs.append(Pair(a, b, "overlapping-segments", 1.0, (shared, shared)))
        if source != last_source or end > reach:
            last_source, furthest, reach = source, row, end
    return pairs
