"""Predict each clip's label from all other clips, by kernel ridge regression in closed form."""

import numpy as np
import pandas as pd
from scipy.linalg import cholesky, solve_triangular

from voxeval.metrics.inputs import Array

_LANDMARKS = 1500  # with more clips, the kernel is approximated, so time and memory grow linearly
_WIDTH, _RIDGE, _JITTER = 1.5, 0.1, 1e-3
_WHITENING = 0.2  # 0.5 would give all directions the same variance
_MOST_DIRECTIONS = 256
_GROUP_PRIOR = 5  # clips at the corpus's mean, so that a small group's mean is not trusted
_CHUNK = 4096


def standardised(features: Array) -> Array:
    centred = features - features.mean(axis=0)
    spread = centred.std(axis=0)
    return np.asarray(centred / np.where(spread > 0, spread, 1), np.float32)


def group_means(values: Array, groups: Array, prior: float = 0) -> Array:
    """``groups`` are numbered from 0, without gaps."""
    sums = pd.DataFrame(values).groupby(groups).sum().to_numpy()
    return np.asarray(sums / (np.bincount(groups)[:, None] + prior), values.dtype)


def without_group_means(features: Array, groups: Array) -> Array:
    """What a speaker's clips have in common says little of their labels."""
    return standardised(features - group_means(features, groups, _GROUP_PRIOR)[groups])


def squared_distances(a: Array, b: Array) -> Array:
    return np.asarray((np.vecdot(a, a)[:, None] + np.vecdot(b, b) - 2 * a @ b.T).clip(0))


def spread_over(n_rows: int, most: int) -> Array:
    return np.sort(np.random.default_rng(0).permutation(n_rows)[:most])


class HeldOut:
    """Called with targets, it predicts each row's from those of the rows that are not its ``twins``."""

    def __init__(self, features: Array, indicators: Array, twins: Array) -> None:
        self._noise, self._basis = _basis(_embedded(features, indicators))
        self._leverage = np.vecdot(self._basis, self._basis)[:, None]
        self._blocks = []
        sets = pd.Series(twins).groupby(twins).indices.values()
        for rows in (rows for rows in sets if len(rows) > 1):
            directions, sizes, _ = np.linalg.svd(self._basis[rows], full_matrices=False)
            self._blocks.append((rows, directions, (sizes**2 / (1 - sizes**2).clip(1e-6))[:, None]))

    def __call__(self, targets: Array) -> Array:
        centred = (targets - targets.mean(axis=0)).astype(np.float32) / self._noise
        residuals = centred - self._basis @ (self._basis.T @ centred)
        held_out = residuals / (1 - self._leverage)
        for rows, directions, gains in self._blocks:
            held_out[rows] = residuals[rows] + directions @ (gains * (directions.T @ residuals[rows]))
        return np.asarray(targets - held_out * self._noise)


def _embedded(features: Array, indicators: Array) -> Array:
    """Weigh each feature by how well the labels explain it, and even out those that say the same."""
    labels = standardised(indicators)
    shared = labels.T @ features / len(labels)
    explained = (shared * (np.linalg.pinv(labels.T @ labels / len(labels), 1e-4) @ shared)).sum(axis=0)
    by_chance = labels.shape[1] / len(labels)
    weighted = features * np.sqrt((explained - 3 * by_chance).clip(0) + by_chance)
    weighted /= weighted.std() or 1
    some = weighted[spread_over(len(weighted), 4 * _LANDMARKS)]
    is_wide = some.shape[1] > len(some)
    variances, directions = np.linalg.eigh((some @ some.T if is_wide else some.T @ some) / len(some))
    variances, directions = variances[-_MOST_DIRECTIONS:].clip(1e-6), directions[:, -_MOST_DIRECTIONS:]
    if is_wide:
        directions = some.T @ directions / np.sqrt(len(some) * variances)
    return np.asarray(weighted @ (directions / (variances + 0.1) ** _WHITENING))


def _basis(points: Array) -> tuple[Array, Array]:
    """Return each row's noise, and B such that B times its transpose fits targets that are divided by it.

    What the landmarks cannot express of a row counts as its noise, as in Snelson and Ghahramani's sparse processes.
    """
    landmarks = points[spread_over(len(points), _LANDMARKS)]
    scale = _WIDTH / (2 * float(points.var(axis=0).sum()) or 1)
    identity = np.eye(len(landmarks))
    factor = _cholesky(np.exp(-scale * squared_distances(landmarks, landmarks)) + _JITTER * identity)
    chunks = [slice(start, start + _CHUNK) for start in range(0, len(points), _CHUNK)]
    basis, noise = np.empty((len(points), len(landmarks)), np.float32), np.empty((len(points), 1), np.float32)
    normal = identity.copy()
    for chunk in chunks:
        near = _divided(np.exp(-scale * squared_distances(points[chunk], landmarks)), factor)
        noise[chunk] = np.sqrt(_RIDGE + (1 - np.vecdot(near, near)).clip(0))[:, None]
        basis[chunk] = near / noise[chunk]
        normal += basis[chunk].T @ basis[chunk]
    factor = _cholesky(normal)
    for chunk in chunks:
        basis[chunk] = _divided(basis[chunk], factor)
    return noise, basis


def _cholesky(matrix: Array) -> Array:
    return np.asarray(cholesky(matrix, lower=True, check_finite=False), np.float32)


def _divided(rows: Array, factor: Array) -> Array:
    return np.asarray(solve_triangular(factor, rows.T, lower=True, check_finite=False).T)
