"""Propose, from fingerprints alone, the few pairs of clips that are worth listening to.

``joined`` numbers the sets of clips that are already known to match; no pair is proposed within one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from voxeval.leakage.matching.fingerprints import Fingerprint
from voxeval.leakage.matching.grain import correlations_by_shift, signatures_of
from voxeval.leakage.matching.neighbours import nearest, ranks_within, unit
from voxeval.metrics.inputs import Array
from voxeval.runtime import Runtime

_LEAST_PATCH_SIMILARITY, _SURE_PATCH = 0.78, 0.975
_LEAST_VOTE, _STRONG_VOTE = 0.15, 0.6
_SLACK = 2  # frames by which two votes for one offset may differ
_BLOCK = 256  # landmarks or profiles compared at once
_EXACT_UP_TO = 12_000  # clips; a copy's profile is too little like the original's to fall surely in its cell
# The less alike two outlines are, the more the profiles must be. A brief clip's copy keeps more of its profile.
_IN_OUTLINE, _NEEDED_IN_PROFILE = (0.5, 0.7, 0.85, 0.92, 0.95), (0.55, 0.45, 0.35, 0.22, 0.15)
_LEAST_IF_UNRIVALLED, _LEAD = 0.25, 1.4  # a correlation, and its ratio to either clip's next best
_UNSHIFTED = 0.1
_BRIEF, _NEEDED_IF_BRIEF = 70, 0.45  # frames, and a correlation


class Alignment(NamedTuple):
    """Frame ``anchor`` of one clip looks like frame ``anchor - offset`` of another."""

    offset: int
    anchor: int


def sharing_landmarks(
    prints: Sequence[Fingerprint], joined: Array, runtime: Runtime
) -> list[tuple[int, int]]:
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
    rows = np.concatenate(
        [kept[np.argsort(-votes[kept], kind="stable")], np.flatnonzero(similarity >= _SURE_PATCH)]
    )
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
    offsets = anchors - partners
    chosen: list[np.intp] = []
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
    outlines, profiles = (
        np.stack([each.outline for each in prints]),
        np.stack([each.profile for each in prints]),
    )
    blocks = np.array_split(profiles, 1 + len(profiles) // _BLOCK)
    signatures = np.concatenate(list(runtime.map(signatures_of, blocks, "Indexing")))
    found = (
        nearest(outlines, joined, 3, 0.6, runtime),
        # Neighbouring points of a profile are so alike that half of them do.
        nearest(profiles[:, ::2], joined, 2, _LEAST_IF_UNRIVALLED - _UNSHIFTED, runtime, _EXACT_UP_TO),
        nearest(signatures, joined, 2, 0.15, runtime, _EXACT_UP_TO),
    )
    a, b, similarity = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(-similarity, kind="stable")
    pairs = np.array(_distinct(a[order], b[order]), np.intp).reshape(-1, 2)
    if not len(pairs):
        return []

    def likeness(block: Array) -> Array:
        a, b = block.T
        correlations = correlations_by_shift(profiles[a], profiles[b])
        is_unshifted = correlations.argmax(axis=1) == correlations.shape[1] // 2
        return np.stack(
            [np.vecdot(unit(outlines[a]), unit(outlines[b])), correlations.max(axis=1), is_unshifted]
        )

    blocks = np.array_split(pairs, 1 + len(pairs) // _BLOCK)
    in_outline, in_profile, is_unshifted = np.hstack(list(runtime.map(likeness, blocks, "Comparing clips")))
    is_alike = in_profile >= np.interp(in_outline, _IN_OUTLINE, _NEEDED_IN_PROFILE)
    # A room's hum makes all its profiles alike. Where there is none, less is enough,
    # above all without a shift, which chance seldom picks.
    evidence = in_profile + _UNSHIFTED * is_unshifted
    is_unrivalled = evidence >= np.maximum(_LEAST_IF_UNRIVALLED, _LEAD * _second_best(pairs, evidence))
    is_brief = (np.array([each.span for each in prints])[pairs] < _BRIEF).all(axis=1)
    likely = np.where(is_brief, in_profile >= _NEEDED_IF_BRIEF, is_alike | is_unrivalled)
    return [(a, b) for a, b in pairs[likely].tolist()]


def _second_best(pairs: Array, scores: Array) -> Array:
    """Return for each pair the higher of its two clips' second-best scores."""
    clips, scores = pairs.ravel(), scores.repeat(2)
    order = np.lexsort((-scores, clips))
    second, by_clip = order[ranks_within(clips[order]) == 1], np.zeros(clips.max() + 1)
    by_clip[clips[second]] = scores[second]
    higher: Array = by_clip[pairs].max(axis=1)
    return higher


def _votes(keys: Array, similarity: Array) -> Array:
    """Return for each match of two landmarks the support of all matches with nearly its key."""
    order = keys.argsort(kind="stable")
    totals = np.append(0, (similarity[order].astype(np.float64) - 0.75).cumsum())
    ranked = keys[order]
    votes: Array = (
        totals[ranked.searchsorted(keys + _SLACK, "right")] - totals[ranked.searchsorted(keys - _SLACK)]
    )
    return votes


def _first_of_each(keys: Array, order: Array) -> Array:
    first: Array = order[np.unique(keys[order], return_index=True)[1]]
    return first


def _distinct(a: Array, b: Array) -> list[tuple[int, int]]:
    return list(dict.fromkeys(zip(np.minimum(a, b).tolist(), np.maximum(a, b).tolist(), strict=True)))
