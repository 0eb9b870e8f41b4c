"""Approximate nearest neighbours by cosine, among the vectors of other clips.

Vectors are sorted into cells around k-means centres, and each is compared only with the members of
its few nearest cells. That keeps the time close to linear, and needs nothing but matrix products.
"""

from typing import NamedTuple

import numpy as np

from voxeval.metrics.inputs import Array
from voxeval.runtime import Runtime

_EXACT_UP_TO = 4000  # vectors
_PROBES = 4
_BLOCK = 1 << 22  # similarities held at once


class Neighbours(NamedTuple):
    query: Array
    found: Array
    similarity: Array


def nearest(
    vectors: Array,
    owners: Array,
    count: int,
    at_least: float,
    runtime: Runtime,
    exact_up_to: int = _EXACT_UP_TO,
) -> Neighbours:
    """Return up to ``count`` neighbours of each vector, none with the same owner."""
    is_exact = len(vectors) <= exact_up_to
    cells = np.zeros((len(vectors), 1), np.intp) if is_exact else _nearest_cells(vectors, runtime)
    n_cells = int(cells.max()) + 1
    members, queries = _by_cell(cells[:, :1], n_cells), _by_cell(cells, n_cells)

    everything = unit(vectors) if is_exact else None

    def search(task: tuple[Array, Array]) -> Neighbours:
        asking, held = task
        similarities = unit(vectors[asking]) @ (unit(vectors[held]) if everything is None else everything).T
        similarities[owners[asking, None] == owners[held]] = -1
        columns, values = _best(similarities, count)
        rows, ranks = np.nonzero(values >= at_least)
        return Neighbours(asking[rows], held[columns[rows, ranks]], values[rows, ranks])

    tasks = [
        (part, held)
        for asking, held in zip(queries, members, strict=True)
        if len(held)
        for part in np.array_split(asking, 1 + len(asking) * len(held) // _BLOCK)
    ]
    parts = runtime.map(search, tasks, "Comparing clips")
    query, found, similarity = map(np.concatenate, zip(*parts, strict=True))
    order = np.lexsort((-similarity, query))
    kept = order[ranks_within(query[order]) < count]
    return Neighbours(query[kept], found[kept], similarity[kept])


def ranks_within(sorted_keys: Array) -> Array:
    """Number the entries of each run of equal keys from 0."""
    return np.arange(len(sorted_keys)) - np.searchsorted(sorted_keys, sorted_keys)


def unit(vectors: Array) -> Array:
    floats = vectors.astype(np.float32)
    floats /= np.sqrt(np.vecdot(floats, floats))[:, None] + 1e-9
    return floats


def _best(similarities: Array, count: int) -> tuple[Array, Array]:
    """Return each row's best columns and their values. Repeated argmax beats a partial sort for a few."""
    rows, columns, values = np.arange(len(similarities)), [], []
    for _ in range(count):
        columns.append(similarities.argmax(axis=1))
        values.append(similarities[rows, columns[-1]])
        similarities[rows, columns[-1]] = -2
    return np.stack(columns, axis=1), np.stack(values, axis=1)


def _nearest_cells(vectors: Array, runtime: Runtime) -> Array:
    n_cells = int(np.sqrt(len(vectors)))

    def cells_of(chosen: Array, count: int) -> Array:
        blocks = np.array_split(chosen, 1 + len(chosen) * n_cells * 4 // _BLOCK)
        parts = runtime.map(lambda block: _best(unit(block) @ centres.T, count)[0], blocks, "Indexing")
        return np.concatenate(list(parts))

    sample = vectors[np.random.default_rng(0).permutation(len(vectors))[: 32 * n_cells]]
    centres = unit(sample[:n_cells])
    for _ in range(4):
        np.add.at(centres, cells_of(sample, 1)[:, 0], unit(sample))
        centres = unit(centres)
    return cells_of(vectors, _PROBES)


def _by_cell(cells: Array, n_cells: int) -> list[Array]:
    flat = cells.ravel()
    ends = np.bincount(flat, minlength=n_cells).cumsum()
    return np.split(flat.argsort(kind="stable") // cells.shape[1], ends[:-1])
