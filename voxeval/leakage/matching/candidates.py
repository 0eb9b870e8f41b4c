"""Propose, from fingerprints alone, the few pairs of clips that are worth listening to.

``joined`` numbers the sets of clips that are already known to match; no pair is proposed within one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from voxeval.leakage.matching.fingerprints import Fingerprint
from voxeval.leakage.matching.neighbours import nearest, ranks_within
from voxeval.metrics.inputs import Array
from voxeval.runtime import Runtime

_LEAST_PATCH_SIMILARITY, _SURE_PATCH = 0.78, 0.975
_LEAST_VOTE, _STRONG_VOTE = 0.15, 0.6
_SLACK = 2  # frames by which two votes for one offset may differ
_BRIEF = 70  # frames; below this span all outlines look somewhat alike


class Alignment(NamedTuple):
    """Frame ``anchor`` of clip ``a`` looks like frame ``anchor - offset`` of clip ``b``."""

    a: int
    b: int
    offset: int
    anchor: int


def alignments(prints: Sequence[Fingerprint], joined: Array, runtime: Runtime) -> list[Alignment]:
    """Let each landmark vote for a clip and an offset, and keep each clip's best-supported ones."""
    owners = np.repeat(np.arange(len(prints)), [len(each.frames) for each in prints])
    if not len(owners):
        return []
    frames = np.concatenate([each.frames for each in prints]).astype(np.intp)
    patches = np.concatenate([each.patches for each in prints])
    query, found, similarity = nearest(patches, joined[owners], 3, _LEAST_PATCH_SIMILARITY, runtime)
    a, b, offset = owners[query], owners[found], frames[query] - frames[found]
    pair = np.unique(a * len(prints) + b, return_inverse=True)[1]
    key = pair * (2 * frames.max() + 4 * _SLACK) + offset
    order = key.argsort(kind="stable")
    totals = np.append(0, (similarity[order].astype(np.float64) - 0.75).cumsum())
    ranked = key[order]
    votes = totals[ranked.searchsorted(key + _SLACK, "right")] - totals[ranked.searchsorted(key - _SLACK)]
    best = _first_of_each(pair, np.lexsort((-similarity, -votes)))
    closest = _first_of_each(pair, np.lexsort((-similarity,)))
    by_clip = best[np.lexsort((-votes[best], a[best]))]
    ranks = ranks_within(a[by_clip])
    kept = by_clip[(votes[by_clip] >= np.where(ranks < 2, _LEAST_VOTE, _STRONG_VOTE)) & (ranks < 8)]
    # In a steady sound, votes scatter over many offsets; there the one closest landmark knows better.
    sure = closest[similarity[closest] >= _SURE_PATCH]
    rows = np.concatenate([kept[np.argsort(-votes[kept], kind="stable")], sure])
    chosen: dict[tuple[int, int], list[Alignment]] = {}
    for first, second, lead, anchor in np.column_stack([a, b, offset, frames[query]])[rows].tolist():
        if first < second:
            new = Alignment(first, second, lead, anchor)
        else:
            new = Alignment(second, first, -lead, anchor - lead)
        known = chosen.setdefault(new[:2], [])
        if all(abs(new.offset - old.offset) > _SLACK for old in known):
            known.append(new)
    return [alignment for _, known in sorted(chosen.items()) for alignment in known]


def _first_of_each(keys: Array, order: Array) -> Array:
    first: Array = order[np.unique(keys[order], return_index=True)[1]]
    return first


def lookalikes(prints: Sequence[Fingerprint], joined: Array, runtime: Runtime) -> list[tuple[int, int]]:
    """Return pairs whose outlines agree, as those of a copy with another speed or pitch do."""
    spans = np.array([each.span for each in prints])
    a, b, similarity = nearest(np.stack([each.outline for each in prints]), joined, 2, 0.8, runtime)
    shorter, longer = np.minimum(spans[a], spans[b]), np.maximum(spans[a], spans[b])
    is_near = (ranks_within(a) == 0) | (similarity >= 0.87)
    is_distinctive = (shorter >= _BRIEF) | (similarity >= 0.92)
    likely = is_near & is_distinctive & (longer < 1.6 * shorter)
    pairs = zip(a[likely].tolist(), b[likely].tolist(), strict=True)
    return sorted({(min(pair), max(pair)) for pair in pairs})
