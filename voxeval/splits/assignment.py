"""Deal whole groups into parts of given sizes, with each class spread as evenly as the groups allow."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from voxeval.errors import InputError, counted
from voxeval.metrics.inputs import Array, Floats

_SIZE_WEIGHT = 4.0  # a part's size counts for more than its mix of classes
_REFINED_GROUPS = 500  # with more groups than this, dealing them in order is even enough
_MAX_EXCHANGES = 300


def assign(labels: Array, groups: Array, shares: Sequence[float], seed: int = 0) -> Array:
    """Return each row's part. ``labels`` and ``groups`` are numbered from 0. No part is left empty.

    The cost that is kept low is chi-squared: between each part's rows of each class, and its share of them.

    >>> parts = assign(np.zeros(10, int), np.array([0] * 7 + [1, 2, 3]), [0.75, 0.25])
    >>> int((parts == 1).sum()) in (2, 3)
    True
    """
    check_seed(seed)
    n_groups, n_classes = int(groups.max()) + 1, int(labels.max()) + 1
    if n_groups < len(shares):
        raise InputError(
            f"{counted(n_groups, 'group')} cannot fill {len(shares)} parts. Ask for fewer parts."
        )
    sizes = np.bincount(groups)
    shuffled = np.random.default_rng(seed).permutation(n_groups)
    order = shuffled[np.argsort(-sizes[shuffled], kind="stable")]
    contents = _contents(labels, order.argsort()[groups], n_classes)
    fractions = np.divide(shares, sum(shares))
    parts = _dealt(contents, n_classes + 1, fractions)
    if n_groups <= _REFINED_GROUPS:
        dense = np.zeros((n_groups, n_classes + 1))
        for row, (columns, amounts) in zip(dense, contents, strict=True):
            row[columns] = amounts
        _refine(dense, fractions, parts)
    by_row: Array = parts[order.argsort()][groups]
    return by_row


def check_seed(seed: int) -> None:
    if seed < 0:
        raise InputError(f"seed is {seed}. Use 0 or more.")


def holdout_shares(validation: float, test: float) -> dict[str, float]:
    """Return the share of rows for each part that is to have any."""
    if not (validation >= 0 and test >= 0 and 0 < validation + test < 1):
        raise InputError(
            f"The shares for validation ({validation:g}) and test ({test:g}) must add up to more than 0 and "
            "less than 1. Give shares such as 0.15."
        )
    shares = {"train": 1 - validation - test, "validation": validation, "test": test}
    return {name: share for name, share in shares.items() if share}


def _contents(labels: Array, groups: Array, n_classes: int) -> list[tuple[Array, Floats]]:
    """Return each group's classes with their scaled counts, and its size as one class more.

    A table of all groups by all classes would not fit in memory.
    """
    width = n_classes + 1
    cells, counts = np.unique([groups * width + labels, groups * width + n_classes], return_counts=True)
    owners, columns = np.divmod(cells, width)
    scales = np.append(1 / np.sqrt(np.bincount(labels).clip(1)), np.sqrt(_SIZE_WEIGHT / len(groups)))
    amounts, ends = counts * scales[columns], np.bincount(owners).cumsum().tolist()
    return [(columns[start:end], amounts[start:end]) for start, end in pairwise([0, *ends])]


def _dealt(groups: list[tuple[Array, Floats]], width: int, shares: Floats) -> Array:
    held = np.zeros((width, len(shares)))
    parts, empty = np.zeros(len(groups), np.intp), set(range(len(shares)))
    for index, (columns, amounts) in enumerate(groups):
        added = amounts @ held[columns] + amounts @ amounts / 2
        cost = (added / shares).round(9)  # so that all machines choose alike
        must_fill = len(empty) == len(groups) - index
        parts[index] = part = min(sorted(empty), key=cost.__getitem__) if must_fill else int(cost.argmin())
        held[columns, part] += amounts
        empty.discard(part)
    return parts


def _refine(groups: Floats, shares: Floats, parts: Array) -> None:
    """Make the best move or swap until none helps."""
    products = groups @ groups.T
    norms = products.diagonal()
    distances = norms[:, None] + norms - 2 * products
    for _ in range(_MAX_EXCHANGES):
        members = parts[:, None] == np.arange(len(shares))
        crowding = products @ members / shares
        pull = 2 * (crowding - crowding[members][:, None])
        stiffness = 1 / shares[parts, None] + 1 / shares
        moves = pull + norms[:, None] * stiffness
        moves[members.sum(axis=0)[parts] == 1] = 0
        swaps = pull[:, parts] + pull[:, parts].T + distances * stiffness[:, parts]
        changes = np.round(np.hstack([moves, swaps]), 9)
        group, target = divmod(int(changes.argmin()), changes.shape[1])
        if changes[group, target] >= 0:
            return
        if target < len(shares):
            parts[group] = target
        else:
            other = target - len(shares)
            parts[group], parts[other] = parts[other], parts[group]
