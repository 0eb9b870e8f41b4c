"""Propose, from fingerprints alone, the few pairs of clips that are worth listening to.

``joined`` numbers the sets of clips that are already known to match; no pair is proposed within one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from voxeval.leakage.matching.fingerprints import Fingerprint
from voxeval.leakage.matching.grain import pitch_ratios, signature_of
from voxeval.leakage.matching.neighbours import nearest, ranks_within, unit
from voxeval.metrics.inputs import Array
from voxeval.runtime import Runtime

_LEAST_PATCH_SIMILARITY, _SURE_PATCH = 0.78, 0.975
_LEAST_VOTE, _STRONG_VOTE = 0.15, 0.6
_SLACK = 2  # frames by which two votes for one offset may differ
_BLOCK = 256  # landmarks compared at once


class Alignment(NamedTuple):
    """Frame ``anchor`` of one clip looks like frame ``anchor - offset`` of another."""

    offset: int
    anchor: int


def sharing_landmarks(prints: Sequence[Fingerprint], joined: Array, runtime: Runtime) -> list[tuple[int, int]]:
    """Let each landmark vote for a clip and an offset. Return each clip's best-supported pairs, the best first."""
    owners = np.repeat(np.arange(len(prints)), [len(each.frames) for each in prints])
    if not len(owners):
        return []
    frames = np.concatenate([each.frames for each in prints]).astype(np.intp)
    patches = np.concatenate([each.patches for each in prints])
    query, found, similarity = nearest(patches, joined[owners], 3, _LEAST_PATCH_SIMILARITY, runtime)
    a, b, offset = owners[query], owners[found], frames[query] - frames[found]
    pair = np.unique(a * len(prints) + b, return_inverse=True)[1]
    votes = _votes(pair * (2 * frames.max() + 4 * _SLACK) + offset, similarity)
    best = _first_of_each(pair, np.lexsort((-similarity, -votes)))
    by_clip = best[np.lexsort((-votes[best], a[best]))]
    ranks = ranks_within(a[by_clip])
    kept = by_clip[(votes[by_clip] >= np.where(ranks < 2, _LEAST_VOTE, _STRONG_VOTE)) & (ranks < 8)]
    rows = np.concatenate([kept[np.argsort(-votes[kept], kind="stable")], np.flatnonzero(similarity >= _SURE_PATCH)])
    return _distinct(a[rows], b[rows])


def alignments(a: Fingerprint, b: Fingerprint, most: int = 1) -> list[Alignment]:
    """Return the offsets that two clips' landmarks support best. No other clip has a say in them."""
    if not (len(a.frames) and len(b.frames)):
        return []
    patches, parts = unit(b.patches).T, []
    for first in range(0, len(a.frames), _BLOCK):
        block = unit(a.patches[first : first + _BLOCK]) @ patches
        # In a steady sound all landmarks are alike, and only the closest few mean anything.
        rank = min(3, block.shape[1])
        least = np.maximum(np.partition(block, -rank)[:, [-rank]], _LEAST_PATCH_SIMILARITY)
        rows, columns = np.nonzero(block >= least)
        parts.append((a.frames[first + rows], b.frames[columns], block[rows, columns]))
    anchors, partners, similarity = map(np.concatenate, zip(*parts, strict=True))
    if not len(anchors):
        return []
    offsets, chosen = anchors - partners, []
    left = np.lexsort((-similarity, -_votes(offsets, similarity)))
    while len(left) and len(chosen) < most:
        chosen.append(left[0])
        left = left[np.abs(offsets[left] - offsets[left[0]]) > _SLACK]
    # In a steady sound, votes scatter over many offsets; there the one closest landmark knows better.
    if similarity[closest := similarity.argmax()] >= _SURE_PATCH and closest in left:
        chosen.append(closest)
    return [Alignment(int(offsets[each]), int(anchors[each])) for each in chosen]


def lookalikes(prints: Sequence[Fingerprint], joined: Array, runtime: Runtime) -> list[tuple[int, int]]:
    """Return pairs whose outlines or profiles agree, as those of a copy with another speed or pitch do."""
    outlines, profiles = np.stack([each.outline for each in prints]), np.stack([each.profile for each in prints])
    signatures = np.stack([signature_of(profile).astype(np.float16) for profile in profiles])
    # Neighbouring points of a profile are so alike that half of them do.
    searches = ((outlines, 0.6), (profiles[:, ::2], 0.15), (signatures, 0.15))
    found = [nearest(vectors, joined, 2, least, runtime) for vectors, least in searches]
    a, b, similarity = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(-similarity, kind="stable")
    return [pair for pair in _distinct(a[order], b[order]) if _may_be_warped(prints[pair[0]], prints[pair[1]])]


def _may_be_warped(a: Fingerprint, b: Fingerprint) -> bool:
    """The less alike two outlines are, the more the profiles must be."""
    in_outline = float(unit(a.outline[None])[0] @ unit(b.outline[None])[0])
    return pitch_ratios(a.profile, b.profile)[1] >= np.interp(in_outline, [0.5, 0.85, 0.95], [0.45, 0.22, 0.15])


def _votes(keys: Array, similarity: Array) -> Array:
    """Return for each match of two landmarks the support of all matches with nearly its key."""
    order = keys.argsort(kind="stable")
    totals = np.append(0, (similarity[order].astype(np.float64) - 0.75).cumsum())
    ranked = keys[order]
    votes: Array = totals[ranked.searchsorted(keys + _SLACK, "right")] - totals[ranked.searchsorted(keys - _SLACK)]
    return votes


def _first_of_each(keys: Array, order: Array) -> Array:
    first: Array = order[np.unique(keys[order], return_index=True)[1]]
    return first


def _distinct(a: Array, b: Array) -> list[tuple[int, int]]:
    return list(dict.fromkeys(zip(np.minimum(a, b).tolist(), np.maximum(a, b).tolist(), strict=True)))
