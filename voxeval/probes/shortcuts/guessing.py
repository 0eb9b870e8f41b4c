"""Guess the label from one cue alone.

A cue is a few numbers or many, of which one may matter, or all a little, and seldom in a straight line. Each row
takes the mean label of its nearest training rows, along the numbers that tell most and along a linear fit to them.
This is numpy alone, as it runs for every cue and fold, and in gates that load no other model.
"""

import numpy as np

from voxeval.metrics.inputs import Array

_MOST_FITTED, _MOST_COMPARED = 32, 4
_RIDGE = 0.03


def from_measurements(train: Array, targets: Array, test: Array, most: int = _MOST_FITTED) -> Array:
    """``targets`` has a column for each class or tag, or one of ratings. At ``most`` so many numbers are used."""
    train, test = _standardised(train, test)
    centred = (targets - targets.mean(axis=0)) / (targets.std(axis=0) + 1e-9)
    relevance = np.square(train.T @ centred / len(train)).sum(axis=1)
    chosen = np.argsort(-relevance, kind="stable")[:most]
    # Of many numbers, some seem to tell by luck.
    luck = targets.shape[1] * np.log(train.shape[1]) / len(train)
    chosen = chosen[: max(_MOST_COMPARED, np.count_nonzero(relevance > luck))]
    train, test, relevance = train[:, chosen], test[:, chosen], relevance[chosen]
    covariance = train.T @ train / len(train) + _RIDGE * np.eye(len(chosen))
    fit = np.linalg.solve(covariance, train.T @ centred / len(train))
    along = np.diag(relevance / np.sqrt(relevance[0] + 1e-12))[:, :_MOST_COMPARED]
    axes = np.hstack([fit, along]).astype(np.float32)
    train, test = train @ axes, test @ axes
    distances = np.square(train).sum(axis=1) - 2 * test @ train.T
    count = _neighbours(targets)
    return _mean_of(distances <= np.partition(distances, count - 1)[:, count - 1, None], targets)


def from_best_measurement(train: Array, targets: Array, test: Array) -> Array:
    """An artefact is the same in every clip that has it, as a hum has one frequency."""
    return from_measurements(train, targets, test, 1)


def from_names(train: Array, targets: Array, test: Array) -> Array:
    """The cue is a name, such as a site's, given as its number."""
    return _mean_of(test[:, None] == train, targets)


def _standardised(train: Array, test: Array) -> tuple[Array, Array]:
    mean, deviation = train.mean(axis=0), train.std(axis=0)
    deviation[deviation <= 1e-4 * (1 + np.abs(mean))] = np.inf  # it varies by rounding alone
    return (train - mean) / deviation, (test - mean) / deviation


def _neighbours(targets: Array) -> int:
    """Few enough that a rare class can still fill a neighbourhood."""
    usual_class = np.quantile(np.count_nonzero(targets, axis=0), 0.25, method="lower")
    return int(np.clip(min(np.sqrt(len(targets)), usual_class / 2), min(3, len(targets)), None))


def _mean_of(is_near: Array, targets: Array) -> Array:
    """The training rows' mean counts as one more neighbour, and is the guess where there is no other."""
    near = is_near.astype(np.float32)
    means: Array = (near @ targets + targets.mean(axis=0)) / (near.sum(axis=1, keepdims=True) + 1)
    return means
